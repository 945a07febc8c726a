"""Edits are checked against the same edits of a plain nested form of the tree."""

from dataclasses import replace

import duckdb
import numpy as np
import pytest

import gaintree
from gaintree.model.edit import cut, graft, recounted, subtree
from gaintree.model.file.read import from_json
from gaintree.model.file.write import to_json
from tests.tables import random_table, with_shuffled_ids


def grown(seed):
    table = random_table(seed, n_rows=120)
    return gaintree.fit(table, "y", features=list(table)[:-2], algorithm="id3", max_depth=4), table


def nested(nodes, node=0, leaves=(), grafts=None):
    """Return a node's test, counts and branches, with some nodes made leaves or replaced."""
    if node in (grafts or {}):
        return grafts[node]
    if node in leaves or not nodes.n_children[node]:
        return nodes.stats[node].tolist()
    branches = [
        (nodes.codes_of(child), nodes.share[child], nested(nodes, child, leaves, grafts))
        for child in nodes.children(node)
    ]
    return nodes.feature[node], str(nodes.threshold[node]), nodes.weight[node], branches


@pytest.mark.parametrize("seed", range(10))
def test_cutting_and_grafting_match_their_definitions(seed):
    nodes, rng = grown(seed)[0].model.nodes, np.random.default_rng(seed)
    first, second, third = rng.integers(len(nodes), size=3).tolist()
    is_test = (nodes.n_children > 0) & ~np.isin(np.arange(len(nodes)), [first, second])

    assert nested(cut(nodes, is_test)) == nested(nodes, leaves=[first, second])
    assert nested(subtree(nodes, first)) == nested(nodes, first)
    grafted = graft(nodes, {first: subtree(nodes, third), second: nodes})
    expected = {first: nested(nodes, third), second: nested(nodes)}
    assert nested(grafted) == nested(nodes, grafts=expected)


def test_ids_survive_edits_and_are_never_used_again(examples):
    nodes = gaintree.fit(examples / "tennis.csv").model.nodes  # nodes 2 and 3 are tests
    pruned = cut(nodes, np.isin(nodes.ids, [0, 3]))
    assert pruned.ids.tolist() == [0, 1, 2, 3, 6, 7]
    assert graft(pruned, {2: subtree(nodes, 2)}).ids.tolist() == [0, 1, 2, 3, 8, 9, 6, 7]


def test_every_view_names_a_node_by_its_stored_id(examples):
    model = gaintree.fit(examples / "tennis.csv", algorithm="compact", min_cases=1).model
    nodes = replace(model.nodes, ids=model.nodes.ids + 700, next_id=800)
    tree = gaintree.Tree(from_json(to_json(replace(model, nodes=nodes))))
    row = gaintree.read_table(examples / "tennis.csv").row(0, named=True)

    assert tree.model.nodes.next_id == 800
    assert sorted(rule.node for rule in tree.rules()) == (nodes.leaves + 700).tolist()
    assert tree.explain(row).branches[0].node > 700
    for text in (tree.to_sql(), tree.to_python(), tree.to_dot(), tree.to_mermaid()):
        assert all(str(leaf + 700) in text for leaf in nodes.leaves)
    exec(tree.to_python(), module := {})
    assert module["predict"](row) == tree.predict(row)[0]


@pytest.mark.parametrize("algorithm", ["c4.5", "compact"])
def test_no_result_depends_on_the_order_of_ids(examples, algorithm):
    data = gaintree.read_table(examples / "loans.csv")
    tree = gaintree.fit(data, algorithm=algorithm, max_depth=3, ignore="loan_id")
    shuffled = gaintree.Tree(from_json(to_json(with_shuffled_ids(tree).model)))
    labels = tree.predict(data).tolist()

    for view in ("to_text", "to_dict", "to_onnx", "_repr_html_"):
        assert getattr(shuffled, view)() == getattr(tree, view)()
    assert str(shuffled.rules()) == str(tree.rules())
    assert shuffled.predict(data).tolist() == labels
    assert duckdb.sql(shuffled.to_sql()).pl()["prediction"].to_list() == labels
    exec(shuffled.to_python(), module := {})
    assert [module["predict"](row) for row in data.iter_rows(named=True)] == labels


@pytest.mark.parametrize("seed", range(5))
def test_recounting_sums_the_leaves(seed):
    nodes = grown(seed)[0].model.nodes
    stats = np.random.default_rng(seed).integers(0, 9, nodes.stats.shape).astype(float)
    counted = recounted(nodes, stats.sum(axis=1), stats)
    for node in range(len(nodes)):
        below = [leaf for leaf in nodes.leaves if node in (0, *nodes.path_to(leaf))]
        assert counted.stats[node].tolist() == stats[below].sum(axis=0).tolist()
        assert counted.weight[node] == stats[below].sum()


@pytest.mark.parametrize("algorithm", ["id3", "c4.5", "compact"])
def test_no_result_depends_on_the_name_of_the_algorithm(examples, algorithm):
    tree = gaintree.fit(examples / "loans.csv", algorithm=algorithm, max_depth=3, ignore="loan_id")
    for other in ("id3", "c4.5", "compact", None):
        renamed = gaintree.Tree(from_json(to_json(replace(tree.model, algorithm=other))))
        for view in ("to_text", "to_sql", "to_python", "to_onnx", "to_dot", "_repr_html_"):
            assert getattr(renamed, view)() == getattr(tree, view)()
