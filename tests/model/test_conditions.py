import pytest

from gaintree.data.schema import Feature
from gaintree.model.conditions import Condition

LETTERS = Feature("c", "category", tuple("abcdefghij"))


@pytest.mark.parametrize(
    ("codes", "negated", "words"),
    [
        (range(2), False, "c in {a, b}"),
        (range(8), False, "c not in {i, j}"),
        (range(9), False, "c ≠ j"),
        (range(2), True, "c not in {a, b}"),
        (range(8), True, "c in {i, j}"),
    ],
)
def test_a_group_is_worded_by_its_shorter_side(codes, negated, words):
    assert str(Condition(LETTERS, codes=frozenset(codes), negated=negated)) == words
