"""Dividing any number of categories into the two groups of highest score.

Categories are put in order along the direction in which their outcomes differ most, and that order
is cut like a number. With two classes or a quantity the best grouping is such a cut (Breiman et al.
1984), unless a limit or bound forbids it. Otherwise every grouping of a few categories is tried,
and for more the order is a close approximation (Coppersmith, Hong and Hosking 1999).
"""

import math

import numpy as np

from gaintree.arrays import Array, Floats
from gaintree.kernel import inline, routine
from gaintree.learn.criteria.impurity import (
    HELD,
    MEAN,
    SIZE,
    TOTAL,
    Node,
    add,
    clear,
    may_be_leaf,
    score,
)

_MOST_TRIED_IN_FULL = 10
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
def _excess(node: Node, sums: Floats, direction: Floats) -> float:
    """Return how far a category's mean outcomes exceed the node's along `direction`."""
    along = 0.0
    for place in node.compared:
        along += (sums[place] / sums[SIZE] - node.figures[MEAN, place]) * direction[place]
    return along


@routine
def _put_in_order(node: Node, table: Floats, spare: Floats, order: Array) -> None:
    direction, turned = spare[0], spare[1]
    for place in node.compared:
        direction[place] = math.sin(place - 1.0)  # any direction that favours no pair of classes
    for _ in range(_POWER_STEPS if len(node.compared) > 1 else 0):
        clear(node, turned)
        for value in order:
            sums = table[value]
            along = _excess(node, sums, direction)
            for place in node.compared:
                turned[place] += along * (sums[place] - sums[SIZE] * node.figures[MEAN, place])
        longest = 1e-300
        for place in node.compared:
            longest = max(longest, abs(turned[place]))
        for place in node.compared:
            direction[place] = turned[place] / longest
    for at in range(len(order)):
        order[at] |= np.int64(_excess(node, table[order[at]], direction) * 2.0**30) << _VALUE_BITS
    shell_sort(order)
    for at in range(len(order)):
        order[at] &= (1 << _VALUE_BITS) - 1


@inline
def _lowest_bit(number: int) -> int:
    at = 0
    while number >> at & 1 == 0:
        at += 1
    return at


@routine
def _try_all(
    node: Node, table: Floats, left: Floats, order: Array, bar: float
) -> tuple[float, int]:
    """Visit the groupings in Gray's order, in which each differs from the last by one category."""
    clear(node, left)
    members = best = 0
    for step in range(1, 1 << (len(order) - 1)):
        moved = _lowest_bit(step)
        members ^= 1 << moved
        sign = 1.0 if members >> moved & 1 else -1.0
        add(node, left, table[order[moved]], sign)
        scored = score(node, left, bar)
        if scored > bar:
            bar, best = scored, members
    n_members = 0
    for at in range(len(order)):
        if best >> at & 1:
            order[n_members], order[at] = order[at], order[n_members]
            n_members += 1
    return bar, n_members


@routine
def best_grouping(
    node: Node, table: Floats, spare: Floats, order: Array, bar: float
) -> tuple[float, int]:
    """Return the best score, and how many categories at the start of `order` go together.

    None do if no grouping beats `bar`. The table has the sums of each category and then a spare
    row, which gets those of the gaps: they are grouped like a category.
    """
    gaps, count, is_order_enough = table[-1], 0, len(node.compared) == 1 and not node.is_bounded
    for place in node.places:
        gaps[place] = node.figures[TOTAL, place]
    for value in range(len(table)):
        sums = table[value]
        if value < len(table) - 1:
            add(node, gaps, sums, -1.0)
        if sums[SIZE] > 0:
            order[count] = value
            count += 1
            is_order_enough &= may_be_leaf(node, sums[HELD], sums[SIZE], sums[node.compared[0]])
    if count <= 3 or (count <= _MOST_TRIED_IN_FULL and not is_order_enough):
        return _try_all(node, table, spare[0], order[:count], bar)
    _put_in_order(node, table, spare, order[:count])
    left, n_members = spare[0], 0
    clear(node, left)
    for at in range(count - 1):
        add(node, left, table[order[at]], 1.0)
        scored = score(node, left, bar)
        if scored > bar:
            bar, n_members = scored, at + 1
    return bar, n_members


@routine
def give_branches(node: Node, table: Floats, members: Array, ranks: Array) -> None:
    """Give the branch of each row of a table that `best_grouping` has divided.

    The second branch has the gaps and every absent category. It is the larger if there is no gap.
    """
    held, has_gaps = 0.0, False
    for value in members:
        held += table[value, HELD]
        has_gaps |= value == len(table) - 1
    is_second = has_gaps if table[-1, SIZE] > 0 else 2 * held > node.figures[TOTAL, HELD]
    for value in range(len(table)):
        ranks[value].branch = 0 if is_second and table[value, SIZE] > 0 else 1
    for value in members:
        ranks[value].branch = 1 if is_second else 0
