import numpy as np
import pytest

import gaintree
from tests.reference import Reference
from tests.tables import random_options, random_table


def assert_same_as_reference(table, options):
    rows = list(zip(*(table[name] for name in table if name not in ("y", "n")), strict=True))
    reference = Reference(**options).fit(list(zip(rows, table["y"], table["n"], strict=True)))

    features = [name for name in table if name not in ("y", "n")]
    tree = gaintree.fit(table, "y", frequency="n", features=features, **options)

    # Shuffled columns make rows that reach empty leaves and fall between training values.
    rng = np.random.default_rng(0)
    mixed = [
        [rows[at][c] for c, at in enumerate(rng.integers(0, len(rows), len(features)))]
        for _ in range(60)
    ]
    expected = [reference.probabilities(row) for row in rows + mixed]
    assert tree.n_leaves == reference.n_leaves
    np.testing.assert_allclose(tree.predict_proba(rows + mixed), expected, atol=1e-8)


@pytest.mark.parametrize("seed", range(300))
def test_random_tables_give_the_reference_tree(seed):
    assert_same_as_reference(random_table(seed), random_options(seed))


@pytest.mark.parametrize("seed", range(1000, 1008))
def test_larger_tables_give_the_reference_tree(seed):
    assert_same_as_reference(random_table(seed, n_rows=420), {"max_depth": 4})


@pytest.mark.parametrize("seed", range(2000, 2012))
def test_heavy_rows_follow_the_true_scan(seed):
    """At this total weight, neighbouring cuts differ by less than C4.5's margin."""
    rng = np.random.default_rng(seed)
    x = np.arange(150.0)
    is_heavy = (x < 3) | (x > 146)
    y = np.where(is_heavy, x > 75, rng.random(150) < x / 150)
    table = {"x": x.tolist(), "y": y.tolist(), "n": np.where(is_heavy, 2e6, 1).tolist()}
    table["y"][0], table["y"][-1] = True, False
    assert_same_as_reference(table, {"max_depth": 1, "prune": False})
