"""A messy file's rows get the answers of their clean twins, by every route."""

import csv
import json
import sqlite3
import warnings
from contextlib import closing
from datetime import date, datetime, timedelta

import numpy as np
import pandas as pd
import pytest

import gaintree
from gaintree import Notice
from tests.export.test_python_and_onnx import module_of, run_onnx

pytestmark = pytest.mark.filterwarnings("ignore::gaintree.Notice")

MARKERS = ["-9999", "refused", "31/12/1899"]
HOMES = ["rented", "owned", "with parents"]
SIZES = ["small", "medium", "large"]


def messy_table(seed, n_rows=240):
    """Return the same rows clean, as a file's cells, and typed but not tidied."""
    rng = np.random.default_rng(seed)
    pad = " " if seed % 2 else ""

    def misspelt(word):
        return pad + str(rng.choice([word, word.title(), word + " "], p=[0.7, 0.2, 0.1]))

    rows = []
    for _ in range(n_rows):
        home, size, score, rate = (int(rng.integers(top)) for top in (3, 3, 100, 100))
        day = date(1950, 1, 13) + timedelta(days=int(rng.integers(11_000)))
        points = (home == 1) + (size > 0) + (score > 50) + (rate > 40) + (day.year > 1964)
        label = "good" if points > 2 else "poor"
        row = {
            "home": (HOMES[home], *[misspelt(HOMES[home])] * 2),
            "size": (SIZES[size], *[misspelt(SIZES[size])] * 2),
            "score": (float(score), f"{pad}{score}", float(score)),
            "rate": (rate / 100, f"{pad}{rate}%", rate / 100),
            "born": (day, f"{pad}{day:%d/%m/%y}", day),
            "y": (label, *[misspelt(label)] * 2),
        }
        gaps = {
            "home": (None, pad + "refused", pad + "refused"),
            "score": (None, pad + "-9999.0", -9999.0),
            "born": (None, pad + "31/12/1899", date(1899, 12, 31)),
        }
        rows.append(row | {name: gap for name, gap in gaps.items() if rng.random() < 0.1})
    return [{name: [row[name][form] for row in rows] for name in rows[0]} for form in range(3)]


def fitted_to_mess(seed, folder):
    """Return a reopened tree, its file, the typed rows, and a clean twin's probabilities."""
    clean, cells, typed = messy_table(seed)
    path = folder / "messy.csv"
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([cells, *zip(*cells.values(), strict=True)])
    options = {"algorithm": ["c4.5", "compact", "id3"][seed % 3], "ordered": {"size": SIZES}}
    gaintree.fit(path, missing=MARKERS, **options).save(folder / "model.json")
    twin = gaintree.fit(clean, **options)
    return gaintree.load(folder / "model.json"), path, typed, twin.predict_proba(clean)


@pytest.mark.parametrize("seed", range(6))
def test_files_frames_rows_python_and_onnx_agree(seed, tmp_path):
    tree, path, typed, expected = fitted_to_mess(seed, tmp_path)
    rows = [dict(zip(typed, row, strict=True)) for row in zip(*typed.values(), strict=True)]
    frame = pd.read_csv(path).assign(born=typed["born"]).rename(columns=" {}".format)
    module = module_of(tree)
    with warnings.catch_warnings(action="error", category=Notice):
        answers = [tree.predict_proba(data) for data in (path, typed, rows, frame)]
    answers.append([list(module["predict_proba"](row).values()) for row in rows])
    answers.append(run_onnx(tree, typed)[1])
    assert len(tree.used_features) > 3
    for answer in answers:
        np.testing.assert_allclose(answer, expected, rtol=0, atol=1e-9)
    right = tree.predict(path) == np.array(messy_table(seed)[0]["y"])
    for data in (path, frame):
        assert tree.evaluate(data).accuracy == pytest.approx(right.mean())


@pytest.mark.parametrize("seed", range(6))
def test_sql_agrees(seed, database, tmp_path):
    tree, _, typed, expected = fitted_to_mess(seed, tmp_path)
    database.load(typed)
    rows = sorted(database.run(tree.to_sql(database.dialect, keep=["row"]))[1])
    np.testing.assert_allclose([row[2:] for row in rows], expected, rtol=0, atol=1e-9)


def test_nothing_is_recorded_of_untested_columns(tmp_path):
    path = tmp_path / "rows.csv"
    path.write_text("home,pet,y\n" + "own,cat,a\nOwn,Cat,a\nown,cat,a\nlet,cat,b\nlet,Cat,b\n" * 4)
    gaintree.fit(path).save(tmp_path / "model.json")
    text = (tmp_path / "model.json").read_text()
    assert json.loads(text)["features"][0]["variants"] == {"Own": "own"}
    assert "Cat" not in text


@pytest.mark.parametrize("year", [1960, 2024])
def test_nanoseconds_on_the_threshold_pass_it(year, tmp_path):
    duckdb = pytest.importorskip("duckdb")
    start = pd.Timestamp(datetime(year, 3, 5))
    data = pd.DataFrame({"at": start + pd.to_timedelta([700] * 6 + [1700] * 6, "ns")})
    labels = ["early"] * 6 + ["late"] * 6
    tree = gaintree.fit(data, labels)
    data.to_parquet(tmp_path / "rows.parquet")
    data.to_csv(tmp_path / "rows.csv", index=False)
    for rows in (data, tmp_path / "rows.parquet", tmp_path / "rows.csv"):
        assert tree.predict(rows).tolist() == labels
    assert [module_of(tree)["predict"]({"at": at}) for at in data["at"]] == labels
    with duckdb.connect() as connection:
        connection.register("data", data)
        assert [row[0] for row in connection.sql(tree.to_sql()).fetchall()] == labels


