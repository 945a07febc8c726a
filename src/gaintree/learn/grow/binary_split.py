"""The stages of splitting a node in two, with its rows of unknown value on one side.

They stand in for those of `best_split.py` and `apply_split.py`, and work on the same columns,
stack and partitions.
"""

import numpy as np

from gaintree.arrays import Array, Floats, Record
from gaintree.kernel import inline, kernel, routine, wide
from gaintree.learn.criteria.binary_cuts import (
    NO_CUT,
    Terms,
    add_row,
    best_sorted_cut,
    best_table_cut,
    measure,
)
from gaintree.learn.criteria.bounds import Bounds, margin
from gaintree.learn.criteria.candidates import ADMISSIBLE, TOO_FEW_CASES
from gaintree.learn.criteria.choice import NO_TEST, choose
from gaintree.learn.criteria.grouping import best_grouping, give_branches
from gaintree.learn.criteria.impurity import (
    HELD,
    NO_SCORE,
    OUTCOMES,
    SIZE,
    TOTAL,
    Node,
    clear,
    describe,
    directed,
    gain_of,
    node_of,
    outcome_of,
)
from gaintree.learn.criteria.sorted_lists import SortedList, row_at, starts_value
from gaintree.learn.draft import add_category, add_leaf
from gaintree.learn.grow.apply_split import assign_rows, hand_down, rank_rows
from gaintree.learn.grow.best_split import begin_split, share_of_slots, top_frame
from gaintree.learn.grow.children import NOT_LOOKED_UP, UNKNOWN
from gaintree.learn.grow.histograms import gather, tally_row
from gaintree.learn.grow.workspace import HISTOGRAMS_TOGETHER, Scratch, Workspace, sorted_list
from gaintree.learn.settings import ANY_FEATURE, POISSON, is_quantity


@inline
def _terms(work: Workspace) -> Terms:
    rows = work.rows
    return Terms(
        rows.labels, rows.targets.measures, rows.weight_of, is_quantity(work.settings.criterion)
    )


@inline
def _node(work: Workspace) -> Node:
    settings, frame, state = work.settings, top_frame(work), work.current.state[0]
    lowest, highest = frame.lowest - state.origin, frame.highest - state.origin
    bounds = Bounds(lowest / state.span, highest / state.span, wide(0))
    places = work.current.places[: state.n_places]
    return node_of(settings.criterion, settings.limits, work.current.figures, places, bounds)


@inline
def _only_feature(work: Workspace) -> int:
    """Return the one feature that the top node may test, or ANY_FEATURE."""
    return ANY_FEATURE if top_frame(work).depth else work.settings.first_feature


@inline
def _top_span(work: Workspace) -> slice:
    frame = top_frame(work)
    return slice(frame.start, frame.start + frame.size)


@inline
def _scale_quantity(work: Workspace, terms: Terms, rows: Array) -> bool:
    """Give the rows their outcomes, unless their values are all equal. Return whether they differ.

    Each node has a scale of its own, so that an outlier elsewhere costs it no precision.
    """
    values, lowest, highest, size = work.rows.targets.values, np.inf, -np.inf, 0.0
    for row in rows:
        lowest, highest = min(lowest, values[row]), max(highest, values[row])
        size += measure(terms, row, SIZE)
    if lowest == highest:
        return False
    origin = 0.0 if work.settings.criterion == POISSON else lowest
    work.current.state[0].origin, work.current.state[0].span = origin, highest - origin
    for row in rows:
        own_size = measure(terms, row, SIZE)
        terms.outcomes[row] = outcome_of(values[row], own_size, origin, highest - origin, size)
    return True


@kernel
def begin_binary(work: Workspace) -> bool:
    """Add up the top node's rows. Return False if the workspace must grow first."""
    if not begin_split(work):
        return False
    current, state, terms = work.current, work.current.state[0], _terms(work)
    rows = work.stack.rows[_top_span(work)]
    state.n_places, state.origin, state.span = 0, 0.0, 1.0
    if terms.is_quantity:
        if not _scale_quantity(work, terms, rows):
            return True
    elif state.n_classes == 2:
        for row in rows:
            size = measure(terms, row, SIZE)
            terms.outcomes[row] = size if terms.labels[row] == current.classes[1] else 0.0
    total = current.figures[TOTAL]
    for place in range(len(total)):
        total[place] = 0.0
    for row in rows:
        add_row(terms, row, total)
    state.n_places = describe(work.settings.criterion, current.figures, current.places)
    return True


