"""Every figure that the textbooks work out, as a student is shown it in either language."""

import math
import re

import polars as pl
import pytest

import gaintree
from gaintree import gain, gain_ratio, gini
from tests.test_textbook import FISH, FISH_COLUMNS, PEOPLE

pytestmark = pytest.mark.filterwarnings("ignore:.*(identifier|编号):gaintree.Notice")

MELON_GAINS = {
    "色泽": "0.1081", "根蒂": "0.1427", "敲声": "0.1408",
    "纹理": "0.3806", "脐部": "0.2892", "触感": "0.0060",
}  # fmt: skip
TENNIS_SCORES = {
    "outlook": "0.2467 1.5774 0.1564",
    "temperature": "0.0292 1.5567 0.0188",
    "humidity": "0.1518 1.0000 0.1518",
    "windy": "0.0481 0.9852 0.0488",
    "id": "0.9403 3.8074 0.2470",
}


@pytest.fixture(params=["en", "zh"])
def language(request):
    return request.param


@pytest.fixture
def shown(language):
    def steps_text(data, **options):
        return re.sub(" +", " ", gaintree.steps(data, language=language, **options).to_text())

    return steps_text


@pytest.fixture
def days(examples):
    return {"id": list("ABCDEFGHIJKLMN"), **gaintree.read_table(examples / "tennis.csv").to_dict()}


def assert_worked_out(text, entropy, scores):
    """Check each attribute's line in the table, and the sum that ends in its gain."""
    assert re.search(f"(entropy|信息熵为) {entropy}", text)
    for name, figures in scores.items():
        assert re.search(f"\n {name} (by category|按取值) {figures} ", text), name
        working = re.split(f"Splitting by {name}:|若按{name}划分：", text)[1]
        assert re.search(r"(?:Gain|信息增益) = .* = (\S+)", working)[1] == figures.split()[0]


def test_fish(shown):
    text = shown(FISH, columns=FISH_COLUMNS, algorithm="id3", depth=0)
    assert_worked_out(text, "0.9710", {"no surfacing": "0.4200", "flippers": "0.1710"})


def test_hair_and_voice_in_two_bases(shown):
    text = shown(PEOPLE, algorithm="id3", depth=0)
    assert_worked_out(text, "0.9544", {"声音": "0.2044", "头发": "0.0488"})
    text = shown(PEOPLE, algorithm="id3", depth=0, base=10)
    assert_worked_out(text, "0.2873", {"声音": "0.0615", "头发": "0.0147"})
    assert "−5/8 log₁₀(5/8) − 3/8 log₁₀(3/8) = 0.2873" in text
    frame = gaintree.steps(PEOPLE, algorithm="id3", base=10).to_frame()
    assert frame["entropy"][0] == pytest.approx(0.28731326376205846)


def test_tennis_and_its_identifier(shown, days):
    text = shown(days, include=["id"], depth=0)
    assert_worked_out(text, "0.9403", TENNIS_SCORES)
    assert re.search(r"0.2470 (not allowed: no two branches|不可用：没有两个分支)", text)


def test_watermelon(shown, books):
    text = shown(books / "watermelon-2.0.csv", algorithm="id3")
    assert_worked_out(text, "0.9975", MELON_GAINS)
    assert re.search("纹理 = 清晰\n-+\n.*\n.*1, 2, 3, 4, 5, 6, 8, 10, 15", text)


def test_watermelon_with_gaps(shown, examples):
    text = shown(examples / "watermelon-gaps.csv", algorithm="id3", missing="-")
    gains = {"色泽": "0.2520", "根蒂": "0.1712", "敲声": "0.1448", "纹理": "0.4236"}
    assert_worked_out(text, "0.9975", gains)
    assert "1, 2, 3, 4, 5, 6, 8×0.47, 10×0.47, 15" in text  # 7 of the 15 known rows are 清晰


def test_every_midpoint_of_a_number_is_listed(shown, books):
    text = shown(books / "watermelon-3.0.csv", algorithm="id3", depth=0)
    cuts = re.findall(r"\n ≤ (\S+) (\S+)", text)
    assert len(cuts) == 2 * 16
    assert max(cuts[:16], key=lambda cut: cut[1]) == ("0.3815", "0.2624")
    assert max(cuts[16:], key=lambda cut: cut[1])[1] == dict(cuts)["0.126"] == "0.3493"


def test_id3_cuts_at_the_books_midpoints(books, language):
    path = books / "watermelon-3.0.csv"
    tree = gaintree.fit(path, algorithm="id3")
    assert tree.to_dict() == {
        "纹理": {
            "模糊": "否",
            "清晰": {"密度": {"≤ 0.3815": "否", "> 0.3815": "是"}},
            "稍糊": {"触感": {"硬滑": "否", "软粘": "是"}},
        }
    }
    assert "密度 ≤ 0.3815 → 否" in tree.to_text(language=language)
    root = gaintree.steps(path, algorithm="id3").to_frame().filter(node=0)
    assert root["threshold"].drop_nulls().to_list() == [0.3815, 0.126]


def test_pruning_on_the_books_validation_rows(shown, books):
    melons = gaintree.read_table(books / "watermelon-2.0.csv")
    held_out = melons["编号"].is_in([4, 5, 8, 9, 11, 12, 13])
    text = shown(
        melons.filter(~held_out),
        algorithm="id3",
        features=["脐部", "色泽", "根蒂", "敲声", "纹理", "触感"],
        validation=melons.filter(held_out),
    )
    assert re.findall(r"\n \d+ .*?(\S+) \d (\S+)% (\S+)% ", text)[:5] == [
        ("乌黑", "42.9", "57.1"),
        ("稍蜷", "57.1", "57.1"),
        ("凹陷", "57.1", "71.4"),
        ("稍凹", "71.4", "71.4"),
        (re.search("rows|全部样本", text)[0], "71.4", "57.1"),
    ]
    early = re.findall(r"(\S+)% (\S+)% (?:split|not split|划分|不划分)\n", text)
    assert early == [("57.1", "71.4"), ("71.4", "57.1"), ("71.4", "71.4")]


