"""A table in pieces: the partitions of a Dask DataFrame, or spans of many files."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from gaintree.cluster.listing import table_files
from gaintree.cluster.workers import Checked, Future, Workers
from gaintree.data.containers import library_of
from gaintree.errors import (
    DataError,
    OptionError,
    counted,
    holding_notices,
    listed,
    notify,
)
from gaintree.files.byte_ranges import Outline, outline
from gaintree.files.inputs import is_path
from gaintree.files.options import ReadOptions
from gaintree.files.source import Span

CELLS_PER_PIECE = 8_000_000
_MOST_NOTICES = 8


class Place(NamedTuple):
    """What messages call a piece."""

    source: str
    first_row: int = 1

    def __str__(self) -> str:
        return f"{self.source} (from row {self.first_row:,})" if self.first_row > 1 else self.source

    @contextmanager
    def locating(self) -> Iterator[list[str]]:
        """Hold the block's notices, and make them and any error say where they are from."""
        try:
            with holding_notices() as notices:
                yield notices
        except DataError as error:
            raise DataError(self._located(str(error))) from None
        notices[:] = map(self._located, notices)

    def _located(self, message: str) -> str:
        return message if self.source in message else f"In {self}: {message}"


class FilePiece(NamedTuple):
    path: Path
    span: Span


@dataclass
class Partitions:
    """`pieces` are FilePieces, or Dask's lazy partitions."""

    workers: Workers
    pieces: list[Any]
    places: list[Place]
    paths: list[Path] = field(default_factory=list)
    is_text: bool = False
    columns: Sequence[Any] = ()
    """The column labels of a DataFrame; empty for files."""

    def start(self, at: int, work: Callable[..., Any], *arguments: Any) -> Future:
        """Start `work(place, piece, *arguments)` on one piece."""
        return self.map(work, *arguments, only=[at])[0]

    def map(
        self, work: Callable[..., Any], *arguments: Any, only: Iterable[int] | None = None
    ) -> list[Future]:
        """Start `work(place, piece, *arguments)` on each piece."""
        chosen = range(len(self.pieces)) if only is None else only
        tasks = [(partial(_run_located, work, self.places[at]), self.pieces[at]) for at in chosen]
        if self.paths:
            return [self.workers.submit(partial(task, piece), *arguments) for task, piece in tasks]
        from dask.delayed import delayed

        lazy = [delayed(Checked(task), pure=False)(piece, *arguments) for task, piece in tasks]
        return self.workers.owned(self.workers.client.compute(lazy))


def _run_located(work: Callable[..., Any], place: Place, piece: Any, *arguments: Any) -> Any:
    """Pieces are read several times, so notices are dropped unless `work` collects them."""
    with place.locating():
        return work(place, piece, *arguments)


def no_rows(source: Any) -> DataError:
    return DataError(f"The files at {source} have no rows. Check that they were saved in full.")


def notify_some(notices: Sequence[str]) -> None:
    """Issue the notices of many pieces, which mostly say the same."""
    distinct = list(dict.fromkeys(notices))
    for message in distinct[:_MOST_NOTICES]:
        notify(message)
    if rest := distinct[_MOST_NOTICES:]:
        notify(f"The partitions gave {counted(len(rest), 'more notice')}.")


def open_partitions(
    workers: Workers, source: Any, options: ReadOptions, must_match: bool = True
) -> Partitions:
    """Return a source's pieces. If they `must_match`, all files have the same columns."""
    if is_path(source):
        return _open_files(workers, source, options, must_match)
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
        workers,
        pieces,
        [Place(f"partition {at}") for at in range(len(pieces))],
        columns=list(source.columns),
    )


def _outlined(path: Path, options: ReadOptions, most_cells: int) -> Outline:
    with holding_notices():  # reading the rows gives them again
        return outline(path, options, most_cells)


def _open_files(
    workers: Workers, source: Any, options: ReadOptions, must_match: bool
) -> Partitions:
    paths = table_files(source)
    # Spark writes an empty partition as a CSV file of no bytes; a Parquet file always has some.
    filled = [path for path in paths if path.stat().st_size or path.suffix == ".parquet"]
    tasks = [workers.submit(partial(_outlined, path, options, CELLS_PER_PIECE)) for path in filled]
    outlines = dict(zip(filled, workers.results(tasks, "Opening"), strict=True))
    pieces = [FilePiece(path, span) for path in filled for span in outlines[path].spans]
    if not pieces:
        raise no_rows(source)
    first = pieces[0].path
    for path in filled if must_match else ():
        _check_alike(path, outlines[path], first, outlines[first], options)
    places = [Place(str(path), span.first_row) for path, span in pieces]
    return Partitions(workers, pieces, places, paths, outlines[first].separator is not None)


def _check_alike(
    path: Path, own: Outline, first: Path, usual: Outline, options: ReadOptions
) -> None:
    if (own.separator is None) != (usual.separator is None):
        raise DataError(
            f"Of {first} and {path}, one is CSV and one Parquet. Give files of one kind."
        )
    if own.separator != usual.separator and not options.decimal:
        raise DataError(
            f"{path} is separated by {own.separator!r} and {first} by {usual.separator!r}, so "
            "their decimal marks may differ too. Save them alike or, if the marks agree, pass "
            "--decimal point or --decimal comma."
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
