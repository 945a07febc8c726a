"""The rows that a search learns from, and what makes one test of them better than another."""

from typing import NamedTuple

import numpy as np

from gaintree.arrays import Array, Floats
from gaintree.learn.compact.loss import Loss

ROW = np.dtype([("real", "f8"), ("weight", "f8"), ("total", "f8"), ("outcome", "i8")], align=True)
"""What a row adds to a leaf's sums. `real` is 0 if it is invented; `total` goes to one outcome."""


class TrainingSet(NamedTuple):
    """Binned rows, the real ones first."""

    codes: Array
    """By row and column. A column's last code stands for a missing value."""
    rows: Array
    n_codes: Array
    is_category: Array
    """By column."""
    n_outcomes: int

    def sample(self, importance: Floats, size: int, rng: np.random.Generator) -> "TrainingSet":
        """Return about `size` rows, which are scaled up to stand for all."""
        return self.taken(*draw(importance, size, rng))

    def taken(self, rows: Array, scale: Floats) -> "TrainingSet":
        return self._replace(
            codes=self.codes.take(rows, axis=0), rows=scaled(self.rows[rows], scale)
        )

    def with_columns(self, columns: list[int]) -> "TrainingSet":
        if len(columns) == len(self.n_codes):
            return self
        codes = self.codes.take(columns, axis=1)
        return self._replace(
            codes=codes, n_codes=self.n_codes[columns], is_category=self.is_category[columns]
        )


def scaled(rows: Array, scale: Floats) -> Array:
    """Return a copy in which each row counts that many times."""
    rows = rows.copy()
    for name in ("real", "weight", "total"):
        rows[name] *= scale
    return rows


def draw(importance: Floats, size: int, rng: np.random.Generator) -> tuple[Array, Floats]:
    """Return about `size` rows, each drawn by its importance, and how many each stands for."""
    if len(importance) <= size:
        return np.arange(len(importance)), np.ones(len(importance))
    chance = importance / importance.sum()
    for _ in range(3):  # what a certain row cannot use goes to the others
        chance = np.minimum(chance * (size / chance.sum()), 1)
    drawn = np.flatnonzero(rng.random(len(chance)) < chance)
    return drawn, 1 / chance[drawn]


class Criteria(NamedTuple):
    """A loss, limits, and the charges that keep a test from fitting noise or being hard to read."""

    loss: Loss
    class_weights: Floats
    """What each class's rows were multiplied by. Empty unless the outcomes are classes."""
    variance: float = 0.0
    """Of an outcome that is not a class, about its true mean."""
    min_leaf: float = 1e-9
    max_depth: int = 64
    per_test: float = 0.0
    per_threshold_bit: float = 0.0
    per_grouping_bit: float = 0.0
    per_gaps_on_lighter_side: float = 0.0
    """In units of χ²: the charges for any test, each bit that names it, and an unusual route."""
    per_class: float = 0.0
    """In units of χ²: the charge for each class at the node past the second."""
    chance_deviations: float = 0.0
    """By how many standard deviations chance may tip a decision."""
    per_category: float = 0.0
    per_leaf: float = 0.0
    """In units of loss: the charge for each category that a test lists, and each leaf's price."""
    first_column: int = -1
    """The one that the root must test, if any."""
    directions: Array = np.empty(0, np.int64)
    """By column, if any is constrained: 1 if the mean may only rise with it, and -1 if fall."""
