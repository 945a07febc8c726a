"""The first stages of splitting a node: finding each attribute's best test."""

from gaintree.arrays import Floats, Record
from gaintree.kernel import inline, kernel, routine
from gaintree.learn.criteria.candidates import Parent, reset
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


@inline
def top_frame(work: Workspace) -> Record:
    return work.stack.frames[work.current.state[0].n_frames - 1]


@inline
def parent_of(work: Workspace, frame: Record) -> Parent:
    classes = work.current.classes[: work.current.state[0].n_classes]
    weight = node_weight(work.draft, frame.node)
    # Among fractions, telling the whole counts apart takes longer than working out their logs.
    logs = work.columns.logs[: 0 if weight % 1 else len(work.columns.logs)]
    return Parent(weight, classes, logs, work.settings)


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
        rows = stack.rows[frame.start : frame.start + frame.size]
        weights, first_class = stack.weights[frame.start :], work.current.classes[0]
        for at in range(len(rows)):
            sign = 2 * (work.rows.labels[rows[at]] == first_class) - 1
            work.rows.weight_of[rows[at]] = sign * weights[at]
    return True


@routine
def _score_histograms(
    work: Workspace, parent: Parent, scratch: Scratch, first: int, stop: int
) -> None:
    """Count a few histogram columns in one pass over the rows, and score each."""
    frame, columns, values = top_frame(work), work.columns, scratch.values
    tally(work, frame, parent.classes, scratch, first, stop)
    for slot in range(first, stop):
        feature = columns.histogram_features[slot]
        table = scratch.table[: gather(work, frame, parent.classes, scratch, slot, first)]
        out, row_of_value = work.current.candidates[feature], columns.row_of_value[slot]
        reset(out)
        if len(table) < 2 and not parent.settings.thorough:
            continue
        if columns.about[feature].is_category:
            score_categories(parent, table, scratch.per_class, out)
            if out.cut >= 0:
                out.cut = values[out.cut]
                out.below = row_of_value[out.cut]
        else:
            score_thresholds(parent, table, scratch.per_class, out)
            if out.cut >= 0:
                out.below = row_of_value[values[out.cut - 1]]
                out.cut = values[out.cut]
                out.above = row_of_value[out.cut]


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
        if columns.about[columns.sorted_features[slot]].is_category:
            n_values = count_categories(parent, column, scratch.table)
            score_categories(parent, scratch.table[:n_values], scratch.per_class, out)
            at, rank = -1, -1
            while rank < out.cut:
                at += 1
                rank += starts_value(column, at)
            if at >= 0:
                out.below = work.rows.origin[row_at(column, at)]
        else:
            score_sorted(parent, column, scratch.table, scratch.edges, scratch.per_class, out)
            if out.cut >= 0:
                out.below = work.rows.origin[row_at(column, out.cut - 1)]
                out.above = work.rows.origin[row_at(column, out.cut)]
