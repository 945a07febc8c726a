"""Random sequences of edits, against counts that are made row by row."""

import math
import sqlite3
from collections import defaultdict

import numpy as np
import pytest

import gaintree
from gaintree.algorithms import ALGORITHMS
from gaintree.model.file.read import from_json
from gaintree.model.file.write import to_json
from tests.tables import random_table

pytestmark = pytest.mark.filterwarnings("ignore::gaintree.Notice")

KINDS = [(name, "classification") for name in ALGORITHMS]
KINDS += [(name, "regression") for name in ALGORITHMS if name not in ("id3", "c4.5")]


def table_and_tree(seed, algorithm, task):
    table = random_table(seed, 160)
    if task == "regression":
        table["y"] = [int(label[1]) + row % 7 / 10 for row, label in enumerate(table["y"])]
    roles = {"weight" if seed % 2 else "frequency": "n"}
    if task == "classification" and seed % 3 == 0:
        roles["costs"] = {"k0": 4}
    features = [name for name in table if name[0] == "c"]
    tree = gaintree.fit(table, "y", algorithm=algorithm, task=task, features=features, **roles)
    weights = np.array(table["n"]) / (np.mean(table["n"]) if seed % 2 else 1)
    return table, tree, weights


def branch_of(model, node, value):
    nodes, feature = model.nodes, model.features[model.nodes.feature[node]]
    children = nodes.children(node)
    if value is None or (feature.kind == "category" and value not in feature.categories):
        return None
    if feature.kind != "category":
        return children[int(value > nodes.threshold[node])]
    code = feature.categories.index(value)
    return next((child for child in children if code in nodes.codes_of(child)), children[-1])


def weights_by_node(model, table, weights):
    nodes, held = model.nodes, {0: dict(enumerate(weights))}
    for node in np.flatnonzero(nodes.n_children):
        column, parts = table[model.features[nodes.feature[node]].name], defaultdict(dict)
        for row, weight in held[node].items():
            parts[branch_of(model, node, column[row])][row] = weight
        gaps = parts.pop(None, {})
        known = sum(sum(part.values()) for part in parts.values())
        for child in nodes.children(node):
            share = nodes.share[child]
            if model.shares_missing and known:
                assert share == pytest.approx(sum(parts[child].values()) / known, abs=1e-5)
            held[child] = parts[child] | {row: share * each for row, each in gaps.items() if share}
    return held


def assert_true_counts(model, table, weights):
    for node, held in weights_by_node(model, table, weights).items():
        labels, own = np.array(table["y"])[list(held)], np.array(list(held.values()))
        assert model.nodes.weight[node] == pytest.approx(own.sum(), abs=1e-6)
        if model.target.classes:
            counts = [own[labels == label].sum() for label in model.target.classes]
            assert model.nodes.stats[node] == pytest.approx(counts, abs=1e-6)
        elif held:
            mean = np.average(labels, weights=own)
            spread = math.sqrt(np.average((labels - mean) ** 2, weights=own))
            assert model.nodes.stats[node, :2] == pytest.approx([mean, spread], abs=1e-6)


def random_edit(rng, tree, table):
    node = int(rng.choice(tree.model.nodes.ids[:8]))
    column = str(rng.choice(tree.model.columns))
    values = sorted({value for value in table[column] if value is not None})
    at = [values[index] for index in rng.permutation(len(values))[: rng.integers(1, 4)]]
    if isinstance(values[0], str):
        at = [values[start::4] for start in range(len(at))]
    edits = [
        lambda: tree.prune(node),
        lambda: tree.split(node, column, table),
        lambda: tree.split(node, column, table, at=at),
        lambda: tree.split(node, column, table, at=at),
        lambda: tree.grow(node, table, max_depth=2),
        lambda: tree.refit(table),
    ]
    return edits[rng.integers(len(edits))]()


def assert_exports_agree(tree, table):
    names = tree.model.columns
    rows = list(zip(*(table[name] for name in names), strict=True))
    module, expected = {}, tree.predict(table).tolist()
    exec(tree.to_python(), module)
    exported = [module["predict"](dict(zip(names, row, strict=True))) for row in rows]
    assert exported == pytest.approx(expected)
    database = sqlite3.connect(":memory:")
    database.execute(f"CREATE TABLE data ({', '.join(names)})")
    database.executemany(f"INSERT INTO data VALUES ({', '.join('?' for _ in names)})", rows)
    assert [row[0] for row in database.execute(tree.to_sql("sqlite"))] == pytest.approx(expected)
    database.close()


@pytest.mark.parametrize(("algorithm", "task"), KINDS)
@pytest.mark.parametrize("seed", range(6))
def test_edited_trees_have_true_counts_and_ids_and_survive_saving(seed, algorithm, task, tmp_path):
    table, tree, weights = table_and_tree(seed, algorithm, task)
    rng, used, n_edits = np.random.default_rng(seed), set(tree.model.nodes.ids), 0
    for _ in range(12):
        before = tree.model.nodes
        try:
            tree = random_edit(rng, tree, table)
        except gaintree.GaintreeError as error:
            if any(words in str(error) for words in ("leaf", "No row", "No test", "one group")):
                continue
            raise
        n_edits += 1
        tree = gaintree.Tree(from_json(to_json(tree.model)))
        nodes = tree.model.nodes
        assert_true_counts(tree.model, table, weights)
        parents = dict(zip(before.ids, before.ids[before.parent], strict=True))
        for node_id, parent in zip(nodes.ids, nodes.ids[nodes.parent], strict=True):
            assert parents[node_id] == parent if node_id in parents else node_id not in used
        used |= set(nodes.ids)
    assert len(tree.model.edits) == n_edits > 0
    tree.draw(tmp_path / "tree.svg")
    if tree.classes:
        assert_exports_agree(tree, table)


@pytest.mark.parametrize(("algorithm", "task"), KINDS)
@pytest.mark.parametrize("seed", range(4))
def test_refit_or_growing_the_root_on_the_training_rows_changes_nothing(seed, algorithm, task):
    table, tree, _ = table_and_tree(seed, algorithm, task)
    for again in (tree.refit(table), tree.grow(0, table)):
        assert again.to_text() == tree.to_text()
        assert again.model.features == tree.model.features
        assert again.model.values.outputs == pytest.approx(tree.model.values.outputs)
        assert not again.model.broken


@pytest.mark.parametrize(("algorithm", "task"), KINDS)
@pytest.mark.parametrize("seed", range(4))
def test_refit_counts_other_rows(seed, algorithm, task):
    table, tree, _ = table_and_tree(seed, algorithm, task)
    few = {name: values[:25] for name, values in table.items()}
    model = from_json(to_json(tree.refit(few, weight=None, frequency=None).model))
    assert_true_counts(model, few, np.ones(25))
    assert model.target.event == tree.model.target.event
