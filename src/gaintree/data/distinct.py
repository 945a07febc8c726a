"""Finding a numeric column's distinct values quickly when there are few."""

import numpy as np

from gaintree.kernel import Array, Floats, kernel, read_only

MISSING_BYTE = 255
_SLOT_BITS = 10


@kernel
def _code_by_hash(values: Floats, codes: Array, distinct: Floats, slots: Array) -> int:
    """Code values in order of first appearance; return how many there are, or -1 if too many."""
    found = 0
    for row in range(len(values)):
        value = values[row] + 0.0  # -0.0 becomes 0.0
        if value != value:
            codes[row] = MISSING_BYTE
            continue
        bits = np.float64(value).view(np.uint64)
        mixed = (bits ^ (bits >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15)
        slot = np.int64(mixed >> np.uint64(64 - _SLOT_BITS))
        while slots[slot] != MISSING_BYTE and distinct[slots[slot]] != value:
            slot = (slot + 1) & (len(slots) - 1)
        if slots[slot] == MISSING_BYTE:
            if found == len(distinct):
                return -1
            slots[slot], distinct[found] = found, value
            found += 1
        codes[row] = slots[slot]
    return found


def few_values(values: Floats, limit: int) -> tuple[Array, Floats] | None:
    """Return a byte per row and the unsorted values they stand for; None past `limit` values."""
    codes, distinct = np.empty(len(values), np.uint8), np.empty(limit)
    slots = np.full(1 << _SLOT_BITS, MISSING_BYTE, np.uint8)
    found = _code_by_hash(read_only(values), codes, distinct, slots)
    return None if found < 0 else (codes, distinct[:found])
