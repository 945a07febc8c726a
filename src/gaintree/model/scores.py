"""How well predictions fit rows, whether those are counted one by one or leaf by leaf."""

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