@routine
def _tally(work: Workspace, tallies: Floats, first: int, stop: int) -> None:
    """Tally a few histogram columns, but not the sums that `_complete` can work out."""
    terms, places = _terms(work), work.columns.places[first:stop]
    for row in work.stack.rows[_top_span(work)]:
        codes, size = work.rows.codes[row][first:stop], measure(terms, row, SIZE)
        if terms.is_quantity:
            tally_row(tallies[SIZE], places, codes, size)
            tally_row(tallies[OUTCOMES], places, codes, terms.outcomes[row])
        else:
            tally_row(tallies[OUTCOMES + terms.labels[row]], places, codes, size)
        if len(terms.measures):
            tally_row(tallies[HELD], places, codes, measure(terms, row, HELD))


@inline
def _complete(node: Node, terms: Terms, table: Floats) -> None:
    for value in range(len(table)):
        if not terms.is_quantity:
            for place in node.places[OUTCOMES:]:
                table[value, SIZE] += table[value, place]
        if not len(terms.measures):
            table[value, HELD] = table[value, SIZE]


@routine
def _score_histograms(work: Workspace, scratch: Scratch, first: int, stop: int) -> None:
    node, columns, values, bar = _node(work), work.columns, scratch.values, NO_SCORE
    only = _only_feature(work)
    _tally(work, scratch.tallies, first, stop)
    for slot in range(first, stop):
        about = columns.about[columns.histogram_features[slot]]
        out = work.current.candidates[columns.histogram_features[slot]]
        count = gather(work, top_frame(work), node.places, scratch, slot, first)
        if only not in (ANY_FEATURE, wide(columns.histogram_features[slot])):
            continue
        _complete(node, _terms(work), scratch.table[:count])
        if about.is_category:
            bar = _score_groups(node, scratch, count, bar, out)
            continue
        bar, cut, out.gaps_below = best_table_cut(
            directed(node, about.direction), scratch.table[:count], scratch.per_class, bar
        )
        if cut != NO_CUT:
            out.verdict, out.gain = ADMISSIBLE, bar
            out.below = columns.row_of_value[slot, values[cut - 1]]
            out.cut = values[cut] if cut < count else about.n_values
            out.above = columns.row_of_value[slot, out.cut] if cut < count else -1


@inline
def _score_groups(node: Node, scratch: Scratch, count: int, bar: float, out: Record) -> float:
    table = scratch.table[: count + 1]
    bar, n_members = best_grouping(node, table, scratch.per_class, scratch.category_order, bar)
    if n_members:
        out.verdict, out.gain, out.below, out.above = ADMISSIBLE, bar, -1, -1
    return bar


@routine
def _add_up_categories(node: Node, column: SortedList, terms: Terms, table: Floats) -> int:
    """Fill a row of the table for each category in a list, and return how many there are."""
    value = -1
    for at in range(len(column.entries)):
        if starts_value(column, at):
            value += 1
            clear(node, table[value])
        add_row(terms, row_at(column, at), table[value])
    return value + 1


@kernel
def score_binary(work: Workspace, scratch: Scratch, part: int, n_parts: int) -> None:
    """Score one of `n_parts` shares of the columns.

    A column may be left without a test if an earlier one has at least as good a test.
    """
    frame, columns, candidates = top_frame(work), work.columns, work.current.candidates
    is_mixed = work.current.state[0].n_places > OUTCOMES
    first, stop = share_of_slots(len(columns.histogram_features), part, n_parts)
    for feature in columns.histogram_features[first:stop]:
        candidates[feature].verdict = TOO_FEW_CASES
    for slot in range(first, stop if is_mixed else first, HISTOGRAMS_TOGETHER):
        _score_histograms(work, scratch, slot, min(slot + HISTOGRAMS_TOGETHER, stop))
    node, terms, bar, only = _node(work), _terms(work), NO_SCORE, _only_feature(work)
    first, stop = share_of_slots(len(columns.sorted_features), part, n_parts)
    for slot in range(first, stop):
        feature = columns.sorted_features[slot]
        about, out = columns.about[feature], candidates[feature]
        out.verdict = TOO_FEW_CASES
        # Two rows can be parted in only one way.
        if (
            not is_mixed
            or (frame.size == 2 and bar != NO_SCORE)
            or only not in (ANY_FEATURE, wide(feature))
        ):
            continue
        column = sorted_list(work, slot, frame.start, frame.size, False)
        if about.is_category:
            count = _add_up_categories(node, column, terms, scratch.table)
            bar = _score_groups(node, scratch, count, bar, out)
            continue
        n_known = len(column.entries)
        bar, cut, gaps_below = best_sorted_cut(
            directed(node, about.direction),
            column,
            terms,
            n_known < frame.size,
            scratch.per_class,
            bar,
        )
        if cut != NO_CUT:
            out.verdict, out.gain, out.cut, out.gaps_below = ADMISSIBLE, bar, cut, gaps_below
            out.below = work.rows.origin[row_at(column, cut - 1)]
            out.above = work.rows.origin[row_at(column, cut)] if cut < n_known else -1


