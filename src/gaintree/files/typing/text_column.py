"""A column of text on its way to a type, and what was found in it along the way."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from functools import cached_property
from typing import Any

import polars as pl

from gaintree.data.precision import in_both_forms
from gaintree.data.reading import Reading
from gaintree.data.variants import SPACES
from gaintree.errors import counted, notify
from gaintree.files.options import ReadOptions
from gaintree.files.raw_table import RawTable
from gaintree.files.typing.markers import MISSING_MARKERS, PLACEHOLDERS

_SAMPLE_SIZE = 40
_MOST_COLUMNS_SHOWN = 8


class Finding(Enum):
    """Something to tell the user about cells, once for the whole file."""

    UNREADABLE = "Cells that could not be read are treated as missing: {}."
    MERGED = "Categories that differ only in case, spacing or form are read as one: {}."
    MATCHED = (
        "Categories that differ only in case, spacing or form were matched to the model's: {}."
    )
    KEPT_APART = (
        "Short codes that differ only in case are separate categories: {}. "
        "If they are the same, spell them alike."
    )
    NOT_NUMBERS = (
        "Too many cells are not numbers, so these columns are read as categories: {}. "
        "Correct the cells, or name them with --missing."
    )
    CODES = (
        "Digits with leading zeros are read as categories: {}. "
        "If they are amounts, name the columns with --numeric."
    )
    VERSIONS = (
        "Quoted numbers that differ only in final zeros are read as categories: {}. "
        "If they are amounts, name the columns with --numeric."
    )
    LABELLED = (
        "Few values of these columns have labels, so all are read as numbers: {}. "
        "If the labelled ones mean no answer, name them with --missing."
    )
    NO_LABEL = (
        "Labels that are missing markers do not make a class: {}. "
        "To keep them, give --missing the real markers, or ''."
    )
    UNIT = "Units beside numbers are ignored, not converted: {}."
    PERCENT = "Only some numbers have a percent sign, and those are divided by 100: {}."
    NO_ZONE = "Times without a time zone are taken as UTC: {}."
    CENTURY = (
        "Two-digit years are read within one century: {}. If that is wrong, write four digits."
    )
    POINT = (
        "Read with a decimal point, so that a comma marks thousands: {}. "
        "If the file has decimal commas, pass --decimal comma."
    )
    COMMA = (
        "Read with a decimal comma, so that a point marks thousands: {}. "
        "If the file has decimal points, pass --decimal point."
    )
    DAY_FIRST = "Read with the day first: {}. If that is wrong, pass --date-order month-first."
    MONTH_FIRST = "Read with the month first: {}. If that is wrong, pass --date-order day-first."


class Findings:
    """Counts of cells by finding and column, each with its first example."""

    def __init__(self) -> None:
        self._found: dict[Finding, dict[str, tuple[int, str]]] = defaultdict(dict)
        self.readings: dict[str, Reading] = {}
        """By column, what a model must remember of how it was typed."""

    def add(self, finding: Finding, name: str, count: int, example: str) -> None:
        """Count cells of one column."""
        earlier, example = self._found[finding].get(name, (0, example))
        self._found[finding][name] = earlier + count, example

    def report(self, names: Sequence[str], findings: Iterable[Finding] = Finding) -> None:
        """Issue one notice for each kind of finding, with columns in the order of `names`."""
        for finding in findings:
            found = self._found[finding]
            parts = [
                f"{counted(found[name][0], 'cell')} of {name!r} ({found[name][1]})"
                for name in names
                if name in found
            ]
            if more := parts[_MOST_COLUMNS_SHOWN:]:
                parts[_MOST_COLUMNS_SHOWN:] = [f"and {counted(len(more), 'more column')}"]
            if parts:
                notify(finding.value.format("; ".join(parts)))


@dataclass(frozen=True)
class TextColumn:
    """Cells as the file has them, with all that is needed to read them and to report on them."""

    name: str
    position: int
    cells: pl.Series
    rows: pl.Series
    table: RawTable
    options: ReadOptions
    findings: Findings

    @property
    def markers(self) -> frozenset[str]:
        """The texts that mean a missing value."""
        if self.options.missing or self.table.marks_missing:
            return frozenset({"", *self.options.missing})
        return MISSING_MARKERS

    @property
    def reading(self) -> Reading:
        """Where to record how the column is typed."""
        return self.findings.readings.setdefault(self.name, Reading())

    @cached_property
    def sample(self) -> list[str]:
        """A few trimmed values from all over the column, to judge its type by."""
        cells, step = self.cells, len(self.cells) // _SAMPLE_SIZE + 1
        # Each Polars expression costs as much as listing a thousand cells.
        spaced = cells.to_list()[::step] if step < 25 else cells.gather_every(step).to_list()
        texts = self._real_values(spaced)
        if len(texts) < 5 and step > 1:
            texts = self._real_values(
                cells.unique(maintain_order=True).head(_SAMPLE_SIZE).to_list()
            )
        return texts

    def _real_values(self, texts: list[str | None]) -> list[str]:
        stripped, markers = (text.strip(SPACES) for text in texts if text), self.markers
        return [t for t in stripped if t not in markers and t.lower() not in PLACEHOLDERS]

    def where(self, mask: pl.Series) -> "TextColumn":
        """Return the cells for which `mask` is true."""
        return replace(self, cells=self.cells.filter(mask), rows=self.rows.filter(mask))

    def tidy(self) -> pl.Series:
        """Return the cells without surrounding space, and null where they are missing."""
        cells = self.cells.str.strip_chars(SPACES)
        cells = blanked(cells, cells.is_in(list(self.markers)))
        return self.without_marked_numbers(cells)

    def without_marked_numbers(self, values: pl.Series) -> pl.Series:
        """Blank the numbers that the user named as missing, however they are written."""
        if not self.options.missing:
            return values
        marked = pl.Series(self.options.missing).cast(pl.Float64, strict=False).drop_nulls()
        return blanked(values, values.cast(pl.Float64, strict=False).is_in(in_both_forms(marked)))

    def unread(self, values: pl.Series) -> "TextColumn | None":
        """Return the cells that hold something but gave no value, if there are any."""
        if values.null_count() == self.cells.null_count():
            return None
        failed = self.where(values.is_null() & self.cells.is_not_null())
        if failed.cells.is_in(list(self.markers)).all():
            return None
        failed = failed.where(failed.tidy().is_not_null())
        return failed if len(failed.cells) else None

    def example(self) -> str:
        """Return the first cell and its row, for a message."""
        return f"{shortened(self.cells[0])!r} in row {self.rows[0]:,}"

    def note(self, finding: Finding, detail: str = "") -> None:
        """Count every cell under a finding."""
        if count := len(self.cells):
            example = self.example() if count == 1 else f"such as {self.example()}"
            self.findings.add(finding, self.name, count, example + detail)

    def note_unread(self, values: pl.Series) -> None:
        """Count the cells that gave no value."""
        if failed := self.unread(values):
            failed.note(Finding.UNREADABLE)


def blanked(values: pl.Series, mask: pl.Series) -> pl.Series:
    """Return the values with null where `mask` is true."""
    return values.set(mask.fill_null(False), None) if mask.any() else values


def mapped(cells: pl.Series, values: dict[str, Any], dtype: type[pl.DataType]) -> pl.Series:
    """Return each cell's entry in `values`, or null where it has none."""
    old, new = pl.Series(list(values), dtype=pl.String), pl.Series(values.values(), dtype=dtype)
    return cells.replace_strict(old, new, default=None, return_dtype=dtype)


def shortened(text: str) -> str:
    """Return text cut to a length that suits a message."""
    return text if len(text) <= 40 else text[:39] + "…"
