"""Errors and notices: how gaintree tells a user that something needs attention."""

import difflib
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any


class GaintreeError(ValueError):
    """A mistake the user can mend. The message says what, where, and the way out."""


class DataError(GaintreeError):
    """A table cannot be used as it is."""


class OptionError(GaintreeError):
    """An option has a value that makes no sense."""


class ModelError(GaintreeError):
    """A model file is unusable, or a tree lacks what was asked of it."""


class TreeOnlyError(ModelError, AttributeError):
    """A rule set was asked for what only a tree has."""

    @classmethod
    def about(cls, wanted: str) -> "TreeOnlyError":
        return cls(
            f"This model is a rule set, and {wanted} is only for trees. A rule set can be shown, "
            "applied, evaluated and exported to SQL or Python. For anything else, fit a tree."
        )


class ClusterError(GaintreeError):
    """A Dask cluster cannot be reached, or cannot finish the work."""


class Notice(UserWarning):
    """Something was left out or read in a way the user should know about."""


_MOST_REMEMBERED = 1000
_issued: dict[Any, Any] = {}
"""The notices that Python has shown, so that it does not repeat them."""

_held: ContextVar[list[str] | None] = ContextVar("held", default=None)


@contextmanager
def holding_notices() -> Iterator[list[str]]:
    """List the block's notices in place of issuing them."""
    token = _held.set(messages := list[str]())
    try:
        yield messages
    finally:
        _held.reset(token)


def notify(message: str) -> None:
    """Issue a Notice that points at the first caller outside gaintree."""
    if (held := _held.get()) is not None:
        held.append(message)
        return
    frame = sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("gaintree."):
        frame = frame.f_back
    # `warn` would remember every message for ever, and a server meets new categories without end.
    place = frame.f_code.co_filename, frame.f_lineno, frame.f_globals.get("__name__", "<string>")
    if len(_issued) > _MOST_REMEMBERED:
        _issued.clear()
    warnings.warn_explicit(message, Notice, *place, registry=_issued)


def counted(count: int, noun: str, plural: str = "") -> str:
    """Return a count with its noun.

    >>> counted(1, "row"), counted(1200, "leaf", "leaves")
    ('1 row', '1,200 leaves')
    """
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(values: Iterable[object], most: int = 12) -> str:
    """Return values quoted for a message, cut short if there are many.

    >>> listed("abcd", most=2)
    "'a', 'b' and 2 more"
    """
    every = list(values)
    shown = ", ".join(map(repr, every[:most]))
    return shown if len(every) <= most else f"{shown} and {len(every) - most:,} more"


def suggestion(name: object, known: Iterable[str], noun: str = "columns") -> str:
    """Return a sentence that offers the nearest known name, or else lists them.

    >>> suggestion("chrun", ["tenure", "Churn"])
    "Did you mean 'Churn'?"
    """
    if not (names := list(known)):
        return f"There are no {noun}."
    by_folded = {candidate.casefold(): candidate for candidate in names}
    close = difflib.get_close_matches(str(name).casefold(), by_folded, n=1, cutoff=0.7)
    return f"Did you mean {by_folded[close[0]]!r}?" if close else f"The {noun} are {listed(names)}."
