"""A target that is a quantity: what a node keeps, what it predicts, and how that is worded."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar

import numpy as np

from gaintree.algorithms import LossName, Task
from gaintree.arrays import Array, Floats
from gaintree.data.schema import Spelling, Value
from gaintree.i18n import tr
from gaintree.model.moments import group_sums, pooled
from gaintree.model.nodes import Nodes
from gaintree.wording import amount_text, count_text, printable, rows_text, series

MEAN, SPREAD, EXPOSURE = range(3)
"""The columns of a node's statistics."""


@dataclass(frozen=True, eq=False)
class QuantityTarget:
    """The column to predict. A node's statistics are its mean, standard deviation and exposure.

    The first two are of each row's value per unit of its exposure, which is 1 if none is given. A
    prior is an amount of exposure, and the mean that it is taken to have.
    """

    name: str
    loss: LossName = "squared"
    exposure: str | None = None
    """The name of the column by which a count is divided."""
    unit: str = ""
    """What the file wrote beside its numbers, such as $ or %. Percentages are held as fractions."""
    spelling: Spelling | None = None

    task: ClassVar[Task] = "regression"
    # What only classes have is empty here, so that most readers of a tree need not ask.
    classes: ClassVar[tuple[Value, ...]] = ()
    output_names: ClassVar[tuple[str, ...]] = ()
    costs: ClassVar[None] = None
    event: ClassVar[None] = None
    event_position: ClassVar[None] = None
    is_counted: ClassVar[bool] = True

    def values(self, nodes: Nodes) -> "QuantityValues":
        return QuantityValues(self, nodes)

    def statistics(
        self,
        groups: Array,
        n_groups: int,
        labels: Array,
        weights: Floats,
        exposure: Floats | None = None,
    ) -> Floats:
        """Return the statistics of each group of rows."""
        if exposure is not None:
            labels, weights = labels / exposure, weights * exposure
        return pooled(groups, n_groups, labels, np.zeros(len(labels)), weights)

    def total(self, statistics: Floats) -> Floats:
        """Return the statistics of the union of some groups."""
        return np.asarray(pooled(np.zeros(len(statistics), int), 1, *statistics.T)[0])

    def counted(
        self,
        nodes: Nodes,
        leaves: Array,
        labels: Array,
        weights: Floats,
        exposure: Floats | None = None,
    ) -> Nodes:
        """Return the nodes with the weight and statistics of some rows, given each one's leaf."""
        stats = self.statistics(leaves, len(nodes), labels, weights, exposure)
        return _pooled_up(nodes, group_sums(leaves, len(nodes), weights), stats)

    def merged(self, *parts: Nodes) -> Nodes:
        """Return one tree counted on all the rows that the leaves of its copies were."""
        size, stats = len(parts[0]), np.concatenate([part.stats for part in parts])
        groups = np.tile(np.arange(size), len(parts))
        weight = group_sums(groups, size, np.concatenate([part.weight for part in parts]))
        return _pooled_up(parts[0], weight, pooled(groups, size, *stats.T))

    def require_counts(self, wanted: str) -> None:
        """A quantity always has them."""

    def decision_note(self) -> str:
        """Return a sentence that says so if a prediction is a rate."""
        if self.exposure is None:
            return ""
        return tr(
            "A prediction is {target} per unit of {exposure}.",
            target=printable(self.name),
            exposure=printable(self.exposure),
        )

    def gain(self, weight: float, parent: Floats, branches: Floats) -> float:
        """Return how much a test lowers the loss per row, given the statistics at a node."""
        means, exposures = branches[:, MEAN], branches[:, EXPOSURE] / weight
        if self.loss == "poisson":
            ratios = np.where(means > 0, means / (parent[MEAN] or 1), 1)
            return max(float(2 * (exposures * means) @ np.log(ratios)), 0)
        with np.errstate(over="ignore"):
            return float(exposures @ (means - parent[MEAN]) ** 2)


def _pooled_up(nodes: Nodes, weight: Floats, stats: Floats) -> Nodes:
    """Return the tree whose leaves have these weights and statistics, and its tests their union."""
    for level, below in zip(nodes.levels[-2::-1], nodes.levels[:0:-1], strict=True):
        unions = pooled(
            nodes.parent[below] - level.start, level.stop - level.start, *stats[below].T
        )
        stats[level] = np.where(nodes.n_children[level, None] > 0, unions, stats[level])
    return replace(nodes, weight=nodes.summed_up(weight), stats=stats)


