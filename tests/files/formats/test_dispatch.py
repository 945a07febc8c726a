import gzip
import io
import json
import random
import sys

import polars as pl
import pytest

from gaintree.errors import DataError, GaintreeError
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
