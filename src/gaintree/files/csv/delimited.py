"""CSV, TSV and their kin. Polars reads each block that is regular, and Python the others."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import chain, islice

from gaintree.data.variants import SPACES
from gaintree.errors import DataError, counted, notify
from gaintree.files.csv.fast_path import has_odd_quotes, read_regular
from gaintree.files.csv.separator import find_quote, find_separator, has_row_names, records
from gaintree.files.layout import (
    MOST_FOOTER_ROWS,
    OPENING_ROWS,
    data_rows,
    find_layout,
    note_footer,
)
from gaintree.files.options import ReadOptions
from gaintree.files.raw_table import MOST_CELL_BYTES, Chunk, RawTable, check_width
from gaintree.files.source import Source, Span
from gaintree.files.typing.numbers import is_number

_MOST_LINES_TO_CLOSE_A_QUOTE = 200
_KEPT_SPACE = "\ud800"
"""Stands for a cell's leading space while it is parsed. No decoded text has half a character."""


def read(source: Source, opening: str, options: ReadOptions, span: Span | None = None) -> RawTable:
    """Open a delimited file whose first lines are `opening`."""
    stated = re.match(r'"?sep=(.)"?[,;\t ]*\n', opening, re.IGNORECASE)
    if stated:
        source.line()
    skipped = options.skip_rows or 0
    lines = list(islice(iter(source.line, ""), skipped))
    lines += _first_lines(source)
    if not "".join(lines[skipped:]).strip():
        where = " below --skip-rows" if skipped else ""
        raise DataError(f"{source.name} has no table{where}.")
    separator = options.separator or (stated[1] if stated else find_separator(lines[skipped:]))
    quote = find_quote(lines[skipped:], separator)
    reader = records(lines, separator, quote)
    try:
        parsed = [(row, reader.line_num) for row in reader]
    except csv.Error as error:
        raise _malformed(source, reader.line_num, error, quote) from None
    rows = [row for row, _ in parsed]
    check_width(max(map(len, rows)), source.name)
    are_named = options.header and has_row_names(lines[skipped:], separator)
    if are_named:
        notify(f"Left out the row names of {source.name}: its first column, which has no heading.")
        next(row for row in rows[skipped:] if any(row)).insert(0, "")
    headings, n_above = find_layout(rows, options, source.name)
    n_lines_above, first_row = parsed[n_above - 1][1] if n_above else 0, n_above + 1 + bool(stated)
    source.put_back("".join(lines[n_lines_above:]))
    if span and span.stop:
        source.confine(span)
        if span.start:
            first_row = span.first_row
        else:
            source.put_back(source.line().lstrip("\ufeff"))
            for _ in range(n_lines_above + bool(stated)):
                source.line()

    widths = Counter(len(row) for row in rows[n_above:] if "".join(row).strip(SPACES))
    usual = max(widths, key=widths.__getitem__, default=len(headings))
    if not options.header:
        headings = [""] * usual
    while len(headings) > usual and not headings[-1]:
        headings.pop()
    has_end = not span or span.is_last
    body = _Body(source, separator, quote, len(headings), max(usual, len(headings)), has_end)
    chunks = data_rows(body.chunks(first_row), headings, source.name, has_end)
    if are_named:
        headings, chunks = headings[1:], map(_without_first_column, chunks)
    return RawTable(
        headings,
        chunks,
        headless=not options.header,
        separator=separator,
        quote=quote,
        first_row=first_row,
        n_empty_at_end=lambda: body.n_empty_at_end,
    )


def _without_first_column(chunk: Chunk) -> Chunk:
    return Chunk(chunk.cells[:, 1:], chunk.rows)


def _first_lines(source: Source) -> list[str]:
    lines: list[str] = []
    n_filled = n_chars = 0
    while n_filled < OPENING_ROWS and (n_chars < 100_000 or n_filled < 8):
        if not (line := source.line()):
            break
        lines.append(line)
        n_filled, n_chars = n_filled + (not line.isspace()), n_chars + len(line)
    return lines


