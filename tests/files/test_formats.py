import gzip
import io
import json
import random
import re
import subprocess
import sys
from datetime import date, datetime, time

import polars as pl
import pytest

from gaintree.data.declared import declared_order
from gaintree.errors import DataError, GaintreeError, Notice, OptionError
from gaintree.files.options import ReadOptions
from gaintree.files.read import read_table

CSV = "路况,n\n拥堵,1\n畅通,2\n"
TABLE = {"路况": ["拥堵", "畅通"], "n": [1, 2]}
ARFF = "@relation r\n@attribute 路况 string\n@attribute n real\n@data\n拥堵,1\n畅通,2\n"


def as_parquet(table):
    buffer = io.BytesIO()
    pl.DataFrame(table).write_parquet(buffer)
    return buffer.getvalue()


CONTENTS = {
    "csv": CSV.encode(),
    "arff": ARFF.encode(),
    "jsonl": pl.DataFrame(TABLE).write_ndjson().encode(),
    "json": json.dumps(pl.DataFrame(TABLE).to_dicts(), indent=1).encode(),
    "parquet": as_parquet(TABLE),
}


@pytest.mark.parametrize("suffix", CONTENTS)
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_every_format_reads_from_a_file_or_standard_input(read, monkeypatch, suffix, pack):
    content = pack(CONTENTS[suffix])
    assert read(content, f"a [1]*.{suffix}") == TABLE
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    assert read_table("-").to_dict(as_series=False) == TABLE
    assert not sys.stdin.closed


