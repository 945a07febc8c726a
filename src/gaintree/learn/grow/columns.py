"""A dataset's columns as the grower holds them.

A column with few values is a *histogram column*: a byte per row, counted afresh at each node. Any
other is a *sorted column*: sorted once, and kept in order as its rows are partitioned.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gaintree.arrays import EPSILON, Array, Floats
from gaintree.data.dataset import Dataset
from gaintree.data.distinct import BYTE_VALUES, few_values
from gaintree.data.schema import Feature
from gaintree.errors import DataError
from gaintree.kernel import kernel
from gaintree.learn.criteria.candidates import CANDIDATE
from gaintree.learn.criteria.entropy import fill_logs
from gaintree.learn.criteria.sorted_lists import row_shift_for
from gaintree.learn.grow.cells import IN_MATRIX, Cells
from gaintree.threads import Threads

SMALL_HISTOGRAM = 63
"""A column with more values is a histogram column only if it has many rows for each."""
_ROWS_PER_HISTOGRAM_VALUE = 32
_CELLS_PLACED_TOGETHER = 1 << 19
_MOST_LOGS = 1 << 21
MAX_TABLE_CELLS = 1 << 28

COLUMN = np.dtype(
    [(name, "i4") for name in ("slot", "n_values", "is_sorted", "is_category", "has_ties")]
    + [("direction", "i4")]  # of a monotone column; see `criteria/bounds.py`
)


class Columns(NamedTuple):
    """What never changes about the columns."""

    about: Array
    histogram_features: Array
    sorted_features: Array
    """The features of each kind, by slot."""
    row_of_value: Array
    """By histogram slot and value, a row that holds it."""
    places: Array
    """Where each histogram's values start, if all stand side by side; then where they end."""
    row_shift: int
    most_branches: int
    logs: Floats


class Coded(NamedTuple):
    """A dataset with its few-valued columns as bytes."""

    columns: Columns
    codes: Array
    candidates: Array
    values: dict[int, Floats]
    """The sorted values of each histogram column that is not a category."""

    def cells(self, dataset: Dataset, wanted: Array, threads: Threads) -> Cells:
        """Return cells in which the `wanted` features may be read."""
        about = self.columns.about
        slots = np.where(about["is_sorted"], IN_MATRIX, about["slot"]).astype(np.int64)
        values = np.full((self.codes.shape[1], BYTE_VALUES), np.nan)
        for feature in wanted[slots[wanted] != IN_MATRIX].tolist():
            count = about["n_values"][feature]
            values[slots[feature], :count] = self.values.get(feature, np.arange(count))
        matrix = dataset.matrix(wanted[slots[wanted] == IN_MATRIX], threads)
        return Cells(matrix, slots, self.codes, values)


class _Bytes(NamedTuple):
    by_row: Array
    order: Array
    """The bytes that stand for a value, in the order of their values."""
    values: Floats


@kernel
def _place_codes(
    values: Array,
    new_code: Array,
    codes: Array,
    slot: int,
    row_of_value: Array,
    span: tuple[int, int],
) -> None:
    for row in range(np.uint64(span[0]), np.uint64(span[1])):
        codes[row, np.uint64(slot)] = code = new_code[values[row]]
        row_of_value[code] = row


def _few_values(dataset: Dataset, feature: int, most: int) -> _Bytes | None:
    """Return a column as bytes if it has at most that many values."""
    column, about = dataset.columns[feature], dataset.features[feature]
    if about.kind == "category":
        if len(about.categories) > min(most, BYTE_VALUES - 1):
            return None
        return _Bytes(column.astype(np.uint8), np.arange(len(about.categories)), np.empty(0))
    limit = min(most + about.had_missing, BYTE_VALUES)
    # A look at the first rows spares most columns a copy.
    if len(column) > 4096 and not few_values(column[:1024], limit):
        return None
    if not (few := few_values(column, limit)):
        return None
    order = few.values.argsort()[: np.count_nonzero(few.values == few.values)]
    return _Bytes(few.codes, order, few.values[order])


def _describe(dataset: Dataset, few: list[_Bytes | None], total: float) -> Columns:
    histogram_features = [feature for feature, values in enumerate(few) if values]
    sorted_features = [feature for feature, values in enumerate(few) if not values]
    slots = {
        feature: slot
        for kind in (histogram_features, sorted_features)
        for slot, feature in enumerate(kind)
    }
    about = [
        (
            slots[index],
            len(values.order if values else f.categories),
            not values,
            f.kind == "category",
            True,
            0,
        )
        for index, (f, values) in enumerate(zip(dataset.features, few, strict=True))
    ]
    widest = max(dataset.features, key=lambda f: len(f.categories) if f.kind == "category" else 0)
    if len(widest.categories) * len(dataset.classes) > MAX_TABLE_CELLS:
        raise DataError(
            f"Column {widest.name!r} has {len(widest.categories):,} categories and the target "
            f"{len(dataset.classes):,} classes; their product may be at most "
            f"{MAX_TABLE_CELLS:,}. Leave the column out, or merge its categories."
        )
    logs = np.empty(int(min(total, dataset.n_rows, _MOST_LOGS)) + 2)
    fill_logs(logs)
    return Columns(
        about=np.array(about, COLUMN),
        histogram_features=np.array(histogram_features, np.int64),
        sorted_features=np.array(sorted_features, np.int64),
        row_of_value=np.empty((len(histogram_features), BYTE_VALUES), np.int32),
        places=np.cumsum([0, *(len(values.order) + 1 for values in few if values)]),
        row_shift=row_shift_for(len(dataset.classes)),
        most_branches=max(2, len(widest.categories)),
        logs=logs,
    )


def most_histogram_values(n_rows: int) -> int:
    return max(SMALL_HISTOGRAM, n_rows // _ROWS_PER_HISTOGRAM_VALUE)


def _interleaved(
    columns: list[_Bytes], n_rows: int, row_of_value: Array, threads: Threads
) -> Array:
    """Return the codes by row and slot, and fill in `row_of_value`."""
    codes = np.empty((n_rows, len(columns)), np.uint8)
    new_codes = np.empty((len(columns), BYTE_VALUES), np.uint8)
    for new_code, (_, order, _) in zip(new_codes, columns, strict=True):
        new_code[:], new_code[order] = len(order) % BYTE_VALUES, np.arange(len(order))
    step = max(_CELLS_PLACED_TOGETHER // max(len(columns), 1), 4096)

    def place(start: int) -> None:
        span = start, min(start + step, n_rows)
        for slot, column in enumerate(columns):
            _place_codes(column.by_row, new_codes[slot], codes, slot, row_of_value[slot], span)

    threads.map(place, range(0, n_rows, step))
    return codes


def new_candidates(features: Sequence[Feature], total: float) -> Array:
    """Return a blank candidate per feature, for a table of that total weight."""
    candidates = np.zeros(len(features), CANDIDATE)
    candidates["many_valued"] = [
        feature.kind == "category" and 0.3 * total - len(feature.categories) <= EPSILON
        for feature in features
    ]
    return candidates


def code_columns(
    dataset: Dataset, total: float, threads: Threads, most_values: int = SMALL_HISTOGRAM
) -> Coded:
    features = range(len(dataset.features))
    few = threads.map(lambda feature: _few_values(dataset, feature, most_values), features)
    columns = _describe(dataset, few, total)
    codes = _interleaved([*filter(None, few)], dataset.n_rows, columns.row_of_value, threads)
    values = {at: each.values for at, each in enumerate(few) if each and len(each.values)}
    return Coded(columns, codes, new_candidates(dataset.features, total), values)
