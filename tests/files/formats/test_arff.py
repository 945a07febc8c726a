import re
from datetime import date, datetime

import pytest

import gaintree
from gaintree.data.declared import declared_order
from gaintree.files.read import read_table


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


def test_public_arff_files_have_their_listed_sizes(shared):
    listing = (shared / "data" / "README.md").read_text("utf-8")
    sizes = re.findall(r"\| ([\w-]+) \| ([\d,]+) x (\d+) \| [RW] \|", listing)
    assert len(sizes) > 30
    for name, rows, columns in sizes:
        frame = read_table(shared / "data" / "uci" / f"{name}.arff")
        assert frame.shape == (int(rows.replace(",", "")), int(columns)), name


PLOTS = "@relation r\n@attribute rain numeric\n@attribute crop {grow, 'will wilt'}\n@data\n"


def test_a_trailing_comma_is_passed_over(read):
    table = read(PLOTS + "9,'will wilt',\n55,grow,\n", "t.arff")
    assert table == {"rain": [9, 55], "crop": ["will wilt", "grow"]}


def test_weights_are_read_from_dense_and_sparse_rows(saved):
    rows = "1,grow, {2.5}\n2,grow % not {9}\n{0 3}, {4}\n4 'will wilt' {5} % why\n{0 5}\n"
    frame = read_table(saved(PLOTS + rows, "t.arff"))
    assert frame["instance weight"].to_list() == [2.5, 1, 4, 5, 1]
    assert frame["rain"].to_list() == [1, 2, 3, 4, 5]


def test_weights_reach_the_fit_unless_the_user_says_otherwise(saved):
    path = saved(PLOTS + "1,grow,{6}\n1,'will wilt'\n1,'will wilt'\n", "t.arff")
    with pytest.warns(gaintree.Notice) as notices:
        tree = gaintree.fit(path)
    assert "'instance weight'" in str(notices[0].message)
    assert tree.predict_proba(path)[0].tolist() == pytest.approx([6 / 8, 2 / 8])
    assert gaintree.fit(path, frequency="instance weight").predict({"rain": 1}) == ["grow"]
    assert gaintree.fit(path, ignore="instance weight").predict({"rain": 1}) == ["will wilt"]


def test_weights_that_begin_late_are_refused(saved, small_blocks):
    with pytest.raises(gaintree.DataError, match="Only late rows"):
        read_table(saved(PLOTS + "1,grow\n" * 20_000 + "1,grow,{2}\n", "t.arff"))


@pytest.mark.parametrize(
    ("pattern", "cell", "meant"),
    [
        ("yy-MM-dd", "20-01-02", date(2020, 1, 2)),
        ("yyMMdd", "201102", date(2020, 11, 2)),
        ("ddMMyyyy", "02012020", date(2020, 1, 2)),
        ("yyyy-dd-MM", "2020-02-01", date(2020, 1, 2)),
        ("yy/MMM/dd HH:mm", "20/Jan/02 09:05", datetime(2020, 1, 2, 9, 5)),
        ("yyyyMMddHHmmss", "20200102090507", datetime(2020, 1, 2, 9, 5, 7)),
    ],
)
def test_a_declared_pattern_decides_a_date(read, pattern, cell, meant):
    text = f"@attribute x date \"{pattern}\"\n@data\n'{cell}'\n?\n"
    assert read(text, "t.arff") == {"x": [meant, None]}
