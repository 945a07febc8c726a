"""The two doubles that one single-precision number can arrive as.

A single-precision 0.1 is 0.1 in a text file, and 0.10000000149 in an array or a database.
Categories and missing markers match both.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

_LARGEST_SINGLE = float(np.finfo(np.float32).max)


def other_form(number: float) -> float | None:
    """Return the widened form of a written number, or the reverse, if it has one."""
    if not abs(number) <= _LARGEST_SINGLE:
        return None
    single = np.float32(number)
    widened, written = float(single), float(str(single))
    return None if widened == written else {widened: written, written: widened}.get(number)


def shortened_categories(categories: Sequence[Any]) -> Sequence[Any]:
    """Return categories as they are written, if all are single-precision numbers."""
    if not all(type(each) is float and abs(each) <= _LARGEST_SINGLE for each in categories):
        return categories
    singles = np.array(categories, np.float32)
    if singles.tolist() != list(categories):
        return categories
    return [each if each.is_integer() else other_form(each) or each for each in categories]


def in_both_forms(numbers: Iterable[float]) -> list[float]:
    """Return the numbers and their other forms, in order."""
    forms = {form for number in numbers for form in (number, other_form(number))}
    return sorted(form for form in forms if form is not None)
