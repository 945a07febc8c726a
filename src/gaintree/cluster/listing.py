"""The files that a path, a folder or a pattern stands for."""

import glob
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from gaintree.atomic import StrPath
from gaintree.errors import DataError, GaintreeError, listed, notify

_TABLE_FILE = re.compile(r".*\.(parquet|parq|pq|csv|tsv|part)(\.gz)?", re.IGNORECASE)


def table_files(source: StrPath) -> list[Path]:
    """Return each file once, in natural order."""
    given = _absolute(source)
    if given.is_file():
        return [given]
    found = [given] if given.is_dir() else map(Path, glob.glob(str(given), recursive=True))  # noqa: PTH207
    matches = [path for path in found if not any(map(_is_hidden, {*path.parts} - {*given.parts}))]
    files = [path for path in matches if not path.is_dir()]
    for folder in filter(Path.is_dir, matches):
        inside = list(_files_in(folder))
        files += (path for path in inside if _TABLE_FILE.fullmatch(path.name))
        _notify_of_the_rest(folder, inside)
    if not files:
        way_out = "Check the path"
        if "://" in os.fspath(source):
            way_out = "Only local files are read; in Python, give a Dask DataFrame for others"
        raise DataError(f"There is no Parquet or CSV file at {source}. {way_out}.")
    for path in files:
        if not path.exists():
            raise DataError(f"{path} is a link that leads nowhere. Mend it, or move it away.")
    return sorted({path.resolve(): path for path in files}.values(), key=_natural_key)


def check_outside(output: StrPath, source: StrPath) -> None:
    """Refuse an output that would become part of the table."""
    path, given = _absolute(output), _absolute(source)
    is_inside = given.is_dir() and given.resolve() in path.resolve().parents
    if (is_inside or path.match(str(given))) and _TABLE_FILE.fullmatch(path.name):
        raise GaintreeError(f"{output} would be read as an input in {source}. Write it elsewhere.")


def _absolute(path: StrPath) -> Path:
    return Path(path).expanduser().absolute()


def _files_in(folder: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise DataError(f"Cannot read {error.filename}: {error.strerror}.")

    visited = set()
    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        visited.add(Path(parent).resolve())
        shown = (name for name in folders if not _is_hidden(name))
        folders[:] = [name for name in shown if Path(parent, name).resolve() not in visited]
        yield from (Path(parent, name) for name in names if not _is_hidden(name))


def _notify_of_the_rest(folder: Path, inside: list[Path]) -> None:
    if others := sorted(path.name for path in inside if not _TABLE_FILE.fullmatch(path.name)):
        notify(f"Left out {listed(others, 4)} in {folder}, not named .parquet, .csv or .tsv.")
    parents = {path.parent.name for path in inside if path.parent != folder}
    if keys := {name.partition("=")[0] for name in parents if "=" in name[1:]}:
        notify(
            f"Folder names such as {min(keys)}=… are not read as columns. To use them, give "
            "dask.dataframe.read_parquet(folder) in Python."
        )


def _is_hidden(name: str) -> bool:
    """Spark and Hadoop leave files such as _SUCCESS beside a table's."""
    return name.startswith((".", "_"))


def _natural_key(path: Path) -> list[Any]:
    parts = re.split("([0-9]+)", str(path))
    return [int(part) if at % 2 else part for at, part in enumerate(parts)]
