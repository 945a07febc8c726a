"""From rules on codes to conditions on the table's own values, checked against the real rows."""

import math

import numpy as np

from gaintree.arrays import Array
from gaintree.learn.compact.binning import BinnedColumn
from gaintree.learn.compact.significance import critical_value
from gaintree.learn.compact.training_set import TrainingSet
from gaintree.learn.rule_list.conjunction import Conjunction
from gaintree.model.classes import entropies
from gaintree.model.conditions import Condition

_LEAST_ROWS_JUDGED = 100
LEAST_ODDS_RATIO = 1.5
"""A rule for an event must have at least this many times the overall odds."""

FoundRule = tuple[Condition, ...]
"""Each condition has one limit, so a range is two."""


def finished(
    rules: list[Conjunction],
    columns: list[BinnedColumn],
    real: TrainingSet,
    is_for_event: bool = False,
) -> list[FoundRule]:
    """Return the rules that decide some real row and, for an event, that really find it."""
    found, left, is_proven = [], np.arange(len(real.rows)), not is_for_event
    n_codes = int(real.n_codes.sum()) if real.rows["weight"].sum() >= _LEAST_ROWS_JUDGED else 1
    if is_for_event:  # each stands alone, so the order only has to put the highest rates first
        rules = sorted(rules, key=lambda rule: -_rate(real, rule))
    for rule in rules:
        every, first = (
            rule.matches(real.codes, np.arange(len(real.rows))),
            rule.matches(real.codes, left),
        )
        if not len(first):
            continue
        if is_for_event:
            if (evidence := _evidence(real, every, first)) < critical_value(n_codes**2):
                continue
            # Noise can pass that test with a long rule, so one rule must beat all of its length.
            is_proven |= evidence >= critical_value(max(math.comb(n_codes, rule.size), 1))
        conditions = (
            _condition(columns[column], allowed, real.codes[every, column])
            for column, allowed in rule.conditions()
        )
        found.append(tuple(conditions))
        left = np.setdiff1d(left, first, assume_unique=True)
    return found if is_proven else []


def _rate(real: TrainingSet, rule: Conjunction) -> float:
    rows = real.rows[rule.matches(real.codes, np.arange(len(real.rows)))]
    return float(rows["total"].sum() / max(rows["weight"].sum(), 1e-300))


def _evidence(real: TrainingSet, every: Array, first: Array) -> float:
    """Return a rule's chi-squared if its rate is high, also in the rows that it adds; else 0."""
    counts = np.column_stack([real.rows["total"], real.rows["weight"] - real.rows["total"]])
    whole, inside, added = counts.sum(axis=0), counts[every].sum(axis=0), counts[first].sum(axis=0)
    bits = [float(entropies(part) * part.sum()) for part in (whole, inside, whole - inside)]
    is_high = inside[0] * whole[1] >= LEAST_ODDS_RATIO * whole[0] * inside[1]
    is_high &= added[0] * whole[1] > whole[0] * added[1]
    return 2 * math.log(2) * (bits[0] - bits[1] - bits[2]) if is_high else 0.0


def _condition(column: BinnedColumn, allowed: Array, matched: Array) -> Condition:
    """Return a condition that the same real rows meet. `matched` has their codes."""
    feature, gap = column.feature, column.gap_code
    has_gaps = bool((matched == gap).any())
    if column.is_category:
        is_allowed = allowed[column.code_of]
        # A short list of exceptions reads best, and it has to admit what it does not list.
        is_most = 2 * np.count_nonzero(is_allowed) > len(is_allowed)
        or_missing = has_gaps or (is_most and not feature.had_missing)
        codes = frozenset(np.flatnonzero(is_allowed).tolist())
        return Condition(feature, codes=codes, or_missing=bool(or_missing), one_branch=True)
    edges, n_allowed = [*column.edges.tolist(), math.inf], int(np.count_nonzero(allowed[:gap]))
    if allowed[0]:
        return Condition(feature, at_most=edges[n_allowed - 1], or_missing=has_gaps)
    return Condition(feature, above=edges[gap - n_allowed - 1], or_missing=has_gaps)
