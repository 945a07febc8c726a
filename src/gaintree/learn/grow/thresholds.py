"""Turning the rows that growing remembers into thresholds and categories.

Growing never sees a value, only an order. Pruning works with the midpoint between the values on
either side of a cut. The finished tree has the largest training value that does not exceed that
midpoint, which sends every training row the same way.
"""

from collections.abc import Mapping

import numpy as np

from gaintree.arrays import Array, Floats
from gaintree.data.matrix import Matrix
from gaintree.kernel import inline, kernel, wide
from gaintree.learn.draft import Draft
from gaintree.threads import Threads

_BUCKETS_PER_THRESHOLD = 48
_ROWS_TOGETHER = 2048


@inline
def value_at(matrix: Matrix, feature: int, row: int) -> float:
    return float(matrix.cells[np.uint64(matrix.offsets[feature] + row * matrix.row_step)])


@inline
def _midpoint(matrix: Matrix, feature: int, row_below: int, row_above: int) -> float:
    below, above = value_at(matrix, feature, row_below), value_at(matrix, feature, row_above)
    middle = (below + above) / 2
    return middle if below <= middle < above else below


@kernel
def midpoints(matrix: Matrix, features: Array, below: Array, above: Array, out: Floats) -> None:
    for at in range(len(out)):
        if above[at] >= 0:
            out[at] = _midpoint(matrix, features[at], below[at], above[at])


@kernel
def look_up_values(draft: Draft, matrix: Matrix) -> None:
    """Give each test its midpoint or its categories."""
    for index in range(draft.used[0].nodes):
        node = draft.nodes[index]
        node.origin = index
        if node.n_children and node.above >= 0:
            node.threshold = _midpoint(matrix, node.feature, node.below, node.above)
        for child in draft.nodes[node.first_child : node.first_child + node.n_children]:
            for category in draft.categories[child.first_code : child.first_code + child.n_codes]:
                category.code = value_at(matrix, node.feature, category.row)


@inline
def _bucket(value: float, lowest: float, scale: float, n_buckets: int) -> int:
    # The first and last buckets hold no limit, so that values beyond them all need no search.
    place = (value / 2 - lowest / 2) * scale + 1.5  # halves, whose difference cannot overflow
    return int(min(place if place > 0 else 0.0, n_buckets - 1.0))


@kernel
def _largest_between(
    matrix: Matrix, features: Array, ends: Array, limits: Floats, index: Array, largest: Floats
) -> None:
    """For each feature's sorted limits, find the largest value that does not exceed each.

    `index` has a row per limit, and serves as equal buckets that shorten the binary search.
    """
    # Rows that lie side by side are read a few at a time, for all the features.
    together = matrix.n_rows if matrix.row_step == 1 else _ROWS_TOGETHER
    for start in range(0, matrix.n_rows, together):
        for group in range(len(features)):
            first, stop = ends[group], ends[group + 1]
            own, best = limits[first:stop], largest[first:stop]
            first_in = index[first * _BUCKETS_PER_THRESHOLD : stop * _BUCKETS_PER_THRESHOLD]
            n_buckets, lowest, reach = len(first_in) - 1, own[0], own[-1] / 2 - own[0] / 2
            scale = (n_buckets - 4) / reach if reach > 0 else 0.0
            if start == 0:
                at = 0
                for bucket in range(n_buckets + 1):
                    while at < len(own) and _bucket(own[at], lowest, scale, n_buckets) < bucket:
                        at += 1
                    first_in[bucket] = min(at, len(own) - 1)
            for row in range(start, min(start + together, matrix.n_rows)):
                value = value_at(matrix, features[group], row)
                bucket = _bucket(value, lowest, scale, n_buckets)
                low, high = wide(first_in[np.uint64(bucket)]), wide(first_in[np.uint64(bucket + 1)])
                while low < high:
                    middle = (low + high) >> 1
                    low, high = (middle + 1, high) if own[middle] < value else (low, middle)
                if (best[np.uint64(high)] < value) & (value <= own[np.uint64(high)]):
                    best[high] = value
    for group in range(len(features)):
        for at in range(ends[group] + 1, ends[group + 1]):
            largest[at] = max(largest[at], largest[at - 1])


def snapped(
    features: Array,
    midpoints: Floats,
    matrix: Matrix,
    threads: Threads,
    values: Mapping[int, Floats] = {},
) -> Floats:
    """Return for each midpoint the largest training value that does not exceed it; NaN stays.

    The matrix is not read for a feature whose sorted `values` are given.
    """
    thresholds, is_left = midpoints.copy(), np.isfinite(midpoints)
    for feature in values.keys() & set(features[is_left].tolist()) if values else ():
        own = is_left & (features == feature)
        thresholds[own] = values[feature][values[feature].searchsorted(midpoints[own], "right") - 1]
        is_left &= ~own
    if not len(tests := is_left.nonzero()[0]):
        return thresholds
    tests = tests[np.lexsort((midpoints[tests], features[tests]))]
    per_feature = np.bincount(features[tests])
    tested = per_feature.nonzero()[0]
    ends = np.concatenate(([0], per_feature[tested].cumsum()))
    limits, largest = midpoints[tests], np.full(len(tests), -np.inf)
    index = np.empty(len(tests) * _BUCKETS_PER_THRESHOLD, np.int32)

    def search(part: int) -> None:
        first, stop = (len(tested) * edge // threads.count for edge in (part, part + 1))
        _largest_between(matrix, tested[first:stop], ends[first : stop + 1], limits, index, largest)

    threads.map(search, range(threads.count))
    thresholds[tests] = largest + 0.0  # -0.0 becomes 0.0
    return thresholds
