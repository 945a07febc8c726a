from datetime import datetime

import pandas as pd
import polars as pl
from pyarrow import parquet

import gaintree
from gaintree.files.read import read_table


def test_parquet_is_kept_as_it_is_stored(tmp_path):
    table = {"code": ["NA", " 1"], "x": [1.0, None], "__index_level_0__": [5, 9]}
    pl.DataFrame(table).write_parquet(tmp_path / "t.parquet")
    frame = read_table(tmp_path / "t.parquet")
    assert frame.to_dict(as_series=False) == {"code": ["NA", " 1"], "x": [1.0, None]}


def test_a_named_index_is_not_the_default_target(tmp_path):
    frame = pd.DataFrame({"id": [7, 3, 9, 1], "x": [1, 1, 2, 2], "y": list("aabb")})
    frame.set_index("id").to_parquet(tmp_path / "t.parquet")
    assert read_table(tmp_path / "t.parquet").columns == ["id", "x", "y"]
    assert gaintree.fit(tmp_path / "t.parquet", ignore="id").predict({"x": 2}) == ["b"]


def test_far_dates_of_spark_and_true_nanoseconds_are_both_kept(tmp_path):
    far = [datetime(9999, 12, 31), datetime(1, 1, 1), None]
    table = pl.DataFrame({"from": far, "to": far}).to_arrow()
    parquet.write_table(table, tmp_path / "t.parquet", use_deprecated_int96_timestamps=True)
    assert read_table(tmp_path / "t.parquet").to_dict(as_series=False) == {"from": far, "to": far}
    fine = pl.DataFrame({"at": pl.Series([1_000_000_001]).cast(pl.Datetime("ns"))})
    fine.write_parquet(tmp_path / "t.parquet")
    assert read_table(tmp_path / "t.parquet")["at"].to_physical().item() == 1_000_000_001
