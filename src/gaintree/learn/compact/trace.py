"""The scores at each node of a compact tree, for showing beside the test that the search chose."""

import numpy as np

from gaintree.arrays import Array, Floats
from gaintree.learn.compact.binning import BinnedTable
from gaintree.learn.compact.learner import CompactTree
from gaintree.learn.criteria.candidates import ADMISSIBLE, CANDIDATE, TOO_FEW_CASES
from gaintree.learn.criteria.count_tables import score_table
from gaintree.learn.grow.best_split import begin_split, score_columns
from gaintree.learn.grow.columns import code_columns
from gaintree.learn.grow.workspace import new_frames, new_workspace
from gaintree.learn.settings import BRANCH_EACH, GrowthSettings
from gaintree.model.nodes import Nodes
from gaintree.threads import Threads


def scores_by_node(
    tree: CompactTree, weights: Floats, settings: GrowthSettings
) -> tuple[Array, Floats]:
    """Return for each test, by feature, the best test on the real rows there, and its threshold.

    The tested feature has the figures of the tree's own test. Nothing is charged.
    """
    view, nodes, threads = tree.view, tree.nodes, Threads(1)
    tests = np.flatnonzero(nodes.n_children)
    shape = len(tests), len(view.original.features)
    candidates, values = np.zeros(shape, CANDIDATE), np.full(shape, np.nan)
    candidates["verdict"] = TOO_FEW_CASES
    if not len(tests):
        return candidates, values
    settings = settings._replace(
        threshold_charge=0.0, grouping_charge=0.0, min_cases=1e-3, takes_useless_tests=True
    )
    coded = code_columns(view.dataset(view.codes, view.original.labels), weights.sum(), threads)
    for at, (node, rows) in enumerate(
        zip(tests.tolist(), _rows_at(nodes, tree.leaves), strict=True)
    ):
        work = new_workspace(coded, settings, new_frames([len(rows)]), weights[rows], rows, threads)
        if len(work.pending) and begin_split(work):
            score_columns(work, work.scratch(), 0, 1)
            _keep_best(
                view, coded.dataset.columns, work.current.candidates, candidates[at], values[at]
            )
        feature, plain = nodes.feature[node], settings._replace(categories=BRANCH_EACH)
        branches = nodes.stats[list(nodes.children(node))]
        score_table(plain, nodes.stats[node], branches, True, candidates[at, feature:])
        values[at, feature] = nodes.threshold[node]
    return candidates, values


def _rows_at(nodes: Nodes, leaves: Array) -> list[Array]:
    """Return the rows that pass each test."""
    rows_at = np.split(leaves.argsort(), np.bincount(leaves, minlength=len(nodes)).cumsum()[:-1])
    tests = np.flatnonzero(nodes.n_children).tolist()
    for node in reversed(tests):
        rows_at[node] = np.concatenate([rows_at[child] for child in nodes.children(node)])
    return [rows_at[node] for node in tests]


def _keep_best(
    view: BinnedTable, columns: list[Array], found: Array, best: Array, values: Floats
) -> None:
    """Give each feature the better candidate of its columns in the view."""
    for (position, _), column, candidate in zip(view.columns, columns, found, strict=True):
        source = view.sources[position]
        is_first = best[source.index]["verdict"] != ADMISSIBLE
        if candidate["verdict"] == ADMISSIBLE and (
            is_first or candidate["gain"] > best[source.index]["gain"]
        ):
            best[source.index] = candidate
            if not source.is_category:
                between = (column[candidate["below"]] + column[candidate["above"]]) / 2
                values[source.index] = source.threshold(between) if between >= 0 else np.inf
