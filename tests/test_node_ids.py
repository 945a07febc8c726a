"""Every route names a node by the same id."""

import re
from dataclasses import replace

import duckdb
import numpy as np
import polars as pl
import pytest

import gaintree
from tests.cli.test_commands import run
from tests.export.cases import CASES, expected_nodes, with_new_spellings_unseen


def renumbered(tree):
    """Return the tree with ids that are not positions, as after an edit."""
    nodes = tree.model.nodes
    ids = 1000 - 7 * np.arange(len(nodes))
    return gaintree.Tree(replace(tree.model, nodes=replace(nodes, ids=ids, next_id=1001)))


def exported_nodes(tree, columns):
    module = {}
    exec(tree.to_python(), module)
    rows = zip(*columns.values(), strict=True)
    return [module["apply"](dict(zip(columns, row, strict=True))) for row in rows]


@pytest.fixture(params=["status", "income"])
def tree(request, examples):
    options = {"ignore": ["account_id"], "algorithm": "compact", "max_leaves": 5}
    options["task"] = "regression" if request.param == "income" else "classification"
    table = pl.read_csv(examples / "accounts.csv").drop_nulls(request.param)
    return renumbered(gaintree.fit(table, request.param, **options))


def test_a_shared_row_takes_the_heaviest_branch_at_each_test():
    # The largest leaf is "right", but the heavier branch at the root is the other.
    rows = [("left", "p", "A")] * 30 + [("left", "q", "B")] * 35 + [("right", "q", "C")] * 40
    tree = gaintree.fit(rows, columns=["side", "kind", "y"], algorithm="id3")
    node_of = {rule.prediction: rule.node for rule in tree.rules()}
    asked = {"side": [None, None, "right", "left"], "kind": [None, "p", None, None]}
    assert tree.apply(asked).tolist() == [node_of[label] for label in "BACB"]


@pytest.mark.parametrize("name", [name for name in CASES if not name.startswith("shared-")])
def test_the_python_export_agrees_with_apply(name):
    tree, columns = CASES[name](None)
    found = exported_nodes(tree, with_new_spellings_unseen(tree, columns))
    assert found == expected_nodes(tree, columns)


def test_every_route_gives_a_row_the_same_id(tree, examples, tmp_path):
    path = examples / "accounts-next.csv"
    data, nodes = pl.read_csv(path), tree.apply(path).tolist()
    assert set(nodes) == {rule.node for rule in tree.rules()}
    assert exported_nodes(tree, data.to_dict(as_series=False)) == nodes
    scored = duckdb.sql(tree.to_sql(keep=["account_id"], node=True)).fetchall()
    assert [row[-1] for row in sorted(scored)] == nodes
    tree.save(model := tmp_path / "tree.json")
    assert (
        pl.read_csv(run("predict", model, path, "--node").stdout_bytes)["node"].to_list() == nodes
    )
    assert "its own column" in run("predict", model, path, "--node", "--keep", "node").stderr


def test_every_view_shows_the_ids_when_asked(tree, tmp_path):
    def shown(text):
        return sorted(map(int, re.findall(r"(?:\[|#91;)(\d+)(?:\]|#93;) ", text)))

    tree.save(model := tmp_path / "tree.json")
    every, leaves = sorted(tree.model.nodes.ids), sorted(rule.node for rule in tree.rules())
    assert shown(run("show", model, "--ids").stdout) == every
    assert shown(run("show", model, "--rules", "--ids").stdout) == leaves
    assert sorted(tree.rules(ids=True).to_frame()["node"]) == leaves
    for form in ("dot", "mermaid"):
        assert shown(run("export", model, "--to", form, "--ids").stdout) == every
    run("draw", model, "--ids", "-o", picture := tmp_path / "tree.svg")
    assert shown(picture.read_text()) == every
    assert shown(tree.to_text() + tree.to_dot() + str(tree.rules())) == []


def test_a_tree_from_a_dict_has_ids_too():
    tree = gaintree.Tree.from_dict({"hull": {"oak": "floats", "iron": "sinks"}})
    data = pl.DataFrame({"hull": ["iron", "oak"]})
    assert tree.apply(data).tolist() == [2, 1]
    assert duckdb.sql(tree.to_sql(node=True)).fetchall() == [("sinks", 2), ("floats", 1)]
    assert duckdb.sql(gaintree.Tree.from_dict("a").to_sql(node=True)).fetchall() == [("a", 0)] * 2
