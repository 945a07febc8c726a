"""From a dataset to an ordered list of rules."""

import math
from typing import Any, NamedTuple

import numpy as np

from gaintree import progress
from gaintree.arrays import Floats
from gaintree.data.dataset import Dataset
from gaintree.learn.compact.binary_tree import BinaryTree
from gaintree.learn.compact.classes import ClassGoal
from gaintree.learn.compact.columns import search_columns
from gaintree.learn.compact.constraints import SearchConstraints
from gaintree.learn.compact.grower import Grower
from gaintree.learn.compact.loss import Loss
from gaintree.learn.compact.stages import Stages
from gaintree.learn.compact.training_set import TrainingSet
from gaintree.learn.constraints import Constraints
from gaintree.learn.rule_list.candidates import as_list, paths_of, random_paths
from gaintree.learn.rule_list.conjunction import Conjunction, Prices
from gaintree.learn.rule_list.finish import LEAST_ODDS_RATIO, FoundRule, finished
from gaintree.learn.rule_list.rewards import HighRate, RightClass
from gaintree.learn.rule_list.search import ListSearch, RuleList
from gaintree.model.classes import ClassTarget
from gaintree.options.declare import check_options
from gaintree.options.rules import RuleOptions
from gaintree.threads import Threads

_ROWS_SEARCHED = 30_000
_MOST_CONDITIONS, _LONGEST_CANDIDATE = 12, 4
# What doubling the conditions must gain, as a share of the rows, where half the variation is noise.
_PER_DOUBLING, _FREE_CONDITIONS = 0.018, 3
_WITHIN_BUDGET, _LEAST_ROWS_A_CONDITION = 0.3, 0.7
_NEW_RULES_TRIED, _MOST_RULES_EXTENDED = 4, 60
# A rule for an event earns for a rate between these multiples of the overall odds.
_ODDS_RATIOS = (LEAST_ODDS_RATIO, 12)
_PER_EVENT_CONDITION, _EVENT_RULES, _SPARE_TRIALS = 0.01, 10, 6


class Limits(NamedTuple):
    max_rules: int | None
    max_conditions: int | None
    """In each rule."""

    @classmethod
    def checked(cls, max_rules: Any, max_conditions: Any) -> "Limits":
        options = RuleOptions(max_rules=max_rules, max_conditions=max_conditions)
        check_options(options)
        return cls(options.max_rules, options.max_conditions)


def learn_rules(
    dataset: Dataset,
    weights: Floats,
    cost_weights: Floats,
    event: int | None,
    limits: Limits,
    rng: np.random.Generator,
    threads: Threads,
) -> list[FoundRule]:
    """Return the rules in order, without the default. With an `event`, all are for that class."""
    target, labels = ClassTarget("", dataset.classes), dataset.labels
    if event is not None:
        target, labels, cost_weights = ClassTarget("", (False, True)), labels == event, np.ones(2)
    goal = ClassGoal(target, labels, weights, cost_weights, is_deciding=True)
    progress.report("Searching", 0)
    columns, real = search_columns(dataset, goal, None, rng, threads)
    if not columns:
        return []
    stages, total = Stages(real, goal, rng, threads), float(weights.sum())
    table = stages.taught.table
    if len(table.rows) > 1.5 * _ROWS_SEARCHED:
        table = table.sample(table.rows["weight"] * goal.importance, _ROWS_SEARCHED, rng)
    if event is not None:
        found = _for_an_event(stages, table, float(weights @ labels) / total, limits, rng)
        return finished(found.rules, columns, real, is_for_event=True)
    unconstrained = SearchConstraints(Constraints(None, {}), 1, columns, dataset.features)
    max_leaves = limits.max_rules and 2 * limits.max_rules + 1
    criteria = stages.criteria(max_leaves)._replace(min_leaf=2.0)
    tree = stages.tree(criteria, stages.sizing(max_leaves, total), unconstrained, threads)
    found = _for_all_classes(stages, table, tree, total, limits, rng)
    return finished(found.rules, columns, real)


def _for_all_classes(
    stages: Stages,
    table: TrainingSet,
    tree: BinaryTree,
    total: float,
    limits: Limits,
    rng: np.random.Generator,
) -> RuleList:
    """Shorten and improve the rules of a compact tree, and try a few more."""
    noise = stages.taught.noise
    per_doubling = _PER_DOUBLING * total * math.sqrt(2 * noise)
    per_doubling *= _WITHIN_BUDGET if limits.max_rules else 1
    # By chance a rule gets a row or so right and, in a table of mere noise, about the root of them.
    by_chance = max(
        _LEAST_ROWS_A_CONDITION, stages.taught.label_share * noise**4 * math.sqrt(total) / 2
    )

    def prices(found: RuleList) -> Prices:
        return Prices.of(max(per_doubling / (found.n_conditions + _FREE_CONDITIONS), by_chance))

    search = ListSearch(table, RightClass(table), limits.max_conditions or _MOST_CONDITIONS)
    starts = [as_list(table, tree)]
    if 1 < len(leaves := tree.leaves().tolist()) <= _MOST_RULES_EXTENDED:
        paths = paths_of(table, tree)
        starts += search.without_a_class([paths[leaf] for leaf in leaves])
    lists = [search.counted(start) for start in starts]
    for _ in range(2):
        lists = [search.settled(each, prices, limits.max_rules) for each in lists]
    price = prices(lists[0]).condition
    found = max(lists, key=lambda each: each.worth(price))
    if len(leaves) == 1 or len(found.rules) > _MOST_RULES_EXTENDED:
        return found
    candidates = _paths(stages, table, limits, rng)
    return search.extended(found, candidates, _NEW_RULES_TRIED, prices, limits.max_rules)


def _for_an_event(
    stages: Stages, table: TrainingSet, rate: float, limits: Limits, rng: np.random.Generator
) -> RuleList:
    """Add, one at a time, the rules that best pick out a high rate."""
    floor, ceiling = (ratio * rate / (1 + (ratio - 1) * rate) for ratio in _ODDS_RATIOS)
    share = _PER_EVENT_CONDITION * (_WITHIN_BUDGET if limits.max_rules else 1)

    def prices(found: RuleList) -> Prices:
        return Prices.of(share * float(found.earned.sum()))

    search = ListSearch(
        table, HighRate(table, floor, ceiling), limits.max_conditions or _MOST_CONDITIONS
    )
    n_trials = min(limits.max_rules or _EVENT_RULES, _MOST_RULES_EXTENDED) + _SPARE_TRIALS
    paths = _paths(stages, table, limits, rng)
    return search.extended(search.counted([]), paths, n_trials, prices, limits.max_rules)


def _paths(
    stages: Stages, table: TrainingSet, limits: Limits, rng: np.random.Generator
) -> list[Conjunction]:
    criteria = stages.criteria(None)
    brier = Loss(1.0, 0.0, 0.0, criteria.loss.is_binary)
    longest = min(limits.max_conditions or _LONGEST_CANDIDATE, _LONGEST_CANDIDATE)
    return random_paths(Grower(table, criteria._replace(loss=brier)), longest, rng)
