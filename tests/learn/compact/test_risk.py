"""Compact trees that a person would defend, above all for a rare event."""

import itertools
import math

import numpy as np
import pytest

import gaintree
from tests.learn.compact.test_trees import compact
from tests.tables import repeated


def applicants(n_rows, seed):
    """Return a table in which the risk, about 8%, rises smoothly with three of six columns."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(5, n_rows))
    grade = rng.integers(0, 6, n_rows)
    risk = 1 / (1 + np.exp(2.9 - 0.8 * x[0] + 0.6 * x[1] - 0.25 * (grade - 2.5)))
    table = {f"x{at}": column for at, column in enumerate(x)}
    return table | {"grade": np.array(list("ABCDEF"))[grade], "y": rng.random(n_rows) < risk}


def g_statistic(counts):
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    pairs = zip(counts.ravel(), expected.ravel(), strict=True)
    return 2 * sum(seen * math.log(seen / due) for seen, due in pairs if seen)


def test_rates_are_separated_although_no_decision_changes():
    table = {"term": ["short", "short", "long", "long"], "y": ["ok", "bad"] * 2}
    tree = compact(table | {"n": [8_900, 1_100, 2_310, 690]}, "y", frequency="n")
    rates = tree.predict_proba({"term": ["short", "long"]})[:, 0]
    assert rates == pytest.approx([0.11, 0.23], abs=0.002)


@pytest.mark.parametrize("is_informative", [False, True])
def test_a_cleanly_separable_rare_class_gets_its_leaf(is_informative):
    rng = np.random.default_rng(0)
    x, is_stolen = rng.normal(size=(3, 20_000)), np.arange(20_000) < 21
    is_a = is_informative * (x[0] + x[1] * x[2]) + rng.normal(size=20_000) > 0
    table = {"u": x[0], "v": x[1], "w": x[2], "flag": np.where(is_stolen, "stolen", "fine")}
    tree = compact(table, np.where(is_stolen, "fraud", np.where(is_a, "a", "b")))
    assert ((tree.predict(table) == "fraud") == is_stolen).all()
    assert [rule.support for rule in tree.rules() if rule.prediction == "fraud"] == [21]


@pytest.mark.parametrize("seed", range(4))
def test_a_budget_is_used_on_leaves_that_differ_and_are_not_slivers(seed):
    tree = compact(applicants(12_000, seed), max_leaves=12)
    nodes = tree.model.nodes
    assert tree.n_leaves == 12
    assert tree.depth <= 6
    assert set(tree.used_features) == {"x0", "x1", "grade"}
    assert nodes.weight.min() > 60
    for node in np.flatnonzero(tree.model.leaves_below == 2):
        assert g_statistic(nodes.stats[list(nodes.children(node))]) > 3.84


def test_the_size_grows_smoothly_with_the_rows():
    sizes = [compact(applicants(n, n)).n_leaves for n in (2_000, 6_000, 20_000, 60_000)]
    assert 3 <= sizes[0] < sizes[-1] <= 40
    assert all(0.8 <= later / size <= 2.5 for size, later in itertools.pairwise(sizes))


@pytest.mark.parametrize(("min_leaf", "least"), [(0.1, 300), ("4%", 120), (250, 250)])
def test_every_leaf_holds_min_leaf(min_leaf, least):
    tree = compact(applicants(3_000, 0), max_leaves=16, min_leaf=min_leaf)
    assert tree.n_leaves >= 6
    assert min(rule.support for rule in tree.rules()) >= least


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("n_rows", [300, 3_000, 12_000])
def test_noise_gets_one_leaf_even_with_a_budget(n_rows, n_classes):
    rng = np.random.default_rng(n_rows)
    X, y = rng.random((n_rows, 8)), rng.integers(0, n_classes, n_rows)
    assert compact(X, y).n_leaves == compact(X, y, max_leaves=12).n_leaves == 1


def test_very_many_classes_of_a_few_rows_each_do_not_look_like_a_finding():
    rng = np.random.default_rng(0)
    assert compact(rng.random((1_000, 5)), rng.integers(0, 200, 1_000).astype(str)).n_leaves == 1


@pytest.mark.parametrize("seed", range(4))
def test_a_small_pure_segment_never_pushes_a_tree_past_max_depth(seed):
    rng = np.random.default_rng(seed)
    (a, b), flag = rng.normal(size=(2, 3_000)), rng.random(3_000) < 0.02
    y = (rng.random(3_000) < 0.05 + 0.2 * (a > 0) + 0.2 * (b > 0)) | flag
    assert compact({"a": a, "b": b, "flag": flag}, y, max_depth=2).depth == 2


def test_a_branch_that_no_unseen_value_reaches_names_its_categories():
    groups = [(700, ("monthly", "a")), (150, ("yearly", "b")), (100, ("lifelong", "c"))]
    text = str(compact(repeated("plan y", *groups)))
    assert "plan = yearly → b" in text
    assert "≠" not in text


def test_gaps_take_the_larger_branch_of_a_test_that_none_reached():
    table = repeated(
        "plan spend y",
        (20, ("yearly", None, "stay")),
        (150, ("yearly", 5, "stay")),
        (150, ("yearly", 50, "stay")),
        (40, ("monthly", 5, "leave")),
        (100, ("monthly", 50, "pause")),
    )
    assert compact(table).predict({"plan": "monthly", "spend": None}).tolist() == ["pause"]


def test_the_probabilities_follow_from_the_counts_and_the_saved_prior(tmp_path):
    table = applicants(1_000, 1)
    compact(table).save(tmp_path / "tree.json")
    tree = gaintree.load(tmp_path / "tree.json")
    _, leaf, sizes = np.unique(
        found := tree.predict_proba(table)[:, 1], return_inverse=True, return_counts=True
    )
    nodes = tree.model.nodes
    prior = {nodes.weight[node]: nodes.prior[node] for node in nodes.leaves}
    for at, size in enumerate(sizes):
        smoothed = (table["y"][leaf == at].sum() + prior[size][1]) / (size + prior[size].sum())
        assert found[leaf == at] == pytest.approx(smoothed)
