"""The columns that a search can test: binned, without hopeless ones, and with sharp edges kept."""

import math
from dataclasses import replace

import numpy as np

from gaintree.arrays import Array
from gaintree.data.dataset import Dataset
from gaintree.data.ranks import ranks_among
from gaintree.learn.compact.binary_tree import BinaryTree
from gaintree.learn.compact.binning import BinnedColumn, binned_columns
from gaintree.learn.compact.goal import Goal
from gaintree.learn.compact.grower import Grower
from gaintree.learn.compact.loss import CHI_SQUARED_PER_BIT
from gaintree.learn.compact.training_set import TrainingSet, draw
from gaintree.learn.round_thresholds import round_thresholds
from gaintree.threads import Threads

_ROWS_FOR_BINS = 50_000
_FEW_CATEGORIES = 64
_SCOUTED_SPLITS, _FINEST_CUTS = 24, 4_096
_CLEAR_CHI_SQUARED = 12


def search_columns(
    dataset: Dataset, goal: Goal, imposed: int | None, rng: np.random.Generator, threads: Threads
) -> tuple[list[BinnedColumn], TrainingSet]:
    """Return the columns, and the plain rows coded by them. The `imposed` feature is kept."""
    importance = goal.importance * goal.weights
    sample, scale = draw(importance, _ROWS_FOR_BINS, rng)
    columns = binned_columns(dataset, goal.weights, sample, importance[sample] * scale)
    codes = np.empty((dataset.n_rows, len(columns)), np.uint16)

    def code(at: int) -> None:
        codes[:, at] = columns[at].codes(dataset)

    threads.map(code, range(len(columns)))
    is_category = np.array([column.is_category for column in columns], bool)
    n_codes = np.array([column.gap_code + 1 for column in columns], np.int64)
    table = TrainingSet(codes, goal.plain_rows(), n_codes, is_category, goal.n_outcomes)
    if not columns or goal.is_constant:
        return [], table.with_columns([])

    criteria = goal.plain_criteria._replace(per_grouping_bit=CHI_SQUARED_PER_BIT)
    kept = [
        at
        for at in range(len(columns))
        if columns[at].index == imposed or not _is_hopeless(Grower(table, criteria), at)
    ]
    if not is_category.all():
        scout = Grower(table.with_columns(kept), criteria)
        for at, edges in _sharp_edges(dataset, [columns[at] for at in kept], scout).items():
            column = columns[kept[at]]
            columns[kept[at]] = column = replace(column, edges=np.union1d(column.edges, edges))
            n_codes[kept[at]] = column.gap_code + 1
            code(kept[at])
    return [columns[at] for at in kept], table.with_columns(kept)


def _is_hopeless(grower: Grower, column: int) -> bool:
    """Say whether a column has many categories, and no grouping worth the bits to name it."""
    table = grower.table
    if not table.is_category[column] or table.n_codes[column] <= _FEW_CATEGORIES + 1:
        return False
    root = grower.split_on(BinaryTree.leaf(table), 0, column, 0.0).nodes[0]
    return bool(root["gain"] < _CLEAR_CHI_SQUARED * root["chance_gain"])


def _sharp_edges(
    dataset: Dataset, columns: list[BinnedColumn], scout: Grower
) -> dict[int, list[float]]:
    """Return by column the thresholds within bins that clearly beat those of a greedy tree."""
    tree = scout.grown(BinaryTree.leaf(scout.table), _SCOUTED_SPLITS)
    found: dict[int, list[float]] = {}
    for index in np.flatnonzero(tree.nodes["first_child"][: tree.size]).tolist():
        node, rows = tree.nodes[index], tree.rows_at(index)
        column, test = columns[node["column"]], tree.goes_left[index]
        bar = _CLEAR_CHI_SQUARED * node["chance_gain"]
        if column.is_category or node["gain"] < bar:
            continue
        values = dataset.columns[column.index][rows]
        first_right = np.count_nonzero(test[: column.gap_code])
        codes = scout.table.codes[rows, node["column"]]
        is_near = (first_right - 2 <= codes) & (codes < first_right + 2)
        nearby = values[is_near & ~np.isnan(values)]
        gain, threshold = _best_cut(column, values, nearby, scout.table.rows[rows], scout)
        # Where a test gains much, the rows that a new cut moves can add much by luck alone.
        is_moved = (values <= threshold) != test[codes]
        moved = scout.table.rows["weight"][rows[is_moved & ~np.isnan(values)]].sum()
        luck = math.sqrt(moved / node["weight"] * node["gain"] * node["chance_gain"])
        if gain > node["gain"] + max(bar, _CLEAR_CHI_SQUARED * luck):
            found.setdefault(int(node["column"]), []).append(threshold)
    return found


def _best_cut(
    column: BinnedColumn, values: Array, nearby: Array, rows: Array, scout: Grower
) -> tuple[float, float]:
    """Return the gain and the threshold of the best cut among the `nearby` values."""
    gain, threshold, dtype = -np.inf, np.nan, values.dtype
    values, nearby = values.astype(np.float64), np.unique(nearby.astype(np.float64))
    while len(nearby) > 1:
        step = len(nearby) // _FINEST_CUTS + 1
        edges = nearby[:-1:step]
        codes = ranks_among(values, edges, len(edges) + 1).astype(np.uint16)[:, None]
        table = TrainingSet(
            codes, rows, np.array([len(edges) + 2]), np.zeros(1, bool), scout.table.n_outcomes
        )
        tree = Grower(table, scout.criteria).grown(BinaryTree.leaf(table), 1)
        n_left = int(np.count_nonzero(tree.goes_left[0, : len(edges) + 1]))
        if not tree.nodes["first_child"][0] or not 0 < n_left <= len(edges):
            break
        at, gain = (n_left - 1) * step, tree.nodes["gain"][0]
        low, high = nearby[at : at + 1], nearby[at + 1 : at + 2]
        threshold = round_thresholds(column.feature.kind, dtype, low, high).item()
        nearby = nearby[max(at - step, 0) : at + step + 1] if step > 1 else nearby[:0]
    return gain, threshold
