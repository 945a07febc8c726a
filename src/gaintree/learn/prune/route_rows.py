"""Sending training rows down a draft, depth first and in place.

A node's rows are a span of one array, grouped by branch with the rows of unknown value first.
Those are set aside. Each branch in turn gets them, at its share of their weight, just before its
own rows, and gives their place back afterwards:

    | earlier branches | unknown × share | this branch | later branches |

So memory grows with the rows of unknown value along one path, not with the size of the tree.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gaintree.arrays import Array, Floats, Record
from gaintree.kernel import inline, kernel, routine, wide
from gaintree.learn.draft import Draft, padded
from gaintree.learn.grow.cells import Cells, fetch_values
from gaintree.learn.weights import portion

UNKNOWN, UNLISTED = -1, -2
_FINISHED, _NO_ROOM = -1, -2

VISIT = np.dtype(
    [
        ("node", "i8"),
        ("start", "i8"),
        ("stop", "i8"),
        ("branch", "i8"),
        ("cursor", "i8"),  # where the place of the unknown rows now starts
        ("given", "i8"),  # where the current child's span starts
        ("n_unknown", "i8"),
        ("aside", "i8"),  # where this visit's part of each stack starts
        ("sizes", "i8"),
    ]
)
TOPS = np.dtype([("visits", "i8"), ("aside", "i8"), ("sizes", "i8")])


class TrainingRows(NamedTuple):
    """The training rows, ready to be sent down a draft."""

    cells: Cells
    labels: Array
    weights: Floats
    grain: float
    n_categories: Array
    """By feature."""


class Traversal(NamedTuple):
    """The rows, and three stacks that `tops` points into: visits, rows set aside, branch sizes."""

    cells: Cells
    labels: Array
    grain: float
    n_categories: Array
    n_rows: int
    rows: Array
    weights: Floats
    """`n_rows` of each, then room for as many again, in which a trial works on a copy."""
    tops: Array
    visits: Array
    aside_rows: Array
    aside_weights: Floats
    sizes: Array
    branches: Array
    """The branch of the row at each position, while a span is being grouped."""
    spare_rows: Array
    spare_weights: Floats
    """Room for a copy of the span. To stay in cache, a weight overwrites its row's tested value."""
    branch_of_code: Array
    """UNLISTED, except while a span is being grouped."""
    new_codes: Array
    """Room for the categories that reach a test, but have no branch there yet."""
    is_destination: Array
    """By node, whether `spans_below` stops there. Empty for any other use."""

    @classmethod
    def of(cls, training_rows: TrainingRows, room: int, rows: Array | None = None) -> "Traversal":
        cells, labels, weights, grain, n_categories = training_rows
        n_rows = len(weights)
        return cls(
            cells=cells,
            labels=labels,
            grain=grain,
            n_categories=n_categories,
            n_rows=n_rows,
            rows=padded(np.arange(n_rows, dtype=np.uint32) if rows is None else rows, n_rows),
            weights=padded(weights, n_rows),
            tops=np.zeros(1, TOPS),
            visits=np.empty(room, VISIT),
            aside_rows=np.empty(n_rows + 16 * room, np.uint32),
            aside_weights=np.empty(n_rows + 16 * room),
            sizes=np.empty(2 * room, np.int64),
            branches=np.empty(n_rows, np.int32),
            spare_rows=np.empty(n_rows, np.uint32),
            spare_weights=np.empty(n_rows),
            branch_of_code=np.full(n_categories.max() + 1, UNLISTED, np.int32),
            new_codes=np.empty(n_categories.max() + 1, np.int32),
            is_destination=np.zeros(0, bool),
        )


@routine
def mark_codes(traversal: Traversal, draft: Draft, node: Record, is_on: bool) -> None:
    """Enter a test's categories in `branch_of_code`, or take them out again."""
    for branch in range(node.n_children):
        child = draft.nodes[node.first_child + branch]
        for category in draft.categories[child.first_code : child.first_code + child.n_codes]:
            traversal.branch_of_code[category.code] = branch if is_on else UNLISTED


