"""The signals that ask a program to stop."""

import signal
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

_STOPS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]


@contextmanager
def on_stop(handler: Callable[[int, Any], Any]) -> Iterator[None]:
    """Handle the signals that ask a program to stop, apart from any that it was told to ignore."""
    with ExitStack() as stack:
        for number in _STOPS:
            if (earlier := signal.getsignal(number)) != signal.SIG_IGN:
                stack.callback(signal.signal, number, earlier)
                signal.signal(number, handler)
        yield
