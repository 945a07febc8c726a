import random

import pytest

from gaintree.files.csv.fast_path import read_regular


@pytest.mark.parametrize("seed", range(20))
def test_the_fast_reader_takes_a_block_exactly_if_no_row_is_short(seed):
    rng = random.Random(seed)
    cells = ["a", "", '"b,c"', '"d\n\n"', '""","']
    rows = [rng.choices(cells, k=rng.choice([3] * 20 + [0, 2])) for _ in range(20)]
    text = "".join(",".join(row) + "\n" for row in rows)
    assert (read_regular(text, ",", 3) is None) == any(len(row) == 2 for row in rows)
