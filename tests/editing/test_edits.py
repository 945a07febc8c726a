import itertools
import json
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import gaintree
from gaintree import Notice

ROOT = Path(__file__).parents[2]
ACCOUNTS, TENNIS = ROOT / "examples/accounts.csv", ROOT / "examples/tennis.csv"
VERSION_1 = ROOT / "tests/model/version-1"


def risk_table(seed, n_rows=1500):
    rng = np.random.default_rng(seed)
    a, b, c = rng.integers(0, 8, (3, n_rows))
    rate = 0.1 + 0.04 * a + 0.25 * (b > 3) * (c < 4) + 0.3 * (a == 2) * (c > 3)
    return {"a": a, "b": b, "c": c, "y": np.where(rng.random(n_rows) < rate, "bad", "good")}


def compact(table, **options):
    return gaintree.fit(table, "y", algorithm="compact", event="bad", **options)


def rises_with_a(tree):
    grid = dict(zip("abc", np.array(list(itertools.product(range(8), repeat=3))).T, strict=True))
    return (np.diff(tree.predict_proba(grid)[:, 0].reshape(8, 64), axis=0) > -1e-12).all()


def test_candidates_have_the_gains_of_quinlans_table():
    frame = gaintree.fit(TENNIS, algorithm="id3").candidates(0, TENNIS).to_frame()

    gains = dict(frame.select("column", "gain").iter_rows())
    assert list(gains.values()) == pytest.approx([0.247, 0.152, 0.048, 0.029], abs=5e-4)
    assert sorted(frame["rows"][:3]) == [4, 5, 5]
    assert sorted(frame["rate"][:3]) == pytest.approx([0, 0.4, 0.6])


@pytest.mark.parametrize("seed", range(3))
def test_candidates_of_a_quantity_are_the_best_cuts(seed):
    table = risk_table(seed, 400)
    table["y"] = y = table["a"] * 0.5 + table["b"] ** 2 / 9 + np.sin(np.arange(400))
    tree = gaintree.fit(table, "y").split(0, "c", table, at=3)
    low = tree.model.nodes.ids[1]
    inside = table["c"] <= 3

    frame = tree.candidates(low, table).to_frame()

    for name, gain in frame.select("column", "gain").iter_rows():
        x, own = table[name][inside], y[inside]
        sides = [(own[x <= cut], own[x > cut]) for cut in np.unique(x)[:-1]]
        left = min(len(a) * a.var() + len(b) * b.var() for a, b in sides)
        assert gain == pytest.approx(1 - left / len(own) / own.var())
    assert frame["gain"].is_sorted(descending=True)


@pytest.mark.filterwarnings("ignore::gaintree.Notice")
@pytest.mark.parametrize("seed", range(6))
def test_grow_keeps_the_whole_tree_monotone_and_a_breach_is_recorded(seed):
    table, rng = risk_table(seed), np.random.default_rng(seed)
    tree = compact(table, monotone={"a": 1}, max_leaves=3, min_leaf=0.03)
    before = tree.n_leaves
    for leaf in tree.model.nodes.ids[tree.model.nodes.leaves]:
        tree = tree.grow(leaf, table, max_leaves=4)
        assert rises_with_a(tree)
        assert not tree.model.broken
    assert tree.n_leaves > before
    assert tree.model.nodes.weight.min() >= 45

    for _ in range(4):
        tree = tree.split(0, rng.choice(list("abc")), table, at=rng.choice(7, 2).tolist())
        assert rises_with_a(tree) or "monotone" in " ".join(tree.model.broken)


def test_broken_constraints_are_noticed_saved_and_forgotten_once_mended(tmp_path):
    table = risk_table(0)
    tree = compact(table, first_split="b", min_leaf=300, monotone={"a": 1})

    with pytest.warns(Notice, match="is broken") as notices:
        edited = tree.split(0, "a", table, at=[1, 2, 3])
    edited.save(tmp_path / "edited.json")

    broken = gaintree.load(tmp_path / "edited.json").model.broken
    assert [each.split()[0] for each in broken] == ["first_split", "min_leaf", "monotone"]
    assert [str(each.message) for each in notices] == list(broken)
    edited.segments().save(tmp_path / "pack.html")
    pack = (tmp_path / "pack.html").read_text(encoding="utf-8")
    assert all(sentence in pack for sentence in (*broken, *edited.model.edits))
    assert edited.grow(0, table).model.broken == ()
    assert tree.model.edits == ()


def test_refit_notices_rates_that_have_reversed():
    table = risk_table(0)
    tree = compact(table, monotone={"a": 1}, first_split="a", max_leaves=2)

    with pytest.warns(Notice, match="should never fall as a rises"):
        assert tree.refit(table | {"a": 7 - table["a"]}).model.broken


def test_inherited_limits_hold_for_the_whole_tree():
    table = risk_table(0)
    tree = compact(table, max_leaves=4, max_depth=2)
    nodes = tree.model.nodes

    grown = tree.grow(1, table)

    assert grown.n_leaves <= 4
    assert grown.depth <= 2
    with pytest.raises(gaintree.OptionError, match="leaves no room"):
        tree.grow(nodes.ids[-1], table)


