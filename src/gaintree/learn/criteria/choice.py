"""Choosing a node's test from the best test of each attribute."""

import numpy as np

from gaintree.arrays import EPSILON, Array
from gaintree.kernel import kernel
from gaintree.learn.criteria.candidates import ADMISSIBLE, BELOW_AVERAGE
from gaintree.learn.settings import GrowthSettings

NO_TEST = -1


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
def choose(settings: GrowthSettings, candidates: Array) -> int:
    """Return the attribute to test, or NO_TEST. Ties go to the earlier one."""
    by_ratio, chosen = settings.by_gain_ratio, NO_TEST
    bar = average_gain(candidates) - 0.001 if by_ratio else -np.inf
    best = -np.inf if settings.takes_useless_tests else 0.0
    for feature in range(len(candidates)):
        candidate = candidates[feature]
        if candidate.verdict == ADMISSIBLE and candidate.gain < bar:
            candidate.verdict = BELOW_AVERAGE
        score = candidate.gain_ratio if by_ratio else candidate.gain
        if candidate.verdict == ADMISSIBLE and score > best + EPSILON:
            best, chosen = score, feature
    return chosen
