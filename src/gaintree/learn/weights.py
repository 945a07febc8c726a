"""Row weights whose sums are exact.

Every weight is rounded to a multiple of one tiny power of two, the grain, chosen so that any sum
of weights fits a double exactly. Counts then do not depend on the order of addition, so neither
row order nor threads can change a tree. With a million rows the grain is 2⁻³¹.
"""

import math

import numpy as np

from gaintree.arrays import EPSILON, Floats
from gaintree.errors import DataError
from gaintree.kernel import inline

_STEPS = 2.0**52
MAX_TOTAL_WEIGHT = 2.0**50


def grain_for(total: float) -> float:
    return math.ldexp(1.0, math.frexp(total)[1] + 1) / _STEPS


def checked_grain(total: float) -> float:
    """Return the grain for a table's total weight, refusing one that cannot be counted."""
    if not EPSILON < total <= MAX_TOTAL_WEIGHT:
        raise DataError(
            f"The frequencies add up to {total:.3g}, which cannot be a number of rows. "
            "If they are relative, give them as weight, which rescales them."
        )
    return grain_for(total)


def on_grain(weights: Floats, grain: float) -> Floats:
    return np.maximum(np.rint(weights / grain), 1) * grain


@inline
def reaches(weight: float, least: float) -> bool:
    """Say whether a weight is at least `least`, within C4.5's tolerance."""
    return least - weight <= EPSILON


@inline
def portion(weight: float, share: float, grain: float) -> float:
    """Return the weight with which a row of unknown value enters a branch."""
    rounder = grain * _STEPS
    return max((weight * share + rounder) - rounder, grain)
