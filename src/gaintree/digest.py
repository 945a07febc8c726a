"""A digest of all that is compiled into a kernel, so that stale code is never loaded from disk.

It follows the names that the kernel uses, to the functions that it calls and to the values of
constants, wherever they are defined. No other edit changes it.
"""

import hashlib
from collections.abc import Callable, Iterator
from inspect import unwrap
from types import FunctionType, ModuleType
from typing import Any

import numpy as np


def digest_of(kernel: Callable[..., Any], arguments: tuple[Any, ...], configuration: str) -> str:
    parts: list[object] = [configuration, *_field_names(arguments)]
    functions = [kernel]
    for function in functions:  # which grows as calls are found
        code = function.__code__
        parts.append((code.co_code, code.co_consts, code.co_names, function.__defaults__))
        for value in _values_named(code.co_names, function.__globals__):
            if not isinstance(value, FunctionType):
                parts.append(_described(value))
                continue
            if (callee := unwrap(value)) not in functions:
                functions.append(callee)
            parts.append(functions.index(callee))
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]


def _field_names(argument: object) -> Iterator[str]:
    """Numba tells arguments apart by their types and dtypes, but not by a named tuple's fields."""
    if isinstance(argument, tuple):
        yield from getattr(argument, "_fields", ())
        for item in argument:
            yield from _field_names(item)


def _values_named(names: tuple[str, ...], namespace: dict[str, Any]) -> Iterator[object]:
    """Yield what the names stand for, as globals or as attributes of gaintree's modules."""
    for value in (namespace[name] for name in names if name in namespace):
        if not isinstance(value, ModuleType):
            yield value
        elif value.__name__.startswith(f"{__package__}."):
            yield from _values_named(names, vars(value))
        else:
            yield value.__name__


def _described(constant: Any) -> object:
    """Return a constant in a form whose `repr` leaves nothing out."""
    if isinstance(constant, np.ndarray):
        return constant.dtype, constant.tolist()
    return constant, getattr(constant, "_fields", ())
