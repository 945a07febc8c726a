"""Putting binary trees together from parts of others, and counting rows into them."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gaintree.arrays import Array, Floats
from gaintree.model.nodes import LEAF, Nodes


class Test(NamedTuple):
    feature: int
    threshold: float
    codes: Sequence[int]
    """The categories that go to the first child."""


class Cutting(NamedTuple):
    """The subtree below `root`, in which only `is_test` nodes are tests."""

    nodes: Nodes
    root: int
    is_test: Array


def split_at(nodes: Nodes, node: int) -> Test:
    codes = nodes.codes_of(nodes.first_child[node])
    return Test(int(nodes.feature[node]), float(nodes.threshold[node]), codes)


def flattened(
    trunk: Cutting, grafts: Mapping[int, Cutting] = {}, flipped: Container[int] = ()
) -> tuple[list[Test | None], list[int]]:
    """Return a cutting's tests breadth first, and the node that each came from.

    `grafts` replaces some of its nodes by other cuttings, which may be its own branches, and the
    children of `flipped` nodes change places.
    """
    tests: list[Test | None] = []
    sources, queue = [], [(trunk, trunk.root)]
    for cutting, node in queue:  # grows as it goes
        while cutting.nodes is trunk.nodes and node in grafts:
            cutting, node = grafts[node], grafts[node].root
        sources.append(node)
        tests.append(split_at(cutting.nodes, node) if cutting.is_test[node] else None)
        if cutting.is_test[node]:
            children = cutting.nodes.children(node)[:: -1 if node in flipped else 1]
            queue += [(cutting, child) for child in children]
    return tests, sources


def whole(nodes: Nodes, root: int = 0) -> Cutting:
    return Cutting(nodes, root, nodes.n_children > 0)


def nodes_of(tests: Sequence[Test | None]) -> Nodes:
    """Return the binary tree with these nodes, breadth first. It has no counts yet."""
    listed: list[Sequence[int]] = [(), *(codes for t in tests if t for codes in (t.codes, ()))]
    return Nodes(
        feature=np.array([test.feature if test else LEAF for test in tests], np.int32),
        threshold=np.array([test.threshold if test else np.nan for test in tests]),
        n_children=np.array([2 if test else 0 for test in tests], np.int32),
        share=np.ones(len(tests)),
        counts=np.empty((len(tests), 0)),
        n_codes=np.array([len(codes) for codes in listed], np.int32),
        codes=np.array([code for codes in listed for code in codes], np.int32),
    )


def counted(nodes: Nodes, leaves: Array, labels: Array, weights: Floats, n_classes: int) -> Nodes:
    """Return the tree with the counts of rows that reach the given leaves."""
    flat = np.bincount(leaves * n_classes + labels, weights, len(nodes) * n_classes)
    counts = flat.astype(np.float64).reshape(len(nodes), n_classes)
    for level in nodes.levels[:0:-1]:
        counts[nodes.parent[level][::2]] = counts[level][::2] + counts[level][1::2]
    return replace(nodes, counts=counts)
