"""What a compact tree minimises: its loss, plus a charge for each doubling of its leaves."""

import math
from dataclasses import dataclass, replace

import numpy as np

from gaintree.arrays import Array, Floats
from gaintree.learn.compact.shapes import nodes_of
from gaintree.learn.prune.budget import Budgets, at_price
from gaintree.model.edit import reached
from gaintree.model.nodes import Nodes

_PER_BIT, _PER_DEVIATION, _PER_CLASS = 0.3, 0.5, 0.4
_PER_DOUBLING, _LARGE_TABLE, _MOST_OF_ALL_LOSS = 0.03, 12_000, 0.18
# Until the last step the tree is kept larger, so that refining can still make use of a weak test.
_GENEROSITY = 0.5
# With a budget the user has chosen the size, so leaves need only be better than noise.
_WITHIN_BUDGET, _PER_BIT_WITHIN_BUDGET = 0.15, 0.15
_N_PRICES = 40


@dataclass(frozen=True)
class Objective:
    """In units of one misclassified row."""

    n_cases: float
    mistakes: Floats
    """The cost of each prediction for a row of each class."""
    max_leaves: int | None
    per_doubling: float = 0.0
    """What twice the leaves must save."""
    least_price: float = 0.0
    """What any leaf must save, for the saving not to be noise."""

    @classmethod
    def of(
        cls, class_counts: Floats, mistakes: Floats, max_leaves: int | None, sampled: float
    ) -> "Objective":
        """`sampled` is the share of the table that the counts are of."""
        plain = cls(n_cases := float(class_counts.sum()), mistakes, max_leaves)
        root = replace(nodes_of([None]), weight=np.array([n_cases]), stats=class_counts[None])
        # In a large table a smaller share of the rows is worth having, and so is a rare class.
        charge = n_cases * _PER_DOUBLING / math.sqrt(1 + n_cases / sampled / _LARGE_TABLE)
        charge = min(charge, _MOST_OF_ALL_LOSS * float(plain.losses(root)[0]))
        return replace(plain, per_doubling=charge * (_WITHIN_BUDGET if max_leaves else 1))

    @property
    def per_bit(self) -> float:
        """Where leaves are scarce, few can be spared for sharpening probabilities."""
        return _PER_BIT_WITHIN_BUDGET if self.max_leaves else _PER_BIT

    def losses(self, nodes: Nodes) -> Floats:
        """Return each node's loss as a leaf.

        Entropy keeps tests that change a probability but no decision. The last two terms allow for
        a leaf fitting its own rows better than new ones, more so the more classes it mixes.
        """
        counts, weight = nodes.stats, np.maximum(nodes.weight, 1e-300)
        errors = (counts @ self.mistakes).min(axis=1)
        bits = (counts * np.log2(weight[:, None] / np.where(counts > 0, counts, 1))).sum(axis=1)
        deviation = np.sqrt(np.maximum(errors * (1 - errors / weight), 0))
        return np.asarray(
            errors
            + self.per_bit * bits
            + _PER_DEVIATION * deviation
            + _PER_CLASS * (2 ** (bits / weight) - 1)
        )

    def row_losses(self, nodes: Nodes) -> Floats:
        """Return by leaf and class what one more row would add to the loss."""
        above = nodes.stats[nodes.parent] / np.maximum(nodes.weight[nodes.parent, None], 1e-300)
        counts = nodes.stats + above + 0.1 / len(self.mistakes)
        surprise = -np.log2(counts / counts.sum(axis=1, keepdims=True))
        return np.asarray(
            self.mistakes.T[(counts @ self.mistakes).argmin(axis=1)] + self.per_bit * surprise
        )

    def price(self, nodes: Nodes) -> float:
        """Return roughly what one more leaf must save, in a tree of this size."""
        return max(self.per_doubling / math.log(2) / (len(nodes) // 2 + 1.5), self.least_price)

    def best_subtree(self, nodes: Nodes, generous: bool = False) -> tuple[Array, float]:
        """Return the tests of the best subtree and its value; if `generous`, of a larger one."""
        discount = _GENEROSITY if generous else 1
        losses, charge = self.losses(nodes), self.per_doubling * discount
        best, is_test, n_leaves = math.inf, np.zeros(len(nodes), bool), 1
        # Every best subtree is also the best at some price per leaf.
        prices = {max(price, self.least_price * discount) for price in _prices(charge, nodes)}
        for price in sorted(prices, reverse=True):
            totals, sizes = at_price(nodes, losses, price)
            value = totals[0] - price * sizes[0] + charge * math.log2(sizes[0])
            if value < best:
                best, is_test, n_leaves = value, sizes > 1, sizes[0]
        most = self.max_leaves and int(self.max_leaves * (1.5 if generous else 1))
        if not most or n_leaves <= most:
            return is_test, best
        budgets = Budgets(nodes, losses, most)
        values = budgets.losses[1:] + charge * np.log2(np.arange(1, len(budgets.losses)))
        return budgets.tests_kept(1 + int(values.argmin())), float(values.min())

    def validated_price(self, nodes: Nodes, held_out: Floats) -> float:
        """Return the price per leaf whose subtree does best on rows with these counts by node."""
        losses, scale = self.losses(nodes), self.n_cases / held_out[0].sum()
        new_losses = (held_out * self.row_losses(nodes)).sum(axis=1) * scale

        def value(price: float) -> float:
            is_test = at_price(nodes, losses, price)[1] > 1
            is_leaf = reached(nodes, is_test) & ~is_test
            return float(new_losses[is_leaf].sum() + self.per_doubling * math.log2(is_leaf.sum()))

        return min(reversed(_prices(self.per_doubling, nodes)), key=value)


def _prices(charge: float, nodes: Nodes) -> list[float]:
    """Return falling prices, from one that leaves little to one that leaves nearly everything."""
    return list((charge * 2 / np.geomspace(1, 2 * len(nodes), _N_PRICES)).tolist())
