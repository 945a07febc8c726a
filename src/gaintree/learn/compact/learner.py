"""From a dataset to a compact tree, with true counts and smoothed predictions."""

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
from gaintree.learn.compact.quantities import QuantityGoal
from gaintree.learn.compact.stages import Stages
from gaintree.learn.compact.training_set import TrainingSet
from gaintree.learn.recipe import Recipe
from gaintree.model.nodes import Nodes
from gaintree.model.quantity import QuantityTarget
from gaintree.threads import Threads


class CompactTree(NamedTuple):
    nodes: Nodes
    """On the dataset's own features."""
    columns: list[BinnedColumn]
    real: TrainingSet
    rows_at: list[Array]
    """By node."""


def learn_compact(
    dataset: Dataset, weights: Floats, recipe: Recipe, threads: Threads, sampled: float = 1.0
) -> CompactTree:
    """Return a compact tree, sized for a table of which these rows are a `sampled` share."""
    goal = _goal(dataset, np.array(weights), recipe)
    options, n_rows = recipe.options, float(weights.sum()) / sampled
    rng = np.random.default_rng(options.random_state or 0)
    progress.report("Searching", 0)
    columns, real = search_columns(dataset, goal, recipe.constraints.first_feature, rng, threads)
    constraints = SearchConstraints(recipe.constraints, goal.sign, columns, dataset.features)
    tree, taught = BinaryTree.leaf(real), None
    if columns:
        stages = Stages(real, goal, rng, threads)
        criteria = stages.criteria(options.max_leaves)._replace(
            min_leaf=options.least_leaf_weight(n_rows) * sampled,
            max_depth=min(recipe.settings.max_depth, goal.criteria.max_depth),
        )
        tree = stages.tree(criteria, stages.sizing(options.max_leaves, n_rows), constraints)
        taught = stages.taught

    nodes, sources = finished(tree, columns, real)
    constraints.check_root(nodes)
    position = np.empty(tree.size, np.int64)
    position[sources] = np.arange(len(nodes))
    nodes = goal.counted(nodes, position[tree.leaf_of(real.codes)])
    if taught:
        opinions = np.zeros((len(nodes), taught.opinions.shape[1]))
        np.add.at(opinions, position[tree.leaf_of(taught.codes)], taught.opinions)
        nodes = constraints.smoothed(goal, nodes, nodes.summed_up(opinions))
    return CompactTree(nodes, columns, real, [tree.rows_at(source) for source in sources])


def _goal(dataset: Dataset, weights: Floats, recipe: Recipe) -> Goal:
    if isinstance(target := recipe.target, QuantityTarget):
        return QuantityGoal(target, dataset.labels, weights, dataset.exposure)
    cost_weights = np.ones(len(dataset.classes))
    if recipe.cost_weights:
        cost_weights = recipe.cost_weights.class_weights
    return ClassGoal(target, dataset.labels, weights, cost_weights)
