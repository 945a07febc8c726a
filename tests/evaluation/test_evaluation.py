import gzip
import json

import numpy as np
import pytest
from sklearn import metrics

import gaintree
from gaintree import DataError, Notice
from gaintree.api import prepare
from gaintree.evaluation.folds import held_out_shares, split_examples
from tests.tables import random_table, repeated


@pytest.mark.parametrize("seed", range(8))
def test_a_test_table_gets_the_figures_that_scikit_learn_computes(seed):
    table = random_table(seed, n_rows=300)
    tree = gaintree.fit(table, "y", features=list(table)[:-2], max_depth=3, laplace=True)
    truth, weights = np.array(table["y"]), {"sample_weight": table["n"]}
    predicted, probabilities = tree.predict(table).astype(str), tree.predict_proba(table)

    report = tree.evaluate(table, frequency="n")

    areas = [
        metrics.roc_auc_score(truth == c, probabilities[:, at], **weights)
        for at, c in enumerate(tree.classes)
    ]
    assert report.auc == pytest.approx(np.mean(areas))
    assert report.accuracy == pytest.approx(metrics.accuracy_score(truth, predicted, **weights))
    assert report.log_loss == pytest.approx(metrics.log_loss(truth, probabilities, **weights))
    assert report.confusion == pytest.approx(metrics.confusion_matrix(truth, predicted, **weights))
    assert list(report.recall.values()) == pytest.approx(
        metrics.recall_score(truth, predicted, average=None, **weights)
    )


def test_cross_validation_equals_fitting_each_fold_by_hand(examples):
    loans = gaintree.read_table(examples / "loans.csv").drop("loan_id")
    right = []
    for shares in held_out_shares(loans["status"].to_numpy(), None, 5, seed=0):
        test = loans.filter(shares == 1)
        right.append(
            np.mean(
                gaintree.fit(loans.filter(shares == 0)).predict(test) == test["status"].to_numpy()
            )
        )

    report = gaintree.evaluate(loans, folds=5)

    assert report.fold_accuracies == pytest.approx(right)
    assert (report.accuracy, report.accuracy_std) == pytest.approx(
        (np.mean(right), np.std(right, ddof=1))
    )
    assert report.baseline == pytest.approx(0.719)
    assert json.loads(report.to_json())["classes"] == ["default", "repaid"]


def test_random_labels_score_no_better_than_chance():
    rng = np.random.default_rng(0)
    table = {
        "word": rng.integers(0, 400, 800).astype(str),
        "x": rng.random(800),
        "y": rng.integers(0, 2, 800),
    }
    assert gaintree.fit(table, algorithm="id3", include="word").evaluate(table).accuracy == 1
    assert gaintree.evaluate(table, algorithm="id3", include="word").accuracy < 0.56


def test_the_folds_are_those_of_the_reference(shared):
    expected = json.loads(gzip.decompress((shared / "reference/folds.json.gz").read_bytes()))[
        "iris"
    ]
    examples, _ = prepare(shared / "data/uci/iris.arff", None)
    for fold, (_, test) in enumerate(split_examples(examples, 10, 0)):
        assert (
            test.columns[0].values.tolist()
            == examples.columns[0].values[np.equal(expected, fold)].tolist()
        )


def test_a_class_rarer_than_the_fold_count():
    report = gaintree.evaluate(repeated("a y", (20, (1, "x")), (20, (2, "y")), (1, (3, "rare"))))
    assert report.confusion.sum(axis=1).tolist() == [1, 20, 20]
    assert (report.recall["rare"], report.precision["rare"]) == (0, None)
    assert report.log_loss < 1


def test_a_frequency_is_spread_over_the_folds_like_repeated_rows():
    report = gaintree.evaluate({"a": ["p", "q"], "n": [60, 40], "y": [0, 1]}, frequency="n")
    assert (report.accuracy, report.n_rows, report.baseline) == pytest.approx((1, 100, 0.6))


def test_a_test_file_with_a_new_class_or_the_wrong_labels(tmp_path):
    tree = gaintree.fit(repeated("a y", (5, (1, "x")), (4, (2, "z"))))
    (tmp_path / "test.csv").write_text("a,y\n1,x\n2,Z\n2,new\n1,x\n")
    with pytest.warns(Notice):
        report = tree.evaluate(tmp_path / "test.csv")
    assert (report.classes, report.accuracy, report.baseline) == (["new", "x", "z"], 0.75, 0.5)
    with pytest.raises(DataError, match="but the model predicts 'x', 'z'"):
        tree.evaluate({"a": [1], "y": [0]})
