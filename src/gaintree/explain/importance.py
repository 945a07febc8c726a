"""How much each column tells about the target."""

import numpy as np

from gaintree.model.model import Model


def importances(model: Model) -> dict[str, float]:
    """Return each column's share of the information that the tree's tests gain, highest first."""
    model.target.require_counts("importances")
    nodes = model.nodes
    impurity = model.values.impurity
    gained = np.maximum(impurity - np.bincount(nodes.parent[1:], impurity[1:], len(nodes)), 0)
    tests = nodes.n_children > 0
    totals = np.bincount(nodes.feature[tests], gained[tests], len(model.features))
    shares = totals / totals.sum() if totals.any() else totals
    found = dict.fromkeys(model.columns, 0.0)
    found.update(zip((feature.name for feature in model.features), shares.tolist(), strict=True))
    return dict(sorted(found.items(), key=lambda item: -item[1]))
