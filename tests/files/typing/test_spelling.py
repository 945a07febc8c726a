from datetime import date

import pytest

from gaintree.errors import DataError, Notice

FEB_3 = date(2026, 2, 3)


@pytest.mark.parametrize(
    ("cells", "flag", "options", "value"),
    [
        (["03/02/2026"], "--date-order", {"date_order": "day-first"}, FEB_3),
        (["02/03/2026"], "--date-order", {"date_order": "month-first"}, FEB_3),
        (["1,250", "7"], "--decimal", {"decimal": "point"}, 1250),
        (["1,250", "7"], "--decimal", {"decimal": "comma"}, 1.25),
    ],
)
def test_an_ambiguous_column_names_the_flag_that_settles_it(typed, cells, flag, options, value):
    with pytest.raises(DataError, match=f"'x' holds '{cells[0]}' in row 2.*{flag}"):
        typed(cells)
    assert typed(cells, **options)[0] == value


def test_a_column_in_two_date_orders_is_refused(typed):
    with pytest.raises(DataError, match="--date-order"):
        typed(["31/01/2026", "01/31/2026", "02/03/2026"])


@pytest.mark.parametrize(
    ("text", "value", "message"),
    [
        ("x;y\n1.250;2,5\n", 1250, "decimal comma"),
        ('x,y\n"1,250",a\n', 1250, "--decimal comma"),
        ("x,y\n03/02/2026,31/01/2026\n", FEB_3, "day first"),
        ("x,y\n03.02.2026,a\n", FEB_3, "day first"),
        ("x,y\n70 kg,a\n80kg,b\n", 70, "Units"),
        ("x,y\n12%,a\n15,b\n", 0.12, "percent sign"),
    ],
)
def test_a_likely_reading_comes_with_a_notice(read, text, value, message):
    with pytest.warns(Notice, match=message):
        assert read(text)["x"][0] == value


@pytest.mark.parametrize("cells", [["1.250", "2.500", "95"], ["1.253", "2.517", "950"]])
def test_three_decimals_beside_bare_numbers_are_refused(typed, cells):
    with pytest.raises(DataError, match="--decimal"):
        typed(cells)
    assert typed(cells, decimal="comma").to_list() == [int(c.replace(".", "")) for c in cells]


def test_three_decimals_between_semicolons_need_other_evidence(read):
    with pytest.raises(DataError, match="--decimal"):
        read("x;y\n10.600;a\n")
    assert read("x;y\n10.600;0.5\n")["x"] == [10.6]


def test_eighths_beside_small_whole_numbers_are_decimals(typed):
    assert typed(["1.125", "2", "0"]).to_list() == [1.125, 2, 0]
