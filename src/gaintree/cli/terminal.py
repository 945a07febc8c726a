"""What a command says on standard error: notices, progress and mistakes."""

import io
import os
import signal
import sys
import threading
import time
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any

import click

from gaintree import progress
from gaintree.errors import GaintreeError, Notice
from gaintree.i18n import Language, speaking, tr
from gaintree.signals import on_stop

if TYPE_CHECKING:
    from rich.progress import Progress

_QUIET_SECONDS = 0.5
_INTERRUPTED, _PIPE_CLOSED = 130, 141


class Terminal:
    """Shows a progress bar once work has taken long enough to need one."""

    def __init__(self) -> None:
        self._started = time.monotonic()
        self._bar: Progress | None = None
        self._stage = ""
        self._has_announced_compiling = False

    def say(self, message: str) -> None:
        self.clear()
        click.echo(message, err=True)

    def clear(self) -> None:
        if self._bar:
            self._bar.stop()
            self._bar = None

    def show_progress(self, stage: str, fraction: float | None) -> None:
        if not sys.stderr.isatty() or time.monotonic() - self._started < _QUIET_SECONDS:
            return
        if not self._bar or stage != self._stage:
            from rich.console import Console
            from rich.progress import Progress

            self.clear()
            self._bar = Progress(
                console=Console(stderr=True), transient=True, redirect_stdout=False
            )
            self._bar.add_task(stage, total=None if fraction is None else 1)
            self._bar.start()
            self._stage = stage
        self._bar.update(self._bar.task_ids[0], completed=fraction)

    def announce_compiling(self) -> None:
        if not self._has_announced_compiling:
            self._has_announced_compiling = True
            self.say("Compiling gaintree for this kind of job; later ones will skip this.")

    def show_warning(
        self, message: Warning | str, category: type[Warning], *_: Any, **__: Any
    ) -> None:
        if issubclass(category, Notice):
            self.say(tr("Note: {message}", message=message))
        else:
            self.say(tr("Warning: {message}", message=message))


def _repeat_lost_interrupt(lost: "sys.UnraisableHookArgs") -> None:
    """Ctrl-C that lands in one of the compiler's callbacks is swallowed there."""
    if lost.exc_type is KeyboardInterrupt:
        threading.Timer(0.01, signal.raise_signal, [signal.SIGINT]).start()
    else:
        sys.__unraisablehook__(lost)


@contextmanager
def terminal(language: Language = "en") -> Iterator[Terminal]:
    """Run a command, turning whatever a user can cause into one message and an exit status."""
    from gaintree.compiler import on_compile

    if isinstance(sys.stdout, io.TextIOWrapper):
        if isinstance(sys.stdout.buffer, io.RawIOBase):  # unbuffered, it can lose part of a write
            sys.stdout = io.TextIOWrapper(io.BufferedWriter(sys.stdout.detach()))
        sys.stdout.reconfigure(encoding="utf-8")
    sys.unraisablehook = _repeat_lost_interrupt
    shown = Terminal()
    try:
        with ExitStack() as stack:
            stack.enter_context(warnings.catch_warnings(action="always", category=Notice))
            # As exceptions, these remove partial files and stop a local cluster on their way out.
            stack.enter_context(on_stop(signal.default_int_handler))
            warnings.showwarning = shown.show_warning
            stack.enter_context(progress.watching(shown.show_progress))
            stack.enter_context(on_compile(shown.announce_compiling))
            stack.enter_context(speaking(language))
            stack.callback(shown.clear)
            yield shown
            sys.stdout.flush()
    except GaintreeError as error:
        raise click.ClickException(str(error)) from None
    except MemoryError:
        raise click.ClickException("Out of memory. Use fewer rows or columns.") from None
    except KeyboardInterrupt:
        shown.say("Interrupted.")
        sys.exit(_INTERRUPTED)
    except OSError as error:
        # Python would otherwise try to flush standard output again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        if isinstance(error, BrokenPipeError):
            sys.exit(_PIPE_CLOSED)
        raise click.ClickException(f"{error.filename or 'Output'}: {error.strerror}.") from None
