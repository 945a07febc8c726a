"""A rule's conditions on binned rows, and the one change to them that gains most."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gaintree.arrays import Array, Floats
from gaintree.kernel import kernel, routine
from gaintree.learn.compact.training_set import TrainingSet


class Conjunction(NamedTuple):
    """Conditions that a row must all meet."""

    columns: Array
    allowed: Array
    """By condition and code."""

    @classmethod
    def of(cls, table: TrainingSet, conditions: Sequence[tuple[int, Array]]) -> "Conjunction":
        """Return the conditions, with those that overlap on one column merged."""
        merged: dict[tuple[int, bool], Array] = {}
        for column, allowed in conditions:
            # A number may have two: an upper limit, which allows its first bin, and a lower one.
            key = int(column), bool(table.is_category[column] or allowed[0])
            merged[key] = merged.get(key, allowed) & allowed
        rows = np.array(list(merged.values()), bool).reshape(
            len(merged), table.n_codes.max(initial=1)
        )
        return cls(np.array([column for column, _ in merged], np.int64), rows)

    @property
    def size(self) -> int:
        return len(self.columns)

    def conditions(self) -> list[tuple[int, Array]]:
        return list(zip(self.columns.tolist(), self.allowed, strict=True))

    def matches(self, codes: Array, rows: Array) -> Array:
        """Return those of the rows that meet every condition."""
        found = np.empty(len(rows), np.int64)
        return found[: _match(self, codes, rows, found)]


@kernel
def _match(rule: Conjunction, codes: Array, rows: Array, found: Array) -> int:
    n_found = len(rows)
    for at in range(n_found):
        found[at] = rows[at]
    for condition in range(len(rule.columns)):
        allowed, column, n_kept = rule.allowed[condition], np.uint64(rule.columns[condition]), 0
        for at in range(n_found):
            row = found[np.uint64(n_kept)] = found[at]
            n_kept += allowed[codes[np.uint64(row), column]]
        n_found = n_kept
    return n_found


@kernel
def _count_near_misses(
    rule: Conjunction,
    codes: Array,
    rows: Array,
    gains: Floats,
    first_cell: Array,
    histograms: Floats,
) -> None:
    """Add up gains by code, for the rows that fail only each condition and then for matches."""
    n_conditions = len(rule.columns)
    for at in range(len(rows)):
        own, failed, n_failed = codes[np.uint64(rows[at])], n_conditions, 0
        for condition in range(n_conditions):
            if not rule.allowed[condition, own[np.uint64(rule.columns[condition])]]:
                failed, n_failed = condition, n_failed + 1
                if n_failed > 1:
                    break
        if n_failed < 2 and gains[at]:
            for column in range(len(own)):
                histograms[failed, np.uint64(first_cell[column] + own[column])] += gains[at]


@routine
def _best_group(gains: Floats, per_category: float, allowed: Array) -> float:
    """Find the categories to allow. Those that hardly matter stay together, in or out."""
    if_listed = if_excluded = 0.0
    for gain in gains:
        if_listed += max(gain - per_category, 0.0)
        if_excluded += gain + max(-gain - per_category, 0.0)
    bar = per_category if if_listed >= if_excluded else -per_category
    for code in range(len(gains)):
        allowed[code] = gains[code] > bar
    return max(if_listed, if_excluded) + per_category


@routine
def _best_limit(gains: Floats, per_category: float, allowed: Array) -> float:
    """Find the bins to allow: those up to a threshold or above it, with or without the gaps."""
    gap, total = len(gains) - 1, 0.0
    for gain in gains[:gap]:
        total += gain
    best, first, last, is_upper_limit, below = -np.inf, 0, 0, True, 0.0
    for code in range(gap):
        below += gains[code]
        if max(below, total - below) > best:
            best, first, last, is_upper_limit = (
                max(below, total - below),
                code,
                code,
                2 * below >= total,
            )
        elif not gains[code] and last == code - 1:
            last = code
    for code in range(gap):
        allowed[code] = (code <= (first + last) // 2) == is_upper_limit
    allowed[gap] = gains[gap] > per_category
    return best + max(gains[gap] - per_category, 0.0)


@kernel
def _best_condition(
    table: TrainingSet, histogram: Floats, first_cell: Array, per_category: float, allowed: Array
) -> tuple[int, float]:
    """Return the column and gain of the best condition, which is left in `allowed[0]`."""
    chosen, most = 0, -np.inf
    for column in range(len(table.n_codes)):
        gains = histogram[first_cell[column] : first_cell[column + 1]]
        if table.is_category[column]:
            gain = _best_group(gains, per_category, allowed[1])
        else:
            gain = _best_limit(gains, per_category, allowed[1])
        if gain > most + 1e-9:
            chosen, most = column, gain
            for code in range(allowed.shape[1]):
                allowed[0, code] = code < len(gains) and allowed[1, code]
    return chosen, most


class Prices(NamedTuple):
    """What a condition must gain, a category that it lists, and any change to it."""

    condition: float
    category: float
    change: float

    @classmethod
    def of(cls, condition: float) -> "Prices":
        return cls(condition, condition / 10, condition / 10)


def best_change(
    table: TrainingSet,
    rule: Conjunction,
    rows: Array,
    gains: Floats,
    prices: Prices,
    most_conditions: int,
) -> Conjunction | None:
    """Return the rule with a condition dropped, replaced or added; None if nothing gains.

    `gains` is what each of the rows gains by matching. A rule that is too long must drop one.
    """
    first_cell = np.concatenate([[0], table.n_codes.cumsum()])
    histograms = np.zeros((rule.size + 1, first_cell[-1]))
    _count_near_misses(rule, table.codes, rows, gains, first_cell, histograms)
    histograms[:-1] += histograms[-1]
    without = histograms[:, : first_cell[1]].sum(axis=1)
    present, is_too_long = without[-1], rule.size > most_conditions
    best, change = -np.inf if is_too_long else present + prices.change, None
    conditions = rule.conditions()
    for slot in range(rule.size + (rule.size < most_conditions)):
        others = conditions[:slot] + conditions[slot + 1 :]
        if slot < rule.size and rule.size > 1 and without[slot] + prices.condition > best:
            best, change = without[slot] + prices.condition, others
        if not is_too_long:
            allowed = np.zeros((2, rule.allowed.shape[1]), bool)
            column, gain = _best_condition(
                table, histograms[slot], first_cell, prices.category, allowed
            )
            if slot == rule.size:
                gain -= prices.condition
            if gain > best:
                best, change = gain, [*others[:slot], (column, allowed[0]), *others[slot:]]
    if change is None:
        return None
    changed = Conjunction.of(table, change)
    is_same = (
        changed.size == rule.size
        and np.array_equal(changed.allowed, rule.allowed)
        and np.array_equal(changed.columns, rule.columns)
    )
    return None if is_same else changed
