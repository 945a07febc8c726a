import inspect
import pickle
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer
from sklearn.ensemble import AdaBoostClassifier, BaggingClassifier
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import gaintree
from gaintree import C45Classifier, CompactTreeClassifier, CompactTreeRegressor, ID3Classifier


@pytest.fixture
def loans(examples):
    frame = pd.read_csv(examples / "loans.csv").drop(columns="loan_id")
    return frame.drop(columns="status"), frame["status"]


def expected_failures(estimator):
    reason = "the search draws rows at random, so a weight of 2 is not two rows"
    checks = [f"check_sample_weight_equivalence_on_{kind}_data" for kind in ("dense", "sparse")]
    is_compact = isinstance(estimator, CompactTreeClassifier | CompactTreeRegressor)
    return dict.fromkeys(checks, reason) if is_compact else {}


@parametrize_with_checks(
    [ID3Classifier(), C45Classifier(), CompactTreeClassifier(), CompactTreeRegressor()],
    expected_failed_checks=expected_failures,
)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


def test_an_estimator_holds_the_tree_that_fit_gives(loans):
    X, y = loans
    model = pickle.loads(pickle.dumps(C45Classifier(min_cases=5).fit(X, y)))
    tree = gaintree.fit(X, y, min_cases=5)
    assert str(model.tree_) == str(tree)
    assert model.feature_importances_.tolist() == [tree.importances[name] for name in X]


def test_columns_may_be_reordered_but_not_lost(loans):
    X, y = loans
    model = C45Classifier().fit(X, y)
    assert model.predict(X[X.columns[::-1]]).tolist() == model.predict(X).tolist()
    with pytest.raises(ValueError, match="missing:\n- age"):
        model.predict(X.drop(columns="age"))
    with pytest.raises(ValueError, match="unseen at fit time:\n- years"):
        model.predict(X.rename(columns={"age": "years"}))
    with pytest.warns(UserWarning, match="does not have valid feature names"):
        assert model.predict(X.to_numpy()).tolist() == model.predict(X).tolist()


@pytest.mark.parametrize("total", [1, 1000])
def test_sample_weights_that_add_up_to_one_work(loans, total):
    weighted = C45Classifier().fit(*loans, sample_weight=np.full(1000, total / 1000))
    assert str(weighted.tree_) == str(C45Classifier().fit(*loans).tree_)


def test_grid_search_over_a_pipeline_in_two_processes(loans):
    pipeline = make_pipeline(SimpleImputer(strategy="most_frequent"), C45Classifier())
    search = GridSearchCV(pipeline, {"c45classifier__max_depth": np.array([1, 5])}, n_jobs=2, cv=3)
    assert search.fit(*loans).best_params_ == {"c45classifier__max_depth": 5}


@pytest.mark.parametrize("ensemble", [AdaBoostClassifier, BaggingClassifier])
@pytest.mark.parametrize("tree", [ID3Classifier(max_depth=2), C45Classifier(max_depth=2)])
def test_an_ensemble_beats_one_small_tree(ensemble, tree):
    X, y = load_breast_cancer(return_X_y=True)
    many = cross_val_score(ensemble(tree, n_estimators=25, random_state=0), X, y).mean()
    assert many > cross_val_score(tree, X, y).mean()


@pytest.mark.parametrize(
    ("estimator", "own"),
    [
        (ID3Classifier, ""),
        (C45Classifier, "min_cases confidence prune subtree_raising binary_splits laplace"),
        (CompactTreeClassifier, "first_split min_cases min_leaf monotone random_state"),
    ],
)
def test_parameters_are_typed_keywords_that_help_describes(estimator, own):
    parameters = inspect.signature(estimator).parameters
    common = {"categorical", "max_depth", "max_leaves", "event", "costs", "class_weight", "n_jobs"}
    assert parameters.keys() == estimator().get_params().keys() == common | set(own.split())
    for name, parameter in parameters.items():
        assert parameter.kind is parameter.KEYWORD_ONLY
        assert parameter.annotation is not parameter.empty
        assert re.search(rf"^{name} : .+\n    \w", inspect.getdoc(estimator), re.MULTILINE)


def test_an_estimator_pickled_before_an_option_existed_has_its_default(loans):
    earlier = C45Classifier(max_depth=2)
    del earlier.confidence
    opened = pickle.loads(pickle.dumps(earlier))
    assert opened.get_params()["confidence"] == 0.25
    assert str(opened.fit(*loans).tree_) == str(gaintree.fit(*loans, max_depth=2))


@pytest.mark.parametrize("dtype", [bytes, object])
def test_labels_that_are_bytes_are_scored(dtype):
    X, y = [[1], [1], [2], [2]], np.array([b"no", b"no", b"yes", b"yes"], dtype)
    assert gaintree.C45Classifier().fit(X, y).score(X, y) == 1
