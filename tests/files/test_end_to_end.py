"""Files from end to end: the tree that they give, and the answers that they get."""

import csv
import gzip
import io
import json
from datetime import date, time

import numpy as np
import pandas as pd
import pytest

import gaintree
from gaintree.errors import DataError, Notice

HEADER = ["job", "pay", "since", "loan"]
ROWS = [
    [job, pay, since, label]
    for job, pay, since, label in [
        ("fixed", 1250.5, date(2026, 1, 31), "grant"),
        ("fixed", 2400.25, date(2026, 1, 31), "grant"),
        ("temp", 1250.5, date(2026, 1, 31), "refuse"),
        ("temp", 2400.25, date(2026, 1, 31), "review"),
        ("temp", 2400.25, date(2026, 3, 4), "defer"),
    ]
    for _ in range(4)
]
CLEAN = [HEADER, *ROWS]


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def respelt(position, spell):
    return [
        HEADER,
        *([*row[:position], spell(row[position]), *row[position + 1 :]] for row in ROWS),
    ]


def summary(tree):
    return tree.to_dict(), tree.predict_proba(pd.DataFrame(ROWS, columns=HEADER)).tolist()


@pytest.fixture
def clean():
    tree = gaintree.fit(pd.DataFrame(ROWS, columns=HEADER))
    assert set(tree.used_features) == {"job", "pay", "since"}
    return tree


@pytest.fixture(params=["csv", "workbook"])
def table(request, saved, workbook):
    """Return a function that saves rows as CSV or as a workbook."""
    return lambda rows: saved(as_csv(rows)) if request.param == "csv" else workbook(Loans=rows)


LAYOUTS = {
    "clean": CLEAN,
    "titles": [["Loans"], ["North, 2026"], [], *CLEAN],
    "units": [HEADER, ["", "EUR", "day", ""], *ROWS],
    "total and note": [*CLEAN, ["Total", 38807, "", ""], [], ["Source: payroll"]],
    "empty rows": [[], *CLEAN[:5], [], [""] * 4, ["\u3000", "\xa0", "", ""], *CLEAN[5:], []],
    "empty columns": [["", *row[:2], "", *row[2:], ""] for row in CLEAN],
    "repeated header": [*CLEAN[:9], HEADER, *CLEAN[9:]],
    "spaces": [[f" {cell} " for cell in row] for row in CLEAN],
    "identifier": [["id", *HEADER], *([at, *row] for at, row in enumerate(ROWS))],
    "index": [["", *HEADER], *([at, *row] for at, row in enumerate(ROWS))],
    "quoted newlines": [["note", *HEADER], *(['a,\n"b"', *row] for row in ROWS)],
    "variants": [HEADER, ["Fixed", *ROWS[0][1:]], *ROWS[1:]],
    "thousands": respelt(1, "{:,}".format),
    "currency": respelt(1, "${:,.2f}".format),
    "decimal commas": respelt(1, lambda pay: str(pay).replace(".", ",")),
    "day first": respelt(2, "{:%d/%m/%Y}".format),
    "month first": respelt(2, "{:%m/%d/%y}".format),
    "chinese dates": respelt(2, lambda day: f"{day.year}年{day.month}月{day.day}日"),
}
TEXT = as_csv(CLEAN)
DECLARED = "@relation r\n@attribute job {fixed,temp}\n@attribute pay real\n"
DECLARED += "@attribute since date yyyy-MM-dd\n@attribute loan {defer,grant,refuse,review}\n@data\n"
FILES = {
    "marked.csv": "\ufeff" + TEXT,
    "semicolons.csv": as_csv(LAYOUTS["decimal commas"], delimiter=";"),
    "stated.csv": "sep=:\n" + as_csv(CLEAN, delimiter=":"),
    "bars.txt": as_csv(CLEAN, delimiter="|"),
    "tabs.tsv": as_csv(CLEAN, delimiter="\t"),
    "packed.csv.gz": gzip.compress(TEXT.encode()),
    "rows.jsonl": "\n".join(
        json.dumps(dict(zip(HEADER, r, strict=True)), default=str) for r in ROWS
    ),
    "rows.parquet": pd.DataFrame(ROWS, columns=HEADER).to_parquet(),
    "rows.arff": DECLARED + as_csv(ROWS),
}


