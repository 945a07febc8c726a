"""Telling a target of classes from a quantity."""

import numpy as np

from gaintree.algorithms import Task
from gaintree.arrays import Array
from gaintree.data.column import Column
from gaintree.data.distinct import few_values
from gaintree.errors import notify
from gaintree.options import Options

MAX_CLASSES = 2_000
FEW_NUMBERS = 20
_MOST_WHOLE_NUMBERS_IN_DOUBT = 100


def looks_like_quantity(n_distinct: int, are_whole: bool) -> bool:
    """Say whether a target's numbers are a quantity, if nothing else decides.

    >>> looks_like_quantity(20, are_whole=True), looks_like_quantity(2, are_whole=False)
    (False, True)
    """
    return n_distinct > FEW_NUMBERS or not are_whole


def is_plainly_quantity(n_distinct: int, are_whole: bool, n_rows: int) -> bool:
    """Say whether a target's numbers are too many for anyone to have meant them as classes."""
    if are_whole:
        return n_distinct > max(n_rows // 2, _MOST_WHOLE_NUMBERS_IN_DOUBT)
    return n_distinct > FEW_NUMBERS


def settled_options(options: Options, labels: Column, n_rows: int, is_categorical: bool) -> Options:
    """Return the options with their task and algorithm, and tell the user of any doubt.

    `labels` is the target in its own type, or just its distinct values. `is_categorical` says
    whether the user listed it as such.
    """
    if options.task is not None or options.implied_task == "regression":
        return options.for_task(options.implied_task or "regression")
    task: Task = "classification"
    if labels.kind == "number" and not is_categorical:
        task = _task_of_numbers(labels, n_rows, options)
    return options.for_task(task)


def _task_of_numbers(labels: Column, n_rows: int, options: Options) -> Task:
    numbers = _distinct(labels.values)
    are_whole = bool((np.floor(numbers) == numbers).all())
    if not looks_like_quantity(len(numbers), are_whole):
        return "classification"
    holds = f"{len(numbers):,} different numbers" if are_whole else "numbers with fractions"
    found = f"The target {labels.name!r} has {holds}"
    if options.implied_task == "classification":
        notify(
            f"{found}, and each is taken as a class, since {options.reason_for_task} is for "
            "classes. To predict a quantity, leave that out. To keep the classes without this "
            "notice, give --task classification, or task='classification' in Python."
        )
        return "classification"
    if not is_plainly_quantity(len(numbers), are_whole, n_rows):
        notify(
            f"{found}, so it is predicted as a quantity. If each is a class, give --task "
            "classification, or task='classification' in Python."
        )
    return "regression"


def _distinct(values: Array) -> Array:
    few = few_values(values, FEW_NUMBERS + 1)
    numbers = few.values if few else np.unique(values)
    return np.asarray(numbers[~np.isnan(numbers)])
