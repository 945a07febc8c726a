"""Excel and OpenDocument workbooks, read as text so that they are typed as CSV files are."""

from datetime import timedelta
from typing import TYPE_CHECKING, Literal

import polars as pl

from gaintree.data.schema import Feature
from gaintree.data.variants import folded
from gaintree.errors import DataError, listed, notify, suggestion
from gaintree.files.formats.sheet_xml import error_cells, merged_rows, sheet_xml
from gaintree.files.layout import OPENING_ROWS, data_rows, find_layout
from gaintree.files.options import ReadOptions
from gaintree.files.raw_table import Chunk, RawTable, column_names
from gaintree.files.source import Source
from gaintree.files.typing.numbers import MAYBE_THOUSANDS

if TYPE_CHECKING:
    from fastexcel import ExcelReader, ExcelSheet

_NEAR_DAY_ZERO = r"^(?:1899|190[034])-..-.. "
_DAY, _LONGEST_DURATION = timedelta(days=1), timedelta(days=366)


def read(source: Source, options: ReadOptions) -> RawTable:
    """Open the chosen sheet, or else the first that holds a table."""
    import fastexcel

    content = source.stream.read()
    try:
        book = fastexcel.read_excel(content)
        sheet = _named(book, options.sheet, source) if options.sheet else _first_table(book, source)
        xml = sheet_xml(content, sheet.name)
        texts = sheet.to_polars()
        lengths = _lengths_of_time(book, sheet.name, texts)
        cells = _cells(book, sheet.name, texts, error_cells(xml), lengths)
    except fastexcel.FastExcelError:
        raise DataError(
            f"{source.name} cannot be opened as a workbook. If it has a password or is damaged, "
            "save it again; if it is a zip archive, unpack it."
        ) from None
    place = f"{source.name}, sheet {sheet.name!r}"
    opening = cells.head((options.skip_rows or 0) + OPENING_ROWS).fill_null("").rows()
    headings, n_above = find_layout(opening, options, place)
    merged = [(at, rows) for at, rows in merged_rows(xml) if rows.start >= n_above]
    body = Chunk.starting_at(n_above + 1, _unmerged(cells, merged).slice(n_above))
    names = headings or [""] * cells.width
    durations = [
        column_names(names, source.name)[at]
        for at, length in lengths.items()
        if not length.is_between(timedelta(0), _DAY, closed="left").all()
    ]
    return RawTable(
        names,
        data_rows(iter([body]), headings, place),
        declared={name: Feature(name, "duration") for name in durations},
        native_numbers=_native_positions(book, sheet.name, cells),
        headless=not options.header,
    )


def _load(
    book: "ExcelReader", name: str, dtype: Literal["string", "float", "boolean", "duration"]
) -> "ExcelSheet":
    return book.load_sheet(name, header_row=None, skip_rows=0, dtypes=dtype)


def _named(book: "ExcelReader", wanted: str, source: Source) -> "ExcelSheet":
    names = book.sheet_names
    by_alias = {str(number): name for number, name in enumerate(names, 1)}
    by_alias |= {folded(name): name for name in names}
    if name := wanted if wanted in names else by_alias.get(folded(wanted)):
        return _load(book, name, "string")
    raise DataError(f"{source.name} has no sheet {wanted!r}. {suggestion(wanted, names, 'sheets')}")


def _first_table(book: "ExcelReader", source: Source) -> "ExcelSheet":
    sheets = [_load(book, name, "string") for name in book.sheet_names]
    shown = [sheet for sheet in sheets if sheet.visible == "visible" and sheet.height]
    if not shown:
        raise DataError(f"{source.name} is empty. Check that it was saved in full.")
    first, *others = [sheet for sheet in shown if sheet.width > 1 < sheet.height] or shown
    if others:
        notify(
            f"Read sheet {first.name!r} of {source.name}. "
            f"Pass --sheet for another: {listed(sheet.name for sheet in others)}."
        )
    return first


def _lengths_of_time(book: "ExcelReader", name: str, texts: pl.DataFrame) -> dict[int, pl.Series]:
    """Return the columns of times or durations, which a sheet stores as dates near its day zero."""
    suspects = [at for at, text in enumerate(texts) if text.str.contains(_NEAR_DAY_ZERO).any()]
    if not suspects:
        return {}
    lengths = _load(book, name, "duration").to_polars()
    return {
        at: length
        for at in suspects
        if (length := lengths.to_series(at)).count() and (length.abs() < _LONGEST_DURATION).all()
    }


def _clock_text(length: timedelta) -> str:
    hours, rest = divmod(abs(length), timedelta(hours=1))
    sign = "-" if length < timedelta(0) else ""
    return f"{sign}{hours:02}{str(rest).removeprefix('0')}"


def _unmerged(cells: pl.DataFrame, merged: list[tuple[int, range]]) -> pl.DataFrame:
    """Repeat the value of a merged cell in each of its rows that holds anything else."""
    if not merged:
        return cells
    is_used = cells.select(pl.any_horizontal(pl.all().is_not_null())).to_series().to_list()
    origins: dict[int, list[int]] = {}
    for at, rows in merged:
        if at not in origins:
            origins[at] = list(range(cells.height))
        for row in range(rows.start, min(rows.stop, cells.height)):
            if is_used[row]:
                origins[at][row] = rows.start
    return pl.DataFrame(
        [column.gather(origins[at]) if at in origins else column for at, column in enumerate(cells)]
    )


def _cells(
    book: "ExcelReader",
    name: str,
    texts: pl.DataFrame,
    errors: dict[int, dict[int, str]],
    lengths: dict[int, pl.Series],
) -> pl.DataFrame:
    """Return a sheet as text, with its errors and every digit of its numbers."""
    numbers = _load(book, name, "float").to_polars()
    columns = []
    for at, (text, number) in enumerate(zip(texts, numbers, strict=True)):
        if at in lengths:
            clocks = lengths[at].map_elements(_clock_text, pl.String)
            text = text.zip_with(clocks.is_null(), clocks)
        if found := {row: error for row, error in errors.get(at, {}).items() if row < len(text)}:
            text.scatter(list(found), list(found.values()))
        # As text, fastexcel rounds a number to nine decimals.
        rounded = (text.cast(pl.Float64, strict=False) != number).fill_null(False)
        exact = number.cast(pl.String).zip_with(rounded, text) if rounded.any() else text
        # A time of day comes with Excel's day zero, and a date with midnight.
        columns.append(
            exact.str.replace(r"^(?:1899-12-3[01] (.+)|(\d{4}-..-..) 00:00:00)$", "$1$2")
        )
    return pl.DataFrame(columns)


def _native_positions(book: "ExcelReader", name: str, cells: pl.DataFrame) -> set[int]:
    """Return the columns in which nothing like 1.250 was typed as text."""
    doubtful = cells.select(pl.all().str.contains(MAYBE_THOUSANDS))
    if not any(column.any() for column in doubtful):
        return set(range(cells.width))
    numbers = _load(book, name, "boolean").to_polars()  # only text has no truth value
    pairs = enumerate(zip(doubtful, numbers, strict=True))
    return {at for at, (is_doubtful, number) in pairs if not (is_doubtful & number.is_null()).any()}
