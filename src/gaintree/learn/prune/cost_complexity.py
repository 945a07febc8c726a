"""Choosing which of a binary tree's tests to keep, from what each gains."""

import heapq

import numpy as np

from gaintree.arrays import Array, Floats
from gaintree.kernel import inline, kernel
from gaintree.model.nodes import Nodes

_NONE = -1
_GROUP = np.dtype([("gain", "f8"), ("n_tests", "f8"), ("left", "i8"), ("right", "i8")])
"""Tests that are pruned together, named by the topmost. It is also an element of a skew heap."""


@inline
def _merged(groups: Array, prices: Floats, one: int, other: int) -> int:
    """Merge two heaps, and return the top: the group of highest price."""
    top = last = _NONE
    while one != _NONE or other != _NONE:
        if one == _NONE or (other != _NONE and prices[other] > prices[one]):
            one, other = other, one
        if last == _NONE:
            top = one
        else:
            groups[last].left = one
        if other == _NONE:
            break
        last, one = one, groups[one].right
        groups[last].right = groups[last].left
    return top


@kernel
def _fill_prices(
    n_children: Array, first_child: Array, gains: Floats, groups: Array, prices: Floats
) -> None:
    for node in range(len(gains) - 1, -1, -1):
        if not n_children[node]:
            continue
        child, group = first_child[node], groups[node]
        one = child if n_children[child] else _NONE
        below = _merged(groups, prices, one, child + 1 if n_children[child + 1] else _NONE)
        group.gain, group.n_tests = gains[node], 1.0
        # The groups below that would outlast this test keep it, and go when it does.
        while below != _NONE and prices[below] >= group.gain / group.n_tests:
            group.gain += groups[below].gain
            group.n_tests += groups[below].n_tests
            below = _merged(groups, prices, groups[below].left, groups[below].right)
        prices[node], group.left, group.right = group.gain / group.n_tests, below, _NONE
    for node in range(len(gains)):
        for child in range(first_child[node], first_child[node] + n_children[node]):
            prices[child] = min(prices[child], prices[node])


def prices_of(nodes: Nodes, gains: Floats) -> Floats:
    """Return the least price of a leaf at which each test is pruned away; 0 for a leaf.

    The distinct prices are those of weakest-link pruning (Breiman et al. 1984, ch. 3).
    """
    prices, groups = np.zeros(len(nodes)), np.empty(len(nodes), _GROUP)
    _fill_prices(nodes.n_children, nodes.first_child, np.ascontiguousarray(gains), groups, prices)
    return prices


def candidate_prices(prices: Floats) -> Floats:
    """Return in rising order a typical price for each subtree that pruning can give."""
    roots = np.sqrt(np.unique(np.append(prices, 0.0)))
    return np.append(roots[:-1] * roots[1:], np.inf)


def savings_at(candidates: Floats, prices: Floats, savings: Floats) -> Floats:
    """Return for each candidate price the sum of the savings of the tests that it keeps."""
    by_first_to_prune = np.bincount(candidates.searchsorted(prices), savings, len(candidates) + 1)
    return by_first_to_prune[::-1].cumsum()[::-1][1:].astype(np.float64)


def best_first(nodes: Nodes, gains: Floats, n_leaves: int) -> Array:
    """Return the tests made by always splitting the leaf that gains most, up to `n_leaves`."""
    is_test, waiting = np.zeros(len(nodes), bool), [(0.0, 0)] if nodes.n_children[0] else []
    for _ in range(n_leaves - 1):
        if not waiting:
            break
        _, node = heapq.heappop(waiting)
        is_test[node] = True
        for child in nodes.children(node):
            if nodes.n_children[child]:
                heapq.heappush(waiting, (-gains[child], child))
    return is_test
