"""Columns of up to 256 values may be counted in tables or kept sorted. The tree is the same."""

import numpy as np
import pytest

import gaintree
from gaintree.data.distinct import few_values
from gaintree.learn.criteria.scores import fill_logs
from gaintree.learn.grow import columns, workspace
from tests.learn.test_against_reference import assert_same_as_reference
from tests.learn.test_invariance import saved
from tests.tables import random_options, random_table


@pytest.mark.parametrize("seed", range(60))
def test_tabled_columns_of_many_values_give_the_reference_tree(seed, monkeypatch):
    monkeypatch.setattr(columns, "_ROWS_PER_TABLED_VALUE", 1)
    assert_same_as_reference(random_table(seed, n_rows=160), random_options(seed))


@pytest.mark.parametrize("n_values", [254, 255, 256, 257])
@pytest.mark.parametrize("has_gaps", [False, True])
@pytest.mark.parametrize("kind", ["number", "word"])
def test_the_most_values_that_a_byte_holds(n_values, has_gaps, kind, monkeypatch):
    rng = np.random.default_rng(n_values)
    numbers = rng.permutation(np.arange(9000) % n_values)
    values = numbers.tolist() if kind == "number" else [f"v{n:03}" for n in numbers]
    table = {
        "x": [None if has_gaps and rng.random() < 0.1 else value for value in values],
        "other": rng.integers(0, 100, 9000),
        "y": ((numbers // 9 % 2 == 1) | (numbers == n_values - 1)) ^ (rng.random(9000) < 0.1),
    }
    tabled = saved(table, frequency=None)
    monkeypatch.setattr(columns, "_ROWS_PER_TABLED_VALUE", 10**9)
    assert saved(table, frequency=None) == tabled


def test_equal_numbers_are_one_value_however_they_are_stored():
    odd_nan = np.array([0xFFF8000000000123], np.uint64).view(np.float64)[0]
    codes, values = few_values(np.array([0.0, np.nan, -0.0, odd_nan, 2.5]), 3)
    assert codes.tolist() == [0, 1, 0, 1, 2]
    np.testing.assert_array_equal(values, [0.0, np.nan, 2.5])
    assert few_values(np.array([2**60, -3, 2**60 + 1]), 2)[1].tolist() == [2.0**60, -3.0]
    assert few_values(np.arange(4), 3) is None


def test_logarithms_agree_with_numpy():
    logs, counts = np.empty(100_000), np.arange(1, 100_000)
    fill_logs(logs)
    np.testing.assert_allclose(logs[1:], counts * np.log2(counts), rtol=2e-14)
    assert (logs[0], logs[1], logs[1024]) == (0, 0, 10240)


@pytest.mark.parametrize("repeats", [10, 40])
def test_thresholds_between_values_whose_difference_overflows(repeats):
    steps = np.tile(np.arange(-100, 100), repeats)
    table = {"x": steps * 1.3e306, "y": (steps > -90) & (steps <= 90)}
    assert gaintree.fit(table).predict(table).tolist() == table["y"].tolist()


@pytest.mark.parametrize("seed", range(20))
def test_packing_the_sides_of_a_split_changes_nothing(seed, monkeypatch):
    table, options = random_table(seed, n_rows=701), random_options(seed)
    plain = saved(table, **options)
    monkeypatch.setattr(workspace, "CACHED_ROWS", 8)
    assert saved(table, **options) == plain
