import csv
import errno
import io
import os
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

import gaintree
from gaintree.errors import DataError, GaintreeError
from gaintree.files.write import write_batches

FRAME = pl.DataFrame({"name": ["a,b", 'c"\nd', None, "路"], "p": [0.1 + 0.2, -1.0, 2e-9, None]})
READERS = {
    "out.csv": pl.read_csv,
    "out.csv.gz": pl.read_csv,
    "out.TSV": lambda path: pl.read_csv(path, separator="\t"),
    "out.jsonl": pl.read_ndjson,
    "out.parquet": pl.read_parquet,
}


@pytest.mark.parametrize("name", READERS)
def test_batches_make_one_table(tmp_path, name):
    write_batches(iter([FRAME] * 12 + [FRAME.reverse()]), tmp_path / name, [])
    assert READERS[name](tmp_path / name).equals(pl.concat([FRAME] * 12 + [FRAME.reverse()]))
    assert [path.name for path in tmp_path.iterdir()] == [name]


@pytest.mark.parametrize("dtype", [pl.String, pl.Categorical])
def test_formulas_stay_text_and_numbers_stay_numbers(capsys, dtype):
    formulas = ["=1+1", "@SUM(A1)", "+A1", "-2+3", " =A1", "\tx"]
    harmless = ["+", "-", "-5", "+1.5e-3", "-1,250.5", "-5%", "a=b"]
    write_batches([pl.DataFrame({"=x": pl.Series(formulas + harmless, dtype=dtype)})], None, [])
    cells = [cell for (cell,) in csv.reader(io.StringIO(capsys.readouterr().out))]
    assert cells == ["'=x", *("'" + text for text in formulas), *harmless]


@pytest.mark.parametrize("name", READERS)
def test_a_failure_leaves_the_old_file(saved, tmp_path, name):
    def frames():
        yield FRAME
        raise DataError("row 5 is broken")

    path = saved("old", name)
    with pytest.raises(DataError, match="row 5"):
        write_batches(frames(), path, [])
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("name", READERS)
def test_a_full_disk_gets_one_message(tmp_path, monkeypatch, name):
    def fail(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(GaintreeError, match=r"Cannot write .*No space left"):
        write_batches([FRAME], tmp_path / name, [])
    assert not list(tmp_path.iterdir())


def test_an_input_is_never_overwritten(saved):
    path = saved("old")
    with pytest.raises(GaintreeError, match="is an input"):
        write_batches([FRAME], path, [path])


def test_an_unknown_format_is_refused(tmp_path):
    with pytest.raises(GaintreeError, match=r"\.csv, \.tsv, \.parquet or \.jsonl"):
        write_batches([FRAME], tmp_path / "out.xlsx", [])


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_full_standard_output_gets_one_message(saved, tmp_path):
    data = saved("x,y\n" + "a,p\nb,q\n" * 3)
    gaintree.fit(data).save(tmp_path / "model.json")
    command = [Path(sys.executable).with_name("gaintree"), "predict", tmp_path / "model.json", data]
    buffered = os.environ | {"PYTHONUNBUFFERED": ""}
    with Path("/dev/full").open("wb") as full:
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True, env=buffered)
    assert done.returncode == 1
    assert len(done.stderr.splitlines()) == 1
    assert "No space left" in done.stderr