@inline
def _set_aside(traversal: Traversal, place: int, row: int, weight: float) -> None:
    traversal.aside_rows[np.uint64(place)], traversal.aside_weights[np.uint64(place)] = row, weight


@inline
def _group_in_two(
    traversal: Traversal,
    rows: Array,
    weights: Floats,
    threshold: float,
    n_unknown: int,
    sizes: Array,
) -> None:
    """Write each row to both sides, from the back, and advance the side that it belongs to."""
    aside, left, right = traversal.tops[0].aside + n_unknown, len(rows) - 1, len(rows) - 1
    for position in range(len(rows) - 1, -1, -1):
        at = np.uint64(position)
        row, weight, value = rows[at], weights[at], traversal.spare_weights[at]
        rows[np.uint64(right)], weights[np.uint64(right)] = row, weight
        traversal.spare_rows[np.uint64(left)], traversal.spare_weights[np.uint64(left)] = (
            row,
            weight,
        )
        # Booleans count as 0 or 1, so that the loop does not branch.
        left, right = left - (value <= threshold), right - (value > threshold)
        if value != value:
            aside -= 1
            _set_aside(traversal, aside, row, weight)
    sizes[0], sizes[1] = len(rows) - 1 - left, len(rows) - 1 - right
    for position in range(sizes[0]):
        to, at = np.uint64(n_unknown + position), np.uint64(left + 1 + position)
        rows[to], weights[to] = traversal.spare_rows[at], traversal.spare_weights[at]


@inline
def _group_by_category(traversal: Traversal, rows: Array, weights: Floats, sizes: Array) -> None:
    branches, aside, n_unknown, last = (
        traversal.branches,
        traversal.tops[0].aside,
        0,
        len(sizes) - 1,
    )
    for branch in range(len(sizes)):
        sizes[branch] = 0
    for at in range(len(rows)):
        value = traversal.spare_weights[at]
        traversal.spare_rows[at], traversal.spare_weights[at] = rows[at], weights[at]
        if value != value:
            _set_aside(traversal, aside + n_unknown, rows[at], weights[at])
            branches[at] = UNKNOWN
            n_unknown += 1
        else:
            branch = wide(traversal.branch_of_code[np.uint32(wide(value))])
            branches[at] = branch = last if branch == UNLISTED else branch
            sizes[np.uint64(branch)] += 1
    end = n_unknown
    for branch in range(len(sizes)):
        sizes[branch], end = end, end + sizes[branch]
    for at in range(len(rows)):
        if branches[at] != UNKNOWN:
            to = np.uint64(sizes[np.uint32(branches[at])])
            rows[to], weights[to] = traversal.spare_rows[at], traversal.spare_weights[at]
            sizes[np.uint32(branches[at])] += 1
    for branch in range(last, -1, -1):
        sizes[branch] -= sizes[branch - 1] if branch else n_unknown


@routine
def begin_visit(traversal: Traversal, draft: Draft, index: int, start: int, stop: int) -> bool:
    """Group a span of rows by a node's branches, and push a visit. Return False if out of room."""
    tops, node = traversal.tops[0], draft.nodes[index]
    if (
        tops.visits == len(traversal.visits)
        or tops.aside + stop - start > len(traversal.aside_rows)
        or tops.sizes + node.n_children > len(traversal.sizes)
    ):
        return False
    visit, sizes = (
        traversal.visits[tops.visits],
        traversal.sizes[tops.sizes : tops.sizes + node.n_children],
    )
    rows, weights = traversal.rows[start:stop], traversal.weights[start:stop]
    values, n_unknown = traversal.spare_weights[: len(rows)], 0
    fetch_values(traversal.cells, node.feature, rows, values)
    for at in range(len(values)):
        n_unknown += values[at] != values[at]
    if node.threshold == node.threshold:
        _group_in_two(traversal, rows, weights, node.threshold, n_unknown, sizes)
    else:
        mark_codes(traversal, draft, node, True)
        _group_by_category(traversal, rows, weights, sizes)
        mark_codes(traversal, draft, node, False)
    visit.node, visit.start, visit.stop, visit.branch, visit.cursor = index, start, stop, -1, start
    visit.n_unknown, visit.aside, visit.sizes = n_unknown, tops.aside, tops.sizes
    tops.visits += 1
    tops.aside += n_unknown
    tops.sizes += len(sizes)
    return True


