"""A dataset's columns as the grower holds them.

A column with few values is *tabled*: a byte per row, counted into a table at each node. Any other
is *listed*: sorted once, and kept sorted as rows are dealt to children.
"""

from typing import NamedTuple

import numpy as np

from gaintree.data.dataset import Dataset
from gaintree.data.distinct import MISSING_BYTE, few_values
from gaintree.errors import DataError
from gaintree.kernel import EPSILON, Array, Floats, kernel
from gaintree.learn.presort import row_shift_for
from gaintree.learn.scores import CANDIDATE, fill_logs
from gaintree.threads import Threads

MOST_TABLED_VALUES = 63
MAX_TABLE_CELLS = 1 << 28

COLUMN = np.dtype(
    [(name, "i4") for name in ("slot", "n_values", "is_listed", "is_category", "has_ties")]
)


class Columns(NamedTuple):
    """What never changes about the columns."""

    about: Array
    tabled: Array
    listed: Array
    """The features of each kind, by slot."""
    witnesses: Array
    """By tabled slot and value, a row that holds it."""
    row_shift: int
    most_branches: int
    logs: Floats


class Coded(NamedTuple):
    """A dataset with its few-valued columns as bytes, from which any number of trees can grow."""

    dataset: Dataset
    columns: Columns
    codes: Array
    candidates: Array


@kernel
def _place_tabled(values: Array, new_code: Array, codes: Array, slot: int, witness: Array) -> None:
    for row in range(len(values)):
        codes[row, slot] = code = new_code[values[row]]
        witness[code] = row


def _few_values(dataset: Dataset, feature: int) -> tuple[Array, Array] | None:
    """Return a byte per row and the bytes in the order of their values, if there are few."""
    if dataset.features[feature].kind == "category":
        count = len(dataset.features[feature].categories)
        if count > MOST_TABLED_VALUES:
            return None
        return dataset.columns[feature].astype(np.uint8), np.arange(count)
    # A look at the first rows spares most columns a conversion to doubles.
    column = dataset.columns[feature]
    if len(column) > 4096 and not few_values(column[:512].astype(np.float64), MOST_TABLED_VALUES):
        return None
    few = few_values(dataset.numbers(feature), MOST_TABLED_VALUES)
    return few and (few[0], few[1].argsort())


def _describe(dataset: Dataset, few: list[tuple[Array, Array] | None], total: float) -> Columns:
    tabled = [feature for feature, values in enumerate(few) if values]
    listed = [feature for feature, values in enumerate(few) if not values]
    slots = {feature: slot for kind in (tabled, listed) for slot, feature in enumerate(kind)}
    about = [
        (
            slots[index],
            len(values[1] if values else f.categories),
            not values,
            f.kind == "category",
            True,
        )
        for index, (f, values) in enumerate(zip(dataset.features, few, strict=True))
    ]
    widest = max(dataset.features, key=lambda f: len(f.categories) * (f.kind == "category"))
    if len(widest.categories) * len(dataset.classes) > MAX_TABLE_CELLS:
        raise DataError(
            f"Column {widest.name!r} has {len(widest.categories):,} categories and the target "
            f"{len(dataset.classes):,} classes; their product may be at most "
            f"{MAX_TABLE_CELLS:,}. Leave the column out, or merge its categories."
        )
    logs = np.empty(int(min(total, dataset.n_rows)) + 2)
    fill_logs(logs)
    return Columns(
        about=np.array(about, COLUMN),
        tabled=np.array(tabled, np.int64),
        listed=np.array(listed, np.int64),
        witnesses=np.empty((len(tabled), MOST_TABLED_VALUES + 1), np.int32),
        row_shift=row_shift_for(len(dataset.classes)),
        most_branches=max(2, len(widest.categories)),
        logs=logs,
    )


def code_columns(dataset: Dataset, total: float, threads: Threads) -> Coded:
    few = threads.map(lambda feature: _few_values(dataset, feature), range(len(dataset.features)))
    columns = _describe(dataset, few, total)
    codes = np.empty((dataset.n_rows, len(columns.tabled)), np.uint8)
    for slot, (values, order) in enumerate(filter(None, few)):
        new_code = np.full(MISSING_BYTE + 1, len(order), np.uint8)
        new_code[order] = np.arange(len(order))
        _place_tabled(values, new_code, codes, slot, columns.witnesses[slot])
    candidates = np.zeros(len(dataset.features), CANDIDATE)
    is_many = 0.3 * total - columns.about["n_values"] <= EPSILON
    candidates["many_valued"] = columns.about["is_category"] & is_many
    return Coded(dataset, columns, codes, candidates)
