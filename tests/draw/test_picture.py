"""What pictures show, and that nothing in them collides."""

import re
import string
from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest

import gaintree
from gaintree import Tree
from gaintree.draw.picture import render
from tests.draw.geometry import assert_tidy, elements, rectangles, text_boxes, texts
from tests.tables import random_options, random_table, repeated

pytestmark = pytest.mark.filterwarnings("ignore:.*identifier:gaintree.Notice")

DARK = "#44546A"
HEAT = repeated("heat feel", (9, (10, "cold")), (3, (30, "hot")))


def drawn(tree, **options):
    svg = render(tree.model, ".svg", **options)
    assert_tidy(svg)
    return svg


def path_to(tree, node):
    return dict.fromkeys([0, *tree.model.nodes.path_to(node)], 1.0)


def branches(svg):
    return [path for path, _ in elements(svg, "path") if "C" in path.get("d")]


def random_dict(rng, depth):
    """Return a tree whose words are of awkward lengths and alphabets."""

    def word():
        letters = rng.choice(["WM@%m", "il. ", string.ascii_letters + "  _-", "纹理清晰", "ЖшщдÉß"])
        return "".join(rng.choice(list(letters), rng.choice([1, 4, 9, 30, 150])))

    if depth == 0 or rng.random() < 0.25:
        return word()
    groups = [
        tuple(f"{word()}{branch}.{index}" for index in range(rng.choice([1, 1, 3, 40])))
        for branch in range(rng.integers(1, 5))
    ]
    return {word(): {group: random_dict(rng, depth - 1) for group in groups}}


@pytest.mark.parametrize("seed", range(25))
@pytest.mark.filterwarnings("ignore:Left out:gaintree.Notice")
def test_nothing_collides_in_random_trees(seed):
    tree = gaintree.fit(random_table(seed), "y", frequency="n", **random_options(seed))
    drawn(tree)
    drawn(tree, highlight=path_to(tree, len(tree.model.nodes) - 1), max_depth=seed % 5)


@pytest.mark.parametrize("seed", range(70))
def test_nothing_collides_whatever_the_words(seed):
    tree = Tree.from_dict(random_dict(np.random.default_rng(seed), 1 + seed % 3))
    drawn(tree, highlight=path_to(tree, len(tree.model.nodes) - 1) if seed % 2 else None)


@pytest.mark.filterwarnings("ignore::gaintree.Notice")
@pytest.mark.parametrize(
    ("name", "target"),
    [
        ("csv/watermelon-3.0.csv", None),
        ("csv/titanic.csv", "Survived"),
        ("uci/soybean.arff", None),
        ("uci/letter.arff", None),
        ("large/adult.parquet", None),
    ],
)
def test_nothing_collides_in_real_trees(shared, name, target):
    drawn(gaintree.fit(shared / "data" / name, target))


def test_tennis_is_drawn_downwards_with_its_counts(examples):
    svg = drawn(gaintree.fit(examples / "tennis.csv"))
    boxes = {box.text: box for box in text_boxes(svg)}
    assert boxes["outlook"].top < boxes["sunny"].top < boxes["humidity"].top < boxes["high"].top
    assert "|outlook|5|9|yes|4|windy|2|3|" in "|".join(texts(svg))
    widths = [float(path.get("stroke-width")) for path in branches(svg)]
    rows = np.array([4, 5, 5, 3, 2, 3, 2])
    assert widths == pytest.approx(rows * widths[0] / 4, abs=0.1)
    no, yes = [box for box, shape in rectangles(svg) if shape.get("height") == "6"][:2]
    assert (no.right - no.left) / (yes.right - no.left) == pytest.approx(5 / 14, abs=0.01)


def test_a_larger_tree_lines_its_leaves_up_as_rows():
    groups = [(3 + i % 3, (f"v{i:02}", "odd" if i % 2 else "even")) for i in range(20)]
    boxes = list(text_boxes(drawn(gaintree.fit(repeated("x y", *groups)))))
    rows = [box for box in boxes if box.text == "100%"]
    lines = [[box.text for box in boxes if abs(box.top - row.top) < 1] for row in rows]
    assert lines == [[label, str(count), "100%"] for count, (_, label) in groups]
    assert len({round(row.right) for row in rows}) == 1


