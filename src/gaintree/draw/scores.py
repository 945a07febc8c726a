"""The figures by which a course judges a node and its test."""

from gaintree.i18n import tr
from gaintree.model.classes import entropies
from gaintree.model.impurity import gini_index, ginis, information_gain
from gaintree.model.model import Model
from gaintree.model.quantity import QuantityTarget
from gaintree.wording import amount_text, figure


def node_scores(model: Model, node: int, with_test: bool) -> dict[str, str]:
    """Return by name a node's impurity and what its test gains, on the tree's own counts."""
    nodes = model.nodes
    own, branches = nodes.stats[node], nodes.stats[list(nodes.children(node))]
    if isinstance(model.target, QuantityTarget):
        if not with_test:
            return {}
        gain = model.target.gain(nodes.weight[node], own, branches)
        return {tr("loss saved"): amount_text(gain, gain / 10)}
    if model.algorithm == "cart":
        scores = {tr("Gini"): float(ginis(own))}
        if with_test:
            scores[tr("Gini index")] = gini_index(branches)
    else:
        scores = {tr("entropy"): float(entropies(own))}
        # A gain is worked out on the rows of known value, and a model keeps no counts of those.
        if with_test and not (
            model.shares_missing and model.features[nodes.feature[node]].had_missing
        ):
            scores[tr("gain")] = information_gain(branches, 0 * own)
    return {name: figure(score) for name, score in scores.items()}