@inline
def _put_back_unknown(traversal: Traversal, visit: Record, share: float) -> None:
    rows, weights = traversal.rows[visit.cursor :], traversal.weights[visit.cursor :]
    aside = slice(visit.aside, visit.aside + visit.n_unknown)
    aside_rows, aside_weights = traversal.aside_rows[aside], traversal.aside_weights[aside]
    for at in range(len(aside_rows)):
        rows[at], weights[at] = aside_rows[at], portion(aside_weights[at], share, traversal.grain)


@inline
def _close_up(traversal: Traversal, visit: Record, feature: int, stop: int) -> None:
    """Move the last child's own rows forward, over the place of the unknown rows."""
    rows, weights = traversal.rows[visit.given : stop], traversal.weights[visit.given : stop]
    to, values = np.uint64(visit.cursor), traversal.spare_weights
    # A child that was given those may have shuffled them in, so they are told by their values.
    is_mixed = visit.given == visit.cursor
    if is_mixed:
        fetch_values(traversal.cells, feature, rows, values)
    for at in range(len(rows)):
        traversal.rows[to], traversal.weights[to] = rows[at], weights[at]
        to += np.uint64(not is_mixed or values[at] == values[at])


@routine
def next_branch(
    traversal: Traversal, draft: Draft, visit: Record, restores: bool
) -> tuple[int, int, int]:
    """Move the top visit on, and return the next child and its span of rows.

    After the last, pop the visit and return -1. If `restores`, its span then has the rows and
    weights that it had. A leaf that is no destination gets only its rows of known value.
    """
    node, n_unknown = draft.nodes[visit.node], visit.n_unknown
    if visit.branch >= 0:
        size = traversal.sizes[visit.sizes + visit.branch]
        if n_unknown and restores:
            _close_up(traversal, visit, node.feature, visit.cursor + n_unknown + size)
        visit.cursor += size
    visit.branch += 1
    if visit.branch == node.n_children:
        if restores:
            _put_back_unknown(traversal, visit, 1.0)
        tops = traversal.tops[0]
        tops.visits, tops.aside, tops.sizes = tops.visits - 1, visit.aside, visit.sizes
        return -1, visit.start, visit.stop
    child, visit.given = node.first_child + visit.branch, visit.cursor + n_unknown
    is_destination = child < len(traversal.is_destination) and traversal.is_destination[child]
    if (is_destination or draft.nodes[child].n_children > 0) and draft.nodes[child].share > 0:
        _put_back_unknown(traversal, visit, draft.nodes[child].share)
        visit.given = visit.cursor
    return (
        child,
        visit.given,
        visit.cursor + n_unknown + traversal.sizes[visit.sizes + visit.branch],
    )


class OutOfRoom(Exception):
    """A traversal's stacks are too short for the tree."""


@kernel
def _next_destination(traversal: Traversal, draft: Draft, is_passed: Array) -> tuple[int, int, int]:
    tops = traversal.tops[0]
    index, start, stop = -1 if tops.visits else 0, 0, traversal.n_rows
    while True:
        if index >= 0:
            if traversal.is_destination[index]:
                return index, start, stop
            if is_passed[index] and not begin_visit(traversal, draft, index, start, stop):
                return _NO_ROOM, start, stop
        if not tops.visits:
            return _FINISHED, start, stop
        index, start, stop = next_branch(traversal, draft, traversal.visits[tops.visits - 1], True)


def spans_below(
    traversal: Traversal, draft: Draft, is_passed: Array, is_destination: Array
) -> Iterator[tuple[int, Array, Floats]]:
    """Send the rows through the tests that are passed, and yield each destination with its rows.

    The rows and their weights are views, which the next step overwrites.
    """
    traversal = traversal._replace(is_destination=is_destination)
    while (found := _next_destination(traversal, draft, is_passed))[0] >= 0:
        node, start, stop = found
        yield node, traversal.rows[start:stop], traversal.weights[start:stop]
        if node == 0:
            return
    if found[0] == _NO_ROOM:
        raise OutOfRoom
