"""From a dataset to a compact tree, with true counts and smoothed predictions."""

import math
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from gaintree import progress
from gaintree.arrays import Array, Floats
from gaintree.data.dataset import Dataset
from gaintree.learn.compact.binary_tree import BinaryTree
from gaintree.learn.compact.binning import BinnedColumn
from gaintree.learn.compact.classes import ClassGoal
from gaintree.learn.compact.columns import search_columns
from gaintree.learn.compact.constraints import SearchConstraints
from gaintree.learn.compact.finish import finished
from gaintree.learn.compact.goal import Goal
from gaintree.learn.compact.grower import Grower
from gaintree.learn.compact.quantities import QuantityGoal
from gaintree.learn.compact.stages import Stages
from gaintree.learn.compact.training_set import TrainingSet
from gaintree.learn.recipe import Recipe
from gaintree.model.nodes import Nodes
from gaintree.model.quantity import QuantityTarget
from gaintree.threads import Threads

ANY_SHARE = 1e-9
"""As the least share of a test's sides, this lets through one that gains nothing."""


class CompactTree(NamedTuple):
    nodes: Nodes
    """On the dataset's own features."""
    columns: list[BinnedColumn]
    real: TrainingSet
    rows_at: list[Array]
    """By node."""


class CompactLearner:
    """Finds trees of any size, all from one binning and one teacher.

    They are sized for a table of which these rows are a `sampled` share.
    """

    def __init__(
        self,
        dataset: Dataset,
        weights: Floats,
        recipe: Recipe,
        threads: Threads,
        sampled: float = 1.0,
    ) -> None:
        self._recipe, self._threads, self._sampled = recipe, threads, sampled
        self._goal = goal = _goal(dataset, np.array(weights), recipe)
        rng, first = (
            np.random.default_rng(recipe.options.random_state or 0),
            recipe.constraints.first_feature,
        )
        progress.report("Searching", 0)
        self._columns, self._real = search_columns(dataset, goal, first, rng, threads)
        self._constraints = SearchConstraints(
            recipe.constraints, goal.sign, self._columns, dataset.features
        )
        self._stages = Stages(self._real, goal, rng, threads) if self._columns else None

    def learn(self, max_leaves: int | None) -> CompactTree:
        return self._learn(max_leaves, self._threads)

    def learn_each(self, budgets: Sequence[int | None]) -> list[CompactTree]:
        """Give each search a thread of its own, which keeps threads busier than sharing one."""
        if len(budgets) < 2:
            return [self.learn(budget) for budget in budgets]
        # The longest searches start first, so that none is left running alone.
        in_turn = sorted(budgets, key=lambda budget: budget or math.inf, reverse=True)
        with Threads(1) as alone:  # leaving the block, as on Ctrl-C, stops the searches
            trees = self._threads.map(partial(self._learn, threads=alone), in_turn)
        return [trees[in_turn.index(budget)] for budget in budgets]

    def _learn(self, max_leaves: int | None, threads: Threads) -> CompactTree:
        tree, real = self._searched(max_leaves, threads), self._real
        nodes, sources = finished(tree, self._columns, real)
        self._constraints.check_root(nodes)
        position = np.empty(tree.size, np.int64)
        position[sources] = np.arange(len(nodes))
        nodes = self._goal.counted(nodes, position[tree.leaf_of(real.codes)])
        if self._stages:
            taught = self._stages.taught
            opinions = np.zeros((len(nodes), taught.opinions.shape[1]))
            np.add.at(opinions, position[tree.leaf_of(taught.codes)], taught.opinions)
            nodes = self._constraints.smoothed(self._goal, nodes, nodes.summed_up(opinions))
        return CompactTree(nodes, self._columns, real, [tree.rows_at(node) for node in sources])

    def _searched(self, max_leaves: int | None, threads: Threads) -> BinaryTree:
        if not self._stages:
            return BinaryTree.leaf(self._real)
        n_rows = float(self._goal.weights.sum()) / self._sampled
        criteria = self._stages.criteria(max_leaves)
        criteria = criteria._replace(
            min_leaf=self._recipe.options.least_leaf_weight(n_rows) * self._sampled,
            max_depth=min(self._recipe.settings.max_depth, criteria.max_depth),
        )
        return self._stages.tree(
            criteria, self._stages.sizing(max_leaves, n_rows), self._constraints, threads
        )


def best_tests(dataset: Dataset, weights: Floats, recipe: Recipe) -> list[Nodes]:
    """Return each column's best single test on the real rows, if it has one, uncounted."""
    goal, rng = _goal(dataset, np.array(weights), recipe), np.random.default_rng(0)
    only = 0 if len(dataset.features) == 1 else None
    columns, real = search_columns(dataset, goal, only, rng, Threads(1))
    constraints = SearchConstraints(recipe.constraints, goal.sign, columns, dataset.features)
    least = recipe.options.least_leaf_weight(float(weights.sum()))
    grower = Grower(real, constraints.criteria(goal.plain_criteria._replace(min_leaf=least)))
    trees = (grower.split_on(BinaryTree.leaf(real), 0, at, ANY_SHARE) for at in range(len(columns)))
    return [finished(tree, columns, real)[0] for tree in trees if tree.size > 1]


def _goal(dataset: Dataset, weights: Floats, recipe: Recipe) -> Goal:
    if isinstance(target := recipe.target, QuantityTarget):
        return QuantityGoal(target, dataset.labels, weights, dataset.exposure)
    cost_weights = np.ones(len(dataset.classes))
    if recipe.cost_weights:
        cost_weights = recipe.cost_weights.class_weights
    return ClassGoal(target, dataset.labels, weights, cost_weights)
