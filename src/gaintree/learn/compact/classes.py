"""What the search needs to know about classes: their loss, their teacher and their smoothing."""

import math
from dataclasses import replace

import numpy as np

from gaintree.arrays import Array, Floats
from gaintree.learn.compact.goal import Goal, Taught
from gaintree.learn.compact.loss import Loss
from gaintree.learn.compact.teacher import boosted_scores, forest_means, trial_rows
from gaintree.learn.compact.training_set import ROW, Criteria, TrainingSet
from gaintree.model.classes import ClassTarget, entropies
from gaintree.model.nodes import Nodes
from gaintree.threads import Threads

# A class rarer than this share is weighted up towards it, so that it can earn a leaf.
_RARE_SHARE, _RARE_DOUBT = 0.01, 5
# An error adds this many bits to the log-loss, but only where decisions are at stake: fully if
# the rows outside the commonest class are the second share, and not at all below the first.
_BITS_PER_ERROR, _CONTESTED_SHARES = 3.0, (0.2, 0.35)
_BOOSTED_ROWS = 40_000
_SHARPNESSES, _TRUST_IN_SHARPNESS = (0.8, 1, 1.25, 1.5, 2, 2.5, 3), 0.7
# A second class gets a row of its own with at least this weight, by lot if its share is smaller.
_LEAST_SHARE = 0.3
# How many rows' worth of say a node's parent and the teacher have in its probabilities.
_PARENT_ROWS, _PARENT_ROWS_UNTAUGHT, _TEACHER_ROWS = 1, 4, 16


