import pytest

from gaintree.errors import DataError, Notice
from gaintree.files.byte_ranges import outline
from gaintree.files.options import ReadOptions
from gaintree.files.read import read_cells


@pytest.mark.parametrize("mark", [",", ", ", ";", "\t"])
def test_single_quotes_enclose_cells_if_they_enclose_the_headings(read, mark):
    text = "'rain'|'soil'\n'15'|'wet, cold'\n45|'it''s 5\"'\n".replace("|", mark)
    assert read(text) == {"rain": [15, 45], "soil": ["wet, cold", "it's 5\""]}


def test_apostrophes_under_plain_headings_are_text(read):
    assert read("era,x\n'80s,1\n'90s',2\n")["era"] == ["'80s", "'90s'"]


def test_a_file_is_not_divided_inside_single_quotes(saved):
    path = saved("'n','note'\n" + "'1','two\nlines'\n" * 1000)
    spans = outline(path, ReadOptions(), 501).spans
    parts = [read_cells(path, ReadOptions(), span).columns[1].cells for span in spans]
    assert len(parts) > 2
    assert [cell for part in parts for cell in part] == ["two\nlines"] * 1000


@pytest.mark.parametrize("mark", [" ", ",", "\t"])
@pytest.mark.parametrize(
    "text",
    [
        '"rain"|"crop"\n"plot 7"|9|"wilt"\n"b"|55|"grow"\n"c"|NA|"wilt"\n',
        "rain|crop\n1|9|wilt\n2|55|grow\n3|NA|wilt\n",
    ],
)
def test_the_row_names_of_r_are_left_out(read, text, mark):
    with pytest.warns(Notice, match="row names"):
        table = read(text.replace("|", mark))
    assert table == {"rain": [9, 55, None], "crop": ["wilt", "grow", "wilt"]}


def test_unquoted_decimal_commas_are_not_row_names(read):
    with pytest.raises(DataError, match="3 cells"):
        read("rain,crop\n9,5,wilt\n55,1,grow\n17,2,wilt\n")
