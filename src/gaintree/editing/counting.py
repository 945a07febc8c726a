"""Sending labelled rows down a finished tree, to count them or to find those at a node."""

from dataclasses import replace

import numpy as np

from gaintree.arrays import Array
from gaintree.editing.rows import Rows
from gaintree.learn.draft import CATEGORY, NODE, USED, Draft
from gaintree.learn.finish import finish
from gaintree.learn.grow.cells import Cells
from gaintree.learn.prune.driver import recount
from gaintree.learn.prune.pessimism import Pessimism
from gaintree.learn.prune.route_rows import TrainingRows
from gaintree.model.edit import cut, subtree, with_shares_by_weight
from gaintree.model.model import Model
from gaintree.model.nodes import Nodes
from gaintree.model.predict import Predictor, RoutingTable, descend


def counted_on(model: Model, nodes: Nodes, rows: Rows) -> Nodes:
    """Return nodes that test the rows' features with the rows' counts. Priors stay as they are."""
    predictor = Predictor(replace(model, nodes=nodes, features=rows.features))
    stops = predictor.stops(rows.matrix)
    if model.shares_missing and nodes.n_children[stops].any():
        shared = _with_shared_rows(nodes, rows, len(model.target.classes))
        return with_shares_by_weight(replace(nodes, weight=shared.weight, stats=shared.stats))
    leaves = predictor.leaves(rows.matrix, stops)
    nodes = model.target.counted(nodes, leaves, rows.labels, rows.weights, rows.exposure)
    return with_shares_by_weight(nodes) if model.shares_missing else nodes


def rows_at(nodes: Nodes, node: int, rows: Rows) -> Rows:
    """Return the rows that reach a node, those that were shared at a part of their weight."""
    every, portions = np.arange(len(rows.labels)), np.ones(len(rows.labels))
    for child in nodes.path_to(node):
        parent = int(nodes.parent[child])
        below = subtree(nodes, parent)
        stops = descend(RoutingTable.of(cut(below, below.depth == 0)), rows.matrix, every)
        is_taken = stops == 1 + child - nodes.first_child[parent]
        portions *= np.where(stops == 0, nodes.share[child], is_taken)
    return rows.part(portions)


def with_every_category(nodes: Nodes, rows: Rows) -> Nodes:
    """Return unsmoothed nodes with an empty leaf for the categories that a test does not list."""
    return finish(_draft_of(nodes, nodes.stats.shape[1]), _n_categories(rows))[0]


def _with_shared_rows(nodes: Nodes, rows: Rows, n_classes: int) -> Nodes:
    n_categories = _n_categories(rows)
    labels = rows.labels.astype(np.uint16)
    training_rows = TrainingRows(
        Cells.of(rows.matrix), labels, rows.weights, rows.grain, n_categories
    )
    pessimism = Pessimism.without_costs()  # for estimates that nothing here reads
    return finish(recount(_draft_of(nodes, n_classes), training_rows, pessimism), n_categories)[0]


def _n_categories(rows: Rows) -> Array:
    return np.array([len(feature.categories) for feature in rows.features])


def _draft_of(nodes: Nodes, n_classes: int) -> Draft:
    """Return a draft with the tests of finished nodes, and no rows."""
    records, categories = np.zeros(len(nodes), NODE), np.zeros(len(nodes.codes), CATEGORY)
    for name in ("feature", "threshold", "first_child", "n_children", "share", "n_codes"):
        records[name] = getattr(nodes, name)
    records["first_code"] = nodes.n_codes.cumsum() - nodes.n_codes
    categories["code"] = nodes.codes
    used = np.array([(len(records), len(categories))], USED)
    return Draft(records, np.zeros((len(nodes), n_classes)), categories, used)
