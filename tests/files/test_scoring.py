"""A table to score is read as the training one was, or the user is told how it differs."""

from datetime import date

import numpy as np
import pytest

import gaintree
from gaintree import DataError, Notice


@pytest.fixture
def column(tmp_path):
    def write(*cells):
        path = tmp_path / "scored.csv"
        path.write_text("x,other\n" + "".join(f"{cell},1\n" for cell in cells))
        return path

    return write


@pytest.fixture
def split(tmp_path):
    def fit(low, high, **options):
        path = tmp_path / "training.csv"
        path.write_text("x,y\n" + f"{low},low\n" * 9 + f"{high},high\n" * 6)
        return gaintree.fit(path, **options)

    return fit


def test_a_marker_is_missing_without_the_flag(split, column):
    tree = split(20, 80, missing="-9999")
    for data in (column("-9999.0"), {"x": -9999}, np.array([[-9999.0]])):
        assert tree.predict_proba(data).tolist() == [pytest.approx([0.4, 0.6])]


def test_percent_signs_that_training_lacked_are_refused(split, column):
    with pytest.raises(DataError, match=r"'x' had no percent signs .* '80%' in row 3"):
        split(20, 80).predict(column(20, "80%"))
    assert split(0.2, 0.8).predict(column("20%", "80%")).tolist() == ["low", "high"]


def test_percentages_need_their_signs_or_to_be_fractions(split, column):
    tree = split("20%", "80%")
    for data in (column(20, 80), {"x": 80}, np.array([[20.0], [80.0]])):
        with pytest.raises(DataError, match=r"'x' held percentages .* fraction 0\.8"):
            tree.predict(data)
    for data in (column("20%", "900%"), {"x": [0.2, 0.8]}, {"x": ["20%", "80%"]}):
        assert tree.predict(data).tolist() == ["low", "high"]
    assert "80% is 0.8" in tree.to_sql()
    assert "80% is 0.8" in tree.to_python()
    assert b"80% is 0.8" in tree.to_onnx()


@pytest.mark.filterwarnings("ignore:Two-digit years")
@pytest.mark.parametrize(
    "years",
    [(1955, 1968, 1970), (1970, 2021, 2024), (1931, 1950, 1965, 1975, 1990, 2005), (2024, 2054)],
)
def test_two_digit_years_stay_in_order(column, years):
    table = gaintree.read_table(column(*(f"25/02/{year % 100:02}" for year in years)))
    assert table["x"].to_list() == [date(year, 2, 25) for year in years]


def test_two_digit_years_are_read_alike_at_prediction(split, column):
    with pytest.warns(Notice, match="within one century"):
        tree = split("25/02/55", "14/04/70")
    assert tree.predict(column("25/02/40")).tolist() == ["low"]
    assert tree.predict(column("25/02/05")).tolist() == ["high"]
    assert split("25/02/1935", "14/04/1960").predict(column("25/02/30")).tolist() == ["low"]


def test_a_column_that_has_become_empty_is_counted(split, column):
    tree = split(20, 80)
    for data in (column("", "", ""), {"x": [None] * 3}, np.full((3, 1), np.nan)):
        with pytest.warns(Notice, match="'x' had no missing values .* 3 of 3 rows"):
            tree.predict(data)
    assert tree.predict({"x": None}).tolist() == ["low"]
    assert tree.predict({"x": [None, 80]}).tolist() == ["low", "high"]


@pytest.mark.parametrize("rows", [",\n20,1\n80,1\n", "20,1\n,\n80,1\n", "20,1\n80,1\n,\n\n"])
def test_an_empty_row_is_counted_wherever_it_is(split, tmp_path, rows):
    (tmp_path / "rows.csv").write_text("x,other\n" + rows)
    with pytest.warns(Notice, match="nothing for 1 row"):
        assert split(20, 80).predict(tmp_path / "rows.csv").tolist() == ["low", "high"]
