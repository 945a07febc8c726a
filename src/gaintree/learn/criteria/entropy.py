"""Entropy as a criterion: the impurity, the gain of a test, and two bounds on that gain.

Impurity is kept in bits for the whole node (entropy times weight), which needs no division until
the end. Another criterion needs its own form of all that the searches import from here. Above
all, `may_gain` and `least_added_entropy` hold for entropy only, and would skip its winning cuts.
"""

import math

import numpy as np

from gaintree.arrays import EPSILON, Floats, Record
from gaintree.kernel import inline, kernel, routine
from gaintree.learn.criteria.candidates import (
    ADMISSIBLE,
    INVERSE_TOTAL,
    LEFT,
    NOT_WORTH_A_THRESHOLD,
    TOO_MANY_GAPS,
    TOTAL,
    Parent,
    weigh,
)
from gaintree.learn.settings import GrowthSettings

_ROOT_OF_HALF = int(np.float64(math.sqrt(0.5)).view(np.int64))
_LOG2_E = 1 / math.log(2)
_MANY_GAPS = 1 / 3


@inline
def _exponent_and_mantissa(x: float) -> tuple[float, float]:
    """Return the parts of a positive number, with the mantissa between √½ and √2."""
    bits = np.float64(x).view(np.int64)
    exponent = (bits - _ROOT_OF_HALF) >> 52
    return float(exponent), float(np.int64(bits - (exponent << 52)).view(np.float64))


@inline
def log2_or_more(x: float) -> float:
    """Exceed the logarithm by at most a thousandth, with no division."""
    exponent, mantissa = _exponent_and_mantissa(x)
    t = mantissa - 1  # the series for ln(1 + t) is too high after each odd power
    square = t * t
    return exponent + _LOG2_E * (t + square * (t * (1 / 3) - 0.5 + square * (t * 0.2 - 0.25)))


@inline
def log2(x: float) -> float:
    """Return a positive number's logarithm to 14 places, sooner than a library call would."""
    exponent, mantissa = _exponent_and_mantissa(x)
    odd = (mantissa - 1) / (mantissa + 1)  # ln m = 2 (odd + odd³/3 + odd⁵/5 + ...)
    square = odd * odd
    fourth = square * square
    low = 1 + square * (1 / 3) + fourth * (1 / 5 + square * (1 / 7))
    high = 1 / 9 + square * (1 / 11) + fourth * (1 / 13 + square * (1 / 15))
    return exponent + odd * (2 * _LOG2_E) * (low + fourth * fourth * high)


@inline
def plain_xlogx(x: float) -> float:
    """A loop of these runs in vector instructions, which one of `xlogx` cannot."""
    return x * log2(x) if x > EPSILON else 0.0


@routine
def _computed_xlogx(x: float) -> float:
    return plain_xlogx(x)


@kernel
def fill_logs(logs: Floats) -> None:
    for count in range(len(logs)):
        logs[count] = _computed_xlogx(float(count))


@inline
def xlogx(logs: Floats, x: float) -> float:
    whole = np.int64(x)
    if np.uint64(whole) < np.uint64(len(logs)) and whole == x:
        return float(logs[np.uint64(whole)])
    return _computed_xlogx(x)


@inline
def two_way_terms(logs: Floats, part: float, whole: float) -> float:
    """Return x·log₂x summed over a part and the rest.

    The entropy after a cut is these terms for the weight, less these terms for each class.
    """
    return xlogx(logs, part) + xlogx(logs, whole - part)


@routine
def weighted_entropy(parent: Parent, counts: Floats) -> float:
    """Return the entropy of class counts, times their weight."""
    weight = terms = 0.0
    for label in parent.classes:
        weight += counts[label]
        terms += xlogx(parent.logs, counts[label])
    return xlogx(parent.logs, weight) - terms


@routine
def entropy_of_rest(parent: Parent, total: Floats, part: Floats) -> float:
    weight = terms = 0.0
    for label in parent.classes:
        weight += total[label] - part[label]
        terms += xlogx(parent.logs, total[label] - part[label])
    return xlogx(parent.logs, weight) - terms


@inline
def threshold_cost(settings: GrowthSettings, n_cuts: int) -> float:
    """Return the bits charged for picking one of `n_cuts` thresholds (Quinlan 1996)."""
    return settings.threshold_charge * math.log2(n_cuts)


@routine
def rate_test(parent: Parent, bits: float, branch_terms: float, known: float, out: Record) -> None:
    """Record a test that gains `bits`. `branch_terms` sums x·log₂x over its branch weights."""
    weight = parent.weight
    # The rows of unknown value count as one more branch.
    information = xlogx(parent.logs, weight) - branch_terms - xlogx(parent.logs, weight - known)
    out.gain = bits / weight if abs(bits) * known >= EPSILON * weight else 0.0
    out.split_info = information / weight
    out.gain_ratio = out.gain / out.split_info if information >= EPSILON else 0.0
    out.verdict = ADMISSIBLE
    # A test copies the rows that lack its value into every branch. If useless tests did that to
    # many, each row would reach most of the leaves, and work would grow with the rows squared.
    has_many_gaps = weight - known > _MANY_GAPS * weight + EPSILON
    if parent.settings.takes_useless_tests and has_many_gaps and bits < log2(weight) - EPSILON:
        out.verdict = TOO_MANY_GAPS


@inline
def rate_two_way(parent: Parent, bits: float, left: float, known: float, out: Record) -> None:
    rate_test(parent, bits, two_way_terms(parent.logs, left, known), known, out)


@routine
def rate_threshold(parent: Parent, bits: float, left: float, known: float, out: Record) -> None:
    """Record the best of `out.n_cuts` cuts, which has `left` of the known weight below it."""
    cost = threshold_cost(parent.settings, out.n_cuts)
    rate_two_way(parent, bits - cost, left, known, out)
    out.penalty = cost / parent.weight
    if not parent.settings.takes_useless_tests and out.gain <= EPSILON:
        out.verdict = NOT_WORTH_A_THRESHOLD


@inline
def may_gain(
    parent: Parent, per_class: Floats, left_weight: float, known: float, bits: float
) -> bool:
    """Say whether a cut could gain that much. Pearson's χ² bounds it, and needs no logarithm."""
    share, squares = left_weight / known, 0.0
    for label in parent.classes:
        excess = per_class[LEFT, label] - share * per_class[TOTAL, label]
        squares += excess**2 * per_class[INVERSE_TOTAL, label]
    return squares >= bits * math.log(2.0) * share * (1 - share)


@inline
def least_added_entropy(parent: Parent, below: Floats, above: Floats, total: Floats) -> float:
    """Return a lower bound on what a block's rows add to the two sides, wherever it is cut.

    A row adds at least -log₂ p to the side it joins, p being its class's final share there, and
    p is highest if the block's rows of that class, and no others, join that side.
    """
    left, right = weigh(parent, below), weigh(parent, total) - weigh(parent, above)
    bits = 0.0
    for label in parent.classes:
        inside = above[label] - below[label]
        # The grain keeps an absent class from dividing by zero, which is quicker than a branch.
        some = max(inside, parent.settings.grain)
        on_left = (below[label] + some) / (left + some)
        on_right = (total[label] - above[label] + some) / (right + some)
        bits -= inside * log2_or_more(max(on_left, on_right))
    return bits