@dataclass(frozen=True, eq=False)
class QuantityValues:
    """What a quantity makes of one tree's statistics. Every array has a row per node."""

    target: QuantityTarget
    nodes: Nodes

    shown_event: ClassVar[None] = None

    @cached_property
    def evidence(self) -> Floats:
        """The statistics that a node predicts from: its own, or its parent's if it is empty."""
        return self.nodes.stats[self.nodes.fallback]

    @cached_property
    def means(self) -> Floats:
        return self.evidence[:, MEAN]

    @cached_property
    def spreads(self) -> Floats:
        """The standard deviations."""
        return self.evidence[:, SPREAD]

    @cached_property
    def outputs(self) -> Floats:
        """The prediction, as one column: the mean, drawn towards that of any prior."""
        predictions = self.means
        if self.nodes.prior.size:
            exposure, means = self.nodes.prior[self.nodes.fallback].T
            pull = exposure / np.where(exposure > 0, exposure + self.evidence[:, EXPOSURE], 1)
            predictions = predictions + pull * (means - predictions)
        return np.ascontiguousarray(predictions[:, None])

    @cached_property
    def is_smoothed(self) -> bool:
        return not np.array_equal(self.outputs[:, 0], self.means)

    @cached_property
    def impurity(self) -> Floats:
        """What tests try to lower, in a unit and from a level of its own."""
        if self.target.loss == "squared":
            return self._squared_errors
        rates = self.means / (self.means[0] or 1)
        totals = self.nodes.stats[:, EXPOSURE] * rates
        return np.asarray(-totals * np.log(np.where(rates > 0, rates, 1)))

    @cached_property
    def _squared_errors(self) -> Floats:
        """Those about each node's mean, in units of the root's variance."""
        variances = (self.spreads / (self.spreads[0] or 1)) ** 2
        return np.asarray(self.nodes.stats[:, EXPOSURE] * variances)

    def number_text(self, number: float, node: int = 0) -> str:
        """Return a value of the target, in the digits that suit a node."""
        return amount_text(number, self._scale(node), self.target.unit)

    def _scale(self, node: int) -> float:
        """Return the spread of all the rows or, for a node of far smaller values, their size."""
        size = max(abs(self.outputs[node, 0]), self.spreads[node])
        return float(min(self.spreads[0], size or np.inf))

    def prediction(self, node: int) -> float:
        return float(self.outputs[node, 0])

    def prediction_text(self, node: int) -> str:
        return self.number_text(self.prediction(node), node)

    def summary_text(self, node: int) -> str:
        return series(f"{name} {text}" for name, text in self.figures(node).items())

    def figures(self, node: int) -> dict[str, str]:
        """Return by name, in words, the statistics that a node predicts from."""
        return self.figures_of(self.evidence[node], node)

    def figures_of(self, statistics: Floats, node: int) -> dict[str, str]:
        """Return any rows' statistics by name, in the digits that suit a node."""
        mean, spread, exposure = statistics.tolist()
        mean_text, spread_text = self.number_text(mean, node), self.number_text(spread, node)
        if self.target.exposure is None:
            return {tr("mean"): mean_text, tr("sd"): spread_text}
        return {tr("rate"): mean_text, tr("sd"): spread_text, tr("exposure"): count_text(exposure)}

    def measures(self, node: int) -> dict[str, float]:
        """Return by name the numbers that a rule has beside its support."""
        return {"mean": float(self.means[node]), "sd": float(self.spreads[node])}

    def evidence_text(self, leaf: int) -> str:
        """Return a leaf's prediction, with the rows behind it and their mean and spread."""
        rows = rows_text(self.nodes.weight[self.nodes.fallback[leaf]])
        if self.nodes.is_empty[leaf]:
            rows = f"no training row came here; at the test above, {rows}"
        return f"{self.prediction_text(leaf)} ({rows}; {self.summary_text(leaf)})"

    def training_fit_text(self) -> list[str]:
        """Return sentences on how well the leaves fit the training rows."""
        if not (spread := float(self.spreads[0])):
            return [tr("Every training row has the same value.")]
        leaves, exposure = self.nodes.leaves, self.nodes.stats[:, EXPOSURE]
        biases = (self.outputs[:, 0] - self.means) / spread
        left = float((self._squared_errors + exposure * biases**2)[leaves].sum() / exposure[0])
        error = amount_text(spread * left**0.5, spread, self.target.unit)
        fit = tr(
            "On the training rows its R² is {r2:.3f} and its RMSE {error}; "
            "the mean alone gets {baseline}.",
            r2=1 - left,
            error=error,
            baseline=self.number_text(spread),
        )
        return [fit, *self.notes()]

    def notes(self) -> list[str]:
        """Return sentences on what a prediction is, wherever it is not simply a leaf's mean."""
        notes = [self.target.decision_note()] if self.target.exposure else []
        if self.is_smoothed:
            notes.append(tr("A leaf's prediction is smoothed, so it can differ from its mean."))
        return notes
