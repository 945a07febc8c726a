"""Coding a table as the doubles that a tree's tests compare."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from gaintree.arrays import Array, Floats, read_only
from gaintree.data import temporal
from gaintree.data.column import Column, from_codes
from gaintree.data.reading import marked_number
from gaintree.data.schema import Feature, Value
from gaintree.data.table import Table
from gaintree.data.variants import SPACES
from gaintree.errors import DataError, counted, notify

_MANY_GAPS, _SAMPLED_ROWS = 20, 256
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
    """What prediction met and training never saw, over any number of batches."""

    found: dict[str, tuple[int, Value]] = field(default_factory=dict)
    """By column, the count of new categories and the first of them."""
    gaps: dict[str, int] = field(default_factory=dict)
    """The missing values of columns that had none."""
    matched: dict[str, tuple[Value, Value]] = field(default_factory=dict)
    """By column, the first new spelling of a category, and that category."""
    n_rows: int = 0

    def add(self, name: str, count: int, example: Value) -> None:
        earlier, first = self.found.get(name, (0, example))
        self.found[name] = (earlier + count, first)

    def add_gaps(self, name: str, count: int) -> None:
        self.gaps[name] = self.gaps.get(name, 0) + count

    def include(self, other: "Unseen") -> None:
        for name, (count, example) in other.found.items():
            self.add(name, count, example)
        for name, count in other.gaps.items():
            self.add_gaps(name, count)
        self.matched = other.matched | self.matched
        self.n_rows += other.n_rows

    def notify(self) -> None:
        for name, count in self.gaps.items():
            # A few gaps are ordinary, and whoever gives a single row knows what it lacks.
            if count == self.n_rows > 1 or count >= max(_MANY_GAPS, self.n_rows / 2):
                notify(
                    f"Column {name!r} had no missing values in training, but is missing in "
                    f"{count:,} of {self.n_rows:,} rows. Check that it was filled in."
                )
        for name, (spelling, category) in self.matched.items():
            notify(
                f"Column {name!r} has values that differ from the model's only in case, spacing or "
                f"form, and were matched to them, such as {spelling!r} to {category!r}."
            )
        for name, (count, example) in self.found.items():
            notify(
                f"Column {name!r} has {counted(count, 'value')} not seen in training, "
                f"such as {example!r}; treated as missing."
            )


def encode(table: Table, features: Sequence[Feature], unseen: Unseen) -> Matrix:
    """Return the table's values for each feature, matching columns by name."""
    names = [feature.name for feature in features]
    table.require(names)
    is_batch = table.n_rows > 1 or unseen.n_rows
    unseen.n_rows += table.n_rows
    if table.array is not None and all(f.kind == "number" and not f.markers for f in features):
        positions = [table.positions[name] for name in names]
        if is_batch and _may_have_gaps(table.array):
            for feature, position in zip(features, positions, strict=True):
                _count_gaps(feature, np.isnan(table.array[:, position]), unseen)
        return Matrix.over(table.array, positions)
    by_feature = np.empty((len(features), table.n_rows))
    for feature, out in zip(features, by_feature, strict=True):
        if feature.kind in ("category", "ordered"):
            column = table.column(feature.name, categorical=True)
            n_new = _code_categories(column, feature, out, unseen)
        else:
            out[:], n_new = _numbers(table.column(feature.name), feature), 0
            if feature.markers:
                out[np.isin(out, feature.marked_numbers)] = np.nan
        if is_batch and not feature.had_missing:
            _count_gaps(feature, np.isnan(out), unseen, n_new)
    return Matrix.of(by_feature)


def _may_have_gaps(array: Floats) -> bool:
    """Judge by a sample, since a pass over the whole array takes as long as predicting."""
    return bool(np.isnan(array[:: len(array) // _SAMPLED_ROWS | 1]).any())


def _count_gaps(feature: Feature, is_unknown: Array, unseen: Unseen, n_new: int = 0) -> None:
    if not feature.had_missing and (count := int(np.count_nonzero(is_unknown)) - n_new):
        unseen.add_gaps(feature.name, count)


def _codes(column: Column, feature: Feature, unseen: Unseen) -> list[float | None]:
    """Return the feature's code for each of a column's categories: None if missing, NaN if new."""
    codes = [feature.lookup.get(category, np.nan) for category in column.categories]
    if np.nan not in codes:
        return codes
    for at, value in enumerate(column.categories):
        if codes[at] is np.nan and (near := feature.near_matches.find(str(value))) is not None:
            codes[at] = feature.codes[near]
            if feature.name not in unseen.matched and (column.values == at).any():
                unseen.matched[feature.name] = value, near
    return codes


def respelt(column: Column, feature: Feature) -> Column:
    """Return a column of categories with the feature's own for variants, and gaps for markers."""
    codes = _codes(column, feature, Unseen())
    values = [
        None if code is None else category if code != code else feature.categories[int(code)]
        for category, code in zip(column.categories, codes, strict=True)
    ]
    return from_codes(column.name, column.values, values, categorical=True)


def _code_categories(column: Column, feature: Feature, out: Floats, unseen: Unseen) -> int:
    """Fill `out` with codes, and return how many rows have a category that training had not."""
    codes = _codes(column, feature, unseen)
    np.array([*codes, None], np.float64).take(column.values, out=out, mode="wrap")
    if np.nan not in codes:
        return 0
    is_new = np.array([*(code is np.nan for code in codes), False])
    new_codes = column.values[is_new.take(column.values)]
    if len(new_codes):
        unseen.add(feature.name, len(new_codes), column.categories[new_codes[0]])
    return len(new_codes)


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
    is_wrong = np.array([*(number is None for number in numbers), False])
    wrong = np.flatnonzero(is_wrong.take(column.values))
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
    if (text := category.strip(SPACES)) in feature.markers:
        return np.nan
    if feature.kind == "number":
        return _number_in_text(text, feature)
    if (moment := temporal.parse_iso(feature.kind, category)) is None:
        return None
    kind, number = temporal.to_number(moment)
    return number if _is_like(kind, feature) else None


def _number_in_text(text: str, feature: Feature) -> float | None:
    """Read a column that percent signs or markers kept other readers from taking as numbers."""
    is_percent = feature.unit == "percent"
    if feature.spelling == "decimal-comma" or not (is_percent or feature.markers):
        return None
    if is_percent and not text.endswith("%"):
        number = marked_number("number", text)
        return number if number in (0, *feature.marked_numbers) else None
    return marked_number("number", text[:-1].rstrip() + "e-2" if is_percent else text)
