import numpy as np
import pytest

from gaintree.arrays import read_only
from gaintree.data.matrix import Matrix
from gaintree.learn.criteria.sorted_lists import row_shift_for, sort_into
from gaintree.learn.grow.thresholds import snapped
from gaintree.learn.prune.pessimism import Pessimism, pessimistic_errors
from gaintree.threads import Threads

COLUMNS = {
    "normal": lambda rng: rng.normal(size=3000),
    "ties": lambda rng: rng.integers(-50, 50, 3000).astype(float),
    "decimal ties": lambda rng: rng.integers(-50, 50, 3000) / 10,
    "extremes": lambda rng: rng.choice([-np.inf, -1e308, -0.0, 0.0, 5e-324, np.inf, np.nan], 3000),
    "neighbours": lambda rng: (
        rng.normal(size=300).repeat(10) * (1 + rng.integers(0, 4, 3000) * 2e-16)
    ),
    "crowd and outlier": lambda rng: np.append(1 + rng.integers(0, 999, 2999) * 2e-16, -1e300),
}


@pytest.mark.parametrize(
    ("weight", "errors", "expected"),
    [(6, 0, 1.23780), (16, 1, 2.47571), (14, 5, 6.76112), (2, 0.5, 1.39575), (0, 0, 0)],
)
def test_pessimistic_errors_have_the_published_values(weight, errors, expected):
    estimate = pessimistic_errors(
        Pessimism.at(0.25, np.empty((0, 0))), float(weight), float(errors)
    )
    assert estimate == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("kind", COLUMNS)
def test_a_sorted_list_has_the_known_rows_in_order_and_marks_each_new_value(kind):
    rng = np.random.default_rng(0)
    values, labels = COLUMNS[kind](rng), rng.integers(0, 5, 3000).astype(np.uint16)
    entries, shift = np.empty(3000, np.uint32), row_shift_for(5)

    entries = entries[
        : sort_into(entries, read_only(values), labels, shift, np.arange(3000, dtype=np.uint32))
    ]

    rows, expected = entries >> shift, np.sort(values[~np.isnan(values)])
    assert sorted(rows) == np.flatnonzero(~np.isnan(values)).tolist()
    assert values[rows].tolist() == expected.tolist()
    assert (entries & 1).tolist() == [True, *(expected[1:] != expected[:-1])]
    assert ((entries >> 1) & 7).tolist() == labels[rows].tolist()


@pytest.mark.parametrize("kind", COLUMNS)
def test_a_threshold_is_the_largest_value_up_to_its_midpoint(kind):
    rng = np.random.default_rng(1)
    values = COLUMNS[kind](rng)
    finite = values[np.isfinite(values)]
    midpoints = rng.choice(finite, 40) + rng.choice([0, 0.3], 40)

    thresholds = snapped(np.zeros(40, np.int32), midpoints, Matrix.of(values[None]), Threads(1))

    assert thresholds.tolist() == [values[values <= limit].max() for limit in midpoints]
