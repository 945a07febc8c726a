"""Reading a tree on the page, in real Chromium."""

import re

import numpy as np
import pytest

import gaintree
from gaintree.draw.page.build import page_html
from gaintree.model.conditions import Paths
from tests.tables import repeated

playwright = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed")
expect = playwright.expect

DESK, PHONE = {"width": 1280, "height": 720}, {"width": 375, "height": 720}
NEXT_FRAME = "new Promise(requestAnimationFrame)"


@pytest.fixture(scope="module")
def tennis(examples):
    return gaintree.fit(examples / "tennis.csv")


def chain(depth):
    tree = "end"
    for level in range(depth):
        tree = {f"q{level % 50}": {f"stop{level}": "out", "go": tree}}
    return gaintree.Tree.from_dict(tree)


def box(page, selector):
    page.evaluate(NEXT_FRAME)
    return page.locator(selector).bounding_box()


def are_in_sight(page, selector):
    page.evaluate(NEXT_FRAME)
    return page.locator(selector).evaluate_all("""elements => {
        const stage = document.getElementById("stage").getBoundingClientRect();
        return elements.length > 0 && elements.map(e => e.getBoundingClientRect()).every(b =>
            b.left >= stage.left && b.right <= stage.right
            && b.top >= stage.top && b.bottom <= stage.bottom);
    }""")


def selected(page):
    return page.get_by_role("treeitem", selected=True)


@pytest.mark.parametrize("size", [DESK, PHONE], ids=["desk", "phone"])
def test_it_opens_fitted_and_legible_with_nothing_overlapping(visit, size):
    rng = np.random.default_rng(0)
    table = {f"column {n}": rng.choice(["a", "a longer value " * n], 300) for n in range(1, 10)}
    page = visit(gaintree.fit(table, algorithm="id3"), size)
    assert page.get_by_role("treeitem", expanded=False).count()
    parts = ".card, .answer, .toggle"
    assert are_in_sight(page, parts)
    assert box(page, "#node-0")["height"] > 25
    assert page.evaluate("document.documentElement.scrollWidth") == size["width"]
    assert page.locator(parts).evaluate_all("""parts => parts.every(p => parts.every(q => {
        const [a, b] = [p.getBoundingClientRect(), q.getBoundingClientRect()];
        return p.parentNode === q.parentNode
            || a.right <= b.left || b.right <= a.left || a.bottom <= b.top || b.bottom <= a.top;
    }))""")


def test_folding(visit, tennis):
    page = visit(tennis, max_depth=1)
    items = page.get_by_role("treeitem")
    expect(items).to_have_count(4)
    page.get_by_text("+ 2 leaves").first.click()
    expect(items).to_have_count(6)
    page.locator("#node-0 .card").dblclick()
    expect(items).to_have_count(1)
    for button, count in [("Unfold all", 8), ("Reset", 4), ("Unfold all", 8), ("Fold all", 4)]:
        page.get_by_role("button", name=button, exact=True).click()
        expect(items).to_have_count(count)


def test_a_click_shows_the_rule_and_counts(visit, tennis):
    page = visit(tennis)
    expect(page.locator("#details tr")).to_have_text(["yes964.3%", "no535.7%"])
    page.get_by_role("treeitem", name="humidity = high").tap()
    expect(page.locator("#details li")).to_have_text(["outlook = sunny", "humidity = high"])
    expect(page.locator("#details")).to_contain_text("3 rows in training")


