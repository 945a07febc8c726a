"""The scores at each node of a compact tree, for showing beside the test that the search chose."""

import numpy as np

from gaintree.arrays import Array, Floats
from gaintree.data.dataset import Dataset
from gaintree.learn.compact.binary_tree import BinaryTree
from gaintree.learn.compact.finish import finished
from gaintree.learn.compact.grower import Grower
from gaintree.learn.compact.learner import ANY_SHARE, CompactTree
from gaintree.learn.compact.loss import SQUARED_ERROR, Loss
from gaintree.learn.compact.training_set import Criteria
from gaintree.learn.criteria.candidates import ADMISSIBLE, CANDIDATE, TOO_FEW_CASES
from gaintree.learn.criteria.count_tables import score_table
from gaintree.learn.settings import BRANCH_EACH, GrowthSettings
from gaintree.model.model import Target
from gaintree.model.nodes import Nodes
from gaintree.model.quantity import QuantityTarget


def scores_by_node(
    tree: CompactTree, dataset: Dataset, target: Target, settings: GrowthSettings
) -> tuple[Array, Floats, dict[tuple[int, int], Nodes]]:
    """Return for each test, by feature, the best test on the real rows there, and its threshold.

    The tested feature has the figures of the tree's own test, and each other also has its stump.
    Nothing is charged.
    """
    nodes, real, n_classes = tree.nodes, tree.real, settings.n_classes
    tests = np.flatnonzero(nodes.n_children).tolist()
    shape = len(tests), len(dataset.features)
    candidates, values = np.zeros(shape, CANDIDATE), np.full(shape, np.nan)
    candidates["verdict"] = TOO_FEW_CASES
    settings = settings._replace(categories=BRANCH_EACH, min_cases=1e-3)
    if isinstance(target, QuantityTarget):
        loss = SQUARED_ERROR if target.loss == "squared" else Loss(0.0, 1.0, 0.0, False)
    else:
        loss = Loss(0.0, 1.0, 0.0, n_classes == 2)
    grower = Grower(real, Criteria(loss, np.ones(n_classes), variance=1.0))

    stumps = {}

    def counted_stump(found: BinaryTree) -> Nodes:
        stump, sources = finished(found, tree.columns, real)
        sides = [found.rows_at(source) for source in sources[1:]]
        rows, leaves = np.concatenate(sides), np.repeat([1, 2], [*map(len, sides)])
        exposure = None if dataset.exposure is None else dataset.exposure[rows]
        return target.counted(
            stump, leaves, dataset.labels[rows], real.rows["real"][rows], exposure
        )

    for at, node in enumerate(tests):
        leaf = BinaryTree.leaf(real, tree.rows_at[node])
        for position, column in enumerate(tree.columns):
            if column.index == nodes.feature[node]:
                branches, threshold = nodes.stats[list(nodes.children(node))], nodes.threshold[node]
            elif (best := grower.split_on(leaf, 0, position, ANY_SHARE)).size > 1:
                stump = stumps[node, column.index] = counted_stump(best)
                branches, threshold = stump.stats[1:], stump.threshold[0]
            else:
                continue
            own, parent = candidates[at, column.index :], nodes.stats[node]
            if isinstance(target, QuantityTarget):
                own["gain"][0] = target.gain(nodes.weight[node], parent, branches)
                own["verdict"][0] = ADMISSIBLE
            else:
                score_table(settings, parent, branches, True, own)
            values[at, column.index] = threshold
    return candidates, values, stumps
