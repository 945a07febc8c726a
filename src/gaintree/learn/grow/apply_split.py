"""The middle stage of splitting a node: choosing its test, adding its children, dealing its rows.

A row of unknown value is copied into every branch, so thousands of branches could hold many times
their parent's rows. Children are therefore dealt in batches no larger than the parent, which stays
on the stack until the last.
"""

import numpy as np

from gaintree.arrays import Array, Record
from gaintree.kernel import inline, kernel, routine, wide
from gaintree.learn.criteria.grouping import order_categories
from gaintree.learn.criteria.scores import GREEDY, NO_TEST, choose, stop_reason, weigh
from gaintree.learn.criteria.sorted_lists import row_at, starts_value
from gaintree.learn.draft import add_code, add_leaf, node_weight
from gaintree.learn.grow.best_split import parent_of, scrambled, top_frame
from gaintree.learn.grow.workspace import Focus, Rows, Scratch, Workspace, sorted_list
from gaintree.learn.settings import BRANCH_EACH, ONE_AGAINST_REST, TWO_GROUPS
from gaintree.learn.weights import branch_share, portion

UNKNOWN = -1
NOT_DEALT = -1


@routine
def _rank_rows(work: Workspace, frame: Record, feature: int, cut: int, witnesses: Array) -> int:
    """Give each row its side of the cut, or its category's rank; return the number of ranks.

    Each rank gets a row that has it, or -1.
    """
    about, branch_of = work.columns.about[feature], work.rows.branch_of
    rows = work.stack.rows[frame.start : frame.start + frame.size]
    if not about.is_listed:
        slot, missing, is_category = np.uint32(about.slot), about.n_values, about.is_category
        n_ranks = about.n_values if is_category else 2
        for rank in range(n_ranks):
            witnesses[rank] = -1
        for row in rows:
            code = work.rows.codes[row, slot]
            if code == missing:
                branch_of[row] = UNKNOWN
            else:
                branch_of[row] = rank = wide(code if is_category else code >= cut)
                witnesses[np.uint64(rank)] = row
        return int(n_ranks)
    column = sorted_list(work, wide(about.slot), frame.start, frame.size, False)
    if len(column.entries) < len(rows):
        for row in rows:
            branch_of[row] = UNKNOWN
    rank, is_category = -1, about.is_category
    for at in range(len(column.entries)):
        rank = rank + starts_value(column, at) if is_category else wide(at >= cut)
        witnesses[np.uint64(rank)] = row = row_at(column, at)
        branch_of[np.uint64(row)] = rank
    return int(rank + 1)


@routine
def _mark_group(
    work: Workspace, scratch: Scratch, frame: Record, cut: int, witnesses: Array
) -> None:
    """Find the chosen grouping again, and turn its lighter group's witnesses w into -2 - w."""
    parent, table, order = (
        parent_of(work, frame),
        scratch.table[: len(witnesses)],
        scratch.cursors[1],
    )
    for rank in range(len(table)):
        for label in parent.classes:
            table[rank, label] = 0.0
    for at in range(frame.start, frame.start + frame.size):
        row = work.stack.rows[at]
        table[work.rows.branch_of[row], work.rows.labels[row]] += work.stack.weights[at]
    count, weight = order_categories(parent, table, scratch.spare, order), 0.0
    for rank in order[:cut]:
        weight += weigh(parent, table[rank])
    for rank in order[:cut] if 2 * weight <= parent.weight else order[cut:count]:
        witnesses[rank] = -2 - witnesses[rank]


