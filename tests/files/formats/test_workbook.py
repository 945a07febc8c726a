from datetime import date, datetime, time, timedelta

import pytest
import xlsxwriter

from gaintree.errors import DataError, Notice
from gaintree.files.read import read_table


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


@pytest.mark.parametrize("date_1904", [False, True])
def test_times_and_durations_are_not_dates(tmp_path, date_1904):
    rows = [
        (date(1904, 3, 1), time(6, 0), timedelta(hours=18)),
        (date(2020, 1, 2), time(12, 0, 30), timedelta(hours=136, seconds=1.5)),
    ]
    with xlsxwriter.Workbook(tmp_path / "t.xlsx", {"date_1904": date_1904}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["day", "start", "length"])
        for at, form in enumerate(["yyyy-mm-dd", "hh:mm", "[h]:mm:ss"]):
            sheet.write_column(1, at, [r[at] for r in rows], book.add_format({"num_format": form}))
    assert read_table(tmp_path / "t.xlsx").rows() == rows


def test_a_merged_cell_gives_its_value_to_each_row(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.merge_range("B1:C2", "Report")
        sheet.write_row("B3", ["region", "x"])
        sheet.merge_range("B4:B5", "north")
        sheet.merge_range("B7:B8", "south")
        sheet.write_column("C4", [1, 2, 3, 4, 5])
    with pytest.warns(Notice, match="'Report'"):
        regions = read_table(tmp_path / "t.xlsx")["region"].to_list()
    assert regions == ["north", "north", None, "south", "south"]
