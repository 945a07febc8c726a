import csv
import io
import random

import pytest

from gaintree.errors import DataError
from gaintree.files.read import read_table


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("cook,35,no", "Row 3 .* 3 cells where the table has 4"),
        ('"cook, head",35,no', "Row 3 .* 3 cells"),
        ("cook", "Row 3 .* 1 cell "),
        ("cook,35,2,25,no", "Row 3 .* 5 cells where the table has 4"),
        ('cook,35,2.25,"no', "Row 3 .* quote that is not closed"),
    ],
)
def test_a_broken_row_is_named(read, row, message):
    with pytest.raises(DataError, match=message):
        read(f"job,age,rate,ok\nnurse,41,1.5,yes\n{row}\nnurse,29,0.5,no\ncook,52,3,yes\n")


def test_a_last_row_that_was_cut_off_is_not_taken_for_a_note(read):
    with pytest.raises(DataError, match=r"Row 3 .* 1 cell "):
        read("age,ok\n41,yes\n35")


def test_a_quote_inside_a_cell_is_text(read):
    table = read('size,ok\npipe 3" wide,a\n5,b\npipe 4",c\n')
    assert table == {"size": ['pipe 3" wide', "5", 'pipe 4"'], "ok": ["a", "b", "c"]}


def test_a_single_column_is_not_split_and_keeps_its_gaps(read):
    assert read("home city\nNew York\n\nLos Angeles\n\n") == {
        "home city": ["New York", None, "Los Angeles"]
    }
    assert read("rate\n1,5\n2,25\n") == {"rate": [1.5, 2.25]}


@pytest.mark.parametrize("seed", range(25))
def test_whatever_the_csv_module_writes_is_read_back(saved, small_blocks, seed):
    rng = random.Random(seed)
    width = rng.randint(2, 5)
    pieces = ["a", "é", "路", ",", ";", '"', "\n", " ", "|", "\t", "'"]
    common = pieces if seed % 2 else pieces[:4]
    rows = [
        [f"x{n}{''.join(rng.choices(common, k=3))}z" for _ in range(width)]
        for n in range(rng.choice([3, 40, 3000]))
    ]
    for row in rows[1:]:
        if rng.random() < 0.2:
            row[rng.randrange(1, width)] = None
    text = io.StringIO()
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    writer = csv.writer(text, delimiter=rng.choice(",;\t|"), quoting=quoting)
    writer.writerows([[f"c{n}" for n in range(width)], *rows])

    assert read_table(saved(text.getvalue())).rows() == list(map(tuple, rows))


@pytest.mark.parametrize("seed", range(10))
def test_a_short_or_long_row_is_found_anywhere(read, small_blocks, seed):
    rng = random.Random(seed)
    first = '"a,b"' if seed % 2 else "a"
    rows = [f"{first},{n},{rng.choice(['', 'word'])}" for n in range(9000)]
    at = rng.randrange(8999)
    rows[at] = rng.choice([f"{first},1", f"{first},1,2,3"])
    with pytest.raises(DataError, match=f"Row {at + 2:,} "):
        read("\n".join(["x,y,z", *rows]))
