import pytest

from gaintree.errors import DataError, Notice

CLEAN = "job,age,rate,ok\nnurse,41,1.5,yes\ncook,35,2.25,no\nnurse,29,0.5,no\ncook,52,3,yes\n"
TABLE = {
    "job": ["nurse", "cook", "nurse", "cook"],
    "age": [41, 35, 29, 52],
    "rate": [1.5, 2.25, 0.5, 3.0],
    "ok": ["yes", "no", "no", "yes"],
}
HEADER, BODY = CLEAN.split("\n", 1)
QUOTED = '"' + CLEAN.strip().replace(",", '","').replace("\n", '"\n"') + '"\n'

SAME = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "windows": CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "no final newline": CLEAN.strip(),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",", "   "),
    "full-width commas": CLEAN.replace(",", "，"),
    "sep line": "sep=:\n" + CLEAN.replace(",", ":"),
    "padded": CLEAN.replace(",", " , "),
    "quoted": QUOTED,
    "quoted and padded": QUOTED.replace(",", " , "),
    "empty lines": "\n\n" + CLEAN.replace("no\n", "no\n\n  \n") + "\n",
    "empty rows": CLEAN.replace("no\n", "no\n,,,\n") + ", ,,\n",
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators below the header": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "trailing separator in the header": HEADER + ",\n" + BODY,
    "empty first column": "".join(f",{line}\n" for line in CLEAN.splitlines()),
}
SAME_WITH_NOTICE = {
    "title": ("Staff survey\n" + CLEAN, "1 row above"),
    "title with a comma": ("Staff survey, 2026\n\n" + CLEAN.replace(",", ";"), "1 row above"),
    "title as wide as the table": ("Staff, north, May, 2026\n\n" + CLEAN, "1 row above"),
    "padded title": ("Staff survey,,,\n,,,\n" + CLEAN, "1 row above"),
    "details": ("Exported:,2026-01-02\nBy:,Ana\n" + CLEAN, "2 rows above"),
    "groups": ("Person,,Result,\n" + CLEAN, "1 row above"),
    "units": (HEADER + "\n,years,%,\n" + BODY, "units"),
    "total": (CLEAN + "Total,157,7.25,\n", "'Total, 157, 7.25' in row 6"),
    "note": (CLEAN + "Source: payroll\n", "'Source: payroll' in row 6"),
    "padded note": (CLEAN + ",,,\nSource: payroll,,,\n", "in row 7"),
    "repeated header": (CLEAN.replace("nurse,29", HEADER + "\nnurse,29"), "1 repeat"),
    "stray separator": (CLEAN.replace("2.25,no", "2.25,no,"), "Row 3 .* more cells"),
}


@pytest.mark.parametrize("form", SAME)
def test_a_table_is_the_same_however_it_was_saved(read, form):
    assert read(SAME[form]) == TABLE


@pytest.mark.parametrize("form", SAME_WITH_NOTICE)
def test_what_surrounds_a_table_is_left_out_with_a_notice(read, form):
    text, message = SAME_WITH_NOTICE[form]
    with pytest.warns(Notice, match=message):
        assert read(text) == TABLE


def test_a_header_that_is_one_cell_short_is_not_taken_for_a_title(read):
    with pytest.raises(DataError, match=r"Row 2 .* 5 cells"):
        read(HEADER + "\n" + "".join(f"{n},{row}\n" for n, row in enumerate(BODY.splitlines())))


def test_details_above_a_table_of_two_text_columns_are_left_out(read):
    with pytest.warns(Notice, match="2 rows above"):
        table = read("By,Ana\nDate,2026-01-02\n\nhull,fate\n" + "oak,float\niron,sink\n" * 2)
    assert table == {"hull": ["oak", "iron"] * 2, "fate": ["float", "sink"] * 2}


def test_a_missing_header_is_noticed_and_can_be_declared(read):
    with pytest.raises(DataError, match="--no-header"):
        read(BODY)
    assert read(BODY, header=False) == {f"column_{n}": v for n, v in enumerate(TABLE.values(), 1)}


@pytest.mark.parametrize("header", ["0,1,2", "5,6,kind", "2024,2025,result", "400.5,401.5,kind"])
def test_numbers_can_be_headings(read, header):
    assert list(read(header + "\n5,6,2\n7,8,1\n9,9,1\n")) == header.split(",")


def test_skip_rows_says_where_the_header_is(read):
    assert read("a,b,c,d\ne,f,g,h\n" + CLEAN, skip_rows=2) == TABLE


@pytest.mark.parametrize("rest", ["label", "a,b"])
def test_a_blank_heading_is_named_by_position(read, rest):
    cells = ",".join("x" * len(rest.split(",")))
    assert list(read(f",{rest}\n0,{cells}\n1,{cells}\n")) == ["column_1", *rest.split(",")]


def test_a_repeated_heading_is_named(read):
    with pytest.raises(DataError, match=r"Columns 1 and 3 .* 'mass'"):
        read("mass,size,mass \n1,2,3\n")


def test_headings_are_never_patterns(read):
    assert read('^a.*$,*,"pipe 3"" & <up>"\n1.5,x,2026-01-02\n').keys() == {
        "^a.*$",
        "*",
        'pipe 3" & <up>',
    }


def test_total_is_a_category_where_it_recurs(read):
    assert read("loss,paid\nTotal,9\nPartial,2\nPartial,3\nTotal,8\n")["paid"] == [9, 2, 3, 8]


@pytest.mark.parametrize(
    "rows", ["d\td\n\tclass\n", "continuous\tdiscrete\n\t\n", "c\twilt grow\n\tclass\n"]
)
def test_the_types_and_roles_of_orange_are_refused(read, rows):
    with pytest.raises(DataError, match=r"Rows 2 and 3 .* Orange"):
        read(f"rain\tcrop\n{rows}9\twilt\n55\tgrow\n", "t.tab")


def test_single_letters_are_data(read):
    assert read("cap,stem\nc,d\nc,m\ns,t\n") == {"cap": ["c", "c", "s"], "stem": ["d", "m", "t"]}
