import pytest

from gaintree.learn.prune.pessimism import Pessimism, pessimistic_errors


@pytest.mark.parametrize(
    ("weight", "errors", "expected"),
    [(6, 0, 1.23780), (16, 1, 2.47571), (14, 5, 6.76112), (2, 0.5, 1.39575), (0, 0, 0)],
)
def test_pessimistic_errors_have_the_published_values(weight, errors, expected):
    estimate = pessimistic_errors(Pessimism.without_costs(0.25), float(weight), float(errors))
    assert estimate == pytest.approx(expected, abs=1e-5)
