"""What every format's reader returns: named columns that arrive in chunks, not yet typed."""

from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import polars as pl

from gaintree.data.schema import Feature
from gaintree.errors import DataError, counted

MOST_COLUMNS = 100_000
MOST_CELL_BYTES = 1_000_000
EVERY_COLUMN = range(MOST_COLUMNS)


class Chunk(NamedTuple):
    """Consecutive rows, and each one's number in the file.

    Columns are named by position, because Polars reads a name such as ^a$ as a pattern.
    """

    cells: pl.DataFrame
    rows: pl.Series

    @classmethod
    def starting_at(cls, first_row: int, cells: pl.DataFrame) -> "Chunk":
        """Return a chunk of rows that follow one another in the file."""
        cells.columns = list(text_schema(cells.width))
        return cls(cells, pl.int_range(first_row, first_row + cells.height, eager=True))

    @classmethod
    def of(cls, records: dict[int, list[str | None]], width: int) -> "Chunk":
        """Return a chunk from records of `width` cells, keyed by row number."""
        cells = pl.DataFrame(list(records.values()), text_schema(width), orient="row")
        return cls(cells, pl.Series(list(records), dtype=pl.Int64))

    def where(self, mask: pl.Series) -> "Chunk":
        """Return the rows for which `mask` is true."""
        return Chunk(self.cells.filter(mask), self.rows.filter(mask))


@dataclass
class RawTable:
    """An open table. `names` holds "" for a column without a heading."""

    names: list[str]
    chunks: Iterator[Chunk]
    declared: dict[str, Feature] = field(default_factory=dict)
    """What the file says about its columns, as ARFF does."""
    typed: bool = False
    """The columns have their final types already, as in Parquet."""
    marks_missing: bool = False
    """The format has its own missing value, so that NA and the like are ordinary text."""
    has_null: bool = False
    """The format tells a missing value from empty text."""
    native_numbers: Container[int] = ()
    """Positions at which the format wrote the numbers, so that 1.250 has no thousands point."""
    quotes_text: bool = False
    """Decimals at any other position were written as text on purpose, as in JSON."""
    coded: Container[str] = ()
    """The columns of a typed table whose values are categories, even if they are numbers."""
    headless: bool = False
    separator: str | None = None
    quote: str = '"'
    n_rows: int | None = None
    weight: str | None = None
    """The column that the file declares to hold its rows' weights."""
    value_labels: Mapping[str, Mapping[Any, str]] = field(default_factory=dict)
    """By column, the words for its codes, as in SPSS."""
    implied_categories: Sequence[str] = ()
    """Values that a column of declared categories may hold without declaring them."""
    numeric: Container[str] = ()
    """The columns that the user asked to read as numbers."""
    first_row: int = 0
    """The number of the row where the data start, if that row may be empty."""
    n_empty_at_end: Callable[[], int] = int
    """Counts, once all chunks are read, the rows of empty cells that follow the last."""


def text_schema(width: int) -> dict[str, pl.DataType]:
    """Return the schema of a chunk of text."""
    return dict.fromkeys(map(str, range(width)), pl.String())


def check_width(width: int, source: str) -> None:
    """Refuse a table past the limit on columns."""
    if width > MOST_COLUMNS:
        raise DataError(
            f"{source} has {counted(width, 'column')}; gaintree reads at most {MOST_COLUMNS:,}. "
            "Check that the table has one case per row."
        )


def column_names(headings: Sequence[str], source: str) -> list[str]:
    """Return the headings with blank ones named by position, refusing any that repeats."""
    check_width(len(headings), source)
    positions: dict[str, int] = {}
    for position, heading in enumerate(headings, 1):
        if heading and positions.setdefault(heading, position) != position:
            raise DataError(
                f"Columns {positions[heading]} and {position} of {source} are both named "
                f"{heading!r}. Rename one, or pass --no-header if that row is data."
            )
    names = []
    for position, heading in enumerate(headings, 1):
        name = heading or f"column_{position}"
        while not heading and name in positions:
            name += "0"
        positions[name] = position
        names.append(name)
    return names
