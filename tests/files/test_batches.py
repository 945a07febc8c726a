import gzip
import random
from datetime import UTC, date, datetime, time, timedelta

import polars as pl
import pytest

from gaintree.data.schema import Feature
from gaintree.errors import DataError, Notice
from gaintree.files.batches import read_batches
from gaintree.files.options import ReadOptions

JOB = Feature("Job", "category", ("fixed", "temp"))
AGE = Feature("age", "number")


def whole(path, features, options=None, **more):
    batches = read_batches(path, features, options or ReadOptions(), **more)
    return pl.concat(batch.frame for batch in batches)


@pytest.fixture
def values(saved):
    """Return a function that reads cells as a feature named x."""

    def read_cells(cells, kind, categories=(), spelling=None, **options):
        path = saved("n\tx\n" + "".join(f"{n}\t{cell}\n" for n, cell in enumerate(cells)))
        feature = Feature("x", kind, categories, spelling)
        return whole(path, [feature], ReadOptions(**options))["x"].to_list()

    return read_cells


@pytest.mark.parametrize(
    ("cells", "feature", "expected"),
    [
        (["007", "NA", "$5"], ["number"], [7.0, None, 5.0]),
        (["1.250", "1,250"], ["number", (), "decimal-comma"], [1250.0, 1.25]),
        (["1.250", "1,250"], ["number", (), "decimal-point"], [1.25, 1250.0]),
        (["2,5"], ["number", (), "decimal-point"], [2.5]),
        (["03/04/2026"], ["date", (), "month-first"], [date(2026, 3, 4)]),
        (["2026-03-04 17:00", "20260305"], ["date"], [date(2026, 3, 4), date(2026, 3, 5)]),
        (["2026-03-04"], ["datetime"], [datetime(2026, 3, 4)]),
        (["2026-03-04 08:00+08"], ["instant"], [datetime(2026, 3, 4, tzinfo=UTC)]),
        (["5:30 pm", ""], ["time"], [time(17, 30), None]),
        (["", "NA"], ["date"], [None, None]),
        (["NA", "?", "cork", " EU"], ["category", ("EU", "NA")], ["NA", None, "cork", "EU"]),
        (["1", "2.0", "9", "NA"], ["category", (1, 2)], [1, 2, 9, None]),
        (["0.5", "1,5", "2"], ["category", (0.5, 1.5, 2.0)], [0.5, 1.5, 2.0]),
        (["TRUE", "false", "1"], ["category", (False, True)], [True, False, True]),
        (["True"], ["category", (False,)], [True]),
        (["1.10", "1.1"], ["ordered", ("1.1", "1.2")], ["1.10", "1.1"]),
        (["FIXED"], ["category", ("Fixed", "fixed")], ["FIXED"]),
    ],
)
def test_cells_are_read_with_the_models_type(values, cells, feature, expected):
    found = values(cells, *feature)
    assert [(type(each), each) for each in found] == [(type(each), each) for each in expected]


def test_a_file_that_contradicts_the_models_spelling_is_refused(values):
    cells = ["03/04/2026", "01/31/2026"]
    with pytest.raises(DataError, match=r"training file was day-first.*--date-order"):
        values(cells, "date", (), "day-first")
    assert values(cells, "date", (), "day-first", date_order="month-first")[0] == date(2026, 3, 4)


def test_text_among_numbered_categories_is_counted(values):
    with pytest.warns(Notice, match="'many' in row 3"):
        assert values(["1", "many"], "category", (1, 2)) == [1, None]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_long_file_streams_in_order_with_one_notice_of_each_kind(saved, small_blocks, pack):
    rows = [f"{n if n % 1000 else 'old'},{'Fixed' if n % 2 else 'temp'}\n" for n in range(10_000)]
    path = saved(pack(("age,JOB\n" + "".join(rows)).encode()))
    with pytest.warns(Notice) as notices:
        batches = list(read_batches(path, [JOB, AGE], ReadOptions()))

    frame = pl.concat(batch.frame for batch in batches)
    assert frame["Job"].to_list() == ["temp", "fixed"] * 5000
    assert frame["age"].to_list() == [n if n % 1000 else None for n in range(10_000)]
    assert len(batches) > 5
    assert sum(batch.n_rows for batch in batches) == 10_000
    progress = [batch.progress for batch in batches]
    assert progress == sorted(progress)
    assert progress[-1] == 1
    headings, unreadable, respelt = (str(notice.message) for notice in notices)
    assert "'JOB' as 'Job'" in headings
    assert "10 cells of 'age' (such as 'old' in row 2)" in unreadable
    assert "5,000 cells of 'Job'" in respelt


