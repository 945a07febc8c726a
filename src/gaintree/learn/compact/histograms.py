"""Counting a node's rows by code and by the leaf that each would reach on either side."""

from typing import NamedTuple

import numpy as np

from gaintree.arrays import Array, Floats
from gaintree.kernel import inline, routine, wide
from gaintree.learn.compact.binary_tree import BinaryTree, leaf_below, list_nodes
from gaintree.learn.compact.loss import OUTCOMES, REAL, WEIGHT
from gaintree.learn.compact.training_set import Criteria, TrainingSet

MOST_LEAVES_REFINED = 64
"""A test with more leaves below it is left as it is."""
_LEAST_HISTOGRAM = 1 << 20
NOW, ALL_ROWS, TRIED = 0, 1, 2
"""The sets of sums: under the node's test, if a leaf's side got all rows, and during a scan."""


class Scratch(NamedTuple):
    """What one thread needs to find a node's best test."""

    columns: Array
    """Those to try."""
    imposed: Array
    """Room for the one to try in their place."""
    place_of: Array
    """By outcome, its place in the sums at this node, which have only the outcomes present."""
    class_weights: Floats
    """Of the outcomes present."""
    subtree: Array
    """The nodes below one branch."""
    targets: Array
    """By position in the node's rows, the leaf that a row would reach on either side."""
    histogram: Floats
    first_cell: Array
    """Where each column's part of the histogram starts."""
    sums: Floats
    """Room for three sets of sums by leaf."""
    losses: Floats
    codes: Array
    keys: Floats
    """By code, for putting categories in order."""
    moved_rows: Array

    @classmethod
    def of(cls, table: TrainingSet) -> "Scratch":
        (n_rows, n_columns), width = table.codes.shape, OUTCOMES + table.n_outcomes
        most_codes = int(table.n_codes.max(initial=1))
        return cls(
            columns=np.arange(n_columns),
            imposed=np.empty(1, np.int64),
            place_of=np.zeros(table.n_outcomes, np.int64),
            class_weights=np.empty(table.n_outcomes + 1),
            subtree=np.empty(2 * MOST_LEAVES_REFINED, np.int64),
            targets=np.empty((n_rows, 2), np.int32),
            histogram=np.empty(max(_LEAST_HISTOGRAM, most_codes * width)),
            first_cell=np.empty(n_columns, np.int64),
            sums=np.empty((3, MOST_LEAVES_REFINED + 1, width)),
            losses=np.empty(MOST_LEAVES_REFINED + 1),
            codes=np.empty(most_codes, np.int64),
            keys=np.empty(most_codes),
            moved_rows=np.empty(n_rows, np.int32),
        )


class Sides(NamedTuple):
    """The leaves below the node whose test is being chosen."""

    n_left: int
    n_leaves: int
    n_counted: int
    """The leaves that have a histogram. Two lone leaves share one."""
    width: int
    """Of a leaf's sums."""
    weight: float
    mean: float
    least_weight: float
    chance_gain: float
    least_charge: float
    """What any test here is charged."""
    chance_saving: float
    """The loss of the errors that a test with equal sides would save by chance."""


@routine
def _place_outcomes(table: TrainingSet, criteria: Criteria, scratch: Scratch, rows: Array) -> int:
    """Give each outcome among the rows a place in the sums, and return the width of those."""
    place_of = scratch.place_of
    if table.n_outcomes == 1:
        place_of[0] = OUTCOMES
        for label in range(len(criteria.class_weights)):
            scratch.class_weights[label] = criteria.class_weights[label]
        return OUTCOMES + 1
    for outcome in range(table.n_outcomes):
        place_of[outcome] = 0
    for row in rows:
        place_of[table.rows[row].outcome] = 1
    width = OUTCOMES
    for outcome in range(table.n_outcomes):
        if place_of[outcome]:
            place_of[outcome] = width
            scratch.class_weights[width - OUTCOMES] = criteria.class_weights[outcome]
            width += 1
    return width


@inline
def _add_row(sums: Floats, table: TrainingSet, scratch: Scratch, row: int) -> None:
    own = table.rows[row]
    sums[REAL] += own.real
    sums[WEIGHT] += own.weight
    sums[scratch.place_of[own.outcome]] += own.total


