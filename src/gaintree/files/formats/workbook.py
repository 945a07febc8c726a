"""Excel and OpenDocument workbooks, read as text so that they are typed as CSV files are."""

from typing import TYPE_CHECKING, Literal

import polars as pl

from gaintree.data.variants import folded
from gaintree.errors import DataError, listed, notify, suggestion
from gaintree.files.formats.sheet_errors import error_cells
from gaintree.files.layout import OPENING_ROWS, data_rows, find_layout
from gaintree.files.options import ReadOptions
from gaintree.files.raw_table import Chunk, RawTable
from gaintree.files.source import Source
from gaintree.files.typing.numbers import MAYBE_THOUSANDS

if TYPE_CHECKING:
    from fastexcel import ExcelReader, ExcelSheet


def read(source: Source, options: ReadOptions) -> RawTable:
    """Open the chosen sheet, or else the first that holds a table."""
    import fastexcel

    content = source.stream.read()
    try:
        book = fastexcel.read_excel(content)
        sheet = _named(book, options.sheet, source) if options.sheet else _first_table(book, source)
        cells = _cells(book, sheet, error_cells(content, sheet.name))
    except fastexcel.FastExcelError:
        raise DataError(
            f"{source.name} cannot be opened as a workbook. If it has a password or is damaged, "
            "save it again; if it is a zip archive, unpack it."
        ) from None
    place = f"{source.name}, sheet {sheet.name!r}"
    opening = cells.head((options.skip_rows or 0) + OPENING_ROWS).fill_null("").rows()
    headings, n_above = find_layout(opening, options, place)
    body = Chunk.starting_at(n_above + 1, cells.slice(n_above))
    return RawTable(
        headings or [""] * cells.width,
        data_rows(iter([body]), headings, place),
        native_numbers=_native_positions(book, sheet.name, cells),
        headless=not options.header,
    )


def _load(
    book: "ExcelReader", name: str, dtype: Literal["string", "float", "boolean"]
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


def _cells(
    book: "ExcelReader", sheet: "ExcelSheet", errors: dict[int, dict[int, str]]
) -> pl.DataFrame:
    """Return a sheet as text, with its errors and every digit of its numbers."""
    texts, numbers = sheet.to_polars(), _load(book, sheet.name, "float").to_polars()
    columns = []
    for at, (text, number) in enumerate(zip(texts, numbers, strict=True)):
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
