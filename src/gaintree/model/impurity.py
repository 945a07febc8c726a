"""The textbook's measures of a test, from class counts. The learner has its own, in kernels."""

import math

import numpy as np

from gaintree.arrays import Floats
from gaintree.model.classes import entropies
from gaintree.options.checks import number


def bits_per_unit(base: float) -> float:
    """Return what to divide bits by, for logarithms to the base that a user gave."""
    number(lambda value: 1 < value < math.inf, "a number above 1")("base", base)
    return math.log2(base)


def ginis(counts: Floats) -> Floats:
    """Return the Gini impurity of each row of class counts."""
    shares = counts / np.maximum(counts.sum(axis=-1, keepdims=True), np.finfo(float).tiny)
    return np.asarray((shares * (1 - shares)).sum(axis=-1))


def gini_index(branches: Floats) -> float:
    """Return the branches' Gini impurities, averaged by their weights."""
    return float(np.average(ginis(branches), weights=branches.sum(axis=1)))


def information_gain(branches: Floats, unknown: Floats) -> float:
    """Return in bits a test's gain, given the class counts of its branches and of the gaps."""
    known, weights = branches.sum(axis=0), branches.sum(axis=1)
    saved = weights.sum() * entropies(known) - weights @ entropies(branches)
    return float(saved / (weights.sum() + unknown.sum())) if saved > 0 else 0.0
