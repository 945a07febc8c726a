"""Finding quickly which of some sorted edges each number lies between."""

import numpy as np

from gaintree.arrays import Array, Floats, read_only
from gaintree.kernel import kernel

_ROWS_TOGETHER = 256


@kernel
def _rank(numbers: Floats, edges: Floats, gap_rank: int, ranks: Array) -> None:
    """Count the edges below each number. Many searches take a step in turn, without branching."""
    for start in range(0, len(numbers), _ROWS_TOGETHER):
        own, found = numbers[start : start + _ROWS_TOGETHER], ranks[start : start + _ROWS_TOGETHER]
        for at in range(len(own)):
            found[at] = 0
        step = len(edges) >> 1
        while step:
            for at in range(len(own)):
                found[at] += step * (edges[np.uint64(found[at] + step - 1)] < own[at])
            step >>= 1
        for at in range(len(own)):
            found[at] = found[at] if own[at] == own[at] else gap_rank


def ranks_among(numbers: Floats, edges: Floats, gap_rank: int) -> Array:
    """Return how many of the sorted `edges` lie below each number, or `gap_rank` for NaN."""
    padded = np.full(1 << len(edges).bit_length(), np.inf)
    padded[: len(edges)] = edges
    ranks = np.empty(len(numbers), np.uint32)
    _rank(read_only(numbers), padded, gap_rank, ranks)
    return ranks
