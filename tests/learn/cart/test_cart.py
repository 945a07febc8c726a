"""What CART does beyond scikit-learn's trees."""

from itertools import product

import numpy as np
import polars as pl
import pytest
from sklearn.tree import DecisionTreeRegressor

import gaintree
from gaintree.learn.cart.folds import N_FOLDS, deal, part_of
from gaintree.learn.grow import driver
from gaintree.learn.round_thresholds import middle_thresholds
from gaintree.model.file.write import to_json
from tests.tables import random_cart_case, repeated

pytestmark = pytest.mark.filterwarnings("ignore::gaintree.Notice")


def cart(*arguments, **options):
    return gaintree.fit(*arguments, algorithm="cart", **options)


def impurity(kind, y):
    if kind == "poisson":
        return -y.sum() * np.log(y.mean()) if y.any() else np.inf
    if kind == "squared":
        return len(y) * y.var()
    return len(y) - (np.bincount(y) ** 2).sum() / len(y)


@pytest.mark.parametrize("min_leaf", [1, 25])
@pytest.mark.parametrize("kind", ["two classes", "four classes", "squared", "poisson"])
def test_groups_are_those_of_an_exhaustive_search(kind, min_leaf):
    for seed in range(8):
        rng, n_categories = np.random.default_rng(seed), 3 + seed % 6
        codes = rng.integers(0, n_categories, 70)
        y = rng.poisson(rng.uniform(0.2, 3, n_categories)[codes])
        y = np.minimum(y, {"two classes": 1, "four classes": 3}.get(kind, 99))
        words = [f"c{code}" if code or seed % 2 else None for code in codes]
        loss = {"loss": kind} if kind in ("squared", "poisson") else {}

        tree = cart({"x": words}, y, max_depth=1, prune=False, min_leaf=min_leaf, **loss)

        sides = (np.array(group)[codes] for group in product([True, False], repeat=n_categories))
        allowed = [side for side in sides if min_leaf <= side.sum() <= 70 - min_leaf]
        listed = [tree.model.features[0].categories[code] for code in tree.model.nodes.codes]
        found, *others = (
            impurity(kind, y[side]) + impurity(kind, y[~side])
            for side in [np.array([word in listed for word in words]), *allowed]
        )
        assert found == pytest.approx(min(others))


@pytest.mark.parametrize("seed", range(18))
def test_row_order_and_threads_never_change_the_tree(seed, monkeypatch):
    frame, options = random_cart_case(seed)
    expected = gaintree.fit(frame, "y", n_jobs=1, **options)
    monkeypatch.setattr("gaintree.threads._CELLS_PER_THREAD", 1)
    monkeypatch.setattr(driver, "SUBTREE_CELLS", 100)

    tree = gaintree.fit(frame.sample(fraction=1, shuffle=True, seed=1), "y", n_jobs=3, **options)

    assert to_json(tree.model) == to_json(expected.model)


@pytest.mark.parametrize("seed", range(6))
def test_a_full_tree_saves_and_holds_its_limit(seed, tmp_path):
    frame, options = random_cart_case(seed)
    tree = gaintree.fit(frame, "y", **options | {"min_leaf": 6, "ccp_alpha": 0})
    tree.save(tmp_path / "tree.json")
    assert (gaintree.load(tmp_path / "tree.json").predict(frame) == tree.predict(frame)).all()
    assert tree.model.nodes.weight.min() >= 6 - 1e-6
    assert tree.model.nodes.weight[0] == pytest.approx(frame["n"].sum())


@pytest.mark.parametrize(("scale", "shift"), [(1e300, 0), (1e-300, 0), (1, 1e9), (-1, -1e12)])
@pytest.mark.parametrize("prune", [False, True])
def test_the_targets_scale_does_not_matter(scale, shift, prune):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 3))
    y = np.round(64 * np.tanh(X[:, 0] * X[:, 1] + X[:, 2] + rng.normal(size=300))) / 64
    plain, tree = (cart(X, each, task="regression", prune=prune) for each in (y, y * scale + shift))
    assert plain.n_leaves == tree.n_leaves > 1
    np.testing.assert_allclose((tree.predict(X) - shift) / scale, plain.predict(X), atol=2e-4)


def test_an_outlier_costs_the_other_rows_no_precision():
    X = np.arange(200.0)[:, None]
    y = np.append(1e18, 1e-6 * (X[1:, 0] >= 120))
    tree = cart(X, y, task="regression", prune=False)
    assert tree.n_leaves == 3
    assert (tree.predict(X) == y).all()


@pytest.mark.parametrize(("loss", "value"), [("squared", 0.1), ("poisson", 3.0), ("poisson", 0.0)])
def test_a_constant_target_is_one_leaf(loss, value):
    tree = cart({"x": range(9), "y": [value] * 9}, loss=loss, prune=False)
    assert tree.n_leaves == 1
    assert tree.predict({"x": [4]})[0] == value


