"""All that the search asks of a target. Everything else in it serves any kind."""

import math
from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from gaintree.arrays import Array, Floats
from gaintree.learn.compact.training_set import Criteria, TrainingSet
from gaintree.model.classes import ClassTarget
from gaintree.model.nodes import Nodes
from gaintree.model.quantity import QuantityTarget
from gaintree.threads import Threads

_LEAST_TRUST, _ROWS_FOR_HALF_TRUST = 0.2, 60_000


class Taught(NamedTuple):
    """The rows to search on, once a teacher has had its say."""

    table: TrainingSet
    noise: float
    """The share of the target's variation that a random forest cannot predict."""
    label_share: float
    """How much of the table's outcomes is raw labels rather than the teacher's."""
    codes: Array
    opinions: Floats
    """Some rows, and what the teacher expects each to add to a node's statistics."""


class Goal(ABC):
    target: ClassTarget | QuantityTarget
    weights: Floats
    importance: Floats
    """How much more than its weight a row matters when rows are drawn or bins laid out."""
    groups: Array
    """Rows of one group have like outcomes, so invented rows mostly mix their cells."""
    is_constant: bool
    sign: int = 1
    """-1 if the one outcome is the opposite of the event that the user speaks of."""
    n_outcomes: int
    criteria: Criteria
    """The loss to lower on the taught rows."""
    impurity: float
    """That loss in a tree of one leaf."""
    estimates: float
    """From 0 to 1, how far the tree is for estimating a rate or amount, not for deciding."""
    plain_criteria: Criteria
    """The loss whose gains on the plain rows are a test of significance."""

    @abstractmethod
    def plain_rows(self) -> Array:
        """Return the real rows, with their own outcomes and weights."""

    @abstractmethod
    def taught(
        self,
        real: TrainingSet,
        invented: Array,
        weights: Floats,
        rng: np.random.Generator,
        threads: Threads,
    ) -> Taught:
        """Return the plain rows, and invented codes of those `weights`, with taught outcomes."""

    @abstractmethod
    def counted(self, nodes: Nodes, leaves: Array) -> Nodes:
        """Return the nodes with the true statistics of the rows, given each row's leaf."""

    @abstractmethod
    def smoothed(self, nodes: Nodes, opinions: Floats, strength: float) -> Nodes:
        """Return counted nodes with their priors, given the teacher's opinions summed by node.

        A `strength` below 1 smooths less than usual.
        """

    def trust_in_labels(self, noise: float) -> float:
        """Return a label's share of its taught outcome. Clean or plentiful ones need no help."""
        total = float(self.weights.sum())
        by_size = total / (total + _ROWS_FOR_HALF_TRUST)
        return max(1 - (1 - _LEAST_TRUST) * math.sqrt(noise), by_size)
