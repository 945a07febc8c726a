"""CART, and a target that is a quantity, on worker processes."""

import numpy as np
import polars as pl
import pytest

import gaintree
from gaintree.cluster import compact
from tests.cluster.parts import loans, random_cuts, write_parts
from tests.tables import random_cart_case

pytestmark = pytest.mark.filterwarnings("ignore::gaintree.Notice")


def assert_same_but_for_rounding(tree, expected):
    ours, theirs = tree.model.nodes, expected.model.nodes
    for name in ("feature", "threshold", "n_codes", "codes", "share", "weight"):
        np.testing.assert_array_equal(getattr(ours, name), getattr(theirs, name))
    np.testing.assert_allclose(ours.stats, theirs.stats, atol=1e-12)
    assert tree.model.target.task == expected.model.target.task


@pytest.mark.parametrize("seed", [*range(3, 9), *range(12, 18)])
def test_any_partitioning_gives_the_tree_grown_in_memory(seed, client, hand_over_at, tmp_path):
    frame, options = random_cart_case(seed)
    shuffled = frame.sample(fraction=1, shuffle=True, seed=seed)
    write_parts(shuffled, tmp_path, random_cuts(len(frame), seed))
    hand_over_at([25, 70][seed % 2])

    tree = gaintree.fit(tmp_path, "y", client=client, **options)

    assert_same_but_for_rounding(tree, gaintree.fit(frame, "y", **options))


@pytest.mark.parametrize("target", ["status", "income"])
def test_cross_validation_chooses_the_same_price(target, client, hand_over_at, tmp_path):
    frame, options = loans(400, decimals=6), {"algorithm": "cart", "max_depth": 5}
    hand_over_at(300)
    tree = gaintree.fit(write_parts(frame, tmp_path, [0, 150]), target, client=client, **options)
    assert tree.n_leaves > 1
    assert_same_but_for_rounding(tree, gaintree.fit(frame, target, **options))


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
@pytest.mark.parametrize("algorithm", [None, "cart"])
def test_a_quantity_is_recognised_as_in_memory(algorithm, suffix, client, tmp_path):
    frame, options = loans(500), {"algorithm": algorithm, "ccp_alpha": 0.01} if algorithm else {}
    tree = gaintree.fit(
        write_parts(frame, tmp_path, [200], suffix), "debt", client=client, **options
    )
    assert tree.model.target.task == "regression"
    assert_same_but_for_rounding(tree, gaintree.fit(frame, "debt", **options))


def test_counts_stay_true_where_values_are_rounded(client, hand_over_at, tmp_path):
    x = np.random.default_rng(0).normal(size=12_000)
    frame = pl.DataFrame({"x": x, "y": np.sin(3 * x)})
    hand_over_at(5000)
    write_parts(frame, tmp_path, [5000])

    tree = gaintree.fit(tmp_path, algorithm="cart", max_depth=5, prune=False, client=client)

    nodes, (_, sizes) = tree.model.nodes, np.unique(tree.predict(frame), return_counts=True)
    assert sorted(sizes) == sorted(nodes.weight[nodes.leaves])


def test_a_compact_tree_of_a_quantity_is_counted_on_every_row(client, tmp_path, monkeypatch):
    frame = loans(2000)
    monkeypatch.setattr(compact, "_MOST_SAMPLED", 600)

    tree = gaintree.fit(write_parts(frame, tmp_path, [0, 900]), "debt", client=client)

    nodes, debt = tree.model.nodes, frame["debt"].to_numpy()
    assert tree.n_leaves > 1
    assert nodes.weight[0] == len(frame)
    np.testing.assert_allclose(nodes.stats[0, :2], [debt.mean(), debt.std()])


@pytest.mark.parametrize("constraint", [{"first_split": "debt"}, {"monotone": {"debt": 1}}])
def test_constraints_are_refused(constraint, client, tmp_path):
    write_parts(loans(50), tmp_path, [20])
    with pytest.raises(gaintree.OptionError, match="On a cluster, CART does not take"):
        gaintree.fit(tmp_path, "status", algorithm="cart", client=client, **constraint)
