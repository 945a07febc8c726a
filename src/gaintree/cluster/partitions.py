"""A table in pieces: the partitions of a Dask DataFrame, or spans of many files."""

import glob
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from gaintree.cluster.crew import Crew, Future
from gaintree.data.containers import library_of
from gaintree.data.files.options import ReadOptions
from gaintree.data.files.source import Span
from gaintree.data.files.spans import Outline, outline
from gaintree.data.sources import is_path
from gaintree.errors import (
    DataError,
    OptionError,
    counted,
    holding_notices,
    listed,
    notify,
)

CELLS_PER_PIECE = 8_000_000
_TABLE_FILE = re.compile(r".*\.(parquet|parq|pq|csv|tsv|part)(\.gz)?", re.IGNORECASE)
_MOST_NOTICES = 8


class FilePiece(NamedTuple):
    path: Path
    span: Span


@dataclass
class Partitions:
    """`pieces` are FilePieces, or Dask's lazy partitions."""

    crew: Crew
    pieces: list[Any]
    names: list[str]
    paths: list[Path] = field(default_factory=list)
    is_text: bool = False
    columns: Sequence[Any] = ()
    """A DataFrame's."""

    def start(self, at: int, work: Callable[..., Any], *arguments: Any) -> Future:
        """Start `work(name, piece, *arguments)` on one piece."""
        return self.map(work, *arguments, only=[at])[0]

    def map(
        self, work: Callable[..., Any], *arguments: Any, only: Iterable[int] | None = None
    ) -> list[Future]:
        """Start `work(name, piece, *arguments)` on each piece."""
        chosen = range(len(self.pieces)) if only is None else only
        tasks = [(partial(_naming, work, self.names[at]), self.pieces[at]) for at in chosen]
        if self.paths:
            return [self.crew.submit(partial(task, piece), *arguments) for task, piece in tasks]
        from dask.delayed import delayed

        lazy = [delayed(task, pure=False)(piece, *arguments) for task, piece in tasks]
        return self.crew.owned(self.crew.client.compute(lazy))


def _naming(work: Callable[..., Any], name: str, piece: Any, *arguments: Any) -> Any:
    try:
        return work(name, piece, *arguments)
    except DataError as error:
        raise DataError(located(str(error), name)) from None


def located(message: str, name: str) -> str:
    """Return a message about a piece, so that it names the piece."""
    return message if name.partition(" (from row")[0] in message else f"In {name}: {message}"


def notify_some(notices: Sequence[str]) -> None:
    """Issue the notices of many pieces, which mostly say the same."""
    distinct = list(dict.fromkeys(notices))
    for message in distinct[:_MOST_NOTICES]:
        notify(message)
    if rest := distinct[_MOST_NOTICES:]:
        notify(f"The partitions gave {counted(len(rest), 'more notice')}.")


def open_partitions(
    crew: Crew, source: Any, options: ReadOptions, must_match: bool = True
) -> Partitions:
    """Return a source's pieces. If they `must_match`, all files have the same columns."""
    if is_path(source):
        return _open_files(crew, source, options, must_match)
    if (
        library_of(source) != "dask"
        or getattr(source, "ndim", 0) != 2
        or not hasattr(source, "iloc")
    ):
        raise OptionError(
            "With client, give a Dask DataFrame or a file, folder or pattern of Parquet or CSV "
            f"files, not {type(source).__name__}. A table that is in memory needs no client."
        )
    if options != ReadOptions():
        raise OptionError("Reading options only apply to files. Leave them out for a table.")
    pieces = source.to_delayed()
    return Partitions(
        crew, pieces, [f"partition {at}" for at in range(len(pieces))], columns=list(source.columns)
    )


def table_files(source: Any) -> list[Path]:
    """Return the files that a path, a folder or a pattern stands for, in their natural order."""
    given = Path(source).expanduser().absolute()
    if given.is_file():
        return [given]
    matches = [given] if given.is_dir() else list(map(Path, glob.glob(str(given), recursive=True)))  # noqa: PTH207
    files = {path for path in matches if path.is_file() and not _is_hidden(path.name)}
    for folder in filter(Path.is_dir, matches):
        inside = (path for path in folder.rglob("*") if path.is_file())
        shown = [p for p in inside if not any(map(_is_hidden, p.relative_to(folder).parts))]
        files.update(path for path in shown if _TABLE_FILE.fullmatch(path.name))
        if others := sorted(path.name for path in shown if path not in files):
            notify(f"Left out {listed(others, 4)} in {folder}, not named .parquet, .csv or .tsv.")
        if keys := {p.parent.name.partition("=")[0] for p in shown if "=" in p.parent.name[1:]}:
            notify(
                f"Folder names such as {min(keys)}=… are not read as columns. To use them, give "
                "dask.dataframe.read_parquet(folder) in Python."
            )
    if not files:
        raise DataError(f"There is no Parquet or CSV file at {source}. Check the path.")
    return sorted(files, key=_natural_key)


def _is_hidden(name: str) -> bool:
    """Spark and Hadoop leave files such as _SUCCESS beside a table's."""
    return name.startswith((".", "_"))


def _natural_key(path: Path) -> list[Any]:
    return [
        int(part) if at % 2 else part for at, part in enumerate(re.split("([0-9]+)", str(path)))
    ]


def _outlined(path: Path, options: ReadOptions, most_cells: int) -> Outline:
    with holding_notices():  # reading the rows gives them again
        return outline(path, options, most_cells)


def _open_files(crew: Crew, source: Any, options: ReadOptions, must_match: bool) -> Partitions:
    paths = table_files(source)
    filled = [path for path in paths if path.stat().st_size]
    tasks = [crew.submit(partial(_outlined, path, options, CELLS_PER_PIECE)) for path in filled]
    outlines = dict(zip(filled, crew.results(tasks, "Opening"), strict=True))
    pieces = [FilePiece(path, span) for path in filled for span in outlines[path].spans]
    if not pieces:
        raise DataError(f"The files at {source} have no rows. Check that they were saved in full.")
    first = pieces[0].path
    for path in filled if must_match else ():
        _check_alike(path, outlines[path], first, outlines[first])
    names = [
        f"{path}" + f" (from row {span.first_row:,})" * bool(span.start) for path, span in pieces
    ]
    return Partitions(crew, pieces, names, paths, outlines[first].is_text)


def _check_alike(path: Path, own: Outline, first: Path, usual: Outline) -> None:
    if own.is_text != usual.is_text:
        raise DataError(
            f"Of {first} and {path}, one is CSV and one Parquet. Give files of one kind."
        )
    differences = [
        f"{verb} {listed(names, 6)}"
        for verb, mine, theirs in (("lacks", usual, own), ("adds", own, usual))
        if (names := [name for name in mine.headings if name and name not in theirs.headings])
    ]
    if not any(own.headings) and len(own.headings) != len(usual.headings):
        differences = [f"has {len(own.headings):,}, not {len(usual.headings):,}"]
    if differences:
        raise DataError(
            f"{path} has other columns than {first}: it {' and '.join(differences)}. "
            "Mend that file, or move it away."
        )
