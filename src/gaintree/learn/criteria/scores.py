"""From count tables to gains, gain ratios and the choice of a test.

A count table has a row per value of an attribute and a column per class. Sums are kept in bits
for the whole node (entropy times weight), which needs no division until the end.
"""

import math
from typing import NamedTuple

import numpy as np

from gaintree.arrays import EPSILON, Array, Floats, Record
from gaintree.kernel import inline, kernel, routine
from gaintree.learn.settings import ONE_AGAINST_REST, GrowthSettings

ADMISSIBLE, TOO_FEW_CASES, NOT_WORTH_A_THRESHOLD, BELOW_AVERAGE, PASSED_OVER = range(5)
PURE, TOO_DEEP, NEARLY_PURE, TOO_SMALL = 1, 2, 3, 4
NO_TEST = -1
GREEDY = -1
"""As `n_passed_over`: take the best test, if it gains anything."""

_ROOT_OF_HALF = int(np.float64(math.sqrt(0.5)).view(np.int64))
_TWICE_LOG2_E = 2 / math.log(2)

CANDIDATE = np.dtype(
    [
        ("verdict", "i8"),
        ("gain", "f8"),  # after any penalty
        ("split_info", "f8"),
        ("gain_ratio", "f8"),
        ("penalty", "f8"),
        ("n_cuts", "i8"),
        ("cut", "i8"),  # the first value above the threshold, or the one category tested
        (
            "below",
            "i8",
        ),  # rows that hold the values on either side of the threshold, or that category
        ("above", "i8"),
        ("many_valued", "i8"),
    ]
)
"""An attribute's best test at one node."""


class Parent(NamedTuple):
    """The node whose tests are being scored."""

    weight: float
    least: float
    """The weight that each side of a two-way test must hold."""
    classes: Array
    """Those present. Loops over a table's columns visit only these."""
    logs: Floats
    """x·log₂x for small whole numbers."""
    settings: GrowthSettings


@inline
def log2(x: float) -> float:
    """Return a positive number's logarithm to 14 places, sooner than a library call would."""
    bits = np.float64(x).view(np.int64)
    exponent = (bits - _ROOT_OF_HALF) >> 52
    mantissa = np.int64(bits - (exponent << 52)).view(np.float64)
    odd = (mantissa - 1) / (mantissa + 1)  # ln m = 2 (odd + odd³/3 + odd⁵/5 + ...)
    square = odd * odd
    fourth = square * square
    low = 1 + square * (1 / 3) + fourth * (1 / 5 + square * (1 / 7))
    high = 1 / 9 + square * (1 / 11) + fourth * (1 / 13 + square * (1 / 15))
    return float(exponent + odd * _TWICE_LOG2_E * (low + fourth * fourth * high))


@routine
def _computed_xlogx(x: float) -> float:
    return x * log2(x) if x > EPSILON else 0.0


@kernel
def fill_logs(logs: Floats) -> None:
    for count in range(len(logs)):
        logs[count] = _computed_xlogx(float(count))


@inline
def xlogx(logs: Floats, x: float) -> float:
    whole = np.int64(x)
    if whole == x and np.uint64(whole) < np.uint64(len(logs)):
        return float(logs[np.uint64(whole)])
    return _computed_xlogx(x)


@inline
def weigh(parent: Parent, counts: Floats) -> float:
    weight = 0.0
    for label in parent.classes:
        weight += counts[label]
    return weight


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
def reaches(weight: float, least: float) -> bool:
    return least - weight <= EPSILON


@kernel
def stop_reason(settings: GrowthSettings, counts: Floats, depth: int) -> int:
    """Return why a node is a leaf without being scored, or 0 if it is to be scored."""
    weight = majority = 0.0
    for count in counts:
        weight += count
        majority = max(majority, count)
    if weight - majority < EPSILON:
        return PURE
    if depth >= settings.max_depth:
        return TOO_DEEP
    if not reaches(weight - majority, settings.least_errors):
        return NEARLY_PURE
    return 0 if reaches(weight, 2 * settings.min_cases) else TOO_SMALL


