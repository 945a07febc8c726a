"""Walking training rows down a draft, depth first and in place.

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
from gaintree.data.matrix import Matrix
from gaintree.kernel import inline, kernel, routine, wide
from gaintree.learn.draft import Draft, padded
from gaintree.learn.grow.thresholds import value_at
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

    matrix: Matrix
    labels: Array
    weights: Floats
    grain: float
    n_categories: Array
    """By feature."""


class Walk(NamedTuple):
    """The rows, and three stacks that `tops` points into: visits, rows set aside, branch sizes."""

    matrix: Matrix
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
    branch_of_code: Array
    """UNLISTED, except while a span is being grouped."""

    @classmethod
    def of(cls, training_rows: TrainingRows, room: int, rows: Array | None = None) -> "Walk":
        matrix, labels, weights, grain, n_categories = training_rows
        n_rows = len(weights)
        return cls(
            matrix=matrix,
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
        )


@inline
def can_visit(walk: Walk, n_branches: int, n_rows: int) -> bool:
    tops = walk.tops[0]
    return bool(
        tops.visits < len(walk.visits)
        and tops.aside + n_rows <= len(walk.aside_rows)
        and tops.sizes + n_branches <= len(walk.sizes)
    )


@routine
def mark_codes(walk: Walk, draft: Draft, node: Record, is_on: bool) -> None:
    """Enter a test's categories in `branch_of_code`, or take them out again."""
    for branch in range(node.n_children):
        child = draft.nodes[node.first_child + branch]
        for code in draft.codes[child.first_code : child.first_code + child.n_codes]:
            walk.branch_of_code[code] = branch if is_on else UNLISTED


@inline
def _set_aside(walk: Walk, place: int, row: int, weight: float) -> None:
    walk.aside_rows[np.uint64(place)], walk.aside_weights[np.uint64(place)] = row, weight


@inline
def _group_in_two(
    walk: Walk, rows: Array, weights: Floats, threshold: float, n_unknown: int, sizes: Array
) -> None:
    """Write each row to both sides, from the back, and advance the side that it belongs to."""
    aside, left, right = walk.tops[0].aside + n_unknown, len(rows) - 1, len(rows) - 1
    for position in range(len(rows) - 1, -1, -1):
        at = np.uint64(position)
        row, weight, value = rows[at], weights[at], walk.spare_weights[at]
        rows[np.uint64(right)], weights[np.uint64(right)] = row, weight
        walk.spare_rows[np.uint64(left)], walk.spare_weights[np.uint64(left)] = row, weight
        left, right = left - (value <= threshold), right - (value > threshold)
        if value != value:
            aside -= 1
            _set_aside(walk, aside, row, weight)
    sizes[0], sizes[1] = len(rows) - 1 - left, len(rows) - 1 - right
    for position in range(sizes[0]):
        to, at = np.uint64(n_unknown + position), np.uint64(left + 1 + position)
        rows[to], weights[to] = walk.spare_rows[at], walk.spare_weights[at]


@inline
def _group_by_category(walk: Walk, rows: Array, weights: Floats, sizes: Array) -> None:
    branches, aside, n_unknown, last = walk.branches, walk.tops[0].aside, 0, len(sizes) - 1
    for branch in range(len(sizes)):
        sizes[branch] = 0
    for at in range(len(rows)):
        value = walk.spare_weights[at]
        walk.spare_rows[at], walk.spare_weights[at] = rows[at], weights[at]
        if value != value:
            _set_aside(walk, aside + n_unknown, rows[at], weights[at])
            branches[at] = UNKNOWN
            n_unknown += 1
        else:
            branch = wide(walk.branch_of_code[np.uint32(wide(value))])
            branches[at] = branch = last if branch == UNLISTED else branch
            sizes[np.uint64(branch)] += 1
    end = n_unknown
    for branch in range(len(sizes)):
        sizes[branch], end = end, end + sizes[branch]
    for at in range(len(rows)):
        if branches[at] != UNKNOWN:
            to = np.uint64(sizes[np.uint32(branches[at])])
            rows[to], weights[to] = walk.spare_rows[at], walk.spare_weights[at]
            sizes[np.uint32(branches[at])] += 1
    for branch in range(last, -1, -1):
        sizes[branch] -= sizes[branch - 1] if branch else n_unknown


