"""What reaches paper, a phone and a notebook is whole."""

import re
import shutil
import subprocess
from collections import Counter

import pytest

import gaintree

pytestmark = pytest.mark.filterwarnings("ignore:.*identifier:gaintree.Notice")

FIGURE = re.compile(r"\d+\.\d+")


@pytest.fixture(scope="module")
def steps(examples):
    return gaintree.steps(examples / "loans.csv")


def printed(page, tool, *options):
    """Return what one of Poppler's tools makes of the page on A4."""
    if not shutil.which(tool):
        pytest.skip(f"{tool} is not installed")
    pdf = page.pdf(
        format="A4",
        prefer_css_page_size=True,
        margin=dict.fromkeys(("top", "right", "bottom", "left"), "1cm"),
    )
    return subprocess.run([tool, *options], input=pdf, capture_output=True, check=True).stdout


def show(tab, html, folder, width):
    (file := folder / "shown.html").write_text(html, encoding="utf-8")
    tab.set_viewport_size({"width": width, "height": 700})
    tab.goto(file.as_uri())


def test_printed_steps_keep_every_figure_and_strand_no_heading(tab, steps, tmp_path):
    show(tab, steps.to_html(), tmp_path, 1366)
    text = printed(tab, "pdftotext", "-raw", "-", "-").decode()
    assert Counter(FIGURE.findall(text)) == Counter(FIGURE.findall(steps.to_text()))
    headings = tab.locator("h2, h3").all_text_contents()
    last_lines = [sheet.splitlines()[-1] for sheet in text.split("\f") if sheet]
    assert len(last_lines) > 3
    assert not set(last_lines) & set(headings)


@pytest.mark.parametrize("width", [1366, 390])
def test_steps_never_scroll_sideways(tab, steps, tmp_path, width):
    show(tab, steps.to_html(), tmp_path, width)
    assert tab.locator("html, pre").evaluate_all(
        "all => all.every(each => each.scrollWidth <= each.clientWidth)"
    )


def test_the_page_prints_the_whole_tree_in_colour(visit, examples):
    tree = gaintree.fit(examples / "loans.csv")
    page = visit(tree, max_depth=1)
    page.keyboard.press("+")
    text = printed(page, "pdftotext", "-raw", "-", "-").decode()
    # Each leaf's lift is in the picture's last columns, and again in the list.
    lifts = Counter(f"{lift:.2f}" for lift in tree.segments().to_frame()["lift"])
    assert Counter(FIGURE.findall(text)) >= lifts + lifts
    pixels = printed(page, "pdftoppm", "-r", "50", "-l", "1", "-")
    assert bytes.fromhex("D55E00") in pixels


def test_a_printed_list_has_every_segment(visit):
    page = visit(gaintree.Tree.from_dict({"code": {f"v{n}": n % 2 for n in range(120)}}))
    text = printed(page, "pdftotext", "-raw", "-", "-").decode()
    assert len(set(re.findall(r"code = v\d+", text))) == 120
    assert "Class" in text.split("\f")[-2]  # the headings reach the last sheet


def test_a_wide_tree_in_a_notebook_scrolls_rather_than_shrinks(tab, examples, tmp_path):
    show(tab, gaintree.fit(examples / "loans.csv")._repr_html_(), tmp_path, 600)
    assert tab.locator("svg text", has_text="late_payments").bounding_box()["height"] > 11
    assert tab.evaluate("document.documentElement.scrollWidth") == 600


def test_a_wide_picture_has_a_landscape_sheet(visit, examples):
    page = visit(gaintree.fit(examples / "loans.csv"))
    sizes = re.findall(rb"size: +([\d.]+) x ([\d.]+)", printed(page, "pdfinfo", "-l", "2", "-"))
    assert [float(width) > float(height) for width, height in sizes] == [True, False]


def test_the_bars_of_sizes_keep_their_proportions_on_a_phone(tab, examples, tmp_path):
    report = gaintree.evaluate(examples / "loans.csv", folds=2, sizes=[2, 4, 8])
    show(tab, report.to_html(), tmp_path, 390)
    lengths = [len(bar) for bar in re.findall("█+", report.to_text())]
    widths = tab.locator(".bar").evaluate_all("bars => bars.map(bar => bar.offsetWidth)")
    assert widths == pytest.approx([max(widths) * n / max(lengths) for n in lengths], abs=1.5)
    assert max(widths) > 40
