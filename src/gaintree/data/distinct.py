"""Finding a numeric column's distinct values quickly when there are few."""

from typing import NamedTuple

import numpy as np

from gaintree.arrays import Array, Floats, read_only
from gaintree.kernel import inline, kernel

BYTE_VALUES = 256
_SLOT_BITS = 12
_FREE = -1
_RUN = 64


class Few(NamedTuple):
    codes: Array
    """A byte per row."""
    values: Floats
    """What the bytes stand for, unsorted. NaN counts as a value."""


@inline
def _fill_keys(words: Array, are_integers: bool, keys: Array) -> bool:
    """Write each value's bits as a double, alike for equal values. Return whether any differ."""
    for at in range(len(words)):
        word = np.int64(words[at])
        value = np.float64(word) if are_integers else word.view(np.float64) + 0.0  # not -0.0
        keys[at] = np.float64(value if value == value else np.nan).view(np.uint64)
    differences = np.uint64(0)
    for at in range(len(words)):
        differences |= keys[at] ^ keys[0]
    return bool(differences)


@inline
def _slot_of(key: np.uint64, keys: Array, slots: Array) -> np.uint64:
    """Return the slot that has the key's code, or the free one that should get it."""
    mixed = (key ^ (key >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15)
    slot = mixed >> np.uint64(64 - _SLOT_BITS)
    while slots[slot] != _FREE and keys[np.uint16(slots[slot])] != key:
        slot = (slot + np.uint64(1)) & np.uint64(len(slots) - 1)
    return slot


@kernel
def _code_by_hash(
    words: Array, are_integers: bool, codes: Array, keys: Array, slots: Array, run_keys: Array
) -> int:
    """Code values in order of first appearance; return how many there are, or -1 if too many."""
    found = 0
    for start in range(0, len(words), _RUN):
        run, run_codes = words[start : start + _RUN], codes[start : start + _RUN]
        # Flags and counts of rare events repeat one value for long stretches.
        n_hashed = len(run) if _fill_keys(run, are_integers, run_keys) else 1
        for at in range(n_hashed):
            key = run_keys[at]
            slot = _slot_of(key, keys, slots)
            if slots[slot] == _FREE:
                if found == len(keys):
                    return -1
                slots[slot], keys[found] = found, key
                found += 1
            run_codes[at] = slots[slot]
        rest, code = run_codes[n_hashed:], run_codes[0]
        for at in range(len(rest)):
            rest[at] = code
    return found


def few_values(values: Array, limit: int) -> Few | None:
    """Return the values coded as bytes, or None if there are more than `limit` of them."""
    are_integers = values.dtype.kind in "ib"
    words = read_only(values.astype(np.int64 if are_integers else np.float64, copy=False))
    codes, keys = np.empty(len(values), np.uint8), np.empty(limit, np.uint64)
    slots = np.full(1 << _SLOT_BITS, _FREE, np.int16)
    found = _code_by_hash(
        words.view(np.int64), are_integers, codes, keys, slots, np.empty(_RUN, np.uint64)
    )
    return None if found < 0 else Few(codes, keys[:found].view(np.float64))
