"""The one representation of a tree: flat arrays in breadth-first order."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gaintree.arrays import EPSILON, Array, Floats

LEAF = -1


@dataclass(frozen=True, eq=False)
class Nodes:
    """One entry per node. The root is node 0, and each node's children lie side by side.

    A threshold test has two children, at most and above. A category test sends each category to
    the child that lists it; a last child that lists none takes all the others.
    """

    feature: Array
    """Index of the feature tested, or LEAF."""
    threshold: Floats
    """NaN unless the node tests a threshold."""
    n_children: Array
    share: Floats
    """The node's share of the rows whose value is unknown at its parent."""
    counts: Floats
    """Training weight by node and class."""
    n_codes: Array
    """How many categories each node lists."""
    codes: Array
    """The listed categories, node after node."""

    def __len__(self) -> int:
        return len(self.feature)

    @cached_property
    def first_child(self) -> Array:
        return np.asarray(1 + np.cumsum(self.n_children) - self.n_children)

    @cached_property
    def parent(self) -> Array:
        """Each node's parent; the root is its own."""
        return np.concatenate([[0], np.repeat(np.arange(len(self)), self.n_children)])

    @cached_property
    def weight(self) -> Floats:
        return np.asarray(self.counts.sum(axis=1))

    @cached_property
    def is_empty(self) -> Array:
        """Whether no training row reached the node."""
        return self.weight < EPSILON

    @cached_property
    def levels(self) -> list[slice]:
        """The nodes at each depth."""
        levels = [slice(0, 1)]
        while (start := levels[-1].stop) < len(self):
            levels.append(slice(start, start + int(self.n_children[levels[-1]].sum())))
        return levels

    @cached_property
    def depth(self) -> Array:
        sizes = [level.stop - level.start for level in self.levels]
        return np.repeat(np.arange(len(sizes)), sizes)

    @cached_property
    def _code_ends(self) -> list[int]:
        return [0, *np.cumsum(self.n_codes).tolist()]

    def codes_of(self, node: int) -> list[int]:
        """Return the categories that a node lists."""
        return list(self.codes[self._code_ends[node] : self._code_ends[node + 1]].tolist())

    def codes_below(self, node: int) -> list[int]:
        """Return the categories that a node's children list."""
        children, ends = self.children(node), self._code_ends
        return list(self.codes[ends[children.start] : ends[children.stop]].tolist())

    def children(self, node: int) -> range:
        first = int(self.first_child[node])
        return range(first, first + int(self.n_children[node]))

    def path_to(self, node: int) -> list[int]:
        """Return the nodes from the root's child down to `node`."""
        path = []
        while node:
            path.append(node)
            node = int(self.parent[node])
        return path[::-1]

    def depth_first(self, max_depth: int | None = None) -> Iterator[int]:
        """Yield the nodes in reading order: each before its children."""
        stack = [0]
        while stack:
            yield (node := stack.pop())
            if max_depth is None or self.depth[node] < max_depth:
                stack.extend(reversed(self.children(node)))
