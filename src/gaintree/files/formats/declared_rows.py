"""The comma-separated rows of ARFF and C4.5 files, whose columns are declared beforehand."""

from collections.abc import Callable, Iterator

import polars as pl

from gaintree.errors import DataError, counted
from gaintree.files.csv.fast_path import read_regular
from gaintree.files.raw_table import Chunk
from gaintree.files.source import Source

Splitter = Callable[[str], list[str | None]]
"""Turns a line into its cells, of which a comment or an empty line has none."""


def declared_rows(
    source: Source, number: int, width: int, split: Splitter, special: list[str], n_added: int = 0
) -> Iterator[Chunk]:
    """Yield the rows from line `number` on. Only blocks with `special` text need `split`.

    Of the `width` cells that `split` returns, `n_added` are not among the declared columns.
    """
    while text := source.block():
        text = text.removesuffix("\n") + "\n"
        is_plain = not any(mark in text for mark in [*special, '"', "\n\n"]) and text[0] != "\n"
        cells = read_regular(text, ",", width) if is_plain else None
        if cells is not None:
            yield Chunk.starting_at(
                number, cells.select(pl.all().str.strip_chars().replace("?", None))
            )
        else:
            rows = {
                at: row for at, line in enumerate(text.split("\n"), number) if (row := split(line))
            }
            for at, row in rows.items():
                if len(row) != width:
                    found = counted(len(row) - n_added, "value")
                    raise DataError(
                        f"Line {at:,} of {source.name} has {found} where "
                        f"{width - n_added:,} are declared. Correct it, "
                        "writing ? for a missing value."
                    )
            yield Chunk.of(rows, width)
        number += text.count("\n")
