"""The memory that growing works in.

Nodes waiting to be split form a stack. Each owns a block of the same positions in `rows`,
`weights` and every row of `lists`, plus one position after it, which holds each list's length:

    | largest child ... (the parent's old block) | other child | other child | free
"""

import math
from typing import NamedTuple

import numpy as np

from gaintree.arrays import Array, Floats, read_only
from gaintree.data.dataset import Dataset
from gaintree.data.distinct import BYTE_VALUES
from gaintree.kernel import inline, kernel
from gaintree.learn.criteria.candidates import new_per_class
from gaintree.learn.criteria.impurity import EMPHASIS, OUTCOMES
from gaintree.learn.criteria.sorted_cuts import most_blocks, new_edges
from gaintree.learn.criteria.sorted_lists import SortedList, sort_into
from gaintree.learn.criteria.stopping import stop_reason
from gaintree.learn.draft import Draft, add_leaf, padded
from gaintree.learn.grow.children import RANK
from gaintree.learn.grow.columns import Coded, Columns, code_columns, most_histogram_values
from gaintree.learn.prune.pessimism import Pessimism
from gaintree.learn.settings import GrowthSettings
from gaintree.threads import Threads

HISTOGRAMS_TOGETHER = 32
_MOST_KEPT_TALLIES = 1 << 21

FRAME = np.dtype(
    [
        ("node", "i8"),
        ("start", "i8"),
        ("size", "i8"),
        ("depth", "i8"),
        ("weighted", "i8"),
        ("next_branch", "i8"),  # the first child that has not had its rows
        ("prunes_early", "i8"),  # see `early_pruning.py`
        ("level", "i8"),  # its place in `Stack.tallies`
        ("is_tallied", "i8"),
        ("lowest", "f8"),  # the bounds on a binary node's mean; see `criteria/bounds.py`
        ("highest", "f8"),
    ]
)
CHILD_BLOCK = np.dtype([("start", "i8"), ("size", "i8"), ("n_known", "i8")])
"""A child's block on the stack, and how many of its rows have a known value."""
CURSOR = np.dtype(
    [
        ("position", "i8"),  # twice the place to write at, plus 1 if it is to advance
        ("last_value", "i8"),  # the rank of the last entry written
    ]
)
STATE = np.dtype(
    [(name, "i8") for name in ("n_frames", "n_classes", "start", "size", "n_branches", "n_sharing")]
    + [("n_places", "i8"), ("origin", "f8"), ("span", "f8")]  # of a binary node's sums and values
)


class Targets(NamedTuple):
    """What binary tests are scored on, besides the labels. Their stack counts rows, not weight."""

    values: Floats = np.empty(0)
    """By row, a quantity. Empty for classes."""
    measures: Floats = np.empty((0, 2))
    """By row, its HELD and SIZE; see `criteria/impurity.py`. Empty if all are 1."""

    def take(self, rows: Array) -> "Targets":
        return Targets(*(each.take(rows, axis=0) if len(each) else each for each in self))


class RowArrays(NamedTuple):
    """Arrays indexed by row."""

    codes: Array
    """By row and histogram slot. A missing value's code follows the column's last value's."""
    labels: Array
    origin: Array
    """The row's number in the whole table."""
    targets: Targets
    weight_of: Floats
    """At the node being split, as `SortedList` has it. For binary tests, the row's outcome."""
    branch_of: Array
    sides: Array
    """For a split in two, a bit for each child that the row goes to."""
    set_aside: Array
    """Room to list the rows whose value is unknown."""


class Stack(NamedTuple):
    frames: Array
    rows: Array
    weights: Floats
    lists: Array
    tallies: Floats
    """By level, class and place, those of the large nodes; see `histograms.py`."""


class CurrentSplit(NamedTuple):
    """What the stages of splitting one node hand to each other."""

    state: Array
    classes: Array
    candidates: Array
    branches: Array
    sharing_branches: Array
    """The branches of this batch that take a share of the rows of unknown value."""
    figures: Floats
    places: Array
    """These two are a binary node's; see `criteria/impurity.py`."""


class Scratch(NamedTuple):
    """What one thread needs to score and partition columns."""

    table: Floats
    """A count table: a row per value or block, a column per class."""
    edges: Floats
    per_class: Floats
    category_order: Array
    ranks: Array
    cursors: Array
    tallies: Floats
    """By class and place. All zero between nodes."""
    values: Array
    marks: Array
    """A bit per value, all zero between columns."""


