"""Bounds on the means of a test's branches, which keep a binary tree monotone.

A test of a monotone column steps the right way, and divides its node's bounds midway between its
branches. Every node's mean lies within its bounds, so the tree is monotone wherever it is pruned.
The mean of two classes is the second's share.
"""

from typing import NamedTuple

import numpy as np

from gaintree.kernel import inline, routine


class Bounds(NamedTuple):
    lowest: float = -np.inf
    highest: float = np.inf
    direction: int = 0
    """1 if the mean must be higher above the threshold, and -1 if lower."""


@inline
def margin(size: float) -> float:
    """Return more than rounding can move a mean between 0 and 1, in a node of that size."""
    return 2.0**-32 + size * 2.0**-46


@routine
def allows(
    bounds: Bounds, outcome_below: float, size_below: float, outcome: float, size: float
) -> bool:
    """Say whether a node with that outcome and size may send those parts of them below."""
    below, above = outcome_below / size_below, (outcome - outcome_below) / (size - size_below)
    if bounds.direction and (above - below) * bounds.direction <= 2 * margin(size):
        return False
    return bounds.lowest <= min(below, above) and max(below, above) <= bounds.highest
