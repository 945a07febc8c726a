"""Predicting partition by partition, with the results in the order of the rows."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from gaintree import progress
from gaintree.arrays import Array
from gaintree.cluster.partitions import FilePiece, Place, no_rows, notify_some, open_partitions
from gaintree.cluster.workers import workers_of
from gaintree.data.matrix import Unseen, encode
from gaintree.data.table import as_table
from gaintree.errors import DataError
from gaintree.explain.predictions import prediction_frames
from gaintree.files.inputs import file_tables, scorable
from gaintree.files.options import ReadOptions
from gaintree.model.model import Model
from gaintree.model.predict import Predictor

Work = Callable[[Any, Model, Unseen], Iterator[Any]]
_WAITING_PER_THREAD = 2


def _run(work: Work, place: Place, piece: Any, model: Model) -> tuple[list[Any], Unseen, list[str]]:
    unseen = Unseen()
    with place.locating() as notices:
        results = list(work(piece, model, unseen))
    return results, unseen, notices


def _in_order(
    client: Any, source: Any, options: ReadOptions, model: Model, work: Work
) -> Iterator[tuple[Place, Any]]:
    """Yield each result with its partition's place. Only a few wait for their turn at a time."""
    unseen, notices = Unseen(), []
    with workers_of(client) as workers:
        parts, shared = (
            open_partitions(workers, source, options, must_match=False),
            workers.shared(model),
        )
        n_pieces, task = len(parts.pieces), partial(_run, work)
        # A DataFrame's partitions may share work, so they are started together.
        ahead = min(
            _WAITING_PER_THREAD * workers.capacity()[0] if parts.paths else n_pieces, n_pieces
        )
        waiting = deque(parts.map(task, shared, only=range(ahead)))
        for at, place in enumerate(parts.places):
            results, own_unseen, own_notices = workers.results([waiting.popleft()])[0]
            if at + ahead < n_pieces:
                waiting.append(parts.start(at + ahead, task, shared))
            unseen.include(own_unseen)
            notices += own_notices
            yield from ((place, result) for result in results)
            progress.report("Predicting", (at + 1) / n_pieces)
    notify_some(notices)
    unseen.notify()


def _scores(
    score: Callable[..., Array], options: ReadOptions, piece: Any, model: Model, unseen: Unseen
) -> Iterator[Array]:
    predictor = Predictor(model)
    if isinstance(piece, FilePiece):
        tables = file_tables(
            piece.path, model.features, options, model.header, model.target.name, piece.span
        )
    else:
        tables = iter([scorable(as_table(piece), model.features)])
    return (score(predictor, encode(table, model.features, unseen)) for table in tables)


def scores_on_cluster(
    client: Any, source: Any, options: ReadOptions, model: Model, score: Callable[..., Array]
) -> Array:
    """Return for every row what `score`, a method of Predictor, gives."""
    work = partial(_scores, score, options)
    arrays = [array for _, array in _in_order(client, source, options, model, work)]
    if not arrays:
        raise no_rows(source)
    return np.concatenate(arrays)


def _frames(
    options: ReadOptions,
    keep: Sequence[str],
    reasons: bool,
    node: bool,
    piece: FilePiece,
    model: Model,
    unseen: Unseen,
) -> Iterator[pl.DataFrame]:
    return prediction_frames(model, piece.path, options, keep, reasons, unseen, piece.span, node)


def frames_on_cluster(
    client: Any,
    source: str,
    options: ReadOptions,
    model: Model,
    keep: Sequence[str],
    reasons: bool,
    node: bool = False,
) -> Iterator[pl.DataFrame]:
    """Yield the table that `gaintree predict` writes."""
    usual: dict[str, pl.DataType] = {}
    work = partial(_frames, options, keep, reasons, node)
    for place, frame in _in_order(client, source, options, model, work):
        # A column of nothing but nulls is stored as any type at all.
        frame = frame.with_columns(
            pl.repeat(None, frame.height, dtype=pl.Null).alias(column.name)
            for column in frame
            if not column.count() and column.dtype != usual.get(column.name)
        )
        for column in (column for column in frame if column.count()):
            earlier = usual.setdefault(column.name, column.dtype)
            if column.dtype != earlier and not (column.dtype.is_numeric() and earlier.is_numeric()):
                raise DataError(
                    f"Column {column.name!r} holds {column.dtype} in {place}, but {earlier} in the "
                    "files before it. Store it alike in all of them, or do not keep it."
                )
        yield frame
    if not usual:
        raise no_rows(source)
