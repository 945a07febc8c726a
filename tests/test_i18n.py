import re
import string
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import numpy as np
import polars as pl
import polib
import pytest
from click.testing import CliRunner
from rich.cells import cell_len

import gaintree
from gaintree.cli.main import main
from gaintree.i18n import LANGUAGES, LOCALE
from tests.messages import source_messages

pytestmark = pytest.mark.filterwarnings("ignore::gaintree.Notice")

# Names of algorithms, functions and options, which a Chinese textbook or manual leaves as they are.
KEPT_IN_ENGLISH = re.compile(
    r"--[\w-]+( (id3|compact))?|\w+=|\w+_\w+|\b(ID3|C4\.5|CART|AUC|Gini|Python|ln)\b|log|\.html"
)


def english_in(text):
    return set(re.findall("[A-Za-z]{2,}", KEPT_IN_ENGLISH.sub("", text)))


def fields(message):
    return {part[1:] for part in string.Formatter().parse(message) if part[1]}


@pytest.mark.parametrize("language", LANGUAGES[1:])
def test_every_message_is_translated_with_its_fields_and_none_is_left_over(language):
    entries = polib.pofile(LOCALE / f"{language}.po").translated_entries()
    translations = {
        tuple(filter(None, (entry.msgid, entry.msgid_plural))): [*entry.msgstr_plural.values()]
        or [entry.msgstr]
        for entry in entries
    }
    assert set(translations) == set(source_messages())
    for english, translated in translations.items():
        assert all(fields(each) == fields(english[-1]) for each in translated), english


@pytest.fixture
def customers(tmp_path):
    random, size = np.random.default_rng(0), 400
    age, region = random.integers(18, 80, size), random.integers(0, 6, size)
    risk = (age < 35) * 0.4 + (region % 2) * 0.3
    columns = {
        "编号": range(size),
        "年龄": [None if random.random() < 0.1 else int(each) for each in age],
        "地区": ["东南西北中外"[each] for each in region],
        "年限": random.uniform(0.5, 2, size).round(2),
        "次数": random.poisson(5 * risk + 0.2),
        "违约": np.where(random.random(size) < risk, "是", "否"),
    }
    pl.DataFrame(columns).write_csv(tmp_path / "客户.csv")
    return tmp_path / "客户.csv"


def run(*arguments):
    result = CliRunner().invoke(main, [*map(str, arguments), "--language", "zh"])
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.mark.parametrize(
    "flags",
    [
        "",
        "--algorithm id3 --max-depth 3",
        "--binary-splits --costs 是=3 --max-leaves 4",
        "--no-prune --min-cases 1",
        "--algorithm cart --costs 是=3",
        "--algorithm cart --target 次数 --max-depth 3 --ccp-alpha 0.1",
        "--algorithm compact",
        "--algorithm id3 --validation {table}",
        "--algorithm cart --target 次数 --validation {table}",
        "--target 次数 --exposure 年限",
    ],
)
def test_no_english_is_left_in_any_view(customers, tmp_path, flags):
    model, picture = tmp_path / "tree.json", tmp_path / "tree.svg"
    flags = [flag.format(table=customers) for flag in flags.split()]
    texts = [
        run("fit", customers, *flags, "-o", model),
        run("steps", customers, *flags, "--detail", "--depth", 1),
        run("show", model, "--max-depth", 1),
        run("show", model, "--rules"),
    ]
    for depth in ([], ["--max-depth", 1]):
        run("draw", model, "-o", picture, "--scores", *depth)
        drawn = ElementTree.parse(picture).iter()
        texts += [each.text or "" for each in drawn if not each.tag.endswith("style")]
    assert english_in("\n".join(texts)) == set()


@pytest.mark.parametrize("algorithm", ["id3", "c4.5", "cart", "compact"])
@pytest.mark.parametrize("table", ["2.0", "3.0", "gaps"])
def test_no_english_is_left_for_a_textbook_table(examples, books, table, algorithm):
    folder = examples if table == "gaps" else books
    flags = [folder / f"watermelon-{table}.csv", "--algorithm", algorithm, "--missing", "-"]
    assert english_in(run("steps", *flags) + run("fit", *flags)) == set()


def test_chinese_columns_line_up(books):
    steps = gaintree.steps(books / "watermelon-3.0.csv", algorithm="id3", language="zh")
    grid = next(part for part in str(steps).split("\n\n") if "划分方式" in part).split("\n")
    assert len(grid) == 9
    assert len({cell_len(line.rpartition("  ")[0]) for line in grid}) == 1
    assert '<html lang="zh">' in steps.to_html()


def test_each_thread_keeps_its_own_language(examples):
    tree = gaintree.fit(examples / "loans.csv", prune=False)
    expected = {language: tree.to_text(language=language) for language in LANGUAGES}
    asked = LANGUAGES * 20
    with ThreadPoolExecutor(4) as pool:
        texts = list(pool.map(lambda language: tree.to_text(language=language), asked))
    assert texts == [expected[language] for language in asked]
    assert str(tree) == expected["en"] != expected["zh"]


def test_braces_in_a_name_are_not_taken_for_fields():
    table = {"{n}": ["{0}", "{"] * 3, "{target}": ["{label}", "}"] * 3}
    assert "{n} = {0} → {label}" in str(gaintree.steps(table, language="zh"))


def test_an_unknown_language_and_a_chinese_page_are_refused(examples, tmp_path):
    tree = gaintree.fit(examples / "tennis.csv")
    with pytest.raises(gaintree.OptionError, match="'en', 'zh'"):
        tree.to_text(language="fr")
    with pytest.raises(gaintree.OptionError, match="not for the page"):
        tree.draw(tmp_path / "tree.html", language="zh")
