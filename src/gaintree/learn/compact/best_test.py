"""The best test for a node, given the subtrees that its two branches lead to.

Each row has a leaf that it would reach on the left and one on the right. A histogram by code and
leaf then gives the exact loss of every test, as codes move from right to left. At a leaf each side
is a single new leaf, and this is the greedy choice. Above, it is the local search of Bertsimas and
Dunn (2017).
"""

import numpy as np

from gaintree.arrays import EPSILON, Array
from gaintree.kernel import routine, wide
from gaintree.learn.compact.binary_tree import NO_TEST, BinaryTree
from gaintree.learn.compact.histograms import (
    ALL_ROWS,
    NOW,
    Scratch,
    Sides,
    add_up,
    fill_histogram,
    number_leaves,
    send_both_ways,
)
from gaintree.learn.compact.loss import (
    OUTCOMES,
    REAL,
    WEIGHT,
    chance_gain,
    chance_saving,
    leaf_loss,
)
from gaintree.learn.compact.scans import leaf_cost, scan_groupings, scan_thresholds, send_all
from gaintree.learn.compact.training_set import Criteria, TrainingSet

_CACHED_CELLS = 1 << 15


@routine
def _scan_columns(
    table: TrainingSet,
    criteria: Criteria,
    scratch: Scratch,
    tree: BinaryTree,
    index: int,
    sides: Sides,
    columns: Array,
    bar: float,
) -> float:
    """Give a node the best test on `columns` if that beats `bar`, and return the lower cost."""
    node, step, first = tree.nodes[index], sides.n_counted * sides.width, 0
    rows = tree.order[node.start : node.stop]
    while first < len(columns):
        stop, n_cells = first, 0
        while stop < len(columns) and (
            stop == first or n_cells + table.n_codes[columns[stop]] * step <= _CACHED_CELLS
        ):
            scratch.first_cell[stop - first] = n_cells
            n_cells += table.n_codes[columns[stop]] * step
            stop += 1
        if n_cells <= len(scratch.histogram):
            fill_histogram(table, scratch, rows, sides, columns[first:stop], n_cells)
            for position in range(stop - first):
                column = columns[first + position]
                histogram = scratch.histogram[scratch.first_cell[position] :]
                test = tree.goes_left[index, : table.n_codes[column]]
                if table.is_category[column]:
                    cost, charge = scan_groupings(criteria, scratch, sides, histogram, test, bar)
                else:
                    direction = criteria.directions[column] if len(criteria.directions) else 0
                    cost, charge = scan_thresholds(
                        criteria, scratch, sides, histogram, test, bar, direction
                    )
                if cost < bar:
                    # The margin makes ties, which rounding would break, go to the earlier column.
                    bar, node.column, node.charge = cost - 1e-9 * sides.weight, column, charge
        first = stop
    return bar


@routine
def choose_test(
    table: TrainingSet,
    criteria: Criteria,
    scratch: Scratch,
    tree: BinaryTree,
    index: int,
    columns: Array,
    least_share: float,
) -> None:
    """Count a node's rows, and give it the best test on `columns`.

    A leaf only notes its best test. With a `least_share` of its weight on each side, that may be
    a test that gains nothing. Any other node changes its test if a new one is better.
    """
    node = tree.nodes[index]
    rows = tree.order[node.start : node.stop]
    if not len(rows):
        node.column, node.weight, node.loss, node.chance_gain = NO_TEST, 0.0, 0.0, 0.0
        return
    width = add_up(table, criteria, scratch, rows)
    sums = scratch.sums[ALL_ROWS, 0, :width]
    node.weight, node.loss = sums[WEIGHT], leaf_loss(criteria.loss, sums, width)
    node.mean = sums[OUTCOMES] / sums[WEIGHT]
    is_imposed = node.depth == 0 and criteria.first_column >= 0
    if is_imposed and len(columns):
        scratch.imposed[0] = criteria.first_column
        columns = scratch.imposed
    n_left, n_leaves, chance = 1, 2, criteria.variance
    least_charge, saving = chance * criteria.per_test, 0.0
    if len(criteria.class_weights):
        weights = scratch.class_weights[: 2 if criteria.loss.is_binary else width - OUTCOMES]
        chance = chance_gain(criteria.loss, sums, weights)
        least_charge = chance * (criteria.per_test + criteria.per_class * (len(weights) - 2))
        saving = chance_saving(criteria.loss, sums, weights, criteria.chance_deviations)
    node.chance_gain = chance
    if node.first_child:
        n_left = number_leaves(tree, node.first_child, scratch, wide(0))
        n_leaves = number_leaves(tree, node.first_child + 1, scratch, n_left) if n_left > 0 else -1
    else:
        node.column, node.charge, node.gain = NO_TEST, 0.0, -np.inf
        is_small = sums[REAL] < 2 * criteria.min_leaf - EPSILON
        if is_small or node.depth >= criteria.max_depth or not (chance or is_imposed):
            return
    if n_leaves < 0 or not len(columns):
        return
    n_counted = 1 if n_leaves == 2 else n_leaves
    sides = Sides(
        n_left,
        n_leaves,
        n_counted,
        width,
        node.weight,
        node.mean,
        least_share * node.weight,
        chance,
        least_charge,
        saving,
    )
    bar = np.inf
    if n_leaves > 2:
        send_both_ways(table, scratch, tree, index, rows, sides)
        bar = node.charge - 1e-9 * node.weight
        for leaf in range(n_leaves):
            bar += leaf_cost(criteria, sides, scratch.sums[NOW, leaf], width)
        for side in range(2):
            one_sided = send_all(criteria, scratch, sides, side == 0)
            if one_sided < bar and not is_imposed:
                bar = one_sided
                for code in range(tree.goes_left.shape[1]):
                    tree.goes_left[index, code] = side == 0
    cost = _scan_columns(table, criteria, scratch, tree, index, sides, columns, bar)
    if not node.first_child and node.column != NO_TEST:
        node.gain = node.loss - cost
        if node.gain + node.charge < 1e-8 * node.weight and not (least_share or is_imposed):
            node.column = NO_TEST
