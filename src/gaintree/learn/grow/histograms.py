"""Counting the histogram columns at a node.

Rows are tallied for many columns in one pass. Each column's tallies then move to a table that has
only the values present, which leaves the tallies at zero for the next node.

A large node also keeps its tallies. If one child takes most of its rows, that child inherits them,
less the rows that went elsewhere. Sums of weights are exact, so the result is the same.
"""

import numpy as np

from gaintree.arrays import Array, Floats, Record
from gaintree.kernel import inline, routine
from gaintree.learn.grow.children import UNKNOWN
from gaintree.learn.grow.workspace import Scratch, Workspace, least_rows_to_keep_tallies
from gaintree.learn.weights import portion

# With more values than this, and than rows, it is quicker to find those present from the rows.
_FEW_VALUES = 24


@inline
def tally_row(tallies: Floats, places: Array, codes: Array, amount: float) -> None:
    """Add an amount for each of a row's codes. The tallies start at the first of the places."""
    origin = places[0]
    for index in range(len(codes)):
        tallies[np.uint64(places[index] - origin + codes[index])] += amount


@inline
def _keeps_tallies(work: Workspace, frame: Record) -> bool:
    is_large = frame.size >= least_rows_to_keep_tallies(work.settings, work.columns)
    return bool(is_large and frame.level < len(work.stack.tallies))


@routine
def tally(
    work: Workspace, frame: Record, classes: Array, scratch: Scratch, first: int, stop: int
) -> None:
    rows = work.stack.rows[frame.start : frame.start + frame.size]
    weights = work.stack.weights[frame.start : frame.start + frame.size]
    places = work.columns.places[first:stop]
    for at in range(0 if frame.is_tallied else len(rows)):
        tallies = scratch.tallies[work.rows.labels[rows[at]]]
        tally_row(tallies, places, work.rows.codes[rows[at]][first:stop], weights[at])
    if not _keeps_tallies(work, frame):
        return
    for label in classes:
        kept = work.stack.tallies[frame.level, label][places[0] : work.columns.places[stop]]
        own = scratch.tallies[label][: len(kept)]
        source, target = (kept, own) if frame.is_tallied else (own, kept)
        for place in range(len(kept)):
            target[place] = source[place]


@routine
def inherit_tallies(work: Workspace, heir: Record, branch: int) -> None:
    """Give the child that takes over its parent's block its parent's tallies, if that is quicker.

    The parent's rows have their branches, and are still in that block.
    """
    stack, rows, places = work.stack, work.rows, work.columns.places
    size, share = work.current.state[0].size, work.draft.nodes[heir.node].share
    n_others = size - work.current.branches[branch].n_known
    if 2 * n_others > heir.size or not _keeps_tallies(work, heir):
        return
    tallies, heir.is_tallied = stack.tallies[heir.level], 1
    for at in range(heir.start, heir.start + size):
        row = stack.rows[np.uint64(at)]
        if rows.branch_of[row] != branch:
            weight = stack.weights[np.uint64(at)]
            if rows.branch_of[row] == UNKNOWN and share > 0:
                weight -= portion(weight, share, work.settings.grain)
            tally_row(tallies[rows.labels[row]], places, rows.codes[row], -weight)


@inline
def _list_values(work: Workspace, frame: Record, slot: int, scratch: Scratch) -> int:
    """List in order the codes that a node's rows have, and return how many there are."""
    marks, values, count = scratch.marks, scratch.values, 0
    for at in range(frame.start, frame.start + frame.size):
        code = np.int64(work.rows.codes[work.stack.rows[np.uint64(at)], np.uint64(slot)])
        marks[np.uint64(code >> 6)] |= 1 << (code & 63)
    for word in range(len(marks)):
        bits, marks[word] = marks[word], 0
        while bits:
            exponent = np.float64(np.float64(bits & -bits)).view(np.int64) >> 52 & 0x7FF
            values[np.uint64(count)] = 64 * word + exponent - 1023
            bits &= bits - 1
            count += 1
    return count


@routine
def gather(
    work: Workspace, frame: Record, classes: Array, scratch: Scratch, slot: int, first: int
) -> int:
    """Fill a row of the table for each value present, and return how many there are.

    `scratch.values` gets their codes. `first` is the first of the slots tallied together.
    """
    n_values = work.columns.about[work.columns.histogram_features[slot]].n_values
    place, values = work.columns.places[slot] - work.columns.places[first], scratch.values
    is_sparse, kept = n_values > max(_FEW_VALUES, frame.size), np.uint64(0)
    for at in range(_list_values(work, frame, slot, scratch) if is_sparse else n_values + 1):
        value, weight = values[at] if is_sparse else at, 0.0
        for label in classes:
            count = scratch.table[kept, label] = scratch.tallies[label, np.uint64(place + value)]
            scratch.tallies[label, np.uint64(place + value)] = 0.0
            weight += count
        values[kept] = value
        # A boolean is added, so that the loop does not branch.
        kept += np.uint64((weight > 0) & (value < n_values))
    return np.int64(kept)  # type: ignore[return-value]