class Workspace(NamedTuple):
    settings: GrowthSettings
    pessimism: Pessimism
    columns: Columns
    rows: RowArrays
    stack: Stack
    current: CurrentSplit
    draft: Draft

    @property
    def pending(self) -> Array:
        return self.stack.frames[: self.current.state["n_frames"][0]]

    def scratch(self) -> Scratch:
        n_blocks, n_classes = most_blocks(len(self.rows.labels)), self.settings.n_classes
        width = OUTCOMES + n_classes if self.settings.is_binary else n_classes
        branches = self.columns.most_branches
        n_places = min(self.columns.places[-1], HISTOGRAMS_TOGETHER * (BYTE_VALUES + 1))
        return Scratch(
            table=np.empty((max(n_blocks, branches + 1, BYTE_VALUES + 1), width)),
            edges=new_edges(n_blocks),
            per_class=new_per_class(width),
            category_order=np.empty(branches + 1, np.int64),
            ranks=np.empty(branches + 1, RANK),
            cursors=np.empty(branches + 1, CURSOR),
            tallies=np.zeros((width, n_places)),
            values=np.empty(BYTE_VALUES + 1, np.int64),
            marks=np.zeros(BYTE_VALUES // 64, np.int64),
        )

    def with_room(self) -> "Workspace":
        """Return the workspace with room to split the node on top of the stack."""
        branches, stack, top = self.columns.most_branches, self.stack, self.pending[-1]
        draft = self.draft.with_room(len(self.draft.nodes) + branches)
        stack = stack._replace(frames=padded(self.pending, len(draft.nodes)))
        stop = int(top["start"] + top["size"]) + 1
        if stop + top["size"] + branches > len(stack.rows):
            room = stop // 2 + int(top["size"]) + branches
            stack = stack._replace(**_positions(stack, 0, stop, room))
        return self._replace(stack=stack, draft=draft)


@inline
def sorted_list(work: Workspace, slot: int, start: int, size: int, weighted: bool) -> SortedList:
    entries = work.stack.lists[slot]
    known = entries[start : start + np.int64(entries[start + size])]
    has_ties = work.columns.about[work.columns.sorted_features[slot]].has_ties != 0
    return SortedList(known, work.columns.row_shift, work.rows.weight_of, weighted, has_ties)


@kernel
def _count_root(work: Workspace, n_rows: int, depth: int) -> None:
    """Add the root, count its rows, and stack it if it may be split."""
    stack, frame = work.stack, work.stack.frames[0]
    frame.node, frame.size, frame.depth = add_leaf(work.draft), n_rows, depth
    frame.start = frame.weighted = frame.next_branch = frame.level = frame.is_tallied = 0
    # Any tests above this root are unknown here, and one might be in danger of collapse.
    frame.prunes_early = work.settings.prunes_early and depth == 0
    frame.lowest, frame.highest = -np.inf, np.inf
    counts = work.draft.counts[frame.node]
    for row in range(n_rows):
        counts[work.rows.labels[row]] += stack.weights[row]
        frame.weighted |= stack.weights[row] != 1
    if not stop_reason(work.settings, counts, depth):
        work.current.state[0].n_frames = 1


def root_workspace(
    dataset: Dataset,
    weights: Floats,
    settings: GrowthSettings,
    pessimism: Pessimism,
    total: float,
    depth: int,
    threads: Threads,
    targets: Targets | None = None,
) -> tuple[Workspace, Coded]:
    """Return a workspace whose root has every row, and the columns as it holds them.

    The root may lie at some `depth` in the tree of a larger table, whose weight is `total`.
    """
    n_rows = dataset.n_rows
    table = code_columns(dataset, total, threads, most_histogram_values(n_rows))
    columns = table.columns
    length = 2 * n_rows + n_rows // 8 + 2 * columns.most_branches + 65
    fits_32_bits = n_rows << columns.row_shift <= 1 << 32
    lists = np.empty(
        (len(columns.sorted_features), length), np.uint32 if fits_32_bits else np.int64
    )
    capacity = n_rows // 16 + 2 * columns.most_branches + 257
    positions = np.empty(length, np.uint32), np.empty(length), lists
    stack = Stack(np.empty(capacity, FRAME), *positions, _new_tallies(settings, columns, n_rows))
    origin = np.arange(n_rows, dtype=np.uint32)
    stack.rows[:n_rows], stack.weights[:n_rows] = origin, weights

    def sort(slot: int) -> None:
        feature, entries = columns.sorted_features[slot], lists[slot]
        values = read_only(dataset.numbers(feature))
        entries[n_rows] = sort_into(entries, values, dataset.labels, columns.row_shift)
        every_flag = np.bitwise_and.reduce(entries[: entries[n_rows]]) & 1
        columns.about["has_ties"][feature] = not every_flag

    threads.map(sort, range(len(lists)))
    rows = _row_arrays(table.codes, dataset.labels, origin, targets or Targets())
    current = _new_split(settings, columns, table.candidates)
    draft = Draft.empty(capacity, settings.n_classes)
    work = Workspace(settings, pessimism, columns, rows, stack, current, draft)
    _count_root(work, n_rows, depth)
    return work, table


@inline
def least_rows_to_keep_tallies(settings: GrowthSettings, columns: Columns) -> int:
    """With fewer, a node's tallies would take about as long to copy as to make."""
    n_slots = max(len(columns.histogram_features), 1)
    return int(64 + 2 * settings.n_classes * columns.places[-1] // n_slots)


def _new_tallies(settings: GrowthSettings, columns: Columns, n_rows: int) -> Floats:
    shape = settings.n_classes, int(columns.places[-1])
    # Each level down has at most about half the rows.
    n_levels = (n_rows // least_rows_to_keep_tallies(settings, columns)).bit_length()
    if settings.is_binary or not shape[1]:
        return np.empty((0, *shape))
    return np.empty((min(n_levels, _MOST_KEPT_TALLIES // math.prod(shape)), *shape))


def _row_arrays(codes: Array, labels: Array, origin: Array, targets: Targets) -> RowArrays:
    size = len(labels)
    by_row = np.empty(size), np.empty(size, np.int32), np.empty(size, np.uint8)
    return RowArrays(codes, labels, origin, targets, *by_row, np.empty(size, np.uint32))


def _new_split(settings: GrowthSettings, columns: Columns, candidates: Array) -> CurrentSplit:
    branches = np.empty(columns.most_branches, CHILD_BLOCK)
    classes, sharing_branches = (
        np.empty(settings.n_classes, np.uint16),
        np.empty(len(branches), np.int64),
    )
    width = OUTCOMES + settings.n_classes
    figures, places = np.empty((EMPHASIS + 1, width)), np.empty(width, np.uint32)
    state = np.zeros(1, STATE)
    return CurrentSplit(state, classes, candidates, branches, sharing_branches, figures, places)


def _positions(stack: Stack, start: int, stop: int, room: int) -> dict[str, Array]:
    """Return copies of a span of the stack's positions, with room after them."""
    lists = np.empty((len(stack.lists), stop - start + room), stack.lists.dtype)
    lists[:, : stop - start] = stack.lists[:, start:stop]
    rows, weights = padded(stack.rows[start:stop], room), padded(stack.weights[start:stop], room)
    return {"rows": rows, "weights": weights, "lists": lists}


def detach(work: Workspace, n_frames: int) -> Workspace:
    """Move the top frames to a stack of their own, whose draft starts with their nodes.

    The result still shares `work`'s rows, and must be given its own by `renumbered`.
    """
    frames = work.pending[-n_frames:].copy()
    work.current.state["n_frames"] -= n_frames
    start, stop = int(frames["start"][0]), int(frames["start"][-1] + frames["size"][-1]) + 1
    branches = work.columns.most_branches
    draft = Draft.empty(n_frames + (stop - start) // 8 + branches + 256, work.settings.n_classes)
    draft.nodes[:n_frames] = work.draft.nodes[frames["node"]]
    draft.counts[:n_frames] = work.draft.counts[frames["node"]]
    draft.used["nodes"] = n_frames
    frames["node"], frames["start"] = np.arange(n_frames), frames["start"] - start
    positions = _positions(work.stack, start, stop, (stop - start) * 5 // 4 + branches + 64)
    current = _new_split(work.settings, work.columns, work.current.candidates.copy())
    current.state["n_frames"] = n_frames
    frames["level"] = frames["is_tallied"] = 0
    tallies = _new_tallies(work.settings, work.columns, stop - start)
    stack = Stack(padded(frames, len(draft.nodes)), tallies=tallies, **positions)
    return work._replace(stack=stack, current=current, draft=draft)


@kernel
def _renumber(work: Workspace, new_row: Array, old_row: Array) -> None:
    shift, n_rows = work.columns.row_shift, 0
    for frame in work.stack.frames[: work.current.state[0].n_frames]:
        rows = work.stack.rows[frame.start : frame.start + frame.size]
        for at in range(len(rows)):
            old_row[n_rows], new_row[rows[at]], rows[at] = rows[at], n_rows, n_rows
            n_rows += 1
        for slot in range(len(work.stack.lists)):
            entries = sorted_list(work, slot, frame.start, frame.size, False).entries
            for at in range(len(entries)):
                row = new_row[np.uint64(entries[at] >> shift)]
                entries[at] = row << shift | entries[at] & ((1 << shift) - 1)


def renumbered(work: Workspace, new_row: Array) -> Workspace:
    """Return a detached workspace with its rows numbered from 0, so that they fit in cache.

    `new_row` is scratch space with an element per row of the whole table.
    """
    old_row = np.empty(work.pending["size"].sum(), np.int64)
    _renumber(work, new_row, old_row)
    codes, labels, origin = (by_row.take(old_row, axis=0) for by_row in work.rows[:3])
    return work._replace(rows=_row_arrays(codes, labels, origin, work.rows.targets.take(old_row)))