@routine
def _add_children(work: Workspace, index: int, feature: int, witnesses: Array) -> None:
    """Add a node's children, and replace each rank's witness by its branch.

    For now a child lists rows that hold its categories, in place of the categories themselves.
    """
    draft, candidate = work.draft, work.focus.candidates[feature]
    node, is_category = draft.nodes[index], work.columns.about[feature].is_category
    node.feature, node.below, node.above = feature, candidate.below, candidate.above
    node.first_child = draft.used[0].nodes
    if is_category and work.settings.categories != BRANCH_EACH:
        if work.settings.categories == ONE_AGAINST_REST:
            witnesses[candidate.cut] = -2 - witnesses[candidate.cut]
        add_leaf(draft)
        for rank in range(len(witnesses)):
            if witnesses[rank] < -1:
                add_code(draft, work.rows.origin[-2 - witnesses[rank]])
            witnesses[rank] = witnesses[rank] >= -1
        add_leaf(draft)
    else:
        for rank in range(len(witnesses)):
            if witnesses[rank] >= 0:
                branch = add_leaf(draft) - node.first_child
                if is_category:
                    add_code(draft, work.rows.origin[witnesses[rank]])
                witnesses[rank] = branch
    node.n_children = draft.used[0].nodes - node.first_child


@routine
def _assign_rows(work: Workspace, frame: Record, branch_of_rank: Array, is_new: bool) -> int:
    """Give each row its branch, counting it there if the children are new.

    Rows of unknown value are set aside; return how many there are.
    """
    stack, node, branches = work.stack, work.draft.nodes[frame.node], work.focus.branches
    counts = work.draft.counts[node.first_child : node.first_child + node.n_children]
    for branch in range(node.n_children):
        branches[branch].n_known = 0
    n_unknown = 0
    for at in range(frame.start, frame.start + frame.size):
        row = stack.rows[np.uint64(at)]
        if work.rows.branch_of[row] == UNKNOWN:
            work.rows.set_aside[n_unknown] = row
            work.rows.weight_of[row] = stack.weights[at]
            n_unknown += 1
            continue
        taken = np.uint32(branch_of_rank[np.uint32(work.rows.branch_of[row])])
        work.rows.branch_of[row] = taken
        branches[taken].n_known += 1
        if is_new:
            counts[taken, work.rows.labels[row]] += stack.weights[np.uint64(at)]
    return n_unknown


@routine
def _count_unknown(work: Workspace, node: Record, unknown: Array) -> None:
    draft, known = work.draft, 0.0
    for child in range(node.first_child, node.first_child + node.n_children):
        known += node_weight(draft, child)
    for child in range(node.first_child, node.first_child + node.n_children):
        draft.nodes[child].share = share = branch_share(node_weight(draft, child), known)
        if share > 0:
            for row in unknown:
                weight = portion(work.rows.weight_of[row], share, work.settings.grain)
                draft.counts[child, work.rows.labels[row]] += weight


@routine
def _plan_batch(work: Workspace, frame: Record, n_unknown: int) -> None:
    """Find blocks for the next children that are worth splitting, and put them on the stack."""
    draft, state, branches = work.draft, work.focus.state[0], work.focus.branches
    node, seed = draft.nodes[frame.node], frame.seed
    first_child, depth, weighted = node.first_child, frame.depth + 1, frame.weighted
    first, stop, largest, total = frame.next_branch, node.n_children, -1, 0
    for index in range(node.n_children):
        branch = branches[index]
        branch.start, branch.size = NOT_DEALT, 0
        if index >= first and not stop_reason(
            work.settings, draft.counts[first_child + index], depth
        ):
            branch.size = branch.n_known + n_unknown * (draft.nodes[first_child + index].share > 0)
            total += branch.size
            if total > frame.size:
                stop = min(stop, index)
            if largest < 0 or branch.size > branches[largest].size:
                largest = index
    state.start, state.size, state.n_branches = frame.start, frame.size, node.n_children
    if largest < 0 or total - branches[largest].size <= frame.size:
        # The last batch: the largest child takes over its parent's block.
        stop = node.n_children
        state.n_frames -= 1
    else:
        frame.next_branch, largest = stop, -1
    free, state.n_takers = state.start + state.size + 1, 0
    for turn in range(first - 1, stop):
        index = largest if turn < first else turn
        if index < 0 or turn == largest or branches[index].size == 0:
            continue
        branch, child = branches[index], work.stack.frames[state.n_frames]
        branch.start = state.start if index == largest else free
        free = max(free, branch.start + branch.size + 1)
        child.node, child.start, child.size = first_child + index, branch.start, branch.size
        child.depth, child.next_branch, child.seed = depth, 0, scrambled(seed, index)
        child.n_passed_over, child.least_share = GREEDY, 0.0
        child.weighted = weighted or branch.size > branch.n_known
        state.n_frames += 1
        if branch.size > branch.n_known:
            work.focus.takers[state.n_takers] = index
            state.n_takers += 1


