"""How large a compact tree should be, and its best subtree of that size.

A tree's worth is the square root of the share of the loss that it removes, which is much like the
correlation of its predictions with the outcome. Each doubling of its leaves must add a fixed amount
to that. The root keeps a weak signal from being judged too weak for any leaves at all.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gaintree.arrays import Array
from gaintree.learn.compact.binary_tree import BinaryTree
from gaintree.learn.prune.budget import Budgets, Choices

MOST_LEAVES = 2_048
_MOST_MONOTONE_LEAVES = 128
_PER_DOUBLING = 0.035
# In a cleaner table more of a gain will last, so the charge falls as this power of the noise.
_NOISE_POWER = 0.2
# A large table bears more leaves, and an estimate needs a dozen or so steps to be of use.
_ROWS_PER_FREE_LEAF, _MOST_FREE_LEAVES = 650, 24
_ESTIMATE_DISCOUNT = 0.15
# With a budget the user has chosen the size, so leaves need only be better than noise.
_WITHIN_BUDGET = 0.05
# What it costs to ask every row one more question, as a share of the loss. This breaks near-ties
# in favour of a balanced tree.
_PER_QUESTION = 0.0005
_WORTH_WITHOUT_ROOT = -1e9


class Sized(NamedTuple):
    tree: BinaryTree
    n_leaves: int
    worth: float
    """After all charges."""
    price: float
    """Roughly what one more leaf would have to save."""


class _Choice(NamedTuple):
    is_test: Array
    n_leaves: int
    worth: float
    price: float


@dataclass(frozen=True)
class Sizing:
    impurity: float
    max_leaves: int | None
    per_doubling: float
    free_leaves: float
    """Counted with a tree's own, so that the first few doublings are cheap."""
    keeps_root: bool = False
    """Whether the root's test is imposed."""
    conflicts: Callable[[BinaryTree], Array] | None = None
    """Lists the pairs of a tree's nodes that may not both be leaves."""

    @classmethod
    def of(
        cls, impurity: float, max_leaves: int | None, n_rows: float, noise: float, estimates: float
    ) -> "Sizing":
        per_doubling = (
            _PER_DOUBLING * (2 * noise) ** _NOISE_POWER * (1 - _ESTIMATE_DISCOUNT * estimates)
        )
        free_leaves = min(
            n_rows / _ROWS_PER_FREE_LEAF + estimates * _MOST_FREE_LEAVES, _MOST_FREE_LEAVES
        )
        if max_leaves:
            per_doubling *= _WITHIN_BUDGET
        return cls(impurity, max_leaves, per_doubling, free_leaves)

    @property
    def most_leaves(self) -> int:
        return self.max_leaves or (_MOST_MONOTONE_LEAVES if self.conflicts else MOST_LEAVES)

    def best_subtree(self, tree: BinaryTree, may_end: Array | None = None) -> Sized:
        """Return the subtree of greatest worth. Only `may_end` tests may have two leaves."""
        kept = tree.below()
        nodes = tree.nodes[kept]
        least_leaves = np.full(len(kept), 2) if may_end is None else np.where(may_end[kept], 2, 3)
        if self.keeps_root:
            least_leaves[0] = 2
        asked = nodes["weight"] / nodes["weight"][0]
        choices = Choices(
            n_children=np.where(nodes["first_child"], 2, 0),
            as_leaf=nodes["loss"].copy(),
            as_test=nodes["charge"] + _PER_QUESTION * self.impurity * asked,
            is_empty=np.zeros(len(kept), bool),
            least_leaves=least_leaves,
        )
        best = self._best_of(choices)
        if self.conflicts:
            position = np.empty(tree.size, np.int64)
            position[kept] = np.arange(len(kept))
            best = self._without_conflicts(best, choices, position[self.conflicts(tree)])
        subtree = tree.copy()
        subtree.nodes["first_child"][kept[~best.is_test]] = 0
        return Sized(subtree, best.n_leaves, best.worth, best.price)

    def _best_of(self, choices: Choices) -> _Choice:
        budgets = Budgets(choices, min(self.most_leaves, len(choices.as_leaf)))
        saved = choices.as_leaf[0] - budgets.costs[1:]
        correlation = np.sqrt(np.maximum(saved, 0) / self.impurity)
        counted = np.arange(1, len(saved) + 1) + self.free_leaves
        worth = correlation - self.per_doubling * np.log2(counted)
        worth[saved == -np.inf] = -np.inf
        if self.keeps_root:
            worth[0] = _WORTH_WITHOUT_ROOT
        best = int(worth.argmax())
        price = (
            2 * correlation[best] * self.impurity * self.per_doubling / counted[best] / math.log(2)
        )
        if best and best + 1 == self.max_leaves:  # then a leaf must displace the weakest
            price = max(price, 0.7 * min(saved[best] - saved[best - 1], saved[best] / best / 4))
        return _Choice(budgets.tests_kept(best + 1), best + 1, float(worth[best]), float(price))

    def _without_conflicts(self, best: _Choice, choices: Choices, pairs: Array) -> _Choice:
        """Rule out, one conflict at a time, whichever of its two leaves is missed less."""
        parent = np.concatenate(
            [[0], np.repeat(np.arange(len(choices.as_leaf)), choices.n_children)]
        )
        while True:
            is_leaf = best.is_test[parent] & ~best.is_test
            present = pairs[is_leaf[pairs].all(axis=1)]
            if not len(present):
                return best
            n_conflicts = np.bincount(present.ravel(), minlength=len(parent))
            trials = []
            for leaf in present[n_conflicts[present].sum(axis=1).argmax()]:
                as_leaf = choices.as_leaf.copy()
                as_leaf[leaf] = np.inf
                trial = choices._replace(as_leaf=as_leaf)
                trials.append((self._best_of(trial), trial))
            best, choices = max(trials, key=lambda each: each[0].worth)
