import itertools
import pickle

import numpy as np
import pytest

import gaintree
from gaintree import Notice, threads
from gaintree.model.file.write import to_json
from tests.tables import random_table, repeated

PLANS = repeated(
    "plan y",
    (97, ("basic", "stay")),
    (3, ("basic", "churn")),
    (59, ("trial", "stay")),
    (41, ("trial", "churn")),
)


def compact(data, target=None, **options):
    return gaintree.fit(data, target, algorithm="compact", **options)


def meets(condition, value):
    if value is None:
        return condition.or_missing
    if condition.codes is not None:
        return value in condition.categories()
    low, high = condition.above, condition.at_most
    return (low is None or value > low) and (high is None or value <= high)


@pytest.mark.parametrize("seed", range(30))
def test_every_row_has_exactly_one_rule_and_the_counts_are_true(seed):
    table = random_table(seed, n_rows=150)
    budget, depth = [None, 3, 7][seed % 3], [None, 2][seed % 5 == 0]
    settings = {
        "frequency": "n",
        "features": list(table)[:-2],
        "max_leaves": budget,
        "max_depth": depth,
    }
    tree = pickle.loads(pickle.dumps(compact(table, "y", min_cases=4, **settings)))
    rules, counts = tree.rules(), np.zeros_like(tree.model.nodes.stats)

    for row, predicted in enumerate(tree.predict(table)):
        (rule,) = (
            r for r in rules if all(meets(c, table[c.feature.name][row]) for c in r.conditions)
        )
        assert rule.prediction == predicted
        counts[rule.node, tree.classes.index(table["y"][row])] += table["n"][row]

    leaves = [rule.node for rule in rules]
    np.testing.assert_allclose(tree.model.nodes.stats[leaves], counts[leaves])
    assert tree.n_leaves == 1 or min(rule.support for rule in rules) >= 4 - 1e-6
    assert tree.n_leaves <= (budget or 150)
    assert tree.depth <= (depth or 150)
    assert tree.predict_proba(table).sum(axis=1) == pytest.approx(1)
    assert str(
        gaintree.steps(table, "y", algorithm="compact", min_cases=4, depth=20, **settings)
    ).endswith(str(tree).replace("\n", "\n  "))


@pytest.mark.parametrize("n_copies", [4, 50, 5000])
def test_exact_xor_is_solved(n_copies):
    rows = [[a, b, c, a != b] for a, b, c in itertools.product("pq", "pq", "rs")] * n_copies
    tree = compact(rows)
    assert (tree.n_leaves, tree.evaluate(rows).accuracy) == (4, 1)


@pytest.mark.parametrize("n_rows", [600, 30_000])
def test_xor_of_two_numbers_among_twelve_is_solved(n_rows):
    X = np.random.default_rng(n_rows).normal(size=(n_rows + 2000, 12))
    y = (X[:, 4] > 0) ^ (X[:, 9] > 0.2)
    tree = compact(X[:n_rows], y[:n_rows])
    assert np.mean(tree.predict(X[n_rows:]) == y[n_rows:]) > 0.94
    assert tree.n_leaves <= 8


@pytest.mark.parametrize(("n_categories", "n_classes"), [(50, 2), (3000, 2), (600, 5)])
def test_categories_are_grouped(n_categories, n_classes):
    rng = np.random.default_rng(0)
    shop = np.arange(n_categories).repeat(3 if n_categories == 50 else 12)
    y = rng.integers(0, n_classes, n_categories)[shop]
    table = {"shop": shop.astype(str), "noise": rng.random(len(y)), "y": y}
    tree = compact(table)
    assert (tree.used_features, tree.n_leaves) == (["shop"], n_classes)
    assert tree.evaluate(table).accuracy == 1


