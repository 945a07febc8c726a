"""A rule set gives the same answers by every route, and they are what its printed words say."""

import csv
import pickle
import re
from functools import cache

import numpy as np
import pandas as pd
import pytest
import sqlglot

import gaintree
from gaintree.export.sql.names import DIALECTS
from tests.export.cases import TYPED, around, expected, strangers, with_new_spellings_unseen
from tests.export.test_one_answer import MARKERS, SIZES, messy_table
from tests.export.test_python_and_onnx import module_of
from tests.tables import random_table

pytestmark = pytest.mark.filterwarnings("ignore::gaintree.Notice")

N_SEEDS = 18
NAMES = [*range(N_SEEDS), *TYPED]


def rows_of(columns):
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def probing_rows(rules, table):
    """Return training rows in which one value is missing, unseen, or at a limit or next to it."""
    if not rules.n_rules:
        return {"unused": [1.0, None]}
    rng, names = np.random.default_rng(0), rules.used_features
    known = rows_of({name: table[name] for name in names})
    rows = [*known[:100], dict.fromkeys(names)]
    for condition in (each for premise in rules.model.premises for each in premise):
        feature = condition.feature
        if feature.categories:
            probes = [*feature.categories[:12], *strangers(feature)]
        else:
            limits = {condition.above, condition.at_most} - {None, np.inf}
            probes = [value for limit in limits for value in around(feature, limit)]
        for value in [*probes, None]:
            rows += [known[at] | {feature.name: value} for at in rng.integers(len(known), size=4)]
    columns = {name: [row[name] for row in rows] for name in names}
    for name in (feature.name for feature in rules.model.features if feature.kind == "number"):
        columns[name] = [None if value is None else float(value) for value in columns[name]]
    return columns


@cache
def case(name):
    if name in TYPED:
        table, options = TYPED[name]
        options = {**options, "features": list(table)[:-1], "target": "y" if "y" in table else None}
    else:
        table = random_table(name, 500)
        options = [{}, {"event": "k0"}, {"costs": {"k0": 4}}][name % 3]
        options |= {"features": list(table)[:-2], "target": "y", "frequency": "n"}
    rules = gaintree.fit_rules(table, **options)
    return rules, probing_rows(rules, table)


def meets_words(words, row, seen):
    """Read one printed condition as a person would."""
    is_for_gaps = "missing" in words
    words = words.strip("()").removesuffix(" or missing")
    value = row[name := re.search(r"c\d", words)[0]]
    if value is None or (isinstance(value, str) and value not in seen[name]):
        assert is_for_gaps or not re.search("≠|not in", words)
        return is_for_gaps
    if " is " in words:
        return not is_for_gaps
    if isinstance(value, str):
        return (value in re.findall(r"v\d+", words)) != bool(re.search("≠|not in", words))
    return eval(words.replace("≤", "<="), {name: value})


@pytest.mark.parametrize("seed", range(N_SEEDS))
def test_the_printed_rules_decide_as_predict_does(seed):
    rules, columns = case(seed)
    columns = with_new_spellings_unseen(rules, columns)
    seen = {feature.name: feature.categories for feature in rules.model.features}
    *listed, default = rules.to_frame().rows(named=True)

    def first_rule(row):
        for rule in listed:
            if all(meets_words(words, row, seen) for words in rule["conditions"].split(" and ")):
                return rule
        return default

    firsts = [first_rule(row) for row in rows_of(columns)]
    assert [rule["prediction"] for rule in firsts] == rules.predict(columns).tolist()
    for row, rule in list(zip(rows_of(columns), firsts, strict=True))[::25]:
        explanation = rules.explain(row)
        assert (explanation.rule, explanation.prediction) == (rule["rule"], rule["prediction"])


def test_the_cases_have_every_kind_of_condition():
    words = " ".join(
        text for seed in range(N_SEEDS) for text in case(seed)[0].to_frame()["conditions"]
    )
    for kind in (r"< c\d ≤", r"\d or missing", r"\d in \{", "not in"):
        assert re.search(kind, words), kind


@pytest.mark.parametrize("name", NAMES)
def test_python_a_saved_file_and_a_pickle_agree(name, tmp_path):
    rules, columns = case(name)
    labels, probabilities = expected(rules, columns)
    module, rows = module_of(rules), rows_of(columns)
    assert [module["predict"](row) for row in rows] == labels
    assert [[*module["predict_proba"](row).values()] for row in rows] == probabilities.tolist()
    rules.save(tmp_path / "rules.json")
    for copy in (gaintree.load(tmp_path / "rules.json"), pickle.loads(pickle.dumps(rules))):
        assert (str(copy), copy.to_python()) == (str(rules), rules.to_python())
        assert expected(copy, columns)[0] == labels


@pytest.mark.parametrize("name", NAMES)
def test_sql_agrees(name, database):
    rules, columns = case(name)
    labels, probabilities = expected(rules, columns)
    database.load(columns)
    rows = sorted(database.run(rules.to_sql(database.dialect, keep=["row"]))[1])
    assert [row[1] for row in rows] == labels
    np.testing.assert_allclose([row[2:] for row in rows], probabilities, rtol=0, atol=1e-9)


@pytest.mark.parametrize("dialect", DIALECTS)
def test_every_dialect_parses(dialect):
    for name in (0, 1, "dates", "one-class"):
        query = sqlglot.parse_one(case(name)[0].to_sql(dialect), dialect=dialect)
        assert len(query.selects) == 1 + len(case(name)[0].classes)


@pytest.mark.parametrize("seed", range(3))
def test_recorded_spellings_and_markers_hold_by_every_route(seed, database, tmp_path):
    clean, cells, typed = messy_table(seed, 600)
    with (path := tmp_path / "messy.csv").open("w", newline="") as file:
        csv.writer(file).writerows([cells, *zip(*cells.values(), strict=True)])
    gaintree.fit_rules(path, missing=MARKERS, ordered={"size": SIZES}).save(tmp_path / "m.json")
    rules, twin = (
        gaintree.load(tmp_path / "m.json"),
        gaintree.fit_rules(clean, ordered={"size": SIZES}),
    )
    frame, module = pd.read_csv(path).assign(born=typed["born"]), module_of(rules)
    answers = [rules.predict_proba(data) for data in (path, typed, frame)]
    answers.append([[*module["predict_proba"](row).values()] for row in rows_of(typed)])
    database.load(typed)
    rows = sorted(database.run(rules.to_sql(database.dialect, keep=["row"]))[1])
    assert len(rules.used_features) > 3
    for answer in [*answers, [row[2:] for row in rows]]:
        np.testing.assert_allclose(answer, twin.predict_proba(clean), rtol=0, atol=1e-9)
    assert rules.evaluate(path).rules == twin.evaluate(clean).rules
