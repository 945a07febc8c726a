"""Coding a table as the doubles that a tree's tests compare."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from gaintree.arrays import Array, Floats, read_only
from gaintree.data import temporal
from gaintree.data.column import Column
from gaintree.data.schema import Feature, Value
from gaintree.data.table import Table
from gaintree.errors import DataError, counted, notify

_MOMENTS = ("date", "datetime")
NOUNS = {
    "number": "numbers",
    "date": "dates",
    "datetime": "dates and times without a time zone",
    "instant": "dates and times with a time zone",
    "time": "times of day",
    "duration": "durations",
}


class Matrix(NamedTuple):
    """Row r of feature f is `cells[offsets[f] + r * row_step]`: a number, a code or NaN.

    Offsets and a step let a user's array be read where it lies, in either memory order.
    """

    cells: Floats
    offsets: Array
    row_step: int
    n_rows: int

    def at(self, features: Array | int, rows: Array | int) -> Floats:
        return np.asarray(self.cells[self.offsets[features] + rows * self.row_step])

    @classmethod
    def of(cls, by_feature: Floats) -> "Matrix":
        n_features, n_rows = by_feature.shape
        return cls(read_only(by_feature.ravel()), np.arange(n_features) * n_rows, 1, n_rows)

    @classmethod
    def of_some(cls, by_feature: Floats, features: Array, n_features: int) -> "Matrix":
        """Return a matrix in which only some features, one for each row given, may be read."""
        offsets = np.zeros(n_features, np.int64)
        offsets[features] = np.arange(len(features)) * by_feature.shape[1]
        return cls.of(by_feature)._replace(offsets=offsets)

    @classmethod
    def over(cls, array: Floats, columns: Sequence[int]) -> "Matrix":
        """Return some columns of a contiguous array, without copying them."""
        row_step, column_step = (array.shape[1], 1) if array.flags.c_contiguous else (1, len(array))
        offsets = np.array(columns, np.int64) * column_step
        return cls(read_only(array.ravel("K")), offsets, row_step, len(array))


@dataclass
class Unseen:
    """The categories met at prediction that training never saw, over any number of batches."""

    found: dict[str, tuple[int, Value]] = field(default_factory=dict)

    def add(self, name: str, count: int, example: Value) -> None:
        earlier, first = self.found.get(name, (0, example))
        self.found[name] = (earlier + count, first)

    def notify(self) -> None:
        for name, (count, example) in self.found.items():
            notify(
                f"Column {name!r} has {counted(count, 'value')} not seen in training, "
                f"such as {example!r}; treated as missing."
            )


def encode(table: Table, features: Sequence[Feature], unseen: Unseen) -> Matrix:
    """Return the table's values for each feature, matching columns by name."""
    names = [feature.name for feature in features]
    table.require(names)
    if table.array is not None and all(feature.kind == "number" for feature in features):
        return Matrix.over(table.array, [table.positions[name] for name in names])
    by_feature = np.empty((len(features), table.n_rows))
    for feature, out in zip(features, by_feature, strict=True):
        if feature.kind in ("category", "ordered"):
            _code_categories(table.column(feature.name, categorical=True), feature, out, unseen)
        else:
            out[:] = _numbers(table.column(feature.name), feature)
    return Matrix.of(by_feature)


def _code_categories(column: Column, feature: Feature, out: Floats, unseen: Unseen) -> None:
    codes = [feature.codes.get(category, np.nan) for category in column.categories]
    np.array([*codes, np.nan]).take(column.values, out=out, mode="wrap")
    if np.nan in codes:
        unseen_codes = column.values[np.isnan(out) & ~column.missing()]
        if len(unseen_codes):
            unseen.add(feature.name, len(unseen_codes), column.categories[unseen_codes[0]])


def _numbers(column: Column, feature: Feature) -> Array:
    if column.is_coded:
        numbers = _numbers_among_categories(column, feature)
    elif _is_like(column.kind, feature) or column.missing().all():
        numbers = column.values
    else:
        raise DataError(
            f"Column {feature.name!r} held {NOUNS[feature.kind]} in training, but now holds "
            f"{NOUNS[column.kind]}. Convert it, or fit again."
        )
    return np.floor(numbers / temporal.DAY) if feature.kind == "date" else numbers


def _is_like(kind: str, feature: Feature) -> bool:
    return kind == feature.kind or (kind in _MOMENTS and feature.kind in _MOMENTS)


def _numbers_among_categories(column: Column, feature: Feature) -> Floats:
    numbers = [_number_of(category, feature) for category in column.categories]
    values = np.array([*numbers, None], np.float64).take(column.values)
    wrong = np.flatnonzero(np.isnan(values) & ~column.missing())
    if len(wrong):
        raise DataError(
            f"Column {feature.name!r} held {NOUNS[feature.kind]} in training, but row "
            f"{wrong[0] + 1:,} holds {column.categories[column.values[wrong[0]]]!r}. Convert it or "
            f"make it missing, or fit again with categorical=[{feature.name!r}]."
        )
    return values


def _number_of(category: Value, feature: Feature) -> float | None:
    if not isinstance(category, str):
        return category if feature.kind == "number" else None
    if (moment := temporal.parse_iso(feature.kind, category)) is None:
        return None
    kind, number = temporal.to_number(moment)
    return number if _is_like(kind, feature) else None
