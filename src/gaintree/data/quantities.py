"""Checking the values of a quantity, and the exposure that a count is divided by."""

from dataclasses import replace

import numpy as np

from gaintree.arrays import Array, Floats
from gaintree.data.column import Column
from gaintree.errors import DataError

# Sums and differences of larger numbers could overflow.
_LARGEST = 1e305


def checked_quantity(labels: Column, is_count: bool) -> Column:
    """Return a target as doubles, NaN where missing, refusing what cannot be predicted."""
    numbers = _numbers(labels, f"To be predicted as a quantity, {labels.name!r}")
    is_infinite = np.abs(numbers) > _LARGEST
    _refuse(labels, numbers, is_infinite, f"A quantity must be finite, within ±{_LARGEST:g}.")
    if is_count:
        _refuse(labels, numbers, numbers < 0, "The Poisson loss is for counts of zero or more.")
    return replace(labels, kind="number", values=numbers, categories=())


def checked_exposure(column: Column, is_usable: Array) -> Floats:
    """Return each row's exposure, which must be positive in the usable rows."""
    numbers = _numbers(column, f"The exposure {column.name!r}")
    is_wrong = is_usable & ~((numbers > 0) & np.isfinite(numbers))
    _refuse(column, numbers, is_wrong, "An exposure must be finite and above zero.")
    return numbers


def _numbers(column: Column, subject: str) -> Floats:
    if column.kind == "number":
        return np.ascontiguousarray(column.values, np.float64)
    found = f"values of the kind {column.kind}"
    if column.is_coded:
        texts = [each for each in column.categories if isinstance(each, str)]
        if not texts:
            return np.array([*column.categories, np.nan], np.float64).take(column.values)
        found = f"text such as {texts[0]!r}"
    raise DataError(
        f"{subject} must hold numbers, but it has {found}. Convert it, or choose another."
    )


def _refuse(column: Column, numbers: Floats, is_wrong: Array, rule: str) -> None:
    if is_wrong.any():
        row = int(is_wrong.argmax())
        value = "nothing" if np.isnan(numbers[row]) else f"{numbers[row]:g}"
        raise DataError(
            f"Row {row + 1:,} of {column.name!r} holds {value}. {rule} "
            "Correct the cell, or remove the row."
        )
