"""Models and pickles that released versions wrote. The files are never regenerated."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest

import gaintree

FOLDER = Path(__file__).with_name("version-1")
ROWS = json.loads((FOLDER / "rows.json").read_bytes())
EXPECTED = json.loads((FOLDER / "expected.json").read_bytes())

pytestmark = [
    pytest.mark.filterwarnings("ignore::gaintree.Notice"),
    pytest.mark.filterwarnings("ignore:Trying to unpickle estimator"),
]


def opened(name):
    if (path := FOLDER / f"{name}.pickle").exists():
        return pickle.loads(path.read_bytes())
    return gaintree.load(FOLDER / f"{name}.json")


def check(model, expected):
    tree = getattr(model, "tree_", model)
    names = getattr(model, "feature_names_in_", ROWS[0])
    rows = [{name: row[name] for name in names} for row in ROWS[: len(expected["labels"])]]
    assert model.predict(rows).tolist() == expected["labels"]
    assert tree.n_leaves == expected["n_leaves"]
    if "probabilities" in expected:
        np.testing.assert_allclose(model.predict_proba(rows), expected["probabilities"], 0, 1e-12)
        assert [rule.support for rule in tree.rules()] == expected["supports"]


@pytest.mark.parametrize("name", EXPECTED)
def test_a_version_1_model_predicts_as_it_did(name):
    check(opened(name), EXPECTED[name])


@pytest.mark.parametrize("name", EXPECTED)
def test_a_version_1_model_loses_nothing_when_saved_again(name):
    check(pickle.loads(pickle.dumps(opened(name))), EXPECTED[name])


def test_a_version_1_estimator_can_be_fitted_again(examples):
    estimator = opened("estimator")
    loans = gaintree.read_table(examples / "loans.csv")
    estimator.fit(loans.select(estimator.feature_names_in_), loans["status"])
    assert estimator.get_params()["max_leaves"] == 5
    assert 1 < estimator.tree_.n_leaves <= 5
