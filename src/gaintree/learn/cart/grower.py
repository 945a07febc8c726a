"""Growing CART's trees and adding up their rows, wherever those are kept."""

import math
from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from gaintree.arrays import Array, Floats, read_only
from gaintree.data.dataset import Dataset
from gaintree.data.matrix import Matrix
from gaintree.kernel import kernel
from gaintree.learn.cart.folds import part_of
from gaintree.learn.cart.rules import Rules
from gaintree.learn.criteria.impurity import HELD, OUTCOMES, SIZE, outcome_of
from gaintree.learn.draft import Draft, breadth_first
from gaintree.learn.finish import finish, nodes_of
from gaintree.learn.grow.cells import Cells
from gaintree.learn.grow.driver import grow
from gaintree.learn.grow.thresholds import look_up_values
from gaintree.learn.grow.workspace import Targets, Workspace, root_workspace
from gaintree.learn.recipe import Recipe, tested
from gaintree.learn.round_thresholds import as_written, middle_thresholds
from gaintree.learn.settings import (
    ANY_FEATURE,
    ENTROPY,
    GINI,
    NO_LIMIT,
    POISSON,
    SQUARED_ERROR,
    BinaryLimits,
    is_quantity,
)
from gaintree.learn.weights import on_grain
from gaintree.model.nodes import Nodes
from gaintree.model.predict import RoutingTable, descend
from gaintree.threads import Threads


class Extent(NamedTuple):
    """The range of a quantity, per unit of any exposure, and the longest exposure."""

    lowest: float
    highest: float
    longest: float

    @classmethod
    def of(cls, labels: Array, exposure: Floats | None) -> "Extent":
        rates = np.asarray(labels, np.float64) if exposure is None else labels / exposure
        longest = 0.0 if exposure is None else exposure.max(initial=0.0)
        return cls(rates.min(initial=np.inf), rates.max(initial=-np.inf), longest)

    def joined(self, other: "Extent") -> "Extent":
        lowest, highest = min(self.lowest, other.lowest), max(self.highest, other.highest)
        return Extent(lowest, highest, max(self.longest, other.longest))


class Scale(NamedTuple):
    """What brings some rows' values between 0 and 1, and at least their total size."""

    origin: float
    span: float
    size: float


class Rows(NamedTuple):
    """Some rows' labels, true weights and exposure."""

    labels: Array
    weights: Floats
    exposure: Floats | None

    def take(self, rows: Array, weights: Floats) -> "Rows":
        """Return some of the rows, with new weights."""
        exposure = None if self.exposure is None else self.exposure[rows]
        return Rows(self.labels[rows], weights, exposure)


@kernel
def _fill_outcomes(values: Floats, sizes: Floats, scale: Scale, out: Floats) -> None:
    for row in range(len(out)):
        out[row] = outcome_of(values[row], sizes[row], scale.origin, scale.span, scale.size)


