import polars as pl

from gaintree.files.read import read_table


def test_parquet_is_kept_as_it_is_stored(tmp_path):
    table = {"code": ["NA", " 1"], "x": [1.0, None], "__index_level_0__": [5, 9]}
    pl.DataFrame(table).write_parquet(tmp_path / "t.parquet")
    frame = read_table(tmp_path / "t.parquet")
    assert frame.to_dict(as_series=False) == {"code": ["NA", " 1"], "x": [1.0, None]}
