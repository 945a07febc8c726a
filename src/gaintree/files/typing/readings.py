"""Gathering, once a file's columns are typed, what a model must remember of each."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import polars as pl

from gaintree.data.reading import Reading
from gaintree.data.schema import Spelling
from gaintree.files.typing.dates import POSIX_FIRST_YEAR, is_moment, read_moments
from gaintree.files.typing.numbers import is_number, read_numbers
from gaintree.files.typing.text_column import Findings, TextColumn


def readings_of(
    columns: Sequence[TextColumn], typed: Mapping[str, pl.Series], spellings: Mapping[str, Spelling]
) -> dict[str, Reading]:
    """Return how each column was read."""
    readings = {}
    for column in columns:
        reading = replace(column.reading, spelling=spellings.get(column.name))
        markers = [marker for marker in column.options.missing if marker]
        dtype = typed.get(column.name, column.cells).dtype
        plain = [_plain(marker, column, dtype, reading) for marker in markers]
        readings[column.name] = replace(reading, markers=tuple(dict.fromkeys(markers + plain)))
    return readings


def _plain(marker: str, column: TextColumn, dtype: pl.DataType, reading: Reading) -> str:
    """Return a marker such as 31/12/9999 or -9,9 as a typed table would print it."""
    alone = replace(
        column,
        cells=pl.Series([marker]),
        rows=pl.Series([0]),
        options=replace(column.options, missing=()),
        findings=Findings(),
    )
    if dtype.is_temporal() and is_moment(marker):
        both = read_moments(alone, None, reading.first_year or POSIX_FIRST_YEAR)
    elif dtype.is_numeric() and is_number(marker):
        both = read_numbers(alone, reading.spelling)
    else:
        return marker
    value = (both.second if reading.spelling == both.spellings[1] else both.either)[0]
    return marker if value is None else str(value).removesuffix(".0")
