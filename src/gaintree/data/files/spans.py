"""Cutting a large file into stretches that can be read apart."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gaintree.data.files.delimited import MOST_LINES_TO_CLOSE_A_QUOTE
from gaintree.data.files.formats import open_table
from gaintree.data.files.options import ReadOptions
from gaintree.data.files.source import Span
from gaintree.errors import DataError

_BYTES_PER_CELL = 4
_QUOTE, _NEWLINE = b'"\n'


class Outline(NamedTuple):
    """What a file is, short of its rows."""

    is_text: bool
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
            spans += _lines(path, most_cells * _BYTES_PER_CELL)
        else:
            spans.append(Span(0, 0, 1))
    return Outline(not table.typed, table.names, spans)


def _lines(path: Path, size: int) -> Iterator[Span]:
    """Yield spans of whole rows, which a line break inside quotes does not end."""
    start, row = 0, 1
    with path.open("rb") as file:
        while block := file.read(size) + file.readline():
            is_open, n_lines = block.count(b'"') % 2, 0
            while is_open and n_lines < MOST_LINES_TO_CLOSE_A_QUOTE:
                block += (line := file.readline())
                is_open, n_lines = line.count(b'"') % 2 == 0, n_lines + 1
            yield Span(start, start + len(block), row)
            start, row = start + len(block), row + _count_rows(block)


def _count_rows(block: bytes) -> int:
    if b'"' not in block:
        return block.count(b"\n")
    codes = np.frombuffer(block, np.uint8)
    is_quoted = np.logical_xor.accumulate(codes == _QUOTE)
    return int(np.count_nonzero((codes == _NEWLINE) & ~is_quoted))
