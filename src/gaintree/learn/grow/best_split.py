"""The first stages of splitting a node: finding each attribute's best test."""

import math

import numpy as np

from gaintree.arrays import EPSILON, Floats, Record
from gaintree.kernel import inline, kernel, routine
from gaintree.learn.criteria.candidates import Parent, reset
from gaintree.learn.criteria.grouping import score_grouping
from gaintree.learn.criteria.sorted_cuts import score_sorted
from gaintree.learn.criteria.sorted_lists import (
    SortedList,
    label_at,
    row_at,
    starts_value,
    weight_at,
)
from gaintree.learn.criteria.table_cuts import score_categories, score_thresholds
from gaintree.learn.draft import has_room, node_weight
from gaintree.learn.grow.histograms import gather, tally
from gaintree.learn.grow.workspace import (
    HISTOGRAMS_TOGETHER,
    Scratch,
    Workspace,
    sorted_list,
)
from gaintree.learn.settings import TWO_GROUPS

_DRAWN = 1.3
"""A random forest scores this many times the square root of the number of columns."""


@inline
def top_frame(work: Workspace) -> Record:
    return work.stack.frames[work.current.state[0].n_frames - 1]


@inline
def parent_of(work: Workspace, frame: Record) -> Parent:
    classes = work.current.classes[: work.current.state[0].n_classes]
    weight = node_weight(work.draft, frame.node)
    least = max(work.settings.min_cases, frame.least_share * weight)
    return Parent(weight, least, classes, work.columns.logs, work.settings)


@inline
def scrambled(seed: int, salt: int) -> int:
    """Return a seed that follows from another as if at random; 0 stays 0."""
    mixed = np.uint64(seed) * (np.uint64(0x9E3779B97F4A7C15) + np.uint64(2 * salt))
    return mixed ^ (mixed >> np.uint64(29))  # type: ignore[return-value]


@inline
def _is_drawn(frame: Record, feature: int, n_features: int) -> bool:
    """Say whether a column is among those that a node of a random forest may test."""
    if not frame.seed:
        return True
    draw = np.int64(np.uint64(scrambled(scrambled(frame.seed, feature + 2), 1)) >> np.uint64(40))
    return bool(draw < (1 << 24) * _DRAWN / math.sqrt(n_features))


@routine
def _score_category_table(parent: Parent, table: Floats, scratch: Scratch, out: Record) -> None:
    if parent.settings.categories == TWO_GROUPS:
        score_grouping(parent, table, scratch.per_class, scratch.category_order, out)
    else:
        score_categories(parent, table, scratch.per_class, out)


@kernel
def begin_split(work: Workspace) -> bool:
    """Get ready to split the top node. Return False if the workspace must grow first."""
    frame, state, stack = top_frame(work), work.current.state[0], work.stack
    branches = min(frame.size, work.columns.most_branches)
    if not has_room(work.draft, branches):
        return False
    if frame.start + 2 * frame.size + branches >= len(stack.rows):
        return False
    state.n_classes = 0
    for label in range(work.settings.n_classes):
        if work.draft.counts[frame.node, label] > 0:
            work.current.classes[state.n_classes] = label
            state.n_classes += 1
    if frame.weighted and len(stack.lists):
        for at in range(frame.start, frame.start + frame.size):
            work.rows.weight_of[stack.rows[at]] = stack.weights[at]
    return True


@routine
def _score_histograms(
    work: Workspace, parent: Parent, scratch: Scratch, first: int, stop: int
) -> None:
    """Count a few histogram columns in one pass over the rows, and score each."""
    frame, columns, values = top_frame(work), work.columns, scratch.values
    # The columns that were not drawn are scored only if none that was gains anything.
    for turn in range(2 if frame.seed else 1):
        tally(work, frame, scratch, first, stop)
        has_gain = False
        for slot in range(first, stop):
            feature = columns.histogram_features[slot]
            table = scratch.table[: gather(work, frame, parent, scratch, slot, first)]
            out, row_of_value = work.current.candidates[feature], columns.row_of_value[slot]
            reset(out)
            if _is_drawn(frame, feature, len(columns.about)) == (turn == 1):
                continue
            if len(table) < 2 and not parent.settings.thorough:
                continue
            if columns.about[feature].is_category:
                _score_category_table(parent, table, scratch, out)
                if out.cut >= 0 and parent.settings.categories != TWO_GROUPS:
                    out.cut = values[out.cut]
                    out.below = row_of_value[out.cut]
            else:
                score_thresholds(parent, table, scratch.per_class, out)
                if out.cut >= 0:
                    out.below = row_of_value[values[out.cut - 1]]
                    out.cut = values[out.cut]
                    out.above = row_of_value[out.cut]
            has_gain |= out.gain > EPSILON
        if has_gain:
            break


@routine
def count_categories(parent: Parent, column: SortedList, table: Floats) -> int:
    """Fill a row of the table for each category in a list, and return how many there are."""
    value = -1
    for at in range(len(column.entries)):
        if starts_value(column, at):
            value += 1
            for label in parent.classes:
                table[value, label] = 0.0
        table[value, label_at(column, at)] += weight_at(column, at)
    return value + 1


@inline
def share_of_slots(n_slots: int, part: int, n_parts: int) -> tuple[int, int]:
    return n_slots * part // n_parts, n_slots * (part + 1) // n_parts


@kernel
def score_columns(work: Workspace, scratch: Scratch, part: int, n_parts: int) -> None:
    """Find the best test of each column in one of `n_parts` shares of the columns."""
    frame, columns = top_frame(work), work.columns
    if frame.next_branch:
        return
    parent = parent_of(work, frame)
    first, stop = share_of_slots(len(columns.histogram_features), part, n_parts)
    for slot in range(first, stop, HISTOGRAMS_TOGETHER):
        _score_histograms(work, parent, scratch, slot, min(slot + HISTOGRAMS_TOGETHER, stop))
    first, stop = share_of_slots(len(columns.sorted_features), part, n_parts)
    for slot in range(first, stop):
        column = sorted_list(work, slot, frame.start, frame.size, frame.weighted != 0)
        out = work.current.candidates[columns.sorted_features[slot]]
        reset(out)
        if not _is_drawn(frame, columns.sorted_features[slot], len(columns.about)):
            continue
        if columns.about[columns.sorted_features[slot]].is_category:
            n_values = count_categories(parent, column, scratch.table)
            _score_category_table(parent, scratch.table[:n_values], scratch, out)
            at, rank = -1, -1
            while rank < out.cut:
                at += 1
                rank += starts_value(column, at)
            if at >= 0:
                out.below = work.rows.origin[row_at(column, at)]
        else:
            score_sorted(
                parent, column, scratch.table, scratch.edge_entropies, scratch.per_class, out
            )
            if out.cut >= 0:
                out.below = work.rows.origin[row_at(column, out.cut - 1)]
                out.above = work.rows.origin[row_at(column, out.cut)]
