"""The tree that a search works on, whose tests are all tables by code."""

from typing import NamedTuple

import numpy as np

from gaintree.arrays import Array
from gaintree.kernel import inline, kernel, wide
from gaintree.learn.compact.training_set import TrainingSet
from gaintree.learn.draft import padded

NO_TEST = -1

NODE = np.dtype(
    [
        ("column", "i4"),  # in a leaf, that of the best test that it could make
        ("first_child", "i4"),  # 0 in a leaf
        ("depth", "i4"),
        ("start", "i4"),  # the node's span of `order`
        ("stop", "i4"),
        ("number", "i4"),  # of a leaf, among those below the test being chosen
        ("weight", "f8"),
        ("mean", "f8"),  # of the first outcome present
        ("loss", "f8"),  # as a leaf
        ("charge", "f8"),  # for naming its test
        ("chance_gain", "f8"),  # what a test gains here for each unit of χ²
        ("gain", "f8"),  # of its test alone, after the charge
    ],
    align=True,
)


class BinaryTree(NamedTuple):
    """Nodes with room for more. Children follow their parent, and some may be unreachable."""

    nodes: Array
    goes_left: Array
    """By node and code. Thresholds, groups of categories and gaps all have this one form."""
    order: Array
    """The rows, with those of each node side by side."""
    n_nodes: Array

    @classmethod
    def leaf(cls, table: TrainingSet, rows: Array | None = None, depth: int = 0) -> "BinaryTree":
        order = (
            np.arange(len(table.rows), dtype=np.int32) if rows is None else rows.astype(np.int32)
        )
        nodes = np.zeros(1, NODE)
        nodes["column"], nodes["stop"], nodes["depth"] = NO_TEST, len(order), depth
        return cls(
            nodes, np.zeros((1, table.n_codes.max(initial=1)), bool), order, np.ones(1, np.int64)
        )

    @property
    def size(self) -> int:
        return int(self.n_nodes[0])

    @property
    def loss(self) -> float:
        return float(self.nodes["loss"][self.leaves()].sum())

    def copy(self, room: int = 0) -> "BinaryTree":
        nodes, goes_left = (
            padded(self.nodes[: self.size], room),
            padded(self.goes_left[: self.size], room),
        )
        return BinaryTree(nodes, goes_left, self.order.copy(), self.n_nodes.copy())

    def below(self, root: int = 0) -> Array:
        """Return the nodes of a subtree, breadth first."""
        found = np.empty(self.size, np.int64)
        return found[: list_nodes(self, root, found)]

    def leaves(self, root: int = 0) -> Array:
        nodes = self.below(root)
        return np.asarray(nodes[self.nodes["first_child"][nodes] == 0])

    def rows_at(self, node: int) -> Array:
        return self.order[self.nodes["start"][node] : self.nodes["stop"][node]]

    def packed(self) -> "BinaryTree":
        """Return a copy of the reachable nodes, breadth first."""
        kept = self.below()
        nodes = self.nodes[kept]
        is_test = nodes["first_child"] > 0
        nodes["first_child"] = np.where(is_test, 2 * is_test.cumsum() - 1, 0)
        return BinaryTree(nodes, self.goes_left[kept], self.order.copy(), np.array([len(kept)]))

    def leaf_of(self, codes: Array, root: int = 0) -> Array:
        """Return the leaf that each row of codes reaches."""
        leaves = np.empty(len(codes), np.int64)
        _find_leaves(self, codes, root, leaves)
        return leaves


@kernel
def list_nodes(tree: BinaryTree, root: int, found: Array) -> int:
    """List a subtree's nodes breadth first. Return how many there are, or -1 if too many."""
    found[0], done, size = root, 0, 1
    while done < size:
        first_child = tree.nodes[found[done]].first_child
        done += 1
        if first_child:
            if size + 2 > len(found):
                return -1
            found[size], found[size + 1] = first_child, first_child + 1
            size += 2
    return size


@inline
def leaf_below(tree: BinaryTree, root: int, codes: Array) -> int:
    index = np.uint64(root)
    while tree.nodes[index].first_child:
        node = tree.nodes[index]
        is_left = tree.goes_left[index, codes[np.uint32(node.column)]]
        index = np.uint64(node.first_child + 1 - is_left)
    return wide(index)


@kernel
def _find_leaves(tree: BinaryTree, codes: Array, root: int, leaves: Array) -> None:
    for row in range(len(codes)):
        leaves[row] = leaf_below(tree, root, codes[row])