def risks(*events):
    """Return a tree with a leaf of 100 rows for each count of events."""
    groups = [(n, (f"v{i:02}", "bad")) for i, n in enumerate(events)]
    groups += [(100 - n, (f"v{i:02}", "good")) for i, n in enumerate(events)]
    return gaintree.fit(repeated("x y", *groups), algorithm="id3")


def test_boxes_give_the_rate_and_share_and_are_shaded_by_rate():
    svg = drawn(risks(2, 11, 80))
    assert "|31%|100% of rows|x|2%|33.3% of rows|good|11%|" in "|".join(texts(svg))
    fills = [shape.get("fill") for _, shape in rectangles(svg) if shape.get("rx")]
    _, low, middle, high = (np.array([*bytes.fromhex(fill[1:])]) for fill in fills)
    assert np.abs(low - middle).max() > 50
    assert low[2] > low[0]
    assert high[0] > high[2]


def test_the_leaf_table_gives_rate_and_lift():
    shown = "|".join(texts(drawn(risks(*[5] * 10, *[15] * 10))))
    assert "|prediction|rate|lift|rows|share|" in shown
    assert shown.count("|good|5%|0.50|100|5%") == shown.count("|good|15%|1.50|100|5%") == 10


def test_an_empty_branch_is_drawn_only_for_a_row_that_takes_it(tmp_path):
    groups = [(60, "pxm"), (40, "pyn"), (90, "qxo"), (90, "qyo"), (50, "qzo")]
    tree, file = gaintree.fit(repeated("a b y", *groups)), tmp_path / "tree.svg"
    shown = texts(drawn(tree))
    assert "z" not in shown
    assert "Not drawn: 1 branch that no training row took." in shown
    tree.draw(file, highlight={"a": "p", "b": "z"})
    assert "z" in texts(file.read_bytes())


def test_one_class_is_one_leaf():
    svg = drawn(gaintree.fit({"x": [1, 2, 3], "y": ["same"] * 3}))
    assert texts(svg) == ["y", "3 rows · 1 leaf", "same", "same", "3"]


def test_a_tree_from_a_dict_shows_no_counts():
    svg = drawn(Tree.from_dict({"hull": {"oak": "floats", "iron": "sinks"}}))
    assert [text for text in texts(svg) if re.search(r"\d|rows", text)] == ["2 leaves"]


def test_text_is_unchanged():
    name, values = 'pipe 3" & <up>', ["big, red", "it's", "a\\b", "</script>", "$5-$9", "a  b"]
    shown = texts(drawn(Tree.from_dict({name: dict.fromkeys(values, "&amp;")})))
    assert {name, "&amp;", *values} <= set(shown)


def test_control_characters_cannot_break_the_file():
    assert "a\\x00\\n" in texts(drawn(Tree.from_dict({"x": {"a\0\n": 1}})))


def test_long_names_keep_the_ends_that_tell_them_apart():
    tree = Tree.from_dict({"x": {"long " * 80 + "north": 1, "long " * 80 + "south": 2}})
    assert [text[-5:] for text in texts(drawn(tree)) if "…" in text] == ["north", "south"]


def test_a_long_list_says_how_many_it_leaves_out():
    words = " ".join(texts(drawn(Tree.from_dict({"x": {tuple(f"v{i}" for i in range(99)): 1}}))))
    assert len(re.findall(r"v\d+", words)) + int(re.search(r"(\d+) more", words)[1]) == 99


def test_dates_and_levels_are_thresholds_in_their_own_terms():
    days = [date(2024, 1, 1) + timedelta(i) for i in range(4)] * 4
    labels = ["a", "a", "b", "b"] * 4
    assert "≤ 2024-01-02" in texts(drawn(gaintree.fit({"day": days, "y": labels})))
    sizes = pl.Series(["S", "M", "L", "XL"] * 4, dtype=pl.Enum(["S", "M", "L", "XL"]))
    model = gaintree.fit(pl.DataFrame({"size": sizes, "y": labels})).model
    words = {"ordered": "> M", "category": "XL"}[model.features[0].kind]
    assert words in texts(drawn(gaintree.Tree(model)))


