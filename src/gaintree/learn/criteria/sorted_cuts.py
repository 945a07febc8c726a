"""Finding the best threshold in a sorted list without scoring every cut.

One pass counts the classes in blocks of entries. From those counts comes a bound on the gain of
any cut inside a block, and only blocks whose bound could win are read again, cut by cut.
"""

import math

import numpy as np

from gaintree.arrays import EPSILON, Floats, Record
from gaintree.kernel import inline, routine, wide
from gaintree.learn.criteria.candidates import (
    LEFT,
    NOT_WORTH_A_THRESHOLD,
    TERMS,
    TOTAL,
    Parent,
    bits_to_beat,
    least_side,
    weigh,
)
from gaintree.learn.criteria.entropy import (
    entropy_of_rest,
    least_added_entropy,
    plain_xlogx,
    rate_threshold,
    threshold_cost,
    two_way_terms,
    weighted_entropy,
)
from gaintree.learn.criteria.sorted_lists import (
    SortedList,
    label_at,
    signed_weight_at,
    starts_value,
    weight_at,
)
from gaintree.learn.weights import reaches

_LANES = 4
_LEAST_BLOCK = 8
_FEW_CLASSES = 3
_ROWS_PER_PASS = 24
"""Every this many rows in a block make a pass for one more class worth its while."""
_VECTOR = 8
"""Loops over the edges are rounded up to this, so that vector instructions do them whole."""
_ENTROPIES, _WEIGHTS, _COUNTS = range(3)
"""The rows of `edges`. Each edge between blocks has a column for below it, and one for above."""


def most_blocks(n_rows: int) -> int:
    return 2 * math.isqrt(n_rows) + 6 * _LEAST_BLOCK


def new_edges(n_blocks: int) -> Floats:
    return np.empty((_COUNTS + 1, 2 * n_blocks + _VECTOR))


