"""A fit on a cluster, from the source to the model."""

from functools import partial
from operator import add
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from gaintree.arrays import Floats
from gaintree.cluster.cart import cart_model
from gaintree.cluster.codebook import CHANGED, Block, Codebook, code_partition
from gaintree.cluster.compact import compact_model
from gaintree.cluster.many_valued import harmful_features, without_features
from gaintree.cluster.partitions import Partitions, notify_some, open_partitions
from gaintree.cluster.reading import PartitionReader, header_of, reader_for, sample_quota
from gaintree.cluster.schema import distinct_values, with_task
from gaintree.cluster.store import Store
from gaintree.cluster.subtree_jobs import finished_tree
from gaintree.cluster.survey import Survey, survey
from gaintree.cluster.top_levels import TopLevels
from gaintree.cluster.workers import Workers, workers_of
from gaintree.data.dataset import Overview, build_dataset
from gaintree.data.many_valued import (
    many_valued_names,
    report_many_valued,
    suspects,
    without_columns,
)
from gaintree.data.matrix import Matrix
from gaintree.data.selection import Selection, select_columns
from gaintree.errors import DataError, OptionError, holding_notices
from gaintree.files.options import ReadOptions
from gaintree.learn.grow.thresholds import snapped
from gaintree.learn.recipe import Recipe, require_event
from gaintree.learn.weights import checked_grain
from gaintree.model.model import Model
from gaintree.options import Options, Roles
from gaintree.threads import Threads

MAX_TABLE_CELLS = 1 << 25
# Growing a subtree takes about this much, and may have that share of its thread's memory.
_BYTES_PER_ROW, _BYTES_PER_CELL, _MEMORY_SHARE = 100, 14, 0.25
_JOBS_PER_THREAD, _CELLS_WORTH_SHARING = 4, 1 << 24


class Fitted(NamedTuple):
    model: Model
    overview: Overview
    paths: list[Path]


def rows_that_fit(workers: Workers, n_columns: int) -> int:
    memory = workers.capacity()[1] * _MEMORY_SHARE
    return max(int(memory / (_BYTES_PER_ROW + _BYTES_PER_CELL * n_columns)), 1)


