"""Reading the training values, once growing is done.

A histogram column is read from the grower's bytes, which stay in cache where doubles would not.
"""

from typing import NamedTuple

import numpy as np

from gaintree.arrays import Array, Floats
from gaintree.data.distinct import BYTE_VALUES
from gaintree.data.matrix import Matrix
from gaintree.kernel import inline, routine

IN_MATRIX = -1


class Cells(NamedTuple):
    matrix: Matrix
    slots: Array
    """By feature, its column of `codes`, or IN_MATRIX."""
    codes: Array
    values: Floats
    """By slot and code, a number, a category's code or NaN."""

    @classmethod
    def of(cls, matrix: Matrix) -> "Cells":
        slots = np.full(len(matrix.offsets), IN_MATRIX)
        return cls(matrix, slots, np.empty((0, 0), np.uint8), np.empty((0, BYTE_VALUES)))


@inline
def value_at(cells: Cells, feature: int, row: int) -> float:
    slot, matrix = cells.slots[feature], cells.matrix
    if slot == IN_MATRIX:
        return float(matrix.cells[matrix.offsets[feature] + row * matrix.row_step])
    return float(cells.values[slot, cells.codes[row, slot]])


@routine
def fetch_values(cells: Cells, feature: int, rows: Array, out: Floats) -> None:
    """Read many values in a loop of their own, so that their cache misses overlap."""
    slot, matrix = cells.slots[feature], cells.matrix
    if slot == IN_MATRIX:
        column = matrix.cells[matrix.offsets[feature] :]
        for at in range(len(rows)):
            out[at] = column[np.uint64(rows[at] * matrix.row_step)]
    else:
        values = cells.values[slot]
        for at in range(len(rows)):
            out[at] = values[cells.codes[rows[at], np.uint64(slot)]]
