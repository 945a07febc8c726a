"""Finding where a tree breaks a monotone constraint.

Two nodes are compared if some row moves from one to the other when only the constrained column
changes, between known values. They then lie on opposite sides of a test of that column, and their
regions overlap in every other column. A missing or unseen value counts as one more value there.
"""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from gaintree.arrays import Array, Floats
from gaintree.data.schema import Feature
from gaintree.model.nodes import Nodes

_PAIRS_TOGETHER = 1 << 20


class _Regions:
    """By node, the values of one feature that can reach it."""

    def __init__(self, nodes: Nodes, index: int, feature: Feature) -> None:
        size, is_category = len(nodes), feature.kind == "category"
        self.low, self.high = np.full(size, -np.inf), np.full(size, np.inf)
        self.has_gaps = np.ones(size, bool)
        self.categories = np.ones((size, len(feature.categories)), bool) if is_category else None
        for node in (np.flatnonzero(nodes.feature[nodes.parent[1:]] == index) + 1).tolist():
            parent = int(nodes.parent[node])
            self.has_gaps[node] = nodes.share[node] > 0
            if self.categories is None:
                bound = self.high if node == nodes.first_child[parent] else self.low
                bound[node] = nodes.threshold[parent]
            elif listed := nodes.codes_of(node):
                self.categories[node] = False
                self.categories[node, listed] = True
            else:
                self.categories[node, nodes.codes_below(parent)] = False
        for level in nodes.levels[1:]:
            parents = nodes.parent[level]
            self.low[level] = np.maximum(self.low[level], self.low[parents])
            self.high[level] = np.minimum(self.high[level], self.high[parents])
            self.has_gaps[level] &= self.has_gaps[parents]
            if self.categories is not None:
                self.categories[level] &= self.categories[parents]

    def overlap(self, some: Array, others: Array) -> Array:
        """Say for each pair of nodes whether some value reaches both."""
        if self.categories is None:
            low = np.maximum(self.low[some], self.low[others])
            high = np.minimum(self.high[some], self.high[others])
            known = (low < high) | (high == -np.inf) & (low == -np.inf)
        else:
            known = (self.categories[some] & self.categories[others]).any(axis=1)
        return np.asarray(known | self.has_gaps[some] & self.has_gaps[others])


def breaches(
    nodes: Nodes,
    features: Sequence[Feature],
    directions: Mapping[int, int],
    values: Floats,
    among: Array,
) -> Iterator[tuple[int, Array, Array]]:
    """Yield a feature, nodes `among` those given, and for each one that should not be lower but is.

    `directions` has 1 or -1 by feature, and `values` a rate or mean by node.
    """
    tested = np.unique(nodes.feature[nodes.n_children > 0]).tolist()
    if not directions.keys() & tested:
        return
    regions = {index: _Regions(nodes, index, features[index]) for index in tested}
    n_below = nodes.summed_up(np.where(nodes.n_children, 0, 1))
    first_leaf = np.zeros(len(nodes), np.int64)  # the leaves' places in reading order
    for level in nodes.levels[1:]:
        before = n_below[level].cumsum() - n_below[level]
        parents = nodes.parent[level]
        first_leaf[level] = (
            first_leaf[parents] + before - before[nodes.first_child[parents] - level.start]
        )

    def below(top: int, own: _Regions) -> Array:
        start, places = first_leaf[top], first_leaf[among]
        is_inside = (start <= places) & (places + n_below[among] <= start + n_below[top])
        return np.asarray(
            among[is_inside & (own.low[among] <= own.high[among]) & (own.low[among] < np.inf)]
        )

    for index in sorted(directions.keys() & tested):
        for test in np.flatnonzero(nodes.feature == index).tolist():
            lower, higher = (
                below(child, regions[index]) for child in nodes.children(test)[:: directions[index]]
            )
            step = max(_PAIRS_TOGETHER // max(len(higher), 1), 1)
            for start in range(0, len(lower), step):
                part = lower[start : start + step]
                at_low, at_high = np.nonzero(values[part, None] > values[higher])
                some, others = part[at_low], higher[at_high]
                for other_index in regions.keys() - {index} if len(some) else ():
                    meet = regions[other_index].overlap(some, others)
                    some, others = some[meet], others[meet]
                if len(some):
                    yield index, some, others