@routine
def begin_visit(walk: Walk, draft: Draft, index: int, start: int, stop: int) -> None:
    """Group a span of rows by the branches of a node, and push a visit to it."""
    tops, node = walk.tops[0], draft.nodes[index]
    visit, sizes = walk.visits[tops.visits], walk.sizes[tops.sizes : tops.sizes + node.n_children]
    rows, weights = walk.rows[start:stop], walk.weights[start:stop]
    feature, n_unknown = node.feature, 0
    # The values are fetched in a loop of their own, so that their cache misses overlap.
    for at in range(len(rows)):
        walk.spare_weights[at] = value = value_at(walk.matrix, feature, rows[at])
        n_unknown += value != value
    if node.threshold == node.threshold:
        _group_in_two(walk, rows, weights, node.threshold, n_unknown, sizes)
    else:
        mark_codes(walk, draft, node, True)
        _group_by_category(walk, rows, weights, sizes)
        mark_codes(walk, draft, node, False)
    visit.node, visit.start, visit.stop, visit.branch, visit.cursor = index, start, stop, -1, start
    visit.n_unknown, visit.aside, visit.sizes = n_unknown, tops.aside, tops.sizes
    tops.visits += 1
    tops.aside += n_unknown
    tops.sizes += len(sizes)


@inline
def _put_back_unknown(walk: Walk, visit: Record, share: float) -> None:
    for at in range(visit.n_unknown):
        walk.rows[visit.cursor + at] = walk.aside_rows[visit.aside + at]
        weight = portion(walk.aside_weights[visit.aside + at], share, walk.grain)
        walk.weights[visit.cursor + at] = weight


@routine
def next_branch(walk: Walk, draft: Draft, visit: Record, restores: bool) -> tuple[int, int, int]:
    """Move the top visit on, and return the next child and its span of rows.

    After the last, pop the visit and return -1. If `restores`, its span then has the rows and
    weights that it had. A leaf gets only its rows of known value.
    """
    node, n_unknown = draft.nodes[visit.node], visit.n_unknown
    if visit.branch >= 0:
        size = walk.sizes[visit.sizes + visit.branch]
        if n_unknown and restores:
            # The child may have shuffled its span, so its own rows are told by their values.
            to = visit.cursor
            for at in range(visit.given, visit.cursor + n_unknown + size):
                value = value_at(walk.matrix, node.feature, walk.rows[at])
                walk.rows[to], walk.weights[to] = walk.rows[at], walk.weights[at]
                to += value == value
        visit.cursor += size
    visit.branch += 1
    if visit.branch == node.n_children:
        if restores:
            _put_back_unknown(walk, visit, 1.0)
        tops = walk.tops[0]
        tops.visits, tops.aside, tops.sizes = tops.visits - 1, visit.aside, visit.sizes
        return -1, visit.start, visit.stop
    child, visit.given = node.first_child + visit.branch, visit.cursor + n_unknown
    if draft.nodes[child].n_children and draft.nodes[child].share > 0:
        _put_back_unknown(walk, visit, draft.nodes[child].share)
        visit.given = visit.cursor
    return child, visit.given, visit.cursor + n_unknown + walk.sizes[visit.sizes + visit.branch]


class OutOfRoom(Exception):
    """A walk's stacks are too short for the tree."""


@kernel
def _walk_on(walk: Walk, draft: Draft, is_passed: Array) -> tuple[int, int, int]:
    tops = walk.tops[0]
    index, start, stop = -1 if tops.visits else 0, 0, walk.n_rows
    while True:
        if index >= 0 and draft.nodes[index].n_children:
            if not is_passed[index]:
                return index, start, stop
            if not can_visit(walk, wide(draft.nodes[index].n_children), stop - start):
                return _NO_ROOM, start, stop
            begin_visit(walk, draft, index, start, stop)
        if not tops.visits:
            return _FINISHED, start, stop
        index, start, stop = next_branch(walk, draft, walk.visits[tops.visits - 1], True)


def spans_below(walk: Walk, draft: Draft, is_passed: Array) -> Iterator[tuple[int, Array, Floats]]:
    """Walk through the tests that are passed, and yield each test below them with its rows.

    The rows and their weights are views, which the next step overwrites.
    """
    while (found := _walk_on(walk, draft, is_passed))[0] >= 0:
        node, start, stop = found
        yield node, walk.rows[start:stop], walk.weights[start:stop]
        if node == 0:
            return
    if found[0] == _NO_ROOM:
        raise OutOfRoom
