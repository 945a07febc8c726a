import gzip
import sys
from datetime import date

import polars as pl
import pyreadstat
import pytest

import gaintree

WRITERS = {".sav": pyreadstat.write_sav, ".dta": pyreadstat.write_dta}


@pytest.fixture(params=WRITERS)
def survey(request, tmp_path):
    """Return a function that saves columns with value labels, for SPSS or for Stata."""

    def save(columns, **labels):
        path = tmp_path / f"survey{request.param}"
        WRITERS[request.param](pl.DataFrame(columns), path, variable_value_labels=labels)
        return path

    return save


def test_columns_keep_their_types_and_labels_become_categories(survey, saved):
    columns = {
        "x": [1.5, None],
        "day": [date(2026, 1, 31), None],
        "job": ["护士", ""],
        "sex": [1, 3],
    }
    path = survey(columns, sex={1: "male", 2: "female"})
    rows = [(1.5, date(2026, 1, 31), "护士", "male"), (None, None, None, "3")]
    assert gaintree.read_table(path).rows() == rows
    packed = saved(gzip.compress(path.read_bytes()), f"{path.name}.gz")
    assert gaintree.read_table(packed).rows() == rows


@pytest.mark.parametrize(("numeric", "row"), [((), {"soil": "sand"}), ("soil", {"soil": 2})])
def test_a_file_is_scored_by_labels_or_codes_as_in_training(survey, numeric, row):
    labels = {"soil": {1: "clay", 2: "sand"}, "crop": {0: "wilt", 1: "grow"}}
    path = survey({"soil": [1, 2] * 4, "crop": [0, 1] * 4}, **labels)
    tree = gaintree.fit(path, numeric=numeric)
    assert tree.predict(path).tolist() == ["wilt", "grow"] * 4
    assert tree.predict(row) == ["grow"]
    assert tree.evaluate(path).accuracy == 1


def test_a_measurement_with_a_label_stays_numeric(survey):
    path = survey({"age": [*range(20, 40), 99]}, age={99: "refused"})
    with pytest.warns(gaintree.Notice, match="'99' in row 21.*--missing"):
        assert gaintree.read_table(path)["age"].to_list() == [*range(20, 40), 99]
    assert gaintree.read_table(path, missing="99")["age"].to_list() == [*range(20, 40), None]


def test_a_sas_transport_file_is_read(tmp_path):
    frame = pl.DataFrame({"rain": [11.5, 7.0], "crop": ["wilt", "grow"]})
    pyreadstat.write_xport(frame, tmp_path / "t.xpt")
    assert gaintree.read_table(tmp_path / "t.xpt").equals(frame)


@pytest.mark.parametrize("suffix", [".sav", ".por", ".dta", ".sas7bdat", ".xpt"])
def test_a_damaged_file_is_refused(read, suffix):
    with pytest.raises(gaintree.DataError, match="copied in full"):
        read("a,b\n1,2\n", f"t{suffix}")


def test_the_extra_is_named_when_it_is_absent(survey, monkeypatch):
    path = survey({"x": [1]})
    monkeypatch.setitem(sys.modules, "pyreadstat", None)
    with pytest.raises(gaintree.DataError, match=r"gaintree\[readstat\]"):
        gaintree.read_table(path)