def test_missing_values_are_shown_only_where_training_had_them():
    soil = repeated("soil y", (6, ("clay", "wet")), (3, ("sand", "dry")), (3, (None, "wet")))
    tree = gaintree.fit(soil, prune=False)
    assert {"? 66.7%", "? 33.3%"} <= set(texts(drawn(tree)))
    assert not [text for text in texts(drawn(gaintree.fit(HEAT))) if "?" in text]

    shown = texts(drawn(gaintree.fit(soil, algorithm="compact")))
    assert [text for text in shown if "missing" in text] == ["≠ sand or missing"]


def test_a_leaf_shows_its_decision_even_if_another_class_is_commoner():
    tree = gaintree.fit(HEAT, max_depth=0, costs={"hot": 9})
    assert "|hot|9|3|The cheapest class" in "|".join(texts(drawn(tree)))


def test_an_empty_leaf_is_dashed(shared):
    svg = drawn(gaintree.fit(shared / "data/csv/watermelon-2.0.csv", algorithm="id3"))
    assert texts(svg).count("no rows") == 1
    assert sum("stroke-dasharray" in path.attrib for path in branches(svg)) == 1


def test_a_row_without_a_value_is_highlighted_on_each_branch(tmp_path):
    tree, file = gaintree.fit(HEAT), tmp_path / "tree.svg"
    tree.draw(file, highlight={"heat": None})
    assert {"75% of the row", "25% of the row"} <= set(texts(file.read_bytes()))
    tree.draw(file, highlight={"heat": 40})
    thin, thick = sorted(branches(file.read_bytes()), key=lambda p: float(p.get("stroke-width")))
    assert thin.get("stroke") == DARK != thick.get("stroke")


def test_max_depth_folds_and_says_so(examples):
    shown = texts(drawn(gaintree.fit(examples / "tennis.csv"), max_depth=1))
    assert shown.count("2 leaves") == 2
    assert "humidity" not in shown
    assert "Folded to show 1 of 5 leaves" in " ".join(shown)


def test_a_folded_tree_accounts_for_every_leaf():
    tree = Tree.from_dict({"a": {i: {"b": dict.fromkeys(range(i + 2), "x")} for i in range(60)}})
    _, total, _, *shown = texts(drawn(tree))
    folded = [text.split()[0] for text in shown if re.fullmatch(r"[\d,]+ leaves", text)]
    assert total == "1,890 leaves"
    assert shown.count("x") + sum(int(count.replace(",", "")) for count in folded) == 1890


def test_a_highlighted_branch_is_found_among_thousands():
    tree = Tree.from_dict({"town": {f"town {i}": i % 26 for i in range(4000)}})
    shown = texts(drawn(tree, highlight=path_to(tree, 3001)))
    assert {"town 3000", "3,965 more branches", "18 other classes"} <= set(shown)


def test_a_highlighted_path_ends_in_view_thousands_of_levels_down():
    nested = {"last": {"yes": "bottom"}}
    for _ in range(1999):
        nested = {"go": {"no": "stop", "on": nested}}
    tree = Tree.from_dict(nested)
    assert "last" not in texts(drawn(tree))
    svg = drawn(tree, highlight=path_to(tree, len(tree.model.nodes) - 1))
    assert {"last", "1,991 more tests"} <= set(texts(svg))
    assert texts(svg).count("go") == 2000 - 1991 - 1


def test_pictures_can_share_a_web_page(examples):
    svg = drawn(gaintree.fit(examples / "tennis.csv"))
    assert svg.startswith(b"<svg ")
    assert not re.search(rb"<style|<script| id=|url\(|href", svg)
    assert next(rectangles(svg))[1].get("fill") == "#FFFFFF"


@pytest.mark.parametrize(
    ("name", "options"),
    [("tennis", {}), ("loans", {}), ("accounts", {"algorithm": "compact", "max_leaves": 6})],
)
def test_the_pictures_in_the_docs_are_current(examples, name, options):
    kept = (examples.parent / "docs/images" / f"{name}.svg").read_text(encoding="utf-8")
    current = drawn(gaintree.fit(examples / f"{name}.csv", **options)).decode()
    assert current == kept, "run: python docs/images/redraw.py"
