"""Finding the threshold of highest score, and the side for the rows that lack a value.

Each search returns the score, the first position above the threshold, and whether the gaps go
below it. The position is NO_CUT if nothing beats the `bar`, and past the end for the test that
parts the gaps from all values. Of equal tests the first is kept, with the gaps above before below.
The test that parts the gaps compares no known values, so it has no direction.
"""

from typing import NamedTuple

import numpy as np

from gaintree.arrays import Array, Floats
from gaintree.kernel import inline
from gaintree.learn.criteria.impurity import (
    EMPHASIS,
    HELD,
    MEAN,
    NO_SCORE,
    OUTCOMES,
    SIZE,
    TOTAL,
    Node,
    add,
    clear,
    directed,
    exact_score,
    score,
)
from gaintree.learn.criteria.sorted_lists import SortedList, row_at, starts_value

NO_CUT = -1


class Terms(NamedTuple):
    """What each row adds to the sums."""

    labels: Array
    measures: Floats
    """By row, its HELD and SIZE. Empty if all are 1."""
    outcomes: Floats
    """By row, what it adds to the last outcome, if only that one is compared."""
    is_quantity: bool


@inline
def measure(terms: Terms, row: int, which: int) -> float:
    return float(terms.measures[np.uint64(row), which]) if len(terms.measures) else 1.0


@inline
def add_row(terms: Terms, row: int, sums: Floats) -> None:
    size = measure(terms, row, SIZE)
    sums[HELD] += measure(terms, row, HELD)
    sums[SIZE] += size
    outcome = terms.outcomes[np.uint64(row)] if terms.is_quantity else size
    sums[np.uint64(OUTCOMES + terms.labels[np.uint64(row)])] += outcome


@inline
def _scan_one_outcome(
    node: Node, column: SortedList, terms: Terms, left: Floats, bar: float, is_weighted: bool
) -> tuple[float, int]:
    """Do what `_scan` does, with the sums in registers. Most of a fit's time is spent here."""
    place, cut = node.compared[0], NO_CUT
    mean, emphasis = node.figures[MEAN, place], node.figures[EMPHASIS, place]
    held, size, outcome, total = left[HELD], left[SIZE], left[place], node.figures[TOTAL, SIZE]
    for at in range(1, len(column.entries)):
        row = np.uint64(row_at(column, at - 1))
        outcome += terms.outcomes[row]
        size += terms.measures[row, SIZE] if is_weighted else 1.0
        held = held + terms.measures[row, HELD] if is_weighted else size
        excess = outcome - size * mean
        squares = excess * excess * emphasis
        if squares > bar * (size * (total - size)) and starts_value(column, at):
            left[HELD], left[SIZE], left[place] = held, size, outcome
            scored = exact_score(node, left, squares)
            if scored > bar:
                bar, cut = scored, at
    return bar, cut


@inline
def _scan(
    node: Node, column: SortedList, terms: Terms, left: Floats, bar: float
) -> tuple[float, int]:
    """Move the entries in turn to the side that starts as `left`, and return the best cut."""
    if len(node.compared) == 1:  # a constant argument makes the compiler write a loop for each case
        if len(terms.measures):
            return _scan_one_outcome(node, column, terms, left, bar, True)
        return _scan_one_outcome(node, column, terms, left, bar, False)
    cut = NO_CUT
    for at in range(1, len(column.entries)):
        add_row(terms, row_at(column, at - 1), left)
        scored = score(node, left, bar)
        if scored > bar and starts_value(column, at):
            bar, cut = scored, at
    return bar, cut


@inline
def _start_with_gaps(node: Node, left: Floats, known: Floats) -> None:
    for place in node.places:
        left[place] = node.figures[TOTAL, place] - known[place]


@inline
def best_sorted_cut(
    node: Node, column: SortedList, terms: Terms, has_gaps: bool, spare: Floats, bar: float
) -> tuple[float, int, bool]:
    left, known, cut, gaps_below = spare[0], spare[1], NO_CUT, False
    clear(node, left)
    for turn in range(2 if has_gaps and len(column.entries) else 1):
        if turn:
            clear(node, known)
            for at in range(len(column.entries)):
                add_row(terms, row_at(column, at), known)
            scored = score(directed(node, 0), known, bar)
            if scored > bar:
                bar, cut = scored, len(column.entries)
            _start_with_gaps(node, left, known)
        bar, found = _scan(node, column, terms, left, bar)
        if found != NO_CUT:
            cut, gaps_below = found, turn == 1
    return bar, cut, gaps_below


@inline
def best_table_cut(node: Node, table: Floats, spare: Floats, bar: float) -> tuple[float, int, bool]:
    """Search a table that has the sums of each value present, in order."""
    left, cut, gaps_below = spare[0], NO_CUT, False
    clear(node, left)
    for value in range(len(table)):
        add(node, left, table[value], 1.0)
        if left[SIZE] == node.figures[TOTAL, SIZE]:
            return bar, cut, False
        if value == len(table) - 1:
            break
        scored = score(node, left, bar)
        if scored > bar:
            bar, cut = scored, value + 1
    scored = score(directed(node, 0), left, bar) if len(table) else NO_SCORE
    if scored > bar:
        bar, cut = scored, len(table)
    _start_with_gaps(node, left, left)
    for value in range(len(table) - 1):
        add(node, left, table[value], 1.0)
        scored = score(node, left, bar)
        if scored > bar:
            bar, cut, gaps_below = scored, value + 1, True
    return bar, cut, gaps_below
