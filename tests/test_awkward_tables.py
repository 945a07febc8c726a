"""Small inputs of the kinds that break tree learners."""

import math
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest

import gaintree
from gaintree import DataError, Notice, OptionError
from tests.tables import repeated


def test_an_unseen_category_is_shared_out_with_one_notice():
    tree = gaintree.fit(repeated("hull fate", (12, ("oak", "float")), (8, ("iron", "sink"))))
    boats = {"hull": ["oak", "cork", "iron"]}

    with pytest.warns(Notice, match="'hull' has 1 value not seen.*'cork'") as notices:
        assert tree.predict(boats).tolist() == ["float", "float", "sink"]

    assert [notice.filename for notice in notices] == [__file__]
    with pytest.warns(Notice):
        assert tree.predict_proba(boats)[1] == pytest.approx([0.6, 0.4])


@pytest.mark.parametrize(
    "labels", [(3, 7, 11), (0.5, 1.0, 2.0), (False, True, True), (2**70, 1, "a")]
)
def test_labels_keep_their_type(labels, tmp_path):
    shifts = ["day", "night", "late"]
    rows = list(zip(shifts, labels, strict=True))
    gaintree.fit(rows * 6, columns=["shift", "y"], task="classification").save(
        tmp_path / "tree.json"
    )
    predicted = gaintree.load(tmp_path / "tree.json").predict({"shift": shifts})
    assert repr(predicted.tolist()) == repr(list(labels))


def test_columns_are_matched_by_name():
    tree = gaintree.fit(repeated("depth width y", (6, (1, 9, "a")), (6, (9, 1, "b"))))
    assert tree.predict({"x": [0, 0], "width": [9, 1], "depth": [1, 9]}).tolist() == ["a", "b"]
    with pytest.raises(DataError, match="no column 'depth'"):
        tree.predict({"width": [9]})


@pytest.mark.parametrize(
    ("low", "high"),
    [(0.1, 0.7), (2e-9, 6e-9), (1.0, math.nextafter(1, 2)), (-math.inf, 0), (1e308, 1.7e308)],
)
def test_the_printed_threshold_is_the_real_one(low, high):
    tree = gaintree.fit(repeated("dose y", (6, (low, "low")), (6, (high, "high"))))
    printed = float(str(tree).split("≤")[1].split()[0])
    doses = {"dose": [printed, math.nextafter(printed, math.inf)]}
    assert printed == low
    assert pickle.loads(pickle.dumps(tree)).predict(doses).tolist() == ["low", "high"]


@pytest.mark.parametrize("algorithm", ["id3", "c4.5"])
def test_identical_rows_make_one_leaf(algorithm):
    tree = gaintree.fit(repeated("a y", (4, (1, "y")), (2, (1, "n"))), algorithm=algorithm)
    assert (tree.n_leaves, tree.depth, tree.to_dict()) == (1, 0, "y")
    assert tree.predict_proba({"a": 1})[0] == pytest.approx([1 / 3, 2 / 3])


def test_one_class():
    tree = gaintree.fit({"a": [1.5, 2, 3], "y": ["k"] * 3})
    assert tree.predict_proba({"a": [1, None]}).tolist() == [[1], [1]]
    assert tree.importances == {"a": 0}
    assert str(tree) == "y → k  (3 rows; k: 100%)"


def test_a_missing_value_takes_every_branch():
    lanes = repeated("lane y", (6, ("a", "go")), (6, ("b", "go")), (8, ("c", "stop")))
    tree = gaintree.fit(lanes)
    assert tree.predict({"lane": None}).tolist() == ["go"]
    assert tree.predict_proba({"lane": np.nan})[0] == pytest.approx([0.6, 0.4])


def test_missing_training_values_are_shared_out():
    soil = repeated("soil y", (6, ("clay", "wet")), (3, ("sand", "dry")), (3, (None, "wet")))
    assert gaintree.fit(soil).model.nodes.weight == pytest.approx([12, 8, 4])


@pytest.mark.parametrize("algorithm", ["id3", "c4.5"])
@pytest.mark.parametrize("each", [0.003, 1, 500])
def test_the_size_of_relative_weights_does_not_matter(each, algorithm):
    tiers = repeated("tier w y", (8, ("gold", each, "stay")), (8, ("tin", each, "leave")))
    tree = gaintree.fit(tiers, weight="w", algorithm=algorithm)
    assert tree.model.nodes.stats.tolist() == [[8, 8], [0, 8], [8, 0]]


def test_equal_weights_leave_a_real_tree_unchanged(shared):
    telco = gaintree.read_table(shared / "data/csv/telco-churn.csv").drop("customerID")
    weighted = gaintree.fit(telco.with_columns(w=500), "Churn", weight="w")
    assert str(weighted) == str(gaintree.fit(telco))


