"""A CART tree as scikit-learn describes its own: arrays by node, and the path of pruning."""

from functools import cached_property

import numpy as np
from scipy.special import xlogy

from gaintree.arrays import Array, Floats
from gaintree.explain.importance import gains_of, impurity_of
from gaintree.learn.prune.cost_complexity import prices_of
from gaintree.model.model import Model
from gaintree.model.quantity import MEAN, SPREAD
from gaintree.tree import Tree

_NO_CHILD, _NO_TEST = -1, -2
# A price that is worked out from the counts may fall short of the grower's by its rounding.
_MARGIN = 1e-7


class CartTree(Tree):
    """A `Tree` that also has the arrays of scikit-learn's `tree_`, indexed by node id."""

    @property
    def node_count(self) -> int:
        return len(self.model.nodes)

    @property
    def max_depth(self) -> int:
        return self.depth

    @cached_property
    def children_left(self) -> Array:
        """The branch for values up to the threshold; -1 for a leaf."""
        nodes = self.model.nodes
        return np.where(nodes.n_children > 0, nodes.first_child, _NO_CHILD)

    @cached_property
    def children_right(self) -> Array:
        return np.where(self.children_left > 0, self.children_left + 1, _NO_CHILD)

    @cached_property
    def feature(self) -> Array:
        """The position in `X` of the column tested; -2 for a leaf."""
        positions = [self.model.columns.index(name) for name in self.used_features]
        return np.asarray(np.array([*positions, _NO_TEST])[self.model.nodes.feature])

    @cached_property
    def threshold(self) -> Floats:
        """NaN for a test of categories, and -2 for a leaf."""
        nodes = self.model.nodes
        return np.where(nodes.n_children > 0, nodes.threshold, _NO_TEST)

    @property
    def weighted_n_node_samples(self) -> Floats:
        return self.model.nodes.weight.copy()

    @cached_property
    def value(self) -> Floats:
        """Each node's share of each class, or its mean, in the shape (nodes, 1, outputs)."""
        stats = self.model.nodes.stats
        return (self.model.class_values.rates if self.classes else stats[:, [MEAN]])[:, None].copy()


def impurities(model: Model, criterion: str) -> Floats:
    """Return each node's impurity times its share of the rows, in scikit-learn's unit.

    The Poisson deviance lacks a term that no test changes, since it needs the rows.
    """
    stats, weight = model.nodes.stats, model.nodes.weight
    if criterion == "squared_error":
        per_row = stats[:, SPREAD] ** 2
    elif criterion == "poisson":
        per_row = -xlogy(stats[:, MEAN], stats[:, MEAN])
    else:
        return np.asarray(impurity_of(model) / weight[0])
    return np.asarray(per_row * weight / weight[0])


def pruning_path(model: Model, criterion: str) -> tuple[Floats, Floats]:
    """Return in rising order the prices at which the tree shrinks, and its impurity at each."""
    nodes, impurity = model.nodes, impurities(model, criterion)
    gains = gains_of(nodes, impurity)
    prices = prices_of(nodes, gains)
    distinct, step = np.unique(np.append(prices, 0.0), return_inverse=True)
    forgone = np.bincount(step[:-1], gains, len(distinct)).cumsum()
    return distinct * (1 + _MARGIN), impurity[nodes.leaves].sum() + forgone
