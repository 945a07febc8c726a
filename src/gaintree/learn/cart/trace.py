"""Each attribute's best test at the nodes of a CART tree.

Growing skips an attribute that cannot win, so the same grower is run again on each one alone.
"""

from copy import copy
from dataclasses import replace

import numpy as np

from gaintree import progress
from gaintree.arrays import Array
from gaintree.data.dataset import Dataset
from gaintree.learn.cart.grower import Grower, Rows, leaves_of
from gaintree.learn.constraints import Constraints
from gaintree.learn.criteria.candidates import ADMISSIBLE, CANDIDATE, TOO_FEW_CASES
from gaintree.learn.settings import ANY_FEATURE, POISSON
from gaintree.model.edit import cut, subtree
from gaintree.model.nodes import LEAF, Nodes
from gaintree.threads import Threads

MOST_SCORES, _LEAST_TESTS = 10_000, 63


def counted_as_grown(nodes: Nodes, dataset: Dataset, rows: Rows, grower: Grower) -> Nodes:
    """Return a tree with the statistics that growing saw, which costs weight."""
    recipe, leaves = grower.recipe, leaves_of(nodes, [dataset.matrix()])
    weights = recipe.cost_weighted(rows.weights, rows.labels)
    return recipe.target.counted(nodes, leaves, rows.labels, weights, rows.exposure)


def scores_by_node(
    nodes: Nodes, dataset: Dataset, rows: Rows, grower: Grower
) -> tuple[Array, Array, dict[tuple[int, int], Nodes]]:
    """Return a grown tree's top tests, their candidates, and a counted stump for each of those.

    The tested feature has the tree's own test, which constraints may have kept from the best.
    """
    n_features = len(dataset.features)
    tests = np.flatnonzero(nodes.n_children)[: max(MOST_SCORES // n_features, _LEAST_TESTS)]
    candidates, stumps = np.zeros((len(tests), n_features), CANDIDATE), {}
    candidates["verdict"] = TOO_FEW_CASES
    waiting, per_gain = {0: np.arange(dataset.n_rows)}, grower.price_of(grower.total_weight)
    if grower.settings.criterion == POISSON:
        per_gain *= 2  # the grower, like scikit-learn, counts half the deviance
    for at, node in enumerate(tests.tolist()):
        progress.report("Scoring", at / len(tests))
        here = waiting.pop(node)
        own = rows.take(here, rows.weights[here])
        for feature in range(n_features):
            alone = replace(
                dataset,
                features=[dataset.features[feature]],
                columns=[dataset.columns[feature][here]],
                labels=own.labels,
                exposure=own.exposure,
                in_place=None,
            )
            if feature == nodes.feature[node]:
                stump = _own_stump(nodes, node)
                sides = leaves_of(stump, [alone.matrix()])
                waiting |= {
                    child: here[sides == side] for side, child in enumerate(nodes.children(node), 1)
                }
            else:
                stump = _stump_grower(grower, feature).grow(alone, own.weights, 0, Threads(1))
            if len(stump) == 1:
                continue
            gain, stump = stump.stats[0, 0], counted_as_grown(stump, alone, own, grower)
            candidates["verdict"][at, feature] = ADMISSIBLE
            candidates["gain"][at, feature] = gain * per_gain / stump.weight[0]
            stumps[node, feature] = replace(stump, feature=np.array([feature, LEAF, LEAF]))
    return tests, candidates, stumps


def _own_stump(nodes: Nodes, node: int) -> Nodes:
    """Return a node's test, for a table that has only its feature."""
    below = subtree(nodes, node)
    return replace(cut(below, np.arange(len(below)) == 0), feature=np.array([0, LEAF, LEAF]))


def _stump_grower(grower: Grower, feature: int) -> Grower:
    """Return a grower of one test, for a table that has only that feature."""
    alone, recipe = copy(grower), copy(grower.recipe)
    recipe.features, recipe.constraints = [recipe.features[feature]], Constraints(None, {})
    alone.settings = grower.settings._replace(max_depth=1, first_feature=ANY_FEATURE)
    alone.recipe = recipe
    return alone
