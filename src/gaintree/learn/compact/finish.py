"""From the search's tree on codes to nodes that test the table's own values."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gaintree.arrays import Array, Floats
from gaintree.learn.compact.binary_tree import BinaryTree
from gaintree.learn.compact.binning import BinnedColumn
from gaintree.learn.compact.training_set import TrainingSet
from gaintree.model.nodes import LEAF, Nodes


class Test(NamedTuple):
    feature: int
    threshold: float
    categories: Sequence[int]
    """Those of the first branch. The second takes all the others."""
    gaps_first: bool
    is_swapped: bool
    """Whether the first branch is the search's right one."""


def model_test(column: BinnedColumn, goes_left: Array, by_code: Floats) -> Test:
    """Return a test in the model's terms. `by_code` is the weight of the real rows at its node.

    Gaps take the larger branch unless a training row says otherwise. A category that no row
    brought here goes with them, as an unseen one does.
    """
    gap, goes_left = column.gap_code, goes_left[: len(by_code)]
    is_left_larger = by_code[goes_left].sum() >= by_code[~goes_left].sum()
    gaps_left = bool(goes_left[gap] if by_code[gap] else is_left_larger)
    is_apart = (goes_left[:gap] != gaps_left) & (by_code[:gap] > 0)
    only_gaps_differ = (is_apart == (by_code[:gap] > 0)).all()
    if column.is_category:
        listed = np.flatnonzero(is_apart[column.code_of] | only_gaps_differ).tolist()
        return Test(column.index, math.nan, listed, gaps_first=False, is_swapped=gaps_left)
    if only_gaps_differ:
        return Test(column.index, math.inf, (), gaps_first=False, is_swapped=gaps_left)
    threshold = float(column.edges[np.count_nonzero(goes_left[:gap]) - 1])
    return Test(column.index, threshold, (), gaps_first=gaps_left, is_swapped=False)


def weight_by_code(real: TrainingSet, rows: Array, column: int) -> Floats:
    codes = real.codes[rows, column]
    return np.bincount(codes, real.rows["real"][rows], real.n_codes[column]).astype(np.float64)


def finished(
    tree: BinaryTree, columns: list[BinnedColumn], real: TrainingSet
) -> tuple[Nodes, Array]:
    """Return uncounted nodes for a tree that holds the real rows, and the node each was there."""
    sources, tests = [0], list[Test | None]()
    for source in sources:  # grows as it goes, which gives breadth-first order
        first_child, column = tree.nodes[["first_child", "column"]][source].item()
        if not first_child:
            tests.append(None)
            continue
        by_code = weight_by_code(real, tree.rows_at(source), column)
        tests.append(test := model_test(columns[column], tree.goes_left[source], by_code))
        sources += [first_child + test.is_swapped, first_child + 1 - test.is_swapped]
    made = [test for test in tests if test]
    listed: list[Sequence[int]] = [(), *(each for test in made for each in (test.categories, ()))]
    shares = [share for test in made for share in (test.gaps_first, not test.gaps_first)]
    nodes = Nodes.new(
        feature=np.array([test.feature if test else LEAF for test in tests], np.int32),
        threshold=np.array([test.threshold if test else np.nan for test in tests]),
        n_children=np.array([2 if test else 0 for test in tests], np.int32),
        share=np.array([1.0, *shares]),
        n_codes=np.array([len(codes) for codes in listed], np.int32),
        codes=np.array([code for codes in listed for code in codes], np.int32),
        weight=np.zeros(len(tests)),
        stats=np.empty((len(tests), 0)),
    )
    return nodes, np.array(sources)
