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

    ids: Array
    """What users and exports call each node. Everything else here goes by position."""
    next_id: int
    """Above every id that this tree, or one it was edited from, has used."""
    feature: Array
    """Index of the feature tested, or LEAF."""
    threshold: Floats
    """NaN unless the node tests a threshold."""
    n_children: Array
    share: Floats
    """The node's share of the rows whose value is unknown at its parent."""
    n_codes: Array
    """How many categories each node lists."""
    codes: Array
    """The listed categories, node after node."""

    weight: Floats
    """The training rows that reach the node."""
    stats: Floats
    """What the target keeps of those rows, such as the weight of each class."""
    prior: Floats
    """Statistics that are added to a node's own to smooth its outputs; no columns if none."""

    @classmethod
    def new(cls, *, weight: Floats, **fields: Array) -> "Nodes":
        """Return nodes that are numbered by position, and not smoothed."""
        size = len(weight)
        return cls(np.arange(size), size, weight=weight, prior=np.empty((size, 0)), **fields)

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
    def leaves(self) -> Array:
        return np.flatnonzero(self.n_children == 0)

    @cached_property
    def is_empty(self) -> Array:
        """Whether no training row reached the node."""
        return self.weight < EPSILON

    @cached_property
    def fallback(self) -> Array:
        """The node that each predicts from: itself, or its parent if it is empty."""
        return np.where(self.is_empty, self.parent, np.arange(len(self)))

    @cached_property
    def heaviest_child(self) -> Array:
        """The first of a test's children with the largest share; a leaf is its own."""
        heaviest = np.arange(len(self))
        by_share = 1 + np.lexsort((-self.share[1:], self.parent[1:]))
        tests = self.n_children.nonzero()[0]
        heaviest[tests] = by_share[self.first_child[tests] - 1]
        return heaviest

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

    def summed_up(self, by_node: Array) -> Array:
        """Return a copy in which each test has the sum of the leaves below it."""
        sums = by_node.copy()
        for level, below in zip(self.levels[-2::-1], self.levels[:0:-1], strict=True):
            tests = level.start + self.n_children[level].nonzero()[0]
            sums[tests] = np.add.reduceat(sums[below], self.first_child[tests] - below.start)
        return sums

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
