"""Columns as small whole numbers: a bin or a category's code, and one more code for gaps."""

import math
from dataclasses import dataclass

import numpy as np

from gaintree.arrays import Array, Floats
from gaintree.data.column import MISSING
from gaintree.data.dataset import Dataset
from gaintree.data.ranks import ranks_among
from gaintree.data.schema import Feature
from gaintree.learn.round_thresholds import round_thresholds

MOST_CATEGORIES = 16_384
_N_BINS = (24, 64)
"""The limits on a column's bins, which are as many as the root of the rows."""
_FEW_CATEGORIES = 128
_LEAST_ROWS_PER_CATEGORY = 2


@dataclass(frozen=True)
class BinnedColumn:
    index: int
    """The feature's position in the dataset."""
    feature: Feature
    edges: Floats
    """For a column tested by threshold, the thresholds between its bins."""
    code_of: Array
    """For a category column, each category's code. Rare ones may share one."""

    @property
    def is_category(self) -> bool:
        return self.feature.kind == "category"

    @property
    def gap_code(self) -> int:
        return int(self.code_of.max(initial=-1)) + 1 if self.is_category else len(self.edges) + 1

    def codes(self, dataset: Dataset) -> Array:
        if self.is_category:
            return np.append(self.code_of, self.gap_code).take(dataset.columns[self.index])
        return ranks_among(dataset.numbers(self.index), self.edges, self.gap_code)


def binned_columns(
    dataset: Dataset, weights: Floats, sample: Array, sample_weights: Floats
) -> list[BinnedColumn]:
    """Return each column's bins. Those of numbers hold about equal weights of the sampled rows."""
    columns = []
    for index, feature in enumerate(dataset.features):
        edges, code_of = np.empty(0), np.empty(0, np.int64)
        if feature.kind == "category":
            code_of = _category_codes(len(feature.categories), dataset.columns[index], weights)
        else:
            edges = _edges(feature, dataset.columns[index][sample], sample_weights)
        column = BinnedColumn(index, feature, edges, code_of)
        if column.gap_code + feature.had_missing > 1:
            columns.append(column)
    return columns


def _category_codes(n_categories: int, codes: Array, weights: Floats) -> Array:
    """Return a code per category. If most rows have their own, the rare ones share a code."""
    if n_categories <= _FEW_CATEGORIES:
        return np.arange(n_categories)
    sizes = np.bincount(codes[codes != MISSING], weights[codes != MISSING], n_categories)
    is_rare = np.zeros(n_categories, bool)
    if n_categories * _LEAST_ROWS_PER_CATEGORY > sizes.sum():
        is_rare = sizes <= _LEAST_ROWS_PER_CATEGORY
    is_rare[np.argsort(-sizes, kind="stable")[MOST_CATEGORIES:]] = True
    return np.where(is_rare, np.count_nonzero(~is_rare), np.cumsum(~is_rare) - 1)


def _edges(feature: Feature, cells: Array, weights: Floats) -> Floats:
    values = cells.astype(np.float64)
    is_known = ~np.isnan(values)
    distinct, inverse = np.unique(values[is_known], return_inverse=True)
    lows, highs = distinct[:-1], distinct[1:]
    n_bins = int(np.clip(math.isqrt(len(values)), *_N_BINS))
    if len(distinct) > n_bins:
        sizes = np.bincount(inverse, weights[is_known])
        # A very common value needs only one bin, so it counts for no more than that.
        running = np.cumsum(np.minimum(sizes, sizes.sum() / n_bins / 2) + sizes / 1e3)
        wanted = running[-1] * np.arange(1, n_bins) / n_bins
        slack = running[-1] / n_bins / 3
        # Each edge is the roundest number near its quantile.
        first, last = (
            np.minimum(running.searchsorted(wanted + s), len(lows) - 1) for s in (-slack, slack)
        )
        lows, highs = distinct[first], distinct[last + 1]
    edges = np.unique(round_thresholds(feature.kind, cells.dtype, lows, highs))
    # Of edges with no value between them, one is enough.
    return edges[np.unique(distinct.searchsorted(edges, "right"), return_index=True)[1]]
