"""How much each column tells about the target."""

import numpy as np

from gaintree.arrays import Floats
from gaintree.model.classes import entropies
from gaintree.model.costs import CostWeights
from gaintree.model.impurity import ginis
from gaintree.model.model import Model
from gaintree.model.nodes import Nodes


def gains_of(nodes: Nodes, impurity: Floats) -> Floats:
    """Return how far each test lowers the impurity, which is a total over a node's rows."""
    below = np.bincount(nodes.parent[1:], impurity[1:], len(nodes))
    return np.where(nodes.n_children > 0, np.maximum(impurity - below, 0), 0.0)


def impurity_of(model: Model) -> Floats:
    """Return what tests lower. For CART's classes it is the criterion, which costs weight."""
    if model.algorithm != "cart" or not model.target.classes:
        return model.values.impurity
    counts = model.nodes.stats
    counts = counts * CostWeights.of(model.target.costs, counts[0]).class_weights
    per_row = entropies if model.options.get("criterion") == "entropy" else ginis
    return np.asarray(per_row(counts) * counts.sum(axis=1))


def importances(model: Model) -> dict[str, float]:
    """Return each column's share of what the tree's tests gain, highest first."""
    model.target.require_counts("importances")
    nodes = model.nodes
    gained = gains_of(nodes, impurity_of(model))
    tests = nodes.n_children > 0
    totals = np.bincount(nodes.feature[tests], gained[tests], len(model.features))
    shares = totals / totals.sum() if totals.any() else totals
    found = dict.fromkeys(model.columns, 0.0)
    found.update(zip((feature.name for feature in model.features), shares.tolist(), strict=True))
    return dict(sorted(found.items(), key=lambda item: -item[1]))
