"""The middle stage of splitting a node: choosing its test, and moving its rows to its children.

A row of unknown value is copied into every branch, so thousands of branches could hold many times
their parent's rows. Children therefore get their rows in batches no larger than the parent, which
stays on the stack until the last.
"""

import numpy as np

from gaintree.arrays import Array, Floats, Record
from gaintree.kernel import inline, kernel, routine, wide
from gaintree.learn.criteria.choice import NO_TEST, choose
from gaintree.learn.criteria.sorted_lists import row_at, starts_value
from gaintree.learn.criteria.stopping import stop_reason
from gaintree.learn.draft import set_shares
from gaintree.learn.grow.best_split import top_frame
from gaintree.learn.grow.children import ABSENT, UNKNOWN, add_children, give_each_a_branch
from gaintree.learn.grow.early_pruning import is_sure_leaf, prunes_early_below
from gaintree.learn.grow.histograms import inherit_tallies
from gaintree.learn.grow.workspace import CurrentSplit, Scratch, Workspace, sorted_list
from gaintree.learn.weights import portion

NO_BLOCK = -1
_LANES = 4  # a power of two


@routine
def rank_rows(work: Workspace, frame: Record, feature: int, cut: int, ranks: Array) -> int:
    """Put each row on the branch of its rank, as if each had one; return the number of ranks.

    `assign_rows` renumbers those branches, once it is known which the test really has.
    """
    about, branch_of = work.columns.about[feature], work.rows.branch_of
    rows = work.stack.rows[frame.start : frame.start + frame.size]
    if not about.is_sorted:
        slot, missing, is_category = np.uint32(about.slot), about.n_values, about.is_category
        n_ranks = about.n_values if is_category else 2
        for rank in range(n_ranks):
            ranks[rank].row = ABSENT
        for row in rows:
            code = work.rows.codes[row, slot]
            if code == missing:
                branch_of[row] = UNKNOWN
            else:
                branch_of[row] = rank = wide(code if is_category else code >= cut)
                ranks[np.uint64(rank)].row = row
        return int(n_ranks)
    column = sorted_list(work, wide(about.slot), frame.start, frame.size, False)
    if len(column.entries) < len(rows):
        for row in rows:
            branch_of[row] = UNKNOWN
    rank, is_category = -1, about.is_category
    for at in range(len(column.entries)):
        rank = rank + starts_value(column, at) if is_category else wide(at >= cut)
        ranks[np.uint64(rank)].row = row = row_at(column, at)
        branch_of[np.uint64(row)] = rank
    return int(rank + 1)


