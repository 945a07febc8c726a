"""The first stages of splitting a node: finding each attribute's best test."""

import numpy as np

from gaintree.kernel import Floats, Record, inline, kernel, routine
from gaintree.learn.cuts import score_sorted
from gaintree.learn.draft import has_room, node_weight
from gaintree.learn.presort import SortedList, label_at, row_at, starts_value, weight_at
from gaintree.learn.scores import Parent, reset, score_categories, score_thresholds
from gaintree.learn.workspace import (
    MOST_TABLED_VALUES,
    TABLED_TOGETHER,
    Scratch,
    Workspace,
    sorted_list,
)

_TABLE_HEIGHT = MOST_TABLED_VALUES + 1


@inline
def top_frame(work: Workspace) -> Record:
    return work.stack.frames[work.focus.state[0].n_frames - 1]


@inline
def parent_of(work: Workspace, frame: Record) -> Parent:
    classes = work.focus.classes[: work.focus.state[0].n_classes]
    return Parent(node_weight(work.draft, frame.node), classes, work.columns.logs, work.rules)


@kernel
def focus_on_top(work: Workspace) -> bool:
    """Get ready to split the top node. Return False if the workspace must grow first."""
    frame, state, stack = top_frame(work), work.focus.state[0], work.stack
    branches = min(frame.size, work.columns.most_branches)
    if not has_room(work.draft, branches):
        return False
    if frame.start + 2 * frame.size + branches >= len(stack.rows):
        return False
    state.n_classes = 0
    for label in range(work.rules.n_classes):
        if work.draft.counts[frame.node, label] > 0:
            work.focus.classes[state.n_classes] = label
            state.n_classes += 1
    if frame.weighted and len(stack.lists):
        for at in range(frame.start, frame.start + frame.size):
            work.rows.weight_of[stack.rows[at]] = stack.weights[at]
    return True


@routine
def _score_tabled(work: Workspace, parent: Parent, scratch: Scratch, first: int, stop: int) -> None:
    """Count a few tabled columns in one pass over the rows, and score each."""
    frame, columns, table = top_frame(work), work.columns, scratch.table
    for slot in range(first, stop):
        top = (slot - first) * _TABLE_HEIGHT
        for value in range(top, top + columns.about[columns.tabled[slot]].n_values + 1):
            for label in parent.classes:
                table[value, label] = 0.0
    rows = work.stack.rows[frame.start : frame.start + frame.size]
    weights = work.stack.weights[frame.start : frame.start + frame.size]
    for at in range(len(rows)):
        codes, label = work.rows.codes[rows[at]][first:stop], work.rows.labels[rows[at]]
        weight = weights[at]
        for index in range(len(codes)):
            table[np.uint64(index * _TABLE_HEIGHT + codes[index]), label] += weight
    for slot in range(first, stop):
        about, out = (
            columns.about[columns.tabled[slot]],
            work.focus.candidates[columns.tabled[slot]],
        )
        top = (slot - first) * _TABLE_HEIGHT
        reset(out)
        if about.is_category:
            score_categories(parent, table[top : top + about.n_values], scratch.spare, out)
            if out.cut >= 0:
                out.below = columns.witnesses[slot, out.cut]
        else:
            score_thresholds(parent, table[top : top + about.n_values], scratch.spare, out)
            if out.cut >= 0:
                out.below = columns.witnesses[slot, out.below]
                out.above = columns.witnesses[slot, out.above]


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
    first, stop = share_of_slots(len(columns.tabled), part, n_parts)
    for slot in range(first, stop, TABLED_TOGETHER):
        _score_tabled(work, parent, scratch, slot, min(slot + TABLED_TOGETHER, stop))
    first, stop = share_of_slots(len(columns.listed), part, n_parts)
    for slot in range(first, stop):
        column = sorted_list(work, slot, frame.start, frame.size, frame.weighted != 0)
        out = work.focus.candidates[columns.listed[slot]]
        reset(out)
        if columns.about[columns.listed[slot]].is_category:
            n_values = count_categories(parent, column, scratch.table)
            score_categories(parent, scratch.table[:n_values], scratch.spare, out)
            at, rank = -1, -1
            while rank < out.cut:
                at += 1
                rank += starts_value(column, at)
            if at >= 0:
                out.below = work.rows.origin[row_at(column, at)]
        else:
            score_sorted(parent, column, scratch.table, scratch.sides, scratch.spare, out)
            if out.cut >= 0:
                out.below = work.rows.origin[row_at(column, out.cut - 1)]
                out.above = work.rows.origin[row_at(column, out.cut)]
