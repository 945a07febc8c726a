import pickle

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from sklearn.utils.estimator_checks import parametrize_with_checks

import gaintree
from gaintree import CARTClassifier, CARTRegressor
from gaintree.explain.summary import tree_summary

X = np.random.default_rng(0).normal(size=(200, 3))
Y = (X[:, 0] + np.random.default_rng(1).normal(size=200) > 0).astype(int)


@pytest.mark.filterwarnings("ignore::gaintree.Notice")
@parametrize_with_checks([CARTClassifier(), CARTRegressor()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [(CARTClassifier, DecisionTreeClassifier), (CARTRegressor, DecisionTreeRegressor)],
)
def test_every_parameter_has_scikit_learns_name_and_default(ours, theirs):
    assert theirs().get_params().items() <= ours().get_params().items()


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("splitter", "random"),
        ("max_features", "sqrt"),
        ("max_features", 1),
        ("monotonic_cst", [1, 0]),
        ("monotonic_cst", [2, 0, 0]),
        ("criterion", "absolute_error"),
        ("ccp_alpha", None),
        ("ccp_alpha", -1),
        ("min_samples_leaf", 0),
        ("min_samples_split", 1),
        ("max_leaf_nodes", 1),
    ],
)
def test_what_is_lacking_or_wrong_is_refused_by_name(name, value):
    with pytest.raises(gaintree.OptionError, match=name):
        CARTRegressor(**{name: value}).fit(X, Y)


@pytest.mark.parametrize(
    "idle",
    [{"max_features": 1.0}, {"max_features": 3}, {"monotonic_cst": [0] * 3}, {"random_state": 7}],
)
def test_a_value_that_changes_nothing_is_taken(idle):
    expected = CARTClassifier().fit(X, Y).tree_.to_text()
    assert CARTClassifier(**idle).fit(X, Y).tree_.to_text() == expected


def test_cv_prunes_as_fit_does():
    tree = CARTClassifier(ccp_alpha="cv").fit(X, Y).tree_
    assert tree.to_text() == gaintree.fit(X, Y, algorithm="cart").to_text()
    assert 1 < tree.n_leaves < CARTClassifier().fit(X, Y).tree_.n_leaves


@pytest.mark.parametrize("cut", [-0.7, 0.7])  # either class may be the rarer
@pytest.mark.parametrize("kind", [CARTClassifier, CARTRegressor])
def test_monotonic_cst_is_about_the_second_class_or_the_quantity(kind, cut):
    rng = np.random.default_rng(2)
    rows = rng.normal(size=(3000, 3))
    y = rows[:, 0] - rows[:, 1] + rng.normal(size=3000) > cut
    model = kind(monotonic_cst=[1, -1, 0]).fit(rows, y.astype(int))
    predict = model.predict if kind is CARTRegressor else lambda X: model.predict_proba(X)[:, 1]
    for step in ([0.3, 0, 0], [0, -0.3, 0]):
        rises = predict(rows + step) - predict(rows)
        assert rises.min() >= 0
        assert rises.mean() > 0.02
    assert predict(rows).mean() == pytest.approx(y.mean())


@pytest.mark.parametrize(
    ("kind", "y"), [(CARTClassifier, Y), (CARTRegressor, 1e6 * Y), (CARTClassifier, Y[::-1])]
)
def test_the_chosen_price_is_kept_and_gives_the_same_tree(kind, y):
    tree = pickle.loads(pickle.dumps(kind(ccp_alpha="cv").fit(X, y).tree_))
    again = kind(ccp_alpha=tree.model.chosen_price).fit(X, y).tree_
    assert again.to_text() == tree.to_text()
    assert f"chose ccp_alpha = {tree.model.chosen_price:g}." in tree_summary(tree.model)
    assert "chose" not in tree_summary(again.model)


def test_a_rate_weighted_by_its_exposure_gives_the_tree_of_that_exposure():
    rng = np.random.default_rng(3)
    years = rng.uniform(0.1, 2, len(X))
    claims = rng.poisson(years * np.exp(X[:, 0]))
    table = {"x0": X[:, 0], "x1": X[:, 1], "x2": X[:, 2], "years": years, "claims": claims}
    tree = gaintree.fit(table, "claims", algorithm="cart", exposure="years", prune=False)
    model = CARTRegressor(criterion="poisson").fit(X, claims / years, sample_weight=years)
    np.testing.assert_allclose(model.predict(X), tree.predict(table))
