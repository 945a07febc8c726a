import numpy as np
import pytest

import gaintree
from gaintree.data.matrix import Matrix
from gaintree.learn.grow.thresholds import snapped
from gaintree.threads import Threads
from tests.learn.columns import COLUMNS


@pytest.mark.parametrize("kind", COLUMNS)
def test_a_threshold_is_the_largest_value_up_to_its_midpoint(kind):
    rng = np.random.default_rng(1)
    values = COLUMNS[kind](rng)
    finite = values[np.isfinite(values)]
    midpoints = rng.choice(finite, 40) + rng.choice([0, 0.3], 40)

    thresholds = snapped(
        np.zeros(40, np.int32), midpoints, Matrix.of(values[None]), Threads(1), [np.dtype(float)]
    )

    assert thresholds.tolist() == [values[values <= limit].max() for limit in midpoints]


@pytest.mark.parametrize("repeats", [10, 40])
def test_thresholds_between_values_whose_difference_overflows(repeats):
    steps = np.tile(np.arange(-100, 100), repeats)
    table = {"x": steps * 1.3e306, "y": (steps > -90) & (steps <= 90)}
    assert gaintree.fit(table).predict(table).tolist() == table["y"].tolist()
