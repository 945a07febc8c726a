"""Settling cells that can be read two ways, such as 1,250 and 03/04/2026."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import NoReturn

import polars as pl

from gaintree.data.schema import Spelling
from gaintree.errors import DataError
from gaintree.files.typing.text_column import Finding, TextColumn

DECIMALS: tuple[Spelling, Spelling] = ("decimal-point", "decimal-comma")
DATE_ORDERS: tuple[Spelling, Spelling] = ("day-first", "month-first")
_FINDINGS = {
    "decimal-point": Finding.POINT,
    "decimal-comma": Finding.COMMA,
    "day-first": Finding.DAY_FIRST,
    "month-first": Finding.MONTH_FIRST,
}
OUTVOTES = 10
"""A spelling is evident if this many times more cells need it than need the other."""


@dataclass
class Readings:
    """A column's values under each of two spellings; null where a cell does not fit."""

    spellings: tuple[Spelling, Spelling]
    first: pl.Series
    second: pl.Series
    votes: Counter[Spelling] = field(default_factory=Counter)
    """How many cells fit one spelling only."""
    remarks: dict[Finding, pl.Series] = field(default_factory=dict)
    """Cells to tell the user about if this reading is adopted."""
    is_complete: bool = False
    """Every cell is known to have a value or to be missing, so there is no need to look again."""

    def __post_init__(self) -> None:
        if self.first is not self.second:
            for spelling, other in zip(self.spellings, (self.second, self.first), strict=True):
                self.votes[spelling] = other.null_count() - self.either.null_count()

    @cached_property
    def either(self) -> pl.Series:
        """Each cell's value under whichever spelling fits it, the first if both do."""
        return self.first if self.first is self.second else self.first.fill_null(self.second)

    def evident(self) -> Spelling | None:
        """Return the spelling that the cells themselves show."""
        for one, other in (self.spellings, self.spellings[::-1]):
            if self.votes[one] and self.votes[one] >= OUTVOTES * self.votes[other]:
                return one
        return None

    def ambiguous(self, column: TextColumn) -> TextColumn | None:
        """Return the cells whose value depends on the spelling, if there are any."""
        if self.first is self.second:
            return None
        differs = self.first != self.second
        return column.where(differs) if differs.any() else None


def chosen(column: TextColumn, spellings: tuple[Spelling, Spelling]) -> Spelling | None:
    """Return the spelling that the user asked for."""
    if spellings == DATE_ORDERS:
        return column.options.date_order
    return {"point": DECIMALS[0], "comma": DECIMALS[1], None: None}[column.options.decimal]


def settle(
    column: TextColumn, readings: Readings, known: Spelling | None, hint: Spelling | None = None
) -> tuple[pl.Series, Spelling | None]:
    """Return a column's values and their spelling, and count the cells worth a notice.

    `known` is the spelling of this column, and `hint` that of the file's other columns.
    """
    asked = chosen(column, readings.spellings)
    spelling = asked or known
    if not spelling and (ambiguous := readings.ambiguous(column)):
        spelling = _likeliest(ambiguous, readings, hint)
    is_second = spelling == readings.spellings[1]
    values = readings.second if is_second else readings.first
    if not asked:
        values = values.fill_null(readings.first) if is_second else readings.either
    if not readings.is_complete:
        column.note_unread(values)
    for finding, mask in readings.remarks.items():
        column.where(mask & values.is_not_null()).note(finding)
    return values, spelling or hint


def percent_signs(column: TextColumn, readings: Readings) -> pl.Series | None:
    """Return which cells are numbers with a percent sign, if any are."""
    if readings.spellings != DECIMALS or readings.first is readings.second:
        return None  # bare digits
    has_sign = column.cells.str.contains_any(["%", "％"]) & readings.either.is_not_null()
    return has_sign if has_sign.any() else None


def record_percent_signs(column: TextColumn, readings: Readings) -> None:
    """Record whether a training column is one of percentages. A zero needs no sign."""
    if (has_sign := percent_signs(column, readings)) is not None:
        has_bare = (readings.either.filter(~has_sign) != 0).any()
        column.reading.percent_signs = "some" if has_bare else "all"


def _likeliest(ambiguous: TextColumn, readings: Readings, hint: Spelling | None) -> Spelling:
    separator = ambiguous.table.separator
    has_points = ambiguous.cells.str.contains(".", literal=True).all()
    if readings.spellings == DATE_ORDERS:
        is_dotted = ambiguous.cells.str.contains(r"^\s*\d+\. ?\d+\.").all()
        usual = DATE_ORDERS[0] if is_dotted else None
    else:
        usual = DECIMALS[0] if has_points or separator == "," else None
        if has_points and _suggests_thousands(ambiguous, readings):
            usual = None
    spelling = hint or usual
    if not spelling or all(readings.votes[each] for each in readings.spellings):
        refuse(ambiguous, readings.spellings)
    if not (spelling == "decimal-point" and has_points):  # few would doubt 1.125
        ambiguous.note(_FINDINGS[spelling])
    return spelling


def _suggests_thousands(ambiguous: TextColumn, readings: Readings) -> bool:
    """Say whether the likes of 1.250 may well mean 1250."""
    if ambiguous.table.separator == ";" and len(ambiguous.table.names) > 1:
        return True  # the kind of file that goes with decimal commas
    bare = readings.first.filter(readings.first == readings.second).abs()
    # Whoever writes 2 without decimals does not pad 1.25 with a zero.
    least = 1 if ambiguous.cells.str.contains(r"\.\d\d0").any() else 100
    return bare.is_between(least, 999).any()


def refuse(ambiguous: TextColumn, spellings: tuple[Spelling, Spelling], why: str = "") -> NoReturn:
    """Stop, naming a cell that could be read two ways and the flag that settles it."""
    if spellings == DATE_ORDERS:
        doubt = "the day or the month may come first"
        flags = "--date-order day-first or --date-order month-first"
    else:
        doubt = "the mark may separate thousands or decimals"
        flags = "--decimal point (1,250.5) or --decimal comma (1.250,5)"
    raise DataError(
        f"Column {ambiguous.name!r} holds {ambiguous.example()}, where {doubt}{why}. Pass {flags}."
    )
