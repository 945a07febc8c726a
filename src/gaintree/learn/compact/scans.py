"""Finding a column's best test in its histogram, by moving its codes from right to left."""

import math

import numpy as np

from gaintree.arrays import EPSILON, Array, Floats
from gaintree.kernel import inline, routine, wide
from gaintree.learn.compact.histograms import (
    ALL_ROWS,
    NOW,
    TRIED,
    Scratch,
    Sides,
    cell_of,
    code_sum,
    code_weight,
    first_of_cell,
)
from gaintree.learn.compact.loss import OUTCOMES, REAL, WEIGHT, leaf_loss
from gaintree.learn.compact.training_set import Criteria
from gaintree.learn.criteria.grouping import shell_sort

_POWER_STEPS = 4
_CODE_BITS = 16


@inline
def leaf_cost(criteria: Criteria, sides: Sides, sums: Floats, width: int) -> float:
    """Return a leaf's loss. One that is left empty gives its price back."""
    if sums[WEIGHT] < 1e-10 * sides.weight:
        return -criteria.per_leaf
    if sums[REAL] < criteria.min_leaf - EPSILON or sums[WEIGHT] < sides.least_weight:
        return np.inf
    return leaf_loss(criteria.loss, sums, width)


@routine
def send_all(criteria: Criteria, scratch: Scratch, sides: Sides, to_left: bool) -> float:
    """Start a scan with every row on one side, and return the cost of that."""
    cost = 0.0
    for leaf in range(sides.n_leaves):
        sums = scratch.sums[TRIED, leaf, : sides.width]
        source = scratch.sums[ALL_ROWS, min(leaf, sides.n_counted - 1)]
        for place in range(sides.width):
            sums[place] = source[place] if (leaf < sides.n_left) == to_left else 0.0
        scratch.losses[leaf] = leaf_cost(criteria, sides, sums, sides.width)
        cost += scratch.losses[leaf]
    return cost


@inline
def _move_sums(
    criteria: Criteria, scratch: Scratch, sides: Sides, histogram: Floats, code: int, width: int
) -> float:
    cost = 0.0
    for leaf in range(sides.n_leaves):
        first = np.uint64(first_of_cell(sides, code, leaf))
        if histogram[first + np.uint64(WEIGHT)] > 0:
            sums, sign = scratch.sums[TRIED, leaf], 1.0 if leaf < sides.n_left else -1.0
            for place in range(width):
                sums[place] += sign * histogram[first + np.uint64(place)]
            scratch.losses[leaf] = leaf_cost(criteria, sides, sums, width)
        cost += scratch.losses[leaf]
    return cost


@inline
def _move_left(
    criteria: Criteria, scratch: Scratch, sides: Sides, histogram: Floats, code: int
) -> float:
    """Move one code's rows to the left, and return the cost of the test that results."""
    if sides.width == OUTCOMES + 1:  # as a constant, the commonest width needs no loops
        return _move_sums(criteria, scratch, sides, histogram, code, wide(OUTCOMES + 1))
    return _move_sums(criteria, scratch, sides, histogram, code, sides.width)


@inline
def _chance_saving(sides: Sides, left_weight: float) -> float:
    share = left_weight / sides.weight
    return sides.chance_saving * 2 * math.sqrt(max(share * (1 - share), 0.0))


@routine
def scan_thresholds(
    criteria: Criteria,
    scratch: Scratch,
    sides: Sides,
    histogram: Floats,
    test: Array,
    bar: float,
    direction: int,
) -> tuple[float, float]:
    """Write into `test` the best threshold if it beats `bar`; return its cost and its charge.

    Unless `direction` is 0, the mean must step that way from the left side to the right.
    """
    gap, n_bins = len(test) - 1, 0
    for code in range(gap):
        scratch.codes[n_bins] = code
        n_bins += code_weight(histogram, sides, code) > 0
    has_gaps = code_weight(histogram, sides, gap) > 0
    n_cuts = 2 * n_bins - 1 if has_gaps else n_bins - 1
    if n_cuts < 1:
        return bar, 0.0
    bits = math.log2(n_cuts)
    charge = sides.least_charge + sides.chance_gain * criteria.per_threshold_bit * bits
    best, best_charge, last_left, gaps_left = bar, charge, -1, False
    gap_weight = code_weight(histogram, sides, gap)
    for turn in range(2 if has_gaps else 1):  # the gaps stay right, and then go left
        send_all(criteria, scratch, sides, False)
        if turn:
            _move_left(criteria, scratch, sides, histogram, gap)
        left_weight, left_total = 0.0, turn * code_sum(histogram, sides, gap, OUTCOMES)
        for rank in range(n_bins if has_gaps and not turn else n_bins - 1):
            code = scratch.codes[rank]
            left_weight += code_weight(histogram, sides, code)
            own_charge = charge + _chance_saving(sides, left_weight + turn * gap_weight)
            if has_gaps and (2 * left_weight > sides.weight - gap_weight) != (turn == 1):
                own_charge += sides.chance_gain * criteria.per_gaps_on_lighter_side
            cost = _move_left(criteria, scratch, sides, histogram, code) + own_charge
            if direction and rank < n_bins - 1:
                left_total += code_sum(histogram, sides, code, OUTCOMES)
                if direction * (left_total - sides.mean * (left_weight + turn * gap_weight)) > 0:
                    continue
            if cost < best:
                best, best_charge, gaps_left, last_left = cost, own_charge, turn == 1, gap
                if rank < n_bins - 1:  # halfway across the bins that no row here is in
                    last_left = (code + scratch.codes[rank + 1] - 1) // 2
    if best < bar:
        for code in range(gap):
            test[code] = code <= last_left
        test[gap] = gaps_left
    return best, best_charge


