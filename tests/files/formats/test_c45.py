import polars as pl
import pytest

from gaintree.files.read import read_table


@pytest.mark.parametrize("given", ["golf.data", "golf.names"])
def test_a_c45_pair_is_read_by_either_name(saved, tmp_path, given):
    names = "Play, Don't Play. | classes\n\nid: ignore.\nheat: continuous.\n"
    saved(names + "wind: [ordered] low,\n high.\nsky: sun, a\\, b.\n", "golf.names")
    saved("| first\n1, 85.5, high, sun, Don't Play.\n2, ?, low, a\\, b, Play\n", "golf.data")
    frame = read_table(tmp_path / given)
    assert frame.columns == ["heat", "wind", "sky", "class"]
    assert frame.rows() == [(85.5, "high", "sun", "Don't Play"), (None, "low", "a, b", "Play")]
    assert frame["wind"].dtype == pl.Enum(["low", "high"])


def test_a_c5_target_comes_last(saved, read):
    saved("ok.\nok: y, n.\nage: continuous.\n", "t.names")
    assert list(read("y,41\nn,35\n", "t.data").items()) == [("age", [41, 35]), ("ok", ["y", "n"])]


def test_a_names_file_of_prose_is_passed_over(saved, read):
    saved("1. Title: Plants\n\n2. Sources: several, all old.\n", "t.names")
    assert read("1,a\n", "t.data", header=False) == {"column_1": [1], "column_2": ["a"]}
