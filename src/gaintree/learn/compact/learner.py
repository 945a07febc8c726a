"""From a dataset to a compact tree, with true counts and probabilities that can be trusted."""

from dataclasses import dataclass, replace

import numpy as np

from gaintree import progress
from gaintree.arrays import EPSILON, Array, Floats
from gaintree.data.dataset import Dataset
from gaintree.learn.compact.binning import BinnedTable
from gaintree.learn.compact.forest import BatchGrower
from gaintree.learn.compact.objective import Objective
from gaintree.learn.compact.search import Search
from gaintree.learn.compact.shapes import nodes_of, with_rows
from gaintree.learn.compact.teacher import MOST_SHARE, TrainingSet, invent
from gaintree.learn.costs import CostWeights
from gaintree.learn.settings import GrowthSettings
from gaintree.learn.weights import on_grain
from gaintree.model.classes import ClassTarget
from gaintree.model.edit import cut, graft, subtree
from gaintree.model.nodes import Nodes
from gaintree.threads import Threads

# How many rows' worth of say a node's parent and the forest have in its probabilities.
_PARENT_ROWS, _PARENT_ROWS_WITHOUT_FOREST, _FOREST_ROWS = 1, 4, 8
_LEAST_TO_HOLD_OUT = 1_000
# A refined tree on every row bears more leaves than a greedy one on three quarters of them.
_TRUST_IN_HOLDOUT = 0.7


@dataclass
class CompactTree:
    nodes: Nodes
    """On the dataset's own features."""
    view: BinnedTable
    leaves: Array
    """Each training row's."""


def learn_compact(
    dataset: Dataset,
    target: ClassTarget,
    weights: Floats,
    settings: GrowthSettings,
    cost_weights: CostWeights,
    hints: dict[int, Floats],
    max_leaves: int | None,
    random_state: int,
    threads: Threads,
    sampled: float,
) -> CompactTree:
    n_cases, n_real = float(weights.sum()), len(weights)
    view = BinnedTable(dataset, weights, hints)
    training = TrainingSet(view.codes, dataset.labels, weights)
    nodes, leaves = nodes_of([None]), np.zeros(n_real, np.int64)
    if view.sources and len(dataset.classes) > 1:
        progress.report("Searching", 0)
        rng = np.random.default_rng(random_state)
        if invented := invent(view, training, settings, rng, threads):
            pairs = zip(training, invented, strict=True)
            training = TrainingSet(*(np.concatenate(pair, axis=-1) for pair in pairs))
        # The less of the weight is the forest's, the more of what a test gains is noise.
        noisiness = max(0.0, 1 - (training.weights.sum() / n_cases - 1) / MOST_SHARE) ** 2
        cost_weighted = training.weights * cost_weights.class_weights[training.labels]
        search = Search(
            target,
            BatchGrower(view.dataset(training.codes, training.labels), threads),
            on_grain(cost_weighted * (n_cases / cost_weighted.sum()), settings.grain),
            _search_settings(settings, cost_weights, noisiness),
            Objective.of(
                np.bincount(dataset.labels, weights) * cost_weights.class_weights,
                cost_weights.mistakes,
                max_leaves,
                sampled,
            ),
        )
        if noisiness > 0.1 and n_real >= _LEAST_TO_HOLD_OUT:
            search.guard_against_noise(n_real, _TRUST_IN_HOLDOUT * noisiness, rng)
        nodes = search.best()
        nodes = _count(nodes, search.leaves(nodes), training, slice(n_real), target)
        nodes = _without_thin_branches(nodes, settings.min_cases)
        leaves = search.leaves(nodes)
    real = _count(nodes, leaves, training, slice(n_real), target)
    votes = _count(nodes, leaves, training, slice(n_real, None), target).stats
    restored, order = view.restored(view.with_plain_gap_tests(real, leaves[:n_real]))
    smoothed = replace(restored, prior=priors(restored, votes[order]))
    return CompactTree(smoothed, view, np.argsort(order)[leaves[:n_real]])


def _search_settings(
    settings: GrowthSettings, cost_weights: CostWeights, noisiness: float
) -> GrowthSettings:
    """Return the settings for growing. `min_cases` is enforced on real rows later."""
    return settings._replace(
        min_cases=0.75 * settings.min_cases * cost_weights.lightest,
        least_errors=0.3 * cost_weights.lightest,
        threshold_charge=0.35 + 0.65 * noisiness,
        grouping_charge=0.8 + 0.2 * noisiness,
    )


def _count(
    nodes: Nodes, leaves: Array, training: TrainingSet, part: slice, target: ClassTarget
) -> Nodes:
    return with_rows(nodes, target, leaves[part], training.labels[part], training.weights[part])


def _without_thin_branches(nodes: Nodes, min_cases: float) -> Nodes:
    """Replace each test that sends too few real rows one way by its other branch."""
    while len(thin := np.flatnonzero(nodes.weight[1:] < min_cases - EPSILON) + 1):
        test = int(nodes.parent[thin[0]])
        others = [child for child in nodes.children(test) if child not in thin]
        if others:
            nodes = graft(nodes, {test: subtree(nodes, others[0])})
        else:
            nodes = cut(nodes, (nodes.n_children > 0) & (np.arange(len(nodes)) != test))
    return nodes


def priors(nodes: Nodes, votes: Floats) -> Floats:
    """Return the rows that pull each node's rates towards its parent's and the forest's votes."""
    strength = _PARENT_ROWS if votes.any() else _PARENT_ROWS_WITHOUT_FOREST
    prior = np.zeros_like(nodes.stats)
    for level in nodes.levels[1:]:
        above = (nodes.stats + prior)[nodes.parent[level]]
        prior[level] = strength * above / above.sum(axis=1, keepdims=True)
    prior[1:] += _FOREST_ROWS * votes[1:] / np.maximum(votes[1:].sum(axis=1, keepdims=True), 1e-300)
    return prior