@pytest.mark.filterwarnings("ignore::gaintree.errors.Notice")
@pytest.mark.parametrize("seed", range(6))
def test_a_row_alone_gets_the_values_it_gets_in_a_batch(saved, seed):
    rng = random.Random(seed)
    pools = {
        Feature("a", "number", (), "decimal-comma"): ["1.250", "2,5", "7", "x", "", "3%", "007"],
        Feature("b", "date", (), "day-first"): ["03/04/2026", "2026-01-31", "31.1.2026", "NA", "5"],
        Feature("c", "category", ("NA", "01", "red")): ["NA", "01", "1", "Red", "null", "blue"],
    }
    lines = [";".join(map(rng.choice, pools.values())) + "\n" for _ in range(12)]
    together = whole(saved("a;b;c\n" + "".join(lines)), list(pools))
    alone = [whole(saved("a;b;c\n" + line), list(pools)).row(0) for line in lines]
    assert together.rows() == alone


def test_kept_columns_are_untouched_and_no_feature_is_needed(saved):
    path = saved("id,age\n007,1\nNA,2\n 1.50,3\n")
    (batch,) = read_batches(path, [], ReadOptions(), keep=["id"])
    assert (batch.n_rows, batch.frame.width) == (3, 0)
    assert batch.kept["id"].to_list() == ["007", "NA", " 1.50"]


def test_parquet_columns_match_by_value_whatever_their_type(tmp_path):
    stored = pl.DataFrame(
        {
            "id": pl.Series([7], dtype=pl.UInt8),
            "age": ["41"],
            "Job": pl.Series(["temp"], dtype=pl.Categorical),
            "grade": [2.0],
            "day": [datetime(2026, 3, 4, 17)],
        }
    )
    stored.write_parquet(path := tmp_path / "t.parquet")
    features = [AGE, JOB, Feature("grade", "category", (1, 2)), Feature("day", "date")]
    (batch,) = read_batches(path, features, ReadOptions(), keep=["id"])
    assert batch.frame.row(0) == (41.0, "temp", 2, date(2026, 3, 4))
    assert batch.kept.schema == {"id": pl.UInt8}


@pytest.mark.parametrize(
    ("header", "message"),
    [("Jobs,n", "no column 'Job'. Did you mean 'Jobs'"), ("JOB,job", "whichever of 'JOB', 'job'")],
)
def test_a_missing_column_is_named(saved, header, message):
    with pytest.raises(DataError, match=message):
        whole(saved(header + "\ntemp,1\n"), [JOB])


@pytest.mark.parametrize("text", ["yes,temp,41\n", "temp,41\n", "yes,temp,41,\n"])
def test_a_file_without_a_header_takes_the_training_columns(saved, text):
    layout = {"columns": ["ok", "Job", "age"], "target": "ok"}
    frame = whole(saved(text), [AGE, JOB], ReadOptions(header=False), **layout)
    assert frame.row(0) == (41.0, "temp")


@pytest.mark.parametrize("text", ["41\n", "1,yes,temp,41\n"])
def test_a_file_without_a_header_must_have_the_right_width(saved, text):
    with pytest.raises(DataError, match="fitted on 3"):
        whole(saved(text), [AGE], ReadOptions(header=False), columns=["ok", "Job", "age"])


@pytest.mark.parametrize("cell", ["30:15:00", "1 day, 6:15:00", "P1DT6H15M", "PT108900S"])
def test_a_duration_can_be_longer_than_a_day(values, cell):
    assert values([cell, ""], "duration") == [timedelta(hours=30, minutes=15), None]