def test_every_rule_is_the_merged_one(visit):
    cells = [(x, z) for x in range(12) for z in "pqrs"]
    table = repeated(
        "x z y", *[(2, (x, z, "ab"[(x // 3 + (z < "r") * (x > 2)) % 2])) for x, z in cells]
    )
    tree = gaintree.fit(table, binary_splits=True, prune=False)
    paths = Paths(tree.model)
    rules = [list(map(str, paths[node])) for node in tree.model.nodes.depth_first()]
    assert any(" < x ≤ " in condition for rule in rules for condition in rule)
    page = visit(tree, max_depth=tree.depth)
    for rule in rules:
        assert page.locator("#details li").all_text_contents() == rule
        page.press("#stage", "ArrowDown")


def test_mouse_wheel_and_buttons_move_the_view(visit, tennis):
    page = visit(tennis)
    start = box(page, "#node-0")
    page.mouse.move(start["x"] + 5, start["y"] + 5)
    page.mouse.down()
    page.mouse.move(start["x"] + 45, start["y"] + 35, steps=2)
    page.mouse.up()
    moved = {**start, "x": start["x"] + 40, "y": start["y"] + 30}
    assert box(page, "#node-0") == pytest.approx(moved, abs=0.5)
    page.mouse.wheel(0, 200)
    expect(page.locator("#cards")).to_have_attribute("style", re.compile(r"scale\(0\."))
    small = box(page, "#node-0")
    assert (small["x"], small["y"]) == pytest.approx((moved["x"], moved["y"]), abs=3)
    page.get_by_label("Zoom in").click()
    assert box(page, "#node-0")["width"] > small["width"]
    page.get_by_label("Zoom out").click()
    assert box(page, "#node-0")["width"] == pytest.approx(small["width"], abs=0.5)
    page.get_by_role("button", name="Fit").click()
    assert box(page, "#node-0") == pytest.approx(start)


def test_fingers_drag_and_pinch(visit, tennis):
    page = visit(tennis, PHONE)
    screen = page.context.new_cdp_session(page)

    def swipe(start, end):
        for kind, places in [("touchStart", start), ("touchMove", end), ("touchEnd", [])]:
            points = [{"x": x, "y": 250} for x in places]
            screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    before = box(page, "#node-0")
    swipe([100], [150])
    assert box(page, "#node-0")["x"] == pytest.approx(before["x"] + 50, abs=1)
    swipe([150, 230], [110, 270])
    assert box(page, "#node-0")["width"] == pytest.approx(2 * before["width"], abs=1)


def test_search_unfolds_to_each_match(visit, tennis):
    page = visit(tennis, max_depth=0)
    page.get_by_role("searchbox").fill("HUMIDITY=")
    expect(page.locator("#found")).to_have_text("1 of 2")
    expect(selected(page)).to_contain_text("= high")
    page.get_by_label("Next match").click()
    expect(selected(page)).to_contain_text("= normal")
    assert are_in_sight(page, "[aria-selected=true] .card")
    page.get_by_role("searchbox").fill("snow")
    expect(page.locator("#found")).to_have_text("No match")
    expect(page.locator(".match")).to_have_count(0)


def test_the_keyboard_alone_is_enough(visit, tennis):
    page = visit(tennis)

    def press(*keys):
        for key in keys:
            page.keyboard.press(key)

    press("Tab", "Tab")
    expect(page.get_by_role("tree")).to_be_focused()
    expect(page.locator("#node-0 .card")).to_have_css("outline-width", "3px")
    press("ArrowRight", "PageDown", "ArrowDown", "ArrowUp", "ArrowLeft")
    expect(selected(page)).to_have_attribute("aria-expanded", "false")
    expect(page.get_by_role("tree")).to_have_attribute("aria-activedescendant", "node-2")
    press("Enter")
    expect(selected(page)).to_have_attribute("aria-expanded", "true")
    press("End", "ArrowLeft")
    expect(selected(page)).to_contain_text("= sunny")
    start = box(page, "#node-0")
    press("Home", "-", "Shift+ArrowLeft")
    assert box(page, "#node-0")["x"] > start["x"] + 90
    press("0")
    assert box(page, "#node-0") == pytest.approx(start)
    press("/", *"high", "Escape")
    expect(selected(page)).to_contain_text("= high")
    press(*["Tab"] * 7, "ArrowRight", "Tab", "o")
    expect(page.locator("#verdict h2")).to_have_text("yes")


def test_names_and_values_stay_text(visit):
    name, target = 'pipe 3" & <up>', "</title><i>$script 好瓜"
    values = ["big, red", "it's", "a\\b", "</script>", "$5-$9", "<!--<script>", "清晰"]
    page = visit(gaintree.fit({name: values * 3, target: values * 3}))
    assert page.title() == f"Decision tree for {target}"
    assert page.locator(".title").all_text_contents() == [name, *sorted(values)]
    assert page.locator(".answer").all_text_contents() == [f"= {v}" for v in sorted(values)]
    assert page.locator("option").all_text_contents()[1:] == sorted(values)


def test_an_empty_leaf_says_so(visit):
    groups = [(6, "pxm"), (4, "pyn"), (9, "qxo"), (9, "qyo"), (5, "qzo")]
    page = visit(gaintree.fit(repeated("a b y", *groups)))
    page.get_by_role("treeitem", name="b = z, predicts m, no rows").click()
    expect(page.locator("#details")).to_contain_text("predicts as its parent")


def test_a_huge_fan_opens_legibly_and_makes_only_the_nodes_in_sight(visit):
    page = visit(gaintree.Tree.from_dict({"code": {f"v{n}": f"k{n % 26}" for n in range(4000)}}))
    assert are_in_sight(page, "#node-0")
    assert 5 < page.get_by_role("treeitem").count() < 40
    expect(page.locator("#legend")).to_contain_text("18 other classes")
    page.get_by_role("button", name="Fit").click()
    expect(page.get_by_role("treeitem")).to_have_count(1)
    page.press("#stage", "End")
    expect(selected(page)).to_contain_text("= v3999")
    assert are_in_sight(page, "[aria-selected=true] .card")


def test_two_thousand_levels(visit):
    tree = chain(2000)
    page = visit(tree, case=[feature.codes["go"] for feature in tree.model.features])
    expect(page.locator("#verdict h2")).to_have_text("end")
    assert are_in_sight(page, "#node-4000")
    page.get_by_role("button", name="Unfold all").click()
    page.press("#stage", "End")
    expect(selected(page)).to_have_attribute("aria-level", "2001")


def test_a_click_on_the_overview_zooms_in_there(visit):
    page = visit(chain(60), max_depth=60)
    expect(page.get_by_role("treeitem")).to_have_count(1)
    page.locator("#stage").click()
    expect(page.locator(".leaf").first).to_be_visible()
    assert are_in_sight(page, "[aria-selected=true] .card")


def test_size_grows_in_step_with_depth():
    small, middle, large = (len(page_html(chain(depth).model)) for depth in (200, 400, 600))
    assert large - middle < 1.05 * (middle - small)
