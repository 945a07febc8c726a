"""What the search needs to know about a quantity: its loss, its teacher and its smoothing."""

from dataclasses import replace

import numpy as np

from gaintree.arrays import Array, Floats
from gaintree.learn.compact.goal import Goal, Taught
from gaintree.learn.compact.loss import CHI_SQUARED_PER_BIT, SQUARED_ERROR, Loss
from gaintree.learn.compact.teacher import boosted_scores, forest_means, trial_rows
from gaintree.learn.compact.training_set import ROW, Criteria, TrainingSet
from gaintree.model.nodes import Nodes
from gaintree.model.quantity import MEAN, SPREAD, QuantityTarget
from gaintree.threads import Threads

_N_GROUPS = 6
_BOOSTED_ROWS = 40_000
# How many rows' worth of say the teacher has in a node's prediction.
_TEACHER_ROWS, _MOST_DEVIATIONS = 8.0, 2.0
_POISSON = Loss(0.0, 1.0, 0.0, False)


class QuantityGoal(Goal):
    """The search sees the quantity on a scale of its own, so that its size cannot matter."""

    n_outcomes, estimates = 1, 0.75

    def __init__(
        self, target: QuantityTarget, labels: Floats, weights: Floats, exposure: Floats | None
    ) -> None:
        self.target, self.weights, self._labels, self._exposure = target, weights, labels, exposure
        self._is_poisson = target.loss == "poisson"
        self.importance = np.ones(len(labels))
        rates = labels if exposure is None else labels / exposure
        self.is_constant = bool(rates.min() == rates.max())
        edges = np.quantile(rates, np.arange(1, _N_GROUPS) / _N_GROUPS, method="lower")
        self.groups = edges.searchsorted(rates)
        # Each row's weight in a mean. Like the weights, these add up to the number of rows.
        self._mass = weights if exposure is None else weights * exposure
        self._unit_exposure = float(self._mass.sum() / weights.sum())
        self._mass = self._mass / self._unit_exposure
        self._offset, self._scale = 0.0, 1.0
        if not self.is_constant:
            self._offset, self._scale = self._standard_scale(rates)
        self._outcomes = (rates - self._offset) / self._scale
        errors = self._outcomes - self._mean(self._outcomes)
        variance = self._mean(errors**2)
        if self._is_poisson:
            positive = np.where(self._outcomes > 0, self._outcomes, 1)
            self.impurity = float(self._mass @ (self._outcomes * np.log2(positive)))
            self.criteria = Criteria(_POISSON, np.empty(0), variance / CHI_SQUARED_PER_BIT)
        else:
            self.impurity = variance * float(weights.sum())
            self.criteria = Criteria(SQUARED_ERROR, np.empty(0), variance)
        self.plain_criteria = self.criteria

    def _standard_scale(self, rates: Floats) -> tuple[float, float]:
        """Return the offset and scale that give a mean rate of 1, or else a variance of 1."""
        if self._is_poisson:
            return 0.0, float(rates.max()) * self._mean(rates / rates.max())
        offset = float(np.quantile(rates, 0.5, method="lower"))
        largest = float(np.abs(rates / 2 - offset / 2).max())
        shrunk = (rates / 2 - offset / 2) / largest
        return offset, 2 * largest * self._mean((shrunk - self._mean(shrunk)) ** 2) ** 0.5

    def _mean(self, values: Floats) -> float:
        return float(self._mass @ values / self._mass.sum())

    def plain_rows(self) -> Array:
        return _rows(self.weights, self._mass, self._outcomes)

    def taught(
        self,
        real: TrainingSet,
        invented: Array,
        weights: Floats,
        rng: np.random.Generator,
        threads: Threads,
    ) -> Taught:
        drawn, trial, n_trees = trial_rows(real, len(invented), rng)
        forest = Criteria(SQUARED_ERROR, np.empty(0), variance=0.01)
        own, votes = forest_means(trial, forest, invented, n_trees, rng, threads)
        outcomes, mass = self._outcomes[drawn], trial.rows["weight"]
        spread = max(float(mass @ (outcomes - self._mean(self._outcomes)) ** 2), 1e-300)
        noise = float(np.clip(mass @ (outcomes - own[:, 0]) ** 2 / spread, 1e-3, 1))
        # A test is judged against the variation that is left, not all there is.
        self.criteria = self.plain_criteria = self.criteria._replace(
            variance=self.criteria.variance * noise
        )

        codes, n_real = np.concatenate([real.codes, invented]), len(real.rows)
        means = self._boosted_means(real, codes, noise, rng)
        means[n_real:] = (means[n_real:] + votes[:, 0]) / 2
        real_share = self.weights.sum() / (self.weights.sum() + weights.sum())
        mass = np.concatenate([self._mass, weights]) * real_share
        opinions = np.column_stack([mass, mass * means])
        trust = self.trust_in_labels(noise)
        means[:n_real] += trust * (self._outcomes - means[:n_real])
        rows = _rows(np.append(self.weights, np.zeros(len(invented))), mass, means)
        consulted = slice(n_real if len(invented) else 0, None)
        table = real._replace(codes=codes, rows=rows)
        return Taught(table, noise, real_share * trust, codes[consulted], opinions[consulted])

    def counted(self, nodes: Nodes, leaves: Array) -> Nodes:
        return self.target.counted(nodes, leaves, self._labels, self.weights, self._exposure)

    def smoothed(self, nodes: Nodes, opinions: Floats, strength: float) -> Nodes:
        """Pull each node's mean a little towards the teacher's there."""
        mass, totals = opinions.T
        means = self._offset + self._scale * (totals / np.maximum(mass, 1e-300))
        # Where a node's own rows agree, the teacher's error must not move it far from them.
        reach = _MOST_DEVIATIONS * nodes.stats[:, SPREAD] * (1 + _TEACHER_ROWS / 2 / nodes.weight)
        means = np.clip(means, nodes.stats[:, MEAN] - reach, nodes.stats[:, MEAN] + reach)
        rows = np.where(mass > 0, strength * _TEACHER_ROWS * self._unit_exposure, 0)
        rows[0] = 0
        return replace(nodes, prior=np.column_stack([rows, means]))

    def _boosted_means(
        self, real: TrainingSet, codes: Array, noise: float, rng: np.random.Generator
    ) -> Floats:
        sample = real.sample(self.weights, _BOOSTED_ROWS, rng)
        mass, totals = sample.rows["weight"].copy(), sample.rows["total"].copy()
        link = np.exp if self._is_poisson else np.asarray
        variance = self.criteria.variance * (CHI_SQUARED_PER_BIT if self._is_poisson else 1)

        def derivatives(scores: Floats) -> tuple[Floats, Floats]:
            means = link(scores)
            curvatures = mass * means if self._is_poisson else mass
            return (totals - mass * means) / variance, curvatures / variance

        start = 0.0 if self._is_poisson else self._mean(self._outcomes)
        return np.asarray(link(boosted_scores(sample, start, derivatives, codes, rng)))


def _rows(real: Floats, weights: Floats, outcomes: Floats) -> Array:
    rows = np.zeros(len(real), ROW)
    rows["real"], rows["weight"], rows["total"] = real, weights, weights * outcomes
    return rows
