import numpy as np
import pytest

from gaintree.arrays import read_only
from gaintree.learn.criteria.sorted_lists import row_shift_for, sort_into
from tests.learn.columns import COLUMNS


@pytest.mark.parametrize("kind", COLUMNS)
def test_a_sorted_list_has_the_known_rows_in_order_and_marks_each_new_value(kind):
    rng = np.random.default_rng(0)
    values, labels = COLUMNS[kind](rng), rng.integers(0, 5, 3000).astype(np.uint16)
    entries, shift = np.empty(3000, np.uint32), row_shift_for(5)

    entries = entries[: sort_into(entries, read_only(values), labels, shift)]

    rows, expected = entries >> shift, np.sort(values[~np.isnan(values)])
    assert sorted(rows) == np.flatnonzero(~np.isnan(values)).tolist()
    assert values[rows].tolist() == expected.tolist()
    assert (entries & 1).tolist() == [True, *(expected[1:] != expected[:-1])]
    assert ((entries >> 1) & 7).tolist() == labels[rows].tolist()
