"""Checks of options' values. Each returns the value in its usual form, or raises OptionError."""

import math
import re
from collections.abc import Callable, Container, Hashable, Iterable, Mapping
from numbers import Integral, Real
from typing import Any, get_args

from gaintree.algorithms import ALGORITHMS
from gaintree.errors import OptionError, suggestion
from gaintree.options.declare import Check

_HIGHEST_COST = 1e15
# One flag may hold several costs, as in bad=5,good=1, and a class may itself hold a comma.
_ONE_PAIR = re.compile(r"(.*?=[^,，=]*)(?:[,，]\s*|$)")
_DIRECTIONS = {"1": 1, "+1": 1, "-1": -1, "0": 0}
_AMOUNT = re.compile(r"(?P<number>\d*\.?\d+(e-?\d+)?) ?(?P<percent>%)?")


def number(allows: Callable[[Any], bool], wanted: str, kind: type = Real) -> Check:
    """Return a check for the numbers that `allows` accepts. `wanted` says which, in words."""

    def check(name: str, given: Any) -> Any:
        value = _without_numpy(given)
        if isinstance(value, bool) or not isinstance(value, kind) or not allows(value):
            raise OptionError(f"{name} must be {wanted}, not {value!r}.")
        return value

    return check


def whole_number(least: int) -> Check:
    return number(lambda value: value >= least, f"a whole number, {least} or more", Integral)


def rows(name: str, given: Any) -> Any:
    value = number(lambda count: 0 < count < math.inf, "a number of rows, 1 or more")(name, given)
    if value < 1:
        raise OptionError(
            f"{name} must be a number of rows, 1 or more, not {value!r}. "
            "For a share of the rows, use min_leaf with CART or a compact tree."
        )
    return value


def rows_or_share(name: str, given: Any) -> Any:
    """Return a number of rows, or a share below 1. Text may be either, or a percentage."""
    if isinstance(given, str) and (written := _AMOUNT.fullmatch(given.strip())):
        amount = float(written["number"])
        if not written["percent"]:
            given = amount
        elif amount < 100:
            given = amount / 100
    wanted = "a number of rows, or a share of them such as 0.02 or 2%"
    return number(lambda amount: 0 < amount < math.inf, wanted)(name, given)


def switch(name: str, given: Any) -> bool:
    value = _without_numpy(given)
    if not isinstance(value, bool):
        raise OptionError(f"{name} must be True or False, not {value!r}.")
    return value


def algorithm_name(name: str, given: Any) -> Any:
    if not isinstance(given, str) or given not in ALGORITHMS:
        hint = suggestion(given, ALGORITHMS, "algorithms")
        raise OptionError(f"There is no {name} {given!r}. {hint}")
    return given


def one_of(names: Any) -> Check:
    """Return a check for the texts that a Literal lists."""

    def check(name: str, given: Any) -> Any:
        if not isinstance(given, str) or given not in get_args(names):
            wanted = " or ".join(map(repr, get_args(names)))
            raise OptionError(f"{name} must be {wanted}, not {given!r}.")
        return given

    return check


def one_class(name: str, given: Any) -> Any:
    if not isinstance(given, Hashable) or isinstance(given, tuple):
        raise OptionError(f"{name} must be one class, not {given!r}.")
    return _without_numpy(given)


def one_column(name: str, given: Any) -> str | int:
    if not isinstance(given, str | Integral):
        raise OptionError(f"{name} names a column. Add the values to the table as one.")
    return given if isinstance(given, str) else int(given)


def column_name(name: str, given: Any) -> str:
    if not isinstance(given, str):
        raise OptionError(f"{name} must be a column's name, not {given!r}.")
    return given


def directions_by_column(name: str, given: Any) -> dict[str, int]:
    directions = {}
    for column, written in _pairs(name, _one_pair_each(given), "debt=1", str.rpartition):
        if (direction := _DIRECTIONS.get(str(written).strip().removesuffix(".0"))) is None:
            raise OptionError(
                f"{name} has {column!r}: {written!r}. Give 1 if the prediction rises with the "
                "column, or -1 if it falls."
            )
        directions[column_name(f"Each key of {name}", column)] = direction
    return directions


def columns(name: str, given: Any) -> tuple[Any, ...]:
    if given is None:
        return ()
    return (given,) if isinstance(given, str) or not isinstance(given, Iterable) else tuple(given)


def separated(names: Iterable[Any], known: Container[str]) -> list[Any]:
    """Return the names with lists such as "a,b" taken apart, unless a column has that name."""
    lists = (
        _items(name) if isinstance(name, str) and name not in known else [name] for name in names
    )
    return [name for several in lists for name in several]


def _items(listing: str) -> list[str]:
    """Split at commas or, if there are none, at those that a Chinese keyboard types."""
    return listing.split(",") if "," in listing else re.split("[，、]", listing)


def levels_by_column(name: str, given: Any) -> dict[Any, list[Any]]:
    ordered = {}
    for column, listing in _pairs(name, given, "size=S,M,L", str.partition):
        if isinstance(listing, str):
            levels = [level.strip() for level in _items(listing)]
        else:
            levels = list(listing)
        is_plain = all(isinstance(level, str | int | float) for level in levels)
        if not is_plain or len(set(map(str, levels))) < len(levels):
            raise OptionError(f"The levels of {column!r} must be distinct texts or numbers.")
        ordered[column] = levels
    return ordered


def costs_by_mistake(name: str, given: Any) -> dict[Any, float]:
    costs = {}
    for mistake, written in _pairs(name, _one_pair_each(given), "bad=5", str.rpartition):
        is_class_or_pair = not isinstance(mistake, tuple) or len(mistake) == 2
        if not (is_class_or_pair and _is_cost(written)):
            raise OptionError(
                f"{name} has {mistake!r}: {written!r}. Give a class, or a (true, predicted) pair "
                "of them, a finite cost of 0 or more."
            )
        costs[mistake] = float(written)
    return costs


def _one_pair_each(given: Any) -> Any:
    """Split texts that hold several KEY=VALUE pairs. Anything but texts is returned as it is."""
    if not isinstance(given, str | list | tuple):
        return given
    parts = []
    for text in [given] if isinstance(given, str) else given:
        parts += _ONE_PAIR.findall(str(text)) or [text]
    return parts


def _is_cost(written: Any) -> bool:
    try:
        return 0 <= float(written) <= _HIGHEST_COST
    except (TypeError, ValueError):
        return False


def _pairs(
    name: str, given: Any, example: str, partition: Callable[[str, str], tuple[str, str, str]]
) -> list[tuple[Any, Any]]:
    """Return the items of a dict, or of the KEY=VALUE texts that a repeated flag gives."""
    if isinstance(given, Mapping):
        return list(given.items())
    texts = given if isinstance(given, list | tuple) else [given]
    if not all(isinstance(text, str) and "=" in text for text in texts):
        raise OptionError(f"{name} must be a dict, or text such as {example}, not {given!r}.")
    return [(key, value) for key, _, value in (partition(text, "=") for text in texts)]


def _without_numpy(value: Any) -> Any:
    """Return a NumPy scalar, such as a grid search passes, as Python's own type."""
    return value.item() if getattr(value, "shape", None) == () else value
