import re
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest

import gaintree
from tests.reference import Reference
from tests.tables import random_options, random_table, repeated
from tests.test_textbook import FISH, FISH_COLUMNS, PEOPLE


def root_scores(steps, *names):
    root = steps.to_frame().filter(node=0).select("feature", *names)
    return {feature: [round(x, 4) for x in figures] for feature, *figures in root.rows()}


@pytest.fixture
def days(examples):
    return gaintree.read_table(examples / "tennis.csv").insert_column(
        0, pl.Series("id", list("ABCDEFGHIJKLMN"))
    )


def test_fish_and_people():
    fish = gaintree.steps(FISH, columns=FISH_COLUMNS, algorithm="id3")
    assert root_scores(fish, "entropy", "gain") == {
        "no surfacing": [0.9710, 0.4200],
        "flippers": [0.9710, 0.1710],
    }
    people = gaintree.steps(PEOPLE, algorithm="id3")
    assert root_scores(people, "entropy", "gain") == {
        "声音": [0.9544, 0.2044],
        "头发": [0.9544, 0.0488],
    }


def test_tennis_and_why_the_identifier_is_rejected(days):
    steps = gaintree.steps(days, include=["id"])
    assert root_scores(steps, "gain", "split_info", "gain_ratio") == {
        "outlook": [0.2467, 1.5774, 0.1564],
        "temperature": [0.0292, 1.5567, 0.0188],
        "humidity": [0.1518, 1.0000, 0.1518],
        "windy": [0.0481, 0.9852, 0.0488],
        "id": [0.9403, 3.8074, 0.2470],
    }
    assert steps.to_frame().filter("chosen")["feature"].to_list() == [
        "outlook",
        "windy",
        "humidity",
    ]
    text = re.sub(" +", " ", str(steps))
    assert (
        "id by category 0.9403 3.8074 0.2470 not allowed: no two branches hold 2 rows each" in text
    )
    assert "0.0488 gain below average" in text
    assert "gain 0.1190 on average" in text
    assert "Gain = 0.9403 − (4/14 × 0.0000 + 5/14 × 0.9710 + 5/14 × 0.9710) = 0.2467" in text
    assert "Leaf yes: all its rows have one class." in text


@pytest.mark.filterwarnings("ignore:Left out")
def test_watermelon(shared):
    steps = gaintree.steps(shared / "data/csv/watermelon-2.0.csv", algorithm="id3")
    gains = {
        "色泽": 0.1081,
        "根蒂": 0.1427,
        "敲声": 0.1408,
        "纹理": 0.3806,
        "脐部": 0.2892,
        "触感": 0.0060,
    }
    assert root_scores(steps, "entropy", "gain") == {name: [0.9975, gains[name]] for name in gains}
    assert "tied: the earlier column wins" in str(steps)


def value_of(expression):
    python = expression.replace("−", "-").replace("×", "*").replace(" log₂", " * log₂")
    return eval(python.replace("log₂", "log2"), {"log2": np.log2})


@pytest.mark.parametrize("seed", range(40))
def test_scores_match_the_reference_and_the_arithmetic_adds_up(seed):
    table, options = random_table(seed), random_options(seed)
    features = list(table)[:-2]
    cases = list(
        zip(zip(*map(table.get, features), strict=True), table["y"], table["n"], strict=True)
    )
    reference = Reference(**options).fit(cases)
    settings = {"frequency": "n", "features": features, **options}

    steps = gaintree.steps(table, "y", depth=99, **settings)

    for column, row in enumerate(steps.to_frame().filter(node=0).rows(named=True)):
        search = (
            reference.category_test if reference.is_category(column) else reference.numeric_test
        )
        test = search(column, cases)
        assert row["admissible"] == bool(test)
        if test:
            assert (row["gain"], row["gain_ratio"]) == pytest.approx(
                (test.gain, test.ratio), abs=1e-9
            )
            assert row["threshold"] == test.threshold
    text = str(steps)
    assert text.endswith(str(gaintree.fit(table, "y", **settings)).replace("\n", "\n  "))
    for expression, result in re.findall(
        r"^  (?:Gain|Split information) = ([^…\n]*) = (\S+)$", text, re.M
    )[:1]:
        assert value_of(expression) == pytest.approx(value_of(result), abs=0.01)


def test_pruning_shows_the_estimates_it_compared():
    table = repeated("a y", (6, ("p", "k")), (9, ("q", "k")), (1, ("r", "z")))
    text = re.sub(" +", " ", str(gaintree.steps(table, min_cases=1)))
    # Quinlan's example: U(6, 0) + U(9, 0) + U(1, 0) against U(16, 1).
    assert "0 all rows 3.27 2.48 2.48 made a leaf" in text
    assert "3 leaves became 1." in text


def test_a_large_tree_is_shown_to_a_depth_and_says_so(examples):
    steps = gaintree.steps(examples / "loans.csv", ignore="loan_id")
    assert f"below depth {steps.depth}" in str(steps)
    assert str(steps.to_depth(0)).count("\nNode ") == 1
    assert steps.to_frame()["depth"].max() > steps.depth


def test_every_format_keeps_text_as_text(tmp_path):
    name, values = 'pipe 3" & <up>', ["big, red", "it's", "a\\b", "</script>", "$5-$9", "a|b"]
    table = {name: values * 4, "y": [0, 1, 0, 1, 1, 0] * 4}
    tree, steps = gaintree.fit(table), gaintree.steps(table)
    for document in (steps, tree.rules(), tree.explain({name: "</script>"})):
        shown = "".join(ElementTree.fromstring(document._repr_html_()).itertext())
        assert f"{name} = </script>" in shown
        assert f"{name} = </script>" in str(document)
        assert r'pipe 3" \& \<up\> = \</script\>' in document.to_markdown()
    for suffix in ("md", "html", "txt", "csv"):
        steps.save(tmp_path / f"steps.{suffix}")
    assert pl.read_csv(tmp_path / "steps.csv")["feature"].to_list() == [name]


def test_one_class_is_one_leaf_with_no_scores():
    steps = gaintree.steps({"a": [1, 2], "y": ["k", "k"]})
    assert "Leaf k: all its rows have one class." in str(steps)
    assert steps.to_frame().is_empty()


@pytest.mark.filterwarnings("ignore:.*identifier:gaintree.Notice")
def test_collapsed_subtrees_are_listed_or_counted(examples):
    blocks = gaintree.steps(examples / "loans.csv").blocks()
    start = next(at for at, block in enumerate(blocks) if str(block).startswith("Collapsed"))
    total, listed, hidden = blocks[start : start + 3]
    n_hidden = int(hidden.removeprefix("Not shown: ").split()[0])
    assert f": {len(listed.rows) + n_hidden} subtrees" in total


def test_a_number_with_no_useful_cut_shows_no_test():
    table = {"x": [1, 1, 2, 2] * 2, "kind": list("ab") * 4, "y": list("pq") * 4}
    text = str(gaintree.steps(table))
    assert "Splitting by kind" in text
    assert "Splitting by x" not in text
    assert not re.search(r"\n  x +by category", text)
