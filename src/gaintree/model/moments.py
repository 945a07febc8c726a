"""Means and standard deviations of groups, precise at any scale and alike in any order."""

import numpy as np

from gaintree.arrays import Array, Floats

_DOUBLE_BITS = 52


def group_sums(groups: Array, n_groups: int, terms: Floats) -> Floats:
    """Return each group's sum, which does not depend on the order of the terms.

    Each term is cut into two pieces that are so short that their sums are exact.
    """
    _, exponents = np.frexp(_largest(groups, n_groups, np.abs(terms)))
    bits = _DOUBLE_BITS - len(terms).bit_length()
    scaled = np.ldexp(terms, bits - exponents[groups])
    high = np.rint(scaled)
    low = np.rint((scaled - high) * 2.0**bits)
    sums = np.bincount(groups, high, n_groups) + np.bincount(groups, low, n_groups) / 2.0**bits
    return np.asarray(np.ldexp(sums, exponents - bits))


def pooled(groups: Array, n_groups: int, means: Floats, spreads: Floats, sizes: Floats) -> Floats:
    """Return each group's mean, standard deviation and size, given those of its members.

    >>> pooled(np.zeros(2, int), 1, np.array([1e9 - 1, 1e9 + 1]), np.zeros(2), np.ones(2)).tolist()
    [[1000000000.0, 1.0, 2.0]]
    """
    if not sizes.all():
        groups, means, spreads, sizes = (a[sizes > 0] for a in (groups, means, spreads, sizes))
    # On a scale of its own, no group's squares overflow or vanish.
    _, exponents = np.frexp(_largest(groups, n_groups, np.maximum(np.abs(means), spreads)))
    means, spreads = np.ldexp(means, -exponents[groups]), np.ldexp(spreads, -exponents[groups])
    totals = group_sums(groups, n_groups, sizes)
    divisors = np.where(totals > 0, totals, 1)

    def average(values: Floats) -> Floats:
        return group_sums(groups, n_groups, sizes * values) / divisors

    lowest = np.ones(n_groups)
    np.minimum.at(lowest, groups, means)
    above = means - lowest[groups]
    mean_above = average(above)
    variances = average((above - mean_above[groups]) ** 2 + spreads**2)
    centres = np.where(totals > 0, lowest + mean_above, 0)
    return np.column_stack(
        [np.ldexp(centres, exponents), np.ldexp(np.sqrt(variances), exponents), totals]
    )


def root_mean_square(values: Floats, weights: Floats) -> float:
    groups, zeros = np.zeros(len(values), int), np.zeros(len(values))
    return float(pooled(groups, 1, zeros, np.abs(values), weights)[0, 1])


def _largest(groups: Array, n_groups: int, sizes: Floats) -> Floats:
    largest = np.zeros(n_groups)
    np.maximum.at(largest, groups, sizes)
    return largest