@inline
def _clear(sums: Floats, n_leaves: int, width: int) -> None:
    for leaf in range(n_leaves):
        for place in range(width):
            sums[leaf, place] = 0.0


@routine
def add_up(table: TrainingSet, criteria: Criteria, scratch: Scratch, rows: Array) -> int:
    """Count all the rows into the first leaf's sums, and return the width of those."""
    width, sums = _place_outcomes(table, criteria, scratch, rows), scratch.sums[ALL_ROWS]
    _clear(sums, 1, width)
    real = weight = total = 0.0
    for row in rows:  # sums in registers do not wait for each other as those in memory do
        own = table.rows[np.uint32(row)]
        real, weight, total = real + own.real, weight + own.weight, total + own.total
        if width > OUTCOMES + 1:
            sums[0, np.uint64(scratch.place_of[np.uint64(own.outcome)])] += own.total
    sums[0, REAL], sums[0, WEIGHT] = real, weight
    if width == OUTCOMES + 1:
        sums[0, OUTCOMES] = total
    return width


@routine
def number_leaves(tree: BinaryTree, root: int, scratch: Scratch, first: int) -> int:
    """Number a subtree's leaves from `first`; return the next number or -1."""
    size = list_nodes(tree, root, scratch.subtree)
    if size < 0 or first + (size + 1) // 2 > MOST_LEAVES_REFINED:
        return -1
    for index in scratch.subtree[:size]:
        if not tree.nodes[index].first_child:
            tree.nodes[index].number = first
            first += 1
    return first


@routine
def send_both_ways(
    table: TrainingSet, scratch: Scratch, tree: BinaryTree, index: int, rows: Array, sides: Sides
) -> None:
    """Find each row's leaf on either side, and count the rows into them."""
    node, now, all_rows = tree.nodes[index], scratch.sums[NOW], scratch.sums[ALL_ROWS]
    _clear(now, sides.n_leaves, sides.width)
    _clear(all_rows, sides.n_leaves, sides.width)
    for at in range(len(rows)):
        codes = table.codes[rows[at]]
        for side in range(2):
            leaf = tree.nodes[leaf_below(tree, node.first_child + side, codes)].number
            scratch.targets[at, side] = leaf
            _add_row(all_rows[leaf], table, scratch, rows[at])
        own_leaf = scratch.targets[at, 1 - wide(tree.goes_left[index, codes[node.column]])]
        _add_row(now[own_leaf], table, scratch, rows[at])


@routine
def fill_histogram(
    table: TrainingSet, scratch: Scratch, rows: Array, sides: Sides, columns: Array, n_cells: int
) -> None:
    cells, step = scratch.histogram, np.uint64(sides.n_counted * sides.width)
    for cell in range(n_cells):
        cells[cell] = 0.0
    one = np.uint64(1)
    for at in range(len(rows)):
        row, codes = table.rows[np.uint32(rows[at])], table.codes[np.uint32(rows[at])]
        real, weight, total = row.real, row.weight, row.total
        place = np.uint64(scratch.place_of[np.uint64(row.outcome)])
        for side in range(min(sides.n_counted, 2)):
            leaf = np.uint64(scratch.targets[at, side] * sides.width if sides.n_counted > 1 else 0)
            for position in range(len(columns)):
                code = np.uint64(codes[np.uint64(columns[position])])
                first = np.uint64(scratch.first_cell[position]) + code * step + leaf
                if real:
                    cells[first] += real
                cells[first + one] += weight
                cells[first + place] += total


@inline
def first_of_cell(sides: Sides, code: int, leaf: int) -> int:
    """Return where a column's histogram has the sums of one code in one leaf."""
    return (code * sides.n_counted + min(leaf, sides.n_counted - 1)) * sides.width


@inline
def cell_of(sides: Sides, code: int, leaf: int) -> slice:
    first = first_of_cell(sides, code, leaf)
    return slice(first, first + sides.width)


@inline
def code_sum(histogram: Floats, sides: Sides, code: int, place: int) -> float:
    """Return one of the sums of all a code's rows."""
    total = 0.0
    for leaf in range(sides.n_left):
        total += histogram[np.uint64(first_of_cell(sides, code, leaf) + place)]
    return total


@inline
def code_weight(histogram: Floats, sides: Sides, code: int) -> float:
    return code_sum(histogram, sides, code, WEIGHT)
