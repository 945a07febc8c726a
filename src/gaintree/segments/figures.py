"""The arithmetic of a segment table. Every array has an entry per segment, highest rate first."""

import math
from dataclasses import replace
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from gaintree.arrays import EPSILON, Floats
from gaintree.errors import OptionError, listed
from gaintree.model.classes import class_named
from gaintree.model.model import Model
from gaintree.model.quantity import EXPOSURE, MEAN, SPREAD, QuantityTarget
from gaintree.model.scores import wilson_interval
from gaintree.segments.tally import Tally

_LEAST_ROWS, _LEAST_EVENTS = 30, 5
_SHARE_FOR_NO_ROWS = 1e-4


def with_event(model: Model, event: Any) -> Model:
    """Return the model with the event that segments are ranked by: the one named, or its own."""
    model.target.require_counts("segments")
    if isinstance(target := model.target, QuantityTarget):
        if event is not None:
            raise OptionError(f"{target.name!r} is a quantity, so it has no event. Leave that out.")
        return model
    if event is not None:
        named = class_named(event, target.classes, "event")
        return replace(model, target=replace(target, event=named, is_event_named=True))
    if target.event_position is None:
        raise OptionError(
            "Segments are ranked by the rate of one class. Name it with event, or --event: "
            f"{listed(target.classes)}."
        )
    return model


class Gains(NamedTuple):
    """How well the order of the segments picks out events, or a quantity's total."""

    reached: Floats
    """The running share of the exposure, from 0, with a point for each distinct training rate."""
    captured: Floats
    gini: float
    ks: float