@inline
def least_side(parent: Parent, known: float) -> float:
    """Return the weight that each side of a threshold must hold."""
    if not parent.settings.scales_least_side:
        return parent.least
    return max(parent.least, min(0.1 * known / parent.settings.n_classes, 25.0))


@inline
def opening_bid(parent: Parent) -> float:
    """Return the bits that a cut must beat."""
    return -parent.weight if parent.settings.takes_useless_tests else 0.0


@inline
def threshold_cost(settings: GrowthSettings, n_cuts: int) -> float:
    """Return the bits charged for picking one of `n_cuts` thresholds (Quinlan 1996)."""
    return settings.threshold_charge * math.log2(n_cuts)


@routine
def _rate(parent: Parent, bits: float, branch_terms: float, known: float, out: Record) -> None:
    """Record a test that gains `bits`. `branch_terms` sums x·log₂x over its branch weights."""
    weight = parent.weight
    # The rows of unknown value count as one more branch.
    information = xlogx(parent.logs, weight) - branch_terms - xlogx(parent.logs, weight - known)
    out.gain = bits / weight if abs(bits) * known >= EPSILON * weight else 0.0
    out.split_info = information / weight
    out.gain_ratio = out.gain / out.split_info if information >= EPSILON else 0.0
    out.verdict = ADMISSIBLE


@inline
def rate_two_way(parent: Parent, bits: float, left: float, known: float, out: Record) -> None:
    _rate(parent, bits, xlogx(parent.logs, left) + xlogx(parent.logs, known - left), known, out)


@routine
def rate_threshold(parent: Parent, bits: float, left: float, known: float, out: Record) -> None:
    """Record the best of `out.n_cuts` cuts, which has `left` of the known weight below it."""
    cost = threshold_cost(parent.settings, out.n_cuts)
    rate_two_way(parent, bits - cost, left, known, out)
    out.penalty = cost / parent.weight
    if not parent.settings.takes_useless_tests and out.gain <= EPSILON:
        out.verdict = NOT_WORTH_A_THRESHOLD


@inline
def reset(out: Record) -> None:
    out.verdict, out.n_cuts, out.cut, out.below, out.above = TOO_FEW_CASES, 0, -1, -1, -1
    out.gain = out.split_info = out.gain_ratio = out.penalty = 0.0


@inline
def add_up(parent: Parent, table: Floats, total: Floats) -> float:
    for label in parent.classes:
        count = 0.0
        for value in range(len(table)):
            count += table[value, label]
        total[label] = count
    return weigh(parent, total)


@inline
def _may_gain(parent: Parent, spare: Floats, left_weight: float, known: float, bits: float) -> bool:
    """Say whether a cut could gain that much. Pearson's χ² bounds it, and needs no logarithm."""
    share, squares = left_weight / known, 0.0
    for label in parent.classes:
        squares += (spare[1, label] - share * spare[0, label]) ** 2 * spare[2, label]
    return squares >= bits * math.log(2.0) * share * (1 - share)


@routine
def score_thresholds(parent: Parent, table: Floats, spare: Floats, out: Record) -> None:
    """Score the cuts between a table's rows, none of them empty.

    `out.below` and `out.above` are left as its rows.
    """
    total, left, inverse = spare[0], spare[1], spare[2]
    known = add_up(parent, table, total)
    before, least = weighted_entropy(parent, total), least_side(parent, known)
    best, best_left = opening_bid(parent), 0.0
    for label in parent.classes:
        left[label], inverse[label] = 0.0, 1 / max(total[label], parent.settings.grain)
    for value in range(1, len(table)):
        for label in parent.classes:
            left[label] += table[np.uint64(value - 1), label]
        left_weight = weigh(parent, left)
        if reaches(left_weight, least) and reaches(known - left_weight, least):
            out.n_cuts += 1
            if _may_gain(parent, spare, left_weight, known, best):
                bits = (
                    before - weighted_entropy(parent, left) - entropy_of_rest(parent, total, left)
                )
                if bits > best + EPSILON * parent.weight:
                    best, best_left = bits, left_weight
                    out.cut, out.below, out.above = value, value - 1, value
    if out.cut >= 0:
        rate_threshold(parent, best, best_left, known, out)
    elif out.n_cuts:
        out.verdict = NOT_WORTH_A_THRESHOLD