@pytest.mark.filterwarnings("ignore::gaintree.Notice")
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_clean_tree_and_answers(clean, table, layout):
    path = table(LAYOUTS[layout])
    assert summary(gaintree.fit(path)) == summary(clean)
    if layout not in ("day first", "month first"):  # a frame has no date order to pass on
        assert clean.predict(path).tolist() == [row[-1] for row in ROWS]


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_clean_tree(clean, saved, name):
    assert summary(gaintree.fit(saved(FILES[name], name))) == summary(clean)


def test_a_c45_pair_gives_the_clean_tree(clean, saved):
    saved(
        "grant, refuse, review, defer.\njob: fixed, temp.\npay: continuous.\nsince: date.\n",
        "a.names",
    )
    tree = gaintree.fit(saved(as_csv(ROWS), "a.data"))
    assert summary(tree) == summary(clean)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (ROWS, "--no-header"),
        ([HEADER], "no rows"),
        ([["job", "job", "since", "loan"], *ROWS], "both named 'job'"),
        (respelt(2, lambda day: f"0{day.month}/02/2026"), "'since' .* --date-order"),
    ],
)
def test_a_doubtful_table_gets_a_message_that_names_the_cause(table, rows, cause):
    with pytest.raises(DataError, match=cause):
        gaintree.fit(table(rows))


def test_a_title_is_not_a_row_of_a_table_without_a_header(table):
    expected = gaintree.fit(table(ROWS), header=False).to_dict()
    path = table([["Loans", "", "", ""], *ROWS])
    with pytest.warns(Notice, match="1 row above"):
        assert gaintree.fit(path, header=False).to_dict() == expected


def test_a_sparse_last_row_is_not_taken_for_a_note(table):
    assert len(gaintree.read_table(table([*CLEAN, [], ["temp", "", "", ""]]))) == len(ROWS) + 1


def test_a_file_cut_off_after_a_first_cell_is_refused(saved):
    with pytest.raises(DataError, match=r"Row 22 .* 1 cell"):
        gaintree.fit(saved(TEXT + "temp"))


def test_an_empty_row_gets_no_answer_but_a_notice(clean, table):
    with pytest.warns(Notice, match="1 row without data"):
        assert len(clean.predict(table([HEADER, ROWS[0], [""] * 4, ROWS[1]]))) == 2


COLUMNS = {
    "booleans": [True, False, None],
    "integer categories": pd.Categorical([1, 2, 3]),
    "levels": pd.Categorical(["S", "M", "L"], ["S", "M", "L"], ordered=True),
    "outer spaces": ["a", " a", "b "],
    "markers": ["NA", "?", "x"],
    "empty text": ["", "x"],
    "numbers and text": [1, 2.5, "3+"],
    "dates": pd.to_datetime(["2026-01-01", "2026-02-03"]),
    "date categories": pd.Categorical(pd.to_datetime(["2026-01-01 00:00", "2026-02-03 09:30"])),
    "instants": pd.to_datetime(["2026-01-01 10:00+08:00", "2026-01-01 11:00+08:00"]),
    "times": [time(1), time(2)],
    "days": pd.to_timedelta(["1D", "3D"]),
    "durations": pd.to_timedelta(["-2h", "-1h", "0h", "30h", "30h 500ms"]),
}


@pytest.mark.parametrize("name", COLUMNS)
def test_a_file_of_a_frames_rows_gets_the_frames_answers(tmp_path, name):
    values = pd.Series(COLUMNS[name]).repeat(6)
    frame = values.rename_axis("y").to_frame("x").reset_index()
    tree = gaintree.fit(frame, "y")
    assert tree.n_leaves > 1
    expected = tree.predict_proba(frame)
    frame.to_csv(tmp_path / "rows.csv", index=False)
    np.testing.assert_array_equal(tree.predict_proba(tmp_path / "rows.csv"), expected)
    if name != "numbers and text":  # which Parquet cannot hold
        frame.to_parquet(tmp_path / "rows.parquet")
        np.testing.assert_array_equal(tree.predict_proba(tmp_path / "rows.parquet"), expected)
