"""Choosing a node's test from the best test of each attribute."""

import numpy as np

from gaintree.arrays import EPSILON, Array
from gaintree.kernel import kernel
from gaintree.learn.criteria.candidates import ADMISSIBLE, BELOW_AVERAGE, PASSED_OVER
from gaintree.learn.settings import GrowthSettings

NO_TEST = -1
GREEDY = -1
"""As `n_passed_over`: take the best test, if it gains anything."""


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
        best = -np.inf if settings.takes_useless_tests or n_passed_over >= 0 else 0.0
        chosen = NO_TEST
        for feature in range(len(candidates)):
            candidate = candidates[feature]
            if candidate.verdict == ADMISSIBLE and candidate.gain < bar:
                candidate.verdict = BELOW_AVERAGE
            score = candidate.gain_ratio if by_ratio else candidate.gain
            if candidate.verdict == ADMISSIBLE and score > best + EPSILON:
                best, chosen = score, feature
    return chosen
