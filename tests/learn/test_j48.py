import json

import numpy as np
import polars as pl
import pytest

import gaintree

SETS = """anneal audiology autos breast-cancer car colic contact-lenses credit-a credit-g diabetes
glass heart-c hepatitis hypothyroid ionosphere iris kr-vs-kp labor letter lymph mushroom nursery
primary-tumor segment sick sonar soybean splice tic-tac-toe vehicle vote vowel weather.nominal
weather.numeric zoo"""
RUNS = {
    "default": {},
    "-U": {"prune": False},
    "-S": {"subtree_raising": False},
    "-B": {"binary_splits": True},
    "-C 0.1 -M 5": {"confidence": 0.1, "min_cases": 5},
}


def agrees(table, reference, run):
    tree = gaintree.fit(table, features=table.columns[:-1], **RUNS[run])
    order = [reference["classes"].index(label) for label in tree.classes]
    expected = np.array(reference["runs"][run]["probabilities"])[:, order]
    is_close = np.abs(tree.predict_proba(table.head(200)) - expected).max() <= 1e-6
    return is_close and tree.n_leaves == reference["runs"][run]["nonempty_leaves"]


@pytest.mark.parametrize("name", SETS.split())
def test_every_run_agrees_with_j48(shared, name):
    table = gaintree.read_table(shared / f"data/uci/{name}.arff")
    reference = json.loads((shared / f"reference/j48/{name}.json").read_text())

    differing = [run for run in RUNS if not agrees(table, reference, run)]

    # J48 never cuts between values closer than 1e-5, and glass has some.
    assert differing == (["default", "-U", "-S", "-B"] if name == "glass" else [])


def test_glass_has_the_size_that_j48_gives_it_once_magnified(shared):
    glass = gaintree.read_table(shared / "data/uci/glass.arff")
    for table in (glass, glass.with_columns(pl.selectors.numeric() * 1024)):
        assert 2 * gaintree.fit(table).n_leaves - 1 == 51


@pytest.mark.filterwarnings("ignore:Left out 'tailnum'")
@pytest.mark.parametrize("name", ["adult", "bank-marketing", "flights", "kddcup99", "shuttle"])
def test_large_sets_fit_and_predict(shared, name):
    path = shared / f"data/large/{name}.parquet"
    labels = pl.read_parquet(path)[:, -1]

    predicted = gaintree.fit(path).predict(path)

    majority = labels.value_counts()["count"].max() / len(labels)
    assert np.mean(predicted == np.array(labels.to_list(), object)) > majority
