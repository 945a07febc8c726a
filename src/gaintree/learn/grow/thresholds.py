"""Turning the rows that growing remembers into thresholds and categories.

Growing never sees a value, only an order. Pruning works with the midpoint between the values on
either side of a cut. ID3 keeps it. C4.5's finished tree has the largest training value that does
not exceed that midpoint, which sends every training row the same way. A single-precision value
that is written as less than it is gives way to a round number before the next value.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from gaintree.arrays import Array, Floats
from gaintree.data.matrix import Matrix
from gaintree.kernel import inline, kernel, wide
from gaintree.learn.draft import Draft
from gaintree.learn.grow.cells import Cells, value_at
from gaintree.learn.round_thresholds import (
    as_written,
    is_narrow,
    readable_middles,
    round_thresholds,
)
from gaintree.threads import Threads

_BUCKETS_PER_THRESHOLD = 48
_ROWS_TOGETHER = 2048


@inline
def _midpoint(cells: Cells, feature: int, row_below: int, row_above: int) -> float:
    below, above = value_at(cells, feature, row_below), value_at(cells, feature, row_above)
    middle = (below + above) / 2
    return middle if below <= middle < above else below


@kernel
def midpoints(cells: Cells, features: Array, below: Array, above: Array, out: Floats) -> None:
    for at in range(len(out)):
        if above[at] >= 0:
            out[at] = _midpoint(cells, features[at], below[at], above[at])


@kernel
def look_up_values(draft: Draft, cells: Cells) -> None:
    """Give each test its midpoint or its categories."""
    for index in range(draft.used[0].nodes):
        node = draft.nodes[index]
        node.origin = index
        if node.n_children and node.above >= 0:
            node.threshold = _midpoint(cells, node.feature, node.below, node.above)
        for child in draft.nodes[node.first_child : node.first_child + node.n_children]:
            for category in draft.categories[child.first_code : child.first_code + child.n_codes]:
                category.code = value_at(cells, node.feature, category.row)


@inline
def _bucket(value: float, lowest: float, scale: float, n_buckets: int) -> int:
    # The first and last buckets hold no limit, so that values beyond them all need no search.
    place = (value / 2 - lowest / 2) * scale + 1.5  # halves, whose difference cannot overflow
    return int(min(place if place > 0 else 0.0, n_buckets - 1.0))


@kernel
def _largest_between(
    matrix: Matrix,
    features: Array,
    ends: Array,
    limits: Floats,
    index: Array,
    largest: Floats,
    following: Floats,
) -> None:
    """For each feature's sorted limits, find the largest value that does not exceed each.

    Unless `following` is empty, it gets the smallest value that does exceed each.
    `index` has a row per limit, and serves as equal buckets that shorten the binary search.
    """
    # Rows that lie side by side are read a few at a time, for all the features.
    together = matrix.n_rows if matrix.row_step == 1 else _ROWS_TOGETHER
    for start in range(0, matrix.n_rows, together):
        for group in range(len(features)):
            first, stop = ends[group], ends[group + 1]
            own, best = limits[first:stop], largest[first:stop]
            first_in = index[first * _BUCKETS_PER_THRESHOLD : stop * _BUCKETS_PER_THRESHOLD]
            n_buckets, lowest, highest = len(first_in) - 1, own[0], own[-1]
            reach = highest / 2 - lowest / 2
            scale = (n_buckets - 4) / reach if reach > 0 else 0.0
            if start == 0:
                at = 0
                for bucket in range(n_buckets + 1):
                    while at < len(own) and _bucket(own[at], lowest, scale, n_buckets) < bucket:
                        at += 1
                    first_in[bucket] = min(at, len(own) - 1)
            column = matrix.cells[matrix.offsets[features[group]] :]
            for row in range(start, min(start + together, matrix.n_rows)):
                value = column[np.uint64(row * matrix.row_step)]
                bucket = _bucket(value, lowest, scale, n_buckets)
                low = wide(first_in[np.uint64(bucket)])
                if not ((best[np.uint64(low)] < value) & (value <= highest) or len(following)):
                    continue
                high = wide(first_in[np.uint64(bucket + 1)])
                while low < high:
                    middle = (low + high) >> 1
                    low, high = (middle + 1, high) if own[middle] < value else (low, middle)
                if (best[np.uint64(high)] < value) & (value <= own[np.uint64(high)]):
                    best[high] = value
                if len(following):
                    passed = first + high - (value <= own[np.uint64(high)])
                    if passed >= first and value < following[np.uint64(passed)]:
                        following[passed] = value
    for group in range(len(features)):
        for at in range(ends[group] + 1, ends[group + 1]):
            largest[at] = max(largest[at], largest[at - 1])
        for at in range(min(ends[group + 1], len(following)) - 1, ends[group], -1):
            following[at - 1] = min(following[at - 1], following[at])


def snapped(
    features: Array,
    midpoints: Floats,
    matrix: Matrix,
    threads: Threads,
    dtypes: Sequence[np.dtype[Any]],
    values: Mapping[int, Floats] = {},
    midway: Collection[int] = (),
) -> Floats:
    """Return for each midpoint the largest training value that does not exceed it; NaN stays.

    `dtypes` are those of the columns. The matrix is not read for a feature whose sorted `values`
    are given. The `midway` features keep their midpoints, which are only shortened.
    """
    thresholds, is_cut = midpoints.copy(), np.isfinite(midpoints)
    following, is_left = np.full(len(midpoints), np.inf), is_cut.copy()
    tested = set(features[is_cut].tolist())
    # These need the value above each midpoint too.
    rounded = {feature for feature in tested if is_narrow(dtypes[feature]) or feature in midway}
    for feature in values.keys() & tested:
        own = is_cut & (features == feature)
        places = values[feature].searchsorted(midpoints[own], "right")
        thresholds[own] = values[feature][places - 1]
        if feature in rounded:
            following[own] = np.fmin(np.append(values[feature], np.inf)[places], np.inf)
        is_left &= ~own
    if len(tests := is_left.nonzero()[0]):
        tests = tests[np.lexsort((midpoints[tests], features[tests]))]
        thresholds[tests], following[tests] = _values_around(
            features[tests], midpoints[tests], matrix, threads, bool(rounded - values.keys())
        )
    for feature in rounded:
        own = is_cut & (features == feature)
        lows, exact, highs = thresholds[own], midpoints[own], following[own]
        if feature in midway:
            # The node's next value is as far above the midpoint as its last is below.
            highs = np.maximum(highs, exact + (exact - lows) / 2)
            thresholds[own] = readable_middles(dtypes[feature], lows, exact, highs) + 0.0
        else:
            thresholds[own] = _shortened(lows, highs, dtypes[feature])
    return thresholds


def _values_around(
    features: Array, limits: Floats, matrix: Matrix, threads: Threads, needs_following: bool
) -> tuple[Floats, Floats]:
    """Return the values on either side of limits that are sorted by feature, then by size."""
    per_feature = np.bincount(features)
    tested = per_feature.nonzero()[0]
    ends = np.concatenate(([0], per_feature[tested].cumsum()))
    largest, following = np.full(len(limits), -np.inf), np.full(len(limits), np.inf)
    wanted = following if needs_following else np.empty(0)
    index = np.empty(len(limits) * _BUCKETS_PER_THRESHOLD, np.int32)

    def search(part: int) -> None:
        first, stop = (len(tested) * edge // threads.count for edge in (part, part + 1))
        own_ends = ends[first : stop + 1]
        _largest_between(matrix, tested[first:stop], own_ends, limits, index, largest, wanted)

    threads.map(search, range(threads.count))
    return largest + 0.0, following  # -0.0 becomes 0.0


def _shortened(values: Floats, following: Floats, dtype: np.dtype[Any]) -> Floats:
    """Return each value as it is written or, if that is less, a round number before the next."""
    distinct, firsts, inverse = np.unique(values, return_index=True, return_inverse=True)
    written = as_written(distinct, dtype)
    is_less = written < distinct
    highs = following[firsts[is_less]]
    written[is_less] = round_thresholds("number", dtype, distinct[is_less], highs)
    return written[inverse]
