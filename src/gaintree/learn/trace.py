"""Learning a tree one node at a time, keeping every figure that the learner compared."""

from dataclasses import dataclass, replace

import numpy as np

from gaintree import progress
from gaintree.algorithms import Algorithm
from gaintree.arrays import Array, Floats
from gaintree.data.matrix import Matrix
from gaintree.errors import OptionError
from gaintree.learn.criteria.candidates import CANDIDATE
from gaintree.learn.draft import Draft, breadth_first
from gaintree.learn.finish import finish
from gaintree.learn.grow.driver import split_together
from gaintree.learn.grow.thresholds import look_up_values, midpoints
from gaintree.learn.learner import Learner
from gaintree.learn.prune.error_based import DECISION
from gaintree.learn.recipe import Snap, settled
from gaintree.learn.settings import GrowthSettings
from gaintree.model.model import Model
from gaintree.threads import Threads

MAX_SCORES = 20_000_000


@dataclass
class Trace:
    """How a tree came about. Nodes are numbered as in `grown`, before any pruning."""

    algorithm: Algorithm
    settings: GrowthSettings
    grown: Model
    final: Model
    scored: Array
    """The nodes whose attributes were scored, in order. The next three have a row for each."""
    candidates: Array
    values: Floats
    """Each candidate's threshold, or the code of its one category; otherwise NaN."""
    unknown: Floats
    """The class counts of the rows that lack the chosen attribute."""
    collapsed: dict[int, float]
    """The nodes that collapsing made leaves, and their subtrees' training errors."""
    decisions: Array
    confidence: float
    """That of pruning, which costs can make stricter than the option."""
    class_weights: Floats | None
    """What costs multiplied each class's rows by, in `grown` and in every score."""


def _trace_of_search(learner: Learner) -> Trace:
    from gaintree.learn.compact.trace import scores_by_node

    tree = learner.search()
    candidates, values = scores_by_node(tree, learner.dataset, learner.target, learner.settings)
    return Trace(
        algorithm=learner.algorithm,
        settings=learner.settings,
        grown=learner.model(tree.nodes, every_feature=True),
        final=learner.model(tree.nodes),
        scored=np.flatnonzero(tree.nodes.n_children),
        candidates=candidates,
        values=values,
        unknown=np.zeros((len(values), learner.settings.n_classes)),
        collapsed={},
        decisions=np.empty(0, DECISION),
        confidence=learner.pessimism.confidence,
        class_weights=None,
    )


def trace_learning(learner: Learner) -> Trace:
    if learner.algorithm.pruner == "search":
        return _trace_of_search(learner)
    if learner.algorithm.pruner == "cost-complexity":
        raise OptionError("steps cannot work out a CART tree. Choose another algorithm.")
    dataset, threads = learner.dataset, Threads(1)
    settings, matrix = learner.settings._replace(thorough=True), dataset.matrix()
    draft, records = _grow(learner, settings, matrix)
    look_up_values(draft, matrix)
    nodes, origins = finish(draft, dataset.n_categories)
    number_of = np.full(len(draft.nodes) + 1, -1)
    number_of[origins] = np.arange(len(nodes))
    number_of[-1] = 0  # the empty leaves, which have no origin
    records.sort(key=lambda record: number_of[record[0]])
    candidates = np.array([own for _, own, _ in records], CANDIDATE).reshape(
        -1, len(dataset.features)
    )

    training_rows = learner.training_rows(matrix, dataset.labels, learner.weights)
    pruned, decisions = learner.cut_back(draft, training_rows, threads, logged=True)
    for field in ("origin", "raised_origin"):
        decisions[field] = number_of[decisions[field]]
    is_cut = (nodes.n_children > 0) & (draft.nodes["n_children"][origins] == 0)
    remaining = number_of[breadth_first(draft, dataset.n_categories).nodes["origin"]]
    errors = draft.nodes["errors"][origins]
    collapsed = {int(node): float(errors[node]) for node in np.sort(remaining) if is_cut[node]}
    snap = learner.snap(matrix, threads)
    grown = learner.model(settled(nodes, snap), every_feature=True)
    mistakes = learner.pessimism.mistakes if len(learner.pessimism.mistakes) else None
    return Trace(
        algorithm=learner.algorithm,
        settings=settings,
        grown=replace(grown, target=replace(grown.class_values.target, costs=mistakes)),
        final=learner.finished(learner.recounted(pruned, matrix), snap),
        scored=number_of[[node for node, _, _ in records]],
        candidates=candidates,
        values=_tested_values(candidates, matrix, snap),
        unknown=np.array([unknown for _, _, unknown in records]),
        collapsed=collapsed,
        decisions=decisions,
        confidence=learner.pessimism.confidence,
        class_weights=learner.cost_weights.class_weights if learner.cost_weights else None,
    )


def _grow(
    learner: Learner, settings: GrowthSettings, matrix: Matrix
) -> tuple[Draft, list[tuple[int, Array, Floats]]]:
    threads, labels, features = Threads(1), learner.dataset.labels, learner.dataset.features
    work = learner.workspace(settings, threads)
    scratches, records = [work.scratch()], []
    while len(work.pending):
        node, start, size, next_branch = work.pending[["node", "start", "size", "next_branch"]][
            -1
        ].item()
        rows = work.stack.rows[start : start + size].astype(np.int64)
        weights = work.stack.weights[start : start + size].copy()
        work = split_together(work, scratches, threads)
        if next_branch:
            continue
        feature, unknown = work.draft.nodes["feature"][node], np.zeros(settings.n_classes)
        if feature >= 0 and features[feature].had_missing:
            lacks = np.isnan(matrix.at(feature, rows))
            unknown += np.bincount(labels[rows[lacks]], weights[lacks], settings.n_classes)
        records.append((node, work.current.candidates.copy(), unknown))
        if len(records) * len(features) > MAX_SCORES:
            raise OptionError(
                f"The steps of this tree have over {MAX_SCORES:,} scores. Set max_depth."
            )
        progress.report("Scoring")
    return work.draft, records


def _tested_values(candidates: Array, matrix: Matrix, snap: Snap) -> Floats:
    below, above = candidates["below"].ravel(), candidates["above"].ravel()
    features = np.tile(np.arange(candidates.shape[1]), len(candidates))
    middles = np.full(len(features), np.nan)
    midpoints(matrix, features, below.copy(), above.copy(), middles)
    values = snap(features, middles)
    is_category = (below >= 0) & (above < 0)
    values[is_category] = matrix.at(features[is_category], below[is_category])
    return values.reshape(candidates.shape)
