"""Tables cut into files, and the comparison of two trees."""

import numpy as np
import polars as pl

from gaintree.model.file.write import to_json


def write_parts(frame, folder, cuts, suffix="parquet"):
    folder.mkdir(exist_ok=True)
    for number, (start, stop) in enumerate(zip([0, *cuts], [*cuts, len(frame)], strict=True)):
        getattr(frame[start:stop], f"write_{suffix}")(folder / f"part-{number}.{suffix}")
    return folder


def random_cuts(n_rows, seed):
    """Return the ends of up to six partitions, of which some may be empty or tiny."""
    rng = np.random.default_rng(seed)
    ends = [*rng.integers(0, n_rows, rng.integers(0, 4)), *rng.integers(0, 3, rng.integers(0, 3))]
    return sorted(map(int, ends))


def loans(n_rows, seed=0, decimals=1):
    rng = np.random.default_rng(seed)
    income, debt, noise = rng.normal(size=(3, n_rows))
    home = rng.choice(["owned", "rented", "shared", "other"], n_rows)
    is_bad = debt - income + np.sin(3 * income * debt) + (home == "rented") + 0.4 * noise > 1
    return pl.DataFrame(
        {
            "income": pl.Series(income.round(decimals)).set(
                pl.Series(rng.random(n_rows) < 0.1), None
            ),
            "debt": debt.round(decimals),
            "home": pl.Series(home).set(pl.Series(rng.random(n_rows) < 0.05), None),
            "status": np.where(is_bad, "bad", "good"),
        }
    )


def assert_same(tree, expected):
    """Compare whole model files, so every count to its last bit."""
    assert tree.to_text() == expected.to_text()
    assert to_json(tree.model) == to_json(expected.model)
