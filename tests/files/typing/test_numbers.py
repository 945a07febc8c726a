import random

import pytest

from gaintree.errors import Notice


@pytest.mark.parametrize("seed", range(20))
def test_formatted_numbers_come_back_exactly(typed, seed):
    rng = random.Random(seed)
    numbers = [round(rng.uniform(-1, 1) * 10 ** rng.randint(0, 9), 2) for _ in range(60)]
    group, mark = rng.choice([(",", "."), (".", ","), (" ", ","), ("'", "."), ("", ",")])
    template = rng.choice(["{}", "${}", "{} €", " {} "])
    marks = str.maketrans({",": group, ".": mark})
    assert (
        typed(template.format(f"{n:,.2f}".translate(marks)) for n in numbers).to_list() == numbers
    )


def test_codes_with_a_point_keep_their_zeros_but_padded_measurements_do_not(typed):
    with pytest.warns(Notice, match="--numeric"):
        assert typed(["003.1", "003.10", "250"]).to_list() == ["003.1", "003.10", "250"]
    assert typed(["03.1", "12.5"]).to_list() == [3.1, 12.5]


def test_a_column_of_mostly_infinity_is_numeric(typed):
    cells = ["inf", "-Inf", "Infinity", "inf", "2"]
    assert typed(cells).to_list() == list(map(float, cells))
    assert typed(["INF", "INF", "INF", "OF"]).to_list() == ["INF", "INF", "INF", "OF"]