def test_absent_and_unseen_categories_go_with_the_gaps():
    table = repeated("x y", (9, ("a", "no")), (3, ("b", "yes")))
    new = {"x": ["a", "b", None, "z"]}
    assert cart(table, prune=False).predict(new).tolist() == ["no", "yes", "no", "no"]
    table = repeated("x y", (9, ("a", "no")), (3, ("b", "yes")), (1, (None, "yes")))
    assert cart(table, prune=False).predict(new).tolist() == ["no", "yes", "yes", "yes"]


def test_cross_validation_finds_the_true_size_and_no_tests_in_noise():
    rng = np.random.default_rng(0)
    X, noise = rng.random((1500, 4)), rng.normal(size=1500)
    steps = 2.0 * (X[:, 0] > 0.5) + (X[:, 1] > 0.3)
    assert cart(X, steps + noise).n_leaves == 4
    assert cart(X, noise).n_leaves == 1


def test_cross_validation_keeps_a_test_that_only_finds_a_rare_class():
    rng = np.random.default_rng(0)
    X = rng.random((4000, 3))
    tree = cart(X, rng.random(4000) < np.where(X[:, 0] > 0.8, 0.2, 0.01))
    assert tree.n_leaves == 2


@pytest.mark.parametrize("seed", range(3))
def test_the_price_is_that_of_refitting_at_every_price(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(120, 1)).astype(np.float32).astype(float)
    y, ones = np.sin(3 * X[:, 0]) + rng.normal(0, 0.5, 120), np.ones(120)
    spans = deal(gaintree.api._learner(X, y, None).dataset, ones, None, 2.0**-40)
    path = DecisionTreeRegressor(min_samples_leaf=5).cost_complexity_pruning_path(X, y).ccp_alphas

    def tree_at(price, rows):
        return DecisionTreeRegressor(min_samples_leaf=5, ccp_alpha=price).fit(X[rows], y[rows])

    def error(price):
        folds = ([part_of(spans, ones, k, held, 1)[0] for held in (0, 1)] for k in range(N_FOLDS))
        return sum(((tree_at(price, a).predict(X[b]) - y[b]) ** 2).sum() for a, b in folds)

    best = min(np.sqrt(path[1:] * path[:-1])[::-1], key=error)
    np.testing.assert_allclose(cart(X, y, min_leaf=5).predict(X), tree_at(best, ...).predict(X))


def test_repeated_rows_are_spread_over_the_folds_as_frequencies_are():
    groups = [(60, ("a", "yes")), (20, ("a", "no")), (15, ("b", "yes")), (70, ("b", "no"))]
    counted = pl.DataFrame([(*row, n) for n, row in groups], ["x", "y", "n"], orient="row")
    tree = cart(repeated("x y", *groups))
    assert tree.n_leaves == 2
    assert cart(counted, "y", frequency="n").to_text() == tree.to_text()


def test_costs_steer_the_tests_and_leave_the_counts_true():
    table = repeated(
        "x y", (10, (1, "ok")), (30, (2, "ok")), (4, (2, "bad")), (2, (3, "ok")), (3, (3, "bad"))
    )
    plain, costly = (cart(table, max_depth=1, prune=False, costs=c) for c in (None, {"bad": 30}))
    assert (plain.model.nodes.threshold[0], costly.model.nodes.threshold[0]) == (2.5, 1.5)
    assert costly.model.nodes.stats.tolist() == [[7, 42], [0, 10], [7, 32]]


def test_max_leaves_looks_past_a_test_that_gains_nothing():
    table = {"a": [0, 0, 1, 1] * 3, "b": [0, 1, 0, 1] * 3, "y": [0.0, 9.5, 9.5, 0.0] * 3}
    assert cart(table, prune=False, max_leaves=4).predict(table).tolist() == table["y"]
    assert cart(table, prune=False, max_leaves=3).n_leaves == 3
    assert cart(table, prune=False, max_leaves=2).n_leaves == 1


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_thresholds_part_their_values_in_every_form(dtype):
    rng = np.random.default_rng(0)
    drawn = np.append(rng.normal(size=500) * 10.0 ** rng.integers(-4, 4, 500), [0, -np.inf, np.inf])
    values = np.unique([drawn.astype(dtype), np.nextafter(drawn.astype(dtype), dtype(1))])
    wide = values.astype(float)
    thresholds = middle_thresholds("number", values.dtype, wide[:-1], wide[1:])
    for form in (wide, values.astype(str).astype(float)):
        assert ((form[:-1] <= thresholds) & (thresholds < form[1:])).all()


def test_a_midpoint_is_written_short():
    assert "x ≤ 0.15 " in cart({"x": [0.1, 0.2], "y": ["a", "b"]}, prune=False).to_text()


def test_contradictions_are_refused():
    table = {"x": [1, 2], "y": ["a", "b"]}
    with pytest.raises(gaintree.OptionError, match="prune is off"):
        cart(table, prune=False, ccp_alpha=0.1)
