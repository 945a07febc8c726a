import numpy as np
import pytest

import gaintree
from gaintree.learn.grow import workspace
from tests.learn.test_invariance import saved
from tests.reference import Reference
from tests.tables import random_options, random_table


@pytest.mark.parametrize("seed", range(20))
def test_packing_the_sides_of_a_split_changes_nothing(seed, monkeypatch):
    table, options = random_table(seed, n_rows=701), random_options(seed)
    plain = saved(table, **options)
    monkeypatch.setattr(workspace, "CACHED_ROWS", 8)
    assert saved(table, **options) == plain


def test_many_branches_that_share_many_missing_rows_are_filled_in_batches():
    rng = np.random.default_rng(0)
    shop, x = rng.integers(0, 70, 600), rng.normal(size=600)
    is_known = rng.random(600) < 0.7
    table = {
        "shop": [f"s{n}" if known else None for n, known in zip(shop, is_known, strict=True)],
        "x": x.tolist(),
        "y": ((shop % 2 == 0) ^ (x > 1.2)).tolist(),
    }
    rows = list(zip(table["shop"], table["x"], strict=True))
    cases = [(row, label, 1) for row, label in zip(rows, table["y"], strict=True)]
    reference = Reference("id3", max_depth=2).fit(cases)

    tree = gaintree.fit(table, algorithm="id3", max_depth=2)

    assert next(iter(tree.to_dict())) == "shop"
    assert tree.n_leaves == reference.n_leaves > 100
    np.testing.assert_allclose(
        tree.predict_proba(rows[:40]), [*map(reference.probabilities, rows[:40])]
    )
