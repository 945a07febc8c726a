"""Sending other rows through a subtree's tests, to make a copy with new counts."""

import numpy as np

from gaintree.arrays import Array, Floats, Record
from gaintree.kernel import inline, kernel, routine, wide
from gaintree.learn.criteria.grouping import shell_sort
from gaintree.learn.draft import Draft, add_category, add_leaf, has_room, set_shares
from gaintree.learn.grow.cells import fetch_values
from gaintree.learn.prune.pessimism import Pessimism, leaf_estimate
from gaintree.learn.prune.route_rows import (
    UNLISTED,
    Traversal,
    begin_visit,
    mark_codes,
    next_branch,
)
from gaintree.learn.weights import portion

NO_ROOM = -1.0


@inline
def copy_node(draft: Draft, source: int, target: int) -> None:
    """Make `target` a copy of `source` that shares its children, but keeps its own branch."""
    node, copy = draft.nodes[source], draft.nodes[target]
    copy.feature, copy.threshold, copy.origin = node.feature, node.threshold, node.origin
    copy.first_child, copy.n_children = node.first_child, node.n_children
    copy.estimate, copy.meets_unknown = node.estimate, node.meets_unknown
    for label in range(draft.counts.shape[1]):
        draft.counts[target, label] = draft.counts[source, label]


@routine
def _copy_children(traversal: Traversal, draft: Draft, node: Record, rows: Array) -> bool:
    """Give a node its own copies of its children, and a leaf for each category new to it."""
    first, n_children, n_new = node.first_child, node.n_children, 0
    new_codes = traversal.new_codes
    has_branch_each = draft.nodes[first + n_children - 1].n_codes
    if has_branch_each and n_children < traversal.n_categories[node.feature]:
        mark_codes(traversal, draft, node, True)
        fetch_values(traversal.cells, node.feature, rows, traversal.spare_weights)
        for value in traversal.spare_weights[: len(rows)]:
            if value == value and traversal.branch_of_code[np.int64(value)] == UNLISTED:
                traversal.branch_of_code[np.int64(value)] = 0
                new_codes[n_new] = value
                n_new += 1
        mark_codes(traversal, draft, node, False)
        shell_sort(new_codes[:n_new])
    if not has_room(draft, n_children + n_new):
        return False
    node.first_child, node.n_children = draft.used[0].nodes, n_children + n_new
    old = new = 0
    while old < n_children or new < n_new:
        source, copy = draft.nodes[first + min(old, n_children - 1)], add_leaf(draft)
        if new < n_new and (
            old == n_children or new_codes[new] < draft.categories[source.first_code].code
        ):
            add_category(draft, -1, wide(new_codes[new]))
            traversal.branch_of_code[new_codes[new]] = UNLISTED
            new += 1
        else:
            copy_node(draft, first + old, copy)
            branch = draft.nodes[copy]
            branch.first_code, branch.n_codes = source.first_code, source.n_codes
            branch.share = source.share
            old += 1
    return True


@inline
def _count(labels: Array, rows: Array, weights: Floats, counts: Floats) -> None:
    if len(counts) == 2:  # sums in registers do not wait for each other as those in memory do
        both = second = 0.0
        for at in range(len(rows)):
            both += weights[at]
            second += weights[at] * labels[rows[at]]
        counts[0] += both - second
        counts[1] += second
        return
    for at in range(len(rows)):
        counts[labels[rows[at]]] += weights[at]


@routine
def _count_children(traversal: Traversal, draft: Draft, visit: Record, adding: bool) -> None:
    """Count a visit's rows into its children, and work out their shares again."""
    node, start = draft.nodes[visit.node], visit.start + visit.n_unknown
    for branch in range(node.n_children):
        counts = draft.counts[node.first_child + branch]
        stop = start + traversal.sizes[visit.sizes + branch]
        for label in range(0 if adding else len(counts)):
            counts[label] = 0.0
        _count(traversal.labels, traversal.rows[start:stop], traversal.weights[start:stop], counts)
        start = stop
    set_shares(draft, visit.node)
    aside, portions = slice(visit.aside, visit.aside + visit.n_unknown), traversal.spare_weights
    rows, weights = traversal.aside_rows[aside], traversal.aside_weights[aside]
    for child in range(node.first_child, node.first_child + node.n_children):
        share = draft.nodes[child].share
        if share == 0:
            continue
        for at in range(len(rows)):
            portions[at] = portion(weights[at], share, traversal.grain)
        _count(traversal.labels, rows, portions, draft.counts[child])


@kernel
def recount_subtree(
    traversal: Traversal,
    draft: Draft,
    pessimism: Pessimism,
    root: int,
    span: tuple[int, int],
    adding: bool,
    bar: float,
) -> float:
    """Count a span of rows into copies of all the nodes below `root`; return their estimate.

    The span is used up. If `adding`, its rows join those already counted, and branches that none
    takes are shared with the original. That is only right if no tested value is unknown. More rows
    never lower an estimate, so it gives up, with one too low, as soon as that passes `bar`.
    """
    tops, (start, stop) = traversal.tops[0], span
    outside, sizes_outside, aside_outside, index = tops.visits, tops.sizes, tops.aside, root
    estimate = draft.nodes[root].estimate if adding else 0.0
    while True:
        if index >= 0 and not (adding and start == stop):
            node = draft.nodes[index]
            if not node.n_children:
                counted = node.estimate if adding else 0.0
                estimate += leaf_estimate(pessimism, draft.counts[index]) - counted
            else:
                if not _copy_children(traversal, draft, node, traversal.rows[start:stop]):
                    return NO_ROOM
                if not begin_visit(traversal, draft, index, start, stop):
                    return NO_ROOM
                _count_children(traversal, draft, traversal.visits[tops.visits - 1], adding)
        if estimate > bar:
            tops.visits, tops.sizes, tops.aside = outside, sizes_outside, aside_outside
        if tops.visits == outside:
            return float(estimate)
        index, start, stop = next_branch(traversal, draft, traversal.visits[tops.visits - 1], False)
