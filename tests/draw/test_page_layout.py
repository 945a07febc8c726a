"""The page stays readable and within reach, whatever the tree, the window and the zoom."""

import itertools
import re

import numpy as np
import pytest

import gaintree
from tests.draw.test_page import NEXT_FRAME, are_in_sight, box, expect, selected
from tests.tables import repeated

pytestmark = pytest.mark.filterwarnings("ignore:.*identifier:gaintree.Notice")

LAPTOP = {"width": 1366, "height": 680}
# Keeps what the last frame drew on the canvas, which has no elements to ask.
WATCH_CANVAS = """() => {
    const pen = document.getElementById("canvas").getContext("2d");
    const watch = (name, record) => {
        const draw = pen[name].bind(pen);
        pen[name] = (...given) => { record(...given); draw(...given); };
    };
    const edgeInk = getComputedStyle(document.body).getPropertyValue("--edge");
    watch("clearRect", () => Object.assign(window, {labels: [], blocks: []}));
    watch("fillText", (s, x, y) => labels.push([s, x, y - 9, pen.measureText(s).width, 9]));
    watch("fillRect", (...box) => {
        if (pen.fillStyle.startsWith("#") && ![edgeInk, "#39455a"].includes(pen.fillStyle))
            blocks.push(box);
    });
}"""


@pytest.fixture(scope="module")
def loans(examples):
    return gaintree.fit(examples / "loans.csv")


