"""A few lines that sum up a tree."""

import numpy as np

from gaintree.errors import counted
from gaintree.explain.figures import percent
from gaintree.explain.importance import importances
from gaintree.model.conditions import printable
from gaintree.model.model import Model

ALGORITHM_NAMES = {"id3": "ID3", "c4.5": "C4.5", None: "Hand-made"}
_MOST_IMPORTANT = 5


def tree_summary(model: Model) -> str:
    nodes = model.nodes
    lines = [
        f"{ALGORITHM_NAMES[model.algorithm]} tree: {counted(model.n_leaves, 'leaf', 'leaves')}, "
        f"depth {len(nodes.levels) - 1}, "
        f"testing {len(model.features):,} of {counted(len(model.columns), 'column')}."
    ]
    if not model.has_counts:
        return lines[0]
    leaves = np.flatnonzero(nodes.n_children == 0)
    right = nodes.counts[leaves, model.decisions[leaves]].sum() / nodes.weight[0]
    lines.append(
        f"Its leaves get {percent(right)} of the training rows right; "
        f"the commonest class alone gets {percent(model.rates[0].max())}."
    )
    ranked = [item for item in importances(model).items() if item[1] > 0][:_MOST_IMPORTANT]
    if ranked:
        shares = ", ".join(f"{printable(name)} {percent(share)}" for name, share in ranked)
        lines.append(f"Most informative: {shares}.")
    return "\n".join(lines)
