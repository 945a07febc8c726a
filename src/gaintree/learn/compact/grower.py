"""Passing rows down the search's tree, to count them, refine its tests or split its leaves."""

import threading
from copy import copy
from typing import Any, NamedTuple

import numpy as np

from gaintree.arrays import EPSILON, Array, Floats
from gaintree.kernel import kernel, routine, wide
from gaintree.learn.compact.best_test import choose_test
from gaintree.learn.compact.binary_tree import NO_TEST, BinaryTree
from gaintree.learn.compact.histograms import Scratch
from gaintree.learn.compact.training_set import Criteria, TrainingSet

_N_LOTS = 2_048


class RandomColumns(NamedTuple):
    """For an ensemble: how many columns a node tries, and random numbers that pick them."""

    n_tried: int
    lots: Floats

    @classmethod
    def of(cls, n_tried: int, rng: np.random.Generator) -> "RandomColumns":
        return cls(n_tried, rng.random(_N_LOTS))


_EVERY_COLUMN = RandomColumns(0, np.empty(0))


class _Task(NamedTuple):
    refines: bool = False
    n_splits: int = 0
    least_share: float = 0.0
    """Of a leaf's weight, on each side of a new test."""
    drawn: RandomColumns = _EVERY_COLUMN


@routine
def _partition(
    table: TrainingSet, scratch: Scratch, tree: BinaryTree, index: int
) -> tuple[float, float]:
    """Hand a node's rows to its children, and return how many real ones each gets."""
    node, test = tree.nodes[index], tree.goes_left[index]
    rows, column = tree.order[node.start : node.stop], np.uint32(node.column)
    n_left = n_right = np.uint64(0)
    real_left = real = 0.0
    for row in rows:  # without branching: write to both sides, and advance one
        is_left, own = test[table.codes[np.uint32(row), column]], table.rows[np.uint32(row)].real
        rows[n_left] = scratch.moved_rows[n_right] = row
        n_left, n_right = n_left + np.uint64(is_left), n_right + np.uint64(not is_left)
        real_left, real = real_left + own * is_left, real + own
    for at in range(n_right):
        rows[n_left + np.uint64(at)] = scratch.moved_rows[at]
    left, right = tree.nodes[node.first_child], tree.nodes[node.first_child + 1]
    left.start, right.stop = node.start, node.stop
    left.stop = right.start = node.start + wide(n_left)
    left.depth = right.depth = node.depth + 1
    return real_left, real - real_left


@routine
def _replace_by_child(tree: BinaryTree, index: int, child: int) -> None:
    node, source = tree.nodes[index], tree.nodes[child]
    node.column, node.first_child, node.charge = source.column, source.first_child, source.charge
    for code in range(tree.goes_left.shape[1]):
        tree.goes_left[index, code] = tree.goes_left[child, code]


@routine
def _draw_columns(columns: Array, drawn: RandomColumns, n_used: int) -> int:
    """Bring some random columns to the front, and return how many."""
    for at in range(min(drawn.n_tried, len(columns))):
        other = at + wide(drawn.lots[(n_used + at) % len(drawn.lots)] * (len(columns) - at))
        columns[at], columns[other] = columns[other], columns[at]
    return min(drawn.n_tried, len(columns))


@routine
def _split_best_leaf(table: TrainingSet, scratch: Scratch, tree: BinaryTree, leaves: Array) -> int:
    """Make the test that gains most, and swap its node to the end. Return the first child."""
    best = 0
    for at in range(len(leaves)):
        if tree.nodes[leaves[at]].gain > tree.nodes[leaves[best]].gain:
            best = at
    leaves[best], leaves[-1] = leaves[-1], leaves[best]
    first = wide(tree.n_nodes[0])
    tree.n_nodes[0] += 2
    tree.nodes[leaves[-1]].first_child = first
    tree.nodes[first].first_child = tree.nodes[first + 1].first_child = 0
    _partition(table, scratch, tree, leaves[-1])
    return first


