"""The sizes of an evaluation share their work, and must still be those of separate fits."""

import numpy as np
import pytest

import gaintree
from gaintree import threads
from gaintree.evaluation import cross_validation


def noisy_table(is_quantity):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 4))
    score = X[:, 0] + X[:, 1] * X[:, 2] + rng.normal(0, 0.3, len(X))
    X[rng.random(X.shape) < 0.05] = np.nan
    return X, score if is_quantity else score > 0


def figures(report):
    return {name: value for name, value in report.to_dict().items() if name != "title"}


@pytest.mark.parametrize(
    ("options", "is_quantity"),
    [
        ({"algorithm": "c4.5"}, False),
        ({"algorithm": "id3", "costs": {True: 3}}, False),
        ({"algorithm": "cart", "max_leaves": 4}, False),
        ({"algorithm": "cart"}, True),
        ({"algorithm": "compact"}, False),
        ({"algorithm": "compact"}, True),
    ],
)
def test_each_size_has_the_results_of_an_evaluation_of_its_own(options, is_quantity):
    X, y = noisy_table(is_quantity)

    report = gaintree.evaluate(X, y, folds=2, sizes=[3, 7], **options)

    assert list(report.by_size) == [3, 7]
    for size, shared in report.by_size.items():
        alone = gaintree.evaluate(X, y, folds=2, **options | {"max_leaves": size})
        assert figures(shared) == figures(alone)


@pytest.mark.parametrize("room", [0.1, 10])
def test_the_usual_sizes_do_not_depend_on_the_guess_from_the_first_fold(room, monkeypatch):
    X, y = noisy_table(False)
    expected = gaintree.evaluate(X, y, folds=3, sizes=True).to_dict()

    monkeypatch.setattr(cross_validation, "_ROOM_FOR_LARGER_FOLDS", room)

    assert gaintree.evaluate(X, y, folds=3, sizes=True).to_dict() == expected


def test_searching_the_sizes_side_by_side_changes_nothing(monkeypatch):
    X, y = noisy_table(False)
    options = {"algorithm": "compact", "folds": 2, "sizes": [2, 3, 7]}
    alone = gaintree.evaluate(X, y, n_jobs=1, **options).to_dict()

    monkeypatch.setattr(threads, "_CELLS_PER_THREAD", 10)

    assert gaintree.evaluate(X, y, n_jobs=3, **options).to_dict() == alone
