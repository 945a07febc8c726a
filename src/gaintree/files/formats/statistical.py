"""SPSS, SAS and Stata files, which pyreadstat reads."""

import io
from importlib.util import find_spec

import polars as pl

from gaintree.errors import DataError
from gaintree.files.raw_table import EVERY_COLUMN, Chunk, RawTable
from gaintree.files.source import Source
from gaintree.files.typing.numbers import are_whole

_FORMATS = {
    ".sav": ("SPSS", "read_sav"),
    ".zsav": ("SPSS", "read_sav"),
    ".por": ("SPSS", "read_por"),
    ".dta": ("Stata", "read_dta"),
    ".sas7bdat": ("SAS", "read_sas7bdat"),
    ".xpt": ("SAS", "read_xport"),
}
SUFFIXES = tuple(_FORMATS)


def read(source: Source) -> RawTable:
    """Open a file whose name has one of `SUFFIXES`."""
    program, reader = _FORMATS[source.suffix]
    if not find_spec("pyreadstat"):
        raise DataError(
            f"Reading {program} files such as {source.name} needs an extra package. "
            "Run: pip install 'gaintree[readstat]', or save the table as CSV."
        )
    import pyreadstat

    file = source.path_or_bytes()
    # These files name their own encoding, which only the user's choice overrides.
    is_overridden = source.encoding != "utf-8" and source.suffix != ".por"
    try:
        frame, about = getattr(pyreadstat, reader)(
            io.BytesIO(file) if isinstance(file, bytes) else file,
            output_format="polars",
            **({"encoding": source.encoding} if is_overridden else {}),
        )
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise DataError(
            f"{source.name} cannot be read as {program} data ({error}). Check that it was copied "
            "in full. If its text is in an old encoding, name that with --encoding."
        ) from None
    stored = about.readstat_variable_types
    cells = pl.DataFrame([_as_meant(column, stored[column.name]) for column in frame])
    return RawTable(
        frame.columns,
        iter([Chunk.starting_at(1, cells)]),
        typed=True,
        marks_missing=True,
        native_numbers=EVERY_COLUMN,
        value_labels=about.variable_value_labels,
    )


def _as_meant(column: pl.Series, stored: str) -> pl.Series:
    """Undo what these formats lack: a missing text, and in SPSS and SAS any integer type."""
    if column.dtype == pl.String:
        return column.replace("", None)
    if column.dtype != pl.Float64:
        return column
    if are_whole(column) and (column.abs() < 2**53).all():
        return column.cast(pl.Int64)
    return column.cast(pl.Float32) if stored == "float" else column
