"""Rules to start from and to try, read off trees."""

import math

import numpy as np

from gaintree.arrays import Array
from gaintree.learn.compact.binary_tree import BinaryTree
from gaintree.learn.compact.grower import Grower, RandomColumns
from gaintree.learn.compact.training_set import TrainingSet
from gaintree.learn.rule_list.conjunction import Conjunction

_N_TREES, _N_SPLITS, _ROWS_PER_TREE = 12, 12, 6_000


def _branch(table: TrainingSet, tree: BinaryTree, node: int, side: int) -> tuple[int, Array]:
    column = int(tree.nodes["column"][node])
    is_code = np.arange(tree.goes_left.shape[1]) < table.n_codes[column]
    return column, (tree.goes_left[node] != side) & is_code


def as_list(table: TrainingSet, tree: BinaryTree) -> list[Conjunction]:
    """Return the rules that, in order, decide as a tree does. Its last leaf is the default.

    Once one branch's rules are listed, the other's need not repeat the test. So the branch with
    fewer leaves comes first.
    """
    rules, stack = [], [(0, list[tuple[int, Array]]())]
    while stack:
        node, conditions = stack.pop()
        if not (left := int(tree.nodes["first_child"][node])):
            rules.append(Conjunction.of(table, conditions))
            continue
        first = min(
            (0, 1),
            key=lambda side: (len(tree.leaves(left + side)), tree.nodes["weight"][left + side]),
        )
        stack.append((left + 1 - first, conditions))
        stack.append((left + first, [*conditions, _branch(table, tree, node, first)]))
    return rules[:-1]


def paths_of(table: TrainingSet, tree: BinaryTree) -> dict[int, Conjunction]:
    """Return the conditions that lead to each node but the root."""
    paths: dict[int, list[tuple[int, Array]]] = {0: []}
    for node in tree.below().tolist():
        for side in (0, 1) if (left := int(tree.nodes["first_child"][node])) else ():
            paths[left + side] = [*paths[node], _branch(table, tree, node, side)]
    return {node: Conjunction.of(table, path) for node, path in paths.items() if node}


def random_paths(
    grower: Grower, most_conditions: int, rng: np.random.Generator
) -> list[Conjunction]:
    """Return the paths to every node of a few small, random trees."""
    table, found = grower.table, {}
    n_rows, n_columns = table.codes.shape
    grower = grower.charging(max_depth=most_conditions)
    for _ in range(_N_TREES):
        rows = np.flatnonzero(rng.random(n_rows) < min(_ROWS_PER_TREE / n_rows, 0.7))
        drawn = RandomColumns.of(math.ceil(n_columns / 2), rng)
        tree = grower.grown(BinaryTree.leaf(table, rows), _N_SPLITS, drawn=drawn)
        for rule in paths_of(table, tree).values():
            found[rule.columns.tobytes(), rule.allowed.tobytes()] = rule
    return list(found.values())
