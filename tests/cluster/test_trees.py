"""Worker processes grow the tree that one machine does."""

import dask.dataframe as dd
import numpy as np
import polars as pl
import pytest

import gaintree
from gaintree import progress
from gaintree.cluster import compact, partitions, top_levels
from tests.cluster.parts import assert_same, loans, random_cuts, write_parts
from tests.tables import random_options, random_table


def random_case(seed):
    table, options = random_table(seed, n_rows=240), random_options(seed)
    options |= {"features": [name for name in table if name not in "yn"], "frequency": "n"}
    options |= {} if options.get("algorithm") == "id3" else {"subtree_raising": False}
    options |= {"costs": {"k0": 4, ("k1", "k0"): 2}} if seed % 3 == 0 else {}
    options |= {"max_leaves": 7} if seed % 5 == 0 else {}
    return pl.DataFrame(table), options


@pytest.mark.parametrize("seed", range(36))
def test_any_partitioning_gives_the_tree_grown_in_memory(seed, client, hand_over_at, tmp_path):
    frame, options = random_case(seed)
    shuffled = frame.sample(fraction=1, shuffle=True, seed=seed)
    write_parts(shuffled, tmp_path, random_cuts(len(frame), seed))
    hand_over_at([12, 40, 100][seed // 3 % 3])

    tree = gaintree.fit(tmp_path, "y", client=client, **options)

    assert_same(tree, gaintree.fit(frame, "y", **options))


def test_many_levels_are_grown_across_the_workers(client, hand_over_at, tmp_path, monkeypatch):
    frame, stages = loans(6000), set()
    frame.write_parquet(tmp_path / "one.parquet", row_group_size=700)
    monkeypatch.setattr(partitions, "CELLS_PER_PIECE", 8_000)
    monkeypatch.setattr(top_levels, "CELLS_PER_ROUND", 1_000)
    hand_over_at(400)

    with progress.watching(lambda stage, _: stages.add(stage)):
        tree = gaintree.fit(tmp_path / "one.parquet", client=client, subtree_raising=False)

    assert {"Growing level 7", "Growing subtrees"} <= stages
    assert_same(tree, gaintree.fit(frame, subtree_raising=False))


@pytest.mark.parametrize("algorithm", ["id3", "c4.5", "compact"])
def test_a_table_that_fits_one_worker_is_grown_as_in_memory(algorithm, client):
    frame = loans(900).to_pandas()
    options = {"algorithm": algorithm, "costs": {"bad": 3}}
    tree = gaintree.fit(dd.from_pandas(frame, npartitions=3), client=client, **options)
    assert_same(tree, gaintree.fit(frame, **options))


def test_relative_weights_are_rescaled_over_all_partitions(client, hand_over_at, tmp_path):
    frame = loans(900).with_columns(w=np.linspace(0, 5000, 900))
    options = {"target": "status", "weight": "w", "subtree_raising": False}
    hand_over_at(200)
    with pytest.warns(gaintree.Notice, match="1 row of zero weight"):
        tree = gaintree.fit(write_parts(frame, tmp_path, [100, 500]), client=client, **options)
    expected = gaintree.fit(frame[1:], **options)
    assert tree.to_dict() == expected.to_dict()
    np.testing.assert_allclose(tree.model.nodes.stats, expected.model.nodes.stats, atol=1e-9)


def test_4096_values_are_exact(client, hand_over_at, tmp_path):
    rng = np.random.default_rng(0)
    x = rng.permutation(np.arange(12_288) % 4096) ** 2 / 7
    frame = pl.DataFrame({"x": x, "y": (np.sin(np.sqrt(x) / 40) + rng.normal(0, 0.3, len(x))) > 0})
    hand_over_at(3000)
    tree = gaintree.fit(write_parts(frame, tmp_path, [5000]), client=client, subtree_raising=False)
    assert_same(tree, gaintree.fit(frame, subtree_raising=False))


def test_more_values_and_raising_cost_little_and_counts_stay_true(client, hand_over_at, tmp_path):
    frame, held_out = loans(60_000, decimals=9), loans(100_000, seed=1, decimals=9)
    frame = frame.with_columns(pl.col("income").fill_null(0), pl.col("home").fill_null("other"))
    hand_over_at(8000)

    with pytest.warns(gaintree.Notice, match="among 4,096 values .* 'income', 'debt'"):
        tree = gaintree.fit(write_parts(frame, tmp_path, [9000, 30_000]), client=client)

    ours, theirs = (each.evaluate(held_out).accuracy for each in (tree, gaintree.fit(frame)))
    assert abs(ours - theirs) < 0.002
    leaves = tree.model.nodes.stats[tree.model.nodes.n_children == 0]
    assert (tree.predict(frame) == frame["status"].to_numpy()).sum() == leaves.max(axis=1).sum()


def test_a_compact_tree_from_a_sample_is_counted_on_every_row(client, tmp_path, monkeypatch):
    frame = loans(40_000)
    frame[7, "status"], frame[8, "home"] = "fraud", "boat"
    monkeypatch.setattr(compact, "_MOST_SAMPLED", 13_000)

    write_parts(frame, tmp_path, [0, 15_000])

    with pytest.warns(gaintree.Notice, match="chosen on 13,000 of the 40,000 rows"):
        tree = gaintree.fit(tmp_path, algorithm="compact", client=client)

    nodes, labels = tree.model.nodes, frame["status"].to_numpy()
    assert nodes.stats[0].tolist() == [np.sum(labels == each) for each in ("bad", "fraud", "good")]
    leaves = np.flatnonzero(nodes.n_children == 0)
    right = nodes.stats[leaves, tree.model.values.decisions[leaves]].sum()
    assert (tree.predict(frame) == labels).sum() == right
    assert (
        right / len(frame)
        > gaintree.fit(frame, algorithm="compact").evaluate(frame).accuracy - 0.01
    )
    tree.save(tmp_path / "tree.json")
    assert gaintree.load(tmp_path / "tree.json").to_text() == tree.to_text()


@pytest.mark.parametrize("role", ["weight", "frequency"])
def test_the_same_many_valued_columns_are_left_out(role, client, hand_over_at, tmp_path):
    rng, frame = np.random.default_rng(0), loans(900)
    is_bad = (frame["status"] == "bad").to_numpy()
    codes = pl.DataFrame(
        {
            "noise": [f"n{code}" if code else None for code in rng.integers(0, 150, 900)],
            "branch": [f"b{code}" for code in rng.integers(0, 30, 900) + 20 * is_bad],
            "n": rng.integers(1, 3, 900),
        }
    )
    frame, options = codes.hstack(frame), {role: "n", "subtree_raising": False}
    hand_over_at(200)
    with pytest.warns(gaintree.Notice, match="Left out 'noise':"):
        tree = gaintree.fit(write_parts(frame, tmp_path, [100, 500]), client=client, **options)
    with pytest.warns(gaintree.Notice, match="Left out 'noise':"):
        expected = gaintree.fit(frame, **options)
    assert tree.model.columns == expected.model.columns
    assert tree.to_dict() == expected.to_dict()
