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