class ClassGoal(Goal):
    def __init__(
        self,
        target: ClassTarget,
        labels: Array,
        weights: Floats,
        cost_weights: Floats,
        is_deciding: bool = False,
    ) -> None:
        """If `is_deciding`, wrong decisions count in full however common one class is."""
        self.target, self._labels, self.weights = target, labels.astype(np.int64), weights
        self._n_classes, total = len(target.classes), float(weights.sum())
        self._counts = counts = np.bincount(self._labels, weights, self._n_classes).astype(float)
        self.groups, self.is_constant = self._labels, bool(np.count_nonzero(counts) < 2)
        self.sign = -1 if target.event_position == 0 else 1
        self.n_outcomes = 1 if self._n_classes == 2 else self._n_classes
        self.importance = 1 / np.sqrt(counts + _RARE_DOUBT)[self._labels]

        at_stake = counts * cost_weights
        minority = 1 - at_stake.max() / at_stake.sum()
        contest = 1.0 if is_deciding else float(np.interp(minority, _CONTESTED_SHARES, (0, 1))) ** 2
        if self._n_classes == 2:
            # AUC counts the two classes alike, so a rare event's rows are weighted up to match.
            lift = np.maximum(at_stake, 1e-9) ** (contest - 1)
        else:
            lift = np.maximum(1, _RARE_SHARE * total / (counts + _RARE_DOUBT))
        self._class_weights = cost_weights * lift * (total / (at_stake @ lift))
        loss = Loss(0.0, 1.0, _BITS_PER_ERROR * contest, self._n_classes == 2)
        self.estimates = 1 - contest if self._n_classes == 2 else 0.0
        self.criteria = Criteria(loss, self._class_weights)
        self.plain_criteria = Criteria(loss._replace(errors=0.0), np.ones(self._n_classes))
        shares = self._class_weights * counts / total
        self.impurity = total * float(entropies(shares) + loss.errors * (1 - shares.max()))

    def plain_rows(self) -> Array:
        return self._rows_of_classes(self._labels, self.weights, self.weights)

    def taught(
        self,
        real: TrainingSet,
        invented: Array,
        weights: Floats,
        rng: np.random.Generator,
        threads: Threads,
    ) -> Taught:
        noise, votes = self._forest(real, invented, rng, threads)
        real_share = self.weights.sum() / (self.weights.sum() + weights.sum())
        real_weights, weights = self.weights * real_share, weights * real_share
        if self._n_classes > 2:
            labels = self._labels
            own = self._rows_of_classes(
                labels, self.weights, real_weights * self._class_weights[labels]
            )
            sources, others = self._rows_of_votes(votes, weights, rng)
            table = real._replace(
                codes=np.concatenate([real.codes, invented[sources]]),
                rows=np.concatenate([own, others]),
            )
            return Taught(table, noise, real_share, invented, votes * weights[:, None])

        codes, n_real = np.concatenate([real.codes, invented]), len(real.rows)
        rates = self._boosted_rates(real, codes, rng)
        rates[n_real:] = (rates[n_real:] + votes[:, 1]) / 2
        weights = np.concatenate([real_weights, weights])
        opinions = np.column_stack([1 - rates, rates]) * weights[:, None]
        trust = self.trust_in_labels(noise)
        rates[:n_real] += trust * (self._labels - rates[:n_real])
        rows = np.zeros(len(codes), ROW)
        rows["real"][:n_real], rows["total"] = (
            self.weights,
            weights * rates * self._class_weights[1],
        )
        rows["weight"] = rows["total"] + weights * (1 - rates) * self._class_weights[0]
        consulted = slice(n_real if len(invented) else 0, None)
        table = real._replace(codes=codes, rows=rows)
        return Taught(table, noise, real_share * trust, codes[consulted], opinions[consulted])

    def counted(self, nodes: Nodes, leaves: Array) -> Nodes:
        return self.target.counted(nodes, leaves, self._labels, self.weights)

    def smoothed(self, nodes: Nodes, opinions: Floats, strength: float) -> Nodes:
        """Pull each node's rates towards its parent's, and towards the teacher's there."""
        parent_rows = _PARENT_ROWS if opinions.any() else _PARENT_ROWS_UNTAUGHT
        prior = np.zeros_like(nodes.stats)
        for level in nodes.levels[1:]:
            parents = nodes.parent[level]
            prior[level] = parent_rows * _shares(nodes.stats[parents] + prior[parents])
        prior[1:] += _TEACHER_ROWS * _shares(opinions[1:])
        return replace(nodes, prior=prior * strength)

    def _rows_of_classes(self, labels: Array, real: Floats | float, weights: Floats) -> Array:
        rows = np.zeros(len(labels), ROW)
        rows["real"], rows["weight"] = real, weights
        if self._n_classes == 2:
            rows["total"] = weights * labels
        else:
            rows["total"], rows["outcome"] = weights, labels
        return rows

    def _rows_of_votes(
        self, votes: Floats, weights: Floats, rng: np.random.Generator
    ) -> tuple[Array, Array]:
        """Return rows that stand for the votes, and the invented row that each is made from.

        The likeliest class takes the row. Another, drawn by its votes, stands for all the rest.
        """
        every, likeliest, rest = np.arange(len(votes)), votes.argmax(axis=1), votes.copy()
        rest[every, likeliest] = 0
        doubt = rest.sum(axis=1)
        doubted = np.flatnonzero(rng.random(len(votes)) * _LEAST_SHARE < doubt)
        running = rest[doubted].cumsum(axis=1)
        other = (running < rng.random((len(doubted), 1)) * running[:, -1:]).sum(axis=1)
        shares, other_shares = np.ones(len(votes)), np.maximum(doubt[doubted], _LEAST_SHARE)
        shares[doubted] -= other_shares
        sources, labels = np.concatenate([every, doubted]), np.concatenate([likeliest, other])
        weights = (
            np.concatenate([shares, other_shares]) * weights[sources] * self._class_weights[labels]
        )
        return sources, self._rows_of_classes(labels, 0.0, weights)

    def _forest(
        self, real: TrainingSet, invented: Array, rng: np.random.Generator, threads: Threads
    ) -> tuple[float, Floats]:
        """Return the share of the Brier score that a forest leaves, and its invented votes."""
        drawn, real, n_trees = trial_rows(real, len(invented), rng)
        labels, weights = self._labels[drawn], real.rows["real"]
        criteria = self.plain_criteria._replace(loss=Loss(1.0, 0.0, 0.0, self._n_classes == 2))
        own, votes = forest_means(real, criteria, invented, n_trees, rng, threads)
        if self._n_classes == 2:
            own, votes = (np.hstack([1 - rates, rates]).clip(0, 1) for rates in (own, votes))
        rows, shares = np.arange(len(labels)), _shares(self._counts)
        brier = weights @ ((own**2).sum(axis=1) - 2 * own[rows, labels] + 1) / weights.sum()

        def log_loss(sharpness: float) -> float:
            sharpened = _shares((own + 0.02 / self._n_classes) ** sharpness)
            return float(-weights @ np.log(sharpened[rows, labels]))

        # A forest's votes are usually too timid, by as much as the rows it never saw show.
        sharpness = 1 + (min(_SHARPNESSES, key=log_loss) - 1) * _TRUST_IN_SHARPNESS
        return float(np.clip(brier / (1 - shares @ shares), 1e-3, 1)), _shares(votes**sharpness)

    def _boosted_rates(self, real: TrainingSet, codes: Array, rng: np.random.Generator) -> Floats:
        sample = real.sample(self.importance * self.weights, _BOOSTED_ROWS, rng)
        weights, events = sample.rows["weight"].copy(), sample.rows["total"].copy()

        def derivatives(log_odds: Floats) -> tuple[Floats, Floats]:
            rates = _rates(log_odds)
            return events - weights * rates, weights * rates * (1 - rates)

        start = math.log((self._counts[1] + 0.5) / (self._counts[0] + 0.5))
        return _rates(boosted_scores(sample, start, derivatives, codes, rng))


def _rates(log_odds: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-log_odds)))


def _shares(counts: Floats) -> Floats:
    return np.asarray(counts / np.maximum(counts.sum(axis=-1, keepdims=True), 1e-300))
