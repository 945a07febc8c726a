import polars as pl
import pytest

import gaintree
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


def test_a_case_weight_weights_the_rows_and_is_not_tested(saved):
    saved("y.\nx: continuous.\ncase weight: continuous.\ny: a, b.\n", "t.names")
    with pytest.warns(gaintree.Notice) as notices:
        tree = gaintree.fit(saved("1,5,a\n1,1,b\n1,1,b\n1,1,b\n" * 3, "t.data"))
    assert "'case weight'" in str(notices[0].message)
    assert tree.predict_proba({"x": 1})[0].tolist() == pytest.approx([5 / 8, 3 / 8])


@pytest.mark.parametrize("choice", ["excluded: x, z", "included: soil"])
def test_attributes_may_be_excluded_and_not_applicable(saved, read, choice):
    names = "a, b.\nx: continuous.\nsoil: clay, sand.\nz: continuous.\n"
    saved(f"{names}attributes {choice}.\n", "t.names")
    table = read("1,clay,2,a\n3,N/A,4,b\n", "t.data")
    assert table == {"soil": ["clay", "N/A"], "class": ["a", "b"]}


def test_a_header_is_passed_over_and_new_cases_need_no_class(saved):
    saved("grow, wilt.\nrain: continuous.\nsoil: clay, sand.\n", "t.names")
    data = saved("rain,soil,crop\n" + "5,clay,wilt\n50,clay,grow\n" * 4, "t.data")
    assert read_table(data).height == 8
    cases = saved("| new\n2, clay\n60, sand\n", "t.test")
    assert gaintree.fit(data).predict(cases).tolist() == ["wilt", "grow"]
    with pytest.raises(gaintree.DataError, match="missing"):
        gaintree.fit(cases)
