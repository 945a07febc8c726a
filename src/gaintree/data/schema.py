"""What a model knows about a column."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from gaintree.data.precision import in_both_forms, other_form
from gaintree.data.variants import NearMatches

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

Unit = Literal["plain", "percent"]
"""Whether numbers had percent signs. Bare ones that could all be fractions have no unit."""


@dataclass(frozen=True)
class Feature:
    """A column as the tree sees it. `categories` is in tie-breaking order."""

    name: str
    kind: Kind
    categories: tuple[Value, ...] = ()
    spelling: Spelling | None = None
    had_missing: bool = False
    """Whether any training row lacked a value."""
    variants: Mapping[str, Value | None] = field(default_factory=dict, hash=False)
    """The training file's other texts for each category, and with None for a missing value."""
    markers: tuple[str, ...] = ()
    """What the user named as missing values."""
    unit: Unit | None = None
    ceiling: float | None = None
    """For percentages, the size above which a bare number is more likely 80 for 80% than 8,000%."""
    first_year: int | None = None
    """The first of the hundred years that a two-digit year stands for."""

    @cached_property
    def codes(self) -> dict[Value, int]:
        """Each category's position."""
        return {category: code for code, category in enumerate(self.categories)}

    def variants_of(self, code: int) -> Sequence[Value]:
        """Return what else a typed table may hold for a category."""
        category = self.categories[code]
        if category in self.other_forms:
            return [self.other_forms[category]]
        return self._texts.get(category, [])

    @cached_property
    def other_forms(self) -> dict[Value, float]:
        """By decimal category, what it also arrives as if it is stored in single precision."""
        if any(isinstance(each, str) for each in self.categories):
            return {}
        forms = {each: other_form(each) for each in self.categories if isinstance(each, float)}
        return {each: form for each, form in forms.items() if form and form not in self.codes}

    @cached_property
    def near_matches(self) -> NearMatches:
        return NearMatches(self.categories)

    @cached_property
    def _texts(self) -> dict[Value, list[str]]:
        texts: dict[Value, list[str]] = {}
        for text, category in self.variants.items():
            if isinstance(category, str):
                texts.setdefault(category, []).append(text)
        return texts

    @cached_property
    def lookup(self) -> dict[Value, float | None]:
        """The code for each category and variant, and None for whatever marks a missing value."""
        variants: dict[Value, float | None] = {
            text: None if category is None else self.codes[category]
            for text, category in self.variants.items()
        }
        variants |= {form: self.codes[category] for category, form in self.other_forms.items()}
        return {**dict.fromkeys([*self.markers, *self.marked_numbers]), **variants, **self.codes}

    @cached_property
    def marked_numbers(self) -> tuple[float, ...]:
        """The markers that are values of the column's kind, as the numbers that tests compare."""
        from gaintree.data.reading import marked_number

        found = {marked_number(self.kind, marker) for marker in self.markers}
        numbers = [number for number in found if number is not None]
        is_numeric = self.kind in ("number", "category", "ordered")
        return tuple(in_both_forms(numbers) if is_numeric else sorted(numbers))
