"""Partitions agree on types and categories, or the one that differs is named."""

from datetime import date, datetime, timedelta
from uuid import uuid4

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pytest

import gaintree
from gaintree import DataError, Notice, OptionError
from gaintree.cluster import partitions, reading, survey
from tests.cluster.parts import assert_same, loans, write_parts

EXACT = {"subtree_raising": False}


@pytest.fixture(autouse=True)
def _several_levels(hand_over_at):
    hand_over_at(150)


@pytest.mark.parametrize("suffix", ["parquet", "csv"])
def test_partitions_that_are_empty_lack_a_class_or_hold_only_nulls(suffix, client, tmp_path):
    frame = loans(600).sort("status", "income")
    n_gaps = frame.filter(status="bad")["income"].null_count()
    write_parts(frame, tmp_path, [0, n_gaps, 300, 300], suffix)
    only_nulls = frame[:n_gaps].with_columns(income=None)
    getattr(only_nulls, f"write_{suffix}")(tmp_path / f"part-1.{suffix}")
    (tmp_path / "part-9.csv").touch()
    (tmp_path / "_SUCCESS").touch()

    getattr(frame, f"write_{suffix}")(whole := tmp_path / f".whole.{suffix}")

    assert_same(gaintree.fit(tmp_path, client=client, **EXACT), gaintree.fit(whole, **EXACT))


@pytest.mark.parametrize("suffix", ["parquet", "csv"])
@pytest.mark.parametrize("options", [EXACT, {"algorithm": "id3"}])
def test_every_kind_of_column(suffix, options, client, tmp_path):
    rng = np.random.default_rng(0)
    day, hour, size, stars, zone = np.sort(rng.integers(0, 400, 500)), *rng.integers(0, 3, (4, 500))
    frame = pl.DataFrame(
        {
            "day": [date(2025, 1, 1) + timedelta(int(days)) for days in day],
            "moment": [datetime(2025, 1, 1, int(each)) for each in hour],
            "size": np.array(["S", "M", "L"])[size],
            "stars": stars + (day > 200),
            "zone": zone * 10,
            "is_new": hour == size,
            "y": (day // 100 + hour + size + stars * zone) % 3,
        }
    )
    getattr(frame, f"write_{suffix}")(whole := tmp_path / f"whole.{suffix}")
    options = {**options, "categorical": ["zone"], "ordered": {"size": ["XS", "S", "M", "L"]}}

    folder = write_parts(frame, tmp_path / "parts", [1, 200], suffix)

    assert_same(gaintree.fit(folder, client=client, **options), gaintree.fit(whole, **options))


def test_partitions_with_categories_of_their_own(client):
    frame = loans(600).to_pandas().sort_values("home")
    parts = [frame[at : at + 200].astype({"home": "category"}) for at in (0, 200, 400)]
    lazy = dd.from_delayed([*map(dask.delayed, parts)], parts[0], verify_meta=False)
    assert_same(gaintree.fit(lazy, client=client, **EXACT), gaintree.fit(frame, **EXACT))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gb18030", "utf-16"])
def test_a_large_csv_is_cut_between_rows(encoding, client, tmp_path, monkeypatch):
    homes = {"owned": '自有;\n"全款"', "rented": "租\n房"}
    frame, path = loans(700).with_columns(pl.col("home").replace(homes)), tmp_path / "loans.csv"
    text = frame.write_csv(separator=";", decimal_comma=True)
    path.write_text(f"贷款\n\n{text}", encoding)
    monkeypatch.setattr(partitions, "CELLS_PER_PIECE", 600)
    options = {"encoding": encoding, "skip_rows": 2}

    tree = gaintree.fit(path, client=client, **options, **EXACT)

    assert_same(tree, gaintree.fit(path, **options, **EXACT))
    assert tree.predict(path, client=client, **options).tolist() == tree.predict(frame).tolist()


def test_a_bad_row_far_into_a_csv_is_named(client, tmp_path, monkeypatch):
    lines = loans(900).write_csv().splitlines()
    lines[700] += ",extra"
    (tmp_path / "loans.csv").write_text("\n".join(lines))
    monkeypatch.setattr(partitions, "CELLS_PER_PIECE", 600)
    with pytest.raises(DataError, match=r"Row 701 of .*loans\.csv has 5 cells"):
        gaintree.fit(tmp_path / "*.csv", client=client)


def test_what_a_sample_of_a_csv_misses_is_still_read(client, tmp_path, monkeypatch):
    frame = loans(3000).with_columns(rare=pl.lit("NA"))
    frame[2500, "home"], frame[2501, "rare"], frame[2502, "rare"] = "boat", "1.5", "2.5"
    frame = frame.select("rare", pl.exclude("rare"))
    frame.write_csv(whole := tmp_path / "whole.csv")
    monkeypatch.setattr(reading, "SAMPLE_ROWS", 100)
    folder, options = (
        write_parts(frame, tmp_path / "parts", [1000], "csv"),
        {"max_depth": 4, **EXACT},
    )
    assert_same(gaintree.fit(folder, client=client, **options), gaintree.fit(whole, **options))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda part: part.drop("debt"), r"part-2\.parquet has other columns .* lacks 'debt'"),
        (lambda part: part.with_columns(age=1), r"part-2\.parquet .* adds 'age'"),
        (lambda part: part.cast({"debt": pl.String}), r"'debt' holds text in .*part-2\.parquet"),
        (lambda part: part.with_columns(status=1), r"'status' holds numbers in .*part-2\.parquet"),
    ],
)
def test_a_file_with_another_schema_is_named(change, message, client, tmp_path):
    write_parts(loans(300), tmp_path, [100, 200])
    change(loans(100)).write_parquet(tmp_path / "part-2.parquet")
    with pytest.raises(DataError, match=message):
        gaintree.fit(tmp_path, client=client)


