"""The decorators that compile gaintree's kernels.

Kernels release the GIL, allocate nothing and never recurse; their callers own all memory. A
constant that a kernel uses must live here or in a module with compiled functions, because the
cache is keyed on those sources.
"""

import hashlib
import re
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np

from gaintree import compiler

F = TypeVar("F", bound=Callable[..., Any])

wide = cast(Callable[[Any], int], np.int64)
"""Makes any number a 64-bit integer within a kernel, where `int` keeps a narrower type."""

_COMPILES = re.compile(rb"\n@(kernel|routine|inline)\b|\n(EPSILON|_OPTIONS) =")


def _digest_of_kernel_sources() -> str:
    sources = (path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))
    kernels = b"".join(text for text in sources if _COMPILES.search(text))
    return hashlib.sha256(kernels + repr(numba.config.BOUNDSCHECK).encode()).hexdigest()[:12]


_DIGEST = _digest_of_kernel_sources()


def kernel(function: F) -> F:
    """Compile, on first use, a function that Python calls, and keep the result on disk."""
    compiled: list[Callable[..., Any]] = []

    @wraps(function)
    def call(*arguments: Any) -> Any:
        if not compiled:
            compiled.append(compiler.entry_point(function))
        return compiled[0](*arguments)

    # Numba's cache watches only the function's own file, and would miss a changed callee.
    function.__qualname__ += f"_{_DIGEST}"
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
