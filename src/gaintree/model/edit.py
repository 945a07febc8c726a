"""Cutting, grafting and recounting a finished tree. Each returns new nodes.

A node that survives an edit keeps its id, and a new node gets one that the tree has never used.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from gaintree.arrays import EPSILON, Array, Floats
from gaintree.model.nodes import LEAF, Nodes

_OF_BRANCH = ("ids", "share", "n_codes")
"""The fields that say how a node is reached, which stay when its subtree is replaced."""
_OF_SUBTREE = ("feature", "threshold", "n_children", "weight", "stats", "prior")


def reached(nodes: Nodes, is_test: Array) -> Array:
    """Return which nodes remain if only `is_test` nodes are tests."""
    remains = np.ones(len(nodes), bool)
    for level in nodes.levels[1:]:
        remains[level] = remains[nodes.parent[level]] & is_test[nodes.parent[level]]
    return remains


def cut(nodes: Nodes, is_test: Array) -> Nodes:
    """Return the tree in which every node but those of `is_test` is a leaf."""
    shorn = replace(
        nodes,
        feature=np.where(is_test, nodes.feature, np.int32(LEAF)),
        threshold=np.where(is_test, nodes.threshold, np.nan),
        n_children=nodes.n_children * is_test,
    )
    kept = np.flatnonzero(reached(nodes, is_test))
    return _gathered(shorn, kept, kept)


def subtree(nodes: Nodes, root: int) -> Nodes:
    """Return the tree below `root`."""
    order = _breadth_first(nodes.first_child, nodes.n_children, root)
    branches = np.concatenate([[0], order[1:]])  # a root is on no branch
    return replace(_gathered(nodes, branches, order), ids=nodes.ids[order])


def graft(nodes: Nodes, subtrees: Mapping[int, Nodes]) -> Nodes:
    """Return the tree with the subtree of each given node replaced. Nothing is counted again.

    Nodes are given by position, and the subtrees must number features as the tree does.
    """
    parts = [nodes, *subtrees.values()]
    starts = np.cumsum([0, *map(len, parts[:-1])])
    pool = _pooled(parts)
    first_child = np.concatenate(
        [part.first_child + start for part, start in zip(parts, starts, strict=True)]
    )
    stand_in = np.arange(len(pool))
    stand_in[list(subtrees)] = starts[1:]
    order = _breadth_first(first_child[stand_in], pool.n_children[stand_in], 0)
    grafted = _gathered(pool, order, stand_in[order])
    is_new = order >= len(nodes)
    ids = np.where(is_new, nodes.next_id + np.cumsum(is_new) - 1, grafted.ids)
    return replace(grafted, ids=ids, next_id=nodes.next_id + int(is_new.sum()))


def recounted(nodes: Nodes, weight: Floats, stats: Floats) -> Nodes:
    """Return the tree whose leaves have these weights and statistics, and its tests their sums."""
    return replace(nodes, weight=nodes.summed_up(weight), stats=nodes.summed_up(stats))


def with_shares_by_weight(nodes: Nodes) -> Nodes:
    """Return the tree in which each branch takes a row of unknown value by its weight."""
    siblings = np.bincount(nodes.parent[1:], nodes.weight[1:], len(nodes))[nodes.parent]
    share = nodes.weight[1:] / np.maximum(siblings[1:], EPSILON)
    return replace(nodes, share=np.concatenate([[1.0], share]))


def renumbered(nodes: Nodes) -> Nodes:
    """Return the tree with its positions as its ids, as a newly grown tree has."""
    return replace(nodes, ids=np.arange(len(nodes)), next_id=len(nodes))


def _spans(starts: Array, sizes: Array) -> Array:
    """Return the positions in each span, one span after another."""
    return np.asarray(np.arange(sizes.sum()) + (starts - sizes.cumsum() + sizes).repeat(sizes))


def _breadth_first(first_child: Array, n_children: Array, root: int) -> Array:
    levels = [np.array([root])]
    while len(level := levels[-1]):
        levels.append(_spans(first_child[level], n_children[level]))
    return np.concatenate(levels)


def _pooled(parts: Sequence[Nodes]) -> Nodes:
    """Return the nodes of several trees, one tree after another. They are not a tree."""
    # A prior of zeros changes nothing, so an unsmoothed tree can join a smoothed one.
    width = max(part.prior.shape[1] for part in parts)
    parts = [
        part if part.prior.size else replace(part, prior=np.zeros((len(part), width)))
        for part in parts
    ]
    names = (*_OF_BRANCH, *_OF_SUBTREE, "codes")
    fields = {name: np.concatenate([getattr(part, name) for part in parts]) for name in names}
    return Nodes(next_id=parts[0].next_id, **fields)


def _gathered(nodes: Nodes, branches: Array, subtrees: Array) -> Nodes:
    """Return nodes that are reached as `branches` are, and hold and test what `subtrees` do."""
    fields = {name: getattr(nodes, name)[branches] for name in _OF_BRANCH}
    fields |= {name: getattr(nodes, name)[subtrees] for name in _OF_SUBTREE}
    first_code = nodes.n_codes.cumsum() - nodes.n_codes
    codes = nodes.codes[_spans(first_code[branches], fields["n_codes"])]
    return replace(nodes, codes=codes, **fields)
