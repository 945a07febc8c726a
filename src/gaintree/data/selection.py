"""Matching the columns that a user names to a table's header."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import compress
from numbers import Integral
from typing import Any

import numpy as np

from gaintree.data.column import MISSING, Column
from gaintree.data.schema import Value
from gaintree.data.table import Table
from gaintree.data.variants import folded
from gaintree.errors import DataError, OptionError, listed, notify, suggestion
from gaintree.i18n import marked
from gaintree.options import Roles
from gaintree.options.checks import separated

NO_ROWS = "The table is empty. A model needs at least one row to learn from."


@dataclass(frozen=True)
class Selection:
    """The names of the columns in each role."""

    target: str | None
    """None if the labels are given apart from the table."""
    weight: str | None
    frequency: str | None
    features: list[str]
    categorical: set[str]
    ordered: dict[str, Sequence[Value]]
    requested: set[str]
    """Features that the user asked for by name."""
    is_default_target: bool = False
    exposure: str | None = None

    @property
    def used(self) -> list[str]:
        reserved = (self.target, self.weight, self.frequency, self.exposure)
        return [*self.features, *(name for name in reserved if name is not None)]

    @property
    def weighted_by(self) -> dict[str, str]:
        roles = {"weight": self.weight, "frequency": self.frequency}
        return {role: name for role, name in roles.items() if name is not None}

    @property
    def as_categories(self) -> set[str]:
        """The columns whose values are categories, even if they look like numbers or dates."""
        return {*self.categorical, *self.ordered}

    def feature(self, table: Table, name: str) -> Column:
        """Return one of the table's columns, of the kind that the user asked for."""
        if name in self.ordered:
            return _with_levels(table.column(name, categorical=True), self.ordered[name])
        return table.column(name, name in self.categorical)

    def left_out(self, header: list[str]) -> dict[str, str]:
        """Return the columns that have no role, and why."""
        used = set(self.used)
        return {name: marked("as asked") for name in header if name not in used}


def find_column(header: list[str], name: Any, purpose: str) -> str:
    """Return the heading that a name or a position stands for."""
    if str(name) in header:
        return str(name)
    is_position = isinstance(name, Integral) and not isinstance(name, bool)
    if is_position and -len(header) <= int(name) < len(header):
        return header[int(name)]
    if len(alike := [each for each in header if folded(each) == folded(str(name))]) == 1:
        return alike[0]
    raise DataError(f"There is no column {name!r} {purpose}. {suggestion(name, header)}")


def find_columns(header: list[str], names: Sequence[Any], purpose: str) -> set[str]:
    """Return the headings for names, lists of them with commas, positions or a mask."""
    return set(_in_given_order(header, names, purpose))


def _in_given_order(header: list[str], names: Sequence[Any], purpose: str) -> list[str]:
    if len(names) == len(header) and all(isinstance(name, bool | np.bool_) for name in names):
        return list(compress(header, names))
    known = set(header)
    return [
        name if name in known else find_column(header, name, purpose)
        for name in separated(names, known)
    ]


def select_columns(
    header: list[str], target: Any, roles: Roles, declared_weight: str | None = None
) -> Selection:
    """Return each role's columns. `target` is a name, a position, None for the last, or labels.

    `declared_weight` is the column of weights that a file names, which the user's roles override.
    """
    if not header:
        raise DataError(NO_ROWS)
    known = set(header)
    resolve, resolve_all = partial(find_column, header), partial(find_columns, header)
    is_default_target = target is None
    target = -1 if is_default_target else target
    are_labels = hasattr(target, "__len__") and not isinstance(target, str)
    target_name = None if are_labels else resolve(target, "to predict")
    weight = None if roles.weight is None else resolve(roles.weight, "to use as weight")
    frequency = None if roles.frequency is None else resolve(roles.frequency, "to use as frequency")
    exposure = None if roles.exposure is None else resolve(roles.exposure, "to use as exposure")
    reserved = [target_name, weight, frequency, exposure]
    named_features = _in_given_order(header, roles.features or (), "to use as a feature")
    for name in filter(None, reserved):
        if reserved.count(name) > 1 or name in named_features:
            raise OptionError(
                f"Column {name!r} has two of the roles target, feature, weight, frequency and "
                "exposure. Give it one."
            )
    requested = set(named_features) | resolve_all(roles.include, "to include")
    allowed = known if roles.features is None else requested
    ignored = resolve_all(roles.ignore, "to ignore")
    if declared_weight and declared_weight not in {*reserved, *requested, *ignored}:
        weight = weight or declared_weight
        ignored.add(declared_weight)
    allowed = allowed - ignored - set(reserved)
    if not allowed:
        raise DataError("No column is left to learn from. A model needs one beside the target.")
    categorical = resolve_all(roles.categorical, "to treat as categories")
    ordered = {resolve(name, "to order"): levels for name, levels in (roles.ordered or {}).items()}
    # The earlier column wins a tie, so the order in which the user named them is kept.
    features = [name for name in dict.fromkeys([*named_features, *header]) if name in allowed]
    return Selection(
        target_name,
        weight,
        frequency,
        features,
        categorical,
        ordered,
        requested,
        is_default_target,
        exposure,
    )


def report_declared_weight(name: str) -> None:
    notify(
        f"The file gives each row a weight, {name!r}, which is used and rescaled to mean 1. "
        f"If it counts rows, give --frequency {name!r}; to go without it, --ignore {name!r}."
    )


def _with_levels(column: Column, given: Sequence[Value]) -> Column:
    """Return categories as ordered ones, with the levels given lowest first."""
    position = {str(level): code for code, level in enumerate(given)}
    levels, new_codes = list(given), np.full(len(column.categories) + 1, MISSING, np.int32)
    for code in np.unique(column.values[~column.missing()]).tolist():
        category = column.categories[code]
        if str(category) not in position:
            raise DataError(
                f"Column {column.name!r} holds {category!r}, which is not among the levels given "
                f"for it: {listed(levels)}. Add it to ordered."
            )
        new_codes[code] = position[str(category)]
        levels[new_codes[code]] = category
    return Column(column.name, "ordered", new_codes[column.values], levels, declared=True)
