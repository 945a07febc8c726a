"""Code that was written for scikit-learn's trees."""

import pickle

import numpy as np
import pytest
from scipy import sparse
from sklearn.exceptions import NotFittedError
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import gaintree
from gaintree import C45Classifier, CARTClassifier, CARTRegressor
from tests.tables import with_shuffled_ids

RNG = np.random.default_rng(0)
X = RNG.normal(size=(400, 4)).astype(np.float32)
SCORE = X[:, 1] + X[:, 2] * X[:, 3] + RNG.normal(size=400)
CLASSES, AMOUNTS, WEIGHTS = (SCORE > 1).astype(int), np.exp(SCORE / 2), RNG.uniform(1, 3, 400)
BY_COSTS = [
    C45Classifier,
    gaintree.CompactTreeClassifier,
    gaintree.RuleSetClassifier,
]
TREES = [
    gaintree.ID3Classifier,
    *BY_COSTS[:2],
    gaintree.CompactTreeRegressor,
    CARTClassifier,
    CARTRegressor,
]


@pytest.fixture(params=["gini", "entropy", "squared_error", "poisson"])
def pair(request):
    """Our tree and scikit-learn's, fitted, and their target. No two tests tie."""
    given = {"criterion": request.param, "max_depth": 4, "min_samples_leaf": 20}
    if request.param in ("gini", "entropy"):
        kinds, y = (CARTClassifier, DecisionTreeClassifier), CLASSES
        given["class_weight"] = "balanced"
    else:
        kinds, y = (CARTRegressor, DecisionTreeRegressor), AMOUNTS
    return *(kind(**given).fit(X, y, sample_weight=WEIGHTS) for kind in kinds), y


def test_sizes_importances_and_scores_are_scikit_learns(pair):
    ours, theirs, y = pair
    assert (ours.get_depth(), ours.get_n_leaves()) == (theirs.get_depth(), theirs.get_n_leaves())
    assert ours.feature_importances_ == pytest.approx(theirs.feature_importances_)
    assert ours.score(X, y) == pytest.approx(theirs.score(X, y))
    for name in ("n_outputs_", "max_features_", "n_features_in_"):
        assert getattr(ours, name) == getattr(theirs, name)


def test_the_arrays_describe_the_same_path_for_each_row(pair):
    ours, theirs = pickle.loads(pickle.dumps(pair[0])), pair[1]
    assert (ours.tree_.node_count, ours.tree_.max_depth) == (theirs.tree_.node_count, 4)
    for own, other in zip(ours.decision_path(X[:40]), theirs.decision_path(X[:40]), strict=True):
        for name in ("feature", "threshold", "value"):
            expected = getattr(theirs.tree_, name)[other.indices]
            assert getattr(ours.tree_, name)[own.indices] == pytest.approx(expected, abs=1e-6)
    tree, nodes = ours.tree_, np.zeros(len(X), int)
    for row, values in enumerate(X):
        while tree.children_left[node := nodes[row]] != tree.children_right[node]:
            goes_left = values[tree.feature[node]] <= tree.threshold[node]
            nodes[row] = (tree.children_left if goes_left else tree.children_right)[node]
    assert nodes.tolist() == ours.apply(X).tolist()


def test_the_pruning_path_is_scikit_learns_and_each_price_prunes(pair):
    ours, theirs, y = pair
    path, expected = (each.cost_complexity_pruning_path(X, y, WEIGHTS) for each in (ours, theirs))
    assert path.ccp_alphas == pytest.approx(expected.ccp_alphas)
    assert path.impurities == pytest.approx(expected.impurities)
    sizes = [
        ours.set_params(ccp_alpha=price).fit(X, y, WEIGHTS).get_n_leaves()
        for price in path.ccp_alphas
    ]
    assert sizes == sorted(set(sizes), reverse=True)
    assert sizes[-1] == 1


@pytest.mark.parametrize("kind", TREES)
def test_a_path_leads_from_the_root_to_the_leaf(kind):
    with pytest.raises(NotFittedError):
        kind().get_depth()
    model = kind(max_depth=3).fit(X, CLASSES)
    model.tree_ = with_shuffled_ids(model.tree_)
    paths, leaves, nodes = model.decision_path(X), model.apply(X), model.tree_.model.nodes
    parents = dict(zip(nodes.ids, nodes.ids[nodes.parent], strict=True))
    for path, leaf in zip(paths[:50], leaves, strict=False):
        expected = {leaf}
        while parents[leaf] != leaf:
            expected.add(leaf := parents[leaf])
        assert set(path.indices) == expected
    assert paths.sum(axis=1).max() == model.get_depth() + 1


@pytest.mark.parametrize("form", [sparse.csr_matrix, sparse.csc_array, sparse.dok_matrix])
def test_what_a_sparse_matrix_leaves_out_is_zero(form):
    dense = np.maximum(X, 0)
    model = C45Classifier().fit(form(dense), CLASSES)
    assert str(model.tree_) == str(C45Classifier().fit(dense, CLASSES).tree_)
    assert model.predict(form(dense)).tolist() == model.predict(dense).tolist()


def test_a_sparse_matrix_that_cannot_be_filled_in_is_refused():
    with pytest.raises(gaintree.DataError, match="X is sparse"):
        C45Classifier().fit(sparse.coo_matrix((10**7, 10**7)), CLASSES)


@pytest.mark.parametrize("kind", BY_COSTS)
def test_class_weight_is_the_cost_of_missing_a_class(kind):
    def fitted(**given):
        model = kind(**given).fit(X, CLASSES)
        return model.predict(X).tolist(), model.predict_proba(X).tolist()

    assert fitted(class_weight={1: 4}) == fitted(costs={1: 4})
    assert fitted(class_weight={0: 2, 1: 2}) == fitted()
    shares = dict(enumerate(200 / np.bincount(CLASSES)))
    assert fitted(class_weight="balanced") == fitted(costs=shares)
    with pytest.raises(gaintree.OptionError, match="only one"):
        fitted(class_weight="balanced", costs={1: 2})


def test_class_weight_multiplies_the_rows_of_id3():
    rows, labels = [["a"]] * 4 + [["b"]] * 4, [0, 0, 0, 1, 0, 0, 0, 0]
    model = gaintree.ID3Classifier(class_weight={1: 9}).fit(rows, labels)
    assert model.predict_proba([["a"]]) == pytest.approx(np.array([[3 / 12, 9 / 12]]))


@pytest.mark.parametrize("by", ["class_weight", "sample_weight"])
def test_cart_keeps_a_column_for_a_class_of_no_weight(by):
    labels = np.array(["high", "low", "mid"])[np.digitize(SCORE, [-1, 1])]
    class_weight = {"high": 0, "low": 1, "mid": 2} if by == "class_weight" else None
    weights = (labels != "high") * WEIGHTS if by == "sample_weight" else None
    ours, theirs = (
        kind(max_depth=2, class_weight=class_weight).fit(X, labels, weights)
        for kind in (CARTClassifier, DecisionTreeClassifier)
    )
    assert ours.classes_.tolist() == ["high", "low", "mid"]
    assert ours.predict(X).tolist() == theirs.predict(X).tolist()
    assert ours.predict_proba(X) == pytest.approx(theirs.predict_proba(X))


def test_log_probabilities_may_be_minus_infinity():
    model = CARTClassifier().fit([[0], [1]], ["a", "b"])
    assert model.predict_log_proba([[0]]).tolist() == [[0, -np.inf]]
