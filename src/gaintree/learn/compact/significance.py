"""The last word on a compact tree, which belongs to the real rows and their own labels."""

import math
from statistics import NormalDist

import numpy as np

from gaintree.learn.compact.binary_tree import BinaryTree
from gaintree.learn.compact.grower import Grower
from gaintree.learn.compact.sizing import Sizing

_LEVEL = 0.05
# A leaf with less than this share of the mean leaf's rows is a sliver.
_SLIVER = 0.1
# Nothing in a smaller table can pass the strict bar, and it is read as an example anyway.
_LEAST_ROWS_JUDGED = 100


def significant(tree: BinaryTree, sizing: Sizing, plain: Grower) -> BinaryTree:
    """Return the best subtree in which each pair of sibling leaves really differs.

    A sliver must pass a stricter bar, which allows for the number of tests that were tried. So must
    at least one test in the tree, or else it has found nothing.
    """
    tree = tree.packed()
    nodes = plain.counted(tree).nodes
    left = nodes["first_child"]
    right = np.where(left, left + 1, 0)
    gain = nodes["loss"] - nodes["loss"][left] - nodes["loss"][right]
    chi_squared = np.where(left, gain, 0) / np.maximum(nodes["chance_gain"], 1e-30)
    bar, total = critical_value(1), nodes["weight"][0]
    n_tests_tried = int(np.maximum(plain.table.n_codes - 2, 1).sum())
    strict_bar = critical_value(n_tests_tried) if total >= _LEAST_ROWS_JUDGED else bar
    n_degrees = max(plain.table.n_outcomes - 1, 1)
    finding = critical_value(n_tests_tried * len(nodes), n_degrees)
    # With only a few rows a class, chance gives up to 1.4 times what the χ² distribution says.
    finding *= 1 + 0.4 * min(6 * n_degrees / total, 1)
    if total >= _LEAST_ROWS_JUDGED and chi_squared.max() < finding:
        return sizing.best_subtree(tree, np.zeros(len(nodes), bool)).tree
    mean_leaf = total / sizing.best_subtree(tree).n_leaves
    has_sliver = np.minimum(nodes["weight"][left], nodes["weight"][right]) < _SLIVER * mean_leaf
    return sizing.best_subtree(tree, chi_squared >= np.where(has_sliver, strict_bar, bar)).tree


def critical_value(n_tests: int, n_degrees: int = 1) -> float:
    """Return the χ² that chance rarely passes in any of that many tests (Bonferroni)."""
    if n_degrees == 1:
        return NormalDist().inv_cdf(_LEVEL / 2 / n_tests) ** 2
    z, variance = -NormalDist().inv_cdf(_LEVEL / n_tests), 2 / (9 * n_degrees)
    return n_degrees * (1 - variance + z * math.sqrt(variance)) ** 3  # Wilson and Hilferty
