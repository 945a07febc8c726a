"""Matching the columns that a user names to a table's header."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from numbers import Integral
from typing import Any

import numpy as np

from gaintree.data.schema import Value
from gaintree.data.variants import folded
from gaintree.errors import DataError, OptionError, suggestion
from gaintree.options import Roles


@dataclass(frozen=True)
class Choice:
    """The names of the columns in each role."""

    target: str | None
    """None if the labels are given apart from the table."""
    weight: str | None
    frequency: str | None
    features: list[str]
    categorical: set[str]
    ordered: dict[str, Sequence[Value]]
    insisted: set[str]
    """Features that the user asked for by name."""

    @property
    def used(self) -> list[str]:
        reserved = (self.target, self.weight, self.frequency)
        return [*self.features, *(name for name in reserved if name is not None)]

    def left_out(self, header: list[str]) -> dict[str, str]:
        """Return the columns that have no role, and why."""
        used = set(self.used)
        return {name: "as asked" for name in header if name not in used}


def choose_columns(header: list[str], target: Any, roles: Roles) -> Choice:
    """Return each role's columns. `target` is a name, a position, None for the last, or labels."""
    known = set(header)

    def resolve(name: Any, purpose: str) -> str:
        if str(name) in known:
            return str(name)
        if (
            isinstance(name, Integral)
            and not isinstance(name, bool)
            and -len(header) <= int(name) < len(header)
        ):
            return header[int(name)]
        if len(alike := [each for each in header if folded(each) == folded(str(name))]) == 1:
            return alike[0]
        raise DataError(f"There is no column {name!r} {purpose}. {suggestion(name, header)}")

    def resolve_all(names: Sequence[Any], purpose: str) -> set[str]:
        if len(names) == len(header) and all(isinstance(name, bool | np.bool_) for name in names):
            return set(compress(header, names))
        lists = ([n] if n in known or not isinstance(n, str) else n.split(",") for n in names)
        return {resolve(name, purpose) for several in lists for name in several}

    target = -1 if target is None else target
    reserved = [
        resolve(target, "to predict")
        if not hasattr(target, "__len__") or isinstance(target, str)
        else None,
        None if roles.weight is None else resolve(roles.weight, "to use as weight"),
        None if roles.frequency is None else resolve(roles.frequency, "to use as frequency"),
    ]
    listed = resolve_all(roles.features or (), "to use as a feature")
    for name in filter(None, reserved):
        if reserved.count(name) > 1 or name in listed:
            raise OptionError(
                f"Column {name!r} has two of the roles target, feature, weight and frequency. "
                "Give it one."
            )
    insisted = listed | resolve_all(roles.include, "to include")
    allowed = known if roles.features is None else insisted
    allowed = allowed - resolve_all(roles.ignore, "to ignore") - set(reserved)
    if not allowed:
        raise DataError("No column is left to learn from. A tree needs one beside the target.")
    categorical = resolve_all(roles.categorical, "to treat as categories")
    ordered = {resolve(name, "to order"): levels for name, levels in (roles.ordered or {}).items()}
    features = [name for name in header if name in allowed]
    return Choice(reserved[0], reserved[1], reserved[2], features, categorical, ordered, insisted)
