import re

import numpy as np
import polars as pl
import pytest

import gaintree
from gaintree import DataError, Notice, Tree
from gaintree.data.matrix import Unseen
from gaintree.explain.predictions import prediction_frames
from gaintree.files.options import ReadOptions
from tests.tables import random_options, random_table, repeated

AGES = repeated("age y", (9, (30, "no")), (8, (45, "yes")), (2, (45, "no")), (12, (60, "no")))


def holds(text, row):
    """Judge a condition from its words alone."""
    if between := re.fullmatch(r"(\S+) < (\w+) ≤ (\S+)", text):
        return float(between[1]) < row[between[2]] <= float(between[3])
    name, sign, rest = re.fullmatch(r"(\w+) (≤|>|=|≠|in|not in) \{?(.*?)\}?", text).groups()
    if sign in "≤>":
        return (row[name] <= float(rest)) == (sign == "≤")
    return (str(row[name]) in rest.split(", ")) == (sign in ("=", "in"))


def random_tree(seed):
    table = random_table(seed)
    features = list(table)[:-2]
    tree = gaintree.fit(table, "y", frequency="n", features=features, **random_options(seed))
    return tree, [dict(zip(table, row, strict=True)) for row in zip(*table.values(), strict=True)]


def test_an_explanation_has_merged_conditions_own_values_and_real_counts():
    assert str(gaintree.fit(AGES, laplace=True).explain({"age": 37})).splitlines() == [
        "y: yes, with probability 75%.",
        "",
        "  Because        This row",
        "  30 < age ≤ 45  37",
        "",
        "→ yes (8 of 10 rows, 80%)",
        "A leaf's probability is smoothed, so it differs from its rate.",
    ]


def test_a_missing_or_unseen_value_shows_each_branch_and_its_share():
    tree = gaintree.fit(repeated("heat y", (9, (10, "cold")), (3, (30, "hot"))), categorical="heat")
    explanation = tree.explain({"heat": None})
    assert [(b.share, b.prediction) for b in explanation.branches] == [
        (0.75, "cold"),
        (0.25, "hot"),
    ]
    assert "75% of the row" in str(explanation)
    with pytest.warns(Notice):
        assert "20 (not seen in training)" in str(tree.explain({"heat": 20}))


def test_a_shared_row_shows_how_its_probability_adds_up():
    text = str(gaintree.fit(AGES).explain({"age": None}))
    assert text.endswith("Probability of no = 38.7% × 100% + 32.3% × 20% + 29% × 100% = 74.2%.")


def test_a_tie_is_pointed_out():
    tree = gaintree.fit({"a": [1, 1], "y": ["p", "q"]})
    assert str(tree.explain({"a": 1})).endswith("It is a tie: another class is as likely as p.")


def test_reasons_do_not_call_an_unseen_category_missing(tmp_path):
    tree = gaintree.fit(repeated("hull y", (12, ("oak", "float")), (8, ("iron", "sink"))))
    (path := tmp_path / "rows.csv").write_text("hull\ncork\n")
    (scored,) = prediction_frames(tree.model, path, ReadOptions(), (), True, Unseen())
    assert scored["reason"][0].startswith("60%: hull = oak (is missing or unseen) → float")


def test_rules_say_why_support_has_decimals():
    soil = repeated("soil y", (6, ("clay", "wet")), (3, ("sand", "dry")), (1, (None, "wet")))
    rules = gaintree.fit(soil).rules()
    assert "has decimals" in str(rules)
    assert "has decimals" in rules.to_html()
    assert "has decimals" not in str(gaintree.fit(AGES).rules())


def test_explain_takes_one_row():
    with pytest.raises(DataError, match="one row"):
        gaintree.fit(AGES).explain(AGES)


@pytest.mark.parametrize("seed", range(30))
def test_explanations_and_reasons_agree_with_prediction(seed, tmp_path):
    tree, rows = random_tree(seed)
    pl.DataFrame(rows[:25], infer_schema_length=None).write_parquet(tmp_path / "rows.parquet")
    (scored,) = prediction_frames(
        tree.model, tmp_path / "rows.parquet", ReadOptions(), (), True, Unseen()
    )
    for row, reason in zip(rows, scored["reason"], strict=False):
        explanation = tree.explain(row)
        mixed = sum(b.share * tree.model.values.outputs[b.node] for b in explanation.branches)
        np.testing.assert_allclose(mixed, tree.predict_proba(row)[0])
        assert explanation.prediction == tree.predict(row)[0]
        assert reason.count("→") == min(len(explanation.branches), 8)
        for condition in explanation.branches[0].conditions:
            name = condition.feature.name
            assert row[name] is None or holds(condition.words(None), row)
            assert (
                condition.is_one_category
                or f"{condition} (is {explanation.values[name]})"
                in reason.replace(" or unseen", "")
            )


@pytest.mark.parametrize("seed", range(30))
def test_each_complete_row_meets_exactly_one_rule(seed):
    tree, rows = random_tree(seed)
    rules = tree.rules()
    assert len(rules) == tree.n_leaves
    assert rules.to_frame()["support"].sum() == pytest.approx(sum(row["n"] for row in rows))
    for row in [row for row in rows if None not in row.values()][:20]:
        met = [rule for rule in rules if all(holds(c.words(None), row) for c in rule.conditions)]
        assert [rule.prediction for rule in met] == tree.predict(row).tolist()


def test_rules_as_text_and_as_a_frame():
    rules = gaintree.fit(AGES).rules()
    assert "2. if 30 < age ≤ 45 then yes  (support 10 rows, confidence 80%)" in str(rules)
    assert rules.to_frame().row(1) == (2, "30 < age ≤ 45", "yes", 10, 0.8, 0.8)


def test_a_single_leaf_and_a_tree_from_a_dict():
    assert str(gaintree.fit({"a": [1, 2], "y": ["k", "k"]}).rules()[0]).startswith("always k")
    tree = Tree.from_dict({"a": {1: "x", 2: "y"}})
    assert str(tree.rules()) == "1. if a = 1 then x\n2. if a = 2 then y"
    assert str(tree.explain({"a": 2})).endswith("→ y")
