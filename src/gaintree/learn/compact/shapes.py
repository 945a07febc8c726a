"""Binary trees as lists of tests, and counting rows into them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gaintree.arrays import Array, Floats
from gaintree.model.classes import ClassTarget
from gaintree.model.edit import recounted
from gaintree.model.nodes import LEAF, Nodes


class Test(NamedTuple):
    feature: int
    threshold: float
    codes: Sequence[int]
    """The categories that go to the first child."""


def split_at(nodes: Nodes, node: int) -> Test:
    codes = nodes.codes_of(nodes.first_child[node])
    return Test(int(nodes.feature[node]), float(nodes.threshold[node]), codes)


def tests_of(nodes: Nodes) -> list[Test | None]:
    return [split_at(nodes, node) if nodes.n_children[node] else None for node in range(len(nodes))]


def nodes_of(tests: Sequence[Test | None]) -> Nodes:
    """Return the binary tree with these nodes, breadth first. It has no counts yet."""
    listed: list[Sequence[int]] = [(), *(codes for t in tests if t for codes in (t.codes, ()))]
    return Nodes.new(
        feature=np.array([test.feature if test else LEAF for test in tests], np.int32),
        threshold=np.array([test.threshold if test else np.nan for test in tests]),
        n_children=np.array([2 if test else 0 for test in tests], np.int32),
        share=np.ones(len(tests)),
        weight=np.zeros(len(tests)),
        stats=np.empty((len(tests), 0)),
        n_codes=np.array([len(codes) for codes in listed], np.int32),
        codes=np.array([code for codes in listed for code in codes], np.int32),
    )


def with_rows(
    nodes: Nodes, target: ClassTarget, leaves: Array, labels: Array, weights: Floats
) -> Nodes:
    """Return the tree counted on rows that reach the given leaves."""
    stats = target.statistics(leaves, len(nodes), labels, weights)
    return recounted(nodes, stats.sum(axis=1), stats)