@pytest.mark.parametrize("n_rows", [400, 20_000])
def test_noise_gets_a_tiny_tree(n_rows):
    rng = np.random.default_rng(1)
    table = {"x": rng.random(n_rows), "zip": rng.integers(0, n_rows // 4, n_rows).astype(str)}
    assert compact(table, rng.random(n_rows) < 0.3).n_leaves <= 2


@pytest.mark.parametrize("values", [[1.5, 2.5, 3.5, 4.5], ["a", "b", "c", "d"]])
@pytest.mark.parametrize("n_gaps", [10, 200])
def test_being_missing_can_be_the_signal(values, n_gaps):
    tree = compact({"v": values * 10 + [None] * n_gaps, "y": ["has"] * 40 + ["lacks"] * n_gaps})
    lacking = "v is missing or unseen" if isinstance(values[0], str) else "v is missing"
    assert [rule.premise() for rule in tree.rules()] == ["v is known", lacking]
    assert tree.predict({"v": [None, values[0]]}).tolist() == ["lacks", "has"]


def test_a_missing_or_unseen_value_takes_one_branch():
    tree = compact(repeated("hull y", (12, ("oak", "float")), (8, ("iron", "sink"))))
    with pytest.warns(Notice, match="cork"):
        probabilities = tree.predict_proba({"hull": ["oak", "cork", None]})
    assert (probabilities == probabilities[0]).all()
    assert 0.8 < probabilities[0, 0] < 1


def test_a_sharp_threshold_is_found_exactly_and_printed_round():
    x = np.random.default_rng(0).random(20_000)
    tree = compact({"x": x, "y": x > 0.3712})
    assert tree.predict({"x": x}).tolist() == (x > 0.3712).tolist()
    assert len(tree.rules()[0].premise()) <= len("x ≤ 0.37125")


def test_a_test_that_changes_only_the_odds_is_kept():
    plain = gaintree.fit(PLANS)
    assert plain.n_leaves == 1
    assert compact(PLANS).predict_proba({"plan": ["basic", "trial"]})[:, 0] == pytest.approx(
        [0.03, 0.41], abs=0.02
    )


def test_one_class_or_nothing_to_test_gives_one_leaf():
    assert compact({"a": [1, 2, 3], "y": [0, 0, 0]}).predict_proba({"a": 1}).tolist() == [[1]]
    tree = compact(repeated("a y", (4, (1, "y")), (2, (1, "n"))))
    assert tree.predict_proba({"a": 1})[0] == pytest.approx([1 / 3, 2 / 3])


def test_threads_change_nothing(monkeypatch):
    table = random_table(3, n_rows=1500)
    settings = {"features": list(table)[:-2], "weight": "n", "max_leaves": 9}
    monkeypatch.setattr(threads, "_CELLS_PER_THREAD", 10)
    assert len({to_json(compact(table, "y", n_jobs=n, **settings).model) for n in (1, 3)}) == 1


def test_a_compact_tree_beats_c45_with_fewer_leaves(examples):
    loans = gaintree.read_table(examples / "loans.csv").drop("loan_id")
    small, large = (
        gaintree.evaluate(loans, algorithm=name, folds=5) for name in ("compact", "c4.5")
    )
    assert small.accuracy > large.accuracy - 0.005
    assert small.log_loss < large.log_loss
    assert small.n_leaves < large.n_leaves / 2


@pytest.mark.parametrize(("n_rows", "n_rare"), [(1000, 493), (1900, 4), (20_000, 60)])
def test_a_separable_class_is_found_exactly_however_rare(n_rows, n_rare):
    table = {"x": np.arange(n_rows) + 0.5, "y": np.arange(n_rows) >= n_rows - n_rare}
    assert compact(table, costs={True: 5}).evaluate(table).accuracy == 1


def test_a_common_category_among_many_rare_ones_is_used():
    shop = np.where(np.arange(2000) % 10 < 7, np.arange(2000).astype(str), "big")
    assert (
        compact({"shop": shop, "y": shop == "big"})
        .evaluate({"shop": shop, "y": shop == "big"})
        .accuracy
        == 1
    )


def test_a_test_below_a_threshold_can_ask_only_whether_the_value_is_known():
    rng = np.random.default_rng(0)
    x = np.where(rng.random(1000) < 0.3, np.nan, rng.uniform(0, 100, 1000))
    tree = compact({"x": x, "y": np.select([np.isnan(x), x > 50], ["gap", "high"], "low")})
    assert [rule.premise() for rule in tree.rules() if rule.prediction == "gap"] == ["x is missing"]
