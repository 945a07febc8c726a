"""The options, declared once for Python, the estimators and the command line."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from types import NoneType
from typing import Any, TypeVar, get_args

from gaintree.algorithms import ALGORITHMS, Algorithm, AlgorithmName
from gaintree.errors import OptionError, suggestion

T = TypeVar("T")


def option(default: T, help: str, **metadata: Any) -> T:
    """Declare a dataclass field that the command line offers as a flag of the same name.

    The flag's type comes from the annotation. `metavar` names its value in `--help`, and `only`
    lists the algorithms that take it.
    """
    return field(default=default, metadata={"help": help, **metadata})


def _pairs(
    name: str, given: Any, example: str, split: Any = str.partition
) -> list[tuple[Any, Any]]:
    """Return the items of a dict, or of the KEY=VALUE texts that a repeated flag gives."""
    if isinstance(given, Mapping):
        return list(given.items())
    texts = given if isinstance(given, list | tuple) else [given]
    if not all(isinstance(text, str) and "=" in text for text in texts):
        raise OptionError(f"{name} must be a dict, or text such as {example}, not {given!r}.")
    return [split(text, "=")[::2] for text in texts]


def _levels(given: Any) -> dict[Any, list[Any]]:
    ordered = {}
    for name, levels in _pairs("ordered", given, "size=S,M,L"):
        ordered[name] = (
            [x.strip() for x in levels.split(",")] if isinstance(levels, str) else list(levels)
        )
        is_plain = all(isinstance(level, str | int | float) for level in ordered[name])
        if not is_plain or len(set(map(str, ordered[name]))) < len(ordered[name]):
            raise OptionError(f"The levels of {name!r} must be distinct texts or numbers.")
    return ordered


def _costs(given: Any) -> dict[Any, float]:
    if isinstance(given, str | list | tuple):  # one flag may hold several: bad=5,good=1
        texts = [given] if isinstance(given, str) else given
        given = [
            part
            for text in texts
            for part in re.findall(r"(.*?=[^,=]*)(?:,\s*|$)", str(text)) or [text]
        ]
    costs = {}
    for key, cost in _pairs("costs", given, "bad=5", str.rpartition):
        try:
            costs[key] = float(cost)
        except (TypeError, ValueError):
            costs[key] = -1.0
        if not 0 <= costs[key] <= 1e15 or (isinstance(key, tuple) and len(key) != 2):
            raise OptionError(
                f"costs has {key!r}: {cost!r}. Give a class, or a (true, predicted) pair of "
                "them, a finite cost of 0 or more."
            )
    return costs


@dataclass(frozen=True)
class Roles:
    """What each column is for. In Python a column may also be given by position."""

    features: tuple[str, ...] | None = option(None, "Use only these columns.", metavar="COL")
    ignore: tuple[str, ...] = option((), "Leave these columns out.", metavar="COL")
    include: tuple[str, ...] = option(
        (), "Keep a column that looks like an identifier.", metavar="COL"
    )
    categorical: tuple[str, ...] = option(
        (), "Treat each value of these columns as a category.", metavar="COL"
    )
    ordered: Mapping[str, Sequence[Any]] | None = option(
        None, "Test a column's levels by their order, lowest first.", metavar="COL=A,B,C"
    )
    weight: str | None = option(None, "A column of relative row weights.", metavar="COL")
    frequency: str | None = option(None, "A column of counts: 8 means eight rows.", metavar="COL")

    def __post_init__(self) -> None:
        for role in ("features", "ignore", "include", "categorical"):
            names = getattr(self, role)
            if names is not None or role != "features":
                names = [names] if isinstance(names, str | Integral) else names
                object.__setattr__(self, role, () if names is None else tuple(names))
        if self.ordered is not None:
            object.__setattr__(self, "ordered", _levels(self.ordered))
        for role in ("weight", "frequency"):
            if not isinstance(getattr(self, role), str | int | None):
                raise OptionError(f"{role} names a column. Add the values to the table as one.")


@dataclass(frozen=True)
class Options:
    """How a tree is grown and pruned."""

    algorithm: AlgorithmName = option("c4.5", "How to grow the tree.")
    max_depth: int | None = option(None, "Ask at most this many questions of any row.")
    max_leaves: int | None = option(None, "Keep the best tree with at most this many leaves.")
    costs: Mapping[Any, float] | None = option(
        None,
        "The cost of missing a class (bad=5), or of one mistake (true:predicted=5); others are 1.",
        metavar="CLASS=COST",
    )
    min_cases: float = option(
        2, "Rows that two branches of a test must each hold.", only=["c4.5", "compact"]
    )
    confidence: float = option(0.25, "Up to 0.5; lower values prune more.", only=["c4.5"])
    prune: bool = option(True, "Remove tests unlikely to hold on new rows.", only=["c4.5"])
    subtree_raising: bool = option(
        True, "Let pruning replace a test by its largest branch.", only=["c4.5"]
    )
    binary_splits: bool = option(False, "Test one category against the rest.", only=["c4.5"])
    laplace: bool = option(False, "Add one row per class to each leaf's rates.", only=["c4.5"])
    random_state: int | None = option(0, "Seeds the search.", only=["compact"])
    n_jobs: int | None = option(None, "Threads; by default every core. Never changes the tree.")

    def __post_init__(self) -> None:
        if self.algorithm not in ALGORITHMS:
            hint = suggestion(self.algorithm, ALGORITHMS, "algorithms")
            raise OptionError(f"There is no algorithm {self.algorithm!r}. {hint}")
        if self.costs is not None:
            object.__setattr__(self, "costs", _costs(self.costs))
        for name, (kind, allows, wanted) in _RULES.items():
            value = getattr(self, name)
            if value is None and NoneType in get_args(OPTIONS[name].type):
                continue
            if hasattr(value, "item"):  # a NumPy scalar, as grid searches pass
                object.__setattr__(self, name, value := value.item())
            is_kind = isinstance(value, kind) and isinstance(value, bool) == (kind is bool)
            if not (is_kind and allows(value)):
                raise OptionError(f"{name} must be {wanted}, not {value!r}.")

    @classmethod
    def of(cls, **given: Any) -> "Options":
        """Return the options, refusing unknown ones and those the algorithm would ignore."""
        for name in given.keys() - OPTIONS.keys():
            raise OptionError(
                f"There is no option {name!r}. {suggestion(name, OPTIONS, 'options')}"
            )
        options = cls(**given)
        for name in given:
            if not options.takes(name) and getattr(options, name) != OPTIONS[name].default:
                takers = " and ".join(OPTIONS[name].metadata["only"])
                raise OptionError(
                    f"{name} is an option of {takers}, not of {options.algorithm}. "
                    "Leave it out, or change the algorithm."
                )
        return options

    @property
    def preset(self) -> Algorithm:
        """The settings that the chosen algorithm stands for."""
        return ALGORITHMS[self.algorithm]

    def takes(self, name: str) -> bool:
        """Say whether the chosen algorithm uses an option."""
        return self.algorithm in OPTIONS[name].metadata.get("only", [self.algorithm])


ROLES = tuple(declared.name for declared in fields(Roles))
OPTIONS = {declared.name: declared for declared in fields(Options)}
_SWITCH = (bool, lambda _: True, "True or False")
_RULES: dict[str, tuple[type, Any, str]] = {
    "max_depth": (Integral, lambda depth: depth >= 0, "a whole number, 0 or more"),
    "max_leaves": (Integral, lambda leaves: leaves >= 1, "a whole number, 1 or more"),
    "random_state": (Integral, lambda seed: seed >= 0, "a whole number, 0 or more"),
    "min_cases": (Real, lambda cases: 0 < cases < float("inf"), "a number above 0"),
    "confidence": (Real, lambda level: 0 < level <= 0.5, "above 0 and at most 0.5"),
    "prune": _SWITCH,
    "subtree_raising": _SWITCH,
    "binary_splits": _SWITCH,
    "laplace": _SWITCH,
    "n_jobs": (Integral, lambda jobs: jobs != 0, "a number of threads, or -1 for every core"),
}
