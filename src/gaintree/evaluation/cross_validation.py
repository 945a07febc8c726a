"""The report of a cross-validation, which may also compare trees of several sizes."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from gaintree.data.examples import Examples
from gaintree.data.many_valued import report_many_valued
from gaintree.errors import OptionError
from gaintree.evaluation.report import Report
from gaintree.evaluation.trials import Trial, cross_validate
from gaintree.options import Options
from gaintree.options.checks import whole_number
from gaintree.wording import printable

_LEAVES_WORTH_SEARCHING = 32
"""A search chooses a small tree itself, so larger ones are shown beside it."""


def cross_validation_report(
    examples: Examples, options: Options, n_folds: int, seed: int, sizes: bool | Sequence[int]
) -> Report:
    """Return the report, with one more in its `by_size` for each of `sizes`."""
    given = _checked_sizes(sizes)
    trials = cross_validate(examples, options, n_folds, seed)
    n_folds_used = len(trials)
    _report_left_out(trials)
    subject = f"{options.preset.title} for {printable(examples.labels.name)}"
    report = Report(trials, f"{n_folds_used}-fold cross-validation of {subject}")
    budgets = _usual_budgets(options, report.n_leaves) if given is None else given
    for budget in budgets:
        limited = cross_validate(examples, replace(options, max_leaves=budget), n_folds_used, seed)
        report.by_size[budget] = Report(limited, f"{report.title}, max_leaves={budget}")
    return report


def _checked_sizes(sizes: Any) -> list[int] | None:
    """Return the sizes to compare, in order, or None for the usual ones."""
    if sizes is None or isinstance(sizes, bool | np.bool_):
        return None if sizes else []
    if isinstance(sizes, str) or not isinstance(sizes, Iterable):
        raise OptionError(f"sizes must be True or a list such as [4, 8], not {sizes!r}.")
    return sorted({whole_number(least=1)("Each of sizes", size) for size in sizes})


def _report_left_out(trials: list[Trial]) -> None:
    names = list(dict.fromkeys(name for trial in trials for name in trial.many_valued))
    are_alike = all(trial.many_valued == names for trial in trials)
    report_many_valued(names, "" if are_alike else " in some or all of the folds")


def _usual_budgets(options: Options, mean_leaves: float) -> list[int]:
    """Return 2, 4, 8 and so on, up to `max_leaves` or else until the folds' trees would fit."""
    least = _LEAVES_WORTH_SEARCHING if options.preset.pruner == "search" else 2
    largest = options.max_leaves or 2 ** math.ceil(math.log2(max(mean_leaves, least)))
    smaller = [2**power for power in range(1, math.ceil(math.log2(largest)))]
    return [*smaller, largest]
