"""The best subtree of each size, by dynamic programming from the leaves up."""

from typing import NamedTuple

import numpy as np

from gaintree.arrays import Array, Floats
from gaintree.kernel import inline, kernel
from gaintree.model.edit import cut
from gaintree.model.nodes import Nodes

_TIE = 1e-9


class Choices(NamedTuple):
    """A tree in breadth-first order, and what each node would cost as a leaf or a test."""

    n_children: Array
    as_leaf: Floats
    as_test: Floats
    """Besides what its children cost."""
    is_empty: Array
    """Such a leaf takes no part of a budget."""
    least_leaves: Array
    """The fewest that a test may have below it."""


class _Tables(NamedTuple):
    """Two tables of least costs per node, each indexed by the number of leaves."""

    costs: Floats
    start: Array
    length: Array
    """By node: first for its subtree, then for that together with its later siblings'."""


@inline
def _span(tables: _Tables, node: int, which: int) -> slice:
    start = tables.start[node, which]
    return slice(start, start + tables.length[node, which])


@kernel
def _measure(
    choices: Choices, first_child: Array, is_last: Array, most: int, length: Array
) -> None:
    for node in range(len(length) - 1, -1, -1):
        length[node, 0] = max(length[first_child[node], 1], 2) if choices.n_children[node] else 2
        later = 1 if is_last[node] else length[node + 1, 1]
        length[node, 1] = min(length[node, 0] + later - 1, most + 1)


@kernel
def _fill(choices: Choices, first_child: Array, is_last: Array, tables: _Tables) -> None:
    for node in range(len(first_child) - 1, -1, -1):
        own, together = tables.costs[_span(tables, node, 0)], tables.costs[_span(tables, node, 1)]
        if choices.n_children[node]:
            children = tables.costs[_span(tables, first_child[node], 1)]
            for size in range(choices.least_leaves[node], len(children)):
                own[size] = children[size] + choices.as_test[node]
        own[0 if choices.is_empty[node] else 1] = choices.as_leaf[node]
        for size in range(len(own)):
            if is_last[node]:
                together[size] = own[size]
            elif own[size] < np.inf:
                later = tables.costs[_span(tables, node + 1, 1)]
                for more in range(min(len(later), len(together) - size)):
                    together[size + more] = min(together[size + more], own[size] + later[more])


@kernel
def _share_out(choices: Choices, first_child: Array, tables: _Tables, sizes: Array) -> None:
    """Given the root's number of leaves, find every node's."""
    for node in range(len(sizes)):
        left, last = sizes[node], first_child[node] + choices.n_children[node] - 1
        if left > 1:
            for child in range(first_child[node], last):
                own, later, least = (
                    tables.costs[_span(tables, child, 0)],
                    tables.costs[_span(tables, child + 1, 1)],
                    np.inf,
                )
                for size in range(max(left - len(later) + 1, 0), min(len(own), left + 1)):
                    if own[size] + later[left - size] <= least:
                        least, sizes[child] = own[size] + later[left - size], size
                left -= sizes[child]
            sizes[last] = left


class Budgets:
    """`costs` has the least cost of a subtree with each number of leaves up to `most`."""

    def __init__(self, choices: Choices, most: int) -> None:
        n_children = choices.n_children
        self._choices, self._first_child = choices, 1 + n_children.cumsum() - n_children
        is_last = np.zeros(len(n_children), bool)
        is_last[n_children.cumsum()] = is_last[0] = True
        length = np.empty((len(n_children), 2), np.int64)
        _measure(choices, self._first_child, is_last, most, length)
        start = length.cumsum().reshape(-1, 2) - length
        self._tables = _Tables(np.full(length.sum(), np.inf), start, length)
        _fill(choices, self._first_child, is_last, self._tables)
        self.costs = self._tables.costs[: length[0, 0]]

    def tests_kept(self, n_leaves: int) -> Array:
        """Return which nodes stay tests in the best subtree with exactly that many leaves."""
        sizes = np.zeros(len(self._first_child), np.int64)
        sizes[0] = n_leaves
        _share_out(self._choices, self._first_child, self._tables, sizes)
        return sizes > 1


def within_budget(nodes: Nodes, losses: Floats, max_leaves: int) -> Nodes:
    """Return the subtree of least loss with at most that many leaves that hold rows."""
    if np.count_nonzero(~nodes.is_empty[nodes.leaves]) <= max_leaves:
        return nodes
    n_children, as_leaf = nodes.n_children.astype(np.int64), np.where(nodes.is_empty, 0.0, losses)
    free, two = np.zeros(len(nodes)), np.full(len(nodes), 2)
    budgets = Budgets(Choices(n_children, as_leaf, free, nodes.is_empty, two), max_leaves)
    size = int(np.argmax(budgets.costs <= budgets.costs.min() + _TIE))
    return cut(nodes, budgets.tests_kept(size))
