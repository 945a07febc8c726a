"""Columns of up to 256 values may be counted in histograms or kept sorted. The tree is the same."""

import numpy as np
import pytest

from gaintree.data.distinct import few_values
from gaintree.learn.grow import columns
from tests.learn.test_against_reference import assert_same_as_reference
from tests.learn.test_invariance import saved
from tests.tables import random_options, random_table


@pytest.mark.parametrize("seed", range(60))
def test_histogram_columns_of_many_values_give_the_reference_tree(seed, monkeypatch):
    monkeypatch.setattr(columns, "_ROWS_PER_HISTOGRAM_VALUE", 1)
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
    counted = saved(table, frequency=None)
    monkeypatch.setattr(columns, "_ROWS_PER_HISTOGRAM_VALUE", 10**9)
    assert saved(table, frequency=None) == counted


def test_equal_numbers_are_one_value_however_they_are_stored():
    odd_nan = np.array([0xFFF8000000000123], np.uint64).view(np.float64)[0]
    codes, values = few_values(np.array([0.0, np.nan, -0.0, odd_nan, 2.5]), 3)
    assert codes.tolist() == [0, 1, 0, 1, 2]
    np.testing.assert_array_equal(values, [0.0, np.nan, 2.5])
    assert few_values(np.array([2**60, -3, 2**60 + 1]), 2)[1].tolist() == [2.0**60, -3.0]
    assert few_values(np.arange(4), 3) is None
