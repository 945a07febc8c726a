"""A fitted tree with everything needed to apply it, and what each node predicts."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from gaintree.algorithms import AlgorithmName
from gaintree.arrays import EPSILON, Array, Floats
from gaintree.data.schema import Feature, Value
from gaintree.errors import ModelError
from gaintree.model.nodes import LEAF, Nodes


@dataclass(frozen=True, eq=False)
class Model:
    """Nodes, and the names and values that their numbers stand for."""

    nodes: Nodes
    features: tuple[Feature, ...]
    """Only those that the tree tests."""
    classes: tuple[Value, ...]
    target: str
    columns: tuple[str, ...]
    """The columns that the learner could choose from, which name an array's at prediction."""
    header: tuple[str, ...]
    """Every column of the training table."""
    algorithm: AlgorithmName | None
    """None for a tree made from a dict. Its `counts` only mark each leaf's class."""
    laplace: bool = False
    options: Mapping[str, Any] = field(default_factory=dict)
    """How the tree was grown, for the record."""
    costs: Floats | None = None
    """By true and predicted class."""
    shrunk: Floats | None = None
    """A compact tree's probabilities, by node and class."""

    @property
    def has_counts(self) -> bool:
        return self.algorithm is not None

    @property
    def shares_missing(self) -> bool:
        """Whether a row of unknown value takes every branch, rather than the one of share 1."""
        return self.algorithm in ("id3", "c4.5")

    def require_counts(self, wanted: str) -> None:
        if not self.has_counts:
            raise ModelError(
                f"A tree made from a dict has no training counts, so it cannot give {wanted}. "
                "Grow one with gaintree.fit."
            )

    @cached_property
    def labels(self) -> Array:
        """The classes as an array of their own type."""
        types, labels = list(map(type, self.classes)), np.array(self.classes)
        is_exact = str not in types and list(map(type, labels.tolist())) == types
        return labels if is_exact else np.array(self.classes, object)

    @cached_property
    def probability_names(self) -> list[str]:
        """The name of each class's column of probabilities in an output."""
        names = [f"p_{label}" for label in self.classes]
        # Only classes such as 1 and "1" can collide.
        return names if len(set(names)) == len(names) else [f"p_{c!r}" for c in self.classes]

    @cached_property
    def layouts(self) -> tuple[tuple[str, ...], ...]:
        """The orders in which unnamed columns may come at prediction."""
        return self.columns, tuple(name for name in self.header if name != self.target), self.header

    @cached_property
    def leaves_below(self) -> Array:
        """By node, the number of leaves in its subtree that hold training rows."""
        nodes = self.nodes
        leaves: Array = ((nodes.feature == LEAF) & ~nodes.is_empty).astype(np.int64)
        for level in nodes.levels[:0:-1]:
            np.add.at(leaves, nodes.parent[level], leaves[level].copy())
        return leaves

    @property
    def n_leaves(self) -> int:
        return int(self.leaves_below[0])

    @cached_property
    def evidence(self) -> Floats:
        """The counts that each node predicts from: its own, or its parent's if it is empty."""
        nodes = self.nodes
        return nodes.counts[np.where(nodes.is_empty, nodes.parent, np.arange(len(nodes)))]

    @cached_property
    def rates(self) -> Floats:
        """Each class's true share of a node's evidence."""
        return _normalised(self.evidence)

    @cached_property
    def probabilities(self) -> Floats:
        if self.shrunk is not None:
            return self.shrunk
        return _normalised(self.evidence + 1) if self.laplace else self.rates

    @cached_property
    def merits(self) -> Floats:
        """What a row's class is chosen by. Like probabilities, they mix across branches.

        C4.5 decides on the rates, whether or not Laplace smooths the probabilities. With costs, a
        merit is minus the expected cost, in units of the smallest.
        """
        likelihoods = self.rates if self.shrunk is None else self.shrunk
        if self.costs is None or not self.costs.any():
            return likelihoods
        return np.asarray(0.0 - likelihoods @ (self.costs / self.costs[self.costs > 0].min()))

    @cached_property
    def decisions(self) -> Array:
        """The class that each node predicts."""
        return decide(self.merits)


def decide(merits: Floats) -> Array:
    """Return each row's class: the first whose merit is within EPSILON of the highest."""
    return np.asarray((merits >= merits.max(axis=1, keepdims=True) - EPSILON).argmax(axis=1))


def _normalised(counts: Floats) -> Floats:
    totals = counts.sum(axis=1, keepdims=True)
    return np.asarray(counts / np.where(totals > 0, totals, 1))
