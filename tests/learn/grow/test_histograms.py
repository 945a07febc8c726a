"""Columns of up to 256 values may be counted in histograms or kept sorted. The tree is the same."""

import numpy as np
import pytest

from gaintree.data.distinct import few_values
from gaintree.learn.grow import columns, workspace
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


@pytest.mark.parametrize("seed", range(40))
def test_inheriting_tallies_changes_nothing(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    # Lopsided columns give nodes whose largest child has most of their rows.
    drawn = {f"c{at}": rng.geometric(rng.uniform(0.3, 0.9), 3000) for at in range(5)}
    score = sum(np.sin(values * rng.uniform(1, 3)) for values in drawn.values())
    table = {
        name: [
            None if rng.random() < 0.1 * (seed % 3) else f"v{value}" if at % 2 else value
            for value in values.tolist()
        ]
        for at, (name, values) in enumerate(drawn.items())
    }
    table["y"] = np.digitize(score + rng.normal(0, 0.3, 3000), np.quantile(score, [0.2, 0.6]))
    table["n"] = rng.uniform(0.2, 3, 3000) if seed % 2 else np.ones(3000)
    inherited = saved(table, **random_options(seed))
    monkeypatch.setattr(workspace, "_MOST_KEPT_TALLIES", 0)
    assert saved(table, **random_options(seed)) == inherited


@pytest.mark.parametrize("seed", range(10))
def test_runs_of_one_value_are_coded_like_any_others(seed):
    rng = np.random.default_rng(seed)
    column = np.repeat(rng.choice([0, 1.5, np.nan, -7], 60), rng.choice([1, 63, 64, 200], 60))
    codes, values = few_values(column, 4)
    np.testing.assert_array_equal(values[codes], column)


def test_equal_numbers_are_one_value_however_they_are_stored():
    odd_nan = np.array([0xFFF8000000000123], np.uint64).view(np.float64)[0]
    codes, values = few_values(np.array([0.0, np.nan, -0.0, odd_nan, 2.5]), 3)
    assert codes.tolist() == [0, 1, 0, 1, 2]
    np.testing.assert_array_equal(values, [0.0, np.nan, 2.5])
    assert few_values(np.array([2**60, -3, 2**60 + 1]), 2)[1].tolist() == [2.0**60, -3.0]
    assert few_values(np.arange(4), 3) is None