def rows_per_job(workers: Workers, n_rows: int, n_columns: int) -> int:
    """Return the most rows of a node that one worker is left to finish."""
    fair_share = n_rows // (_JOBS_PER_THREAD * workers.capacity()[0])
    return min(
        rows_that_fit(workers, n_columns), max(fair_share, _CELLS_WORTH_SHARING // n_columns)
    )


def fit_on_cluster(
    client: Any,
    source: Any,
    target: Any,
    roles: Roles,
    options: Options,
    reading: ReadOptions,
    most_rows: int | None = None,
) -> Fitted:
    """Grow a tree on a cluster. `most_rows` overrides `rows_per_job`."""
    if not isinstance(target, str | int | np.integer | None):
        raise OptionError("With client, target names a column. Add the labels to the table as one.")
    if options.algorithm == "cart" and (options.first_split is not None or options.monotone):
        raise OptionError(
            "On a cluster, CART does not take first_split or monotone. "
            "Use the compact algorithm, or fit on one machine."
        )
    with workers_of(client) as workers:
        parts = open_partitions(workers, source, reading)
        store, overview, binned = _load(parts, target, roles, options, reading)
        n_rows, n_columns = overview.n_rows, len(overview.features)
        pruner = store.recipe.algorithm.pruner
        if pruner == "search":
            model = compact_model(store, n_rows, rows_that_fit(workers, n_columns), binned)
            return Fitted(model, overview, parts.paths)
        most_rows = most_rows or rows_per_job(workers, n_rows, n_columns)
        if pruner == "cost-complexity":
            return Fitted(cart_model(store, most_rows, binned), overview, parts.paths)
        top = TopLevels(store)
        top.grow(n_rows, most_rows)
        draft = finished_tree(top, store, most_rows)
    values, no_rows = dict(enumerate(store.codebook.values)), Matrix.of(np.empty((0, 0)))
    dtypes = store.codebook.dtypes
    snap = partial(
        snapped,
        matrix=no_rows,
        threads=Threads(1),
        dtypes=dtypes,
        values=values,
        midway=store.recipe.midway(binned),
    )
    return Fitted(store.recipe.finished(draft, snap), overview, parts.paths)


def _surveyed(
    parts: Partitions, selection: Selection, n_columns: int, options: Options, reading: ReadOptions
) -> tuple[PartitionReader, Survey]:
    workers, quota = parts.workers, sample_quota(len(parts.pieces), n_columns)
    reader = reader_for(parts, selection, reading, options)
    tasks = parts.map(partial(survey, quota), workers.shared(reader))
    return reader, workers.combined(tasks, add, "Surveying")


def _load(
    parts: Partitions, target: Any, roles: Roles, options: Options, reading: ReadOptions
) -> tuple[Store, Overview, set[str]]:
    """Read the partitions twice: to agree on what they hold, and to code them.

    The names returned are those of the columns whose values were rounded up to edges.
    """
    workers, header = parts.workers, header_of(parts, reading)
    selection = select_columns(header, target, roles)
    reader, found = _surveyed(parts, selection, len(header), options, reading)
    options = with_task(found, reader, options)
    if options.task == "regression" and not reader.loss:  # it was surveyed as classes
        with holding_notices():
            reader, found = _surveyed(parts, selection, len(header), options, reading)
    notify_some(found.notices)
    distinct = distinct_values(found, reader, header, options.preset.missing == "one-branch")
    dataset = build_dataset(distinct, options.preset.few_integers_are_categories)
    require_event(options, dataset.classes)
    grain = checked_grain(found.frequency)
    codebook = Codebook.of(dataset, distinct.labels.name, found.frequency / found.weight, grain)
    if options.preset.pruner != "search":
        _check_table_size(codebook)

    blocks = parts.map(code_partition, workers.shared(reader), workers.shared(codebook))
    workers.wait(blocks, "Coding")
    tasks = workers.near(blocks, partial(_totals, len(dataset.classes)))
    totals = workers.combined(tasks, np.add, "Counting")
    n_rows, counts = int(totals[0]), totals[1:]
    if n_rows != found.counts.n_usable:
        raise DataError(CHANGED)

    harmful = harmful_features(workers, blocks, codebook, suspects(distinct, options))
    distinct = without_columns(distinct, harmful)
    if names := many_valued_names(distinct):
        report_many_valued(names)
        dataset = build_dataset(distinct, options.preset.few_integers_are_categories)
        codebook = Codebook.of(dataset, distinct.labels.name, codebook.scale, grain)
        blocks = [workers.submit(partial(without_features, harmful), block) for block in blocks]
        workers.wait(blocks, "Coding")
    store = Store(
        workers, blocks, codebook, Recipe(distinct, dataset, options, grain, lambda: counts)
    )
    kept = (each for each in found.columns[:-1] if each.name not in distinct.left_out)
    gaps = {each.name: n_rows - each.n_known for each in kept}
    binned = {each.name for each in found.columns if each.has_too_many}
    return store, Overview(n_rows, dataset.features, gaps, distinct.left_out), binned


def _totals(n_classes: int, blocks: list[Block]) -> Floats:
    """Return the number of rows, then each class's weight."""
    counts = np.zeros(n_classes)
    for block in blocks if n_classes else ():
        counts += np.bincount(block.labels, block.weights, n_classes)
    return np.append(float(sum(len(block.labels) for block in blocks)), counts)


def _check_table_size(codebook: Codebook) -> None:
    n_values, n_classes = int(codebook.offsets[-1]), len(codebook.target.categories)
    if n_values * n_classes > MAX_TABLE_CELLS:
        raise DataError(
            f"The columns have {n_values:,} values in all and the target {n_classes:,} classes; on "
            f"a cluster their product may be at most {MAX_TABLE_CELLS:,}. Leave out some columns, "
            "round their numbers, or use the compact algorithm."
        )
