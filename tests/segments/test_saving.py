"""The files that a segment table is saved as."""

import html
import re
import zipfile
from dataclasses import replace

import duckdb
import polars as pl
import pytest
from numpy.testing import assert_allclose

import gaintree
from tests.cli.test_commands import run


def sheet(path, name, header_row=2):
    return pl.read_excel(path, sheet_name=name, read_options={"header_row": header_row})


@pytest.fixture
def tree(examples):
    options = {"algorithm": "compact", "max_leaves": 5, "monotone": {"utilisation": 1}}
    model = gaintree.fit(examples / "accounts.csv", ignore=["account_id"], **options).model
    return gaintree.Tree(replace(model, edits=("Pruned node 9.",)))


def test_the_workbook_holds_the_figures_as_numbers(tree, examples, tmp_path):
    segments = tree.segments(examples / "accounts-next.csv")
    segments.save(path := tmp_path / "pack.xlsx")
    frame, saved = segments.to_frame(), sheet(path, "Segments")
    assert saved["Rule"].to_list() == frame["rule"].to_list()
    assert_allclose(saved.drop("Rule"), frame[:, :10].drop("rule"))
    compared = sheet(path, "New rows")["New rows", "New share", "PSI", "New rate"]
    assert_allclose(compared, frame["new_rows", "new_share", "psi", "new_rate"])
    settings = dict(sheet(path, "Settings").rows())
    assert (settings["monotone"], settings["edit 1"]) == (
        "never falls as utilisation rises",
        "Pruned node 9.",
    )
    assert (
        "\n".join(sheet(path, "SQL", 0).to_series().drop_nulls()) == tree.to_sql(node=True).strip()
    )
    parts = set(zipfile.ZipFile(path).namelist())
    assert {"xl/charts/chart1.xml", "xl/charts/chart2.xml", "xl/media/image1.png"} <= parts


def test_the_page_is_whole_and_its_query_gives_its_segments(tree, examples):
    data = pl.read_csv(examples / "accounts-next.csv")
    segments = tree.segments(data)
    page = segments.to_html()
    assert page.count("<svg") == 3
    assert "Pruned node 9." in page
    assert not re.search("<script|src=|href=", page)
    query = (
        html.unescape(
            re.search("<pre>(.*)</pre>", page.replace("<span>", "").replace("</span>", ""), re.S)[1]
        )
        .strip()
        .rstrip(";")
    )
    counts = duckdb.sql(f"SELECT node, count(*) FROM ({query}) GROUP BY node").fetchall()
    assert dict(counts) == dict(segments.to_frame()["node", "new_rows"].rows())


@pytest.mark.parametrize(
    ("name", "value"),
    [("=1+1", "@SUM(A1)"), ("{=1", "2}"), ("<r><b>", "</b></r>"), ("http://x", "a|b")],
)
def test_the_users_text_stays_text(name, value, tmp_path):
    table = {name: [value, "plain"] * 20, f"{name}!": [value, "other"] * 20}
    segments = gaintree.fit(table, event=value).segments(table)
    rule = f"{name} = {value}"
    for suffix in ("csv", "xlsx", "html", "md"):
        segments.save(tmp_path / f"pack.{suffix}")
    assert pl.read_csv(tmp_path / "pack.csv")["rule"][0] == (f"'{rule}" if name[0] == "=" else rule)
    assert sheet(tmp_path / "pack.xlsx", "Segments")["Rule"][0] == rule
    book = zipfile.ZipFile(tmp_path / "pack.xlsx")
    for part in (part for part in book.namelist() if "worksheets/sheet" in part):
        assert not re.search(rb"<f[ >]|<hyperlink", book.read(part))
    for page in (segments.to_html(), segments._repr_html_()):
        assert html.escape(rule) in page
        assert "<b>" not in page
    assert not re.search(r"<b>|a\|b", segments.to_markdown())


def test_the_command_prints_saves_and_spares_its_inputs(tree, examples, tmp_path):
    tree.save(model := tmp_path / "tree.json")
    (later := tmp_path / "later.csv").write_bytes((examples / "accounts-next.csv").read_bytes())
    assert run("segments", model).stdout == f"{tree.segments()}\n"
    assert run("segments", model, later).stdout == f"{tree.segments(later)}\n"
    flags = "--event", "paid", "--dialect", "mysql", "--table", "book"
    assert run("segments", model, *flags, "-o", page := tmp_path / "pack.html").exit_code == 0
    assert all(text in page.read_text() for text in ("status = paid", "SQL for mysql", "book"))
    assert "for the SQL in a pack" in run("segments", model, *flags).stderr
    assert "is an input" in run("segments", model, later, "-o", later).stderr
    with pytest.raises(gaintree.GaintreeError, match="is an input"):
        tree.segments(later).save(later)
