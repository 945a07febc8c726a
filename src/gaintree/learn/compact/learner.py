"""From a dataset to a compact tree: the stages of the search, in order."""

import math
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
from gaintree.learn.compact.goal import Goal, Taught
from gaintree.learn.compact.grower import Grower
from gaintree.learn.compact.quantities import QuantityGoal
from gaintree.learn.compact.search import Search
from gaintree.learn.compact.significance import significant
from gaintree.learn.compact.sizing import Sizing
from gaintree.learn.compact.teacher import invented_rows
from gaintree.learn.compact.training_set import Criteria, TrainingSet
from gaintree.learn.recipe import Recipe
from gaintree.model.nodes import Nodes
from gaintree.model.quantity import QuantityTarget
from gaintree.threads import Threads

# Invented rows help a table of up to this many real ones. Together they weigh at most twice as
# much as those, and at most as much as `_INVENTED_WEIGHT` rows.
_MOST_ROWS_HELPED, _INVENTED_SHARE, _INVENTED_WEIGHT = 8_000, 2.0, 3_000
_INVENTED_ROWS, _INVENTED_PER_ROW, _INVENTED_CELLS = 8_000, 40, 8_000_000
_ROWS_SEARCHED = 20_000
# Charges in units of χ², for a table in which half the variation is noise. Raw labels add to them,
# since they have noise that a teacher would have smoothed away.
_PER_TEST, _PER_THRESHOLD_BIT, _PER_GROUPING_BIT = 0.5, 0.2, 0.5
_PER_RAW_COLUMN_BIT, _PER_RAW_THRESHOLD_BIT, _PER_RAW_CLASS, _RAW_DEVIATIONS = 1.6, 0.8, 2.0, 3.0
_WITHIN_BUDGET = 0.7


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
    tree, taught, constraints = (
        BinaryTree.leaf(real),
        None,
        SearchConstraints(recipe.constraints, goal.sign, columns, dataset.features),
    )
    if columns:
        taught = goal.taught(real, *_invented(real, goal, rng), rng, threads)
        criteria = _charged(goal.criteria, taught, len(columns), options.max_leaves)._replace(
            min_leaf=options.least_leaf_weight(n_rows) * sampled,
            max_depth=min(recipe.settings.max_depth, goal.criteria.max_depth),
        )
        sizing = Sizing.of(goal.impurity, options.max_leaves, n_rows, taught.noise, goal.estimates)
        plain = Grower(real, goal.plain_criteria)
        tree = plain.counted(
            _searched(taught.table, criteria, sizing, constraints, plain, rng, threads)
        )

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


def _invented(real: TrainingSet, goal: Goal, rng: np.random.Generator) -> tuple[Array, Floats]:
    """Return the codes and weights of invented rows; none if there are real ones enough."""
    total = float(goal.weights.sum())
    most = _INVENTED_CELLS // (len(real.n_codes) + real.n_outcomes)
    n_rows = min(_INVENTED_ROWS, math.ceil(_INVENTED_PER_ROW * total), most)
    if max(total, len(real.rows)) > _MOST_ROWS_HELPED or not n_rows:
        return real.codes[:0], np.empty(0)
    codes, sources = invented_rows(
        real.codes, goal.groups, goal.importance * goal.weights, n_rows, rng
    )
    weights = 1 / goal.importance[sources]
    return codes, weights * (min(_INVENTED_SHARE * total, _INVENTED_WEIGHT) / weights.sum())


def _charged(
    criteria: Criteria, taught: Taught, n_columns: int, max_leaves: int | None
) -> Criteria:
    """Return the criteria with charges that match how much of a test's gain may be noise."""
    scale = 2 * taught.noise * (_WITHIN_BUDGET if max_leaves else 1)
    raw = taught.label_share**2 * taught.noise**3
    return criteria._replace(
        per_test=scale * _PER_TEST + raw * _PER_RAW_COLUMN_BIT * math.log2(n_columns + 1),
        per_threshold_bit=scale * _PER_THRESHOLD_BIT + raw * _PER_RAW_THRESHOLD_BIT,
        per_grouping_bit=scale * _PER_GROUPING_BIT,
        per_gaps_on_lighter_side=scale * _PER_TEST,
        per_class=taught.label_share * taught.noise**3 * _PER_RAW_CLASS,
        chance_deviations=taught.label_share * taught.noise * _RAW_DEVIATIONS,
    )


def _searched(
    table: TrainingSet,
    criteria: Criteria,
    sizing: Sizing,
    constraints: SearchConstraints,
    plain: Grower,
    rng: np.random.Generator,
    threads: Threads,
) -> BinaryTree:
    """Return the best tree found. In a large table, its outline is found on a sample."""
    criteria, sizing = constraints.criteria(criteria), constraints.sizing(sizing, plain)
    whole = search = Search(table, criteria, sizing)
    if len(table.rows) > 1.5 * _ROWS_SEARCHED:
        sample = table.sample(table.rows["weight"], _ROWS_SEARCHED, rng)
        search = Search(
            sample, criteria, constraints.sizing(sizing, Grower(sample, plain.criteria))
        )
    best = search.restarted(search.improved(search.greedy()), rng, threads)
    best = search.hoisted(best)
    if search is not whole:
        best = whole.adopted(best)
    return significant(whole.overgrown(whole.improved(best)), sizing, plain)
