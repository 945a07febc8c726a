"""On numeric tables without ties, CART gives scikit-learn's trees."""

import pickle

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import gaintree
from gaintree import CARTClassifier, CARTRegressor

CRITERIA = ["gini", "entropy", "squared_error", "poisson"]
PARAMETERS = [
    {},
    {"ccp_alpha": 0.002},
    {"ccp_alpha": 0.01},
    {"ccp_alpha": 0.04},
    {"max_depth": 3},
    {"min_samples_leaf": 7},
    {"min_samples_leaf": 0.04, "min_samples_split": 0.2},
    {"min_samples_split": 15},
    {"min_weight_fraction_leaf": 0.05},
    {"min_impurity_decrease": 0.01},
    {"max_leaf_nodes": 9},
    {"max_leaf_nodes": 20, "ccp_alpha": 0.01},
]


def case(criterion, seed, n_rows=250):
    """Return a table whose last column has few values, and weights, which part equal gains."""
    rng = np.random.default_rng(seed)
    X = np.column_stack([rng.normal(size=(n_rows, 3)), rng.integers(0, 9, n_rows)])
    score = X[:, 0] + X[:, 1] * X[:, 2] + X[:, 3] % 3 + rng.normal(size=n_rows)
    if criterion in ("gini", "entropy"):
        y = np.digitize(score, [1] if seed % 2 else [0, 1, 2])
    else:
        y = np.exp(score / 3) if criterion == "poisson" else score
    # With weights whose sums are inexact, scikit-learn splits some nodes that have one class.
    return X.astype(np.float32).astype(float), y, 1 + rng.integers(0, 2**20, n_rows) / 2**20


def both(criterion, **parameters):
    is_class = criterion in ("gini", "entropy")
    kinds = (CARTClassifier, DecisionTreeClassifier)
    kinds = kinds if is_class else (CARTRegressor, DecisionTreeRegressor)
    return [kind(criterion=criterion, random_state=0, **parameters) for kind in kinds]


def outputs(estimator, X):
    return getattr(estimator, "predict_proba", estimator.predict)(X)


def assert_same_tree(ours, theirs, X):
    """Columns that part a node's rows alike tie, so the trees are compared by their nodes' rows."""
    nodes, tree = ours.tree_.model.nodes, theirs.tree_
    share = tree.weighted_n_node_samples / tree.weighted_n_node_samples[0]
    np.testing.assert_allclose(np.sort(nodes.weight / nodes.weight[0]), np.sort(share))
    assert ours.tree_.depth == theirs.get_depth()
    np.testing.assert_allclose(outputs(ours, X), outputs(theirs, X), atol=1e-9)


@pytest.mark.parametrize("parameters", PARAMETERS, ids=str)
@pytest.mark.parametrize("criterion", CRITERIA)
def test_weighted_trees_are_the_same(criterion, parameters):
    for seed in range(4):
        X, y, weights = case(criterion, seed)
        ours, theirs = (each.fit(X, y, weights) for each in both(criterion, **parameters))
        assert_same_tree(ours, theirs, X)


@pytest.mark.parametrize("price", [0, 0.001, 0.01, 0.05])
@pytest.mark.parametrize("criterion", ["squared_error", "poisson"])
def test_unweighted_trees_of_a_quantity_are_the_same(criterion, price):
    X, y, _ = case(criterion, 5)
    assert_same_tree(*(each.fit(X, y) for each in both(criterion, ccp_alpha=price)), X)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("criterion", CRITERIA)
def test_new_rows_and_gaps_go_the_same_way(criterion, seed):
    (X, y, weights), (new, _, _) = case(criterion, seed, 3000), case(criterion, 9, 1000)
    X[(y > np.median(y) - 0.1) & (X[:, 2] > 1), 0] = X[X[:, 1] > 1.5, 3] = np.nan
    new[np.random.default_rng(0).random(new.shape) < 0.1] = np.nan
    ours, theirs = (
        each.fit(X, y, weights) for each in both(criterion, max_depth=4, min_samples_leaf=40)
    )
    assert_same_tree(ours, theirs, np.vstack([X, new]))


@pytest.mark.parametrize("class_weight", ["balanced", {0: 0.2, 3: 4}])
def test_class_weights_mean_the_same(class_weight):
    X, y, _ = case("gini", 0, 2000)
    estimators = both("gini", class_weight=class_weight, ccp_alpha=0.004)
    assert_same_tree(*(each.fit(X, y) for each in estimators), X)


def test_exposure_is_a_weight_on_the_rate():
    X, rates, years = case("poisson", 0)
    table = dict(zip("abcd", X.T, strict=True)) | {"years": years * 300, "y": rates * years * 300}
    price = 0.004
    tree = gaintree.fit(
        table, algorithm="cart", exposure="years", ccp_alpha=price * 300 * years.mean()
    )
    theirs = DecisionTreeRegressor(criterion="poisson", ccp_alpha=price).fit(X, rates, years)
    assert tree.n_leaves == theirs.get_n_leaves() > 3
    np.testing.assert_allclose(tree.predict(table), theirs.predict(X))


def test_no_poisson_leaf_has_a_rate_of_zero():
    X, rates, weights = case("poisson", 0)
    counts = np.random.default_rng(0).poisson(rates / 2)
    ours, theirs = (each.fit(X, counts, weights) for each in both("poisson", ccp_alpha=0.005))
    assert_same_tree(ours, theirs, X)
    assert CARTRegressor(criterion="poisson").fit(X, counts).predict(X).min() > 0


@pytest.mark.parametrize("criterion", CRITERIA)
def test_importances_are_by_the_criterion_even_after_saving(criterion):
    X, y, weights = case(criterion, 0)
    ours, theirs = (model.fit(X, y, weights) for model in both(criterion, min_samples_leaf=20))
    shares = [ours.tree_.importances[name] for name in ours.tree_.model.columns]
    np.testing.assert_allclose(shares, theirs.feature_importances_, atol=1e-9)
    np.testing.assert_allclose(
        pickle.loads(pickle.dumps(ours)).feature_importances_,
        theirs.feature_importances_,
        atol=1e-9,
    )
