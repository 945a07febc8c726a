import polars as pl
import pytest

import gaintree

PADDED = "spend,member\n" + "00100,no\n00120,no\n00300,yes\n00320,yes\n" * 3


def test_padded_amounts_get_a_notice_and_numeric_reads_them(saved):
    path = saved(PADDED)
    with pytest.warns(gaintree.Notice, match="'spend'.*--numeric"):
        assert gaintree.read_table(path)["spend"][0] == "00100"
    tree = gaintree.fit(path, numeric="Spend")
    assert tree.n_leaves == 2
    assert tree.predict(saved("spend\n00007\n00999\n", "new.csv")).tolist() == ["no", "yes"]


def test_cells_that_are_not_numbers_are_counted(typed):
    with pytest.warns(gaintree.Notice, match="2 cells"):
        assert typed(["1", "3+", "2", "3+"], numeric=["x"]).to_list() == [1, None, 2, None]


def test_numeric_reads_text_in_parquet(tmp_path):
    pl.DataFrame({"x": ["007", None], "ok": [True, False]}).write_parquet(tmp_path / "t.parquet")
    assert gaintree.read_table(tmp_path / "t.parquet", numeric="x")["x"].to_list() == [7, None]
    with pytest.raises(gaintree.DataError, match="'ok' holds Boolean"):
        gaintree.read_table(tmp_path / "t.parquet", numeric="ok")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"numeric": "spent"}, "Did you mean 'spend'"),
        ({"numeric": "spend,member"}, "'member' has no numbers"),
        ({"numeric": "spend", "categorical": "spend"}, "both numeric and categorical"),
        ({"numeric": 1.5}, "numeric must be"),
    ],
)
def test_a_senseless_numeric_is_refused(saved, options, message):
    with pytest.raises(gaintree.GaintreeError, match=message):
        gaintree.read_table(saved(PADDED), **options)