@dataclass
class _Body:
    """The rows below the header. Beyond `width`, a row may have empty cells up to `usual_width`."""

    source: Source
    separator: str
    quote: str
    width: int
    usual_width: int
    has_end: bool
    """Whether the last of these rows is the last of the file."""
    warned: bool = False
    n_empty_at_end: int = 0

    def chunks(self, number: int) -> Iterator[Chunk]:
        """Yield the rows, the first of which is row `number` of the file."""
        with ThreadPoolExecutor(1) as splitter:  # Polars splits one block while the next is read
            text = self._block()
            while text:
                split = splitter.submit(
                    read_regular, text, self.separator, self.usual_width, self.quote
                )
                following = self._block()
                cells = split.result()
                if cells is not None and not any(more.count() for more in cells[:, self.width :]):
                    chunk, n_rows = Chunk.starting_at(number, cells[:, : self.width]), cells.height
                else:
                    self.source.put_back(following)  # the last row may reach into it
                    chunk, n_rows = self._read_irregular(text, number)
                    following = self._block()
                self._count_empty_at_end(text)
                yield chunk
                text, number = following, number + n_rows

    def _count_empty_at_end(self, text: str) -> None:
        """Count the last lines that have cells but no content. A blank line there is no row."""
        end = len(text.rstrip(f'{self.separator} "\n'))
        lines = text[end:].split("\n")
        if end:
            self.n_empty_at_end, lines = 0, lines[1:]
        self.n_empty_at_end += sum(self.separator in line.strip(" ") for line in lines)

    def _block(self) -> str:
        """Return the next block, with the lines that finish a quoted cell at its end."""
        parts = [self.source.block()]
        is_open = has_odd_quotes(parts[0], self.quote)
        while is_open and len(parts) < _MOST_LINES_TO_CLOSE_A_QUOTE:
            parts.append(self.source.line())
            is_open = parts[-1].count(self.quote) % 2 == 0
        return "".join(parts)

    def _read_irregular(self, text: str, first: int) -> tuple[Chunk, int]:
        n_kept = 0
        if self.separator != " ":
            # The parser skips every leading space, but only those before a quote are padding.
            leading = rf" (?<![^\n{re.escape(self.separator)}] )(?! *{self.quote})"
            text, n_kept = re.subn(leading, _KEPT_SPACE, text)
        lines = [line + "\n" for line in text.removesuffix("\n").split("\n")]
        reader = records(
            chain(lines, iter(self.source.line, "")), self.separator, self.quote, strict=True
        )
        rows: list[list[str]] = []
        try:
            while reader.line_num < len(lines):
                rows.append(next(reader))
        except csv.Error as error:
            raise _malformed(self.source, first + len(rows), error, self.quote) from None
        if n_kept:
            rows = [[cell.replace(_KEPT_SPACE, " ") for cell in row] for row in rows]
        n_rows = len(rows)
        following = self.source.line()
        self.source.put_back(following)
        if self.has_end and not following and self.width > 1:
            self._drop_notes(rows, first)
        fitted = {number: self._fitted(row, number) for number, row in enumerate(rows, first)}
        return Chunk.of(fitted, self.width), n_rows

    def _drop_notes(self, rows: list[list[str]], first: int) -> None:
        """Remove the last lines of the file if they are words without a separator."""
        notes: list[tuple[int, list[str]]] = []
        while rows and len(rows[-1]) <= 1 and len(notes) < MOST_FOOTER_ROWS:
            text = "".join(rows[-1])
            is_cut_off = text and any(len(row) > 1 and row[0] == text for row in rows)
            if is_cut_off or is_number(text):
                break
            if "".join(row := rows.pop()).strip(SPACES):
                notes.append((first + len(rows), row))
        if notes:
            note_footer(len(notes), *notes[-1], self.source.name)

    def _fitted(self, row: list[str], number: int) -> list[str | None]:
        if len(row) != self.width:
            if not "".join(row).strip(SPACES):
                return [None] * self.width
            if len(row) < self.width or "".join(row[self.width :]).strip(SPACES):
                raise self._wrong_width(row, number)
            if len(row) != self.usual_width and not self.warned:
                self.warned = True
                notify(
                    f"Row {number:,} of {self.source.name} has more cells than the header, but the "
                    "extra ones are empty. Check that a stray separator has not shifted the rest."
                )
        return [cell or None for cell in row[: self.width]]

    def _wrong_width(self, row: list[str], number: int) -> DataError:
        mend = "Add the missing cells, even if empty"
        if len(row) > self.width:
            mend = f"Put quotes around any cell that holds {self.separator!r}, or add a heading"
        return DataError(
            f"Row {number:,} of {self.source.name} has {counted(len(row), 'cell')} where the table "
            f"has {self.width:,}. {mend}. If the cells are not separated by {self.separator!r}, "
            "pass --separator; if the header is further down, --skip-rows."
        )


def _malformed(source: Source, number: int, error: csv.Error, quote: str) -> DataError:
    if "field limit" in str(error):
        return DataError(
            f"Row {number:,} of {source.name} has a cell of over {MOST_CELL_BYTES:,} bytes, the "
            "most for one cell. Shorten it, or look for a quote that is not closed."
        )
    return DataError(
        f"Row {number:,} of {source.name} has a quote that is not closed at the end of its cell. "
        f"Put the whole cell in quotes, and write each quote inside it as {quote}{quote}."
    )
