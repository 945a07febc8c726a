"""CART's stages: grow in full, choose the price of a leaf, prune at that price, and count."""

from dataclasses import replace
from typing import NamedTuple, Protocol

import numpy as np

from gaintree import progress
from gaintree.arrays import Array, Floats
from gaintree.learn.cart.folds import N_FOLDS
from gaintree.learn.cart.grower import Grower
from gaintree.learn.constraints import refuse_first_split
from gaintree.learn.criteria.impurity import OUTCOMES, SIZE
from gaintree.learn.prune.budget import within_budget
from gaintree.learn.prune.cost_complexity import best_first, candidate_prices, prices_of, savings_at
from gaintree.learn.recipe import Recipe
from gaintree.learn.settings import POISSON
from gaintree.model.edit import cut
from gaintree.model.model import Model
from gaintree.model.nodes import Nodes

_TIE = 1e-9


class TrainingTable(Protocol):
    """The rows, in memory or on a cluster."""

    def grown(self, fold: int | None) -> Nodes:
        """Return the full tree of all the rows, or of those outside a fold."""

    def fold_sums(self, nodes: Nodes, fold: int) -> Floats:
        """Return by leaf the sums of the rows outside a fold, and then those of its own."""

    def counted(self, nodes: Nodes) -> Nodes:
        """Return a tree with the true weights and statistics of all the rows."""


class Stages(NamedTuple):
    """The full tree, uncounted; the price that it was pruned at, if it was; and what was left."""

    grown: Nodes
    price: float | None
    pruned: Nodes


def learn_cart(table: TrainingTable, grower: Grower) -> Model:
    return cart_model(cart_stages(table, grower), table, grower, grower.recipe)


def node_prices(grown: Nodes, grower: Grower) -> Floats:
    return prices_of(grown, np.where(_is_demanded(grown, grower.recipe), np.inf, _gains(grown)))


def cart_stages(table: TrainingTable, grower: Grower) -> Stages:
    options, price = grower.recipe.options, None
    grown = nodes = _limited(table.grown(None), grower)
    first, directions = grower.recipe.constraints
    if first is not None and len(nodes) == 1:
        raise refuse_first_split(grower.recipe.features[first], first in directions)
    if options.prune and options.ccp_alpha != 0 and len(nodes) > 1:
        prices = node_prices(nodes, grower)
        if options.ccp_alpha is None:
            price = _cross_validated(table, grower, candidate_prices(prices[prices < np.inf]))
        else:
            price = grower.gain_worth(options.ccp_alpha)
        nodes = cut(nodes, (prices > price) | _is_demanded(nodes, grower.recipe))
    return Stages(grown, price, nodes)


def cart_model(stages: Stages, table: TrainingTable, grower: Grower, recipe: Recipe) -> Model:
    """Return the model of a pruned tree, counted and within any budget."""
    nodes = stages.pruned
    if max_leaves := recipe.options.max_leaves:
        nodes = replace(nodes, weight=np.ones(len(nodes)))  # uncounted, but none is empty
        losses = np.where(_is_demanded(nodes, recipe), np.inf, _forgone(nodes))
        nodes = within_budget(nodes, losses, max_leaves)
    return replace(recipe.model(table.counted(nodes)), chosen_price=_chosen_price(stages, grower))


def _chosen_price(stages: Stages, grower: Grower) -> float | None:
    """Return a `ccp_alpha` that prunes as cross-validation did, unless it is too large to hold."""
    if stages.price is None or grower.recipe.options.ccp_alpha is not None:
        return None
    # Any price above the whole tree's gain prunes all there is to prune.
    price = grower.price_of(min(stages.price, 2 * _gains(stages.grown).sum()))
    return price if price < np.inf else None


def _gains(nodes: Nodes) -> Floats:
    return np.where(nodes.n_children > 0, nodes.stats[:, 0], 0.0)


def _is_demanded(nodes: Nodes, recipe: Recipe) -> Array:
    """Return by node whether `first_split` keeps its test, however little it gains."""
    is_demanded = np.zeros(len(nodes), bool)
    is_demanded[0] = len(nodes) > 1 and recipe.constraints.first_feature is not None
    return is_demanded


def _limited(nodes: Nodes, grower: Grower) -> Nodes:
    """Return the tree that growing would have stopped at, under the rules."""
    if least := grower.rules.least_gain:
        is_enough = _gains(nodes) >= grower.gain_worth(least) * (1 - _TIE)
        nodes = cut(nodes, (nodes.n_children > 0) & is_enough | _is_demanded(nodes, grower.recipe))
    if n_leaves := grower.rules.best_first:
        nodes = cut(nodes, best_first(nodes, _gains(nodes), n_leaves))
    return nodes


def _forgone(nodes: Nodes) -> Floats:
    """Return the share of the whole tree's gain that is lost by making each node a leaf."""
    gains = _gains(nodes)
    for level in nodes.levels[:0:-1]:
        np.add.at(gains, nodes.parent[level], gains[level].copy())
    return gains / (gains[0] or 1.0)


def _cross_validated(table: TrainingTable, grower: Grower, candidates: Floats) -> float:
    """Return the price whose trees predict held-out rows best; of equal ones, the highest."""
    savings = np.zeros(len(candidates))
    for fold in range(N_FOLDS):
        progress.report("Cross-validating", fold / N_FOLDS)
        nodes = _limited(table.grown(fold), grower)
        if len(nodes) == 1:
            continue
        trained, held_out = map(nodes.summed_up, table.fold_sums(nodes, fold))
        losses = _losses(trained, held_out, grower.settings.criterion)
        saved = losses - np.bincount(nodes.parent[1:], losses[1:], len(nodes)).astype(np.float64)
        saved[_is_demanded(nodes, grower.recipe)] = 0.0
        share = trained[0, SIZE] / (trained[0, SIZE] + held_out[0, SIZE])
        savings += savings_at(candidates * share, node_prices(nodes, grower), saved)
    return float(candidates[savings >= savings.max() * (1 - _TIE)][-1])


def _losses(trained: Floats, held_out: Floats, criterion: int) -> Floats:
    """Return each node's loss on its held-out rows, but for a part that no tree can change.

    For classes it is the squared error of the probabilities, which unlike a count of mistakes
    values a test that only finds where a rare class is commoner.
    """
    means = trained[:, OUTCOMES:] / trained[:, [SIZE]]
    expected, outcomes = means * held_out[:, [SIZE]], held_out[:, OUTCOMES:]
    if criterion == POISSON:
        return np.asarray(expected - outcomes * np.log(np.maximum(means, 1e-300)))[:, 0]
    return np.asarray((means * (expected - 2 * outcomes)).sum(axis=1))
