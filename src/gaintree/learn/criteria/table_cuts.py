"""Finding an attribute's best test in a count table: a row per value, a column per class."""

import numpy as np

from gaintree.arrays import EPSILON, Floats, Record
from gaintree.kernel import routine
from gaintree.learn.criteria.candidates import (
    ADMISSIBLE,
    INVERSE_TOTAL,
    LEFT,
    NOT_WORTH_A_THRESHOLD,
    TOO_FEW_CASES,
    TOTAL,
    Parent,
    add_up,
    bits_to_beat,
    least_side,
    weigh,
)
from gaintree.learn.criteria.entropy import (
    entropy_of_rest,
    may_gain,
    rate_test,
    rate_threshold,
    rate_two_way,
    weighted_entropy,
    xlogx,
)
from gaintree.learn.settings import ONE_AGAINST_REST
from gaintree.learn.weights import reaches


@routine
def score_thresholds(parent: Parent, table: Floats, per_class: Floats, out: Record) -> None:
    """Score the cuts between a table's rows, none of them empty."""
    total, left, inverse = per_class[TOTAL], per_class[LEFT], per_class[INVERSE_TOTAL]
    known = add_up(parent, table, total)
    before, least = weighted_entropy(parent, total), least_side(parent, known)
    best, best_left = bits_to_beat(parent), 0.0
    for label in parent.classes:
        left[label], inverse[label] = 0.0, 1 / max(total[label], parent.settings.grain)
    for value in range(1, len(table)):
        for label in parent.classes:
            left[label] += table[np.uint64(value - 1), label]
        left_weight = weigh(parent, left)
        if reaches(left_weight, least) and reaches(known - left_weight, least):
            out.n_cuts += 1
            if may_gain(parent, per_class, left_weight, known, best):
                bits = (
                    before - weighted_entropy(parent, left) - entropy_of_rest(parent, total, left)
                )
                if bits > best + EPSILON * parent.weight:
                    best, best_left, out.cut = bits, left_weight, value
    if out.cut >= 0:
        rate_threshold(parent, best, best_left, known, out)
    elif out.n_cuts:
        out.verdict = NOT_WORTH_A_THRESHOLD


@routine
def _score_branch_per_category(
    parent: Parent, table: Floats, total: Floats, known: float, out: Record
) -> None:
    cell_terms, branch_terms, n_large = 0.0, 0.0, 0
    for value in range(len(table)):
        weight = 0.0
        for label in parent.classes:
            weight += table[value, label]
            cell_terms += xlogx(parent.logs, table[value, label])
        branch_terms += xlogx(parent.logs, weight)
        # Booleans count as 0 or 1, so that the loop does not branch.
        n_large += (weight > 0) & reaches(weight, parent.settings.min_cases)
    bits = weighted_entropy(parent, total) - (branch_terms - cell_terms)
    rate_test(parent, bits, branch_terms, known, out)
    if n_large < 2:
        out.verdict = TOO_FEW_CASES


@routine
def _score_one_against_the_rest(
    parent: Parent, table: Floats, total: Floats, known: float, out: Record
) -> None:
    before, least = weighted_entropy(parent, total), parent.settings.min_cases
    best_ratio = best_bits = best_weight = 0.0
    for value in range(len(table)):
        weight = weigh(parent, table[value])
        if weight > 0 and reaches(weight, least) and reaches(known - weight, least):
            row = table[value]
            bits = before - weighted_entropy(parent, row) - entropy_of_rest(parent, total, row)
            rate_two_way(parent, bits, weight, known, out)
            if out.gain_ratio > best_ratio + EPSILON:
                best_ratio, best_bits, best_weight, out.cut = out.gain_ratio, bits, weight, value
    if out.verdict == ADMISSIBLE:
        rate_two_way(parent, best_bits, best_weight, known, out)


@routine
def score_categories(parent: Parent, table: Floats, per_class: Floats, out: Record) -> None:
    """Score the test of an attribute whose categories are a table's rows."""
    total = per_class[TOTAL]
    known = add_up(parent, table, total)
    if parent.settings.categories == ONE_AGAINST_REST:
        _score_one_against_the_rest(parent, table, total, known, out)
    else:
        _score_branch_per_category(parent, table, total, known, out)
