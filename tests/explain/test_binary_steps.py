"""Steps of CART and compact trees, against scikit-learn and the definitions."""

import re

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import gaintree


def numbers(seed, is_quantity):
    random = np.random.default_rng(seed)
    X = random.integers(0, 1000, (25, 3)).astype(float)
    y = X[:, 0] / 100 + random.normal(0, 3, 25)
    return X, y if is_quantity else y > 5


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("peer", [DecisionTreeClassifier, DecisionTreeRegressor])
def test_each_attribute_gains_what_a_stump_on_it_does(seed, peer):
    X, y = numbers(seed, peer is DecisionTreeRegressor)
    steps = gaintree.steps(X, y, algorithm="cart", depth=0)
    cuts = [re.findall(r"\n  ≤ \S+ +(\S+)", part) for part in str(steps).split("Splitting by")[1:]]
    for column, row in enumerate(steps.to_frame().filter(node=0).rows(named=True)):
        stump = peer(max_depth=1).fit(X[:, [column]], y).tree_
        after = stump.impurity[1:] @ stump.n_node_samples[1:] / len(y)
        assert row["gain"] == pytest.approx(stump.impurity[0] - after)
        listed = [float(each) for each in cuts[column]]
        if peer is DecisionTreeClassifier:
            assert (row["gini_index"], min(listed)) == pytest.approx((after, after), abs=1e-4)
        else:
            assert max(listed) == pytest.approx(row["gain"], rel=1e-3)


@pytest.mark.parametrize("seed", range(4))
def test_the_sequence_of_prices_is_scikit_learns(seed):
    X, y = numbers(seed, is_quantity=True)
    path = DecisionTreeRegressor().cost_complexity_pruning_path(X, y)
    price = float(path.ccp_alphas[-4:-2].mean())
    text = str(gaintree.steps(X, y, algorithm="cart", ccp_alpha=price, depth=0))
    rows = re.findall(r"\n  T\d+ +(\S+) .*?(\d+) +(\S+)(  chosen)?(?=\n)", text)
    assert [float(row[0]) for row in rows] == pytest.approx(path.ccp_alphas, rel=2e-3)
    assert [float(row[2]) for row in rows] == pytest.approx(path.impurities, rel=2e-3, abs=1e-9)
    n_leaves = DecisionTreeRegressor(ccp_alpha=price).fit(X, y).get_n_leaves()
    assert [int(row[1]) for row in rows if row[3]] == [n_leaves]


@pytest.mark.parametrize("constraint", [{"first_split": "z"}, {"monotone": {"x": -1}}])
def test_a_better_test_that_a_constraint_forbids_is_shown_as_such(constraint):
    table = {"x": [1, 2, 3, 4, 5, 6], "z": [1, 2, 4, 3, 5, 6], "y": [0, 0, 0, 1, 1, 1]}
    text = str(gaintree.steps(table, algorithm="cart", prune=False, event=1, **constraint))
    assert re.search(r"x +≤ 3.5 +0.0000 +0.5000 +ruled out by a constraint", text)
    assert re.search(r"z +≤ 2.5 +0.2500 +0.2500 +chosen under the constraints", text)


def test_a_poisson_gain_is_the_fall_in_deviance():
    steps = gaintree.steps({"x": [1, 2], "y": [1, 3]}, algorithm="cart", loss="poisson")
    assert steps.to_frame()["gain"][0] == pytest.approx(np.log(1 / 2) + 3 * np.log(3 / 2))


def test_a_cut_between_the_infinities_is_worked_out():
    table = {"x": [-np.inf, np.inf] * 2, "y": ["a", "b"] * 2}
    assert "Gini(x ≤ -inf) = 1 − (2/2)²" in str(gaintree.steps(table, algorithm="cart"))


@pytest.mark.parametrize("algorithm", ["cart", "compact"])
def test_the_grouping_that_was_scored_is_shown(algorithm):
    table = {
        "size": [1] * 20 + [2] * 20,
        "town": list("aabbaabbaabbaabbccddccddccddccddccddaabb"),
        "y": ["no"] * 20 + ["yes"] * 20,
    }
    text = str(gaintree.steps(table, algorithm=algorithm))
    assert re.search(r"\n  town +in \{(a, b|c, d)\} +0\.(3200|2781) ", text)