@pytest.mark.parametrize("bad", [-1, np.nan, np.inf])
def test_a_bad_weight_is_named(bad):
    with pytest.raises(DataError, match="Row 2 of 'w'"):
        gaintree.fit({"a": [1, 2], "w": [1, bad], "y": [0, 1]}, weight="w")


@pytest.mark.parametrize("blank", [None, np.nan, pd.NA, ""])
def test_rows_without_a_label_are_left_out_with_a_notice(examples, blank):
    days = pl.read_csv(examples / "tennis.csv").to_dict(as_series=False)
    days["play"][3] = days["play"][9] = blank
    with pytest.warns(Notice, match="2 rows with no 'play'"):
        tree = gaintree.fit(days)
    assert (tree.classes, tree.model.nodes.weight[0]) == (["no", "yes"], 12)


def test_a_repeated_column_name_is_refused():
    with pytest.raises(DataError, match="2 columns are named 'mass'"):
        gaintree.fit(pd.DataFrame([[1, 2, "a"]], columns=["mass", "mass", "y"]))


def test_a_many_valued_column_is_tested_when_nothing_else_can_be():
    rng = np.random.default_rng(0)
    states = np.arange(50).repeat(3)
    table = {"state": [f"s{n}" for n in states], "noise": rng.random(150), "y": states % 2}
    assert gaintree.fit(table).used_features == ["state"]


def test_a_tree_two_thousand_levels_deep(tmp_path):
    table = {"x": np.arange(2001) + 0.5, "y": np.arange(2001) % 2}
    gaintree.fit(table, algorithm="id3").save(tmp_path / "deep.json")

    tree = gaintree.load(tmp_path / "deep.json")

    assert tree.depth == 2000
    assert str(tree).count("─") == 4000
    assert tree.predict(table).tolist() == table["y"].tolist()
    assert tree.predict_proba({"x": None})[0] == pytest.approx([1001 / 2001, 1000 / 2001])
    assert gaintree.Tree.from_dict(tree.to_dict()).depth == 2000


def test_a_deep_tree_is_pruned_without_recursion():
    x = np.arange(1500.0)
    tree = gaintree.fit({"x": x, "n": np.full(1500, 40), "y": x % 2}, frequency="n")
    assert (tree.depth, tree.n_leaves) == (1499, 1500)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_dept": 2}, "Did you mean 'max_depth'"),
        ({"algorithm": "c45"}, "Did you mean 'c4.5'"),
        ({"confidence": 0.9}, "at most 0.5"),
        ({"max_depth": 2.5}, "whole number"),
        ({"prune": "no"}, "True or False"),
        ({"algorithm": "id3", "min_cases": 5}, "not of id3"),
        ({"sheet": "one"}, "only applies to a file"),
        ({"weight": "y"}, "two of the roles"),
    ],
)
def test_a_bad_option_gets_a_way_out(options, message):
    with pytest.raises(OptionError, match=message):
        gaintree.fit({"a": [1, 2], "y": [0, 1]}, **options)


def test_integer_column_labels_match_by_name():
    frame = pd.DataFrame([["a", 1, 9]] * 6 + [["b", 9, 1]] * 6)
    assert gaintree.fit(frame, 0).predict(frame[[2, 1]]).tolist() == frame[0].tolist()
    X = frame[[1, 2]].set_axis([0, 1], axis=1)
    assert gaintree.C45Classifier().fit(X, frame[0]).score(X[[1, 0]], frame[0]) == 1


@pytest.mark.parametrize("pick", [lambda frame: frame["y"], lambda frame: frame[["y"]]])
def test_labels_taken_from_the_table_are_not_learned_from_themselves(pick):
    frame = pd.DataFrame(repeated("y a", (6, ("p", 1)), (5, ("q", 2)), (1, ("q", 1))))
    with pytest.warns(Notice, match="same name as the labels"):
        assert gaintree.fit(frame, pick(frame)).used_features == ["a"]


def test_a_boolean_mask_picks_columns():
    tree = gaintree.fit([[0, 0, 1], [0, 0, 2]] * 4, [0, 1] * 4, categorical=[False, False, True])
    assert tree.to_dict() == {"x2": {1: 0, 2: 1}}


def test_a_runaway_tree_is_refused(monkeypatch):
    monkeypatch.setattr("gaintree.learn.grow.driver._NODES_ALWAYS_ALLOWED", 0)
    rng = np.random.default_rng(0)
    words = np.where(rng.random((1500, 3)) < 0.3, None, rng.integers(0, 150, (1500, 3)).astype(str))
    with pytest.raises(DataError, match="The tree passed 12,000 nodes"):
        gaintree.fit(words, rng.integers(0, 2, 1500), algorithm="id3")
