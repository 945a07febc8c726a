import json
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import log_loss, roc_auc_score

import gaintree
from gaintree.explain.summary import tree_summary
from tests.tables import repeated

PLANS = repeated(
    "plan y", (3, ("a", "Churn")), (197, ("a", "stay")), (20, ("b", "Churn")), (80, ("b", "stay"))
)
GRADES = repeated("x y", (30, (1, 1)), (5, (1, 2)), (20, (2, 2)), (4, (3, 2)), (20, (3, 3)))


def event_of(tree):
    return pickle.loads(pickle.dumps(tree)).model.target.event


def test_the_event_is_the_rarer_of_two_classes_unless_named():
    assert event_of(gaintree.fit(PLANS)) == "Churn"
    assert event_of(gaintree.fit(PLANS, event="STAY")) == "stay"
    assert event_of(gaintree.fit(GRADES)) is None
    assert event_of(gaintree.fit(GRADES, event="2")) == 2
    with pytest.raises(gaintree.OptionError, match="Did you mean 'Churn'"):
        gaintree.fit(PLANS, event="chrun")


def test_a_model_saved_without_an_event_gets_the_rarer_class(tmp_path):
    gaintree.fit(PLANS).save(path := tmp_path / "model.json")
    file = json.loads(path.read_bytes())
    del file["target"]["event"]
    path.write_text(json.dumps(file))
    assert event_of(gaintree.load(path)) == "Churn"


def test_text_rules_and_reasons_give_the_rate_whatever_is_predicted():
    tree = gaintree.fit(PLANS, algorithm="id3", costs={"Churn": 10})
    assert str(tree).splitlines() == [
        "Rate of y = Churn",
        "  7.7%  y  (300 rows)",
        "  1.5%  ├─ plan = a → stay  (200 rows)",
        " 20.0%  └─ plan = b → Churn  (100 rows)",
    ]
    rules = tree.rules()
    assert str(rules[1]) == "if plan = b then Churn  (support 100 rows, rate of Churn 20%)"
    assert "Rate of Churn" in rules.to_markdown()
    assert rules.to_frame().select("confidence", "rate").rows() == [(0.985, 0.015), (0.2, 0.2)]
    assert "→ stay (Churn in 3 of 200 rows, 1.5%)" in str(tree.explain({"plan": "a"}))


def test_the_summary_and_the_report_agree_with_scikit_learn():
    tree, is_event = gaintree.fit(PLANS, algorithm="id3"), np.array(PLANS["y"]) == "Churn"
    scores = tree.predict_proba(PLANS)[:, 0]
    auc, loss = roc_auc_score(is_event, scores), log_loss(is_event, scores)
    baseline = log_loss(is_event, np.full(300, is_event.mean()))
    report = tree.evaluate(PLANS)
    figures = report.event_auc, report.log_loss, report.baseline_log_loss
    assert figures == pytest.approx((auc, loss, baseline))
    assert all(f"{figure:.3f}" in tree_summary(tree.model) for figure in figures)
    assert report.accuracy == report.baseline
    assert "no better" not in str(report)


def test_sizes_are_compared_by_auc_where_accuracy_cannot_tell_them_apart():
    report = gaintree.evaluate(PLANS, algorithm="id3", folds=3, sizes=[1, 2])
    assert report.by_size[1].accuracy == report.by_size[2].accuracy
    assert "AUC for Churn: longer is better" in str(report)
    assert report.blocks()[-1].marked == [1]


def test_one_event_among_several_classes_has_its_own_auc():
    tree = gaintree.fit(GRADES, event=2)
    expected = roc_auc_score(np.array(GRADES["y"]) == 2, tree.predict_proba(GRADES)[:, 1])
    assert tree.evaluate(GRADES).event_auc == pytest.approx(expected)


def test_a_fold_may_lack_the_event():
    table = repeated("x y", (9, (1, "a")), (9, (2, "b")), (1, (3, "c")))
    assert gaintree.evaluate(table, event="c", folds=3).event == "c"
    assert gaintree.evaluate(table, folds=3).event is None


@pytest.mark.parametrize("run", [gaintree.fit, gaintree.evaluate])
def test_an_event_that_is_declared_but_has_no_rows_is_refused(run):
    table = pd.DataFrame(PLANS).astype({"y": pd.CategoricalDtype(["Churn", "stay", "fraud"])})
    with pytest.raises(gaintree.OptionError, match="event names 'fraud', which is not a class"):
        run(table, event="fraud")
