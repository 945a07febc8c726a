"""Finding the best threshold in a sorted list without scoring every cut.

One pass counts the classes in blocks of entries. From those counts comes a bound on the gain of
any cut inside a block, and only blocks whose bound could win are read again, cut by cut.
"""

import math

import numpy as np

from gaintree.arrays import EPSILON, Floats, Record
from gaintree.kernel import inline, routine, wide
from gaintree.learn.criteria.scores import (
    NOT_WORTH_A_THRESHOLD,
    Parent,
    entropy_of_rest,
    least_side,
    log2,
    opening_bid,
    rate_threshold,
    reaches,
    threshold_cost,
    weigh,
    weighted_entropy,
    xlogx,
)
from gaintree.learn.criteria.sorted_lists import SortedList, label_at, starts_value, weight_at

_LANES = 4
_LEAST_BLOCK = 8
_FEW_CLASSES = 3


def most_blocks(n_rows: int) -> int:
    return 2 * math.isqrt(n_rows) + 6 * _LEAST_BLOCK


@inline
def _block_size(n_entries: int) -> int:
    return max(_LEAST_BLOCK, (int(math.sqrt(n_entries)) // 2 + _LEAST_BLOCK) & -_LEAST_BLOCK)


@inline
def _count_few_classes(parent: Parent, column: SortedList, ladder: Floats) -> None:
    """A pass per class is quicker than one for all, because it runs in vector instructions."""
    size, mask = _block_size(len(column.entries)), np.uint32((1 << column.row_shift) - 2)
    for block in range(len(ladder) - 1):
        entries = column.entries[block * size : (block + 1) * size]
        rest = len(entries)
        for label in parent.classes[1:]:
            count, wanted = 0, np.uint32(2 * label)
            for at in range(len(entries)):
                count += np.uint32(entries[at] & mask) == wanted
            ladder[block + 1, label] = ladder[block, label] + wide(np.uint32(count))
            rest -= wide(np.uint32(count))
        ladder[block + 1, parent.classes[0]] = ladder[block, parent.classes[0]] + rest


@routine
def _count_blocks(parent: Parent, column: SortedList, ladder: Floats) -> None:
    """Set rung b of the ladder to the class counts of the entries before block b."""
    n_entries, n_blocks = len(column.entries), len(ladder) - 1
    size = _block_size(n_entries)
    for rung in range(n_blocks + 1):
        for label in parent.classes:
            ladder[rung, label] = 0.0
    if not column.weighted and len(parent.classes) <= _FEW_CLASSES:
        _count_few_classes(parent, column, ladder)
        return
    # Several blocks advance together, because additions to one counter wait for each other.
    n_together = n_entries // size // _LANES * _LANES
    for block in range(0, n_together, _LANES):
        for offset in range(block * size, (block + 1) * size):
            for lane in range(_LANES):
                at = offset + lane * size
                rung_of_lane = np.uint64(block + lane + 1)
                ladder[rung_of_lane, np.uint64(label_at(column, at))] += weight_at(column, at)
    for block in range(n_together, n_blocks):
        for at in range(block * size, min((block + 1) * size, n_entries)):
            ladder[block + 1, label_at(column, at)] += weight_at(column, at)
    for rung in range(n_blocks):
        for label in parent.classes:
            ladder[rung + 1, label] += ladder[rung, label]


@routine
def _eligible_cuts(column: SortedList, least: float) -> tuple[int, int, int]:
    """Return the span of entries that a cut may come before, and how many cuts lie in it."""
    n_entries = len(column.entries)
    first, weight = 0, 0.0
    while first < n_entries and not (first and reaches(weight, least)):
        weight += weight_at(column, first)
        first += 1
    stop, weight = n_entries, 0.0
    while stop > first:
        weight += weight_at(column, stop - 1)
        if reaches(weight, least):
            break
        stop -= 1
    n_cuts = 0 if column.has_ties else max(stop - first, 0)
    for at in range(first, stop if column.has_ties else first):
        n_cuts += starts_value(column, at)
    return first, stop, n_cuts


@inline
def _least_added_entropy(parent: Parent, below: Floats, above: Floats, total: Floats) -> float:
    """Return a lower bound on what a block's rows add to the two sides, wherever it is cut.

    A row adds at least -log₂ p to the side it joins, p being its class's final share there, and
    p is highest if the block's rows of that class, and no others, join that side.
    """
    left, right = weigh(parent, below), weigh(parent, total) - weigh(parent, above)
    bits = 0.0
    for label in parent.classes:
        inside = above[label] - below[label]
        if inside > 0:
            on_left = above[label] / (left + inside)
            on_right = (total[label] - below[label]) / (right + inside)
            bits -= inside * log2(max(on_left, on_right))
    return bits


@inline
def _has_cut(column: SortedList, start: int, stop: int) -> bool:
    flags = 0
    for at in range(start, stop):
        flags |= starts_value(column, at)
    return flags != 0


@routine
def _scan(
    parent: Parent,
    column: SortedList,
    ladder: Floats,
    sides: Floats,
    spare: Floats,
    span: tuple[int, int],
    floor: float,
) -> tuple[float, int, float]:
    """Return the bits, position and left weight of the cut that C4.5's scan would keep.

    That scan replaces its holder only with a cut that beats it by a margin, so the result depends
    on every earlier cut. Cuts below `floor` are skipped all the same: once a cut beats all before
    it by the margin, it is the holder whatever they were. If none does, the position is -1 and
    the bits are the highest seen.
    """
    first, stop = span
    total, left, terms, logs = spare[0], spare[1], spare[2], parent.logs
    known, before = weigh(parent, total), weighted_entropy(parent, total)
    size, margin = _block_size(len(column.entries)), EPSILON * parent.weight
    best, cut, best_left = floor, -1, 0.0
    is_holder = floor <= opening_bid(parent)
    for block in range(first // size, (stop - 1) // size + 1):
        below, bar = ladder[block], best + margin if is_holder else best
        most = before - sides[block, 0] - sides[block + 1, 1]
        if (
            most <= bar
            or most - _least_added_entropy(parent, below, ladder[block + 1], total) <= bar
        ):
            continue
        start, end = block * size, min((block + 1) * size, stop)
        if column.has_ties and not _has_cut(column, start, end):
            continue
        left_weight, all_terms = weigh(parent, below), 0.0
        for label in parent.classes:
            left[label] = below[label]
            terms[label] = xlogx(logs, left[label]) + xlogx(logs, total[label] - left[label])
            all_terms += terms[label]
        for at in range(start, end):
            if starts_value(column, at) and at >= first:
                after = xlogx(logs, left_weight) + xlogx(logs, known - left_weight) - all_terms
                if before - after > best + margin:
                    best, cut, best_left, is_holder = before - after, at, left_weight, True
                elif not is_holder:
                    best = max(best, before - after)
            # Moving one row across the cut changes only its own class's terms.
            moved, weight = np.uint64(label_at(column, at)), weight_at(column, at)
            left_weight += weight
            left[moved] += weight
            term = xlogx(logs, left[moved]) + xlogx(logs, total[moved] - left[moved])
            all_terms += term - terms[moved]
            terms[moved] = term
    return best, cut, best_left


@routine
def score_sorted(
    parent: Parent, column: SortedList, table: Floats, sides: Floats, spare: Floats, out: Record
) -> None:
    """Score the cuts in a sorted list. `out.cut` is the first entry above the best."""
    size = _block_size(len(column.entries))
    ladder, total = table[: (len(column.entries) + size - 1) // size + 1], spare[0]
    _count_blocks(parent, column, ladder)
    for label in parent.classes:
        total[label] = ladder[-1, label]
    known, before = weigh(parent, total), weighted_entropy(parent, total)
    first, stop, out.n_cuts = _eligible_cuts(column, least_side(parent, known))
    if not out.n_cuts:
        return
    opening = opening_bid(parent)
    # A cut that gains less than its cost is of no use, unless it is to be shown.
    useful = opening + (
        0.0 if parent.settings.thorough else threshold_cost(parent.settings, out.n_cuts)
    )
    if before <= useful:
        out.verdict = NOT_WORTH_A_THRESHOLD
        return
    floor = useful
    for rung in range(len(ladder)):
        sides[rung, 0] = weighted_entropy(parent, ladder[rung])
        sides[rung, 1] = entropy_of_rest(parent, total, ladder[rung])
        if first <= rung * size < stop and starts_value(column, rung * size):
            bits = before - sides[rung, 0] - sides[rung, 1]
            floor = max(floor, bits - 16 * EPSILON * parent.weight)
    while True:
        bits, out.cut, left = _scan(parent, column, ladder, sides, spare, (first, stop), floor)
        if out.cut >= 0:
            rate_threshold(parent, bits, left, known, out)
            return
        if bits <= useful:
            out.verdict = NOT_WORTH_A_THRESHOLD
            return
        floor = opening