@pytest.mark.parametrize("encoding", ["gb18030", "utf-16"])
def test_another_encoding_must_be_named(read, encoding):
    with pytest.raises(DataError, match=r"--encoding.*gb18030.*cp1252"):
        read(CSV.encode(encoding))
    assert read(CSV.encode(encoding), encoding=encoding) == TABLE


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        (b"", "t.csv", "is empty"),
        (b" \n\n", "t.csv", "is empty"),
        (b"", "t.xlsx", "is empty"),
        (b",,\n,,\n", "t.csv", "no table"),
        (b"a,b\n", "t.csv", "no rows"),
        (b"\0\1\2" * 50, "t.csv", "binary"),
        (b"<html><table>", "t.xls", "web page"),
        (b"PK\3\4junk", "t.xlsx", "cannot be opened as a workbook"),
        (b"a,b\n1,2\n", "t.parquet", "not a .parquet file"),
        (CONTENTS["parquet"][:-9], "t.parquet", "cannot be read as Parquet"),
        (gzip.compress(b"a,b\n1,2\n")[:-9], "t.csv.gz", "incomplete gzip"),
        (b'{"a": 1}\n{"a": }\n', "t.jsonl", "Line 2 .* not valid JSON"),
        (b"[1, 2]", "t.json", "not a JSON object"),
        (b"@relation r\n@attribute a real\n", "t.arff", "no @data"),
        (b"@attribute a relational\n@data\n", "t.arff", "Line 1 .* not an ARFF declaration"),
        (b"@attribute a {x}\n@data\ny\n", "t.arff", "'y' in row 3.* declared"),
        (b"@attribute a {x}\n@data\nx\nx,x\n", "t.arff", "Line 4 .* 2 values"),
        (b"a,b\n" + b"x" * 1_000_001 + b",1\n", "t.csv", "1,000,000 bytes"),
        (b"a,b\n" + b"x,1\n" * 99 + b"x" * 1_000_001 + b",1\n", "t.csv", "Row 101.* 1,000,000"),
        (b"a," * 100_001 + b"\n", "t.csv", "at most 100,000"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unusable_file_gets_a_message(read, content, name, message):
    with pytest.raises(DataError, match=message):
        read(content, name)


def test_a_wrong_path_gets_a_message(saved, tmp_path):
    saved(CSV, "loans.csv")
    with pytest.raises(DataError, match="is a folder"):
        read_table(tmp_path)
    with pytest.raises(DataError, match=r"Did you mean 'loans\.csv'"):
        read_table(tmp_path / "lons.csv")


@pytest.mark.filterwarnings("ignore::gaintree.errors.Notice")
@pytest.mark.parametrize("suffix", ["csv", "arff", "jsonl"])
def test_a_damaged_file_never_gives_a_traceback(read, suffix):
    rng = random.Random(suffix)
    for _ in range(100):
        text = list(CONTENTS[suffix].decode())
        for _ in range(rng.randint(1, 5)):
            at = rng.randrange(len(text))
            text[at : at + rng.randint(0, 2)] = rng.choices("\"',;\n\t {}?%\\0.:/", k=2)
        try:
            read("".join(text), f"t.{suffix}")
        except GaintreeError:
            continue


def test_a_workbook_keeps_every_digit_and_type(workbook):
    rows = [
        ["x", "ok", "day", "stamp", "clock", "zip"],
        [1e-12, True, date(2026, 1, 31), datetime(2026, 1, 31, 9, 5), time(9, 5), "007"],
        [1.125, False, "2026/2/3", datetime(2026, 2, 3), time(0, 0), 12],
    ]
    assert read_table(workbook(data=rows), decimal="comma").rows() == [
        (1e-12, True, date(2026, 1, 31), datetime(2026, 1, 31, 9, 5), time(9, 5), "007"),
        (1.125, False, date(2026, 2, 3), datetime(2026, 2, 3), time(0, 0), "12"),
    ]


def test_only_text_in_a_workbook_can_have_a_thousands_point(workbook):
    rows = [["number", "text"], [1.125, "1.125"], [2.375, "2,5"]]
    assert read_table(workbook(data=rows)).rows() == [(1.125, 1125), (2.375, 2.5)]


def test_a_sheet_is_searched_for_its_table_and_its_errors_are_counted(workbook):
    table = [["a", "b"], [1, "x"], [], ["#DIV/0!", "y"], [3, "x"], ["Total", 4]]
    rows = [[], [None, "Report"], *([None, *row] for row in table)]
    with pytest.warns(Notice) as notices:
        frame = read_table(workbook(notes=[["Read me"]], data=rows))
    assert frame.to_dict(as_series=False) == {"a": [1, None, 3], "b": ["x", "y", "x"]}
    assert len(notices) == 3
    assert "'#DIV/0!' in row 6" in str(notices[-1].message)


def test_a_sheet_is_chosen_by_name_or_number(workbook):
    path = workbook(May=[["a", "b"], [1, 2]], June=[["a", "b"], [3, 4]])
    with pytest.warns(Notice, match="--sheet for another: 'June'"):
        assert read_table(path).row(0) == (1, 2)
    assert read_table(path, sheet="june").row(0) == read_table(path, sheet=2).row(0) == (3, 4)
    with pytest.raises(DataError, match="Did you mean 'June'"):
        read_table(path, sheet="Jun")


def test_parquet_is_kept_as_it_is_stored(read):
    table = {"code": ["NA", " 1"], "x": [1.0, None], "__index_level_0__": [5, 9]}
    assert read(as_parquet(table), "t.parquet") == {"code": ["NA", " 1"], "x": [1.0, None]}


def test_json_keys_may_come_late_and_in_any_order(read, small_blocks):
    lines = ['{"a": 1, "b": true}'] * 5000 + ['{"c": "007", "a": 9007199254740993}']
    table = read("\n".join(lines), "t.jsonl")
    assert [values[-1] for values in table.values()] == [2**53 + 1, None, "007"]
    assert [values[0] for values in table.values()] == [1, True, None]


def test_arff_follows_its_declarations(saved):
    text = """% a comment
        @RELATION r
        @ATTRIBUTE 'the legs' INTEGER [0,9]
        @attribute grade {2, 1, '?', 'a, b', 'it\\'s'}  % another
        @attribute day date "dd/MM/yyyy"
        @data
        04, '?', 03/02/2026
        ?, 'a, b', ?  % why
        % and here

        {1 'it\\'s', 2 ?}
        2,1,?
    """
    frame = read_table(saved(text, "t.arff"))
    assert frame.rows() == [
        (4, "?", date(2026, 2, 3)),
        (None, "a, b", None),
        (0, "it's", None),
        (2, "1", None),
    ]
    assert declared_order(frame["grade"].dtype) == ["2", "1", "?", "a, b", "it's"]


@pytest.mark.parametrize("given", ["golf.data", "golf.names"])
def test_a_c45_pair_is_read_by_either_name(saved, tmp_path, given):
    names = "Play, Don't Play. | classes\n\nid: ignore.\nheat: continuous.\n"
    saved(names + "wind: [ordered] low,\n high.\nsky: sun, a\\, b.\n", "golf.names")
    saved("| first\n1, 85.5, high, sun, Don't Play.\n2, ?, low, a\\, b, Play\n", "golf.data")
    frame = read_table(tmp_path / given)
    assert frame.columns == ["heat", "wind", "sky", "class"]
    assert frame.rows() == [(85.5, "high", "sun", "Don't Play"), (None, "low", "a, b", "Play")]
    assert frame["wind"].dtype == pl.Enum(["low", "high"])


def test_a_c5_target_comes_last(saved, read):
    saved("ok.\nok: y, n.\nage: continuous.\n", "t.names")
    assert list(read("y,41\nn,35\n", "t.data").items()) == [("age", [41, 35]), ("ok", ["y", "n"])]


def test_a_names_file_of_prose_is_passed_over(saved, read):
    saved("1. Title: Plants\n\n2. Sources: several, all old.\n", "t.names")
    assert read("1,a\n", "t.data", header=False) == {"column_1": [1], "column_2": ["a"]}


@pytest.mark.parametrize(
    "options",
    [{"encoding": "klingon"}, {"separator": ";;"}, {"decimal": ";"}, {"skip_rows": -1}],
    ids=str,
)
def test_a_senseless_option_is_refused(options):
    with pytest.raises(OptionError, match=next(iter(options))):
        ReadOptions(**options)


def test_reading_needs_neither_pandas_nor_pyarrow(saved, workbook, tmp_path):
    script = """
import sys
sys.modules["pandas"] = sys.modules["pyarrow"] = None
import gaintree.files.options
assert "polars" not in sys.modules and "numpy" not in sys.modules
from gaintree.files.read import read_table
from gaintree.files.write import write_batches
write_batches([read_table(sys.argv[1]), read_table(sys.argv[2])], sys.argv[3], [])
assert read_table(sys.argv[3]).height == 3
"""
    paths = saved(CSV), workbook(data=[list(TABLE), ["a", 3]]), tmp_path / "out.parquet"
    subprocess.run([sys.executable, "-c", script, *paths], check=True)


def test_public_csv_files_need_no_options(shared):
    shapes = {
        "titanic": (891, 12),
        "penguins": (344, 8),
        "telco-churn": (7043, 21),
        "bank-additional": (4119, 21),
        "watermelon-2.0": (17, 8),
        "watermelon-3.0": (17, 10),
    }
    tables = {name: read_table(shared / "data" / "csv" / f"{name}.csv") for name in shapes}
    assert {name: table.shape for name, table in tables.items()} == shapes
    charges = tables["telco-churn"]["TotalCharges"]
    assert (charges.dtype, charges.null_count()) == (pl.Float64, 11)
    assert set(tables["telco-churn"]["Churn"]) == {"Yes", "No"}
    assert tables["titanic"]["Ticket"].dtype == pl.String
    assert tables["watermelon-3.0"].columns[0] == "编号"


def test_public_arff_files_have_their_listed_sizes(shared):
    listing = (shared / "data" / "README.md").read_text("utf-8")
    sizes = re.findall(r"\| ([\w-]+) \| ([\d,]+) x (\d+) \| [RW] \|", listing)
    assert len(sizes) > 30
    for name, rows, columns in sizes:
        frame = read_table(shared / "data" / "uci" / f"{name}.arff")
        assert frame.shape == (int(rows.replace(",", "")), int(columns)), name