@routine
def _score_branch_per_category(
    parent: Parent, table: Floats, total: Floats, known: float, out: Record
) -> None:
    cell_terms, branch_terms, n_large = 0.0, 0.0, 0
    for value in range(len(table)):
        weight = 0.0
        for label in parent.classes:
            weight += table[value, label]
            cell_terms += xlogx(parent.logs, table[value, label])
        branch_terms += xlogx(parent.logs, weight)
        n_large += (weight > 0) & reaches(weight, parent.settings.min_cases)
    _rate(
        parent,
        weighted_entropy(parent, total) - (branch_terms - cell_terms),
        branch_terms,
        known,
        out,
    )
    if n_large < 2:
        out.verdict = TOO_FEW_CASES


@routine
def _score_one_against_the_rest(
    parent: Parent, table: Floats, total: Floats, known: float, out: Record
) -> None:
    before, least = weighted_entropy(parent, total), parent.settings.min_cases
    best_ratio = best_bits = best_weight = 0.0
    for value in range(len(table)):
        weight = weigh(parent, table[value])
        if weight > 0 and reaches(weight, least) and reaches(known - weight, least):
            row = table[value]
            bits = before - weighted_entropy(parent, row) - entropy_of_rest(parent, total, row)
            rate_two_way(parent, bits, weight, known, out)
            if out.gain_ratio > best_ratio + EPSILON:
                best_ratio, best_bits, best_weight, out.cut = out.gain_ratio, bits, weight, value
    if out.verdict == ADMISSIBLE:
        rate_two_way(parent, best_bits, best_weight, known, out)


@routine
def score_categories(parent: Parent, table: Floats, spare: Floats, out: Record) -> None:
    """Score the test of an attribute whose categories are a table's rows."""
    total = spare[0]
    known = add_up(parent, table, total)
    if parent.settings.categories == ONE_AGAINST_REST:
        _score_one_against_the_rest(parent, table, total, known, out)
    else:
        _score_branch_per_category(parent, table, total, known, out)


@kernel
def average_gain(candidates: Array) -> float:
    """Return the mean gain of the admissible tests, many-valued ones only if there is no other."""
    for with_many_valued in range(2):
        total, count = 0.0, 0
        for candidate in candidates:
            admissible = candidate.verdict == ADMISSIBLE or candidate.verdict == BELOW_AVERAGE
            if admissible and candidate.many_valued <= with_many_valued:
                total += candidate.gain
                count += 1
        if count:
            return total / count
    return np.nan


@kernel
def choose(settings: GrowthSettings, candidates: Array, n_passed_over: int) -> int:
    """Return the attribute to test, or NO_TEST. Ties go to the earlier one.

    A search can pass over the best few, and then takes the next even if it gains nothing.
    """
    by_ratio, chosen = settings.by_gain_ratio, NO_TEST
    bar = average_gain(candidates) - 0.001 if by_ratio else -np.inf
    for _ in range(max(n_passed_over, 0) + 1):
        if chosen != NO_TEST:
            candidates[chosen].verdict = PASSED_OVER
        best, chosen = (
            -np.inf if settings.takes_useless_tests or n_passed_over >= 0 else 0.0,
            NO_TEST,
        )
        for feature in range(len(candidates)):
            candidate = candidates[feature]
            if candidate.verdict == ADMISSIBLE and candidate.gain < bar:
                candidate.verdict = BELOW_AVERAGE
            score = candidate.gain_ratio if by_ratio else candidate.gain
            if candidate.verdict == ADMISSIBLE and score > best + EPSILON:
                best, chosen = score, feature
    return chosen
