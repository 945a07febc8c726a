"""How much each column tells about the class."""

import numpy as np

from gaintree.arrays import Floats
from gaintree.model.model import Model


def entropies(counts: Floats) -> Floats:
    """Return the entropy in bits of each row of class counts."""
    shares = counts / np.maximum(counts.sum(axis=-1, keepdims=True), np.finfo(float).tiny)
    return np.asarray(0.0 - (shares * np.log2(np.where(shares > 0, shares, 1))).sum(axis=-1))


def importances(model: Model) -> dict[str, float]:
    """Return each column's share of the information that the tree's tests gain, highest first."""
    model.require_counts("importances")
    nodes = model.nodes
    bits = entropies(nodes.counts) * nodes.weight
    gained = np.maximum(bits - np.bincount(nodes.parent[1:], bits[1:], len(nodes)), 0)
    tests = nodes.n_children > 0
    totals = np.bincount(nodes.feature[tests], gained[tests], len(model.features))
    shares = totals / totals.sum() if totals.any() else totals
    found = dict.fromkeys(model.columns, 0.0)
    found.update(zip((feature.name for feature in model.features), shares.tolist(), strict=True))
    return dict(sorted(found.items(), key=lambda item: -item[1]))
