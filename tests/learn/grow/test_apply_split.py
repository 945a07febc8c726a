import numpy as np

import gaintree
from tests.reference import Reference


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
