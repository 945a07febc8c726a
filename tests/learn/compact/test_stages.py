"""Each stage of the search against a plain reference, or against the search without it."""

import itertools

import numpy as np
import pytest

from gaintree.learn.compact import classes, columns, goal, search, stages
from gaintree.learn.compact.binary_tree import BinaryTree
from gaintree.learn.compact.grower import Grower
from gaintree.learn.compact.loss import Loss
from gaintree.learn.compact.training_set import ROW, Criteria, TrainingSet
from tests.learn.compact.test_risk import applicants
from tests.learn.compact.test_trees import compact

N_BINS = 6


def bits(labels):
    counts = np.bincount(labels)[np.bincount(labels) > 0]
    return -(counts * np.log2(counts / counts.sum())).sum()


def random_grower(seed, n_classes, is_category):
    """Return a grower on three columns, whose last code is a gap, and the labels."""
    rng = np.random.default_rng(seed)
    codes = rng.integers(0, N_BINS + 1, (400, 3)).astype(np.uint16)
    labels = ((codes.sum(axis=1) + rng.integers(0, 7, 400)) // 5 % n_classes).astype(int)
    rows = np.zeros(400, ROW)
    rows["real"] = rows["weight"] = 1
    rows["total"], rows["outcome"] = (labels, 0) if n_classes == 2 else (1, labels)
    n_outcomes = 1 if n_classes == 2 else n_classes
    table = TrainingSet(codes, rows, np.full(3, N_BINS + 1), np.full(3, is_category), n_outcomes)
    return Grower(table, Criteria(Loss(0.0, 1.0, 0.0, n_classes == 2), np.ones(n_classes))), labels


def thresholds(codes):
    for column, last, gaps_left in itertools.product(codes.T, range(N_BINS), (False, True)):
        yield np.where(column == N_BINS, gaps_left, column <= last)


@pytest.mark.parametrize("seed", range(6))
def test_a_refined_root_is_the_best_threshold_for_the_subtrees_below_it(seed):
    grower, labels = random_grower(seed, 2 + seed % 3, is_category=False)
    codes, root = grower.table.codes, BinaryTree.leaf(grower.table)
    tree = grower.grown(grower.split_on(root, 0, seed % 3, 0.3), 4)
    left, right = tree.leaf_of(codes, 1), tree.leaf_of(codes, 2)

    def loss(leaves):
        return sum(bits(labels[leaves == leaf]) for leaf in set(leaves.tolist()))

    refined = grower.refined(tree)
    goes_left = refined.goes_left[0, codes[:, refined.nodes["column"][0]]]
    least = min(loss(np.where(test, left, right)) for test in thresholds(codes))
    assert loss(np.where(goes_left, left, right)) == pytest.approx(least)
    assert refined.loss == pytest.approx(loss(refined.leaf_of(codes)))
    assert refined.loss <= least + 1e-6


@pytest.mark.parametrize("seed", range(6))
def test_a_leaf_takes_the_best_grouping_of_two_classes(seed):
    grower, labels = random_grower(seed, 2, is_category=True)
    groups = itertools.product((False, True), repeat=N_BINS + 1)
    tests = (np.array(group)[column] for group in groups for column in grower.table.codes.T)
    least = min(bits(labels[test]) + bits(labels[~test]) for test in tests)
    assert grower.grown(BinaryTree.leaf(grower.table), 1).loss == pytest.approx(least)


def log_loss(make_table, n_rows, n_tables=6, **options):
    """Return the mean log-loss on new rows of trees grown on several tables."""
    new = make_table(5_000, 99)
    trees = (compact(make_table(n_rows, seed), **options) for seed in range(n_tables))
    return np.mean([tree.evaluate(new).log_loss for tree in trees])


def three_blobs(n_rows, seed):
    rng = np.random.default_rng(seed)
    y = np.arange(n_rows) % 3
    x = rng.normal(size=(6, n_rows)) + 1.5 * (np.arange(6)[:, None] % 3 == y)
    return {f"x{at}": column for at, column in enumerate(x)} | {"y": y}


def test_invented_rows_help_a_small_table(monkeypatch):
    with_them = log_loss(three_blobs, 120)
    monkeypatch.setattr(stages, "_MOST_ROWS_HELPED", 0)
    assert with_them < log_loss(three_blobs, 120) - 0.02


def test_taught_outcomes_keep_a_tree_from_fitting_noise(monkeypatch):
    def n_useless(tree):
        tested = tree.model.nodes.feature[tree.model.nodes.n_children > 0]
        return sum(tree.used_features[at] in ("x2", "x3", "x4") for at in tested)

    tables = [applicants(9_000, seed) for seed in range(3)]
    taught = sum(n_useless(compact(table, max_leaves=24)) for table in tables)
    monkeypatch.setattr(goal, "_LEAST_TRUST", 1.0)
    assert taught < sum(n_useless(compact(table, max_leaves=24)) for table in tables)


def decoyed_xor(n_rows, seed):
    """The class is an XOR of two columns, and a third column tells a little by itself."""
    rng = np.random.default_rng(seed)
    a, b, *others = rng.integers(0, 2, (8, n_rows))
    decoy = np.where(rng.random(n_rows) < 0.3, a ^ b, others[0])
    return {f"x{at}": x for at, x in enumerate([decoy, *others[1:], a, b])} | {"y": a ^ b}


def test_restarts_find_tests_that_only_work_together(monkeypatch):
    table = decoyed_xor(9_000, 0)
    assert compact(table, max_leaves=4).evaluate(table).accuracy == 1
    monkeypatch.setattr(search, "_RESTARTED_NODES", 0)
    assert compact(table, max_leaves=4).evaluate(table).accuracy < 0.9


def test_refining_improves_on_the_greedy_tests(monkeypatch):
    monkeypatch.setattr(search, "_RESTARTED_NODES", 0)
    refined = log_loss(three_blobs, 9_000, 2, max_leaves=10)
    monkeypatch.setattr(search, "_ROUNDS", 0)
    assert refined < log_loss(three_blobs, 9_000, 2, max_leaves=10) - 0.003


def test_a_threshold_inside_a_bin_is_found_only_by_sharpening(monkeypatch):
    x = np.random.default_rng(0).random(5_000)
    table = {"x": x, "y": x > 0.3712}
    assert compact(table).evaluate(table).accuracy == 1
    monkeypatch.setattr(columns, "_SCOUTED_SPLITS", 0)
    assert compact(table).evaluate(table).accuracy < 1


def test_counting_errors_spends_scarce_leaves_on_decisions(monkeypatch):
    # `sure` sets a pure eighth apart, which tells more; `side` decides more rows rightly.
    rng = np.random.default_rng(0)
    y = rng.integers(0, 2, 10_000)
    table = {"sure": y * (rng.random(10_000) < 0.25), "side": y ^ (rng.random(10_000) < 0.32)}
    assert compact(table, y, max_leaves=2).used_features == ["side"]
    monkeypatch.setattr(classes, "_BITS_PER_ERROR", 0.0)
    assert compact(table, y, max_leaves=2).used_features == ["sure"]