def test_the_order_of_features_breaks_ties_but_not_that_of_unnamed_columns():
    rows = [["a", "p", "yes"], ["b", "q", "no"]] * 2
    for algorithm in ("id3", "c4.5", "cart"):
        for features in (["x", "z"], ["z", "x"]):
            tree = gaintree.fit(
                rows, columns=["x", "z", "y"], features=features, algorithm=algorithm
            )
            assert tree.used_features == features[:1]
            assert tree.predict([["a", "p"], ["b", "q"]]).tolist() == ["yes", "no"]


def test_loan_applications(shown, books):
    path = books / "loan-applications.csv"
    text = shown(path, algorithm="cart", prune=False, depth=0)
    assert re.search("(Gini impurity|基尼值为) 0.4800", text)
    indices = "青年 0.4400, 中年 0.4800, 老年 0.4400, 一般 0.3200, 好 0.4741, 非常好 0.3636"
    for line in indices.split(", "):
        assert f"\n = {line}\n" in text
    assert "\n 有工作 = 是 0.3200 " in text
    assert "\n 有自己的房子 = 是 0.2667 " in text
    tree = gaintree.fit(path, algorithm="cart", prune=False)
    assert (tree.n_leaves, [*tree.to_dict()]) == (3, ["有自己的房子"])
    assert set(tree.used_features) == {"有自己的房子", "有工作"}


def test_a_picture_shows_entropies_and_gains(books, tmp_path, language):
    def drawn(name, **options):
        tree = gaintree.fit(books / name, **options)
        tree.draw(tmp_path / "tree.svg", scores=True, language=language)
        return (tmp_path / "tree.svg").read_text(encoding="utf-8")

    melons = drawn("watermelon-2.0.csv", algorithm="id3")
    assert re.search(">(entropy|信息熵) 0.9975<.*>(gain|信息增益) 0.3806<", melons, re.S)
    loans = drawn("loan-applications.csv", algorithm="cart", prune=False)
    assert re.search(">(Gini|基尼值) 0.4800<.*>(Gini index|基尼指数) 0.2667<", loans, re.S)


def test_a_picture_gives_no_gain_that_shared_rows_would_distort(examples, tmp_path):
    tree = gaintree.fit(examples / "watermelon-gaps.csv", missing="-", algorithm="id3")
    tree.draw(tmp_path / "tree.svg", scores=True)
    picture = (tmp_path / "tree.svg").read_text(encoding="utf-8")
    assert ">entropy 0.9975<" in picture
    assert ">gain " not in picture
    assert "shows no gain here" in picture


def test_the_measures_give_the_same_figures(days, examples):
    for name, scores in TENNIS_SCORES.items():
        values, labels = days[name], days["play"]
        figures = gain(values, labels), gaintree.entropy(values), gain_ratio(values, labels)
        assert " ".join(f"{each:.4f}" for each in figures) == scores
    melons = pl.read_csv(examples / "watermelon-gaps.csv", null_values="-")
    assert gain(melons["色泽"], melons["好瓜"]) == pytest.approx(0.2520, abs=5e-5)
    assert gain(list("aabb"), [1, 1, 2, 2], base=math.e) == pytest.approx(math.log(2))
    assert gini(counts=[9, 6]) == gini(["是"] * 9 + ["否"] * 6 + [None]) == pytest.approx(0.48)
    assert gain_ratio([1, 1], ["a", "b"]) == gain([], []) == gini([]) == 0


def test_measures_and_steps_refuse_nonsense(examples):
    with pytest.raises(gaintree.DataError, match="one label per value"):
        gain([1, 2], ["a"])
    with pytest.raises(gaintree.OptionError, match="labels or counts"):
        gini()
    with pytest.raises(gaintree.OptionError, match="base is for entropies"):
        gaintree.steps(PEOPLE, algorithm="cart", base=10)
    with pytest.raises(gaintree.OptionError, match="at most 500 rows"):
        gaintree.steps(examples / "loans.csv", detail=True)


def test_the_identifier_notice_leads_to_the_books_seventeen_branches(books):
    path = books / "watermelon-2.0.csv"
    with pytest.warns(gaintree.Notice, match="--include 编号 --categorical 编号"):
        gaintree.fit(path, algorithm="id3")
    tree = gaintree.fit(path, algorithm="id3", include=["编号"], categorical=["编号"])
    assert (tree.used_features, tree.n_leaves) == (["编号"], 17)


def test_a_dash_among_categories_is_pointed_out(examples):
    with pytest.warns(gaintree.Notice, match="'-' is read as a category .* --missing -"):
        gaintree.fit(examples / "watermelon-gaps.csv", ignore="编号")


def test_a_small_table_pruned_to_a_leaf_gets_the_way_out():
    votes = {"party": ["a"] * 6 + ["b"] * 9 + ["c"], "vote": ["yes"] * 15 + ["no"]}
    with pytest.warns(gaintree.Notice, match="algorithm='id3'; prune=False"):
        gaintree.fit(votes, min_cases=1)
    assert "--algorithm id3; --no-prune" in str(gaintree.steps(votes, min_cases=1))
