"""A target that is a class: what a node counts, what it predicts, and how that is worded."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gaintree.arrays import EPSILON, Array, Floats
from gaintree.data.schema import Value
from gaintree.errors import ModelError
from gaintree.model.nodes import Nodes
from gaintree.wording import count_text, percent, rows_text, value_text

_MOST_CLASSES_SHOWN = 3


@dataclass(frozen=True, eq=False)
class ClassTarget:
    """The column to predict. A node's statistics are its training weight in each class."""

    name: str
    classes: tuple[Value, ...]
    costs: Floats | None = None
    """By true and predicted class."""
    laplace: bool = False
    """Whether probabilities, but not decisions, add one row to each class."""
    is_counted: bool = True
    """False in a tree made from a dict, whose statistics only mark each leaf's class."""

    def values(self, nodes: Nodes) -> "ClassValues":
        return ClassValues(self, nodes)

    def statistics(self, groups: Array, n_groups: int, labels: Array, weights: Floats) -> Floats:
        """Return the statistics of each group of rows. Those of a union are their sum."""
        n_classes = len(self.classes)
        counts = np.bincount(groups * n_classes + labels, weights, n_groups * n_classes)
        return counts.astype(np.float64).reshape(n_groups, n_classes)

    def require_counts(self, wanted: str) -> None:
        if not self.is_counted:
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
    def output_names(self) -> list[str]:
        """The columns that follow `prediction` in a table of results: a probability per class."""
        if not self.is_counted:
            return []
        names = [f"p_{label}" for label in self.classes]
        # Only classes such as 1 and "1" can collide.
        return names if len(set(names)) == len(names) else [f"p_{c!r}" for c in self.classes]

    @staticmethod
    def decide(merits: Floats) -> Array:
        """Return each row's class: the first whose merit is within EPSILON of the highest."""
        return np.asarray((merits >= merits.max(axis=1, keepdims=True) - EPSILON).argmax(axis=1))

    def summary_text(self, statistics: Floats) -> str:
        """Return the commonest classes with their shares."""
        rates = statistics / statistics.sum()
        present = np.argsort(-rates, kind="stable")[: np.count_nonzero(rates)].tolist()
        fits = len(present) <= _MOST_CLASSES_SHOWN + 1
        shown = present if fits else present[:_MOST_CLASSES_SHOWN]
        parts = [f"{value_text(self.classes[c], in_list=True)}: {percent(rates[c])}" for c in shown]
        if rest := present[len(shown) :]:
            parts.append(f"{len(rest):,} others: {percent(rates[rest].sum())}")
        return ", ".join(parts)

    def decision_note(self) -> str:
        """Return a sentence that says so if costs make the decisions."""
        if self.costs is None:
            return ""
        true, predicted = np.unravel_index(self.costs.argmax(), self.costs.shape)
        mistake = f"{value_text(self.classes[predicted])} for {value_text(self.classes[true])}"
        return f"The cheapest class is chosen; predicting {mistake} costs {self.costs.max():g}."


@dataclass(frozen=True, eq=False)
class ClassValues:
    """What a class target makes of one tree's statistics. Every array has a row per node."""

    target: ClassTarget
    nodes: Nodes

    @cached_property
    def evidence(self) -> Floats:
        """The counts that a node predicts from: its own, or its parent's if it is empty."""
        return self.nodes.stats[self.nodes.fallback]

    @cached_property
    def rates(self) -> Floats:
        """Each class's true share of the evidence."""
        return _normalised(self.evidence)

    @cached_property
    def outputs(self) -> Floats:
        """Each class's probability. A row that reaches several leaves gets their mean."""
        return _normalised(self.evidence + 1) if self.target.laplace else self._likelihoods

    @cached_property
    def merits(self) -> Floats:
        """What a row's class is chosen by. Like outputs, they mix across branches.

        With costs, a merit is minus the expected cost, in units of the smallest.
        """
        costs = self.target.costs
        if costs is None or not costs.any():
            return self._likelihoods
        return np.asarray(0.0 - self._likelihoods @ (costs / costs[costs > 0].min()))

    @cached_property
    def decisions(self) -> Array:
        """The position of the class that a node predicts."""
        return self.target.decide(self.merits)

    @cached_property
    def confidence(self) -> Floats:
        """The predicted class's share of the evidence."""
        return self.rates[np.arange(len(self.nodes)), self.decisions]

    @cached_property
    def impurity(self) -> Floats:
        """What tests try to lower: the entropy in bits, times the weight."""
        return entropies(self.nodes.stats) * self.nodes.weight

    @cached_property
    def _likelihoods(self) -> Floats:
        if not self.nodes.prior.size:
            return self.rates
        return _normalised((self.nodes.stats + self.nodes.prior)[self.nodes.fallback])

    def prediction(self, node: int) -> Value:
        return self.target.classes[int(self.decisions[node])]

    def prediction_text(self, node: int) -> str:
        return value_text(self.prediction(node))

    def summary_text(self, node: int) -> str:
        return self.target.summary_text(self.evidence[node])

    def evidence_text(self, leaf: int) -> str:
        """Return a leaf's class, with the real count and rate behind it."""
        label = self.prediction_text(leaf)
        if not self.target.is_counted:
            return label
        counts = self.evidence[leaf]
        share = f"{count_text(counts[self.decisions[leaf]])} of {rows_text(counts.sum())}"
        if self.nodes.is_empty[leaf]:
            share = f"no training row came here; at the test above, {share}"
        return f"{label} ({share}, {percent(self.confidence[leaf])})"

    def training_fit_text(self) -> list[str]:
        """Return sentences on how well the leaves fit the training rows."""
        nodes, costs = self.nodes, self.target.costs
        counts, decisions = nodes.stats[nodes.leaves], self.decisions[nodes.leaves]
        right = counts[np.arange(len(counts)), decisions].sum() / nodes.weight[0]
        lines = [
            f"Its leaves get {percent(right)} of the training rows right; "
            f"the commonest class alone gets {percent(self.rates[0].max())}."
        ]
        if costs is not None:
            cost = (counts * costs.T[decisions]).sum() / nodes.weight[0]
            lines.append(
                f"They predict the cheapest class, at {cost:.3g} a training row; "
                f"one class alone costs {(self.rates[0] @ costs).min():.3g}."
            )
        return lines


def entropies(counts: Floats) -> Floats:
    """Return the entropy in bits of each row of class counts."""
    shares = counts / np.maximum(counts.sum(axis=-1, keepdims=True), np.finfo(float).tiny)
    return np.asarray(0.0 - (shares * np.log2(np.where(shares > 0, shares, 1))).sum(axis=-1))


def _normalised(counts: Floats) -> Floats:
    totals = counts.sum(axis=1, keepdims=True)
    return np.asarray(counts / np.where(totals > 0, totals, 1))