@pytest.fixture(scope="module")
def towns():
    """A tree of 240 leaves, each with its own condition."""
    groups = [
        (2 + town % 5, (f"r{region}", f"t{town}", "ab"[(region * town // 3 + town) % 2]))
        for region, town in itertools.product(range(8), range(30))
    ]
    return gaintree.fit(repeated("region home-town y", *groups), algorithm="id3")


def press(page, name, times=1):
    for _ in range(times):
        page.get_by_role("button", name=name, exact=True).dispatch_event("click")
    page.evaluate(NEXT_FRAME)


def test_twenty_leaves_open_whole_and_readable_on_a_laptop(visit, loans):
    page = visit(loans, LAPTOP)
    assert page.locator(".leaf").count() == loans.n_leaves >= 20
    assert are_in_sight(page, ".card, .answer")
    assert box(page, "#node-0 .note")["height"] > 11


def test_cards_lead_with_the_rate_and_empty_branches_wait_for_a_case(visit):
    groups = [(90, "pxn"), (10, "pxy"), (40, "pwy"), (100, "qxn"), (100, "qwn"), (60, "qzn")]
    page = visit(gaintree.fit(repeated("a b y", *groups), algorithm="id3"))
    expect(page.locator("#node-0 .note")).to_have_text("12.5% · 100%")
    leaves = ["100%y10% of rows", "10%n25% of rows", "0%n65% of rows"]
    expect(page.locator(".leaf .card")).to_have_text(leaves)
    page.get_by_role("tab", name="Try a case").click()
    page.get_by_role("combobox", name="a").select_option(label="p")
    page.get_by_role("combobox", name="b").select_option(label="z")
    expect(page.locator(".reached.empty")).to_have_count(1)


def test_a_name_on_the_overview_is_clear_of_nodes_and_leads_to_its_own(visit, towns):
    page = visit(towns, LAPTOP)
    page.evaluate(WATCH_CANVAS)
    stage = box(page, "#stage")
    for choice in range(4):
        press(page, "Unfold all")
        press(page, "Zoom in", 3)
        labels, blocks = page.evaluate("[labels, blocks]")
        left, top, across, down = np.array(blocks).T
        for _, x, y, width, height in labels:
            is_level = (y < top + down) & (top < y + height)
            assert not (is_level & (x < left + across) & (left < x + width)).any()
        text, x, y, width, height = labels[-1 - choice]
        page.mouse.click(stage["x"] + x + width - 2, stage["y"] + y + 1)
        expect(page.locator("#details li").last).to_have_text(text)


def test_zooming_keeps_a_match_in_sight(visit, towns):
    page = visit(towns)
    page.get_by_role("searchbox").fill("t29")
    for _ in range(4):
        press(page, "Zoom in")
        assert are_in_sight(page, "[aria-selected=true] .card")


def test_the_tree_is_never_lost(visit, loans):
    page = visit(loans)
    stage = box(page, "#stage")
    page.mouse.move(stage["x"] + 3, stage["y"] + 3)
    for _ in range(6):
        page.mouse.wheel(0, -500)
    expect(page.locator("#cards")).to_have_css("transform", re.compile(r"^matrix\(3,"))
    expect(page.get_by_text("Back to the tree")).to_be_hidden()
    assert any(
        are_in_sight(page, f".card >> nth={at}") for at in range(page.locator(".card").count())
    )
    for key in ["Shift+ArrowUp"] * 25 + ["Shift+ArrowLeft"] * 25:
        page.keyboard.press(key)
    page.get_by_text("Back to the tree").click()
    assert are_in_sight(page, "[aria-selected=true] .card")


def test_long_names_and_groups_wrap_whole(visit):
    start = "a rather long answer that differs only at its very end, " * 2
    group = tuple(f"category {n}" for n in range(9))
    branches = {f"{start}north": "x" * 90, group: "b", tuple("abcdefghi"): "c"}
    page = visit(gaintree.Tree.from_dict({"name_" * 20: branches}))
    shown = "".join(page.locator(".answer, .title").all_text_contents())
    assert all(text in shown for text in ("name_" * 20, f"{start}north", "x" * 90, *group))
    assert are_in_sight(page, ".answer, .title")
    assert page.locator(".card").evaluate_all(
        "all => all.every(c => c.scrollWidth <= c.clientWidth && c.scrollHeight <= c.clientHeight)"
    )


@pytest.mark.parametrize(("width", "height"), [(667, 330), (390, 370)])
def test_a_small_window_keeps_the_legend_and_the_buttons(visit, loans, width, height):
    page = visit(loans, {"width": width, "height": height})
    for selector in ("#legend", "#fit", "#reset", "#search"):
        expect(page.locator(selector)).to_be_in_viewport(ratio=1)
    stage = box(page, "#stage")
    assert stage["width"] > 350
    assert stage["height"] > 180
    assert are_in_sight(page, ".card")
    page.get_by_role("tab", name="Segments").click()


def test_reset_clears_the_case_the_search_and_the_selection(visit, loans):
    page = visit(loans)
    start = box(page, "#node-0")
    page.get_by_role("searchbox").fill("amount")
    page.get_by_role("tab", name="Try a case").click()
    page.get_by_label("late_payments", exact=True).fill("0")
    expect(page.locator(".missed").first).to_be_attached()
    press(page, "Reset")
    expect(page.locator(".missed, .reached, .match")).to_have_count(0)
    expect(page.get_by_label("late_payments", exact=True)).to_be_empty()
    expect(selected(page)).to_have_id("node-0")
    assert box(page, "#node-0") == pytest.approx(start)


def test_keys_work_on_opening(visit, loans):
    page = visit(loans)
    start = box(page, "#node-0")
    page.keyboard.press("+")
    assert box(page, "#node-0")["width"] > 1.3 * start["width"]
    page.keyboard.press("ArrowDown")
    expect(selected(page)).to_have_id("node-1")


def test_search_finds_a_name_with_spaces_and_a_condition_from_the_rule(visit):
    table = repeated("capital-gain y", (9, (1, "a")), (9, (2, "b")), (12, (3, "a")))
    page = visit(gaintree.fit(table))
    page.get_by_role("treeitem", name="predicts b").click()
    copied = page.locator("#details li").inner_text()
    assert copied == "1 < capital-gain ≤ 2"
    for query, found in [("capital gain", "1 of 5"), (copied, "1 of 1")]:
        page.get_by_role("searchbox").fill(query)
        expect(page.locator("#found")).to_have_text(found)


def test_the_list_has_the_segments_and_sorts_them(visit, loans):
    page, segments = visit(loans), loans.segments().to_frame()
    page.get_by_role("tab", name="Segments").click()
    ids = page.locator("#segments tbody button")
    expect(ids).to_have_text(list(map(str, segments["node"])))
    lifts = page.locator("#segments td:nth-child(3)").all_text_contents()
    assert list(map(float, lifts)) == pytest.approx(segments["lift"].to_list(), abs=0.005)
    for is_descending in (True, False):
        page.locator("#segments").get_by_role("button", name="Rows").click()
        by_rows = segments.sort("rows", "node", descending=[is_descending, False])
        expect(ids).to_have_text(list(map(str, by_rows["node"])))


def test_the_list_and_the_tree_select_each_other(visit, towns):
    page, ids = visit(towns), towns.segments().to_frame()["node"]
    page.get_by_role("tab", name="Segments").click()
    page.get_by_label(f"Show node {ids[3]} in the tree").click()
    expect(selected(page)).to_have_id(f"node-{ids[3]}")
    assert are_in_sight(page, "[aria-selected=true] .card")
    other = page.get_by_role("treeitem", name=", 0%,").first
    node = other.get_attribute("id").removeprefix("node-")
    other.dispatch_event("click")
    marked = page.locator("#segments [aria-current=true] button")
    expect(marked).to_have_text(node)
    expect(marked).to_be_in_viewport()


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_a_phone_opens_on_two_levels(visit, task):
    rng = np.random.default_rng(0)
    table = {f"measure {n}": rng.integers(0, 2, 800) for n in range(4)}
    score = sum(values * (9 - n) for n, values in enumerate(table.values()))
    table["y"] = score + rng.normal(0, 1, 800)
    if task == "classification":
        table["y"] = np.where(rng.random(800) < score / 30, "yes", "no")
    tree = gaintree.fit(table, task=task, algorithm="cart")
    page = visit(tree, {"width": 390, "height": 760})
    assert page.locator('[aria-level="3"]').count() == 4
    assert are_in_sight(page, ".card, .answer, .toggle")


def test_a_list_wraps_between_its_categories(visit):
    jobs = [f"Head day {job}" for job in ("cook", "clerk", "nurse", "guard", "pilot")]
    groups = [(20, (job, "ab"[n % 2])) for n, job in enumerate(jobs)]
    page = visit(gaintree.fit(repeated("job y", *groups), algorithm="cart"))
    lines = page.locator(".answer div").all_text_contents()
    assert len(lines) > 2
    assert all(line.count("Head") == len(re.findall(r"day \w", line)) for line in lines)


def test_a_smaller_window_keeps_the_selection_in_sight(visit, towns):
    page = visit(towns, LAPTOP)
    press(page, "Unfold all")
    page.keyboard.press("End")
    page.set_viewport_size({"width": 700, "height": 330})
    page.evaluate(NEXT_FRAME)
    assert are_in_sight(page, "[aria-selected=true] .card")
