"""Reading the training values, once growing is done.

A histogram column is read from the grower's bytes, which stay in cache where doubles would not.
"""

from typing import NamedTuple

import numpy as np

from gaintree.arrays import Array, Floats
from gaintree.data.distinct import BYTE_VALUES
from gaintree.data.matrix import Matrix
from gaintree.kernel import inline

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
def matrix_value(matrix: Matrix, feature: int, row: int) -> float:
    return float(matrix.cells[np.uint64(matrix.offsets[feature] + row * matrix.row_step)])


@inline
def value_at(cells: Cells, feature: int, row: int) -> float:
    slot = cells.slots[feature]
    if slot == IN_MATRIX:
        return matrix_value(cells.matrix, feature, row)
    return float(cells.values[np.uint64(slot), cells.codes[np.uint64(row), np.uint64(slot)]])
