"""Training rows in the learner's terms: features, observed classes, coded columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gaintree.arrays import Array, Floats
from gaintree.data import temporal
from gaintree.data.column import MISSING, Column
from gaintree.data.distinct import few_values
from gaintree.data.examples import Examples
from gaintree.data.matrix import Matrix
from gaintree.data.precision import shortened_categories
from gaintree.data.reading import Reading, with_reading
from gaintree.data.schema import Feature, Value
from gaintree.data.task import MAX_CLASSES
from gaintree.errors import DataError
from gaintree.threads import Threads, thread_count

_ID3_CATEGORIES = 10


@dataclass
class Dataset:
    """`columns` holds int32 codes for a category feature, and numbers for any other."""

    features: list[Feature]
    columns: list[Array]
    classes: tuple[Value, ...]
    """Empty for a quantity."""
    labels: Array
    """Each row's class by position, or its value of a quantity as a double."""
    weights: Floats | None
    in_place: Matrix | None = None
    """The user's own array, if it holds every feature as it is."""
    exposure: Floats | None = None

    @property
    def n_rows(self) -> int:
        return len(self.labels)

    @cached_property
    def n_categories(self) -> Array:
        return np.array([len(feature.categories) for feature in self.features])

    def numbers(self, feature: int) -> Floats:
        """Return a column as contiguous doubles, NaN where missing."""
        column = self.columns[feature]
        if self.features[feature].kind == "category":
            return np.where(column == MISSING, np.nan, column)
        return np.ascontiguousarray(column, np.float64)

    def matrix(self, wanted: Array | None = None, threads: Threads | None = None) -> Matrix:
        """Return a matrix in which the `wanted` features, by default all, may be read."""
        if self.in_place:
            return self.in_place
        wanted = np.arange(len(self.features)) if wanted is None else wanted
        by_feature = np.empty((len(wanted), self.n_rows))

        def fill(at: int) -> None:
            feature, column = self.features[wanted[at]], self.columns[wanted[at]]
            by_feature[at] = column
            if feature.kind == "category" and feature.had_missing:
                by_feature[at, column == MISSING] = np.nan

        (threads or Threads(1)).map(fill, range(len(wanted)))
        return Matrix.of_some(by_feature, wanted, len(self.features))


class Overview(NamedTuple):
    """What was made of a table, for telling the user."""

    n_rows: int
    features: Sequence[Feature]
    gaps: dict[str, int]
    left_out: dict[str, str]
    dataset: Dataset | None = None
    """The rows themselves, unless they are on a cluster."""

    @classmethod
    def of(cls, examples: Examples, dataset: Dataset) -> "Overview":
        gaps = {each.name: int(np.count_nonzero(each.missing())) for each in examples.columns}
        return cls(examples.n_rows, dataset.features, gaps, examples.left_out, dataset)


def build_dataset(
    examples: Examples, few_integers_are_categories: bool = False, n_jobs: int | None = 1
) -> Dataset:
    """Return the examples with only the classes and categories that occur in them."""
    labels = examples.labels
    if labels.is_coded:
        labels = observed(labels, keep_order=False)
    if len(labels.categories) > MAX_CLASSES:
        raise DataError(
            f"The target {labels.name!r} has {len(labels.categories):,} classes, and the limit is "
            f"{MAX_CLASSES:,}. Check that it is the right column, merge rare classes, or "
            "predict a quantity with task='regression' and an algorithm that takes one."
        )

    def coded(column: Column) -> tuple[Feature, Array]:
        if few_integers_are_categories and _has_few_integers(column):
            column = column.as_categories()
        return _feature_of(column, examples.readings.get(column.name, Reading()))

    with Threads(thread_count(n_jobs, examples.n_rows * len(examples.columns) // 8)) as threads:
        pairs = threads.map(coded, examples.columns)
    features, columns = [feature for feature, _ in pairs], [values for _, values in pairs]
    in_place = None
    if examples.array is not None and all(feature.kind == "number" for feature in features):
        positions = {name: position for position, name in enumerate(examples.header)}
        in_place = Matrix.over(examples.array, [positions[feature.name] for feature in features])
    values = labels.values.astype(np.uint16) if labels.is_coded else labels.values
    exposure = examples.exposure.values if examples.exposure else None
    classes = tuple(labels.categories)
    return Dataset(features, columns, classes, values, examples.weights, in_place, exposure)


def label_feature(examples: Examples, classes: tuple[Value, ...]) -> Feature:
    """Return the target as a column to be read, with the variants of its classes."""
    labels = examples.labels
    reading = examples.readings.get(labels.name, Reading())
    return with_reading(Feature(labels.name, "category", classes), reading, labels.values)


def sort_key(value: Value) -> tuple[bool, Value]:
    """Order values of mixed types: numbers, then text."""
    return isinstance(value, str), value


def observed(column: Column, keep_order: bool) -> Column:
    """Return the column with only the categories that occur, sorted unless `keep_order`."""
    seen = np.zeros(len(column.categories) + 1, bool)
    seen[column.values[:4096]] = True
    if len(column.values) > 4096 and not seen[:-1].all():
        seen[column.values[4096:]] = True
    kept = seen[:-1].nonzero()[0].tolist()
    if not keep_order:
        kept.sort(key=lambda code: sort_key(column.categories[code]))
    return column if kept == list(range(len(column.categories))) else column.recoded(kept)


def _has_few_integers(column: Column) -> bool:
    if column.kind != "number":
        return False
    if not (few := few_values(column.values, _ID3_CATEGORIES + 1)):
        return False
    known = few.values[~np.isnan(few.values)].tolist()
    return len(known) <= _ID3_CATEGORIES and all(value.is_integer() for value in known)


def _feature_of(column: Column, reading: Reading) -> tuple[Feature, Array]:
    kind, values, categories = column.kind, column.values, column.categories
    if kind == "category":
        column = observed(column, keep_order=column.declared)
        values, categories = column.values, column.categories
    elif kind == "ordered":
        # Unobserved levels stay: they still have a place on either side of a threshold.
        values = np.where(values == MISSING, np.nan, values)
    elif kind == "datetime" and not (values % temporal.DAY > 0).any():
        kind, values = "date", values / temporal.DAY
    # One missing cell makes pandas store whole numbers as floats; they are the same categories.
    categories = shortened_categories(categories)
    whole = (int(c) if isinstance(c, float) and c.is_integer() else c for c in categories)
    lowest = values.min() if kind == "category" or values.dtype.kind == "f" else 0
    had_missing = bool(lowest == MISSING if kind == "category" else lowest != lowest)
    feature = Feature(column.name, kind, tuple(whole), had_missing=had_missing)
    return with_reading(feature, reading, values), values
