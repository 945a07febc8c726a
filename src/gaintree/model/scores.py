"""How well predictions fit rows, whether those are counted one by one or leaf by leaf."""

from statistics import NormalDist
from typing import Any

import numpy as np

from gaintree.arrays import Array, Floats

LEAST_PROBABILITY = 1e-6
"""Log-loss counts any lower probability as this, so that one pure leaf cannot make it infinite."""
LEAST_SHARE_OF_RATE = 1e-6
"""For the same reason, deviance counts any rate as at least this share of the overall one."""


def poisson_deviances(counts: Floats, expected: Floats) -> Floats:
    ratios = np.where(counts > 0, counts / expected, 1)
    return np.asarray(2 * (counts * np.log(ratios) - counts + expected))


def total_log_loss(probabilities: Array, weights: Floats) -> float:
    """Return the weighted sum of -ln p, given the probabilities of the true classes."""
    return 0.0 - float(np.vdot(weights, np.log(np.clip(probabilities, LEAST_PROBABILITY, 1))))


def pairs_ranked_right(scores: Floats, positives: Floats, negatives: Floats) -> float:
    """Return the weight of the positive-negative pairs in the right order; a tie counts half."""
    _, rank = np.unique(scores, return_inverse=True)
    hits, misses = np.bincount(rank, positives), np.bincount(rank, negatives)
    return float(hits @ (np.cumsum(misses) - misses / 2))


def wilson_interval(share: Floats | float, count: Floats | float) -> tuple[Any, Any]:
    """Return the 95% Wilson score interval, which stays sensible near 0 and 1."""
    z = NormalDist().inv_cdf(0.975)
    centre = share + z * z / (2 * count)
    half = z * np.sqrt(np.maximum(share * (1 - share), 0) / count + z * z / (4 * count * count))
    divisor = 1 + z * z / count
    return np.maximum((centre - half) / divisor, 0), np.minimum((centre + half) / divisor, 1)
