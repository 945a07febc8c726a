"""Counting the histogram columns at a node.

Rows are tallied for many columns in one pass. Each column's tallies then move to a table that has
only the values present, which leaves the tallies at zero for the next node.
"""

import numpy as np

from gaintree.arrays import Array, Record
from gaintree.kernel import inline, routine
from gaintree.learn.grow.workspace import Scratch, Workspace

# With more values than this, and than rows, it is quicker to find those present from the rows.
_FEW_VALUES = 24


@routine
def tally(work: Workspace, frame: Record, scratch: Scratch, first: int, stop: int) -> None:
    rows = work.stack.rows[frame.start : frame.start + frame.size]
    weights = work.stack.weights[frame.start : frame.start + frame.size]
    places, origin = work.columns.places[first:stop], work.columns.places[first]
    for at in range(len(rows)):
        codes, weight = work.rows.codes[rows[at]][first:stop], weights[at]
        tallies = scratch.tallies[work.rows.labels[rows[at]]]
        for index in range(len(codes)):
            tallies[np.uint64(places[index] - origin + codes[index])] += weight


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
