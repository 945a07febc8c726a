import numpy as np
import polars as pl
import pytest
from scipy.stats import f_oneway

import gaintree
from gaintree import C45Classifier, Notice
from gaintree.api import fit_and_describe
from gaintree.data.many_valued import count_table, owes_much_to_chance
from gaintree.explain.summary import table_summary

LEFT_OUT = r"Left out 'code': .*include=\['code'\]"


def with_random_codes(n_rows=600, n_codes=100):
    rng = np.random.default_rng(0)
    x, code = rng.random(n_rows), rng.integers(0, n_codes, n_rows).astype(str)
    return pl.DataFrame({"x": x, "code": code, "y": rng.random(n_rows) < x})


@pytest.mark.parametrize("seed", range(30))
def test_two_classes_are_judged_by_an_analysis_of_variance(seed):
    rng = np.random.default_rng(seed)
    codes = rng.integers(-1, 60, 300)
    labels = (rng.normal(size=60)[codes] * seed / 10 > rng.normal(size=300)).astype(int)
    groups = [labels[codes == code] for code in range(60)]
    ratio = f_oneway(*(group for group in groups if len(group) > 1)).statistic
    assert owes_much_to_chance(count_table(codes, labels, None, (60, 2))) == (ratio < 4)


@pytest.mark.parametrize("algorithm", ["id3", "c4.5"])
def test_random_codes_are_left_out_with_one_notice(algorithm):
    table = with_random_codes()
    with pytest.warns(Notice, match=LEFT_OUT) as notices:
        tree, overview = fit_and_describe(table, "y", algorithm=algorithm)
    assert len(notices) == 1
    assert tree.to_text() == gaintree.fit(table, ignore="code", algorithm=algorithm).to_text()
    assert "Left out: code (too many categories)" in table_summary(overview(), tree.model)
    with pytest.warns(Notice, match=LEFT_OUT):
        gaintree.steps(table, algorithm=algorithm, max_depth=1)


@pytest.mark.parametrize(
    "options",
    [
        {"include": "code"},
        {"features": ["x", "code"]},
        {"binary_splits": True},
        {"algorithm": "compact"},
        {"ignore": "x"},
    ],
)
def test_the_column_stays_if_it_is_asked_for_harmless_or_alone(options):
    assert "code" in gaintree.fit(with_random_codes(), **options).model.columns


def test_an_estimator_keeps_every_column():
    table = with_random_codes()
    assert "code" in C45Classifier().fit(table.drop("y"), table["y"]).tree_.model.columns


@pytest.mark.parametrize("n_classes", [2, 50])
def test_a_column_that_predicts_is_tested(n_classes):
    states = np.arange(150) // 3
    table = {
        "noise": np.random.default_rng(0).random(150),
        "state": states.astype(str),
        "y": [f"k{state % n_classes}" for state in states],
    }
    assert list(gaintree.fit(table).to_dict()) == ["state"]


def test_a_frequency_is_evidence_but_a_weight_is_not():
    table = with_random_codes().with_columns(n=20)
    assert "code" in gaintree.fit(table, "y", frequency="n").model.columns
    with pytest.warns(Notice, match=LEFT_OUT):
        gaintree.fit(table, "y", weight="n")


def test_each_fold_judges_on_its_own_rows():
    # The codes predict weakly: all the rows show it, but half of them do not.
    table = with_random_codes(n_rows=2000, n_codes=40)
    rates = np.random.default_rng(0).permutation(np.linspace(0.26, 0.74, 40))
    codes = table["code"].cast(int).to_numpy()
    table = table.with_columns(y=np.random.default_rng(1).random(2000) < rates[codes])
    assert "code" in gaintree.fit(table).model.columns
    with pytest.warns(Notice, match="Left out 'code'") as notices:
        gaintree.evaluate(table, folds=2, sizes=[2])
    assert len(notices) == 1


@pytest.mark.parametrize("n_codes", [200, 2000, 5000])
def test_random_codes_do_not_change_the_churn_tree(n_codes, shared):
    table = pl.read_csv(shared / "data/csv/telco-churn.csv", null_values=" ").drop("customerID")
    codes = np.random.default_rng(0).integers(0, n_codes, len(table)).astype(str)
    with pytest.warns(Notice, match=LEFT_OUT):
        tree = gaintree.fit(table.with_columns(code=codes), "Churn")
    assert tree.to_dict() == gaintree.fit(table, "Churn").to_dict()


def test_tickets_and_cabins_do_not_hide_the_passenger_class(shared):
    with pytest.warns(Notice, match="Left out 'Ticket'.* 'Cabin'"):
        tree = gaintree.fit(shared / "data/csv/titanic.csv", "Survived", ignore="PassengerId,Name")
    assert "Pclass" in tree.to_text()