@routine
def _rate_by_main_difference(
    scratch: Scratch, sides: Sides, histogram: Floats, codes: Array
) -> None:
    """Give each category its excess in the direction in which the categories differ most."""
    total, direction, turned = (
        scratch.sums[ALL_ROWS, 0],
        scratch.sums[TRIED, 0],
        scratch.sums[TRIED, 1],
    )
    for place in range(OUTCOMES, sides.width):
        turned[place] = math.sin(place - 1.0)  # any direction that favours no pair of classes
    for _ in range(_POWER_STEPS if sides.width > OUTCOMES + 1 else 1):
        longest = 1e-300
        for place in range(OUTCOMES, sides.width):
            longest = max(longest, abs(turned[place]))
        for place in range(OUTCOMES, sides.width):
            direction[place], turned[place] = turned[place] / longest, 0.0
        for code in codes:
            cell, excess = histogram[cell_of(sides, code, 0)], 0.0
            share = cell[WEIGHT] / total[WEIGHT]
            for place in range(OUTCOMES, sides.width):
                excess += (cell[place] - share * total[place]) * direction[place]
            scratch.keys[code] = excess
            for place in range(OUTCOMES, sides.width):
                turned[place] += excess * (cell[place] - share * total[place]) / cell[WEIGHT]


@routine
def _rate_by_side(scratch: Scratch, sides: Sides, histogram: Floats, codes: Array) -> None:
    """Give each category the squared error that it would add by going left rather than right."""
    for code in codes:
        scratch.keys[code] = 0.0
    for leaf in range(sides.n_leaves):
        sums = scratch.sums[NOW, leaf]
        if sums[WEIGHT] > 0:
            for code in codes:
                cell, error = histogram[cell_of(sides, code, leaf)], 0.0
                for place in range(OUTCOMES, sides.width if cell[WEIGHT] > 0 else 0):
                    mean = sums[place] / sums[WEIGHT]
                    error += mean * (mean * cell[WEIGHT] - 2 * cell[place])
                scratch.keys[code] += error if leaf < sides.n_left else -error


@routine
def _order_categories(scratch: Scratch, sides: Sides, histogram: Floats, n_codes: int) -> int:
    """List the categories present in an order that good groupings cut; return how many."""
    n_present = 0
    for code in range(n_codes):
        scratch.codes[n_present] = code
        n_present += code_weight(histogram, sides, code) > 0
    codes, keys = scratch.codes[:n_present], scratch.keys
    if sides.n_counted == 1:
        _rate_by_main_difference(scratch, sides, histogram, codes)
    else:
        _rate_by_side(scratch, sides, histogram, codes)
    largest = 1e-300
    for code in codes:
        # A little more weight pulls a rare category towards the middle.
        keys[code] /= code_weight(histogram, sides, code) + 1 + 0.02 * sides.weight / n_present
        largest = max(largest, abs(keys[code]))
    for at in range(n_present):
        codes[at] |= wide(keys[codes[at]] / largest * 2.0**40) << _CODE_BITS
    shell_sort(codes)
    for at in range(n_present):
        codes[at] &= (1 << _CODE_BITS) - 1
    return n_present


@routine
def scan_groupings(
    criteria: Criteria, scratch: Scratch, sides: Sides, histogram: Floats, test: Array, bar: float
) -> tuple[float, float]:
    """Write into `test` the best grouping if it beats `bar`; return its cost and its charge."""
    codes = scratch.codes[: _order_categories(scratch, sides, histogram, len(test))]
    send_all(criteria, scratch, sides, False)
    best, best_charge, n_left, left_weight, best_left = bar, 0.0, 0, 0.0, 0.0
    bits = math.log2(max(len(codes) - 1, 1) / 2)  # to name the group's size, then its members
    for size in range(1, len(codes)):
        bits += math.log2((len(codes) - size + 1) / size)
        charge = sides.least_charge + sides.chance_gain * criteria.per_grouping_bit * bits
        charge += criteria.per_category * (min(size, len(codes) - size) - 1)
        left_weight += code_weight(histogram, sides, codes[size - 1])
        charge += _chance_saving(sides, left_weight)
        cost = _move_left(criteria, scratch, sides, histogram, codes[size - 1]) + charge
        if cost < best:
            best, best_charge, n_left, best_left = cost, charge, size, left_weight
    if n_left:
        for code in range(len(test)):
            test[code] = 2 * best_left > sides.weight
        for rank in range(len(codes)):
            test[codes[rank]] = rank < n_left
    return best, best_charge
