"""Reading a whole file as a typed table."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

import polars as pl

from gaintree.algorithms import Task
from gaintree.atomic import StrPath
from gaintree.data.reading import Reading
from gaintree.data.schema import Spelling
from gaintree.data.table import Table, as_table
from gaintree.data.variants import SPACES
from gaintree.errors import DataError, notify, suggestion
from gaintree.files.formats.dispatch import open_table
from gaintree.files.options import ReadOptions
from gaintree.files.raw_table import RawTable, column_names
from gaintree.files.source import Span
from gaintree.files.typing.infer import type_columns
from gaintree.files.typing.readings import readings_of
from gaintree.files.typing.text_column import Findings, TextColumn, blanked
from gaintree.files.typing.value_labels import labelled_unless_measured, with_value_labels
from gaintree.memory import require_memory

_TEXT_TYPES = (pl.String, pl.Categorical, pl.Enum)
_TEXT_BYTES = 8
"""The least that a cell of text takes beyond its characters."""


class FileTable(NamedTuple):
    """A typed table, and how each of its columns was read."""

    frame: pl.DataFrame
    readings: dict[str, Reading]
    coded: Collection[str] = ()
    """The columns that are categories, which a Polars frame cannot say of numbers."""

    def table(self) -> Table:
        return replace(as_table(self.frame), readings=self.readings, coded=self.coded)


class FileCells(NamedTuple):
    """The columns as the file has them; none if a span has no rows."""

    columns: list[TextColumn]
    findings: Findings

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def typed(
        self,
        used: Collection[str],
        categorical: Collection[str] = (),
        target: str | None = None,
        task: Task | None = None,
    ) -> FileTable:
        """Return the table with the `used` columns typed.

        The others stay plain text, so nothing in them causes an error or a notice.
        """
        if not self.columns:
            return FileTable(pl.DataFrame(), {})
        table, used = self.columns[0].table, set(used)
        to_type = [column for column in self.columns if column.name in used]
        spellings: dict[str, Spelling] = {}
        if table.typed:
            to_type = [
                with_value_labels(each)
                if each.name in categorical
                else labelled_unless_measured(each)
                for each in to_type
            ]
            as_numbers = [
                _as_digits(each)
                for each in to_type
                if each.name in table.numeric and not each.cells.dtype.is_numeric()
            ]
            numbers, spellings = type_columns(as_numbers, set(categorical), None)
            typed = (
                {each.name: each.cells for each in to_type} | _as_stored(to_type, table) | numbers
            )
        else:
            typed, spellings = type_columns(to_type, set(categorical), target, task)
        self.findings.report(self.names)
        as_text = {column.name: column.cells for column in self.columns}
        coded = {name for name in used if name in table.coded and name not in table.numeric}
        return FileTable(
            pl.DataFrame(as_text | typed), readings_of(to_type, typed, spellings), coded
        )


def read_table(
    path: StrPath,
    *,
    encoding: str = "utf-8",
    sheet: str | int | None = None,
    separator: str | None = None,
    header: bool = True,
    skip_rows: int | None = None,
    missing: str | Sequence[str] = (),
    decimal: Literal["point", "comma"] | None = None,
    date_order: Literal["day-first", "month-first"] | None = None,
    numeric: str | Sequence[str] = (),
    categorical: str | Collection[str] = (),
) -> pl.DataFrame:
    """Return a file as a typed Polars frame, read just as `fit` reads it.

    Parameters
    ----------
    path : str or path
        A CSV, TSV, Excel, Parquet, JSON Lines, ARFF, C4.5, SPSS, SAS or Stata file, which
        may be gzipped. "-" is standard input.
    encoding : str
        The text encoding, such as "gb18030" or "cp1252".
    sheet : str or int, optional
        A workbook's sheet, by name or counted from 1. By default, the first with a table.
    separator : str, optional
        The character between cells. By default it is found from the file.
    header : bool
        If false, the first row is data and the columns are named column_1, column_2 and so on.
    skip_rows : int, optional
        How many rows stand above the header. By default this is found from the file.
    missing : str or list of str
        The texts that mark a missing value, in place of NA, ? and the like.
    decimal : {"point", "comma"}, optional
        The decimal mark, needed only where the file leaves 1,250 in doubt.
    date_order : {"day-first", "month-first"}, optional
        Needed only where the file leaves 03/04/2026 in doubt.
    numeric : str or list of str
        Columns to read as numbers, even if they look like codes.
    categorical : str or list of str
        Columns to keep as written, even if they look like decimals or dates.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     file = pathlib.Path(folder, "rents.csv")
    ...     _ = file.write_text("zip;rent\\n02134;1.250,50\\n00731;NA\\n")
    ...     read_table(file).rows()
    [('02134', 1250.5), ('00731', None)]
    """
    options = ReadOptions(
        encoding=encoding,
        sheet=None if sheet is None else str(sheet),
        separator=separator,
        header=header,
        skip_rows=skip_rows,
        missing=missing,  # type: ignore[arg-type]  # ReadOptions makes it a tuple
        decimal=decimal,
        date_order=date_order,
        numeric=numeric,  # type: ignore[arg-type]
    )
    named = [categorical] if isinstance(categorical, str) else list(categorical)
    cells = read_cells(path, options)
    for name in named:
        if name not in cells.names:
            raise DataError(f"There is no column {name!r}. {suggestion(name, cells.names)}")
    return cells.typed(cells.names, categorical=named).frame


def read_cells(path: StrPath, options: ReadOptions, span: Span | None = None) -> FileCells:
    """Read a whole file, or a span of it, without typing its columns."""
    findings = Findings()
    chunks, n_rows, n_bytes = [], 0, 0.0
    with open_table(path, options, span) as (source, table):
        column_names(table.names, source.name)  # a bad header is refused before a long read
        for chunk in table.chunks:
            chunks.append(chunk)
            n_rows += chunk.cells.height
            n_bytes += chunk.cells.estimated_size() + _TEXT_BYTES * _n_texts(chunk.cells)
            share = n_rows / table.n_rows if table.n_rows else source.progress()
            if share and not span:
                require_memory(n_bytes / share - n_bytes, f"Reading {source.name}")
    if not chunks:
        return FileCells([], findings)
    same_width = chunks[0].cells.width == chunks[-1].cells.width
    cells = pl.concat(
        [chunk.cells for chunk in chunks], how="vertical" if same_width else "diagonal"
    )
    rows = pl.concat([chunk.rows for chunk in chunks])
    columns = [
        TextColumn(name, position, cells.to_series(position), rows, table, options, findings)
        for name, position in _positions(cells, table, source.name).items()
    ]
    return FileCells(columns, findings)


def _n_texts(cells: pl.DataFrame) -> int:
    return cells.height * cells.dtypes.count(pl.String())


def _positions(cells: pl.DataFrame, table: RawTable, source: str) -> dict[str, int]:
    """Return where each column is, leaving out those that have neither heading nor content."""
    kept = [
        position
        for position, heading in enumerate(table.names)
        if heading or table.typed or _has_content(cells.to_series(position))
    ]
    if table.headless:  # positions stand for names, so only a trailing separator is forgiven
        kept = list(range(max(kept, default=0) + 1))
    names = column_names(table.names, source)
    return {names[position]: position for position in kept}


def _has_content(cells: pl.Series) -> bool:
    return bool((cells[0] or "").strip(SPACES) or (cells.str.strip_chars(SPACES) != "").any())


def _as_stored(columns: Sequence[TextColumn], table: RawTable) -> dict[str, pl.Series]:
    """Return typed columns unchanged, but for the markers that the user named and any order."""
    typed = {column.name: _unmarked(column) for column in columns if column.options.missing}
    for column in columns:
        if column.name in table.declared and not column.cells.dtype.is_numeric():
            text = typed.get(column.name, column.cells).cast(pl.String)
            levels = list(map(str, table.declared[column.name].categories))
            if set(text.drop_nulls().unique()) <= set(levels):
                typed[column.name] = text.cast(pl.Enum(levels))
            else:
                notify(
                    f"The order of the categories in {column.name!r} cannot be read from this "
                    "file, so it is not used. Install pyarrow, or give it with --ordered."
                )
    return typed


def _as_digits(column: TextColumn) -> TextColumn:
    """Return a typed column as the text from which to read its numbers."""
    if column.cells.dtype not in _TEXT_TYPES:
        raise DataError(
            f"Column {column.name!r} holds {column.cells.dtype} values, which are not numbers. "
            "Leave it out of --numeric."
        )
    return replace(column, cells=column.cells.cast(pl.String))


def _unmarked(column: TextColumn) -> pl.Series:
    values = column.cells
    if values.dtype.is_numeric():
        return column.without_marked_numbers(values)
    if values.dtype in _TEXT_TYPES:
        return blanked(values, replace(column, cells=values.cast(pl.String)).tidy().is_null())
    return values
