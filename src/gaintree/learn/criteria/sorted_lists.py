"""Sorting a column once, into the list that growing keeps in order from then on.

An entry of a list is one integer; rows whose value is missing have none:

    | row | class | 1 if the value differs from the previous entry's |
"""

from typing import NamedTuple

import numpy as np

from gaintree.arrays import Array, Floats
from gaintree.kernel import inline, kernel, wide

# Keys stay within the bit patterns of positive normal doubles, which NumPy sorts fastest.
_KEY_BITS = 62
_SMALLEST_NORMAL = 1 << 52
_UNKNOWN_KEY = (1 << _KEY_BITS) + _SMALLEST_NORMAL
_LARGEST = (1 << 63) - 1


class SortedList(NamedTuple):
    """One column's entries at one node."""

    entries: Array
    row_shift: int
    weight_of: Floats
    """By row, and negative for all but the node's first class. Unused while every weight is 1."""
    weighted: bool
    has_ties: bool


@inline
def label_at(column: SortedList, at: int) -> int:
    return int((column.entries[np.uint64(at)] & ((1 << column.row_shift) - 1)) >> 1)


@inline
def row_at(column: SortedList, at: int) -> int:
    return int(column.entries[np.uint64(at)] >> column.row_shift)


@inline
def signed_weight_at(column: SortedList, at: int) -> float:
    return float(column.weight_of[np.uint64(row_at(column, at))])


@inline
def weight_at(column: SortedList, at: int) -> float:
    return abs(signed_weight_at(column, at)) if column.weighted else 1.0


@inline
def starts_value(column: SortedList, at: int) -> int:
    return int(column.entries[np.uint64(at)] & 1)


def row_shift_for(n_classes: int) -> int:
    return 1 + (n_classes - 1).bit_length()


@inline
def _ordered_bits(value: float) -> int:
    bits = np.float64(value).view(np.int64)
    return wide(bits if bits >= 0 else -(bits & _LARGEST))


@kernel
def _pack_keys(
    values: Floats, labels: Array, row_shift: int, entry_bits: int, keys: Array
) -> tuple[int, bool]:
    """Write each known value's leading bits above its entry.

    Return how many there are, and whether those bits are the whole value.
    """
    lowest, highest, used_bits, n_known = _LARGEST, -_LARGEST, 0, 0
    # Neither loop branches, so both run in vector instructions.
    for row in range(len(values)):
        bits, is_known = _ordered_bits(values[row]), values[row] == values[row]
        lowest = min(lowest, bits if is_known else _LARGEST)
        highest = max(highest, bits if is_known else -_LARGEST)
        used_bits |= bits if is_known else 0
        n_known += is_known
    dropped = 1
    while ((highest >> dropped) - (lowest >> dropped)) >> (_KEY_BITS - entry_bits) > 0:
        dropped += 1
    for row in range(len(values)):
        leading = (_ordered_bits(values[row]) >> dropped) - (lowest >> dropped)
        entry = np.int64(row) << (row_shift - 1) | labels[row]
        key = (leading << entry_bits | entry) + _SMALLEST_NORMAL
        keys[row] = key if values[row] == values[row] else _UNKNOWN_KEY
    return n_known, used_bits & ((1 << dropped) - 1) == 0


@kernel
def _unpack_keys(
    keys: Array, values: Floats, row_shift: int, entry_bits: int, is_whole: bool, entries: Array
) -> bool:
    """Write the entries of sorted keys, ordering values whose leading bits tie.

    Return False if that would take longer than sorting the values themselves.
    """
    moves_left, previous = 8 * len(keys), -1
    for at in range(len(keys)):
        key = keys[at] - _SMALLEST_NORMAL
        entry, leading = (key & ((1 << entry_bits) - 1)) << 1, key >> entry_bits
        if leading != previous or is_whole:
            entries[at] = entry | (leading != previous)
            previous = leading
            continue
        value, place = values[entry >> row_shift], at
        while place and values[entries[place - 1] >> row_shift] > value:
            entries[place] = entries[place - 1]
            place -= 1
        entries[place] = entry | (place == 0 or values[entries[place - 1] >> row_shift] < value)
        moves_left -= at - place
        if moves_left < 0:
            return False
    return True


def sort_into(entries: Array, values: Floats, labels: Array, row_shift: int) -> int:
    """Fill `entries` with a column's list, and return its length."""
    entry_bits = len(values).bit_length() + row_shift - 1
    keys = np.empty(len(values), np.int64)
    n_known, is_whole = _pack_keys(values, labels, row_shift, entry_bits, keys)
    keys.view(np.float64).sort()
    if not _unpack_keys(keys[:n_known], values, row_shift, entry_bits, is_whole, entries):
        rows = np.argsort(values)[:n_known]
        keys = (rows << (row_shift - 1) | labels[rows]) + _SMALLEST_NORMAL
        _unpack_keys(keys, values, row_shift, entry_bits, False, entries)
    return n_known