class Figures:
    """The segments of a tree, on its training rows and on any later ones."""

    def __init__(self, model: Model, later: Tally | None) -> None:
        nodes, training = model.nodes, _training_tally(model)
        is_empty = nodes.is_empty
        is_listed = ~is_empty if later is None else ~is_empty | (later.rows > EPSILON)
        leaves = nodes.leaves[is_listed[nodes.leaves]]
        if isinstance(model.target, QuantityTarget):
            scores = nodes.stats[nodes.fallback, MEAN]
        else:
            scores = model.class_values.rates[:, model.target.event_position]
        self.model = model
        self.leaves = leaves[np.lexsort((nodes.ids[leaves], -scores[leaves]))]
        self.ids = nodes.ids[self.leaves]
        self.scores = scores[self.leaves]
        """The training rate or, for a leaf that had no rows, its parent's."""
        self.rates = np.where(is_empty[self.leaves], np.nan, self.scores)
        self.training = training.take(self.leaves)
        self.later = later and later.take(self.leaves)

    @cached_property
    def intervals(self) -> tuple[Floats, Floats]:
        """The 95% interval of each training rate; NaN where there are too few rows for one."""
        return self._intervals(self.rates, self.training.rows)

    def _intervals(self, rates: Floats, rows: Floats) -> tuple[Floats, Floats]:
        """A quantity is taken to vary within each segment as it did in training."""
        target = self.model.target
        if not isinstance(target, QuantityTarget):
            return wilson_interval(rates, np.where(rows > 0, rows, np.nan))
        from scipy.special import stdtrit

        freedom = np.where(rows >= 2, rows - 1, np.nan)
        stats = self.model.nodes.stats
        reach = stdtrit(freedom, 0.975) / np.sqrt(freedom)
        half = reach * stats[self.leaves, SPREAD]
        if target.loss != "poisson":
            return rates - half, rates + half
        # A score interval, for a variance in proportion to the mean. A leaf of zeros takes that
        # proportion from all the rows.
        source = np.where(self.rates > 0, self.leaves, 0)
        means = np.where(stats[source, MEAN] > 0, stats[source, MEAN], np.nan)
        shift = (reach * stats[source, SPREAD]) ** 2 / means / 2
        half = np.sqrt(shift * (2 * rates + shift))
        return np.maximum(rates + shift - half, 0), rates + shift + half

    @cached_property
    def lifts(self) -> Floats:
        if not _has_parts(self.training):
            return np.full(len(self.leaves), np.nan)
        return np.asarray(self.rates / self.training.overall_rate)

    @cached_property
    def cumulative_events(self) -> Floats:
        if not _has_parts(self.training):
            return np.full(len(self.leaves), np.nan)
        return running_share(self.training.amount)

    @cached_property
    def gains(self) -> Gains | None:
        return self._gains(self.training)

    @cached_property
    def later_gains(self) -> Gains | None:
        return self._gains(self.later) if self.later else None

    def psi(self, later: Tally) -> Floats:
        """Return each segment's part of the population stability index."""
        before, after = (
            np.where(tally.rows > EPSILON, tally.shares, _SHARE_FOR_NO_ROWS)
            for tally in (self.training, later)
        )
        return np.asarray((after - before) * np.log(after / before))

    @cached_property
    def least_rows(self) -> int:
        """What a segment needs to be judged: of classes, enough to expect a few of each outcome."""
        if not self.model.target.classes:
            return _LEAST_ROWS
        rarer = min(self.training.overall_rate, 1 - self.training.overall_rate)
        needed = math.ceil(_LEAST_EVENTS / rarer - EPSILON) if rarer > 0 else 0
        return max(_LEAST_ROWS, needed)

    @cached_property
    def is_small(self) -> list[bool]:
        rows = self.training.rows
        if later := self.later:
            rows = np.minimum(rows, later.labelled if later.is_labelled else later.rows)
        return list((rows < self.least_rows - EPSILON).tolist())

    @cached_property
    def reversals(self) -> list[tuple[int, int]]:
        """The pairs that later rows put in the opposite order, with 95% intervals apart."""
        if not (self.later and self.later.is_labelled):
            return []
        return self._out_of_order(*self._intervals(self.later.rates, self.later.labelled))

    def overtakings(self, later: Tally) -> list[tuple[int, int]]:
        """Return the pairs that later rows put in the opposite order, by however little."""
        return self._out_of_order(later.rates, later.rates)

    def _out_of_order(self, lows: Floats, highs: Floats) -> list[tuple[int, int]]:
        """Pair the lowest of the segments ranked above each one with it, if that is now below it.

        Small segments are skipped, and those of equal training rates had no order.
        """
        judged = [at for at, is_small in enumerate(self.is_small) if not is_small]
        pairs: list[tuple[int, int]] = []
        lowest: list[int] = []
        for _, group in groupby(judged, self.scores.__getitem__):
            tie = list(group)
            pairs += [(upper, at) for upper in lowest for at in tie if highs[upper] < lows[at]]
            lowest = [min(lowest + tie, key=highs.__getitem__)]
        return pairs

    @cached_property
    def marks(self) -> list[str | None]:
        marks = ["small" if is_small else None for is_small in self.is_small]
        for upper, lower in self.reversals:
            marks[upper] = marks[lower] = "reversed"
        return marks

    def _gains(self, tally: Tally) -> Gains | None:
        # Events are set against the other rows, and a quantity against all the exposure.
        others = tally.exposure - tally.amount if self.model.target.classes else tally.exposure
        if not _has_parts(tally) or others.sum() < EPSILON:
            return None
        ends = np.flatnonzero(np.append(np.diff(self.scores), 1))
        reached, captured, passed = (
            np.append(0, running_share(each)[ends])
            for each in (tally.exposure, tally.amount, others)
        )
        gini = 2 * float(np.trapezoid(captured, passed)) - 1
        return Gains(reached, captured, gini, float(np.abs(captured - passed).max()))


def running_share(parts: Floats) -> Floats:
    sums = np.cumsum(parts)
    return np.asarray(sums / sums[-1])


def _has_parts(tally: Tally) -> bool:
    """Say whether there is a total of which each segment has a share."""
    return bool(tally.amount.min() >= 0 and tally.amount.max() > 0)


def _training_tally(model: Model) -> Tally:
    rows, stats = model.nodes.weight, model.nodes.stats
    if model.target.classes:
        return Tally(rows, rows, rows, stats[:, model.target.event_position])
    return Tally(rows, rows, stats[:, EXPOSURE], stats[:, MEAN] * stats[:, EXPOSURE])
