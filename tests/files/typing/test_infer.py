from datetime import UTC, date, datetime, time

import pytest

from gaintree.errors import DataError, Notice
from gaintree.files.options import ReadOptions
from gaintree.files.read import read_cells


def exactly(values):
    return [(type(value), value) for value in values]


JAN_31, FEB_3 = date(2026, 1, 31), date(2026, 2, 3)
EXAMPLES = [
    (["1", "-2", "+3", "", "NA"], [1, -2, 3, None, None]),
    (["1.0", "2.0"], [1, 2]),
    (["2e-9", ".5", "0.30000000000000004", "NaN"], [2e-9, 0.5, 0.30000000000000004, None]),
    (["9007199254740993", " 9007199254740995 "], [2**53 + 1, 2**53 + 3]),
    (["12345678901234567890123", "1"], ["12345678901234567890123", "1"]),
    (["00731", "02134", "90210"], ["00731", "02134", "90210"]),
    (["1,250.5", "1,250", "1,23,456"], [1250.5, 1250.0, 123456.0]),
    (["1.250,5", "1.250", "0,250", "1,5E+03"], [1250.5, 1250.0, 0.25, 1500.0]),
    (["1 250,5", "2\xa0000", "3'000"], [1250.5, 2000.0, 3000.0]),
    (["1,250,000", "1,250"], [1250000, 1250]),
    (["1.125", "2.500"], [1.125, 2.5]),
    (["12%", "0.7 %", "-5%"], [0.12, 0.007, -0.05]),
    (["$5.50", "-$4", "$-3", "($1,200.00)", "7"], [5.5, -4.0, -3.0, -1200.0, 7.0]),
    (["5,50 €", "12 €"], [5.5, 12.0]),
    (["１２．５", "−3"], [12.5, -3.0]),
    (["$5", "€5", "£5", "¥5"], ["$5", "€5", "£5", "¥5"]),
    (["0", "1", "2", "3+", "3+", "1"], ["0", "1", "2", "3+", "3+", "1"]),
    (["10²", "$5-$9", "1.2.10"], ["10²", "$5-$9", "1.2.10"]),
    (["2010-11", "2011-12", "2012-13"], ["2010-11", "2011-12", "2012-13"]),
    (["TRUE", "false", "True", "?"], [True, False, True, None]),
    (["Yes", "No"], ["Yes", "No"]),
    (["NA", "EU", "AS"], ["NA", "EU", "AS"]),
    (["NA", "EMEA", "APAC"], ["NA", "EMEA", "APAC"]),
    (["male", "female", "NA"], ["male", "female", None]),
    (["None", "Basic", "-"], ["None", "Basic", "-"]),
    (["sweet", " sweet", "sweet\u3000"], ["sweet"] * 3),
    (["caf\xe9", "cafe\u0301"], ["caf\xe9"] * 2),
    (["a", "A", "b", "a", "A"], ["a", "A", "b", "a", "A"]),
    (["AaBb", "AABB", "aabb"], ["AaBb", "AABB", "aabb"]),
    (["", "NA"], [None, None]),
    (["2026-01-31", "2026-02-03", ""], [JAN_31, FEB_3, None]),
    (["31/01/2026", "03/02/26"], [JAN_31, FEB_3]),
    (["1/31/2026", "2/3/2026"], [JAN_31, FEB_3]),
    (["2026年1月31日", "２０２６／２／３"], [JAN_31, FEB_3]),
    (["31-JAN-26", "Tuesday, February 3rd, 2026"], [JAN_31, FEB_3]),
    (["2026-01-31 00:00:00"], [JAN_31]),
    (["2026-01-31T09:05:00.25"], [datetime(2026, 1, 31, 9, 5, 0, 250000)]),
    (["1/31/2026 12:05 AM", "2026-02-03"], [datetime(2026, 1, 31, 0, 5), datetime(2026, 2, 3)]),
    (["2026年1月31日 下午3:05"], [datetime(2026, 1, 31, 15, 5)]),
    (
        ["2026-01-31T09:00:00Z", "2026-01-31 09:00-05:30"],
        [datetime(2026, 1, 31, 9, tzinfo=UTC), datetime(2026, 1, 31, 14, 30, tzinfo=UTC)],
    ),
    (["9:05", "1:30:15 pm"], [time(9, 5), time(13, 30, 15)]),
]


