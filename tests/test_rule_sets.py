import json

import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

import gaintree
from gaintree import DataError, ModelError, Notice, OptionError, RuleSet, RuleSetClassifier
from gaintree.model.conditions import Condition
from gaintree.rules_api import rule_learner
from tests.tables import repeated

TABLE = repeated(
    "x z y",
    (8, (1, 1, "bad")),
    (2, (1, 1, "good")),
    (6, (1, 5, "bad")),
    (3, (5, 1, "bad")),
    (1, (5, 1, "good")),
    (20, (5, 5, "good")),
)


def written(*rules, table=TABLE, **options):
    """Return the rule set of some lists of (column, limits), in place of a search's."""
    learner = rule_learner(table, "y", **options)
    features = {feature.name: feature for feature in learner.features}
    found = [[Condition(features[name], **limits) for name, limits in rule] for rule in rules]
    return RuleSet(learner.counted(found))


LOW_X, LOW_Z = ("x", {"at_most": 1}), ("z", {"at_most": 1})


@pytest.fixture
def two_rules():
    return written([LOW_X], [LOW_Z])


def test_a_rule_shows_its_own_figures_and_what_it_adds(two_rules):
    assert two_rules.to_frame().rows() == [
        (1, "x ≤ 1", "bad", 16, 14 / 16, pytest.approx(14 / 16 * 40 / 17), 16, 14 / 16),
        (2, "z ≤ 1", "bad", 14, 11 / 14, pytest.approx(11 / 14 * 40 / 17), 4, 3 / 4),
        (None, "otherwise", "good", 20, 1, pytest.approx(40 / 23), 20, 1),
    ]
    assert "2 z ≤ 1 bad 14 78.6% 1.8 4 75%" in " ".join(str(two_rules).split())


def test_probabilities_are_of_the_rows_matched_first(two_rules):
    found = two_rules.predict_proba({"x": [1, 5, 5], "z": [1, 1, 5]})[:, 0]
    assert found == pytest.approx((np.array([14, 3, 0]) + 17 / 40) / [17, 5, 21])


def test_a_rule_takes_the_cheapest_class_and_is_dropped_if_the_default_has_it():
    assert written([LOW_X]).to_frame()["prediction"].to_list() == ["bad", "good"]
    costly = written([LOW_X], [LOW_Z], costs={"good": 4})
    assert costly.to_frame()["conditions", "added"].rows() == [("x ≤ 1", 16), ("otherwise", 24)]
    assert costly.used_features == ["x"]


@pytest.mark.parametrize(("others", "wanted"), [("b", "b"), ("c", "a")])
def test_a_tie_of_rows_goes_to_the_first_class_with_the_highest_probability(others, wanted):
    table = repeated("x y", (3, (1, "a")), (3, (1, "b")), (2, (2, others)), (9, (2, "c")))
    rules = written([LOW_X], table=table)
    assert rules.predict({"x": 1}).tolist() == [wanted]
    assert rules.classes[rules.predict_proba({"x": 1}).argmax()] == wanted


def test_a_few_categories_are_listed_even_if_they_are_all_that_were_seen():
    # "x is known" would seem to hold for "no", which is unseen and so counts as missing.
    table = repeated("x y", (5, ("yes", "a")), (9, (None, "b")))
    rules = written([("x", {"codes": frozenset([0])})], table=table)
    assert rules.to_frame()["conditions"][0] == "x = yes"


def test_a_last_rule_that_leaves_no_row_becomes_the_default():
    rules = written([("x", {"above": 1})], [LOW_X])
    assert rules.to_frame()["prediction"].to_list() == ["good", "bad"]


def test_with_an_event_rules_predict_it_and_the_default_does_not():
    assert written([LOW_X], event="good").predict(TABLE)[[0, -1]].tolist() == [
        "good",
        "bad",
    ]
    with pytest.warns(Notice, match="whatever the costs"):
        written([LOW_X], event="bad", costs={"bad": 9})
    with pytest.raises(DataError, match="one class"):
        gaintree.fit_rules({"x": [1, 2], "y": ["a", "a"]}, event="a")


def test_a_range_is_two_conditions_side_by_side():
    rules = written([("x", {"above": 0}), LOW_Z, LOW_X])
    assert (rules.to_frame()["conditions"][0], rules.n_conditions) == ("0 < x ≤ 1 and z ≤ 1", 3)


def test_gaps_are_spoken_of_in_a_column_that_had_none():
    rules = written([("x", {"at_most": 1, "or_missing": True})], [LOW_Z])
    assert rules.to_frame()["conditions"][0] == "x ≤ 1 or missing"
    assert rules.predict({"x": [None, 5], "z": [5, None]}).tolist() == ["bad", "good"]


def test_a_printed_or_is_bracketed_beside_an_and():
    rules = written([LOW_Z, ("x", {"at_most": 1, "or_missing": True})])
    assert "and (x ≤ 1 or missing)" in str(rules)


def test_a_dash_that_may_be_a_gap_is_pointed_out(tmp_path):
    (path := tmp_path / "dashes.csv").write_text("x,y\n" + "-,a\nlow,b\n" * 9)
    with pytest.warns(Notice, match="'-' is read as a category"):
        gaintree.fit_rules(path)


