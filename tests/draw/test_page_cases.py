"""Try-a-case gives the answers that `predict` and `predict_proba` give."""

import math
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta
from importlib.resources import files

import numpy as np
import polars as pl
import pytest

import gaintree
from gaintree.wording import percent
from tests.draw import test_page
from tests.export.test_one_answer import fitted_to_mess, messy_table
from tests.tables import random_options, random_table, repeated, with_shuffled_ids

expect = test_page.expect

# One call for many rows: driving each field from Python would take most of a minute.
ENTER_ROWS = """rows => rows.map(row => {
    for (const {textContent: name, control} of document.querySelectorAll("label")) {
        const option = [...(control.options ?? [])].find(({text}) => text === row[name]);
        control.value = option?.value ?? row[name];
    }
    document.getElementById("trial").requestSubmit();
    const lines = [...document.querySelectorAll("#reasons tr")];
    const shares = lines.map(tr => [tr.cells[0].textContent, +tr.querySelector("data").value]);
    return [document.querySelector("#verdict h2")?.textContent, Object.fromEntries(shares)];
})"""

# The first value of each pair becomes the threshold, and the second is the least above it.
NEIGHBOURS = {
    "number": (0.1, math.nextafter(0.1, 1)),
    "tiny": (2e-9, 6e-9),
    "infinite": (-math.inf, -1e308),
    "date": (date(1815, 6, 18), date(1815, 6, 19)),
    "datetime": (datetime(2024, 2, 29, 9, 30, 0, 1), datetime(2024, 2, 29, 9, 30, 0, 2)),
    "instant": (datetime(2024, 3, 5, 1, tzinfo=UTC), datetime(2024, 3, 5, 1, 0, 1, tzinfo=UTC)),
    "time": (time(9, 30), time(9, 30, 0, 1)),
    "duration": (timedelta(hours=-26), timedelta(hours=-26, microseconds=1)),
}
HEAT = repeated("heat y", (9, (10, "cold")), (3, (30, "hot")))


def split_between(low, high):
    return gaintree.fit(repeated("x y", (5, (low, "low")), (5, (high, "high"))))


def assert_agrees(page, tree, table):
    texts = {name: ["" if v is None else str(v) for v in table[name]] for name in table}
    rows = [dict(zip(texts, row, strict=True)) for row in zip(*texts.values(), strict=True)]
    answers = page.evaluate(ENTER_ROWS, rows)
    assert [label for label, _ in answers] == tree.predict(table).tolist()
    shares = [[shown.get(label, 0) for label in tree.classes] for _, shown in answers]
    np.testing.assert_allclose(shares, tree.predict_proba(table), rtol=0, atol=1e-12)


@pytest.mark.parametrize("seed", range(8))
def test_it_agrees_with_predict_on_random_trees(visit, seed):
    table, rng = random_table(seed, 110), np.random.default_rng(seed)
    columns = [name for name in table if name.startswith("c")]
    tree = gaintree.fit(table, "y", features=columns, frequency="n", **random_options(seed))
    # Shuffled, the columns make combinations that training never saw.
    cases = {
        name: [None if rng.random() < 0.2 else table[name][at] for at in rng.permutation(110)[:40]]
        for name in columns
    }
    assert_agrees(visit(tree), tree, cases)


def test_nodes_go_by_their_stored_ids(visit):
    tree = with_shuffled_ids(gaintree.fit(HEAT))
    page = visit(tree)
    for node_id, title in zip(tree.model.nodes.ids, ["heat", "cold", "hot"], strict=True):
        expect(page.locator(f"#node-{node_id} .title")).to_have_text(title)
    page.locator(f"#node-{node_id}").click()
    expect(page.locator("#details h2")).to_have_text("hot")
    assert_agrees(page, tree, {"heat": [10, 30, None]})


@pytest.mark.parametrize("kind", NEIGHBOURS)
def test_values_either_side_of_a_threshold_part_ways(visit, kind):
    low, high = NEIGHBOURS[kind]
    tree = split_between(low, high)
    page = visit(tree, case=[tree.model.nodes.threshold[0]])
    expect(page.locator("#verdict h2")).to_have_text("low")
    assert_agrees(page, tree, {"x": [low, high, None]})


@pytest.mark.parametrize(
    ("kind", "labels"),
    [
        ("number", {" −１ ": "low", ".2": "high", "1,5": None, "0x10": None, "nan": None}),
        ("date", {"1815-06-18 23:00": "low", "1815-02-30": None, "18/06/1815": None}),
        ("instant", {"2024-03-05T09:00+08:00": "low", "2024-03-04 20:01-05": "high"}),
        ("time", {"9:30": "low", "24:00": None, "9:60": None}),
        ("duration", {"-2 days": "low", "100:00": "high", "5": None}),
    ],
)
def test_other_spellings_are_read_or_refused(visit, kind, labels):
    page = visit(split_between(*NEIGHBOURS[kind]))
    answers = page.evaluate(ENTER_ROWS, [{"x": text} for text in labels])
    assert [label for label, _ in answers] == list(labels.values())


