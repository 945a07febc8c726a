"""Single-precision values go the same way whether they are widened or read from text."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import gaintree

ALGORITHMS = ["id3", "c4.5", "compact"]
LABELS = ["low"] * 20 + ["high"] * 20
CONTAINERS = {
    "numpy": lambda x: x,
    "half": lambda x: x.astype(np.float16),
    "scalars": list,
    "pandas": pd.Series,
    "nullable": lambda x: pd.Series(x, dtype="Float32"),
    "polars": pl.Series,
    "arrow": pa.array,
}


def thresholds(tree):
    nodes = tree.model.nodes
    return nodes.threshold[nodes.n_children > 0].tolist()


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("container", [*CONTAINERS, "parquet"])
@pytest.mark.parametrize("pair", [(0.1, 0.2), (0.7, 0.8), (0.1, np.inf)])
def test_a_short_threshold_parts_both_forms(algorithm, container, pair, tmp_path):
    x = np.repeat(np.float32(pair), 20)
    if container == "parquet":
        pl.DataFrame({"x": x, "y": LABELS}).write_parquet(table := tmp_path / "table.parquet")
    else:
        table = {"x": CONTAINERS[container](x), "y": LABELS}
    tree = gaintree.fit(table, algorithm=algorithm)
    pl.DataFrame({"x": x}).write_csv(tmp_path / "table.csv")

    (threshold,) = thresholds(tree)
    # In half precision, none of 0.13 to 0.17 is safe.
    assert len(repr(threshold)) <= (5 if (algorithm, container) == ("id3", "half") else 4)
    if algorithm == "id3" and np.isfinite(pair).all():
        assert threshold == pytest.approx(np.mean(pair), abs=0.011)
    assert tree.predict(table).tolist() == tree.predict(tmp_path / "table.csv").tolist() == LABELS


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("kind", ["normal", "tenths", "neighbours", "huge", "tiny", "half"])
def test_random_values_take_the_same_branches_in_both_forms(algorithm, kind):
    rng = np.random.default_rng(3)
    steps = rng.normal(size=(2000, 2))
    labels = np.sin(3 * steps[:, 0]) + steps[:, 1] + rng.normal(size=2000) / 3 > 0
    steps[rng.random(steps.shape) < 0.02] = np.nan
    x = {
        "tenths": steps.round(1),
        "neighbours": 0.1 + steps * 1e-6,
        "huge": 4e7 + steps * 500,
        "tiny": steps * 1e-30,
    }.get(kind, steps).astype(np.float16 if kind == "half" else np.float32)
    widened, written = x.astype(float), np.array([[float(str(v)) for v in row] for row in x])

    tree = gaintree.fit(x, labels, algorithm=algorithm)

    assert thresholds(tree)
    for threshold in thresholds(tree):  # a new row may hold any value
        nearest = x.dtype.type(threshold)
        assert (float(nearest) <= threshold) == (float(str(nearest)) <= threshold)
    np.testing.assert_array_equal(tree.predict_proba(written), tree.predict_proba(widened))
    if algorithm != "compact":
        exact = gaintree.fit(widened, labels, algorithm=algorithm)
        np.testing.assert_array_equal(tree.predict_proba(x), exact.predict_proba(widened))