@inline
def _block_size(n_entries: int) -> int:
    return max(_LEAST_BLOCK, (int(math.sqrt(n_entries)) // 2 + _LEAST_BLOCK) & -_LEAST_BLOCK)


@inline
def _count_few_classes(parent: Parent, column: SortedList, cumulative: Floats) -> None:
    """A pass per class is quicker than one for all, because it runs in vector instructions."""
    size, mask = _block_size(len(column.entries)), np.uint32((1 << column.row_shift) - 2)
    for block in range(len(cumulative) - 1):
        entries = column.entries[block * size : (block + 1) * size]
        rest = len(entries)
        for label in parent.classes[1:]:
            count, wanted = 0, np.uint32(2 * label)
            for at in range(len(entries)):
                count += np.uint32(entries[at] & mask) == wanted
            cumulative[block + 1, label] = cumulative[block, label] + wide(np.uint32(count))
            rest -= wide(np.uint32(count))
        cumulative[block + 1, parent.classes[0]] = cumulative[block, parent.classes[0]] + rest


@routine
def _weigh_two_classes(parent: Parent, column: SortedList, cumulative: Floats) -> None:
    """Keep the classes' sum and difference in registers, and add to each only every other row."""
    size, first, second = _block_size(len(column.entries)), parent.classes[0], parent.classes[1]
    both = excess = 0.0
    for block in range(len(cumulative) - 1):
        at, stop = block * size, min((block + 1) * size, len(column.entries))
        while at + 1 < stop:
            one, other = signed_weight_at(column, at), signed_weight_at(column, at + 1)
            both, excess, at = both + (abs(one) + abs(other)), excess + (one + other), at + 2
        if at < stop:
            both, excess = both + weight_at(column, at), excess + signed_weight_at(column, at)
        cumulative[block + 1, first] = (both + excess) / 2
        cumulative[block + 1, second] = (both - excess) / 2


@routine
def _count_blocks(parent: Parent, column: SortedList, cumulative: Floats) -> None:
    """Set row b of `cumulative` to the class counts of the entries before block b."""
    n_entries, n_blocks = len(column.entries), len(cumulative) - 1
    size = _block_size(n_entries)
    for edge in range(n_blocks + 1):
        for label in parent.classes:
            cumulative[edge, label] = 0.0
    if not column.weighted and len(parent.classes) <= _FEW_CLASSES + size // _ROWS_PER_PASS:
        _count_few_classes(parent, column, cumulative)
        return
    if len(parent.classes) == 2:
        _weigh_two_classes(parent, column, cumulative)
        return
    # Several blocks advance together, because additions to one counter wait for each other.
    n_together = n_entries // size // _LANES * _LANES
    for block in range(0, n_together, _LANES):
        for offset in range(block * size, (block + 1) * size):
            for lane in range(_LANES):
                at = offset + lane * size
                edge_of_lane = np.uint64(block + lane + 1)
                cumulative[edge_of_lane, np.uint64(label_at(column, at))] += weight_at(column, at)
    for block in range(n_together, n_blocks):
        for at in range(block * size, min((block + 1) * size, n_entries)):
            cumulative[block + 1, label_at(column, at)] += weight_at(column, at)
    for edge in range(n_blocks):
        for label in parent.classes:
            cumulative[edge + 1, label] += cumulative[edge, label]


@routine
def _fill_weighted_edges(parent: Parent, cumulative: Floats, edges: Floats) -> None:
    """Fractions need logarithms, which are quicker a class at a time for all the edges."""
    size = (2 * len(cumulative) + _VECTOR - 1) & -_VECTOR
    entropies, weights = edges[_ENTROPIES][:size], edges[_WEIGHTS][:size]
    counts = edges[_COUNTS][:size]
    for at in range(size):
        entropies[at] = weights[at] = counts[at] = 0.0
    for label in parent.classes:
        for edge in range(len(cumulative)):
            counts[2 * edge] = cumulative[edge, label]
            counts[2 * edge + 1] = cumulative[-1, label] - cumulative[edge, label]
        for at in range(size):
            weights[at] += counts[at]
            entropies[at] += plain_xlogx(counts[at])
    for at in range(size):
        entropies[at] = plain_xlogx(weights[at]) - entropies[at]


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
def _has_cut(column: SortedList, start: int, stop: int) -> bool:
    flags = 0
    for at in range(start, stop):
        flags |= starts_value(column, at)
    return flags != 0


@inline
def _fill_edges(parent: Parent, column: SortedList, cumulative: Floats, entropies: Floats) -> None:
    """A block within one value gets an infinite entropy below it, which rules it out."""
    size, had_cut = _block_size(len(column.entries)), False
    for edge in range(len(cumulative)):
        stop = min((edge + 1) * size, len(column.entries))
        has_cut = not column.has_ties or _has_cut(column, edge * size, stop)
        entropies[2 * edge] = weighted_entropy(parent, cumulative[edge]) if has_cut else np.inf
        entropies[2 * edge + 1] = (
            entropy_of_rest(parent, cumulative[-1], cumulative[edge]) if has_cut or had_cut else 0.0
        )
        had_cut = has_cut


@routine
def _scan(
    parent: Parent,
    column: SortedList,
    cumulative: Floats,
    edge_entropies: Floats,
    per_class: Floats,
    span: tuple[int, int],
    floor: float,
) -> tuple[float, int, float]:
    """Return the bits, position and left weight of the cut that C4.5's scan would keep.

    That scan replaces its best only with a cut that beats it by a margin, so the result depends
    on every earlier cut. Cuts below `floor` are skipped all the same: once a cut beats all before
    it by the margin, it is kept whatever they were. If none does, the position is -1 and
    the bits are the highest seen.
    """
    first, stop = span
    total, left, terms = per_class[TOTAL], per_class[LEFT], per_class[TERMS]
    logs = parent.logs
    known, before = weigh(parent, total), weighted_entropy(parent, total)
    size, margin = _block_size(len(column.entries)), EPSILON * parent.weight
    best, cut, best_left = floor, -1, 0.0
    is_kept = floor <= bits_to_beat(parent)
    for block in range(first // size, (stop - 1) // size + 1):
        below, bar = cumulative[block], best + margin if is_kept else best
        most = before - edge_entropies[2 * block] - edge_entropies[2 * block + 3]
        if (
            most <= bar
            or most - least_added_entropy(parent, below, cumulative[block + 1], total) <= bar
        ):
            continue
        start, end = block * size, min((block + 1) * size, stop)
        if column.has_ties and not _has_cut(column, start, end):
            continue
        left_weight, all_terms = weigh(parent, below), 0.0
        for label in parent.classes:
            left[label] = below[label]
            terms[label] = two_way_terms(logs, left[label], total[label])
            all_terms += terms[label]
        for at in range(start, end):
            if starts_value(column, at) and at >= first:
                after = two_way_terms(logs, left_weight, known) - all_terms
                if before - after > best + margin:
                    best, cut, best_left, is_kept = before - after, at, left_weight, True
                elif not is_kept:
                    best = max(best, before - after)
            # Moving one row across the cut changes only its own class's terms of the entropy.
            moved, weight = np.uint64(label_at(column, at)), weight_at(column, at)
            left_weight += weight
            left[moved] += weight
            term = two_way_terms(logs, left[moved], total[moved])
            all_terms += term - terms[moved]
            terms[moved] = term
    return best, cut, best_left


@routine
def score_sorted(
    parent: Parent,
    column: SortedList,
    table: Floats,
    edges: Floats,
    per_class: Floats,
    out: Record,
) -> None:
    """Score the cuts in a sorted list. `out.cut` is the first entry above the best."""
    size = _block_size(len(column.entries))
    cumulative, total = table[: (len(column.entries) + size - 1) // size + 1], per_class[TOTAL]
    _count_blocks(parent, column, cumulative)
    for label in parent.classes:
        total[label] = cumulative[-1, label]
    known, before = weigh(parent, total), weighted_entropy(parent, total)
    first, stop, out.n_cuts = _eligible_cuts(column, least_side(parent, known))
    if not out.n_cuts:
        return
    to_beat = bits_to_beat(parent)
    # A cut that gains less than its cost is of no use, unless it is to be shown.
    useful = to_beat + (
        0.0 if parent.settings.thorough else threshold_cost(parent.settings, out.n_cuts)
    )
    if before <= useful:
        out.verdict = NOT_WORTH_A_THRESHOLD
        return
    if column.weighted:
        _fill_weighted_edges(parent, cumulative, edges)
    else:
        _fill_edges(parent, column, cumulative, edges[_ENTROPIES])
    floor, edge_entropies = useful, edges[_ENTROPIES]
    for edge in range(len(cumulative)):
        if first <= edge * size < stop and starts_value(column, edge * size):
            bits = before - edge_entropies[2 * edge] - edge_entropies[2 * edge + 1]
            floor = max(floor, bits - 16 * EPSILON * parent.weight)
    while True:
        bits, out.cut, left = _scan(
            parent, column, cumulative, edge_entropies, per_class, (first, stop), floor
        )
        if out.cut >= 0:
            rate_threshold(parent, bits, left, known, out)
            return
        if bits <= useful:
            out.verdict = NOT_WORTH_A_THRESHOLD
            return
        floor = to_beat
