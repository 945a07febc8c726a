"""Listing and cutting files, which needs no cluster."""

import numpy as np
import polars as pl
import pytest

from gaintree import DataError, GaintreeError, Notice
from gaintree.cluster.listing import check_outside, table_files
from gaintree.files.byte_ranges import outline
from gaintree.files.options import ReadOptions
from gaintree.files.read import read_cells


def rows_of(path, spans):
    frames = [
        pl.DataFrame({"row": columns[0].rows} | {each.name: each.cells for each in columns})
        for span in spans
        if (columns := read_cells(path, ReadOptions(), span).columns)
    ]
    return pl.concat(frames).rows()


@pytest.mark.parametrize("seed", range(20))
def test_the_spans_of_a_csv_hold_its_rows_and_their_numbers(seed, tmp_path):
    rng, path = np.random.default_rng(seed), tmp_path / "parts.csv"
    cells = ["bolt", "", '"a,b"', '"two\nlines"', '"say ""hi"",\n"', *['5" pipe'] * (seed % 2)]
    lines = [f"{row},{rng.choice(cells)},{rng.choice(cells)}" for row in range(600)]
    ending = "\r\n" if seed % 3 else "\n"
    path.write_text("\n".join(["n,part,note", *lines]) + "\n" * (seed % 5), newline=ending)

    spans = outline(path, ReadOptions(), int(rng.integers(100, 400))).spans

    assert len(spans) > 3
    assert rows_of(path, spans) == rows_of(path, [None])


def test_only_the_end_of_the_file_can_hold_notes(tmp_path):
    path, lines = tmp_path / "parts.csv", ["a,b,c", *["1,2,3"] * 900, "Source: a survey"]
    path.write_text("\n".join(lines))
    spans = outline(path, ReadOptions(), 150).spans
    with pytest.warns(Notice, match="at the end"):
        assert len(rows_of(path, spans)) == 900

    lines[spans[1].first_row - 2] = "oops!"
    path.write_text("\n".join(lines))
    with pytest.raises(DataError, match="has 1 cell where the table has 3"):
        rows_of(path, spans)


def test_a_folder_or_pattern_stands_for_each_visible_file_once(tmp_path):
    table, names = tmp_path / "table", ["2.csv", "10.csv", "more/1.csv"]
    for path in (
        table / "2.csv",
        table / "10.csv",
        table / "_temporary/0.csv",
        tmp_path / "x/1.csv",
    ):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    (table / "more").symlink_to(tmp_path / "x")
    assert table_files(table / "**" / "*.csv") == [table / name for name in names]
    (table / "loop").symlink_to(table)
    assert table_files(table) == [table / name for name in names]

    (table / "3.csv").symlink_to(tmp_path / "gone.csv")
    with pytest.raises(DataError, match=r"3\.csv is a link that leads nowhere"):
        table_files(table)


def test_an_output_may_not_join_the_inputs(tmp_path):
    for source in (tmp_path, tmp_path / "*.csv"):
        with pytest.raises(GaintreeError, match="would be read as an input"):
            check_outside(tmp_path / "scores.csv", source)
        check_outside(tmp_path / "tree.json", source)
