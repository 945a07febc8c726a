"""Telling whoever is watching how far long work has got."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Watcher = Callable[[str, float | None], None]

_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


def report(stage: str, fraction: float | None = None) -> None:
    """Say what is being done and, if known, the fraction finished."""
    if watcher := _watcher.get():
        watcher(stage, fraction)


@contextmanager
def watching(watcher: Watcher | None) -> Iterator[None]:
    """Send the block's reports to `watcher`; None silences a step within larger work."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)
