"""DOT and Mermaid source."""

import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest

import gaintree
from gaintree import Notice, Tree
from tests.tables import random_options, random_table, repeated

NAME = 'pipe 3" & <up>'
VALUES = ["big, red", "it's", "a\\b", "</script>", "$5-$9", "\\N", "a\\", "&amp;", "#35;", "纹理"]
VALUES += ["`*a*_b_`", "%%{init}%%", "fa:fa-car", "direction TB", "a|b]", "1. one", "- two"]
AWKWARD = Tree.from_dict({NAME: {value: value for value in VALUES}})
QUOTED = r'"([^"]*)"'


def read_mermaid(source):
    """Return the lines of each node and of the branch to it, and its parent."""
    statement = rf"    (?:n(\d+) -->\|{QUOTED}\| )?n(\d+)[(\[]+{QUOTED}[)\]]+"

    def lines(text):
        return [re.sub(r"#(\d+);", lambda m: chr(int(m[1])), line) for line in text.split("<br>")]

    matches = [re.fullmatch(statement, line) for line in source.splitlines()[1:]]
    return {m[3]: (lines(m[4]), lines(m[2] or ""), m[1]) for m in matches}


def graphviz_texts(source):
    if not shutil.which("dot"):
        pytest.skip("Graphviz is not installed")
    run = subprocess.run(["dot", "-Tsvg"], input=source.encode(), capture_output=True, check=True)
    return [text.text for text in ElementTree.fromstring(run.stdout).findall(".//{*}text")]


def test_graphviz_shows_text_unchanged():
    expected = ["class", NAME, *VALUES, *(f"= {value}" for value in VALUES)]
    assert sorted(graphviz_texts(AWKWARD.to_dot())) == sorted(expected)


def test_mermaid_gets_no_markup_from_the_data():
    source = AWKWARD.to_mermaid()
    assert [box[0] for box in read_mermaid(source).values()] == [[NAME], *([v] for v in VALUES)]
    for label in re.findall(QUOTED, source):
        rest = re.sub(r"#\d+;", "x", label)
        assert not re.search(r"[<>&#`*_$\\]|%%|fa:|direction TB|^1\.|^- ", rest)


@pytest.mark.filterwarnings("ignore::gaintree.Notice")
@pytest.mark.parametrize("seed", range(8))
def test_a_chart_says_what_the_printed_tree_says(seed):
    tree = gaintree.fit(random_table(seed), "y", frequency="n", **random_options(seed))
    chart = read_mermaid(tree.to_mermaid())
    lines = str(tree).splitlines()
    has_rates = lines[0].startswith("Rate of ")
    printed = lines[1:] if has_rates else lines
    for line, (box, branch, parent) in zip(printed, chart.values(), strict=True):
        assert parent is None or f"─ {chart[parent][0][0]} {branch[0]} " in line
        assert "→" not in line or f"→ {box[0]}  (" in line
        assert (box[1] if has_rates else "; ".join(box[1:])) in line


def test_max_depth_folds_subtrees(examples):
    tree = gaintree.fit(examples / "tennis.csv")
    names = [box[0][0] for box in read_mermaid(tree.to_mermaid(max_depth=1)).values()]
    assert names == ["outlook", "yes", "… 2 leaves", "… 2 leaves"]
    assert tree.to_dot(max_depth=1).count("->") == 3


def test_branches_say_where_missing_values_go():
    soil = repeated("soil y", (6, ("clay", "wet")), (3, ("sand", "dry")), (3, (None, "wet")))
    assert '"= clay\\n66.7% of missing"' in gaintree.fit(soil, prune=False).to_dot()


def test_one_leaf_is_one_box():
    tree = gaintree.fit({"x": [1, 2], "y": ["a", "a"]})
    assert read_mermaid(tree.to_mermaid()) == {"0": (["a", "2 rows", "a: 100%"], [""], None)}
    assert graphviz_texts(tree.to_dot()) == ["y", "a", "2 rows", "a: 100%"]


def test_a_deep_tree_is_written_whole_with_a_notice_of_mermaids_limit():
    nested = "end"
    for _ in range(2000):
        nested = {"x": {"a": "stop", "b": nested}}
    tree = Tree.from_dict(nested)
    assert tree.to_dot().count("->") == 4000
    with pytest.warns(Notice, match="4,000.*max_depth"):
        assert tree.to_mermaid().count("-->") == 4000
