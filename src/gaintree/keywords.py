"""The options as typed keywords, which an editor completes and a type checker checks.

These types are what a caller may give, which is often more than a declared option holds once it is
checked. A test keeps the names in step with the declarations.
"""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields
from typing import Any, Literal, TypedDict, TypeVar, get_args

from gaintree.algorithms import AlgorithmName, LossName, Task
from gaintree.files.options import ReadOptions
from gaintree.options import Options, Roles
from gaintree.options.rules import RuleOptions

F = TypeVar("F", bound=Callable[..., Any])
Columns = Sequence[str | int] | str

_DEFAULTS = {"columns": None} | {
    declared.name: declared.default
    for group in (Options, Roles, ReadOptions, RuleOptions)
    for declared in fields(group)
}


class _Reading(TypedDict, total=False):
    encoding: str
    sheet: str | int | None
    separator: str | None
    header: bool
    skip_rows: int | None
    missing: str | Sequence[str]
    decimal: Literal["point", "comma"] | None
    date_order: Literal["day-first", "month-first"] | None
    numeric: Columns


class _Learning(_Reading, total=False):
    columns: Sequence[str] | None
    features: Columns | None
    ignore: Columns
    include: Columns
    categorical: Columns
    ordered: Mapping[str, Sequence[Any]] | None
    weight: str | int | None
    frequency: str | int | None
    task: Task | None
    event: str | int | float | None
    costs: Mapping[Any, float] | None
    random_state: int | None
    n_jobs: int | None


class TreeKeywords(_Learning, total=False):
    algorithm: AlgorithmName | None
    max_depth: int | None
    max_leaves: int | None
    min_cases: float
    min_leaf: str | float | None
    loss: LossName
    exposure: str | int | None
    prune: bool
    confidence: float
    subtree_raising: bool
    binary_splits: bool
    laplace: bool
    ccp_alpha: float | None
    first_split: str | None
    monotone: Mapping[str, int] | None


class RuleKeywords(_Learning, total=False):
    max_rules: int | None
    max_conditions: int | None


def spelled_out(function: F) -> F:
    """List in a function's signature, as `help` and notebooks show it, the keywords it unpacks."""
    signature = inspect.signature(function)
    *own, unpacked = signature.parameters.values()
    (keywords,) = get_args(unpacked.annotation)
    others = [
        inspect.Parameter(
            name, inspect.Parameter.KEYWORD_ONLY, default=_DEFAULTS[name], annotation=annotation
        )
        for name, annotation in reversed(keywords.__annotations__.items())
    ]
    function.__signature__ = signature.replace(parameters=own + others)  # type: ignore[attr-defined]
    return function
