"""The report of a cross-validation, which may also compare trees of several sizes."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from gaintree.data.examples import Examples
from gaintree.data.many_valued import report_many_valued
from gaintree.errors import OptionError
from gaintree.evaluation.base_report import BaseReport
from gaintree.evaluation.folds import checked_folds, grown_folds
from gaintree.evaluation.quantity_report import QuantityReport
from gaintree.evaluation.quantity_trials import quantity_trial_on_fold
from gaintree.evaluation.report import Report
from gaintree.evaluation.trials import Trial, cross_validate
from gaintree.options import Options
from gaintree.options.checks import whole_number
from gaintree.wording import printable

R = TypeVar("R", bound=BaseReport)

_LEAVES_WORTH_SEARCHING = 32
"""A search chooses a small tree itself, so larger ones are shown beside it."""


def cross_validation_report(
    examples: Examples, options: Options, n_folds: int, seed: int, sizes: bool | Sequence[int]
) -> Report | QuantityReport:
    """Return the report, with one more in its `by_size` for each of `sizes`."""
    given, n_folds = _checked_sizes(sizes), checked_folds(examples, n_folds, seed)
    subject = f"{options.preset.title} for {printable(examples.labels.name)}"
    title = f"{n_folds}-fold cross-validation of {subject}"

    def of_classes(own: Options, own_title: str) -> Report:
        trials = cross_validate(examples, own, n_folds, seed)
        if own is options:
            _report_left_out(trials)
        return Report(trials, own_title)

    def of_quantity(own: Options, own_title: str) -> QuantityReport:
        folds = grown_folds(examples, own, n_folds, seed)
        return QuantityReport([*map(quantity_trial_on_fold, folds)], own_title)

    if options.task == "regression":
        return _with_sizes(of_quantity, options, title, given)
    return _with_sizes(of_classes, options, title, given)


def _with_sizes(
    report_for: Callable[[Options, str], R], options: Options, title: str, sizes: list[int] | None
) -> R:
    report = report_for(options, title)
    for size in _usual_budgets(options, report.n_leaves) if sizes is None else sizes:
        limited = replace(options, max_leaves=size)
        report.by_size[size] = report_for(limited, f"{title}, max_leaves={size}")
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
