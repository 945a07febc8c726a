"""Compact trees for a quantity."""

import numpy as np
import pytest

import gaintree


def rents(n_rows, seed):
    rng = np.random.default_rng(seed)
    area, noise = rng.uniform(20, 120, (2, n_rows))
    zone = rng.choice(["centre", "ring", "edge"], n_rows)
    mean = np.where(area > 60, 900, 500) + np.where(zone == "centre", 300, 0)
    return {"area": area, "noise": noise, "zone": zone}, mean + rng.normal(0, 60, n_rows), mean


@pytest.mark.parametrize("n_rows", [300, 12_000])
def test_the_true_segments_are_found(n_rows):
    table, rent, mean = rents(n_rows, 0)
    tree = gaintree.fit(table, rent)
    assert set(tree.used_features) == {"area", "zone"}
    assert 4 <= tree.n_leaves <= 6
    assert np.median(np.abs(tree.predict(table) - mean)) < 15


@pytest.mark.parametrize(("scale", "shift"), [(2.0**-600, 0), (2.0**600, 0), (-1, 0), (1, 2.0**36)])
def test_the_unit_does_not_change_the_segments(scale, shift):
    table, _, mean = rents(400, 1)
    rent = mean + np.arange(400) % 7
    tree = gaintree.fit(table, rent * scale + shift, task="regression", max_leaves=4)
    assert (tree.predict(table) - shift) / scale == pytest.approx(mean + 3, abs=30)


def test_a_leaf_whose_rows_agree_predicts_their_value_whatever_its_neighbour():
    tree = gaintree.fit({"x": [1, 2] * 30}, [-1e20, 2.5] * 30, task="regression")
    assert tree.predict({"x": [1, 2]}).tolist() == [-1e20, 2.5]


@pytest.mark.parametrize("n_rows", [300, 12_000])
def test_noise_gets_one_leaf(n_rows):
    rng = np.random.default_rng(n_rows)
    assert gaintree.fit(rng.random((n_rows, 6)), rng.normal(size=n_rows)).n_leaves == 1


def test_poisson_rates_are_per_unit_of_exposure():
    rng = np.random.default_rng(0)
    age, years = rng.integers(18, 80, 20_000), rng.uniform(0.1, 3, 20_000)
    claims = rng.poisson(np.where(age < 25, 0.3, 0.08) * years)
    table = {"age": age, "noise": rng.random(20_000), "years": years, "claims": claims}
    tree = gaintree.fit(table, "claims", loss="poisson", exposure="years")
    assert tree.used_features == ["age"]
    assert tree.predict({"age": [20, 50]}) == pytest.approx([0.3, 0.08], rel=0.1)