@pytest.mark.parametrize(("cells", "values"), EXAMPLES, ids=[" ".join(c) for c, _ in EXAMPLES])
@pytest.mark.filterwarnings("ignore:Digits with leading zeros:gaintree.Notice")
def test_cells_get_their_values(typed, cells, values):
    assert exactly(typed(cells)) == exactly(values)


@pytest.mark.parametrize("dirt", ["#DIV/0!", "about 7", "-"])
@pytest.mark.parametrize("n_rows", [3, 50_000])
def test_one_dirty_cell_is_missing_and_counted(typed, dirt, n_rows):
    with pytest.warns(Notice, match=rf"1 cell of 'x' \('{dirt}' in row {n_rows + 2:,}\)"):
        assert typed([*range(n_rows), dirt]).to_list() == [*range(n_rows), None]


@pytest.mark.parametrize(("late", "value"), [("1.5", 1.5), (" ", None), ("1,5", 1.5)])
def test_a_late_cell_keeps_a_column_numeric(typed, late, value):
    assert typed([*range(50_000), late]).to_list() == [*range(50_000), value]


def test_missing_replaces_the_markers(typed):
    assert typed(["NA", "red", "none", ""], missing="none").to_list() == ["NA", "red", None, None]
    assert typed(["1.5", "-999", "-999.0"], missing=[-999]).to_list() == [1.5, None, None]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1.10", "1.1"], ["1.10", "1.1"]),
        (["03/02/2026"], ["03/02/2026"]),
        (["1", "2", "other"], ["1", "2", "other"]),
        (["3", "7.0", "NA"], [3, 7, None]),
        (["true", "FALSE"], [True, False]),
    ],
)
def test_a_categorical_column_is_not_reinterpreted(typed, cells, values):
    assert exactly(typed(cells, categorical="x")) == exactly(values)


def test_a_misspelt_categorical_column_gets_a_suggestion(read):
    with pytest.raises(DataError, match="Did you mean 'grade'"):
        read("grade\n1\n", categorical=["grdae"])


def test_an_unwanted_column_stays_text_and_raises_nothing(saved):
    path = saved("day;rate;start\n03/04/2026;1,5;1/31/2026\n")
    frame, readings, _ = read_cells(path, ReadOptions()).typed(["rate", "start"])
    assert frame.row(0) == ("03/04/2026", 1.5, JAN_31)
    spellings = {name: reading.spelling for name, reading in readings.items()}
    assert spellings == {"rate": "decimal-comma", "start": "month-first"}


@pytest.fixture
def labels(saved):
    """Return a function that reads cells as the target."""

    def read_column(cells, **options):
        path = saved("n\ty\n" + "".join(f"{n}\t{cell}\n" for n, cell in enumerate(cells)))
        return (
            read_cells(path, ReadOptions(**options)).typed(["y"], target="y").frame["y"].to_list()
        )

    return read_column


@pytest.mark.parametrize(
    "cells",
    [
        ["10%", "20%"],
        ["$5", "$10"],
        ["1 year", "2 years", "6 months"],
        ["01", "1"],
        ["1.1", "1.10"],
        ["1", "2"] * 100 + ["other"],
        ["1", "2", "None", "-", "unknown"],
        ["Jan 2026", "Feb 2026"],
        ["03/04/2026", "04/04/2026"],
    ],
)
def test_labels_stay_as_written(labels, cells):
    assert labels(cells) == cells


def test_plain_numbers_are_labels_of_their_own_type(labels):
    assert exactly(labels(["3", "7.0", ""])) == exactly([3, 7, None])
    assert exactly(labels(["0.5", "1", ""])) == exactly([0.5, 1.0, None])


def test_a_target_of_measurements_stays_numeric(labels):
    assert labels([f"${n}.50" for n in range(50)]) == [n + 0.5 for n in range(50)]


def test_a_label_that_is_a_missing_marker_is_named_and_can_be_kept(labels):
    with pytest.warns(Notice, match="'N/A' in row 3.*--missing"):
        assert labels(["pass", "N/A", ""]) == ["pass", None, None]
    assert labels(["pass", "N/A", ""], missing="") == ["pass", "N/A", None]