@routine
def assign_rows(work: Workspace, frame: Record, ranks: Array, table: Floats, is_new: bool) -> int:
    """Give each row its branch, counting it there if the children are new.

    Rows of unknown value are set aside; return how many there are. `table` is scratch space.
    """
    node, branches = work.draft.nodes[frame.node], work.current.branches
    classes = work.current.classes[: work.current.state[0].n_classes]
    rows = work.stack.rows[frame.start : frame.start + frame.size]
    weights = work.stack.weights[frame.start : frame.start + frame.size]
    # Rows in turn add to several counters, because additions to one wait for each other.
    n_lanes = _LANES if _LANES * node.n_children <= min(len(table), len(rows) // 16) else 1
    for branch in range(node.n_children):
        branches[branch].n_known = 0
    for lane in range(n_lanes * node.n_children):
        for label in classes:
            table[lane, label] = 0.0
    n_unknown = 0
    for at in range(len(rows)):
        row = rows[at]
        rank = work.rows.branch_of[row]
        if rank == UNKNOWN:
            work.rows.set_aside[n_unknown], work.rows.weight_of[row] = row, weights[at]
            n_unknown += 1
            continue
        work.rows.branch_of[row] = taken = np.uint32(ranks[np.uint32(rank)].branch)
        branches[taken].n_known += 1
        own_lane = np.uint64(taken * n_lanes + (at & (n_lanes - 1)))
        table[own_lane, work.rows.labels[row]] += weights[at]
    for branch in range(node.n_children if is_new else 0):
        for lane in range(branch * n_lanes, (branch + 1) * n_lanes):
            for label in classes:
                work.draft.counts[node.first_child + branch, label] += table[lane, label]
    return n_unknown


@routine
def _count_unknown(work: Workspace, index: int, unknown: Array) -> None:
    draft, node = work.draft, work.draft.nodes[index]
    set_shares(draft, index)
    for child in range(node.first_child, node.first_child + node.n_children):
        share = draft.nodes[child].share
        if share > 0:
            for row in unknown:
                weight = portion(work.rows.weight_of[row], share, work.settings.grain)
                draft.counts[child, work.rows.labels[row]] += weight


@routine
def _plan_batch(work: Workspace, frame: Record, n_unknown: int) -> int:
    """Find blocks for the next children that are worth splitting, and put them on the stack.

    Return the branch that takes over its parent's block and frame, or -1.
    """
    draft, state, branches = work.draft, work.current.state[0], work.current.branches
    node = draft.nodes[frame.node]
    first_child, depth, weighted = node.first_child, frame.depth + 1, frame.weighted
    level = frame.level
    prunes_early = work.settings.prunes_early and prunes_early_below(
        draft, work.pessimism, frame.node, frame.prunes_early != 0
    )
    first, stop, largest, total = frame.next_branch, node.n_children, -1, 0
    for index in range(node.n_children):
        branch = branches[index]
        branch.start, branch.size = NO_BLOCK, 0
        counts = draft.counts[first_child + index]
        if index < first or (prunes_early and is_sure_leaf(work.pessimism, counts)):
            continue
        if not stop_reason(work.settings, counts, depth):
            has_share = draft.nodes[first_child + index].share > 0
            branch.size = branch.n_known + (n_unknown if has_share else 0)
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
    free, state.n_sharing = state.start + state.size + 1, 0
    for turn in range(first - 1, stop):
        index = largest if turn < first else turn
        if index < 0 or turn == largest or branches[index].size == 0:
            continue
        branch, child = branches[index], work.stack.frames[state.n_frames]
        branch.start = state.start if index == largest else free
        free = max(free, branch.start + branch.size + 1)
        child.node, child.start, child.size = first_child + index, branch.start, branch.size
        child.depth, child.next_branch, child.prunes_early = depth, 0, prunes_early
        child.level, child.is_tallied = level + (index != largest), 0
        child.weighted = weighted or branch.size > branch.n_known
        state.n_frames += 1
        if branch.size > branch.n_known:
            work.current.sharing_branches[state.n_sharing] = index
            state.n_sharing += 1
    return largest


@routine
def aim_cursors(current: CurrentSplit, cursors: Array) -> None:
    """Point a cursor at each child's block.

    So that no loop need branch, a child without a block is written after the parent's block.
    """
    state = current.state[0]
    for index in range(state.n_branches):
        start = current.branches[index].start
        cursors[index].position = (
            2 * (state.start + state.size) if start == NO_BLOCK else 2 * start + 1
        )


@inline
def advanced(cursor: int) -> int:
    return cursor + 2 * (cursor & 1)


@routine
def _partition_rows(work: Workspace, first_child: int, unknown: Array, cursors: Array) -> None:
    stack, state = work.stack, work.current.state[0]
    aim_cursors(work.current, cursors)
    for at in range(state.start, state.start + state.size):
        row = stack.rows[np.uint64(at)]
        index = work.rows.branch_of[row]
        side = 0
        if index != UNKNOWN:
            cursor = cursors[np.uint32(index)].position
            to = np.uint64(cursor >> 1)
            stack.rows[to], stack.weights[to] = row, stack.weights[np.uint64(at)]
            cursors[np.uint32(index)].position = advanced(cursor)
            side = (1 + index) * (cursor & 1) & 3  # 0 for a child without a block
        work.rows.sides[row] = side
    for index in work.current.sharing_branches[: state.n_sharing]:
        share, start = work.draft.nodes[first_child + index].share, cursors[index].position >> 1
        for at in range(len(unknown)):
            row = stack.rows[start + at] = unknown[at]
            weight = portion(work.rows.weight_of[row], share, work.settings.grain)
            stack.weights[start + at] = weight
            work.rows.sides[row] |= (1 + index) & 3


@inline
def hand_down(work: Workspace, scratch: Scratch, frame: Record, unknown: Array) -> bool:
    """Move the assigned rows to the next children. Return whether the lists must follow."""
    state, first_child = work.current.state[0], work.draft.nodes[frame.node].first_child
    n_others = state.n_frames - 1
    largest = _plan_batch(work, frame, len(unknown))
    if state.n_frames == n_others:
        return False
    if largest >= 0:
        inherit_tallies(work, frame, largest)
    _partition_rows(work, first_child, unknown, scratch.cursors)
    return len(work.stack.lists) > 0


@kernel
def split_top(work: Workspace, scratch: Scratch) -> bool:
    """Split the top node, or fill its next batch. Return whether its lists must be partitioned."""
    frame, state = top_frame(work), work.current.state[0]
    node, is_new = work.draft.nodes[frame.node], frame.next_branch == 0
    feature = wide(node.feature)
    if is_new:
        feature = choose(work.settings, work.current.candidates)
    if feature == NO_TEST:
        state.n_frames -= 1
        return False
    candidate, how = work.current.candidates[feature], work.settings.categories
    ranks = scratch.ranks[: rank_rows(work, frame, feature, candidate.cut, scratch.ranks)]
    if is_new:
        is_category = work.columns.about[feature].is_category != 0
        node.feature, node.below, node.above = feature, candidate.below, candidate.above
        add_children(
            work.draft, frame.node, ranks, work.rows.origin, is_category, how, candidate.cut
        )
    else:  # only a branch per category needs batches
        give_each_a_branch(ranks)
    unknown = work.rows.set_aside[: assign_rows(work, frame, ranks, scratch.table, is_new)]
    if is_new:
        _count_unknown(work, frame.node, unknown)
    return hand_down(work, scratch, frame, unknown)
