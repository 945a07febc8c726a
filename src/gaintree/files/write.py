"""Writing results batch by batch, as CSV, TSV, Parquet or JSON Lines."""

import gzip
import io
import os
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

import polars as pl

from gaintree.atomic import StrPath, atomic_write
from gaintree.errors import GaintreeError, OptionError

_SEPARATORS = {".csv": ",", ".txt": ",", "": ",", ".tsv": "\t", ".tab": "\t"}
_JSON_SUFFIXES = (".jsonl", ".ndjson")
_FORMULA = r"^(?:\s*[=+\-@＝＋－＠]|[\t\r])"
_HARMLESS = r"^ *[+-](?:[$€£¥]?[.,]?[0-9][0-9.,' ]*(?:[eE][+-]?[0-9]+)?[%€]?)? *$"


def write_batches(
    frames: Iterable[pl.DataFrame], path: StrPath | None, inputs: Iterable[StrPath]
) -> None:
    """Write frames of one schema as one table, to standard output if `path` is None or "-".

    The suffix chooses the format. A file appears only when complete, and never replaces an input.
    """
    if path is None or os.fspath(path) == "-":
        _print(_as_text(frames, ".csv"))
        return
    name = Path(path).name.lower()
    suffix = Path(name.removesuffix(".gz")).suffix
    if suffix not in (*_SEPARATORS, *_JSON_SUFFIXES) and not name.endswith(".parquet"):
        raise OptionError(f"Cannot write {path}: end its name in .csv, .tsv, .parquet or .jsonl.")
    with atomic_write(path, inputs) as file:
        if suffix == ".parquet":
            _write_parquet(frames, file, Path(path).expanduser().parent)
        elif name.endswith(".gz"):
            with gzip.GzipFile("", "wb", compresslevel=3, fileobj=file, mtime=0) as packed:
                packed.writelines(_as_text(frames, suffix))
        else:
            file.writelines(_as_text(frames, suffix))


def table_bytes(frame: pl.DataFrame, suffix: str) -> bytes:
    """Return the content of a file that holds one small table."""
    if suffix != ".parquet":
        return b"".join(_as_text([frame], suffix))
    frame.write_parquet(content := io.BytesIO())
    return content.getvalue()


def _print(blocks: Iterable[bytes]) -> None:
    # An OSError is left to the command line, which must also stop Python flushing again at exit.
    sys.stdout.flush()
    for block in blocks:
        if hasattr(sys.stdout, "buffer"):
            sys.stdout.buffer.write(block)
        else:  # as in a notebook
            sys.stdout.write(block.decode())
    sys.stdout.flush()


def _as_text(frames: Iterable[pl.DataFrame], suffix: str) -> Iterator[bytes]:
    # Python does the writing, so that a full disk is an OSError like any other.
    for number, frame in enumerate(frames):
        block = io.BytesIO()
        for name, dtype in frame.schema.items():
            if dtype == pl.Binary or (dtype.is_nested() and suffix in _SEPARATORS):
                raise GaintreeError(
                    f"Column {name!r} holds {dtype} values, which this format cannot. "
                    "Write a .parquet file instead."
                )
        if suffix in _JSON_SUFFIXES:
            frame.write_ndjson(block)
        else:
            separator = _SEPARATORS[suffix]
            if number == 0:
                header = (
                    _formulas_escaped(pl.Series(frame.columns, dtype=pl.String))
                    .to_frame()
                    .transpose()
                )
                header.write_csv(block, include_header=False, separator=separator)
            cells = {
                str(at): _formulas_escaped(column.alias("")) for at, column in enumerate(frame)
            }
            pl.DataFrame(cells).write_csv(block, include_header=False, separator=separator)
        yield block.getvalue()


def _formulas_escaped(column: pl.Series) -> pl.Series:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    if column.dtype == pl.Duration:
        return column.dt.to_string("iso")
    if column.dtype not in (pl.String, pl.Categorical, pl.Enum):
        return column
    text = column.cast(pl.String)
    runs = text.str.contains(_FORMULA)
    if not runs.any():
        return text
    return ("'" + text).zip_with((runs & ~text.str.contains(_HARMLESS)).fill_null(False), text)


def _write_parquet(frames: Iterable[pl.DataFrame], file: BinaryIO, folder: Path) -> None:
    # Polars cannot append to a Parquet file, but it can stream many files into one. They go
    # beside the output because the system's temporary folder may be held in memory.
    with tempfile.TemporaryDirectory(prefix=".gaintree-", dir=folder) as scratch:
        parts = []
        for number, frame in enumerate(frames):
            block = io.BytesIO()
            frame.write_ipc(block, compression="lz4")
            parts.append(Path(scratch, str(number)).absolute())
            parts[-1].write_bytes(block.getbuffer())
        scans = [pl.scan_ipc(part, glob=False, hive_partitioning=False) for part in parts]
        table = pl.concat(scans, how="vertical_relaxed") if parts else pl.LazyFrame()
        try:
            table.sink_parquet(file)
        except pl.exceptions.PolarsError as error:
            raise OSError(str(error).partition("\n")[0].rpartition("error: ")[2]) from error
