from datetime import UTC, date, datetime, time, timedelta, timezone

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import gaintree
from gaintree import DataError, Notice
from tests.tables import repeated

BEIJING = timezone(timedelta(hours=8))
PAIRS = {
    "2024-03-05": (date(2024, 3, 5), date(2025, 1, 1)),
    "1815-06-18": (datetime(1815, 6, 18), datetime(1900, 1, 1)),
    "2024-03-05 09:30:00.000001": (
        datetime(2024, 3, 5, 9, 30, 0, 1),
        datetime(2024, 3, 5, 9, 30, 0, 2),
    ),
    "2024-03-05 01:30:00 UTC": (
        datetime(2024, 3, 5, 9, 30, tzinfo=BEIJING),
        datetime(2024, 3, 5, 11, tzinfo=BEIJING),
    ),
    "09:30:00": (time(9, 30), time(17)),
    "1 day, 2:00:00": (timedelta(hours=26), timedelta(days=9)),
}
SIZES = repeated("size y", (6, ("small", "a")), (6, ("medium", "a")), (6, ("huge", "b")))
LEVELS = ["small", "medium", "large", "huge"]


@pytest.mark.parametrize("container", [dict, pd.DataFrame, pl.DataFrame, pa.table])
@pytest.mark.parametrize("printed", PAIRS)
def test_a_time_gets_a_threshold_that_prints_as_one(printed, container, tmp_path):
    early, late = PAIRS[printed]
    table = repeated("when y", (5, (early, "a")), (5, (late, "b")))
    gaintree.fit(container(table)).save(tmp_path / "tree.json")

    tree = gaintree.load(tmp_path / "tree.json")

    assert f"when ≤ {printed} → a" in str(tree)
    probabilities = tree.predict_proba(container({"when": [late, None, early]}))
    assert probabilities[:, 0].tolist() == [0, 0.5, 1]


def test_any_moment_of_a_day_counts_as_that_date():
    tree = gaintree.fit(
        repeated("when y", (5, (date(2024, 3, 5), "a")), (5, (date(2024, 3, 6), "b")))
    )
    assert tree.predict({"when": [datetime(2024, 3, 5, 23)]}).tolist() == ["a"]
    assert tree.predict({"when": ["2024-03-05", "2024-03-06"]}).tolist() == ["a", "b"]
    for wrong in (datetime(2024, 3, 5, tzinfo=UTC), 19787):
        with pytest.raises(DataError, match="held dates in training"):
            tree.predict({"when": [wrong]})


def test_a_file_of_dates_teaches_the_model_how_to_read_one_row(tmp_path):
    (tmp_path / "old.csv").write_text("when;y\n" + "20/03/2026;a\n" * 5 + "25/03/2026;b\n" * 5)
    (tmp_path / "new.csv").write_text("when\n03/04/2026\n")
    gaintree.fit(tmp_path / "old.csv").save(tmp_path / "tree.json")
    assert gaintree.load(tmp_path / "tree.json").predict(tmp_path / "new.csv").tolist() == ["b"]


@pytest.mark.parametrize("source", ["pandas", "polars", "arrow", "parquet", "option", "csv"])
def test_ordered_levels_get_a_threshold_that_prints_as_a_level(source, tmp_path):
    frame = pd.DataFrame(SIZES).astype({"size": pd.CategoricalDtype(LEVELS, ordered=True)})
    frame.to_parquet(tmp_path / "t.parquet")
    frame.to_csv(tmp_path / "t.csv", index=False)
    data, options = {
        "pandas": (frame, {}),
        "polars": (pl.DataFrame(SIZES).cast({"size": pl.Enum(LEVELS)}), {}),
        "arrow": (pa.table(frame), {}),
        "parquet": (tmp_path / "t.parquet", {}),
        "option": (SIZES, {"ordered": {"size": LEVELS}}),
        "csv": (tmp_path / "t.csv", {"ordered": "size=small,medium,large,huge"}),
    }[source]

    tree = gaintree.fit(data, **options)

    assert tree.to_dict() == {"size": {"≤ medium": "a", "> medium": "b"}}
    assert tree.predict({"size": LEVELS}).tolist() == ["a", "a", "b", "b"]
    assert tree.predict(data).tolist() == SIZES["y"]
    with pytest.warns(Notice, match="'tiny'"):
        assert tree.predict_proba({"size": "tiny"})[0] == pytest.approx([2 / 3, 1 / 3])


def test_a_value_outside_the_given_levels_is_named():
    with pytest.raises(DataError, match="'huge', which is not among the levels"):
        gaintree.fit(SIZES, ordered={"size": LEVELS[:3]})