@inline
def sides_of(rows: Rows, row: int) -> int:
    if len(rows.sides) == len(rows.labels):
        return wide(rows.sides[np.uint64(row)])
    return wide(rows.sides[np.uint64(row >> 2)]) >> (2 * row & 6) & 3


@inline
def _set_sides(rows: Rows, row: int, bits: int) -> None:
    if len(rows.sides) == len(rows.labels):
        rows.sides[np.uint64(row)] = bits
    else:
        at, shift = np.uint64(row >> 2), 2 * row & 6
        rows.sides[at] = rows.sides[at] & ~(3 << shift) | (bits & 3) << shift


@routine
def aim_cursors(focus: Focus, cursors: Array) -> None:
    """Point a cursor at each child's block: twice the position, plus 1 if it is to advance.

    So that dealing need not branch, a child that is not dealt is written after the parent's block.
    """
    state = focus.state[0]
    for index in range(state.n_branches):
        start = focus.branches[index].start
        cursors[index] = 2 * (state.start + state.size) if start == NOT_DEALT else 2 * start + 1


@inline
def advanced(cursor: int) -> int:
    return cursor + 2 * (cursor & 1)


@routine
def _deal_rows(work: Workspace, first_child: int, unknown: Array, cursors: Array) -> None:
    stack, state = work.stack, work.focus.state[0]
    aim_cursors(work.focus, cursors)
    for at in range(state.start, state.start + state.size):
        row = stack.rows[np.uint64(at)]
        index = work.rows.branch_of[row]
        side = 0
        if index != UNKNOWN:
            cursor = cursors[np.uint32(index)]
            to = np.uint64(cursor >> 1)
            stack.rows[to], stack.weights[to] = row, stack.weights[np.uint64(at)]
            cursors[np.uint32(index)] = advanced(cursor)
            side = (1 + index) * (cursor & 1)
        _set_sides(work.rows, wide(row), side)
    for index in work.focus.takers[: state.n_takers]:
        share, start = work.draft.nodes[first_child + index].share, cursors[index] >> 1
        for at in range(len(unknown)):
            row = stack.rows[start + at] = unknown[at]
            weight = portion(work.rows.weight_of[row], share, work.settings.grain)
            stack.weights[start + at] = weight
            _set_sides(work.rows, wide(row), sides_of(work.rows, wide(row)) | 1 + index)


@kernel
def split_top(work: Workspace, scratch: Scratch) -> bool:
    """Split the top node, or deal its next batch. Return whether lists remain to be dealt."""
    frame, state = top_frame(work), work.focus.state[0]
    node, is_new = work.draft.nodes[frame.node], frame.next_branch == 0
    feature = wide(node.feature)
    if is_new:
        feature = choose(work.settings, work.focus.candidates, frame.n_passed_over)
    if feature == NO_TEST:
        state.n_frames -= 1
        return False
    cut, ranks = work.focus.candidates[feature].cut, scratch.cursors[0]
    ranks = ranks[: _rank_rows(work, frame, feature, cut, ranks)]
    if is_new:
        if work.settings.categories == TWO_GROUPS and work.columns.about[feature].is_category:
            _mark_group(work, scratch, frame, cut, ranks)
        _add_children(work, frame.node, feature, ranks)
    else:  # only a branch per category needs batches
        n_branches = 0
        for rank in range(len(ranks)):
            ranks[rank], n_branches = n_branches, n_branches + (ranks[rank] >= 0)
    unknown = work.rows.set_aside[: _assign_rows(work, frame, ranks, is_new)]
    if is_new:
        _count_unknown(work, node, unknown)
    n_others = state.n_frames - 1
    _plan_batch(work, frame, len(unknown))
    if state.n_frames == n_others:
        return False
    _deal_rows(work, node.first_child, unknown, scratch.cursors[0])
    return len(work.stack.lists) > 0
