"""C4.5's two ways of cutting a tree back: collapsing, then error-based pruning."""

from typing import NamedTuple

import numpy as np

from gaintree.arrays import Array, Record
from gaintree.kernel import kernel, routine
from gaintree.learn.draft import Draft, add_leaf, has_room, make_leaf, node_weight
from gaintree.learn.prune.pessimism import (
    ALLOWANCE,
    LEAST_SAVING,
    Pessimism,
    leaf_estimate,
    weight_and_errors,
)
from gaintree.learn.prune.recount import NO_ROOM, copy_node, recount_subtree
from gaintree.learn.prune.route_rows import Traversal, begin_visit, next_branch
from gaintree.learn.weights import reaches

KEPT, MADE_LEAF, RAISED = 0, 1, 2
OUT_OF_ROOM, PAUSED, DONE = -1, 0, 1

_ROWS_PER_CALL = 1 << 20

DECISION = np.dtype(
    [
        ("origin", "i8"),
        ("outcome", "i8"),
        ("raised_origin", "i8"),
        ("as_tree", "f8"),
        ("as_leaf", "f8"),
        ("as_raised", "f8"),
    ]
)
"""The estimated errors that pruning compared at one node."""


class Pruning(NamedTuple):
    pessimism: Pessimism
    raising: bool
    has_missing: Array
    """By feature."""
    decisions: Array
    n_decisions: Array

    @classmethod
    def of(cls, pessimism: Pessimism, raising: bool, has_missing: Array, logged: bool) -> "Pruning":
        return cls(
            pessimism, raising, has_missing, np.empty(int(logged), DECISION), np.zeros(1, int)
        )


@kernel
def collapse(draft: Draft, pessimism: Pessimism, done: Array) -> None:
    """Make a leaf of each subtree that gets no fewer training rows wrong than a leaf would.

    Each node gets its `errors`. A node that is `done` has them already.
    """
    for index in range(draft.used[0].nodes - 1, -1, -1):
        if done[index]:
            continue
        node, own = draft.nodes[index], weight_and_errors(pessimism, draft.counts[index])[1]
        node.errors = 0.0 if node.n_children else own
        for child in range(node.first_child, node.first_child + node.n_children):
            node.errors += draft.nodes[child].errors
        if node.errors >= own - LEAST_SAVING:
            make_leaf(draft, index)


@routine
def _try_raising(
    traversal: Traversal, draft: Draft, pruning: Pruning, visit: Record, heaviest: int, bar: float
) -> tuple[int, float]:
    """Return a copy of the heaviest branch that holds all the node's rows, and its estimate."""
    if not has_room(draft, 1):
        return -1, NO_ROOM
    index, start, stop = visit.node, visit.start, visit.stop
    adding = not visit.n_unknown and not draft.nodes[heaviest].meets_unknown
    # When adding, the branch's own rows are counted already, and are left out of the copy.
    branch, first_own, end = heaviest - draft.nodes[index].first_child, start, traversal.n_rows
    for earlier in range(branch):
        first_own += traversal.sizes[visit.sizes + earlier]
    n_left_out = traversal.sizes[visit.sizes + branch] if adding else 0
    for first, last in ((start, first_own), (first_own + n_left_out, stop)):
        rows, weights = traversal.rows[first:last], traversal.weights[first:last]
        new_rows, new_weights = traversal.rows[end:], traversal.weights[end:]
        for at in range(len(rows)):
            new_rows[at], new_weights[at] = rows[at], weights[at]
        end += len(rows)
    copy = add_leaf(draft)
    copy_node(draft, heaviest, copy)
    for label in range(draft.counts.shape[1]):
        draft.counts[copy, label] = draft.counts[index, label]
    return copy, recount_subtree(
        traversal, draft, pruning.pessimism, copy, (traversal.n_rows, end), adding, bar
    )


@routine
def _heaviest_child(draft: Draft, node: Record) -> int:
    heaviest, most = 0, 0.0
    for child in range(node.first_child, node.first_child + node.n_children):
        if reaches(node_weight(draft, child), most):  # among equals, the last
            heaviest, most = child, node_weight(draft, child)
    return heaviest


@routine
def _estimates(draft: Draft, pruning: Pruning, index: int) -> tuple[float, float]:
    """Return a node's estimated errors as a tree and as a leaf, and update `meets_unknown`."""
    node, as_tree = draft.nodes[index], 0.0
    node.meets_unknown = pruning.has_missing[node.feature]
    for child in range(node.first_child, node.first_child + node.n_children):
        as_tree += draft.nodes[child].estimate
        node.meets_unknown |= draft.nodes[child].meets_unknown
    return as_tree, leaf_estimate(pruning.pessimism, draft.counts[index])