def test_columns_match_by_name_and_integers_mix_with_floats(client, tmp_path):
    frame = loans(400, decimals=0)
    write_parts(frame, tmp_path, [200])
    other = frame[200:].select(frame.columns[::-1]).cast({"debt": pl.Int8})
    other.write_parquet(tmp_path / "part-1.parquet")
    assert_same(gaintree.fit(tmp_path, client=client, **EXACT), gaintree.fit(frame, **EXACT))


def test_rows_and_columns_that_are_left_out_are_counted_once(client, tmp_path):
    n_rows = survey.MOST_NUMBERS + 100
    frame = loans(n_rows).select(
        pl.int_range(n_rows).alias("loan_id"),
        pl.format("r{}", pl.int_range(n_rows)).alias("ref"),
        pl.all(),
    )
    frame[[5, 3000, 3001], "status"] = None
    with pytest.warns(Notice) as notices:
        tree = gaintree.fit(write_parts(frame, tmp_path, [2000]), client=client, max_depth=1)
    assert [str(notice.message).partition(",")[0] for notice in notices] == [
        "Left out 3 rows with no 'status'.",
        "Left out 'loan_id'",
    ]
    assert tree.model.columns == ("income", "debt", "home")


def test_a_frame_that_differs_each_time_it_is_computed_is_refused(client):
    def drawn():
        return pd.DataFrame({"x": [uuid4().hex] * 50, "y": [0, 1] * 25})

    lazy = dd.from_delayed([dask.delayed(drawn)() for _ in range(2)], drawn())
    with pytest.raises(DataError, match="changed while it was being read"):
        gaintree.fit(lazy, client=client)


def test_sources_that_need_a_cluster_or_do_not(client, tmp_path):
    frame = loans(20)
    for source in (write_parts(frame, tmp_path, [10]), tmp_path / "*.parquet"):
        with pytest.raises(DataError, match="--cluster local"):
            gaintree.fit(source)
    with pytest.raises(DataError, match="Give client="):
        gaintree.fit(dd.from_pandas(frame.to_pandas(), npartitions=2))
    with pytest.raises(OptionError, match="needs no client"):
        gaintree.fit(frame, client=client)
    with pytest.raises(DataError, match="no Parquet or CSV file"):
        gaintree.fit(tmp_path / "*.csv", client=client)


def test_predictions_keep_the_order_of_the_rows(client, tmp_path):
    frame = loans(1200)
    tree = gaintree.fit(frame)
    frame[[3, 1100], "home"] = "boat"
    write_parts(frame, tmp_path, list(range(0, 1200, 100)))
    with pytest.warns(Notice):
        expected = tree.predict_proba(frame)
    for source in (tmp_path, dd.from_pandas(frame.to_pandas(), npartitions=5)):
        with pytest.warns(Notice, match="'home' has 2 values not seen in training"):
            np.testing.assert_array_equal(tree.predict_proba(source, client=client), expected)


@pytest.mark.filterwarnings("ignore:Left out 'column_1', which looks like an identifier")
@pytest.mark.parametrize("kind", ["parquet", "csv"])
def test_the_index_that_dask_saves_is_no_feature(kind, client, tmp_path):
    lazy = dd.from_pandas(loans(600).to_pandas(), npartitions=3).reset_index(drop=True)
    getattr(lazy, f"to_{kind}")(str(tmp_path / "loans"), compute_kwargs={"scheduler": "sync"})
    tree = gaintree.fit(tmp_path / "loans", client=client)
    assert (tree.model.columns, tree.model.target.name) == (("income", "debt", "home"), "status")


@pytest.mark.filterwarnings("ignore:Thresholds are chosen")
def test_a_key_that_recurs_in_every_file_is_no_identifier(client, tmp_path):
    frame = pl.concat([loans(20_000, seed).with_row_index("customer_id") for seed in range(2)])
    tree = gaintree.fit(write_parts(frame, tmp_path, [20_000]), client=client, max_depth=1)
    assert "customer_id" in tree.model.columns


@pytest.mark.parametrize("first", [0, 1])
def test_classes_stored_as_integers_and_as_floats_are_floats(first, client, tmp_path):
    frame = loans(200).with_columns(pl.col("status") == "bad")
    frame.cast({"status": pl.Int64}).write_parquet(tmp_path / f"{first}.parquet")
    frame.cast({"status": pl.Float64}).write_parquet(tmp_path / f"{1 - first}.parquet")
    assert repr(gaintree.fit(tmp_path, client=client, max_depth=1).classes) == "[0.0, 1.0]"


def test_files_with_different_separators_are_refused(client, tmp_path):
    loans(50).write_csv(tmp_path / "0.csv")
    loans(50).write_csv(tmp_path / "1.csv", separator=";", decimal_comma=True)
    with pytest.raises(DataError, match=r"1\.csv is separated by ';'"):
        gaintree.fit(tmp_path, client=client)


def test_an_identifier_is_not_the_default_target(client, tmp_path):
    frame = loans(200).with_columns(loan_id=pl.int_range(200))
    with pytest.raises(DataError, match="--target"):
        gaintree.fit(write_parts(frame, tmp_path, [100]), client=client)
