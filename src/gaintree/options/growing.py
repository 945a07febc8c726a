"""The options that say how a tree is grown and pruned.

To add one, add a field to the group that it belongs to. `fit`, the command line and the estimators
that inherit the group then take it and describe it.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from functools import cache
from numbers import Integral
from typing import Any, Self

from gaintree.algorithms import ALGORITHMS, Algorithm, AlgorithmName, LossName, Task
from gaintree.errors import OptionError, suggestion
from gaintree.options.checks import (
    algorithm_name,
    column_name,
    costs_by_mistake,
    directions_by_column,
    number,
    one_class,
    one_of,
    rows,
    rows_or_share,
    switch,
    whole_number,
)
from gaintree.options.declare import check_options, option, option_group


@option_group
class _AlgorithmOption:
    """Not for estimators, whose class says which algorithm they are."""

    algorithm: AlgorithmName | None = option(
        None,
        "How to grow the tree; by default c4.5 for classes and compact for a quantity.",
        check=algorithm_name,
    )
    task: Task | None = option(
        None,
        "Predict classes or a quantity; by default, fractions or over 20 numbers are a quantity.",
        check=one_of(Task),
    )


@option_group
class CommonOptions:
    """For every tree."""

    max_depth: int | None = option(
        None, "Ask at most this many questions of any row.", check=whole_number(least=0)
    )
    max_leaves: int | None = option(
        None, "Keep the best tree with at most this many leaves.", check=whole_number(least=1)
    )
    n_jobs: int | None = option(
        None,
        "Threads; by default every core. Never changes the tree.",
        check=number(lambda jobs: jobs != 0, "a number of threads, or -1 for every core", Integral),
    )


@option_group
class ClassificationOptions:
    """For every tree that predicts classes."""

    event: str | int | float | None = option(
        None,
        "The class whose rate is reported; of two, by default the rarer. Never changes the tree.",
        check=one_class,
        metavar="CLASS",
    )
    costs: Mapping[Any, float] | None = option(
        None,
        "The cost of missing a class (bad=5), or of one mistake (true:predicted=5); others are 1.",
        check=costs_by_mistake,
        metavar="CLASS=COST",
        python_help="A dict has classes, or (true, predicted) pairs, as its keys.",
    )


@option_group
class RegressionOptions:
    """For every tree that predicts a quantity."""

    loss: LossName = option(
        "squared",
        "What a tree of a quantity lowers; poisson is for counts.",
        check=one_of(LossName),
    )


@option_group
class _MinCasesOption:
    min_cases: float = option(2, "Rows that two branches of a test must each hold.", check=rows)


@option_group
class _MinLeafOption:
    # Text comes first so that the flag takes "2%". The check leaves a number.
    min_leaf: str | float | None = option(
        None,
        "What every leaf must hold: rows, or a share of them such as 0.02 or 2%.",
        check=rows_or_share,
        metavar="ROWS|SHARE",
    )


@option_group
class ConstraintOptions:
    """For the algorithms that can be steered."""

    first_split: str | None = option(
        None, "The column that the root must test.", check=column_name, metavar="COL"
    )
    monotone: Mapping[str, int] | None = option(
        None,
        "The event's rate, or the quantity, only rises (debt=1) or falls (age=-1) with a column.",
        check=directions_by_column,
        metavar="COL=1|-1",
        python_help="A dict has the columns as its keys.",
    )


@option_group
class _PruneOption:
    prune: bool = option(True, "Remove tests unlikely to hold on new rows.", check=switch)


@option_group
class CartOptions(ConstraintOptions, _PruneOption, _MinLeafOption):
    """For CART."""

    ccp_alpha: float | None = option(
        None,
        "The price of a leaf, in scikit-learn's unit. Leave it out to cross-validate it.",
        check=number(lambda price: 0 <= price < math.inf, "a finite number, 0 or more"),
        metavar="PRICE",
    )


@option_group
class C45Options(_PruneOption, _MinCasesOption):
    """For C4.5."""

    confidence: float = option(
        0.25,
        "Up to 0.5; lower values prune more.",
        check=number(lambda level: 0 < level <= 0.5, "above 0 and at most 0.5"),
    )
    subtree_raising: bool = option(
        True, "Let pruning replace a test by its largest branch.", check=switch
    )
    binary_splits: bool = option(False, "Test one category against the rest.", check=switch)
    laplace: bool = option(False, "Add one row per class to each leaf's rates.", check=switch)


@option_group
class CompactOptions(ConstraintOptions, _MinLeafOption, _MinCasesOption):
    """For compact trees."""

    random_state: int | None = option(0, "Seeds the search.", check=whole_number(least=0))


_GROUP_BY_ALGORITHM: dict[AlgorithmName, type] = {
    "c4.5": C45Options,
    "cart": CartOptions,
    "compact": CompactOptions,
}

_GROUP_BY_TASK: dict[Task, type] = {
    "classification": ClassificationOptions,
    "regression": RegressionOptions,
}
_DEFAULT_ALGORITHMS: dict[Task, AlgorithmName] = {"classification": "c4.5", "regression": "compact"}
_ONLY_FOR_CLASSES = {"id3", "c4.5"}


@cache
def restricted_to(name: str) -> list[AlgorithmName]:
    """Return the only algorithms that take an option, or an empty list if all of them do."""
    return [
        algorithm
        for algorithm, group in _GROUP_BY_ALGORITHM.items()
        if any(declared.name == name for declared in fields(group))
    ]


@cache
def _only_task(name: str) -> Task | None:
    """Return the task that an option is for, unless it is for both."""
    for task, group in _GROUP_BY_TASK.items():
        if any(declared.name == name for declared in fields(group)):
            return task
    algorithms = set(restricted_to(name))
    return "classification" if algorithms and algorithms <= _ONLY_FOR_CLASSES else None


# A dataclass lists the fields of its last base first, and `--help` follows that order.
@dataclass(kw_only=True)
class Options(
    CompactOptions,
    CartOptions,
    C45Options,
    RegressionOptions,
    ClassificationOptions,
    CommonOptions,
    _AlgorithmOption,
):
    """The options of every group, checked."""

    def __post_init__(self) -> None:
        check_options(self)
        self._given: list[str] = []

    @classmethod
    def of(cls, **given: Any) -> Self:
        """Return the options, refusing unknown ones and those the algorithm would ignore."""
        for name in given:
            if name not in OPTIONS:
                hint = suggestion(name, OPTIONS, "options")
                raise OptionError(f"There is no option {name!r}. {hint}")
        options = cls(**given)
        options._given = list(given)
        if task := options.implied_task:
            options._refuse_other_task(task)
        if task or options.algorithm:
            options._refuse_other_algorithms()
        if options.min_leaf is not None and "min_cases" in given:
            raise OptionError("min_leaf and min_cases set the same limit. Give only min_leaf.")
        if options.ccp_alpha is not None and not options.prune:
            raise OptionError("ccp_alpha says how much to prune, but prune is off. Give only one.")
        return options

    def for_task(self, task: Task) -> Self:
        """Return the options with the task and the algorithm filled in."""
        settled = replace(self, task=task, algorithm=self.algorithm or _DEFAULT_ALGORITHMS[task])
        settled._given = self._given
        settled._refuse_other_algorithms()
        return settled

    @property
    def implied_task(self) -> Task | None:
        """The task that was given, or else the only one that the other options suit."""
        return next(iter(self._tasks_asked_for().values()), None)

    @property
    def reason_for_task(self) -> str:
        """The option that implies the task."""
        return next(iter(self._tasks_asked_for()), "")

    def _tasks_asked_for(self) -> dict[str, Task]:
        tasks = {f"task={self.task!r}": self.task}
        if self.algorithm in _ONLY_FOR_CLASSES:
            tasks[f"the algorithm {self.algorithm}"] = "classification"
        tasks |= {name: _only_task(name) for name in self._given if getattr(self, name) is not None}
        return {reason: task for reason, task in tasks.items() if task}

    def _refuse_other_task(self, task: Task) -> None:
        for reason, other in self._tasks_asked_for().items():
            if other != task:
                subject = "loss, like exposure," if reason == "loss" else reason
                raise OptionError(
                    f"{subject} is for {other}, but {self.reason_for_task} is for {task}. "
                    "Leave one of them out."
                )

    def _refuse_other_algorithms(self) -> None:
        for name in self._given:
            if not self.takes(name):
                raise OptionError(
                    f"{name} is an option of {' and '.join(restricted_to(name))}, "
                    f"not of {self.algorithm_name}. Leave it out, or change the algorithm."
                )

    @property
    def algorithm_name(self) -> AlgorithmName:
        """The algorithm that was given, or else the task's default."""
        return self.algorithm or _DEFAULT_ALGORITHMS[self.implied_task or "classification"]

    @property
    def preset(self) -> Algorithm:
        """The settings that the chosen algorithm stands for."""
        return ALGORITHMS[self.algorithm_name]

    def least_leaf_weight(self, total_weight: float) -> float:
        """Return the rows that every leaf must hold, in a tree grown on `total_weight` of them."""
        least = float(self.min_cases if self.min_leaf is None else self.min_leaf)
        return least * total_weight if least < 1 else least

    def takes(self, name: str) -> bool:
        """Say whether the chosen algorithm uses an option."""
        algorithms = restricted_to(name)
        return not algorithms or self.algorithm_name in algorithms


OPTIONS = {declared.name: declared for declared in fields(Options)}
OF_WHOLE_TREE = ("algorithm", "task", "event", "costs", "laplace", "loss")
"""The options that one part of a tree cannot have to itself."""