@routine
def _keep_or_cut(draft: Draft, index: int, as_tree: float, as_leaf: float, as_raised: float) -> int:
    """Return the outcome at a node, and carry it out unless it is RAISED."""
    if reaches(min(as_tree, as_raised) + ALLOWANCE, as_leaf):
        make_leaf(draft, index)
        draft.nodes[index].estimate = as_leaf
        return MADE_LEAF
    draft.nodes[index].estimate = as_tree
    return RAISED if reaches(as_tree + ALLOWANCE, as_raised) else KEPT


@kernel
def prune_without_rows(draft: Draft, pruning: Pruning, done: Array) -> None:
    """Prune, and mark as `done`, the subtrees in which there is nothing to raise."""
    for index in range(len(done) - 1, -1, -1):
        if done[index]:
            continue
        node = draft.nodes[index]
        done[index] = not (pruning.raising and draft.nodes[_heaviest_child(draft, node)].n_children)
        for child in range(node.first_child, node.first_child + node.n_children):
            done[index] &= done[child]
        if not node.n_children:
            node.estimate, done[index] = leaf_estimate(pruning.pessimism, draft.counts[index]), True
        elif done[index]:
            as_tree, as_leaf = _estimates(draft, pruning, index)
            _keep_or_cut(draft, index, as_tree, as_leaf, np.inf)


@routine
def _decide(traversal: Traversal, draft: Draft, pruning: Pruning, visit: Record) -> int:
    """Keep, cut or replace a node whose children have been pruned; return which."""
    index, used = visit.node, draft.used[0]
    node, n_nodes, n_codes = draft.nodes[index], used.nodes, used.categories
    (as_tree, as_leaf), heaviest = _estimates(draft, pruning, index), _heaviest_child(draft, node)
    copy, as_raised = -1, as_leaf if pruning.raising else np.inf
    if pruning.raising and draft.nodes[heaviest].n_children:
        # Above this, the exact figure changes no decision; only a log needs it.
        bar = np.inf if len(pruning.decisions) else min(as_tree + ALLOWANCE, as_leaf) + 0.001
        copy, as_raised = _try_raising(traversal, draft, pruning, visit, heaviest, bar)
        if as_raised == NO_ROOM:
            return OUT_OF_ROOM
    outcome = _keep_or_cut(draft, index, as_tree, as_leaf, as_raised)
    if pruning.n_decisions[0] < len(pruning.decisions):
        entry = pruning.decisions[pruning.n_decisions[0]]
        entry.origin, entry.outcome = node.origin, outcome
        entry.raised_origin = draft.nodes[heaviest].origin
        entry.as_tree, entry.as_leaf, entry.as_raised = as_tree, as_leaf, as_raised
    pruning.n_decisions[0] += 1
    if outcome == RAISED:
        copy_node(draft, copy, index)
    else:
        used.nodes, used.categories = n_nodes, n_codes
    return outcome


@kernel
def prune_for_a_while(
    traversal: Traversal, draft: Draft, pruning: Pruning, root: int, done: Array
) -> int:
    """Prune below `root`, apart from the subtrees that are `done`, until a budget is spent."""
    tops, budget = traversal.tops[0], _ROWS_PER_CALL
    index, start, stop = -1 if tops.visits else root, 0, traversal.n_rows
    while True:
        is_due = index >= len(done) or (index >= 0 and not done[index])
        if is_due and draft.nodes[index].n_children:
            if not begin_visit(traversal, draft, index, start, stop):
                return OUT_OF_ROOM
        elif is_due:
            draft.nodes[index].estimate = leaf_estimate(pruning.pessimism, draft.counts[index])
        if not tops.visits or budget < 0:
            return PAUSED if tops.visits else DONE
        visit = traversal.visits[tops.visits - 1]
        index, start, stop = next_branch(traversal, draft, visit, True)
        if index < 0:
            budget -= stop - start + 16
            finished = visit.node  # a trial reuses the visit's place on the stack
            outcome = _decide(traversal, draft, pruning, visit)
            if outcome == OUT_OF_ROOM:
                return OUT_OF_ROOM
            if outcome == RAISED:
                index = finished  # and the raised subtree is pruned again
