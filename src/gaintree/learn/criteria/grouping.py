"""Dividing any number of categories into the two groups that gain most.

Categories are put in order along the direction in which their class rates differ most, and that
order is cut like a number. With two classes the best grouping is always such a cut (Breiman et al.
1984); with more it is a close approximation (Coppersmith, Hong and Hosking 1999).
"""

import math

import numpy as np

from gaintree.arrays import EPSILON, Array, Floats, Record
from gaintree.kernel import inline, routine
from gaintree.learn.criteria.candidates import (
    DIRECTION,
    LEFT,
    NEXT_DIRECTION,
    TOTAL,
    Parent,
    add_up,
    weigh,
)
from gaintree.learn.criteria.entropy import entropy_of_rest, rate_two_way, weighted_entropy
from gaintree.learn.weights import reaches

_POWER_STEPS = 6
_VALUE_BITS = 31


@routine
def shell_sort(items: Array) -> None:
    gap = len(items)
    while gap > 1:
        gap = max(1, gap * 5 // 11)
        for at in range(gap, len(items)):
            item, place = items[at], at
            while place >= gap and items[place - gap] > item:
                items[place] = items[place - gap]
                place -= gap
            items[place] = item


@inline
def _excess(parent: Parent, row: Floats, total: Floats, direction: Floats) -> tuple[float, float]:
    """Return a category's weight, and how far its counts exceed the expected along `direction`."""
    weight, along = weigh(parent, row), 0.0
    for label in parent.classes:
        along += (row[label] - weight * total[label] / parent.weight) * direction[label]
    return weight, along


@routine
def order_categories(parent: Parent, table: Floats, per_class: Floats, order: Array) -> int:
    """List a table's non-empty rows in order, and return how many. Their TOTAL is set too."""
    total, direction, next_direction = (
        per_class[TOTAL],
        per_class[DIRECTION],
        per_class[NEXT_DIRECTION],
    )
    add_up(parent, table, total)
    for label in parent.classes:
        direction[label] = math.sin(1.0 + label)  # any direction that favours no pair of classes
    for _ in range(_POWER_STEPS if len(parent.classes) > 2 else 0):
        for label in parent.classes:
            next_direction[label] = 0.0
        for value in range(len(table)):
            weight, along = _excess(parent, table[value], total, direction)
            if weight <= 0:
                continue
            for label in parent.classes:
                next_direction[label] += along * (
                    table[value, label] / weight - total[label] / parent.weight
                )
        longest = 1e-300
        for label in parent.classes:
            longest = max(longest, abs(next_direction[label]))
        for label in parent.classes:
            direction[label] = next_direction[label] / longest
    count = 0
    for value in range(len(table)):
        weight, along = _excess(parent, table[value], total, direction)
        if weight > 0:
            # One row more pulls a rare category towards the middle.
            order[count] = np.int64(along / (weight + 1) * 2.0**29) << _VALUE_BITS | value
            count += 1
    shell_sort(order[:count])
    for at in range(count):
        order[at] &= (1 << _VALUE_BITS) - 1
    return count


@routine
def score_grouping(
    parent: Parent, table: Floats, per_class: Floats, order: Array, out: Record
) -> None:
    """Score the best grouping. `out.cut` is how many of the ordered categories go together."""
    count = order_categories(parent, table, per_class, order)
    total, left = per_class[TOTAL], per_class[LEFT]
    for label in parent.classes:
        left[label] = 0.0
    before, best, best_left, left_weight = weighted_entropy(parent, total), -np.inf, 0.0, 0.0
    # The bits needed to name a grouping: its size, then which categories are in it.
    naming = math.log2(max(count - 1, 1) / 2)
    for size in range(1, count):
        for label in parent.classes:
            left[label] += table[order[size - 1], label]
        left_weight += weigh(parent, table[order[size - 1]])
        naming += math.log2((count - size + 1) / size)
        if reaches(min(left_weight, parent.weight - left_weight), parent.least):
            cost = naming * parent.settings.grouping_charge
            bits = before - weighted_entropy(parent, left) - entropy_of_rest(parent, total, left)
            bits -= cost
            out.n_cuts += 1
            if bits > best + EPSILON:
                best, best_left = bits, left_weight
                out.cut, out.penalty = size, cost / parent.weight
    if out.n_cuts:
        rate_two_way(parent, best, best_left, parent.weight, out)