def test_a_long_list_is_cut_short_unless_asked_for():
    table = repeated("x y", *((5, (f"v{n:02}", "ab"[n < 15])) for n in range(40)))
    rules = written([("x", {"codes": frozenset(range(15))})], table=table)
    assert "v09, … 5 more}" in str(rules)
    assert "v14}" in rules.to_text(in_full=True)


def test_a_reason_names_the_rule_and_why_earlier_ones_fail(two_rules):
    words = " ".join(str(two_rules.explain({"x": 5, "z": 1})).split())
    assert "Which needs This row 1 x ≤ 1 5 By rule 2 This row z ≤ 1 1 → bad (3 of 4 rows" in words
    assert "No rule matches" in str(two_rules.explain({"x": 5, "z": 5}))


def test_evaluation_gives_each_rules_precision_on_the_new_rows(two_rules):
    new = {
        "x": [1, 1, 5, 5],
        "z": [1, 5, 1, 5],
        "y": ["good", "bad", "bad", "odd"],
        "n": [1, 4, 3, 2],
    }
    with pytest.warns(Notice, match="never predicts"):
        report = two_rules.evaluate(new, frequency="n")
    figures = [
        (r["support"], r["precision"], r["added"], r["added_precision"]) for r in report.rules
    ]
    assert figures == [(5, 0.8, 5, 0.8), (4, 0.75, 3, 1), (2, 0, 2, 0)]
    assert report.accuracy == 0.7
    assert json.loads(report.to_json())["rules"] == report.rules
    assert two_rules.evaluate({"x": [5], "z": [5], "y": ["good"]}).rules[0]["precision"] is None


def test_frequencies_count_rows_and_costs_move_the_rules():
    table = {"x": [1, 1, 2, 2], "y": ["bad", "good"] * 2, "n": [300, 700, 20, 980]}
    with pytest.warns(Notice, match="no rules.*Try event='bad'"):
        assert gaintree.fit_rules(table, "y", frequency="n").n_rules == 0
    rules = gaintree.fit_rules(table, "y", frequency="n", costs={"bad": 5})
    assert rules.predict({"x": [1, 2]}).tolist() == ["bad", "good"]
    assert sorted(rules.to_frame()["support", "confidence"].rows()) == [(1000, 0.3), (1000, 0.98)]


def test_many_rows_are_scored_alike_in_either_memory_order(two_rules):
    rows = np.random.default_rng(0).choice([1.0, 5.0], (40_000, 2))
    wanted = np.where(rows.min(axis=1) == 1, "bad", "good").tolist()
    for array in (rows, np.asfortranarray(rows)):
        assert two_rules.predict(array).tolist() == wanted
    assert two_rules.predict_proba({"x": [], "z": []}).shape == (0, 2)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_depth": 2}, "option of trees"),
        ({"algorithm": "compact"}, "option of trees"),
        ({"max_rule": 2}, "Did you mean 'max_rules'"),
        ({"max_conditions": 0}, "1 or more"),
        ({"task": "regression"}, "not a quantity"),
        ({"exposure": "z"}, "not a quantity"),
        ({"client": object()}, "cluster"),
        ({"event": "worse"}, "not a class"),
    ],
)
def test_other_options_are_refused(options, message):
    with pytest.raises(OptionError, match=message):
        gaintree.fit_rules(TABLE, "y", **options)


def test_a_quantity_is_refused_unless_its_numbers_are_classes():
    table = repeated("x y", (9, (1, 0.5)), (9, (2, 1.5)))
    with pytest.raises(DataError, match="not a quantity"):
        gaintree.fit_rules(table)
    assert gaintree.fit_rules(table, task="classification").classes == [0.5, 1.5]


def test_what_only_a_tree_can_do_is_refused(two_rules):
    for name in ("draw", "to_onnx", "to_dict", "segments", "prune", "refit"):
        assert not hasattr(two_rules, name)
        with pytest.raises(ModelError, match=f"{name} is only for trees"):
            getattr(two_rules, name)()
    with pytest.raises(ModelError, match="cluster is only for trees"):
        two_rules.predict(TABLE, client=object())


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("prediction", 2),
        ("first", [1]),
        ("matched", [0, 0]),
        ("conditions", []),
        ("conditions", [{"feature": 7, "above": 1}]),
        ("conditions", [{"feature": 0}]),
        ("conditions", [{"feature": 0, "categories": [0]}]),
    ],
)
def test_a_damaged_file_is_refused(two_rules, field, value, tmp_path):
    two_rules.save(path := tmp_path / "rules.json")
    file = json.loads(path.read_text())
    file["rules"][0][field] = value
    path.write_text(json.dumps(file))
    with pytest.raises(ModelError, match="damaged"):
        gaintree.load(path)


@parametrize_with_checks(
    [RuleSetClassifier()],
    expected_failed_checks=lambda _: {
        f"check_sample_weight_equivalence_on_{kind}_data": "the search draws rows at random"
        for kind in ("dense", "sparse")
    },
)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


def test_the_estimator_holds_the_rules_that_fit_rules_gives(examples):
    X = pd.read_csv(examples / "loans.csv").drop(columns="loan_id")
    y, options = X.pop("status"), {"event": "default", "max_rules": 2, "max_conditions": 2}
    model, rules = RuleSetClassifier(**options).fit(X, y), gaintree.fit_rules(X, y, **options)
    assert str(model.rules_) == str(rules)
    assert model.predict(X).tolist() == rules.predict(X).tolist()
