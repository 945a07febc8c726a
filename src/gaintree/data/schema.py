"""What a model knows about a column."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

Value = str | bool | int | float
"""A category or a class."""

Kind = Literal["number", "category", "ordered", "date", "datetime", "instant", "time", "duration"]
"""How a column is tested: a category by its value, every other kind against a threshold.

Booleans are the categories False and True. An instant is a datetime with a time zone, held as UTC.
As numbers, a date is days since 1970, an ordered category its position, and the other temporal
kinds microseconds (since 1970, or since midnight).
"""

Spelling = Literal["decimal-point", "decimal-comma", "day-first", "month-first"]
"""How a text file wrote a column, so that 1,250 or 03/04/2026 is read the same way next time."""


@dataclass(frozen=True)
class Feature:
    """A column as the tree sees it. `categories` is in tie-breaking order."""

    name: str
    kind: Kind
    categories: tuple[Value, ...] = ()
    spelling: Spelling | None = None
    had_missing: bool = False
    """Whether any training row lacked a value."""

    @cached_property
    def codes(self) -> dict[Value, int]:
        """Each category's position."""
        return {category: code for code, category in enumerate(self.categories)}
