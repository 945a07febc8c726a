"""A target that is a class: what a node counts, what it predicts, and how that is worded."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from gaintree.algorithms import Task
from gaintree.arrays import EPSILON, Array, Floats
from gaintree.data.schema import Value
from gaintree.errors import ModelError, OptionError, suggestion
from gaintree.i18n import tr
from gaintree.model.edit import recounted
from gaintree.model.nodes import Nodes
from gaintree.model.scores import pairs_ranked_right, total_log_loss
from gaintree.wording import count_text, labelled, percent, rows_text, series, value_text

_MOST_CLASSES_SHOWN = 3
TEXTBOOK_ROWS = 100
"""A table of fewer rows is shown as textbooks show it."""


def class_named(name: Any, classes: Sequence[Value], option: str) -> Value:
    """Return the class that an option names: by value, or else by its text in any case."""
    by_text = {str(label): label for label in classes}
    lookups: list[tuple[dict[Any, Value], Any]] = [
        ({label: label for label in classes}, name),
        (by_text, str(name)),
        ({text.casefold(): label for text, label in by_text.items()}, str(name).casefold()),
    ]
    for lookup, key in lookups:
        if key in lookup:
            return lookup[key]
    raise OptionError(
        f"{option} names {name!r}, which is not a class. {suggestion(name, by_text, 'classes')}"
    )


def default_event(classes: Sequence[Value], counts: Sequence[float] | Floats) -> Value | None:
    """Return the rarer of two classes. A tie goes to the later, such as yes, 1 or True."""
    if len(classes) != 2:
        return None
    return classes[0] if counts[0] < counts[1] else classes[1]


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
    event: Value | None = None
    """The class whose rate is reported. A fold's rows may lack it."""
    is_event_named: bool = False
    """Whether the user chose the event."""

    task: ClassVar[Task] = "classification"
    exposure: ClassVar[None] = None

    @cached_property
    def event_position(self) -> int | None:
        return self.classes.index(self.event) if self.event in self.classes else None

    def values(self, nodes: Nodes) -> "ClassValues":
        return ClassValues(self, nodes)

    def statistics(
        self,
        groups: Array,
        n_groups: int,
        labels: Array,
        weights: Floats,
        exposure: Floats | None = None,
    ) -> Floats:
        """Return the statistics of each group of rows. Those of a union are their sum."""
        n_classes = len(self.classes)
        counts = np.bincount(groups * n_classes + labels, weights, n_groups * n_classes)
        return counts.astype(np.float64).reshape(n_groups, n_classes)

    def total(self, statistics: Floats) -> Floats:
        """Return the statistics of the union of some groups."""
        return np.asarray(statistics.sum(axis=0))

    def counted(
        self,
        nodes: Nodes,
        leaves: Array,
        labels: Array,
        weights: Floats,
        exposure: Floats | None = None,
    ) -> Nodes:
        """Return the nodes with the weight and statistics of some rows, given each one's leaf."""
        stats = self.statistics(leaves, len(nodes), labels, weights)
        return recounted(nodes, stats.sum(axis=1), stats)

    def merged(self, *parts: Nodes) -> Nodes:
        """Return one tree counted on all the rows that the leaves of its copies were."""
        stats = self.total(np.array([part.stats for part in parts]))
        return recounted(parts[0], stats.sum(axis=1), stats)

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
        parts = [
            labelled(value_text(self.classes[c], in_list=True), percent(rates[c])) for c in shown
        ]
        if rest := present[len(shown) :]:
            parts.append(tr("{n:,} others: {share}", n=len(rest), share=percent(rates[rest].sum())))
        return series(parts)

    def decision_note(self) -> str:
        """Return a sentence that says so if costs make the decisions."""
        if self.costs is None:
            return ""
        true, predicted = np.unravel_index(self.costs.argmax(), self.costs.shape)
        return tr(
            "The cheapest class is chosen; predicting {predicted} for {true} costs {cost:g}.",
            predicted=value_text(self.classes[predicted]),
            true=value_text(self.classes[true]),
            cost=self.costs.max(),
        )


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
    def is_smoothed(self) -> bool:
        return not np.array_equal(self.outputs, self.rates)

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
    def shown_event(self) -> int | None:
        """The position of the class whose rate views lead with.

        A table of a textbook's size is shown by its classes, unless the user named an event.
        """
        is_wanted = self.target.is_event_named or self.nodes.weight[0] >= TEXTBOOK_ROWS
        return self.target.event_position if is_wanted else None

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

    def figures(self, node: int) -> dict[str, str]:
        """Return by name, in words, a rule's shares. Of two classes, the event's rate says all."""
        shares = {}
        if self.shown_event is None or len(self.target.classes) > 2:
            shares[tr("confidence")] = self.confidence[node]
        if self.shown_event is not None:
            name = tr("rate of {event}", event=value_text(self.target.event))
            shares[name] = self.rates[node, self.shown_event]
        return {name: percent(share) for name, share in shares.items()}

    def measures(self, node: int) -> dict[str, float]:
        """Return by name the numbers that a rule has beside its support."""
        measures = {"confidence": float(self.confidence[node])}
        if (event := self.target.event_position) is not None:
            measures["rate"] = float(self.rates[node, event])
        return measures

    def evidence_text(self, leaf: int) -> str:
        """Return a leaf's class, with the real count and rate of the event, or else its own."""
        label = self.prediction_text(leaf)
        if not self.target.is_counted:
            return label
        counts = self.evidence[leaf]
        shown = self.decisions[leaf] if self.shown_event is None else self.shown_event
        share = f"{count_text(counts[shown])} of {rows_text(counts.sum())}"
        if shown != self.decisions[leaf]:
            share = f"{value_text(self.target.classes[shown])} in {share}"
        if self.nodes.is_empty[leaf]:
            share = f"no training row came here; at the test above, {share}"
        return f"{label} ({share}, {percent(self.rates[leaf, shown])})"

    def training_fit_text(self) -> list[str]:
        """Return sentences on how well the leaves fit the training rows."""
        nodes, costs = self.nodes, self.target.costs
        counts, decisions = nodes.stats[nodes.leaves], self.decisions[nodes.leaves]
        right = counts[np.arange(len(counts)), decisions].sum() / nodes.weight[0]
        lines = [
            tr(
                "Its leaves get {right} of the training rows right; "
                "the commonest class alone gets {baseline}.",
                right=percent(right),
                baseline=percent(self.rates[0].max()),
            )
        ]
        if self.target.event_position is not None and len(self.target.classes) > 1:
            lines += self._ranking_text(self.target.event_position)
        if costs is not None:
            cost = (counts * costs.T[decisions]).sum() / nodes.weight[0]
            lines.append(
                tr(
                    "They predict the cheapest class, at {cost:.3g} a training row; "
                    "one class alone costs {baseline:.3g}.",
                    cost=cost,
                    baseline=(self.rates[0] @ costs).min(),
                )
            )
        return lines

    def _ranking_text(self, event: int) -> list[str]:
        nodes = self.nodes
        counts, outputs = nodes.stats[nodes.leaves], self.outputs[nodes.leaves]
        events, others = counts[:, event], np.delete(counts, event, axis=1).sum(axis=1)
        if not (n_pairs := events.sum() * others.sum()):
            return []
        auc = pairs_ranked_right(outputs[:, event], events, others) / n_pairs
        loss = total_log_loss(outputs, counts) / nodes.weight[0]
        baseline = total_log_loss(self.rates[0], self.rates[0])
        return [
            tr(
                "Their AUC for {event} on those rows is {auc:.3f}; chance gets 0.5.",
                event=value_text(self.target.event),
                auc=auc,
            ),
            tr(
                "Their log-loss is {loss:.3f}; the overall rates alone get {baseline:.3f}.",
                loss=loss,
                baseline=baseline,
            ),
        ]


def entropies(counts: Floats) -> Floats:
    """Return the entropy in bits of each row of class counts."""
    shares = counts / np.maximum(counts.sum(axis=-1, keepdims=True), np.finfo(float).tiny)
    return np.asarray(0.0 - (shares * np.log2(np.where(shares > 0, shares, 1))).sum(axis=-1))


def _normalised(counts: Floats) -> Floats:
    totals = counts.sum(axis=1, keepdims=True)
    return np.asarray(counts / np.where(totals > 0, totals, 1))