@kernel
def _pass_down(
    table: TrainingSet,
    criteria: Criteria,
    scratch: Scratch,
    tree: BinaryTree,
    task: _Task,
    lists: Array,
    n_pending: int,
) -> None:
    """Count the pending nodes and all below them, refining their tests or splitting leaves.

    `lists` has the pending nodes, and room for the leaves that could be split.
    """
    pending, splittable, columns = lists[0], lists[1], scratch.columns
    n_splittable, n_splits, n_lots_used = 0, task.n_splits, 0
    while n_pending:
        n_pending -= 1
        index = pending[n_pending]
        node = tree.nodes[index]
        is_wanted = task.refines if node.first_child else n_splits > 0
        n_tried = len(columns) if is_wanted else 0
        if task.drawn.n_tried and is_wanted:
            n_tried = _draw_columns(columns, task.drawn, n_lots_used)
            n_lots_used += n_tried
        choose_test(table, criteria, scratch, tree, index, columns[:n_tried], task.least_share)
        if node.column == NO_TEST and 0 < n_tried < len(columns):
            choose_test(table, criteria, scratch, tree, index, columns[n_tried:], task.least_share)
        if node.first_child:
            left, right = _partition(table, scratch, tree, index)
            if min(left, right) < criteria.min_leaf - EPSILON or not min(left, right):
                _replace_by_child(tree, index, node.first_child + (right > left))
                n_pending += 1
            else:
                pending[n_pending], pending[n_pending + 1] = node.first_child + 1, node.first_child
                n_pending += 2
        elif node.column != NO_TEST:
            splittable[n_splittable] = index
            n_splittable += 1
        if not n_pending and n_splittable and n_splits:
            first = _split_best_leaf(table, scratch, tree, splittable[:n_splittable])
            pending[0], pending[1], n_pending = first + 1, first, 2
            n_splittable, n_splits = n_splittable - 1, n_splits - 1


class Grower:
    """Grows and refines trees on one training set. Each method returns a new tree."""

    def __init__(self, table: TrainingSet, criteria: Criteria) -> None:
        self.table, self.criteria = table, criteria
        self._of_thread = threading.local()

    def charging(self, **changes: Any) -> "Grower":
        """Return a grower with some other criteria."""
        grower = copy(self)
        grower.criteria = self.criteria._replace(**changes)
        return grower

    def grown(
        self, tree: BinaryTree, n_splits: int, root: int = 0, drawn: RandomColumns = _EVERY_COLUMN
    ) -> BinaryTree:
        """Add up to `n_splits` tests below `root`, always the one that gains most."""
        task = _Task(n_splits=n_splits, drawn=drawn)
        return self._passed_down(tree.copy(room=2 * n_splits), tree.leaves(root), task)

    def split_on(self, tree: BinaryTree, node: int, column: int, least_share: float) -> BinaryTree:
        """Put a column's best test, if it has one, in place of a node's subtree."""
        tree = tree.copy(room=2)
        tree.nodes["first_child"][node] = 0
        return self._passed_down(tree, [node], _Task(n_splits=1, least_share=least_share), column)

    def inserted(self, tree: BinaryTree, column: int) -> BinaryTree:
        """Put a column's best test above the whole tree, which stays on its heavier branch."""
        above = self.split_on(tree, 0, column, 0.0)
        if not (left := above.nodes["first_child"][0]):
            return tree
        heavier = left + int(above.nodes["weight"][left + 1] > above.nodes["weight"][left])
        above.nodes[heavier], above.goes_left[heavier] = tree.nodes[0], tree.goes_left[0]
        return self._passed_down(above, [0], _Task())

    def refined(self, tree: BinaryTree, root: int = 0) -> BinaryTree:
        """Give each test, from `root` down, the best replacement for the subtrees below it."""
        return self._passed_down(tree.copy(), [root], _Task(refines=True))

    def counted(self, tree: BinaryTree) -> BinaryTree:
        """Count these rows into a tree. A test that sends too few one way is taken out."""
        tree = tree._replace(order=np.arange(len(self.table.rows), dtype=np.int32)).copy()
        tree.nodes["start"][0], tree.nodes["stop"][0] = 0, len(tree.order)
        return self._passed_down(tree, [0], _Task())

    def _passed_down(
        self, tree: BinaryTree, nodes: Array | list[int], task: _Task, column: int | None = None
    ) -> BinaryTree:
        if not hasattr(self._of_thread, "scratch"):
            self._of_thread.scratch = Scratch.of(self.table)
        columns = np.arange(len(self.table.n_codes)) if column is None else np.array([column])
        lists = np.empty((2, len(tree.nodes) + 1), np.int64)
        lists[0, : len(nodes)] = nodes
        scratch = self._of_thread.scratch._replace(columns=columns)
        _pass_down(self.table, self.criteria, scratch, tree, task, lists, len(nodes))
        return tree
