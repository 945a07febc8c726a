"""What a two-way test takes off a node's impurity: Gini, entropy, squared error or deviance.

Each depends only on the *sums* of one side: what it holds towards the limit on leaves, its size
(weight or exposure), and then its outcomes: the size of each class, or a quantity times its size.

A gain is given as a *score*, a whole number of tiny steps. Sums are exact, so a test has the same
score however its rows were counted, and tests that tie but for rounding have equal scores.
"""

import math
from typing import NamedTuple

import numpy as np

from gaintree.arrays import Array, Floats
from gaintree.kernel import inline, kernel, wide
from gaintree.learn.criteria.bounds import Bounds, allows
from gaintree.learn.settings import ENTROPY, GINI, POISSON, BinaryLimits, is_quantity
from gaintree.learn.weights import reaches

HELD, SIZE, OUTCOMES = range(3)
TOTAL, MEAN, EMPHASIS = range(3)
"""The rows of a node's `figures`, whose columns are those of its sums."""
NO_SCORE = -1.0
_STEPS = 2.0**42


class Node(NamedTuple):
    """The node whose tests are being scored."""

    criterion: int
    limits: BinaryLimits
    figures: Floats
    places: Array
    """Those of the sums that its rows add to."""
    compared: Array
    """The outcomes among them. Of two classes, the first is implied by the second."""
    bounds: Bounds
    is_bounded: bool


@inline
def node_of(
    criterion: int, limits: BinaryLimits, figures: Floats, places: Array, bounds: Bounds
) -> Node:
    first = OUTCOMES + 1 if len(places) == OUTCOMES + 2 else OUTCOMES
    is_bounded = bounds.direction != 0 or bounds.lowest > -np.inf or bounds.highest < np.inf
    return Node(criterion, limits, figures, places, places[first:], bounds, is_bounded)


@inline
def directed(node: Node, direction: int) -> Node:
    """Return the node as the tests of a column with that direction see it."""
    bounds = Bounds(node.bounds.lowest, node.bounds.highest, wide(direction))
    is_bounded = node.is_bounded | (direction != 0)
    return Node(
        node.criterion, node.limits, node.figures, node.places, node.compared, bounds, is_bounded
    )


@kernel
def describe(criterion: int, figures: Floats, places: Array) -> int:
    """Fill in the figures that follow from the TOTAL. List the places, and return how many."""
    count = 0
    for place in range(figures.shape[1]):
        if place < OUTCOMES or figures[TOTAL, place] > 0:
            figures[MEAN, place] = mean = figures[TOTAL, place] / figures[TOTAL, SIZE]
            figures[EMPHASIS, place] = _STEPS / mean if _has_logs(criterion) else _STEPS
            places[count] = place
            count += 1
    if count == OUTCOMES + 2:
        figures[EMPHASIS, places[OUTCOMES + 1]] += figures[EMPHASIS, places[OUTCOMES]]
    return count


@inline
def _has_logs(criterion: int) -> bool:
    return criterion in (ENTROPY, POISSON)


@inline
def _log_terms(part: float, total: float, share: float) -> float:
    """Return what an outcome gains if a side with that share of the size has `part` of it."""
    rest = total - part
    left = part * math.log(part / (total * share)) if part > 0 else 0.0
    return left + (rest * math.log(rest / (total * (1 - share))) if rest > 0 else 0.0)


@inline
def may_be_leaf(node: Node, held: float, size: float, outcome: float) -> bool:
    """Say whether a side is large enough. A Poisson rate of 0 would call any count impossible."""
    is_large = reaches(held, node.limits.held) and reaches(size, node.limits.size)
    return is_large and (node.criterion != POISSON or outcome > 0)


@inline
def exact_score(node: Node, left: Floats, squares: float) -> float:
    """Return a test's score, given the `squares` that `score` describes."""
    total, size = node.figures[TOTAL], left[SIZE]
    rest, last = total[SIZE] - size, node.compared[-1]
    if not (
        may_be_leaf(node, left[HELD], size, left[last])
        and may_be_leaf(node, total[HELD] - left[HELD], rest, total[last] - left[last])
    ):
        return NO_SCORE
    if node.is_bounded and not allows(node.bounds, left[last], size, total[last], total[SIZE]):
        return NO_SCORE
    if not _has_logs(node.criterion):
        return float(np.rint(squares / (size * rest)))
    gain, share = 0.0, size / total[SIZE]
    for place in node.compared:
        gain += _log_terms(left[place], total[place], share)
    if node.criterion == ENTROPY and len(node.compared) == 1:
        gain += _log_terms(size - left[last], total[SIZE] - total[last], share)
    return float(np.rint(max(gain, 0.0) / total[SIZE] * _STEPS))


@inline
def score(node: Node, left: Floats, bar: float) -> float:
    """Return the score of the test that has those sums on one side, or NO_SCORE if below `bar`.

    The squared excesses of the outcomes, over the product of the sides' sizes, are the score for
    Gini and squared error. For the others they are Pearson's χ², which bounds it from above.
    """
    size, squares = left[SIZE], 0.0
    for place in node.compared:
        excess = left[place] - size * node.figures[MEAN, place]
        squares += excess * excess * node.figures[EMPHASIS, place]
    if squares <= bar * (size * (node.figures[TOTAL, SIZE] - size)):
        return NO_SCORE
    return exact_score(node, left, squares)


@kernel
def gain_of(criterion: int, scored: float, size: float, span: float) -> float:
    """Return what a score takes off impurity times size, if outcomes were divided by `span`."""
    gain = scored / _STEPS * size
    if not is_quantity(criterion):
        return gain if criterion == GINI else gain / math.log(2.0)
    return gain * span if criterion == POISSON else gain * span * span


@inline
def clear(node: Node, sums: Floats) -> None:
    for place in node.places:
        sums[place] = 0.0


@inline
def add(node: Node, sums: Floats, more: Floats, sign: float) -> None:
    for place in node.places:
        sums[place] += sign * more[place]


@inline
def outcome_of(value: float, size: float, origin: float, span: float, total_size: float) -> float:
    """Return what a row adds to a quantity's sum, its value having been brought between 0 and 1.

    It is rounded so that any sum over rows of that total size is exact.
    """
    exponent = np.float64(total_size).view(np.int64) >> 52
    rounder = np.int64((exponent + 1) << 52).view(np.float64)
    scaled = ((value - origin) / span + max(rounder, 2.0)) - max(rounder, 2.0)
    return float((size * scaled + rounder) - rounder)