def test_dates_and_levels_are_split_as_they_are_written():
    days = [date(2026, 1, 1) + timedelta(day) for day in range(30)]
    table = {"day": days, "size": list("SML") * 10, "x": [0, 1] * 15, "y": list("ab") * 15}
    tree = gaintree.fit(table, "y")

    by_day = tree.split(0, "day", table, at="2026-01-10")
    by_size = tree.split(0, "size", table, at="M", ordered={"size": list("SML")})

    assert by_day.model.nodes.weight.tolist() == [30, 10, 20]
    assert "size ≤ M" in by_size.to_text()
    assert by_size.model.nodes.weight.tolist() == [30, 20, 10]


def test_a_file_and_its_frame_give_the_same_edit():
    with pytest.warns(Notice, match="account_id"):
        tree = gaintree.fit(ACCOUNTS, "status", algorithm="compact", max_leaves=3)
    from_file, from_frame = (
        tree.split(1, "region", data, at=["north,south", "east"]).grow(2, data, max_leaves=3)
        for data in (ACCOUNTS, gaintree.read_table(ACCOUNTS))
    )
    assert from_file.to_text() == from_frame.to_text()
    with pytest.raises(gaintree.GaintreeError, match="is an input"):
        from_file.save(ACCOUNTS)


def test_counts_per_exposure_are_pooled_rates():
    table = risk_table(0, 300)
    table |= {"y": table["b"] // 3, "years": 0.5 + table["c"]}
    tree = gaintree.fit(table, "y", exposure="years").split(0, "a", table, at=2)

    sides = table["a"] <= 2, table["a"] > 2
    rates = [table["y"][side].sum() / table["years"][side].sum() for side in sides]
    assert tree.predict({"a": [0, 7]}) == pytest.approx(rates)


@pytest.mark.filterwarnings("ignore::gaintree.Notice")
@pytest.mark.parametrize("name", ["c4.5", "id3", "compact", "compact-costs", "costs", "laplace"])
def test_version_1_models_can_be_edited(name, tmp_path):
    tree, rows = gaintree.load(VERSION_1 / f"{name}.json"), ROOT / "examples/loans.csv"

    tree.refit(rows).prune(0).grow(0, rows).save(tmp_path / "edited.json")

    saved = json.loads((tmp_path / "edited.json").read_text())
    assert len(saved["edits"]) == 3
    assert saved["nodes"][0]["weight"] == pytest.approx(1000)
    assert min(node["id"] for node in saved["nodes"][1:]) == len(tree.model.nodes)


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (lambda tree, table: tree.prune(999), "no node 999"),
        (lambda tree, table: tree.prune("1"), "no node '1'"),
        (lambda tree, table: tree.split(0, "y", table), "holds the labels"),
        (lambda tree, table: tree.split(0, "d", table), "no column 'd'"),
        (lambda tree, table: tree.split(0, "a", table, at=50), "No row at this node has a > 50"),
        (lambda tree, table: tree.split(0, "a", table, at="1,000"), "plain number"),
        (lambda tree, table: tree.split(0, "a", table, at=[]), "at is empty"),
        (lambda tree, table: tree.grow(0, table, algorithm="id3"), "whole tree"),
        (lambda tree, table: tree.grow(0, table, max_dept=2), "no option 'max_dept'"),
        (lambda tree, table: tree.refit(table | {"y": ["odd"] * 200}), "holds 'odd'"),
        (lambda tree, table: gaintree.Tree.from_dict({"a": {1: "x"}}).prune(0), "from a dict"),
    ],
)
def test_mistakes_are_named(edit, words):
    table = risk_table(0, 200)
    with pytest.raises(gaintree.GaintreeError, match=words):
        edit(gaintree.fit(table, "y"), table)


def test_min_leaf_is_recorded_in_place_of_min_cases():
    options = compact(risk_table(0), max_leaves=3, min_leaf=0.1).model.options
    assert options["min_leaf"] == 0.1
    assert "min_cases" not in options


@pytest.mark.parametrize(
    "parameters",
    [
        {"criterion": "entropy", "max_depth": 5},
        {"min_samples_leaf": 40},
        {"min_samples_split": 0.1},
        {"min_weight_fraction_leaf": 0.05},
        {"min_impurity_decrease": 0.001},
        {"max_leaf_nodes": 9},
    ],
)
def test_growing_a_cart_estimators_tree_again_gives_the_same_tree(parameters, tmp_path):
    table = risk_table(0)
    columns = pl.DataFrame(table).drop("y")
    fitted = gaintree.CARTClassifier(**parameters).fit(columns, table["y"])
    fitted.tree_.save(tmp_path / "tree.json")
    tree = gaintree.load(tmp_path / "tree.json")
    for node in (0, 1, 2):
        grown = tree.grow(node, table, target="y")
        assert grown.to_text() == tree.to_text()


def test_rows_without_the_training_weights_are_refused_with_the_way_out(tmp_path):
    table = pl.DataFrame(risk_table(0))
    tree = compact(table.with_columns(w=pl.col("b") + 1), weight="w", max_leaves=3)
    table.write_csv(path := tmp_path / "later.csv")
    for later in (table, path):
        with pytest.raises(gaintree.DataError, match=r"weight 'w', .* weight=None"):
            tree.refit(later)
        assert "weight" not in tree.refit(later, weight=None).model.options
