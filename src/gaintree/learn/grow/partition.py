"""The last stage of splitting a node: partitioning its sorted lists among its children."""

import numpy as np

from gaintree.arrays import Array
from gaintree.kernel import inline, kernel, routine, wide
from gaintree.learn.criteria.sorted_lists import SortedList
from gaintree.learn.grow.apply_split import NO_BLOCK, advanced, aim_cursors
from gaintree.learn.grow.best_split import share_of_slots
from gaintree.learn.grow.children import UNKNOWN
from gaintree.learn.grow.workspace import CurrentSplit, Scratch, Workspace, sorted_list

_NO_TIES = -2


@routine
def _partition_in_two(
    column: SortedList, sides: Array, current: CurrentSplit, positions: Array, cursors: Array
) -> None:
    """So as not to branch, write each entry to both children, and advance those it belongs to."""
    # A child without a block is written over the parent's length, which has been read.
    nowhere = current.state[0].start + current.state[0].size
    left = np.uint64(
        nowhere if current.branches[0].start == NO_BLOCK else current.branches[0].start
    )
    right = np.uint64(
        nowhere if current.branches[1].start == NO_BLOCK else current.branches[1].start
    )
    # A bit per child: whether the value has changed since that child's last entry.
    changed = 3
    for entry in column.entries:
        side = wide(sides[np.uint64(entry >> column.row_shift)])
        changed |= -(entry & 1) & 3
        # The compiler makes two loops of this, and the one for no ties is a third quicker.
        positions[left] = entry | changed & 1 if column.has_ties else entry
        positions[right] = entry | changed >> 1 if column.has_ties else entry
        left += np.uint64(side & 1)
        right += np.uint64(side >> 1)
        changed &= ~side
    cursors[0].position, cursors[1].position = 2 * wide(left), 2 * wide(right)


@inline
def _append(positions: Array, cursors: Array, branch: int, entry: int, value: int) -> None:
    cursor = cursors[np.uint32(branch)]
    to = cursor.position
    cursor.position = advanced(to)
    if value != _NO_TIES:
        entry, cursor.last_value = entry | (cursor.last_value != value), value
    positions[np.uint64(to >> 1)] = entry


@inline
def _partition_entries(
    column: SortedList,
    branch_of: Array,
    sharing_branches: Array,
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
            for sharing in sharing_branches:
                _append(positions, cursors, sharing, wide(entry), value)
        else:
            _append(positions, cursors, branch, wide(entry), value)


@routine
def _partition_in_many(
    column: SortedList, branch_of: Array, current: CurrentSplit, positions: Array, cursors: Array
) -> None:
    state = current.state[0]
    aim_cursors(current, cursors)
    for branch in range(state.n_branches):
        cursors[branch].last_value = -1
    sharing_branches = current.sharing_branches[: state.n_sharing]
    if column.has_ties:  # a constant argument makes the compiler write a loop for each case
        _partition_entries(column, branch_of, sharing_branches, positions, cursors, True)
    else:
        _partition_entries(column, branch_of, sharing_branches, positions, cursors, False)
    positions[state.start + state.size] = len(column.entries)  # a later batch needs it again


@kernel
def partition_lists(work: Workspace, scratch: Scratch, part: int, n_parts: int) -> None:
    """Partition one of `n_parts` shares of the lists of the node just split."""
    current, state = work.current, work.current.state[0]
    first, stop = share_of_slots(len(work.stack.lists), part, n_parts)
    for slot in range(first, stop):
        column = sorted_list(work, slot, state.start, state.size, False)
        positions, cursors = work.stack.lists[slot], scratch.cursors
        if state.n_branches == 2:
            _partition_in_two(column, work.rows.sides, current, positions, cursors)
        else:
            _partition_in_many(column, work.rows.branch_of, current, positions, cursors)
        for index in range(state.n_branches):
            branch = current.branches[index]
            if branch.start != NO_BLOCK:
                positions[branch.start + branch.size] = (
                    cursors[index].position >> 1
                ) - branch.start
