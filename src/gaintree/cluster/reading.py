"""Reading each partition as a table, with the same types for all.

A text file's types come from its cells, so they are chosen once, on a sample of every partition.
Each partition is then read with them, as it would be for prediction.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from gaintree.algorithms import LossName
from gaintree.cluster.partitions import FilePiece, Partitions, Place, no_rows
from gaintree.data.containers import to_column
from gaintree.data.labelled_rows import LabelledRows
from gaintree.data.reading import Reading, with_reading
from gaintree.data.schema import Feature
from gaintree.data.selection import Selection
from gaintree.data.table import Table, as_table
from gaintree.data.task import settled_options
from gaintree.errors import holding_notices, notify
from gaintree.files.batches import read_batches
from gaintree.files.options import ReadOptions
from gaintree.files.read import read_cells
from gaintree.files.typing.categories import MOST_COMPARED
from gaintree.files.typing.infer import type_columns
from gaintree.files.typing.readings import readings_of
from gaintree.files.typing.text_column import Finding, Findings, TextColumn
from gaintree.options import Options

SAMPLE_ROWS, _LEAST_SAMPLE_ROWS, _SAMPLE_CELLS = 200_000, 5_000, 4_000_000
_RARE_VALUES = 20
_FOUND_ONLY_BY_TYPING = [
    each for each in Finding if each not in (Finding.UNREADABLE, Finding.MERGED, Finding.UNIT)
]


@dataclass(frozen=True)
class PartitionReader:
    """Turns any piece into a table of the columns that have a role."""

    selection: Selection
    options: ReadOptions
    text_features: Sequence[Feature] = ()
    """The types chosen for text files. Parquet files and frames have their own."""
    readings: dict[str, Reading] = field(default_factory=dict)
    loss: LossName | None = None
    """With one, the target is read as a quantity."""

    def __call__(self, piece: Any) -> Table:
        if not isinstance(piece, FilePiece):
            return as_table(piece)
        path, span = piece
        if not self.text_features:
            return read_cells(path, self.options, span).typed(self.selection.used).table()
        batches = read_batches(path, self.text_features, self.options, span=span, is_scored=False)
        return as_table(pl.concat([batch.frame for batch in batches] or [pl.DataFrame()]))

    def labelled_rows(self, table: Table) -> LabelledRows:
        """Return a partition's labels and weights."""
        roles = self.selection
        table.require(roles.used)
        return LabelledRows.of(
            table, roles.target, roles.weight, roles.frequency, self.loss, roles.exposure
        )


def sample_quota(n_pieces: int, n_columns: int) -> int:
    """Return how many of a column's values each piece gives to a sample."""
    n_rows = min(SAMPLE_ROWS, max(_SAMPLE_CELLS // n_columns, _LEAST_SAMPLE_ROWS))
    return max(n_rows // n_pieces, 50)


def header_of(parts: Partitions, options: ReadOptions) -> list[str]:
    """Return the column names of the first piece that has rows."""
    if not parts.paths:
        return [str(name) for name in parts.columns]
    for at in range(len(parts.pieces)):
        if header := parts.workers.results([parts.start(at, _header, options)])[0]:
            return list(header)
    raise no_rows(parts.paths[0].parent)


def _header(_: Place, piece: FilePiece, options: ReadOptions) -> list[str]:
    return read_cells(piece.path, options, piece.span).names


def reader_for(
    parts: Partitions, selection: Selection, options: ReadOptions, growing: Options
) -> PartitionReader:
    """Return a reader. Its target is classes unless the options or a sample show a quantity."""
    task = growing.implied_task
    loss = growing.loss if task == "regression" else None
    if not parts.is_text:
        reading = Reading(markers=tuple(filter(None, options.missing)))
        return PartitionReader(selection, options, (), dict.fromkeys(selection.used, reading), loss)
    sample_size = sample_quota(len(parts.pieces), len(selection.used))
    tasks = parts.map(partial(_sample, PartitionReader(selection, options), sample_size))
    samples = parts.workers.results(tasks, "Sampling")
    findings, columns = Findings(), []
    for name in selection.used:
        if own := [sample[name] for sample in samples if name in sample]:
            cells, rows = pl.concat([c.cells for c in own]), pl.concat([c.rows for c in own])
            columns.append(replace(own[0], cells=cells, rows=rows, findings=findings))
    as_written = selection.as_categories
    with Place("a sample of the files").locating() as notices:
        typed, spellings = type_columns(columns, as_written, selection.target, task)
        findings.report(selection.used, _FOUND_ONLY_BY_TYPING)
    for message in notices:
        notify(message)
    readings = dict.fromkeys(selection.used, Reading()) | readings_of(columns, typed, spellings)
    if task is None and selection.target in typed:
        with holding_notices():  # the task is settled, with any notice, on all the rows
            is_listed = selection.target in as_written
            labels = to_column(selection.target, typed[selection.target], is_listed)
            task = settled_options(growing, labels, len(labels.values), is_listed).task
        loss = growing.loss if task == "regression" else None
    categorical = {*as_written} - {selection.target} if loss else {*as_written, selection.target}
    features = [
        _feature(name, typed.get(name, []), name in categorical, readings[name])
        for name in selection.used
    ]
    return PartitionReader(selection, options, features, readings, loss)


def _sample(
    reader: PartitionReader, sample_size: int, _: Place, piece: FilePiece
) -> dict[str, TextColumn]:
    """Return by column some of the cells that are not empty."""
    columns = read_cells(piece.path, reader.options, piece.span).columns
    sample, rng, used = {}, np.random.default_rng(0), set(reader.selection.used)
    for column in (each for each in columns if each.name in used):
        filled = column.cells.is_not_null().arg_true()
        if len(filled) > sample_size:
            filled = filled.gather(np.sort(rng.choice(len(filled), sample_size, replace=False)))
            if column.cells.gather(filled).n_unique() == 1:  # such as NA, in a sparse column
                firsts = column.cells.arg_unique().head(_RARE_VALUES)
                filled = pl.concat([filled, firsts])
        if len(filled):
            cells, rows = column.cells.gather(filled), column.rows.gather(filled)
            # A gathered text keeps the whole column's buffers alive.
            cells = pl.Series(cells.to_list(), dtype=pl.String)
            table = replace(column.table, chunks=iter(()), n_empty_at_end=int)
            sample[column.name] = replace(column, cells=cells, rows=rows, table=table)
    return sample


def _feature(name: str, cells: Any, is_category: bool, reading: Reading) -> Feature:
    with holding_notices():
        column = to_column(name, cells, is_category or not len(cells))
    known = tuple(column.categories)
    if len(known) > MOST_COMPARED and isinstance(known[0], str):
        known = ()
    feature = with_reading(
        Feature(name, column.kind, known, had_missing=True), reading, column.values
    )
    return replace(feature, unit=None)  # a sample cannot show that no row has a percent sign