class Grower:
    """What the options mean for CART. It keeps no rows.

    The trees that it grows are not counted: a node's one statistic is what its test gains.
    Each value of a `binned` column stands for all those down to the next.
    """

    def __init__(
        self,
        recipe: Recipe,
        rules: Rules,
        total_weight: float,
        extent: Extent,
        binned: Collection[str] = (),
    ) -> None:
        self.recipe, self.rules, self.total_weight = recipe, rules, total_weight
        self._binned, options = binned, recipe.options
        if recipe.classes:
            criterion = ENTROPY if rules.by_entropy else GINI
        else:
            criterion = POISSON if options.loss == "poisson" else SQUARED_ERROR
        held = 0.0 if options.min_leaf is None else options.least_leaf_weight(total_weight)
        rows_per_leaf = rules.rows_per_leaf or 0
        first = recipe.constraints.first_feature
        self.settings = recipe.settings._replace(
            criterion=criterion,
            n_classes=max(len(recipe.classes), 1),
            limits=BinaryLimits(float(rows_per_leaf or held), rules.weight_share * total_weight),
            first_feature=ANY_FEATURE if first is None else first,
            min_cases=float(max(rules.rows_to_split / 2, rows_per_leaf)),
            max_depth=min(recipe.settings.max_depth, (rules.best_first or NO_LIMIT) - 1),
        )
        # Powers of two bring values and exposures below 1 exactly, so that no square overflows.
        self._value_bits = math.frexp(max(-extent.lowest, extent.highest))[1]
        self._exposure_bits = math.frexp(extent.longest)[1]
        lowest, highest = np.ldexp(extent[:2], -self._value_bits)
        self._whole_scale = self.scale(lowest, highest, total_weight)
        bits = {
            SQUARED_ERROR: 2 * self._value_bits,
            POISSON: self._value_bits + self._exposure_bits,
        }
        self._gain_bits = bits.get(criterion, 0)

    def gain_worth(self, price: float) -> float:
        """Return the gain that a price in scikit-learn's unit stands for."""
        with np.errstate(over="ignore"):
            return float(np.ldexp(float(price), -self._gain_bits) * self.total_weight)

    def price_of(self, gain: float) -> float:
        """Return the price that is worth a gain."""
        with np.errstate(over="ignore"):
            return float(np.ldexp(gain / self.total_weight, self._gain_bits))

    def scale(self, lowest: float, highest: float, size: float) -> Scale:
        origin = 0.0 if self.settings.criterion == POISSON else float(lowest)
        return Scale(origin, float(highest - origin) or 1.0, float(size))

    def targets(self, rows: Rows) -> Targets:
        labels, sizes, exposure = rows.labels, rows.weights, rows.exposure
        held = np.broadcast_to(1.0, len(labels)) if self.rules.rows_per_leaf else rows.weights
        values = np.empty(0)
        if is_quantity(self.settings.criterion):
            values = np.ldexp(labels if exposure is None else labels / exposure, -self._value_bits)
        else:
            sizes = self.recipe.cost_weighted(sizes, labels)
        if exposure is not None:
            sizes = on_grain(sizes * np.ldexp(exposure, -self._exposure_bits), self.settings.grain)
        if (held == 1).all() and (sizes == 1).all():
            return Targets(values)
        return Targets(values, np.column_stack([held, sizes]))

    def grow(self, dataset: Dataset, weights: Floats, depth: int, threads: Threads) -> Nodes:
        """Return the full tree of some rows, whose root lies at that depth."""
        targets, n_rows = (
            self.targets(Rows(dataset.labels, weights, dataset.exposure)),
            len(weights),
        )
        if is_quantity(self.settings.criterion):
            dataset = replace(dataset, classes=(0,), labels=np.zeros(n_rows, np.uint16))
        draft = grow(self._workspace(dataset, targets, depth, threads), threads).trimmed()
        gains, below, above = (draft.nodes[name].copy() for name in ("gain", "below", "above"))
        # Only the categories are looked up in a matrix, which would be a copy of the numbers.
        draft.nodes["above"] = -1
        features = tested(draft.nodes["feature"][below < 0])
        look_up_values(draft, Cells.of(dataset.matrix(features, threads)))
        draft = breadth_first(draft, dataset.n_categories)  # frees the grown one before copying
        nodes, origins = nodes_of(draft)
        del draft
        gains, below, above = gains[origins], below[origins], above[origins]
        cuts = np.flatnonzero(above >= 0)
        cuts = cuts[nodes.feature[cuts].argsort(kind="stable")]
        features, starts = np.unique(nodes.feature[cuts], return_index=True)
        for feature, own in zip(features.tolist(), np.split(cuts, starts[1:]), strict=False):
            column = dataset.columns[feature]
            lows, highs = (column[rows[own]].astype(np.float64) for rows in (below, above))
            nodes.threshold[own] = self.thresholds(feature, column.dtype, lows, highs)
        return replace(nodes, stats=gains[:, None])

    def _workspace(
        self, dataset: Dataset, targets: Targets, depth: int, threads: Threads
    ) -> Workspace:
        ones = np.broadcast_to(1.0, dataset.n_rows)
        work, _ = root_workspace(
            dataset, ones, self.settings, self.recipe.pessimism, 0.0, depth, threads, targets
        )
        for feature, direction in self.recipe.constraints.directions.items():
            work.columns.about["direction"][feature] = direction * self.recipe.event_sign
        return work

    def thresholds(self, feature: int, dtype: np.dtype[Any], lows: Floats, highs: Floats) -> Floats:
        if self.recipe.features[feature].name in self._binned:
            return as_written(lows, dtype)
        return middle_thresholds(self.recipe.features[feature].kind, dtype, lows, highs)

    def terms(self, rows: Rows, scale: Scale) -> tuple[Floats, Floats, Floats]:
        """Return by row what it holds, its size, and what it adds to its outcome."""
        values, measures = self.targets(rows)
        held, sizes = measures.T.copy() if len(measures) else np.ones((2, len(rows.labels)))
        outcomes = sizes.copy()
        if is_quantity(self.settings.criterion):
            _fill_outcomes(read_only(values), sizes, scale, outcomes)
        return held, sizes, outcomes

    def sums(
        self, groups: Array, n_groups: int, labels: Array, terms: tuple[Floats, Floats, Floats]
    ) -> Floats:
        """Return the sums of each group of rows, as `criteria/impurity.py` lays them out."""
        width = self.settings.n_classes
        cells = groups if width == 1 else groups.astype(np.int64) * width + labels
        sums = np.empty((n_groups, OUTCOMES + width))
        sums[:, HELD], sums[:, SIZE] = (np.bincount(groups, each, n_groups) for each in terms[:2])
        sums[:, OUTCOMES:] = np.bincount(cells, terms[2], n_groups * width).reshape(-1, width)
        return sums

    def fold_sums(
        self, n_nodes: int, leaves: Array, rows: Rows, spans: Floats, fold: int
    ) -> Floats:
        """Return by leaf the sums of the rows outside a fold, and then those of its own."""
        sums = []
        for is_held_out in (False, True):
            taken, weights = part_of(spans, rows.weights, fold, is_held_out, self.settings.grain)
            own = rows.take(taken, weights)
            terms = self.terms(own, self._whole_scale)
            sums.append(self.sums(leaves[taken], n_nodes, own.labels, terms))
        return np.array(sums)


def one_leaf() -> Nodes:
    return finish(Draft.of_one_leaf(1), np.zeros(1, np.int64))[0]


def leaves_of(nodes: Nodes, matrices: Iterable[Matrix]) -> Array:
    """Return each row's leaf in a binary tree, one of whose branches takes the gaps."""
    routes, found = RoutingTable.of(nodes), []
    for matrix in matrices:
        rows = np.arange(matrix.n_rows)
        found.append(leaves := descend(routes, matrix, rows))
        while len(rows := rows[nodes.n_children[leaves[rows]] > 0]):
            first = nodes.first_child[leaves[rows]]
            leaves[rows] = descend(routes, matrix, rows, first + (nodes.share[first] == 0))
    return np.concatenate(found)
