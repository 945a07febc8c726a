"""Parquet files, whose columns keep their types."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path

import polars as pl

from gaintree.data.schema import Feature
from gaintree.errors import DataError
from gaintree.files.raw_table import EVERY_COLUMN, Chunk, RawTable
from gaintree.files.source import Source, Span

_CELLS_PER_CHUNK = 4_000_000
# pandas and Dask store a frame's index as a last column, where the target is expected.
_UNNAMED_INDEXES = ("__index_level_", "__null_dask_index__")


def read(source: Source, span: Span | None = None) -> RawTable:
    """Open a Parquet file."""
    file = source.path_or_bytes()
    with _explained(source):
        scan = _scan(file)
        schema = scan.collect_schema()
        stored, metadata = schema.names(), pl.read_parquet_metadata(file)
        if retyped := _int96_columns(file, schema):
            scan = _scan(file, {**schema, **retyped})
        n_rows = scan.select(pl.len()).collect().item()
        categoricals = _categoricals(metadata)
        ordered = [name for name, is_ordered in categoricals.items() if is_ordered]
        levels = _levels(file, ordered) if ordered and find_spec("pyarrow") else {}
    kept = [at for at, name in enumerate(stored) if not name.startswith(_UNNAMED_INDEXES)]
    indexes = _index_columns(metadata)
    kept.sort(key=lambda at: stored[at] not in indexes)
    return RawTable(
        [stored[at] for at in kept],
        _chunks(scan.select(pl.nth(kept)), len(kept), source, span),
        declared={name: Feature(name, "ordered", levels.get(name, ())) for name in ordered},
        coded=categoricals.keys() - ordered,
        typed=True,
        marks_missing=True,
        native_numbers=EVERY_COLUMN,
        n_rows=n_rows,
    )


def _scan(file: Path | bytes, schema: dict[str, pl.DataType] | None = None) -> pl.LazyFrame:
    return pl.scan_parquet(file, glob=False, hive_partitioning=False, schema=schema)


def _int96_columns(file: Path | bytes, schema: pl.Schema) -> dict[str, pl.DataType]:
    """Return microseconds as the type of Spark's timestamps, since nanoseconds end in 2262."""
    retyped: dict[str, pl.DataType] = {}
    for at, (name, dtype) in enumerate(schema.items()):
        if isinstance(dtype, pl.Datetime) and dtype.time_unit == "ns":
            coarser: dict[str, pl.DataType] = {name: pl.Datetime("us", dtype.time_zone)}
            # Polars does not show how a column is stored, but lets only INT96 change its unit.
            with suppress(pl.exceptions.SchemaError):
                _scan(file, {**schema, **coarser}).select(pl.nth(at)).head(1).collect()
                retyped |= coarser
    return retyped


def _index_columns(metadata: dict[str, str]) -> list[object]:
    try:
        return list(json.loads(metadata["pandas"])["index_columns"])
    except (KeyError, TypeError, ValueError):
        return []


def _categoricals(metadata: dict[str, str]) -> dict[str, bool]:
    """Return the columns that pandas held as categories, and whether each is ordered."""
    try:
        return {
            each["field_name"]: each["metadata"]["ordered"]
            for each in json.loads(metadata["pandas"])["columns"]
            if "ordered" in (each["metadata"] or {})
        }
    except (KeyError, TypeError, ValueError):
        return {}


def _levels(file: Path | bytes, names: list[str]) -> dict[str, tuple[str, ...]]:
    """Return the order of text categories, which PyArrow can read and Polars cannot."""
    from pyarrow import BufferReader, parquet

    with parquet.ParquetFile(BufferReader(file) if isinstance(file, bytes) else file) as opened:
        first = next(opened.iter_batches(1, columns=names), None)
    columns = {name: first[name] for name in names} if first else {}
    return {
        name: tuple(column.dictionary.to_pylist())
        for name, column in columns.items()
        if hasattr(column, "dictionary")
    }


def _chunks(scan: pl.LazyFrame, width: int, source: Source, span: Span | None) -> Iterator[Chunk]:
    number = 1
    with _explained(source):
        if span:
            cells = scan.slice(span.start, span.stop - span.start).collect()
            yield Chunk.starting_at(span.first_row, cells)
            return
        for cells in scan.collect_batches(chunk_size=_CELLS_PER_CHUNK // max(width, 16)):
            yield Chunk.starting_at(number, cells)
            number += cells.height


@contextmanager
def _explained(source: Source) -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        reason = str(error).partition("\n")[0]
        raise DataError(
            f"{source.name} cannot be read as Parquet ({reason}). Check that it was copied in full."
        ) from None
