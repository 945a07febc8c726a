import numpy as np
import pytest

import gaintree
from tests.reference import Reference
from tests.tables import random_table, repeated

PLANS = repeated(
    "plan y",
    (3, ("basic", "churn")),
    (97, ("basic", "stay")),
    (41, ("trial", "churn")),
    (59, ("trial", "stay")),
)


@pytest.mark.parametrize("cost", [5, 12])
def test_costs_do_not_make_c45_fit_noise(cost):
    rng = np.random.default_rng(0)
    table = {f"c{at}": rng.choice(list("pqr"), 4000) for at in range(8)}
    rates = np.where(table["c0"] == "p", 0.25, 0.02)
    table["y"] = np.where(rng.random(4000) < rates, "bad", "good")
    report = gaintree.evaluate(table, costs={"bad": cost}, folds=3)
    best = np.minimum(cost * rates, 1 - rates).mean()
    assert report.n_leaves < 30
    assert report.cost < 1.1 * best


@pytest.mark.parametrize("cost", [1e-9, 5, 1e15])
@pytest.mark.parametrize(("n_risk", "n_fine"), [(3, 3), (4, 1000), (1000, 4)])
def test_a_perfect_split_of_few_rows_survives_any_costs(cost, n_risk, n_fine):
    table = repeated("x y", (n_fine, ("a", "fine")), (n_risk, ("b", "risk")))
    assert gaintree.fit(table, costs={"risk": cost}).to_dict() == {"x": {"a": "fine", "b": "risk"}}


@pytest.mark.parametrize("seed", range(8))
def test_equal_costs_give_the_tree_without_costs(seed):
    table = random_table(seed, n_rows=110)
    options = {"target": "y", "features": list(table)[:-2]}
    tree = gaintree.fit(table, costs=dict.fromkeys(table["y"], 7), **options)
    assert tree.to_dict() == gaintree.fit(table, **options).to_dict()


def test_steps_show_limits_on_rows_at_their_price():
    limit = Reference(confidence=0.05).upper_errors
    as_tree, as_leaf = 5 * limit(100, 3) + limit(100, 59), limit(200, 156)
    text = " ".join(str(gaintree.steps(PLANS, costs={"churn": 5})).split())
    assert f"all rows {as_tree:.2f} {as_leaf:.2f}" in text
    assert "the dearest as 5." in text
    assert "at confidence 0.05:" in text
