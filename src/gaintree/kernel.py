"""The decorators that compile gaintree's kernels.

Kernels release the GIL, allocate nothing and never recurse; their callers own all memory.
"""

from collections.abc import Callable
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


def kernel(function: F) -> F:
    """Compile, on first use, a function that Python calls, and keep the result on disk."""
    if numba.config.DISABLE_JIT:
        return cast(F, interpreted(function))
    compiled: list[Callable[..., Any]] = []

    @wraps(function)
    def call(*arguments: Any) -> Any:
        if not compiled:
            # Numba files code under this name. By itself it watches only the function's own file.
            digest = digest_of(function, arguments, compiler.configuration())
            function.__qualname__ = f"{function.__name__}_{digest}"
            compiled.append(compiler.entry_point(function))
        return compiled[0](*arguments)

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
