"""The last stage of splitting a node: dealing its sorted lists to its children, in order."""

import numpy as np

from gaintree.arrays import Array
from gaintree.kernel import inline, kernel, routine, wide
from gaintree.learn.criteria.sorted_lists import SortedList
from gaintree.learn.grow.apply_split import NOT_DEALT, UNKNOWN, advanced, aim_cursors, sides_of
from gaintree.learn.grow.best_split import share_of_slots
from gaintree.learn.grow.workspace import Focus, Rows, Scratch, Workspace, sorted_list

_NO_TIES = -2


@routine
def _deal_to_two(
    column: SortedList, rows: Rows, focus: Focus, positions: Array, ends: Array
) -> None:
    """Deal without branching: write each entry to both children, advance those it belongs to."""
    # A child that is not dealt is written over the parent's length, which has been read.
    nowhere = focus.state[0].start + focus.state[0].size
    left = np.uint64(nowhere if focus.branches[0].start == NOT_DEALT else focus.branches[0].start)
    right = np.uint64(nowhere if focus.branches[1].start == NOT_DEALT else focus.branches[1].start)
    # A bit per child: whether the value has changed since that child's last entry.
    changed = 3
    for entry in column.entries:
        side = sides_of(rows, wide(entry >> column.row_shift))
        changed |= -(entry & 1) & 3
        # The compiler makes two loops of this, and the one for no ties is a third quicker.
        positions[left] = entry | changed & 1 if column.has_ties else entry
        positions[right] = entry | changed >> 1 if column.has_ties else entry
        left += np.uint64(side & 1)
        right += np.uint64(side >> 1)
        changed &= ~side
    ends[0], ends[1] = left, right


@inline
def _append(positions: Array, cursors: Array, branch: int, entry: int, value: int) -> None:
    own = np.uint32(branch)
    to = cursors[0, own]
    cursors[0, own] = advanced(to)
    if value != _NO_TIES:
        entry, cursors[1, own] = entry | (cursors[1, own] != value), value
    positions[np.uint64(to >> 1)] = entry


@inline
def _deal_entries(
    column: SortedList,
    branch_of: Array,
    takers: Array,
    positions: Array,
    cursors: Array,
    ties: bool,
) -> None:
    n_values = 0
    for entry in column.entries:
        n_values += entry & 1
        value = n_values if ties else _NO_TIES
        branch = wide(branch_of[np.uint64(entry >> column.row_shift)])
        if branch == UNKNOWN:
            for taker in takers:
                _append(positions, cursors, taker, wide(entry), value)
        else:
            _append(positions, cursors, branch, wide(entry), value)


@routine
def _deal_to_many(
    column: SortedList, branch_of: Array, focus: Focus, positions: Array, cursors: Array
) -> None:
    state = focus.state[0]
    aim_cursors(focus, cursors[0])
    for branch in range(state.n_branches):
        cursors[1, branch] = -1
    takers = focus.takers[: state.n_takers]
    if column.has_ties:  # a constant argument makes the compiler write a loop for each case
        _deal_entries(column, branch_of, takers, positions, cursors, True)
    else:
        _deal_entries(column, branch_of, takers, positions, cursors, False)
    positions[state.start + state.size] = len(column.entries)  # a later batch needs it again
    for branch in range(state.n_branches):
        cursors[0, branch] >>= 1


@kernel
def deal_lists(work: Workspace, scratch: Scratch, part: int, n_parts: int) -> None:
    """Deal one of `n_parts` shares of the lists of the node just split."""
    focus, state = work.focus, work.focus.state[0]
    first, stop = share_of_slots(len(work.stack.lists), part, n_parts)
    for slot in range(first, stop):
        column = sorted_list(work, slot, state.start, state.size, False)
        positions, ends = work.stack.lists[slot], scratch.cursors[0]
        if state.n_branches == 2:
            _deal_to_two(column, work.rows, focus, positions, ends)
        else:
            _deal_to_many(column, work.rows.branch_of, focus, positions, scratch.cursors)
        for index in range(state.n_branches):
            branch = focus.branches[index]
            if branch.start != NOT_DEALT:
                positions[branch.start + branch.size] = ends[index] - branch.start
