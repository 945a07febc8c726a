"""Learning a tree one node at a time, keeping every figure that the learner compared."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from gaintree import progress
from gaintree.algorithms import Algorithm
from gaintree.arrays import Array, Floats
from gaintree.data.column import Column
from gaintree.data.dataset import Dataset
from gaintree.data.matrix import Matrix
from gaintree.errors import OptionError
from gaintree.learn.criteria.candidates import CANDIDATE
from gaintree.learn.draft import Draft, breadth_first
from gaintree.learn.finish import finish
from gaintree.learn.grow.cells import Cells
from gaintree.learn.grow.driver import split_together
from gaintree.learn.grow.thresholds import look_up_values, midpoints
from gaintree.learn.learner import Learner
from gaintree.learn.prune.error_based import DECISION
from gaintree.learn.prune.reduced_error import Validation
from gaintree.learn.recipe import Snap, settled
from gaintree.learn.settings import GrowthSettings
from gaintree.model.model import Model
from gaintree.model.nodes import Nodes
from gaintree.threads import Threads

MAX_SCORES = 20_000_000


class Sample(NamedTuple):
    """The rows of a small table, with the weights that growing saw and what each is called."""

    dataset: Dataset
    weights: Floats
    names: Column


class Prices(NamedTuple):
    """Prices of a leaf, in the unit of `ccp_alpha`."""

    by_node: Floats
    """The least at which each test is pruned away."""
    paid: float | None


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
    unknown: Floats = field(default_factory=lambda: np.empty((0, 0)))
    """The class counts of the rows that lack the chosen attribute, where those are shared."""
    stumps: dict[tuple[int, int], Nodes] = field(default_factory=dict)
    """Where they are not, a tree of just the candidate's test, by node and feature."""
    collapsed: dict[int, float] = field(default_factory=dict)
    """The nodes that collapsing made leaves, and their subtrees' training errors."""
    decisions: Array = field(default_factory=lambda: np.empty(0, DECISION))
    confidence: float = 0.0
    """That of error-based pruning, which costs can make stricter than the option."""
    prices: Prices | None = None
    validation: Validation | None = None
    class_weights: Floats | None = None
    """What costs multiplied each class's rows by, in `grown` and in every score."""
    sample: Sample | None = None


def trace_learning(learner: Learner) -> Trace:
    tracers = {"search": _trace_of_search, "cost-complexity": _trace_of_cart}
    trace = tracers.get(learner.algorithm.pruner, _trace_of_growing)(learner)
    is_searched = learner.algorithm.pruner == "search"
    if learner.cost_weights and not is_searched:
        trace.class_weights = learner.cost_weights.class_weights
    if (names := learner.examples.row_names) is not None:
        weights = learner.true_weights if is_searched else learner.weights
        trace.sample = Sample(learner.dataset, weights, names)
    return trace


def _trace_of_search(learner: Learner) -> Trace:
    from gaintree.learn.compact.trace import scores_by_node

    tree = learner.search()
    candidates, values, stumps = scores_by_node(
        tree, learner.dataset, learner.target, learner.settings
    )
    return Trace(
        algorithm=learner.algorithm,
        settings=learner.settings,
        grown=learner.model(tree.nodes, every_feature=True),
        final=learner.model(tree.nodes),
        scored=np.flatnonzero(tree.nodes.n_children),
        candidates=candidates,
        values=values,
        stumps=stumps,
    )


def _trace_of_cart(learner: Learner) -> Trace:
    from gaintree.learn.cart.grower import Rows
    from gaintree.learn.cart.learner import cart_model, cart_stages, node_prices
    from gaintree.learn.cart.trace import counted_as_grown, scores_by_node

    with learner.cart() as (table, grower):
        grown, price, _ = stages = cart_stages(table, grower)
        final = cart_model(stages, table, grower, learner)
    dataset, unit = learner.dataset, grower.gain_worth(1)
    rows = Rows(dataset.labels, learner.true_weights, dataset.exposure)
    nodes = counted_as_grown(grown, dataset, rows, grower)
    scored, candidates, stumps = scores_by_node(grown, dataset, rows, grower)
    values = np.full(candidates.shape, np.nan)
    for (node, feature), stump in stumps.items():
        values[scored.searchsorted(node), feature] = stump.threshold[0]
    return Trace(
        algorithm=learner.algorithm,
        settings=learner.settings,
        grown=learner.model(nodes, every_feature=True),
        final=final,
        scored=scored,
        candidates=candidates,
        values=values,
        stumps=stumps,
        prices=Prices(node_prices(grown, grower) / unit, None if price is None else price / unit),
    )


def _trace_of_growing(learner: Learner) -> Trace:
    dataset, threads = learner.dataset, Threads(1)
    settings = learner.settings._replace(thorough=True, prunes_early=False)
    matrix = dataset.matrix()
    cells = Cells.of(matrix)
    draft, records = _grow(learner, settings, matrix)
    look_up_values(draft, cells)
    nodes, origins = finish(draft, dataset.n_categories)
    number_of = np.full(len(draft.nodes) + 1, -1)
    number_of[origins] = np.arange(len(nodes))
    number_of[-1] = 0  # the empty leaves, which have no origin
    records.sort(key=lambda record: number_of[record[0]])
    candidates = np.array([own for _, own, _ in records], CANDIDATE).reshape(
        -1, len(dataset.features)
    )

    training_rows = learner.training_rows(cells, dataset.labels, learner.weights)
    pruned, decisions = learner.cut_back(draft, training_rows, threads, logged=True)
    for name in ("origin", "raised_origin"):
        decisions[name] = number_of[decisions[name]]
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
        final=learner.finished(learner.recounted(pruned, cells), snap),
        scored=number_of[[node for node, _, _ in records]],
        candidates=candidates,
        values=_tested_values(candidates, cells, snap),
        unknown=np.array([unknown for _, _, unknown in records]),
        collapsed=collapsed,
        decisions=decisions,
        confidence=learner.pessimism.confidence,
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


def _tested_values(candidates: Array, cells: Cells, snap: Snap) -> Floats:
    below, above = candidates["below"].ravel(), candidates["above"].ravel()
    features = np.tile(np.arange(candidates.shape[1]), len(candidates))
    middles = np.full(len(features), np.nan)
    midpoints(cells, features, below.copy(), above.copy(), middles)
    values = snap(features, middles)
    is_category = (below >= 0) & (above < 0)
    values[is_category] = cells.matrix.at(features[is_category], below[is_category])
    return values.reshape(candidates.shape)