@routine
def _group_ranks(work: Workspace, scratch: Scratch, ranks: Array) -> None:
    """Find the chosen grouping again, and give each rank its branch. The last is the gaps'."""
    node, terms, table = _node(work), _terms(work), scratch.table[: len(ranks)]
    for rank in range(len(ranks)):
        clear(node, table[rank])
    for row in work.stack.rows[_top_span(work)]:
        add_row(terms, row, table[work.rows.branch_of[row]])
    _, n_members = best_grouping(node, table, scratch.per_class, scratch.category_order, NO_SCORE)
    give_branches(node, table, scratch.category_order[:n_members], ranks)


@inline
def _rank_gaps(work: Workspace, rank: int) -> tuple[bool, float]:
    """Give the rows of unknown value a rank. Return if there are any, and what rank 0 holds."""
    terms, branch_of, has_gaps, held = _terms(work), work.rows.branch_of, False, 0.0
    for row in work.stack.rows[_top_span(work)]:
        if branch_of[row] == UNKNOWN:
            branch_of[row], has_gaps = rank, True
        held += measure(terms, row, HELD) if branch_of[row] == 0 else 0.0
    return has_gaps, held


@routine
def _boundary(work: Workspace) -> float:
    """Return the value midway between the means of the top node's two branches."""
    terms, state, total = _terms(work), work.current.state[0], work.current.figures[TOTAL]
    outcome = size = 0.0
    for row in work.stack.rows[_top_span(work)]:
        if work.rows.branch_of[row] == 0:
            outcome += terms.outcomes[row]
            size += measure(terms, row, SIZE)
    middle = (outcome / size + (total[-1] - outcome) / (total[SIZE] - size)) / 2
    return float(state.origin + middle * state.span)


@inline
def _hand_down_within_bounds(work: Workspace, scratch: Scratch, direction: int) -> bool:
    """Do what `hand_down` does, and give the children their bounds."""
    frame, state = top_frame(work), work.current.state[0]
    lowest, highest, n_others = frame.lowest, frame.highest, state.n_frames - 1
    lower_child = work.draft.nodes[frame.node].first_child + (direction < 0)
    boundary = _boundary(work) if direction else 0.0
    room = margin(work.current.figures[TOTAL, SIZE]) * state.span
    has_lists = hand_down(work, scratch, frame, work.rows.set_aside[:0])
    for child in work.stack.frames[n_others : state.n_frames]:
        child.lowest, child.highest = lowest, highest
        if direction and child.node == lower_child:
            child.highest = boundary - room
        elif direction:
            child.lowest = boundary + room
    return has_lists


@kernel
def split_binary(work: Workspace, scratch: Scratch) -> bool:
    """Split the top node. Return whether its lists must be partitioned."""
    frame, state, draft = top_frame(work), work.current.state[0], work.draft
    feature = choose(work.settings, work.current.candidates)
    if feature == NO_TEST:
        state.n_frames -= 1
        return False
    test, total = work.current.candidates[feature], work.current.figures[TOTAL]
    node, is_category = draft.nodes[frame.node], work.columns.about[feature].is_category
    node.feature, node.below, node.above = feature, test.below, test.above
    node.first_child, node.n_children = draft.used[0].nodes, 2
    node.gain = gain_of(work.settings.criterion, test.gain, total[SIZE], state.span)

    n_ranks = rank_rows(work, frame, feature, test.cut, scratch.ranks)
    ranks = scratch.ranks[: n_ranks + 1 if is_category else 3]
    has_gaps, held_below = _rank_gaps(work, len(ranks) - 1)
    first = add_leaf(draft)
    if is_category:
        _group_ranks(work, scratch, ranks)
        for rank in ranks:
            if rank.branch == 0:
                add_category(draft, wide(work.rows.origin[rank.row]), NOT_LOOKED_UP)
    else:
        gaps_below = test.gaps_below != 0 if has_gaps else 2 * held_below > total[HELD]
        ranks[0].branch, ranks[1].branch, ranks[2].branch = 0, 1, 0 if gaps_below else 1
        node.threshold = np.inf  # until it is looked up; it stays if only the gaps are above
    second = add_leaf(draft)
    draft.nodes[first].share, draft.nodes[second].share = 1 - ranks[-1].branch, ranks[-1].branch
    assign_rows(work, frame, ranks, scratch.table, True)
    direction = work.columns.about[feature].direction if test.above >= 0 else 0
    return _hand_down_within_bounds(work, scratch, direction)
