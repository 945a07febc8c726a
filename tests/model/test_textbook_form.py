import pickle

import pytest

import gaintree
from gaintree import ModelError, Tree

FISH = {"no surfacing": {0: "no", 1: {"flippers": {0: "no", 1: "yes"}}}}


def test_a_dict_becomes_a_tree_that_predicts_and_survives_saving():
    tree = pickle.loads(pickle.dumps(Tree.from_dict(FISH)))
    assert (tree.to_dict(), tree.n_leaves, tree.classes) == (FISH, 3, ["no", "yes"])
    assert tree.predict([[1, 1], [1, 0], [0, None]]).tolist() == ["yes", "no", "no"]


def test_what_needs_counts_is_refused():
    tree = Tree.from_dict(FISH)
    for ask in (lambda: tree.predict_proba([1, 1]), lambda: tree.importances):
        with pytest.raises(ModelError, match="no training counts"):
            ask()
    with pytest.raises(ModelError, match="Row 2 has a value of 'flippers'"):
        tree.predict([[1, 1], [1, None]])


@pytest.mark.parametrize("binary_splits", [False, True])
def test_the_dict_of_a_categorical_tree_predicts_as_the_tree_does(examples, binary_splits):
    loans = gaintree.read_table(examples / "loans.csv")
    tree = gaintree.fit(
        loans,
        features="job,home,late_payments",
        categorical="late_payments",
        binary_splits=binary_splits,
    )
    assert Tree.from_dict(tree.to_dict()).predict(loans).tolist() == tree.predict(loans).tolist()


@pytest.mark.parametrize(
    "wrong", [{}, {"a": 1}, {"a": {}}, {"a": {1: 2}, "b": {1: 2}}, {"a": {1: [2]}}]
)
def test_a_dict_of_another_shape_is_refused(wrong):
    with pytest.raises(ModelError):
        Tree.from_dict(wrong)
