"""One column of any container, as numbers or as coded categories."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, time, timedelta
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np

from gaintree.arrays import Array, Floats
from gaintree.data import temporal
from gaintree.data.distinct import BYTE_VALUES, few_values
from gaintree.data.schema import Kind, Value
from gaintree.errors import DataError, notify

MISSING = -1
"""The code of a missing category."""

_EXACT_INTEGERS = 2**53


@dataclass(slots=True)
class Column:
    """A column's values.

    With categories, `values` are int32 codes into them. Otherwise they are numbers of any NumPy
    type, NaN where missing; dates and times are microseconds.
    """

    name: str
    kind: Kind
    values: Array
    categories: Sequence[Value] = ()
    declared: bool = False
    """Whether the container chose the order of the categories."""

    @classmethod
    def joined(cls, parts: Sequence["Column"]) -> "Column":
        """Return columns end to end as one. Categories may have other codes in each."""
        if not parts[0].is_coded:
            return replace(parts[0], values=np.concatenate([part.values for part in parts]))
        code_of: dict[Value, int] = {}
        codes = []
        for part in parts:
            new_codes = [code_of.setdefault(each, len(code_of)) for each in part.categories]
            codes.append(np.array([*new_codes, MISSING], np.int32).take(part.values))
        return cls(parts[0].name, "category", np.concatenate(codes), list(code_of))

    @property
    def is_coded(self) -> bool:
        return self.kind in ("category", "ordered")

    def missing(self) -> Array:
        return self.values == MISSING if self.is_coded else np.isnan(self.values)

    def take(self, rows: Array | slice) -> "Column":
        return replace(self, values=self.values[rows])

    def recoded(self, kept: Sequence[int]) -> "Column":
        """Return the column with just the `kept` categories, in that order; others are missing."""
        new_codes = [MISSING] * (len(self.categories) + 1)
        for new, old in enumerate(kept):
            new_codes[old] = new
        values = np.array(new_codes, np.int32).take(self.values)
        categories = [self.categories[code] for code in kept]
        return Column(self.name, self.kind, values, categories, self.declared)

    def as_categories(self) -> "Column":
        """Return the column with each distinct value as a category."""
        if self.kind == "category":
            return self
        if self.kind == "ordered":
            return replace(self, kind="category")
        codes, distinct = _factorize(self.values)
        values: list[Any] = distinct.tolist()
        if self.kind != "number":
            values = [temporal.from_number(self.kind, number) for number in values]
        return Column(self.name, "category", codes, list(map(_plain, values)))


def from_array(name: str, array: Array, categorical: bool) -> Column:
    """Return the column for a one-dimensional NumPy array."""
    kind = array.dtype.kind
    if isinstance(array, np.ma.MaskedArray):
        return from_objects(name, array.tolist(), categorical)
    if kind == "b":
        return Column(name, "category", array.astype(np.int32), (False, True))
    if kind in "iuf":
        column = Column(name, "number", array)
        if kind != "f" and not categorical:
            check_integers(name, array)
        elif array.itemsize > 8:
            return from_objects(name, [Decimal(str(number)) for number in array], categorical)
    elif kind in "Mm":
        column = from_times(name, array, "datetime" if kind == "M" else "duration")
    else:
        return from_objects(name, array.tolist(), categorical)
    return column.as_categories() if categorical else column


def from_times(name: str, array: Array, kind: Kind) -> Column:
    """Return the column for a datetime64 or timedelta64 array."""
    rounded = array.astype(f"{array.dtype.kind}8[us]")
    missing = np.isnat(array)
    ticks = np.where(missing, 0, rounded.view(np.int64))
    if kind != "duration" and not temporal.are_in_calendar(
        ticks.min(initial=0), ticks.max(initial=0)
    ):
        raise DataError(
            f"Column {name!r} has dates outside the years 1 to 9999. Mend or blank them."
        )
    numbers = np.where(missing, np.nan, ticks)
    if not (((rounded == array) & (ticks.astype(float).astype(np.int64) == ticks)) | missing).all():
        _notify_of_rounded_times(name)
    return Column(name, kind, numbers)


def _notify_of_rounded_times(name: str) -> None:
    notify(f"Column {name!r} has times finer than a model compares them, so they were rounded.")


def from_objects(name: str, values: Sequence[Any], categorical: bool) -> Column:
    """Return the column for a list of Python values."""
    if not categorical and set(map(type, values)) in ({float}, {np.float32}):
        return Column(name, "number", np.array(values))
    try:
        code_of = {value: code for code, value in enumerate(dict.fromkeys(values))}
    except TypeError as error:
        raise DataError(
            f"Column {name!r} holds something other than single values ({error}). "
            "Give one number, text, boolean or date per cell, or leave the column out."
        ) from None
    codes = np.fromiter(map(code_of.__getitem__, values), np.int32, len(values))
    return from_codes(name, codes, list(code_of), categorical)


def from_codes(name: str, codes: Array, distinct: Sequence[Any], categorical: bool) -> Column:
    """Return the column whose cells are `distinct[code]`, typed by what those values are."""
    types = set(map(type, distinct))
    if types <= {str}:
        return Column(name, "category", codes.astype(np.int32, copy=False), distinct)
    values = [_unwrap(name, value) for value in distinct]
    if not categorical and (numeric := _as_numbers(name, values)):
        return Column(name, numeric[0], numeric[1].take(codes))
    code_of: dict[Value, int] = {}
    new_codes = [
        MISSING if value is None else code_of.setdefault(_plain(value), len(code_of))
        for value in values
    ]
    codes = np.array([*new_codes, MISSING], np.int32).take(codes)
    return Column(name, "category", codes, list(code_of))


def check_integers(name: str, integers: Array) -> None:
    """Tell the user if double precision cannot hold a column's whole numbers."""
    if _has_long_integers(integers):
        _check_exact(name, np.unique(integers).tolist())


