import itertools
import pickle
from xml.etree import ElementTree

import numpy as np
import pytest

import gaintree
from gaintree import OptionError
from tests.learn.compact.test_trees import PLANS
from tests.reference import Reference
from tests.tables import random_table, repeated

ALGORITHMS = ["id3", "c4.5", "compact"]


def every_subtree(nodes, node, loss):
    """Return the least loss by number of leaves, by trying every way to cut."""
    best = {1: loss(nodes.stats[node])}
    below = [
        every_subtree(nodes, c, loss).items() for c in nodes.children(node) if not nodes.is_empty[c]
    ]
    for parts in itertools.product(*below) if below else ():
        size, total = map(sum, zip(*parts, strict=True))
        best[size] = min(best.get(size, np.inf), total)
    return best


@pytest.mark.parametrize("algorithm", ["id3", "c4.5"])
@pytest.mark.parametrize("seed", range(12))
def test_a_budget_keeps_the_best_subtree(seed, algorithm):
    rng = np.random.default_rng(seed)
    table = {
        "a": rng.choice(list("pqr"), 120),
        "b": rng.choice(list("stu"), 120),
        "x": rng.random(120),
    }
    table["y"] = (
        (table["a"] == "p") ^ (table["x"] > 0.6) ^ (table["b"] == "s") & (rng.random(120) < 0.7)
    )

    def loss(counts):
        errors = counts.sum() - counts.max()
        return errors if algorithm == "id3" else Reference().upper_errors(counts.sum(), errors)

    by_size = every_subtree(
        gaintree.fit(table, algorithm=algorithm, max_depth=4).model.nodes, 0, loss
    )
    for budget in (1, 2, 4, 7):
        tree = gaintree.fit(table, algorithm=algorithm, max_depth=4, max_leaves=budget)
        nodes = tree.model.nodes
        assert tree.n_leaves <= budget
        assert sum(map(loss, nodes.stats[nodes.n_children == 0])) == pytest.approx(
            min(total for size, total in by_size.items() if size <= budget)
        )


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("costs", [{"churn": 5}, {("churn", "stay"): 5}, "churn=10,stay:churn=2"])
def test_costs_keep_a_split_and_change_decisions_but_not_counts(algorithm, costs):
    tree = pickle.loads(pickle.dumps(gaintree.fit(PLANS, algorithm=algorithm, costs=costs)))
    plans = {"plan": ["basic", "trial"]}
    assert tree.predict(plans).tolist() == ["stay", "churn"]
    assert sorted(tree.model.nodes.stats.tolist()) == [[3, 97], [41, 59], [44, 156]]
    assert tree.predict_proba(plans)[:, 0] == pytest.approx(
        [0.03, 0.41], abs=0.02 * (algorithm == "compact")
    )


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_rare_costly_class_is_found(algorithm):
    rng = np.random.default_rng(0)
    X = rng.random((6000, 4))
    y = np.where((X[:, 1] > 0.9) & (X[:, 2] > 0.7) & (rng.random(6000) < 0.25), "fraud", "fine")
    tree = gaintree.fit(X[:4000], y[:4000], algorithm=algorithm, costs={"fraud": 50}, max_leaves=3)
    assert np.mean(tree.predict(X[4000:][y[4000:] == "fraud"]) == "fraud") > 0.8


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("seed", range(12))
def test_decisions_minimise_expected_cost_under_a_full_matrix(seed, algorithm):
    table, rng = random_table(seed, n_rows=110), np.random.default_rng(seed)
    classes = sorted(set(table["y"]))
    matrix = rng.integers(1, 9, (len(classes),) * 2) * (1 - np.eye(len(classes)))
    costs = {(classes[a], classes[b]): cost for (a, b), cost in np.ndenumerate(matrix)}

    tree = gaintree.fit(table, "y", features=list(table)[:-2], algorithm=algorithm, costs=costs)

    expected = tree.predict_proba(table) @ matrix
    chosen = [classes.index(label) for label in tree.predict(table)]
    truth, nodes = [classes.index(label) for label in table["y"]], tree.model.nodes
    assert expected[range(110), chosen] == pytest.approx(expected.min(axis=1), abs=1e-5)
    assert nodes.stats[nodes.n_children == 0].sum(axis=0) == pytest.approx(np.bincount(truth))
    assert tree.evaluate(table).cost == pytest.approx(matrix[truth, chosen].mean())


def test_pruning_respects_a_matrix_that_no_class_weight_can_express():
    table = repeated("a y", (30, ("p", "x")), (30, ("q", "y")), (1, ("p", "z")), (1, ("q", "z")))
    assert gaintree.fit(table).n_leaves == 2
    # Predicting z is nearly free whatever the truth, so no test is worth keeping.
    assert gaintree.fit(table, costs={("x", "z"): 0.001, ("y", "z"): 0.001}).to_dict() == "z"


@pytest.mark.parametrize(
    ("costs", "message"),
    [({"chrun": 5}, "Did you mean 'churn'"), ({"churn": -1}, "0 or more"), ("5", "such as bad=5")],
)
def test_bad_costs_are_refused(costs, message):
    with pytest.raises(OptionError, match=message):
        gaintree.fit(PLANS, costs=costs)


def test_evaluate_reports_cost_by_size_as_a_table_and_a_plot(tmp_path):
    report = gaintree.evaluate(PLANS, costs={"churn": 5}, sizes=[1, 2])
    assert (report.cost, report.baseline_cost) == pytest.approx(((3 * 5 + 59) / 200, 156 / 200))
    assert [each.cost for each in report.by_size.values()] == [report.baseline_cost, report.cost]
    assert "By size" in str(report)
    assert "may beat every row" in str(report)
    report.save(tmp_path / "sizes.svg")
    assert len(ElementTree.parse(tmp_path / "sizes.svg").findall(".//{*}circle")) == 2


def test_steps_say_how_costs_weigh_the_rows():
    # 200 rows in all, of which a churner weighs five times a stayer.
    assert "a row counts here as: churn 2.66, stay 0.53" in str(
        gaintree.steps(PLANS, algorithm="id3", costs={"churn": 5})
    )


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_high_cost_does_not_erase_a_perfect_split(algorithm):
    table = repeated("x y", (100, ("a", "fine")), (100, ("b", "risk")))
    tree = gaintree.fit(table, algorithm=algorithm, costs={"risk": 200})
    assert tree.evaluate(table).cost == 0
    assert "predicting fine for risk costs 200" in str(tree.explain({"x": "a"}))


def test_sizes_end_at_the_budget():
    assert list(gaintree.evaluate(PLANS, sizes=True, max_leaves=12, folds=2).by_size) == [
        2,
        4,
        8,
        12,
    ]
