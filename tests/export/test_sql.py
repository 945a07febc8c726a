"""Exported queries, run in real engines, against `predict`."""

import math
from dataclasses import replace
from datetime import date, datetime, timedelta, timezone

import numpy as np
import pytest

import gaintree
from gaintree.export.sql.query import to_sql
from tests.export.cases import CASES, built, expected, expected_nodes
from tests.tables import repeated


def assert_agrees(database, tree, columns):
    database.load(columns)
    names, rows = database.run(to_sql(tree.model, database.dialect, keep=["row"]))
    labels, probabilities = expected(tree, columns)
    rows.sort()
    assert names == ["row", "prediction", *tree.model.target.output_names]
    assert [row[1] for row in rows] == labels
    assert {type(value) for row in rows for value in row[2:]} == {float}
    np.testing.assert_allclose([row[2:] for row in rows], probabilities, rtol=0, atol=1e-9)


@pytest.mark.parametrize("name", [name for name in CASES if not name.startswith("shared-")][::3])
def test_the_node_column_agrees_with_apply(database, name):
    tree, columns = CASES[name](None)
    database.load(columns)
    names, rows = database.run(tree.to_sql(database.dialect, keep=["row"], node=True))
    rows.sort()
    assert names == ["row", "prediction", *tree.model.target.output_names, "node"]
    assert [row[-1] for row in rows] == expected_nodes(tree, columns)
    assert [row[1] for row in rows] == expected(tree, columns)[0]


def numbers(tree, values):
    rng = np.random.default_rng(1)
    return {name: rng.choice(np.array(values), 60).tolist() for name in tree.used_features}


@pytest.mark.parametrize("name", CASES)
def test_the_query_agrees_with_predict(database, name, request):
    shared = request.getfixturevalue("shared") if name.startswith("shared-") else None
    assert_agrees(database, *CASES[name](shared))


@pytest.mark.parametrize("algorithm", ["c4.5", "compact"])
def test_a_very_deep_tree_runs(database, algorithm):
    # DuckDB runs the sums of the deeper tree too, but takes half a minute to plan them.
    depth = 300 if (database.dialect, algorithm) == ("duckdb", "c4.5") else 2000
    shape = [True, *[True, False] * (depth - 1), False, False]
    tree = built(shape, np.arange(depth, 0, -1), algorithm)
    assert tree.depth == depth
    assert_agrees(database, tree, numbers(tree, [0.5, 2.0, 3.5, 700.0, 1999.0, None]))


@pytest.mark.parametrize("algorithm", ["c4.5", "compact"])
def test_a_full_tree_deeper_than_case_may_nest_runs(database, algorithm):
    thresholds = np.random.default_rng(2).normal(size=1023)
    tree = built([True] * 1023 + [False] * 1024, thresholds, algorithm, n_features=7)
    assert_agrees(database, tree, numbers(tree, [*thresholds[:9].tolist(), None]))


def test_hundreds_of_classes_run(database):
    tree = built([True, False, False], [1.0], "c4.5", n_features=1, n_classes=161)
    assert_agrees(database, tree, {"x0": [0.0, 2.0, None]})


@pytest.mark.parametrize("algorithm", ["c4.5", "compact"])
@pytest.mark.parametrize("threshold", [-math.inf, 0.5, math.inf])
def test_nan_is_unknown_and_infinity_is_a_number(database, algorithm, threshold):
    tree = built([True, False, False], [threshold], algorithm, n_features=1)
    infinities = [] if database.dialect == "mysql" else [-math.inf, math.inf]
    for shares in (tree.model.nodes.share, 1 - tree.model.nodes.share):
        model = replace(tree.model, nodes=replace(tree.model.nodes, share=shares))
        assert_agrees(database, gaintree.Tree(model), {"x0": [0.0, 1.0, math.nan, *infinities]})


def test_any_moment_of_a_day_counts_as_that_day(database):
    tree = gaintree.fit(repeated("x y", (6, (date(2024, 1, 1), "a")), (6, (date(2024, 1, 2), "b"))))
    midnight = datetime(2024, 1, 2)
    assert_agrees(database, tree, {"x": [midnight - timedelta(microseconds=1), midnight, None]})


def test_instants_compare_across_time_zones(database):
    if database.dialect == "mysql":
        pytest.skip("MySQL's DATETIME has no time zone")
    tree, columns = CASES["instants-c4.5"](None)
    zone = timezone(timedelta(hours=8))
    assert_agrees(database, tree, {"x": [x and x.astimezone(zone) for x in columns["x"]]})


@pytest.mark.parametrize("algorithm", ["c4.5", "compact"])
@pytest.mark.parametrize("is_ordered", [False, True])
def test_a_column_of_many_categories_runs(database, algorithm, is_ordered):
    words = [f"w{index}" for index in range(70)]
    table = {"x": words * 8, "y": [f"k{index // 9 % 3}" for index in range(70)] * 8}
    tree = gaintree.fit(table, algorithm=algorithm, ordered={"x": words} if is_ordered else {})
    assert_agrees(database, tree, {"x": [*words, "W1", "new", None]})


@pytest.mark.parametrize("depth", [1, 30])
def test_a_tree_from_a_dict_gives_null_where_it_has_no_branch(database, depth):
    nested = {"b": {"x": "deep", ("y", "z"): "wide"}}
    for _ in range(depth):
        nested = {"a": {"on": nested, "off": "stop"}}
    model = gaintree.Tree.from_dict({"b": {("x", "y", "w"): nested}}).model
    a, b = ["on", "on", "off", "on", "on", "ON", None], ["x", "y", "x", "w", "z", "x", "x"]
    database.load({"a": a, "b": b})

    names, rows = database.run(to_sql(model, database.dialect, keep=["row"]))

    assert names == ["row", "prediction"]
    assert [label for _, label in sorted(rows)] == ["deep", "wide", "stop", *[None] * 4]


@pytest.mark.parametrize("algorithm", ["c4.5", "compact"])
@pytest.mark.parametrize("name", ["leaf", "best", "t", "select"])
def test_kept_columns_are_untouched_and_clash_with_no_working_name(database, algorithm, name):
    tree = gaintree.fit(
        repeated(f"{name} y", (9, ("a", "p")), (6, ("b", "q"))), algorithm=algorithm
    )
    database.load({name: ["b", "unseen"]}, "inputs")
    _, rows = database.run(to_sql(tree.model, database.dialect, "inputs", keep=name))
    assert sorted(row[:2] for row in rows) == [("b", "q"), ("unseen", "p")]


def test_a_column_that_the_table_lacks_is_an_error(database):
    database.load({"other": [1.0]})
    with pytest.raises(Exception, match="dose"):
        database.run(to_sql(CASES["threshold-c4.5"](None)[0].model, database.dialect))


@pytest.mark.parametrize("algorithm", ["c4.5", "compact"])
@pytest.mark.parametrize("column_type", ["FLOAT4", "FLOAT8"])
def test_a_single_precision_tree_suits_either_precision(database, algorithm, column_type):
    table = {"x": np.repeat(np.float32([0.1, 0.2, 0.7, 0.8]), 20), "y": np.repeat([*"abcd"], 20)}
    name = f"{algorithm[:2]}_{column_type.lower()}"
    database.run(f"CREATE TEMPORARY TABLE {name} (x {column_type})")
    database.run(f"INSERT INTO {name} VALUES (0.1), (0.2), (0.7), (0.8)")
    query = gaintree.fit(table, algorithm=algorithm).to_sql(database.dialect, name, "x")
    assert [row[1] for row in sorted(database.run(query)[1])] == [*"abcd"]