def test_ordered_levels_are_listed_in_order(visit):
    levels = ["small", "medium", "huge"]
    sizes = pl.Series(levels * 4, dtype=pl.Enum(levels))
    tree = gaintree.fit(pl.DataFrame({"size": sizes, "y": ["a", "a", "b"] * 4}))
    page = visit(tree, case=[2.0])
    expect(page.locator("option")).to_have_text(["(missing)", *levels])
    expect(page.locator("#verdict h2")).to_have_text("b")
    assert_agrees(page, tree, {"size": [*levels, None]})


def test_a_blank_takes_every_branch_and_nonsense_takes_none(visit):
    page = visit(gaintree.fit(HEAT), case=[math.nan], max_depth=0)
    heat = page.get_by_role("textbox", name="heat")
    expect(page.locator(".portion:visible")).to_have_text(["75%", "25%"])
    heat.fill("31")
    expect(page.locator(".reached .title")).to_have_text(["heat", "hot"])
    page.locator(".leaf-link").click()
    expect(test_page.selected(page)).to_contain_text("hot")
    heat.fill("warm")
    expect(heat).to_have_attribute("aria-invalid", "true")
    expect(page.locator("#outcome")).to_have_text("Cannot read “warm” for heat.")
    expect(page.locator(".reached")).to_have_count(0)
    page.get_by_role("button", name="Clear").click()
    expect(heat).to_have_attribute("aria-invalid", "false")
    expect(heat).to_be_empty()


def test_the_decision_follows_merits_rather_than_probabilities(visit):
    plain = gaintree.fit(HEAT, laplace=True).model
    target = replace(plain.target, costs=np.array([[2.0, 1], [1, 0]]))
    tree = gaintree.Tree(replace(plain, target=target))
    page = visit(tree)
    assert_agrees(page, tree, {"heat": [30, 10, None]})
    page.locator("#node-1").click()
    expect(page.locator("#details")).to_contain_text("hotThis is not the likeliest class")
    expect(page.locator("#details tr").first).to_have_text("cold9100%")
    expect(page.locator("#details data")).to_have_text(["90.9%", "9.1%"])


@pytest.mark.parametrize("seed", [0, 2, 3])
def test_a_compact_tree_with_costs_agrees_with_python(visit, seed):
    table = random_table(seed, n_rows=200)
    tree = gaintree.fit(table, "y", features=list(table)[:-2], algorithm="compact", costs={"k0": 3})
    assert_agrees(visit(tree), tree, {name: table[name][:40] for name in tree.used_features})


def test_a_tree_from_a_dict_has_no_counts_and_cannot_place_every_case(visit):
    branches = {"oak": {"size": {"big": "floats"}}, "iron": {"size": {"small": "sinks"}}}
    page = visit(gaintree.Tree.from_dict({"hull": branches}), case=[0, math.nan])
    expect(page.locator("#verdict")).to_contain_text("needs a value of size")
    page.get_by_role("combobox", name="size").select_option(label="small")
    expect(page.locator("#verdict")).to_contain_text("no branch for this value of size")
    page.get_by_role("combobox", name="size").select_option(label="big")
    expect(page.locator("#verdict h2")).to_have_text("floats")
    expect(page.locator("table:visible, .bar")).to_have_count(0)


@pytest.mark.filterwarnings("ignore:.*(one class|same):gaintree.Notice")
def test_a_single_leaf_of_a_single_class(visit):
    page = visit(gaintree.fit(repeated("x y", (3, (1, "a")), (3, (2, "a")))), case=[])
    expect(page.get_by_role("treeitem")).to_have_text("a6 rows · 100%")
    expect(page.locator("#reasons tr")).to_have_text("a100%")


def test_the_script_writes_percentages_as_python_does(tab):
    source = (files("gaintree.draw.page") / "script" / "percent.js").read_text(encoding="utf-8")
    shares = [1e-13, 1e-9, 0.99999, 1 - 1e-13, *(np.arange(4001) / 4000).tolist()]
    texts = tab.evaluate(f"shares => {{ {source}; return shares.map(percent); }}", shares)
    assert texts == list(map(percent, shares))


@pytest.mark.filterwarnings("ignore::gaintree.Notice")
def test_it_knows_the_markers_and_percent_signs_of_the_training_file(visit, tmp_path):
    tree, _, typed, _ = fitted_to_mess(0, tmp_path)
    clean = messy_table(0)[0]
    cases = typed | {"home": clean["home"], "size": clean["size"]}
    cases["rate"] = [f"{rate:.0%}" for rate in typed["rate"]]
    assert_agrees(visit(tree), tree, {name: cases[name][:60] for name in tree.used_features})
