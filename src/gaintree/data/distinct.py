"""Finding a numeric column's distinct values quickly when there are few."""

from typing import NamedTuple

import numpy as np

from gaintree.arrays import Array, Floats, read_only
from gaintree.kernel import kernel

BYTE_VALUES = 256
_SLOT_BITS = 12
_FREE = -1


class Few(NamedTuple):
    codes: Array
    """A byte per row."""
    values: Floats
    """What the bytes stand for, unsorted. NaN counts as a value."""


@kernel
def _code_by_hash(words: Array, are_integers: bool, codes: Array, keys: Array, slots: Array) -> int:
    """Code values in order of first appearance; return how many there are, or -1 if too many."""
    found = 0
    for row in range(len(words)):
        word = np.int64(words[row])
        value = np.float64(word) if are_integers else word.view(np.float64) + 0.0  # not -0.0
        key = np.float64(value if value == value else np.nan).view(np.uint64)
        mixed = (key ^ (key >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15)
        slot = mixed >> np.uint64(64 - _SLOT_BITS)
        while slots[slot] == _FREE or keys[np.uint16(slots[slot])] != key:
            if slots[slot] != _FREE:
                slot = (slot + np.uint64(1)) & np.uint64(len(slots) - 1)
            elif found == len(keys):
                return -1
            else:
                slots[slot], keys[found] = found, key
                found += 1
        codes[row] = slots[slot]
    return found


def few_values(values: Array, limit: int) -> Few | None:
    """Return the values coded as bytes, or None if there are more than `limit` of them."""
    are_integers = values.dtype.kind in "ib"
    words = read_only(values.astype(np.int64 if are_integers else np.float64, copy=False))
    codes, keys = np.empty(len(values), np.uint8), np.empty(limit, np.uint64)
    slots = np.full(1 << _SLOT_BITS, _FREE, np.int16)
    found = _code_by_hash(words.view(np.int64), are_integers, codes, keys, slots)
    return None if found < 0 else Few(codes, keys[:found].view(np.float64))
