"""Choosing the reader for a file, by its contents where they tell and otherwise by its name."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from gaintree.atomic import StrPath
from gaintree.data.selection import find_columns
from gaintree.errors import DataError, OptionError
from gaintree.files.csv import delimited
from gaintree.files.formats import arff, c45, jsonl, parquet, statistical, workbook
from gaintree.files.options import ReadOptions
from gaintree.files.raw_table import MOST_CELL_BYTES, Chunk, RawTable, column_names
from gaintree.files.source import Source, Span, explained, open_source

_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_ARFF_START = re.compile(r"(?:\s|%.*\n)*+@(?:relation|attribute)\s", re.IGNORECASE)
_JSON_START = re.compile(r'\s*(?:\[\s*)?\{\s*["}]')
_MARKUP_START = re.compile(r"\s*<(?:!doctype|html|\?xml|table)\b", re.IGNORECASE)


@contextmanager
def open_table(
    path: StrPath, options: ReadOptions, span: Span | None = None
) -> Iterator[tuple[Source, RawTable]]:
    """Open a file of any format. Unless it is a span, its chunks hold a row or raise an error."""
    if Path(path).suffix.lower() == ".names":
        path = c45.data_file(Path(path).expanduser())
    with open_source(path, options.encoding) as source:
        with explained(source.name, options.encoding):
            table = _table(source, options, span)
        if options.numeric:
            header = column_names(table.names, source.name)
            table.numeric = find_columns(header, options.numeric, "to read as numbers")
        table.chunks = _checked(table.chunks, source.name, not table.typed, may_be_empty=bool(span))
        yield source, table


def _table(source: Source, options: ReadOptions, span: Span | None) -> RawTable:
    if source.start.startswith(_WORKBOOK_STARTS):
        return workbook.read(source, options)
    if options.sheet is not None:
        raise OptionError(f"{source.name} is not a workbook, so it has no sheets. Omit --sheet.")
    if source.start.startswith(b"PAR1") and not source.start[:8].isalnum():
        return parquet.read(source, span)
    if source.suffix in statistical.SUFFIXES:
        return statistical.read(source)
    if source.start and source.suffix in (".parquet", ".xlsx"):
        raise DataError(
            f"{source.name} is not a {source.suffix} file, despite its name. "
            "Save it again, or give it the right ending."
        )
    opening = source.opening()
    if source.suffix == ".arff" or _ARFF_START.match(opening):
        return arff.read(source)
    if source.suffix in (".jsonl", ".ndjson", ".json") or _JSON_START.match(opening):
        return jsonl.read(source)
    if _MARKUP_START.match(opening):
        raise DataError(f"{source.name} is a web page or XML, not a table. Save the table as CSV.")
    return c45.read(source) or delimited.read(source, opening, options, span)


def _checked(
    chunks: Iterator[Chunk], source: str, check_size: bool, may_be_empty: bool
) -> Iterator[Chunk]:
    is_empty = True
    for chunk in chunks:
        if not chunk.cells.height:
            continue
        if check_size and chunk.cells.estimated_size() > MOST_CELL_BYTES:
            _check_cell_size(chunk, source)
        is_empty = False
        yield chunk
    if is_empty and not may_be_empty:
        raise DataError(f"{source} has no rows below its header. Check that it was saved in full.")


def _check_cell_size(chunk: Chunk, source: str) -> None:
    for position, cells in enumerate(chunk.cells, 1):
        # Only a column that is large in all can hold a large cell.
        if cells.dtype == pl.String and cells.estimated_size() > MOST_CELL_BYTES:
            rows = chunk.rows.filter(cells.str.len_bytes() > MOST_CELL_BYTES)
            if len(rows):
                raise DataError(
                    f"Row {rows[0]:,}, column {position} of {source} holds over "
                    f"{MOST_CELL_BYTES:,} bytes, the most for one cell. Shorten it, or look for "
                    "a quote that is not closed."
                )
