"""Running kernels as plain Python for a tiny job, or to step through them (NUMBA_DISABLE_JIT=1).

Compiled code differs from NumPy in three ways, which a kernel's arguments are made to imitate: it
does integer arithmetic in 64 bits, it has a record's fields as attributes, and it overflows in
silence.
"""

from collections.abc import Callable, Iterator
from functools import wraps
from typing import Any

import numpy as np

_NARROW = frozenset({np.int8, np.int16, np.int32, np.uint8, np.uint16, np.uint32})


def interpreted(function: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(function)
    def call(*arguments: Any) -> Any:
        with np.errstate(all="ignore"):
            return _as_python(function(*map(_as_argument, arguments)))

    return call


def _as_argument(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return value.view(_Array)
    if isinstance(value, tuple):
        return getattr(value, "_make", tuple)(map(_as_argument, value))
    return np.float64(value) if isinstance(value, float) else _as_element(value)


def _as_element(value: Any) -> Any:
    if type(value) in _NARROW:
        return np.int64(value)
    return _Record(value) if type(value) is np.void else value


def _as_python(result: Any) -> Any:
    if isinstance(result, tuple):
        return tuple(map(_as_python, result))
    return result.item() if isinstance(result, np.generic) else result


class _Array(np.ndarray[Any, Any]):
    def __getitem__(self, key: Any) -> Any:
        return _as_element(super().__getitem__(key))

    def __setitem__(self, key: Any, value: Any) -> None:
        super().__setitem__(key, value._element if isinstance(value, _Record) else value)

    def __iter__(self) -> Iterator[Any]:
        return (self[at] for at in range(len(self)))

    def __repr__(self) -> str:
        return repr(self.view(np.ndarray))

    __str__ = __repr__


class _Record:
    """Unlike `np.record`, it lets a field have a name such as `size`."""

    def __init__(self, element: np.void) -> None:
        vars(self)["_element"] = element

    def __getattr__(self, field: str) -> Any:
        if field not in self._element.dtype.fields:
            raise AttributeError(field)
        return _as_element(self._element[field])

    def __setattr__(self, field: str, value: Any) -> None:
        self._element[field] = value

    def __repr__(self) -> str:
        return repr(dict(zip(self._element.dtype.names, self._element.item(), strict=True)))
