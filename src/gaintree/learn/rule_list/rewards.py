"""What a rule earns for each row that it decides."""

import math
from abc import ABC, abstractmethod

import numpy as np

from gaintree.arrays import Array, Floats
from gaintree.learn.compact.training_set import TrainingSet


class Rewards(ABC):
    """A rule's *stance* is what it says of its rows: a class's position, or the event's rate."""

    def __init__(self, table: TrainingSet) -> None:
        self._weights, self._totals = table.rows["weight"].copy(), table.rows["total"].copy()
        self._outcomes, self._n_outcomes = table.rows["outcome"].copy(), table.n_outcomes

    @abstractmethod
    def stance(self, rows: Array) -> float:
        """Return the stance that earns most on some rows."""

    @abstractmethod
    def default_stance(self, rows: Array) -> float:
        """Return that of the rows which no rule matches."""

    @abstractmethod
    def earned(self, stance: float, rows: Array) -> Floats:
        """Return what each row earns under a stance."""


class RightClass(Rewards):
    """A row earns its weight if it is given its own class."""

    def stance(self, rows: Array) -> float:
        if self._n_outcomes == 1:
            return float(2 * self._totals[rows].sum() > self._weights[rows].sum())
        return float(np.bincount(self._outcomes[rows], self._weights[rows], 1).argmax())

    def default_stance(self, rows: Array) -> float:
        return self.stance(rows)

    def earned(self, stance: float, rows: Array) -> Floats:
        if self._n_outcomes == 1:
            return self._totals[rows] if stance else self._weights[rows] - self._totals[rows]
        return np.asarray(self._weights[rows] * (self._outcomes[rows] == stance))


class HighRate(Rewards):
    """A rule earns the log-loss that its rate saves, if that is above a `floor`.

    A rate past the `ceiling` earns no more, so a few sure rows do not crowd out many likely ones.
    """

    def __init__(self, table: TrainingSet, floor: float, ceiling: float) -> None:
        super().__init__(table)
        self._floor, self._ceiling = floor, ceiling

    def stance(self, rows: Array) -> float:
        rate = self._totals[rows].sum() / max(self._weights[rows].sum(), 1e-300)
        return float(np.clip(rate, self._floor, self._ceiling))

    def default_stance(self, rows: Array) -> float:
        return self._floor

    def earned(self, stance: float, rows: Array) -> Floats:
        per_event = math.log(stance / self._floor)
        per_other = math.log((1 - stance) / (1 - self._floor))
        return np.asarray(
            per_other * self._weights[rows] + (per_event - per_other) * self._totals[rows]
        )