def _has_long_integers(array: Array) -> bool:
    if array.dtype.kind == "f" or array.itemsize < 8 or not len(array):
        return False
    if 0 <= np.bitwise_or.reduce(array) <= _EXACT_INTEGERS:  # one pass settles most columns
        return False
    return bool(array.max() > _EXACT_INTEGERS or array.min() < -_EXACT_INTEGERS)


def _check_exact(name: str, numbers: Sequence[Any]) -> None:
    for number in numbers:
        if isinstance(number, int) and number.bit_length() > 1023:
            raise DataError(f"Column {name!r} has too large a number. List it in categorical.")
        is_long_decimal = isinstance(number, Decimal) and Decimal(repr(float(number))) != number
        if is_long_decimal or (isinstance(number, int) and float(number) != number):
            notify(
                f"Column {name!r} has numbers such as {number} with more digits than double "
                "precision holds, so close ones count as equal. If they are codes, list the "
                "column in categorical."
            )
            return


def _factorize(numbers: Array) -> tuple[Array, Array]:
    if not _has_long_integers(numbers) and (few := few_values(numbers, BYTE_VALUES)):
        is_known = ~np.isnan(few.values)
        codes = np.where(is_known, is_known.cumsum() - 1, MISSING).astype(np.int32)
        return codes.take(few.codes), few.values[is_known].astype(numbers.dtype)
    distinct, inverse = np.unique(numbers, return_inverse=True)
    codes = np.where(np.isnan(numbers), MISSING, inverse).astype(np.int32)
    return codes, distinct[~np.isnan(distinct)]


def _unwrap(name: str, value: Any) -> Any:
    """Return a built-in value for a NumPy scalar, and None for any spelling of missing."""
    if isinstance(value, np.datetime64 | np.timedelta64):
        value = value.astype(f"{value.dtype.kind}8[us]")
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, complex):
        raise DataError(f"Complex data not supported: column {name!r} holds {value}.")
    # pandas' NA refuses to be compared, even with itself.
    return None if type(value).__name__ == "NAType" or value != value else value


def _plain(value: Any) -> Value:
    """Return a category as something that JSON can hold."""
    if type(value) in (str, bool, int) or (type(value) is float and math.isfinite(value)):
        return value  # type: ignore[no-any-return]
    if isinstance(value, Decimal):
        if value.is_finite() and value == value.to_integral_value():
            return int(value)
        return _plain(float(value)) if Decimal(repr(float(value))) == value else str(value)
    if isinstance(value, int):  # such as an IntEnum
        return int(value)
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return str(value).removesuffix(" 00:00:00")


def _as_numbers(name: str, values: list[Any]) -> tuple[Kind, Floats] | None:
    """Return the kind and the numbers, then one NaN, if the values are all of one such kind."""
    present = [value for value in values if value is not None]
    kind: Kind = "number"
    if all(isinstance(v, (float, int, Decimal, Real)) and type(v) is not bool for v in present):
        _check_exact(name, present)
    elif all(isinstance(value, (date, time, timedelta)) for value in present):
        timed = [None if value is None else temporal.to_number(value) for value in values]
        kind, *others = {pair[0] for pair in timed if pair}
        if others:
            raise DataError(
                f"Column {name!r} mixes kinds of time, such as values with and without a time "
                "zone. Convert them to one kind."
            )
        values = [pair and pair[1] for pair in timed]
        if len({float(tick) for tick in values if tick is not None}) < len(set(present)):
            _notify_of_rounded_times(name)
    else:
        return None
    return kind, np.array([*values, None], np.float64)
