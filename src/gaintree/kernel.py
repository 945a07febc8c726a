"""The decorators that compile gaintree's kernels.

Kernels release the GIL, allocate nothing and never recurse; their callers own all memory.
"""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, TypeVar, cast

import numba
import numpy as np

from gaintree import compiler
from gaintree.digest import digest_of
from gaintree.interpreter import interpreted

F = TypeVar("F", bound=Callable[..., Any])

wide = cast(Callable[[Any], int], np.int64)
"""Makes any number a 64-bit integer within a kernel, where `int` keeps a narrower type."""

_MOST_ELEMENTS = 8192
"""In any array of a tiny job. The smallest buffers have about half as many."""
_SECONDS_AS_PYTHON = 1.5


class _Entry:
    """The compiled form of one kernel, which is made when it is first called or asked for."""

    def __init__(self, function: Callable[..., Any], arguments: tuple[Any, ...]) -> None:
        # Numba files code under this name. By itself it watches only the function's own file.
        digest = digest_of(function, arguments, compiler.configuration())
        function.__qualname__ = f"{function.__name__}_{digest}"
        self.compiled, cache = compiler.entry_point(function)
        self.is_ready = cache.has_code()


class _Allowance:
    """The processor time for which a process may run tiny jobs as Python, in place of compiling."""

    def __init__(self) -> None:
        is_off = os.environ.get("GAINTREE_ALWAYS_COMPILE") or numba.config.BOUNDSCHECK
        self._seconds = 0.0 if is_off else _SECONDS_AS_PYTHON
        self._put_off: dict[_Entry, tuple[Any, ...]] = {}
        self.is_in_use = ContextVar("is_in_use", default=False)

    def covers(self, arguments: tuple[Any, ...]) -> bool:
        return self._seconds > 0 and _largest_array(arguments) <= _MOST_ELEMENTS

    @contextmanager
    def spending(self, entry: _Entry, arguments: tuple[Any, ...]) -> Iterator[None]:
        if entry not in self._put_off:
            self._put_off[entry] = tuple(map(entry.compiled.typeof_pyval, arguments))
        token, started = self.is_in_use.set(True), time.thread_time()
        try:
            yield
        finally:
            self.is_in_use.reset(token)
            self._seconds -= time.thread_time() - started

    def end(self) -> None:
        """Compile what has run as Python, so that the next such process runs nothing slowly."""
        self._seconds = 0.0
        put_off, self._put_off = self._put_off, {}
        for entry, signature in list(put_off.items()):
            entry.compiled.compile(signature)


_allowance = _Allowance()


def always_compile() -> None:
    """From now on, compile even for a tiny job."""
    _allowance.end()


def _largest_array(argument: object) -> int:
    if isinstance(argument, tuple):
        return max(map(_largest_array, argument), default=0)
    return argument.size if isinstance(argument, np.ndarray) else 0


def kernel(function: F) -> F:
    """Compile a function that Python calls, and keep the result on disk.

    Until it has been compiled, a tiny job runs it as Python, which is over far sooner.
    """
    as_python = interpreted(function)
    if numba.config.DISABLE_JIT:
        return cast(F, as_python)
    entry: _Entry | None = None

    @wraps(function)
    def call(*arguments: Any) -> Any:
        nonlocal entry
        if _allowance.is_in_use.get():  # the caller is a kernel that runs as Python
            return as_python(*arguments)
        entry = entry or _Entry(function, arguments)
        if not entry.is_ready:
            if _allowance.covers(arguments):
                with _allowance.spending(entry, arguments):
                    return as_python(*arguments)
            _allowance.end()
            entry.is_ready = True
        return entry.compiled(*arguments)

    compiler.link(call, function, always_inline=False)
    return cast(F, call)


def routine(function: F) -> F:
    """Compile a function that only kernels call."""
    compiler.link(function, function, always_inline=False)
    return function


def inline(function: F) -> F:
    """Compile a small function into each kernel that calls it."""
    compiler.link(function, function, always_inline=True)
    return function
