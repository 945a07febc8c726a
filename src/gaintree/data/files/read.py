"""Reading a whole file as a typed table."""

import re
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from gaintree.atomic import StrPath
from gaintree.data.declared import declared_categorical
from gaintree.data.files.options import ReadOptions
from gaintree.data.schema import Spelling

_CELL = re.compile(r"""\s*('(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|[^,]*?)\s*(?:,|$)""")


class FileTable(NamedTuple):
    frame: pl.DataFrame
    spellings: dict[str, Spelling]


def read_table(path: StrPath, *, categorical: Collection[str] = (), **options: Any) -> pl.DataFrame:
    return read_file(path, ReadOptions(**options), categorical=categorical).frame


def read_file(
    path: StrPath,
    options: ReadOptions,
    *,
    categorical: Collection[str] = (),
    wanted: Callable[[list[str]], Collection[str]] | None = None,
) -> FileTable:
    file = Path(path)
    if file.suffix == ".parquet":
        return FileTable(pl.read_parquet(file), {})
    if file.suffix == ".arff":
        return FileTable(_read_arff(file.read_text(options.encoding)), {})
    text = file.read_text(options.encoding)
    separator = max(",;\t", key=text.partition("\n")[0].count)
    frame = pl.read_csv(
        text.encode(), separator=separator, null_values=["NA", " "], infer_schema_length=None
    )
    return FileTable(frame, {})


def _unquoted(cell: str) -> str:
    return re.sub(r"\\(.)", r"\1", cell[1:-1]) if cell[:1] in "'\"" else cell


def _read_arff(text: str) -> pl.DataFrame:
    head, body = re.split(r"(?im)^@data\b.*", text, maxsplit=1)
    found = re.findall(r"""(?im)^\s*@attribute\s+('[^']*'|"[^"]*"|[^\s{]+)\s*(.*)""", head)
    rows = [_CELL.findall(line) for line in body.splitlines() if line.strip()[:1] not in "%"]
    columns = []
    for at, (name, kind) in enumerate(found):
        cells = [None if row[at] == "?" else _unquoted(row[at]) for row in rows]
        dtype: pl.DataType = pl.Float64()
        if kind.startswith("{"):
            values = _CELL.findall(kind[1 : kind.rindex("}")])
            dtype = declared_categorical([_unquoted(value) for value in values if value])
        columns.append(pl.Series(_unquoted(name), cells, pl.String).cast(dtype))
    return pl.DataFrame(columns)
