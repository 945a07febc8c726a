"""The view of a table that the search works on: small whole numbers, none of them missing.

A number becomes its bin. If it has gaps it becomes two columns, with the gaps lowest in one and
highest in the other, so that an ordinary threshold also picks their side. In a category column a
gap is one more category.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from gaintree.arrays import Array, Floats
from gaintree.data.column import MISSING
from gaintree.data.dataset import Dataset
from gaintree.data.schema import Feature, Kind
from gaintree.learn.compact.shapes import Test, nodes_of, split_at
from gaintree.learn.grow.columns import SMALL_HISTOGRAM
from gaintree.model.edit import mirrored, renumbered
from gaintree.model.nodes import Nodes

MOST_BINS = SMALL_HISTOGRAM - 1
_LEAST_ROWS_PER_CATEGORY = 2


@dataclass
class BinnedColumn:
    """The column behind one or two of the view's."""

    index: int
    feature: Feature
    n_values: int
    """Of bins or categories. A gap has this as its code."""
    highest: Floats
    lowest: Floats
    """The extreme training values of each bin."""
    pooled: Sequence[int] = ()
    """Rare categories, which all have the first one's code."""

    @property
    def is_category(self) -> bool:
        return self.feature.kind == "category"

    def threshold(self, between: float) -> float:
        """Return a round number that parts the bins up to `between` from those above."""
        last = math.floor(between)
        if not 0 <= last < self.n_values - 1:
            return math.copysign(math.inf, last)
        low, high = float(self.highest[last]), float(self.lowest[last + 1])
        middle = low / 2 + high / 2
        if not math.isfinite(middle):
            return low
        if self.feature.kind != "number":
            return float(math.floor(middle)) if self.feature.kind in ("ordered", "date") else low
        candidates = (float(f"{middle:.{digits}e}") for digits in range(17))
        is_whole = low.is_integer() and high.is_integer()
        fitting = (n for n in candidates if low <= n < high and (n.is_integer() or not is_whole))
        return next(fitting, float(math.floor(middle)) if is_whole and middle < high else low)


