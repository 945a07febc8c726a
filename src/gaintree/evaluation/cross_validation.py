"""The report of a cross-validation, which may also compare trees of several sizes."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from statistics import fmean
from typing import Any, TypeVar

import numpy as np

from gaintree.data.examples import Examples
from gaintree.data.many_valued import report_many_valued
from gaintree.errors import OptionError
from gaintree.evaluation.base_report import BaseReport
from gaintree.evaluation.folds import Fold, checked_folds, grown_folds
from gaintree.evaluation.quantity_report import QuantityReport
from gaintree.evaluation.quantity_trials import QuantityTrial, quantity_trial_on_fold
from gaintree.evaluation.report import Report
from gaintree.evaluation.trials import Trial, trial_on_fold
from gaintree.model.predict import Predictor
from gaintree.options import Options
from gaintree.options.checks import whole_number
from gaintree.wording import printable

_BudgetsFor = Callable[[float], list[int]]
"""From a number of leaves to the budgets to compare."""
T = TypeVar("T", Trial, QuantityTrial)
R = TypeVar("R", bound=BaseReport)

_LEAVES_WORTH_SEARCHING = 32
"""A search chooses a small tree itself, so larger ones are shown beside it."""
_ROOM_FOR_LARGER_FOLDS = 1.2


def cross_validation_report(
    examples: Examples, options: Options, n_folds: int, seed: int, sizes: bool | Sequence[int]
) -> Report | QuantityReport:
    """Return the report, with one more in its `by_size` for each of `sizes`."""
    given, n_folds = _checked_sizes(sizes), checked_folds(examples, n_folds, seed)
    subject = f"{options.preset.title} for {printable(examples.labels.name)}"
    title = f"{n_folds}-fold cross-validation of {subject}"

    folds = partial(grown_folds, examples, options, n_folds, seed)

    def budgets_for(n_leaves: float) -> list[int]:
        return _usual_budgets(options, n_leaves) if given is None else given

    if options.task == "regression":
        trials = _trials_by_size(folds, quantity_trial_on_fold, budgets_for)
        return _with_sizes(QuantityReport, trials, title)
    class_trials = _trials_by_size(folds, trial_on_fold(examples, options), budgets_for)
    _report_left_out(class_trials[None])
    return _with_sizes(Report, class_trials, title)


def _trials_by_size(
    folds: Callable[[_BudgetsFor], Iterable[tuple[int | None, Fold[Predictor]]]],
    try_fold: Callable[[Fold[Predictor]], T],
    budgets_for: _BudgetsFor,
) -> dict[int | None, list[T]]:
    """Return each fold's trial under None, and under each leaf budget."""

    def tried(wanted: _BudgetsFor) -> dict[int | None, list[T]]:
        trials = defaultdict(list)
        for budget, fold in folds(wanted):
            trials[budget].append(try_fold(fold))
        return trials

    # The budgets depend on every fold's leaves. A guess from the first seldom falls short.
    trials = tried(lambda n_leaves: budgets_for(_ROOM_FOR_LARGER_FOLDS * n_leaves))
    budgets: list[int] = budgets_for(fmean(trial.n_leaves for trial in trials[None]))
    if lacking := [budget for budget in budgets if budget not in trials]:
        trials |= tried(lambda _: lacking)
    return {budget: trials[budget] for budget in (None, *budgets)}


def _with_sizes(
    report_of: Callable[[list[T], str], R], trials: dict[int | None, list[T]], title: str
) -> R:
    report = report_of(trials[None], title)
    for size in filter(None, trials):
        report.by_size[size] = report_of(trials[size], f"{title}, max_leaves={size}")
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
