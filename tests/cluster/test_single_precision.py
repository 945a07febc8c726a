import numpy as np
import polars as pl
import pytest

import gaintree
from tests.cluster.parts import assert_same, loans, write_parts


def singles(n_rows, decimals):
    return loans(n_rows, decimals=decimals).cast({pl.Float64: pl.Float32})


@pytest.mark.parametrize("algorithm", ["c4.5", "compact"])
def test_the_tree_is_that_of_one_machine(client, tmp_path, algorithm):
    frame = singles(1500, 2)
    folder = write_parts(frame, tmp_path / "parts", [0, 700])
    tree = gaintree.fit(folder, algorithm=algorithm, client=client)
    assert_same(tree, gaintree.fit(frame, algorithm=algorithm))


def test_binned_columns_keep_true_counts_in_both_forms(client, tmp_path):
    frame = singles(12_000, 6).drop_nulls()
    frame.write_csv(tmp_path / "all.csv")
    with pytest.warns(gaintree.Notice, match="chosen among"):
        tree = gaintree.fit(write_parts(frame, tmp_path / "parts", [5000]), client=client)
    found = tree.predict_proba(frame)
    np.testing.assert_array_equal(tree.predict_proba(tmp_path / "all.csv"), found)
    np.testing.assert_allclose(found.sum(axis=0), tree.model.nodes.stats[0])


@pytest.mark.parametrize("dtype", [pl.Float32, pl.Float64, pl.Int64])
def test_a_compact_tree_keeps_true_counts_on_binned_columns(client, tmp_path, dtype):
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 1e6, 40_000)
    labels = (x // 130_000 % 2 == 0) ^ (rng.random(len(x)) < 0.1)
    frame = pl.DataFrame({"x": pl.Series(x).cast(dtype), "y": labels})
    folder = write_parts(frame, tmp_path / "parts", [15_000])
    with pytest.warns(gaintree.Notice, match="chosen among"):
        tree = gaintree.fit(folder, features=["x"], algorithm="compact", client=client)
    nodes = tree.model.nodes
    cuts = np.sort(nodes.threshold[nodes.n_children > 0])
    sizes = np.bincount(cuts.searchsorted(frame["x"].to_numpy().astype(float)))
    assert len(cuts) > 3
    assert sorted(sizes) == sorted(nodes.weight[nodes.n_children == 0])
