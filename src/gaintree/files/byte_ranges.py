"""Cutting a large file into stretches that can be read apart."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gaintree.errors import DataError
from gaintree.files.formats.dispatch import open_table
from gaintree.files.options import ReadOptions
from gaintree.files.source import Span

_BYTES_PER_CELL = 4
_LEAST_LAST_SPAN = 2_000
"""So that any totals or notes below the table lie in one span."""
_NEWLINE = ord("\n")


class Outline(NamedTuple):
    """What a file is, short of its rows."""

    separator: str | None
    """None for Parquet."""
    headings: list[str]
    spans: list[Span]


def outline(path: Path, options: ReadOptions, most_cells: int) -> Outline:
    """Return the outline of a Parquet or delimited file, in spans of about `most_cells`."""
    with open_table(path, options) as (source, table):
        width, spans = len(table.names), list[Span]()
        if table.typed and table.n_rows is not None:
            step = max(most_cells // max(width, 8), 1)
            spans += (
                Span(start, start + step, start + 1) for start in range(0, table.n_rows, step)
            )
        elif table.separator is None:
            raise DataError(f"A cluster reads Parquet and CSV files, and {path} is neither.")
        elif width > 1 and not source.is_gzip and b"a\n".decode(source.encoding, "ignore") == "a\n":
            spans += _lines(
                path,
                most_cells * _BYTES_PER_CELL,
                table.separator.encode(source.encoding.removesuffix("-sig")),
                table.quote.encode(),
            )
        else:
            spans.append(Span(0, 0, 1))
    return Outline(table.separator, table.names, spans)


def _lines(path: Path, size: int, separator: bytes, quote: bytes) -> Iterator[Span]:
    """Yield spans of whole rows."""
    start, row, length = 0, 1, path.stat().st_size
    with path.open("rb") as file:
        while length - start > size + _LEAST_LAST_SPAN:
            file.seek(start)
            if not len(ends := _row_ends(b"\n" + file.read(size), separator, quote)[1:]):
                break
            yield Span(start, start + int(ends[-1]), row, is_last=False)
            start, row = start + int(ends[-1]), row + len(ends)
    yield Span(start, length, row)


def _row_ends(block: bytes, separator: bytes, quote: bytes) -> NDArray[np.intp]:
    """Return where the line breaks are that lie outside quoted cells."""
    codes = np.frombuffer(block, np.uint8)
    breaks, quotes = np.flatnonzero(codes == _NEWLINE), np.flatnonzero(codes == ord(quote))
    if not np.isin(codes[quotes[::2] - 1], [_NEWLINE, ord(quote), separator[-1]]).all():
        # Some quote stands within a cell, as in 5" pipe, and opens nothing.
        cell = rb'(?:\n|%s) *("(?:[^"]++|"")*+"?)'.replace(b'"', quote) % re.escape(separator)
        quotes = np.array([found.span(1) for found in re.finditer(cell, block)], int).ravel()
    return breaks.compress(quotes.searchsorted(breaks, "right") % 2 == 0)
