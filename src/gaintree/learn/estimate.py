"""C4.5's pessimistic estimate of a leaf's errors."""

import math
from statistics import NormalDist
from typing import NamedTuple

from gaintree.kernel import EPSILON, Floats, inline, kernel, routine


class Pessimism(NamedTuple):
    confidence: float
    z: float
    """The standard normal quantile at 1 - confidence."""

    @classmethod
    def at(cls, confidence: float) -> "Pessimism":
        return cls(float(confidence), -NormalDist().inv_cdf(confidence))


@inline
def _upper_limit(weight: float, errors: float, z: float) -> float:
    corrected = errors + 0.5
    if corrected >= weight:
        return weight
    deviation = z * math.sqrt(corrected * (1 - corrected / weight) + z * z / 4)
    return weight * (corrected + z * z / 2 + deviation) / (weight + z * z)


@kernel
def pessimistic_errors(pessimism: Pessimism, weight: float, errors: float) -> float:
    """Return the upper confidence limit on the errors of a leaf."""
    if weight < EPSILON:
        return 0.0
    if errors >= 1:
        return _upper_limit(weight, errors, pessimism.z)
    # The normal approximation fails below one error, so interpolate from the exact limit at none.
    at_none = weight * (1 - math.pow(pessimism.confidence, 1 / weight))
    return (1 - errors) * at_none + errors * max(_upper_limit(weight, 1.0, pessimism.z), 1.0)


@inline
def weight_and_errors(counts: Floats) -> tuple[float, float]:
    weight = majority = 0.0
    for count in counts:
        weight += count
        majority = max(majority, count)
    return weight, weight - majority


@routine
def leaf_estimate(pessimism: Pessimism, counts: Floats) -> float:
    weight, errors = weight_and_errors(counts)
    return pessimistic_errors(pessimism, weight, errors)
