"""What scoring reads and writes under any criterion: the node, and each attribute's best test."""

from typing import NamedTuple

import numpy as np

from gaintree.arrays import Array, Floats, Record
from gaintree.kernel import inline
from gaintree.learn.settings import GrowthSettings

ADMISSIBLE, TOO_FEW_CASES, NOT_WORTH_A_THRESHOLD, BELOW_AVERAGE, TOO_MANY_GAPS = range(5)

CANDIDATE = np.dtype(
    [
        ("verdict", "i8"),
        ("gain", "f8"),  # after any penalty; for CART, the score
        ("split_info", "f8"),
        ("gain_ratio", "f8"),
        ("penalty", "f8"),
        ("n_cuts", "i8"),
        ("cut", "i8"),  # the first value above the threshold, or the one category tested
        ("below", "i8"),  # a row that holds the value below the threshold, or that category
        ("above", "i8"),  # a row that holds the value above the threshold
        ("many_valued", "i8"),
        ("gaps_below", "i8"),  # whether the rows of unknown value all go below the threshold
    ]
)
"""An attribute's best test at one node."""

TOTAL, LEFT, INVERSE_TOTAL, TERMS = range(4)
"""The rows of `per_class`, the working memory of scoring, which has a column for each class."""


def new_per_class(n_classes: int) -> Floats:
    return np.empty((TERMS + 1, n_classes))


class Parent(NamedTuple):
    """The node whose tests are being scored."""

    weight: float
    classes: Array
    """Those present. Loops over a table's columns visit only these."""
    logs: Floats
    """x·log₂x for small whole numbers."""
    settings: GrowthSettings


@inline
def reset(out: Record) -> None:
    out.verdict, out.n_cuts, out.cut, out.below, out.above = TOO_FEW_CASES, 0, -1, -1, -1
    out.gain = out.split_info = out.gain_ratio = out.penalty = 0.0


@inline
def weigh(parent: Parent, counts: Floats) -> float:
    weight = 0.0
    for label in parent.classes:
        weight += counts[label]
    return weight


@inline
def add_up(parent: Parent, table: Floats, total: Floats) -> float:
    for label in parent.classes:
        count = 0.0
        for value in range(len(table)):
            count += table[value, label]
        total[label] = count
    return weigh(parent, total)


@inline
def least_side(parent: Parent, known: float) -> float:
    """Return the weight that each side of a threshold must hold."""
    if not parent.settings.scales_least_side:
        return parent.settings.min_cases
    return max(parent.settings.min_cases, min(0.1 * known / parent.settings.n_classes, 25.0))


@inline
def bits_to_beat(parent: Parent) -> float:
    """Return the bits that a cut must beat."""
    return -parent.weight if parent.settings.takes_useless_tests else 0.0
