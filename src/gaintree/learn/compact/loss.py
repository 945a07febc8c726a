"""The loss that the search lowers: a proper score, worked out from a leaf's sums.

A leaf's sums are its real rows, its weight, and then the weighted total of each outcome. An
outcome is a quantity, or whether a row has one class. Two classes need only one.
"""

import math
from typing import NamedTuple

from gaintree.arrays import Floats
from gaintree.kernel import inline, routine
from gaintree.learn.criteria.entropy import log2

REAL, WEIGHT, OUTCOMES = 0, 1, 2
CHI_SQUARED_PER_BIT = 2 * math.log(2)
_LEAST = 1e-12


class Loss(NamedTuple):
    """How much squared error, log-loss in bits and wrong decisions each count."""

    squared: float
    logarithmic: float
    errors: float
    is_binary: bool
    """Whether the one outcome is a class, so that the rest of the weight is the other class."""


SQUARED_ERROR = Loss(1.0, 0.0, 0.0, False)


@inline
def _outcome_loss(loss: Loss, total: float, inverse_weight: float) -> float:
    mean = total * inverse_weight
    if loss.logarithmic and mean > _LEAST:
        return -total * (loss.squared * mean + loss.logarithmic * log2(mean))
    return -total * loss.squared * mean


@inline
def leaf_loss(loss: Loss, sums: Floats, width: int) -> float:
    """Return the loss of predicting the mean, less a term that no division of the rows changes."""
    inverse_weight, total = 1 / max(sums[WEIGHT], _LEAST), 0.0
    for place in range(OUTCOMES, width):
        total += _outcome_loss(loss, sums[place], inverse_weight)
    if loss.is_binary:
        total += _outcome_loss(loss, sums[WEIGHT] - sums[OUTCOMES], inverse_weight)
    if loss.errors:
        most = sums[WEIGHT] - sums[OUTCOMES] if loss.is_binary else 0.0
        for place in range(OUTCOMES, width):
            most = max(most, sums[place])
        total -= loss.errors * most
    return total


@routine
def chance_gain(loss: Loss, sums: Floats, class_weights: Floats) -> float:
    """Return what a test that is unrelated to the class would gain, for each unit of χ²."""
    squares = impurity = heavy_impurity = 0.0
    for label in range(len(class_weights)):
        squares += _class_share(loss, sums, label) ** 2
    for label in range(len(class_weights)):
        share = _class_share(loss, sums, label)
        impurity += share * (1 - 2 * share + squares)
        heavy_impurity += share * (1 - 2 * share + squares) * class_weights[label]
    if impurity < 1e-9:
        return 0.0
    return heavy_impurity * (loss.squared + loss.logarithmic / (CHI_SQUARED_PER_BIT * impurity))


@routine
def chance_saving(loss: Loss, sums: Floats, class_weights: Floats, n_deviations: float) -> float:
    """Return the loss of the errors that an unrelated test would save by tipping one side.

    Where two classes are level this grows with the root of the rows, so no fixed χ² can cover it.
    """
    first = second = heaviest = 0.0
    for label in range(len(class_weights)):
        share = _class_share(loss, sums, label)
        if share > second:
            first, second, heaviest = max(first, share), min(first, share), class_weights[label]
    swing = n_deviations * math.sqrt((first + second) * sums[WEIGHT] * heaviest)
    return loss.errors * max(swing - (first - second) * sums[WEIGHT], 0.0) / 2


@inline
def _class_share(loss: Loss, sums: Floats, label: int) -> float:
    if loss.is_binary:
        share = sums[OUTCOMES] / sums[WEIGHT]
        return float(share if label else 1 - share)
    return float(sums[OUTCOMES + label] / sums[WEIGHT])
