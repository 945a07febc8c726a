"""C4.5's pessimistic estimate of a leaf's errors."""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from gaintree.arrays import EPSILON, Floats
from gaintree.kernel import inline, kernel, routine

LEAST_SAVING = 0.001
"""A subtree is collapsed unless it saves more training errors than this."""
ALLOWANCE = 0.1
"""Pruning prefers the simpler tree unless it is estimated to make this many more errors."""


class Pessimism(NamedTuple):
    confidence: float
    z: float
    """The standard normal quantile at 1 - confidence."""
    mistakes: Floats
    """The errors that each prediction counts as for each class; empty if always 0 or 1."""
    prices: Floats
    """By prediction, what a mistake that training did not show counts as."""

    @classmethod
    def without_costs(cls, confidence: float = 0.25) -> "Pessimism":
        z = -NormalDist().inv_cdf(confidence)
        return cls(float(confidence), z, np.empty((0, 0)), np.empty(0))

    @classmethod
    def at(cls, confidence: float, mistakes: Floats, class_counts: Floats) -> "Pessimism":
        is_plain = np.allclose(mistakes, 1 - np.eye(len(mistakes))) if len(mistakes) else True
        plain = cls.without_costs(confidence)
        if is_plain:
            return plain
        exposed = np.maximum(class_counts @ (mistakes > 0), EPSILON)
        return plain._replace(mistakes=mistakes, prices=class_counts @ mistakes / exposed)


@inline
def _upper_limit(weight: float, errors: float, z: float) -> float:
    corrected = errors + 0.5
    if corrected >= weight:
        return weight
    deviation = z * math.sqrt(corrected * (1 - corrected / weight) + z * z / 4)
    return weight * (corrected + z * z / 2 + deviation) / (weight + z * z)


@routine
def pessimistic_errors(pessimism: Pessimism, weight: float, errors: float) -> float:
    """Return the upper confidence limit on the errors of a leaf."""
    if weight < EPSILON:
        return 0.0
    if errors >= 1:
        return _upper_limit(weight, errors, pessimism.z)
    # The normal approximation fails below one error, so interpolate from the exact limit at none.
    at_none = weight * (1 - math.pow(pessimism.confidence, 1 / weight))
    return (1 - errors) * at_none + errors * max(_upper_limit(weight, 1.0, pessimism.z), 1.0)


@routine
def weight_and_errors(pessimism: Pessimism, counts: Floats) -> tuple[float, float]:
    weight = majority = 0.0
    for count in counts:
        weight += count
        majority = max(majority, count)
    errors = weight - majority if not len(pessimism.mistakes) else np.inf
    for predicted in range(len(pessimism.mistakes)):
        cost = 0.0
        for label in range(len(counts)):
            cost += counts[label] * pessimism.mistakes[label, predicted]
        errors = min(errors, cost)
    return weight, errors


@routine
def _least_estimated_cost(pessimism: Pessimism, counts: Floats) -> float:
    """Return the training cost of the best prediction, plus the price of its further errors.

    The limit is taken on rows and priced afterwards, as a costly row is still only one row.
    """
    least = np.inf
    for predicted in range(len(counts)):
        weight = errors = cost = 0.0
        for label in range(len(counts)):
            weight += counts[label]
            if pessimism.mistakes[label, predicted] > 0:
                errors += counts[label]
                cost += counts[label] * pessimism.mistakes[label, predicted]
        further = pessimistic_errors(pessimism, weight, errors) - errors
        least = min(least, cost + further * pessimism.prices[predicted])
    return least


@routine
def leaf_estimate(pessimism: Pessimism, counts: Floats) -> float:
    if len(pessimism.mistakes):
        return _least_estimated_cost(pessimism, counts)
    weight, errors = weight_and_errors(pessimism, counts)
    return pessimistic_errors(pessimism, weight, errors)


@kernel
def _fill_losses(counts: Floats, pessimism: Pessimism, is_estimate: bool, losses: Floats) -> None:
    for node in range(len(counts)):
        if is_estimate:
            losses[node] = leaf_estimate(pessimism, counts[node])
        else:
            losses[node] = weight_and_errors(pessimism, counts[node])[1]


def leaf_losses(counts: Floats, pessimism: Pessimism, is_estimate: bool) -> Floats:
    """Return each node's errors as a leaf: estimated for new rows, or else counted in training."""
    losses = np.empty(len(counts))
    _fill_losses(counts, pessimism, is_estimate, losses)
    return losses