class BinnedTable:
    """`codes` has a row per source. `dataset` lays any such codes out for the grower."""

    def __init__(self, original: Dataset, weights: Floats, hints: dict[int, Floats]) -> None:
        """`hints` has, by feature, values at which a bin should end, the most important first."""
        self.original, rows = original, []
        self.sources: list[BinnedColumn] = []
        for index, feature in enumerate(original.features):
            if feature.kind != "category":
                source, codes = _binned(index, feature, original.numbers(index), hints.get(index))
            else:
                source, codes = _pooled(index, feature, original.columns[index], weights)
            if codes.min() < codes.max():
                self.sources.append(source)
                rows.append(codes.astype(np.int32))
        self.codes = np.array(rows, np.int32).reshape(len(rows), original.n_rows)
        self.columns = [
            (position, gaps_first)
            for position, source in enumerate(self.sources)
            for gaps_first in (False, True)
            if not gaps_first or (source.feature.had_missing and not source.is_category)
        ]

    def dataset(self, codes: Array, labels: Array) -> Dataset:
        features: list[Feature] = []
        columns = []
        for position, gaps_first in self.columns:
            source, own = self.sources[position], codes[position]
            kind: Kind = "category" if source.is_category else "number"
            n_categories = (source.n_values + source.feature.had_missing) * source.is_category
            features.append(Feature(source.feature.name, kind, tuple(range(n_categories))))
            columns.append(np.where(own == source.n_values, -1, own) if gaps_first else own)
        return Dataset(features, columns, self.original.classes, labels, None)

    def with_plain_gap_tests(self, nodes: Nodes, leaves: Array) -> Nodes:
        """Return the tree with each cut that sets only gaps apart moved right next to them."""
        threshold = nodes.threshold.copy()
        for column in np.unique(nodes.feature[~np.isnan(threshold)]).tolist():
            position, gaps_first = self.columns[column]
            if (source := self.sources[position]).feature.had_missing:
                is_known = self.codes[position] != source.n_values
                n_known = nodes.summed_up(np.bincount(leaves, is_known, len(nodes)))
                tests = np.flatnonzero(nodes.feature == column)
                tests = tests[n_known[nodes.first_child[tests] + (not gaps_first)] == 0]
                threshold[tests] = -0.5 if gaps_first else source.n_values - 0.5
        return replace(nodes, threshold=threshold)

    def restored(self, nodes: Nodes) -> tuple[Nodes, list[int]]:
        """Return a counted tree on the original columns, and where each of its nodes was."""
        originals = {
            node: self._original(nodes, node) for node in nodes.n_children.nonzero()[0].tolist()
        }
        is_flipped = np.array(
            [node in originals and originals[node][2] for node in range(len(nodes))]
        )
        order = mirrored(renumbered(nodes), is_flipped).ids.tolist()
        tests = [originals[node][0] if node in originals else None for node in order]
        gaps_left = [originals[node][1] for node in order if node in originals]
        share = np.array([1.0, *(share for left in gaps_left for share in (left, not left))])
        return replace(
            nodes_of(tests), share=share, weight=nodes.weight[order], stats=nodes.stats[order]
        ), order

    def _original(self, nodes: Nodes, node: int) -> tuple[Test, bool, bool]:
        """Return a node's test, whether gaps take its first branch, and if its branches swap."""
        column, between, codes = split_at(nodes, node)
        position, gaps_left = self.columns[column]
        source, (left, right) = self.sources[position], nodes.children(node)
        threshold, listed = math.nan, [code for code in codes if code < source.n_values]
        if source.is_category:
            gaps_left = source.n_values in codes
            pool = source.pooled if source.pooled and source.pooled[0] in listed else ()
            listed = sorted({*listed}.difference(source.pooled).union(pool))
        else:
            threshold = source.threshold(between)
        if not source.feature.had_missing:
            gaps_left = bool(nodes.weight[left] >= nodes.weight[right])
        if listed or between >= 0:
            return Test(source.index, threshold, listed), gaps_left, False
        # Only gaps go left, which the model writes as every known value going left.
        if source.is_category:
            return Test(source.index, math.nan, range(source.n_values)), False, True
        return Test(source.index, math.inf, ()), False, True


def _pooled(
    index: int, feature: Feature, codes: Array, weights: Floats
) -> tuple[BinnedColumn, Array]:
    """Return a category column's codes. If most rows have their own, the rare share one."""
    n_values = len(feature.categories)
    codes, rare = np.where(codes == MISSING, n_values, codes), np.empty(0, np.int64)
    if n_values * _LEAST_ROWS_PER_CATEGORY > max(weights.sum(), 2 * MOST_BINS):
        rare = np.flatnonzero(np.bincount(codes, weights)[:n_values] <= _LEAST_ROWS_PER_CATEGORY)
        codes[np.isin(codes, rare)] = rare[:1]
    return BinnedColumn(index, feature, n_values, np.empty(0), np.empty(0), rare.tolist()), codes


def _binned(
    index: int, feature: Feature, values: Floats, hints: Floats | None
) -> tuple[BinnedColumn, Array]:
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    ends = np.arange(len(distinct))
    if len(distinct) > MOST_BINS:
        wanted = np.empty(0) if hints is None else hints[: MOST_BINS // 2]
        n_even = MOST_BINS - len(wanted)
        # A very common value needs only one bin, so it counts for no more than that.
        even = np.cumsum(np.minimum(counts, max(1, counts.sum() // n_even // 4)) + counts / 1e3)
        ends = np.searchsorted(even, even[-1] * np.arange(1, n_even) / n_even)
        ends = np.unique([*ends, *np.searchsorted(distinct, wanted), len(distinct) - 1])
    lowest = distinct[np.concatenate([[0], ends[:-1] + 1])] if len(ends) else distinct
    source = BinnedColumn(index, feature, len(ends), distinct[ends], lowest)
    return source, np.searchsorted(source.highest, values)
