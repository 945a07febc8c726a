"""Telling a target of classes from one of measurements."""

from gaintree.data.column import Column
from gaintree.errors import DataError

MAX_CLASSES = 2_000
_FEW_NUMBERS = 20
_MOST_WHOLE_NUMBERS_ALWAYS_ACCEPTED = 100


def looks_continuous(n_distinct: int, are_whole: bool, n_rows: int) -> bool:
    """Say whether a target's numbers are too many to be classes.

    >>> looks_continuous(21, are_whole=False, n_rows=1000)
    True
    >>> looks_continuous(21, are_whole=True, n_rows=1000)
    False
    """
    return n_distinct > _FEW_NUMBERS and (not are_whole or n_distinct > n_rows // 2)


def check_not_continuous(labels: Column, n_rows: int) -> None:
    """Refuse a target of measurements."""
    numbers = [label for label in labels.categories if not isinstance(label, str)]
    are_whole = not any(number % 1 for number in numbers)
    if are_whole and len(numbers) <= _MOST_WHOLE_NUMBERS_ALWAYS_ACCEPTED:
        return  # a small table may have only a row or two of each class
    if looks_continuous(len(numbers), are_whole, n_rows):
        raise DataError(
            f"The target {labels.name!r} looks continuous: it has {len(numbers):,} different "
            "numbers, and gaintree predicts classes. Choose another target, group the values "
            "into ranges or, if each number really is a class, list the column in categorical or "
            "give the labels as text."
        )
