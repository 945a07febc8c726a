"""Cutting a finished tree back to the subtree that is best at a price or within a budget."""

import numpy as np

from gaintree.arrays import Array, Floats
from gaintree.kernel import kernel
from gaintree.model.edit import cut
from gaintree.model.nodes import Nodes

_TIE = 1e-9


@kernel
def _add_up_at_price(
    first_child: Array,
    n_children: Array,
    losses: Floats,
    price: float,
    totals: Floats,
    sizes: Array,
) -> None:
    for node in range(len(losses) - 1, -1, -1):
        total, size = 0.0, 0
        for child in range(first_child[node], first_child[node] + n_children[node]):
            total, size = total + totals[child], size + sizes[child]
        is_leaf = not size or losses[node] + price <= total + _TIE
        totals[node], sizes[node] = (losses[node] + price, 1) if is_leaf else (total, size)


def at_price(nodes: Nodes, losses: Floats, price: float) -> tuple[Floats, Array]:
    """Return by node the least total of loss and a price per leaf below it, and those leaves."""
    totals, sizes = np.empty(len(nodes)), np.empty(len(nodes), np.int64)
    _add_up_at_price(nodes.first_child, nodes.n_children, losses, float(price), totals, sizes)
    return totals, sizes


def _merged(left: Floats, right: Floats, most: int) -> Floats:
    """Return the least loss of two forests together, by their number of leaves."""
    short, long = sorted((left, right), key=len)
    both = np.full(min(len(left) + len(right) - 1, most + 1), np.inf)
    for size in np.flatnonzero(short < np.inf).tolist():
        span = both[size : size + len(long)]
        np.minimum(span, short[size] + long[: len(span)], out=span)
    return both


class Budgets:
    """The least loss of a subtree with each number of non-empty leaves up to `most`."""

    def __init__(self, nodes: Nodes, losses: Floats, most: int) -> None:
        self._nodes = nodes
        self._best: dict[int, Floats] = {}
        self._running: dict[int, list[Floats]] = {}
        for node in np.flatnonzero(nodes.depth < most + 1)[::-1].tolist():
            children = [] if nodes.depth[node] >= most else self._occupied(node)
            running = [np.zeros(1)]
            for child in children if len(children) <= most else ():
                running.append(_merged(running[-1], self._best[child], most))
            best = running[-1].copy() if len(running) > 1 else np.full(2, np.inf)
            best[1] = losses[node]
            self._best[node], self._running[node] = best, running
        self.losses = self._best[0]

    def _occupied(self, node: int) -> list[int]:
        return [child for child in self._nodes.children(node) if not self._nodes.is_empty[child]]

    def tests_kept(self, n_leaves: int) -> Array:
        """Return which nodes stay tests in the best subtree with exactly that many leaves."""
        kept, stack = np.zeros(len(self._nodes), bool), [(0, n_leaves)]
        while stack:
            node, size = stack.pop()
            kept[node] = size > 1
            pairs = zip(self._occupied(node), self._running[node], strict=False)
            for child, earlier in reversed(list(pairs)) if size > 1 else ():
                own = self._best[child]
                sizes = np.arange(max(size - len(earlier) + 1, 1), min(len(own), size + 1))
                share = int(sizes[np.argmin(own[sizes] + earlier[size - sizes])])
                stack.append((child, share))
                size -= share
        return kept


def within_budget(nodes: Nodes, losses: Floats, max_leaves: int) -> Nodes:
    """Return the subtree of least loss with at most that many leaves that hold rows."""
    if np.count_nonzero((nodes.n_children == 0) & ~nodes.is_empty) <= max_leaves:
        return nodes
    budgets = Budgets(nodes, losses, max_leaves)
    size = int(np.argmax(budgets.losses <= budgets.losses.min() + _TIE))
    return cut(nodes, budgets.tests_kept(size))