def answers_by_route(tree, frame, folder):
    """Return the labels of a frame, of its files, and of the Python and ONNX exports."""
    frame.to_csv(folder / "rows.csv", index=False)
    frame.to_parquet(folder / "rows.parquet")
    found = [tree.predict(data) for data in (frame, folder / "rows.csv", folder / "rows.parquet")]
    found.append([module_of(tree)["predict"]({"x": x}) for x in frame["x"].to_numpy()])
    found.append(run_onnx(tree, {"x": frame["x"].tolist()})[0])
    return [list(labels) for labels in found]


@pytest.mark.parametrize("trained", [np.float32, np.float64])
@pytest.mark.parametrize("scored", [np.float32, np.float64])
def test_decimal_categories_match_in_either_precision(trained, scored, database, tmp_path):
    values, labels = [0.1, 0.7, 2.5] * 6, ["a", "b", "c"] * 6
    tree = gaintree.fit({"x": np.array(values, trained)}, labels, categorical=["x"])
    assert tree.model.features[0].categories == (0.1, 0.7, 2.5)
    frame = pd.DataFrame({"x": np.array(values, scored)})
    assert answers_by_route(tree, frame, tmp_path) == [labels] * 5
    database.load({"x": frame["x"].tolist()})
    rows = sorted(database.run(tree.to_sql(database.dialect, keep=["row"]))[1])
    assert [row[1] for row in rows] == labels


def test_a_marker_matches_in_single_precision(tmp_path):
    values = np.array([1.5] * 6 + [2.5] * 12 + [-999.9] * 3, np.float32)
    frame = pd.DataFrame({"x": values, "y": ["low"] * 6 + ["high"] * 15})
    frame.to_parquet(tmp_path / "training.parquet")
    tree = gaintree.fit(tmp_path / "training.parquet", missing=["-999.9"])
    assert tree.model.features[0].had_missing
    assert answers_by_route(tree, frame, tmp_path) == [frame["y"].tolist()] * 5


def test_a_marker_does_not_blank_the_number_it_rounds_to(tmp_path):
    (tmp_path / "rows.csv").write_text("x\n99999999\n100000000\n")
    table = gaintree.read_table(tmp_path / "rows.csv", missing="99999999")
    assert table["x"].to_list() == [None, 100_000_000]


@pytest.mark.parametrize(
    ("trained", "scored"),
    [
        (["fixed", "open"], ["FIXED", " Open"]),
        (["2", "3"], [2, 3]),
        ([True, False], ["true", "False"]),
    ],
)
def test_a_frame_matches_new_spellings_as_its_file_does(trained, scored, tmp_path):
    tree = gaintree.fit({"x": trained * 6}, ["a", "b"] * 6)
    frame = pd.DataFrame({"x": scored})
    frame.to_csv(tmp_path / "rows.csv", index=False)
    with pytest.warns(Notice, match="were matched"):
        assert tree.predict(frame).tolist() == ["a", "b"]
    assert tree.predict(tmp_path / "rows.csv").tolist() == ["a", "b"]


def test_sqlite_reads_booleans_that_were_imported_as_text():
    tree = gaintree.fit({"x": [True, False] * 6}, ["yes", "no"] * 6)
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute("CREATE TABLE data (x)")
        cells = ["true", "FALSE", " True", "0", "1", 0, 1.0]
        connection.executemany("INSERT INTO data VALUES (?)", [[cell] for cell in cells])
        rows = connection.execute(tree.to_sql("sqlite")).fetchall()
    assert [row[1:] for row in rows] == [(0, 1), (1, 0)] * 3 + [(0, 1)]


@pytest.mark.parametrize("last", ["Source: the survey\n", '1, "let",b\n'])
def test_leading_spaces_are_remembered_in_an_irregular_file(last, tmp_path):
    (tmp_path / "rows.csv").write_text("n,home,y\n" + "1, own, a\n1,  let, b\n" * 6 + last)
    tree = gaintree.fit(tmp_path / "rows.csv")
    assert tree.model.features[0].variants == {" own": "own", "  let": "let"}


def test_a_pandas_category_of_numbers_stays_one_in_parquet(tmp_path):
    frame = pd.DataFrame({"x": pd.Categorical([1, 2, 3] * 6), "y": ["a", "b", "a"] * 6})
    frame.to_parquet(tmp_path / "rows.parquet")
    assert str(gaintree.fit(tmp_path / "rows.parquet")) == str(gaintree.fit(frame))
    as_numbers = gaintree.fit(tmp_path / "rows.parquet", numeric=["x"])
    assert as_numbers.model.features[0].kind == "number"


def test_json_texts_that_are_one_number_stay_apart(tmp_path):
    path = tmp_path / "rows.jsonl"
    path.write_text('{"v": "1.10", "n": 1.10, "p": "2.50"}\n{"v": "1.1", "n": 1.1, "p": "3"}\n')
    with pytest.warns(Notice, match="final zeros"):
        assert gaintree.read_table(path).rows() == [("1.10", 1.1, 2.5), ("1.1", 1.1, 3.0)]
    assert gaintree.read_table(path, numeric="v")["v"].to_list() == [1.1, 1.1]
