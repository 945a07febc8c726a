"""Constraints hold exactly, which is checked on a grid of every column's values."""

import itertools
import pickle

import numpy as np
import pytest

import gaintree
from gaintree import OptionError
from tests.learn.compact.test_risk import applicants

ALGORITHMS = ["compact", "cart"]
GRID = {
    "a": [*range(8), None],
    "b": [*range(6), None],
    "c": [*range(5), None],
    "kind": ["p", "q", "r", None],
}


def wavy_table(seed):
    """Return a table whose risk mostly rises with `a` and falls with `b`, but not everywhere."""
    rng = np.random.default_rng(seed)
    n_rows = int(rng.choice([300, 1_500, 9_000]))
    a, b, c, kind = (rng.integers(0, len(values) - 1, n_rows) for values in GRID.values())
    score = 0.3 * a - 0.3 * b + np.sin(a * c + seed) + np.cos(b * (kind + 1)) + 0.5 * (kind == 1)
    table = {"a": a, "b": b, "c": c, "kind": np.array(["p", "q", "r"])[kind]}
    for name in rng.choice(list(table), seed % 3, replace=False):
        table[name] = np.where(rng.random(n_rows) < 0.1, None, table[name]).tolist()
    return table, score + rng.normal(size=n_rows)


def on_grid(predict):
    rows = list(itertools.product(*GRID.values()))
    columns = dict(zip(GRID, map(list, zip(*rows, strict=True)), strict=True))
    return predict(columns).reshape([len(values) for values in GRID.values()])


def assert_monotone(surface):
    assert (np.diff(surface[:-1], axis=0) >= 0).all()
    assert (np.diff(surface[:, :-1], axis=1) <= 0).all()


@pytest.mark.filterwarnings("ignore::gaintree.Notice")
@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("seed", range(12))
def test_probabilities_and_training_rates_are_monotone(algorithm, seed):
    table, score = wavy_table(seed)
    event = ["bad", "worse"][seed % 2]  # the first class, or the second
    labels = np.where(score > 1.2, event, "good")
    options = {"monotone": {"a": 1, "b": -1}, "max_leaves": [None, 14][seed // 2 % 2]}
    tree = gaintree.fit(table, labels, algorithm=algorithm, event=event, **options)

    probabilities = on_grid(lambda rows: tree.predict_proba(rows)[:, tree.classes.index(event)])
    assert_monotone(probabilities)
    assert len(np.unique(probabilities)) >= 3
    own = tree.predict_proba(table)[:, tree.classes.index(event)]
    rates = {each: np.mean(labels[own == each] == event) for each in np.unique(own)}
    assert_monotone(np.vectorize(rates.get)(probabilities))


@pytest.mark.filterwarnings("ignore::gaintree.Notice")
@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("seed", range(6))
def test_a_quantity_is_monotone(algorithm, seed):
    table, score = wavy_table(seed)
    tree = gaintree.fit(
        table, score, algorithm=algorithm, monotone={"a": 1, "b": -1}, task="regression"
    )
    assert_monotone(on_grid(tree.predict))
    assert tree.n_leaves >= 4


@pytest.mark.filterwarnings("ignore::gaintree.Notice")
@pytest.mark.parametrize("size", [{"prune": False}, {"ccp_alpha": 1e-3}, {"max_leaves": 9}])
@pytest.mark.parametrize("seed", range(8))
def test_cart_is_monotone_wherever_it_is_cut(seed, size):
    table, score = wavy_table(seed)
    table["w"] = np.random.default_rng(seed).uniform(0.1, 3, len(score))
    labels, options = [
        (score + 1e9, {}),
        (np.floor(np.exp(score / 2)), {"exposure": "w"}),
        (score > 1, {"event": True, "costs": {True: 4}}),
        (score > 1, {"event": True, "weight": "w"}),
    ][seed % 4]
    options |= size | {"ignore": [] if "w" in options.values() else ["w"]}
    tree = gaintree.fit(table, labels, algorithm="cart", monotone={"a": 1, "b": -1}, **options)
    assert_monotone(
        on_grid(lambda rows: tree.predict_proba(rows)[:, 1])
        if tree.model.target.classes
        else on_grid(tree.predict)
    )
    assert tree.n_leaves >= 3


@pytest.mark.parametrize("n_values", [4, 400])
@pytest.mark.parametrize("direction", [1, -1])
def test_cart_parts_the_gaps_of_a_monotone_column_whichever_way_they_differ(direction, n_values):
    table = {"x": [*(np.arange(400) % n_values / 2), *[None] * 100], "y": [0.5] * 400 + [2.0] * 100}
    tree = gaintree.fit(table, algorithm="cart", monotone={"x": direction}, task="regression")
    assert tree.predict(table).tolist() == table["y"]


@pytest.mark.parametrize(
    "size",
    [
        {},
        {"ccp_alpha": 10},
        {"max_leaves": 2},
        {"validation": {"x": [1, 2], "side": ["l", "r"], "y": [False, False]}},
    ],
)
def test_cart_keeps_a_first_split_that_gains_nothing(size):
    table = {"x": np.arange(200) // 2, "side": ["l", "r"] * 100, "y": np.arange(200) >= 100}
    tree = gaintree.fit(table, algorithm="cart", first_split="side", **size)
    assert list(tree.to_dict()) == ["side"]


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("column", ["x4", "GRADE"])
def test_the_root_tests_the_column_asked_for_however_little_it_tells(algorithm, column):
    tree = gaintree.fit(applicants(6_000, 0), algorithm=algorithm, first_split=column, max_leaves=6)
    assert list(tree.to_dict()) == [column.lower()]
    assert "x0" in tree.used_features
    assert pickle.loads(pickle.dumps(tree)).model.options["first_split"] == column.lower()


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"first_split": "same"}, "no test of 'same' leaves enough rows"),
        ({"first_split": "x", "monotone": {"x": -1}}, "in the direction that monotone gives"),
        ({"first_split": "x", "max_leaves": 1}, "needs a tree of two leaves"),
        ({"first_split": "kinds"}, "Did you mean 'kind'"),
        ({"monotone": {"kind": 1}}, "categories have no order"),
        ({"monotone": {"x": 2}}, "Give 1 if the prediction rises"),
        ({"monotone": "x=1", "target": "kind"}, "needs two classes or a quantity"),
    ],
)
def test_a_constraint_that_cannot_be_met_is_refused_with_the_reason(algorithm, options, message):
    x = np.arange(300)
    table = {"x": x, "same": x * 0, "kind": (x % 3).astype(str), "y": x > 200}
    with pytest.raises(OptionError, match=message):
        gaintree.fit(table, algorithm=algorithm, **options)
