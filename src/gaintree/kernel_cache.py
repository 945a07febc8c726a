"""Where compiled kernels are kept. Nothing that goes wrong with it stops a kernel from running."""

import os
import pickle
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from numba.core import caching

# A crash can leave a file cut short.
_DAMAGE = EOFError, pickle.UnpicklingError


class _ForReading:
    def ensure_cache_path(self) -> None:
        """Numba passes over a folder that it cannot write to, even if the code is there."""


class _ChosenFolder(_ForReading, caching.UserProvidedCacheLocator):  # type: ignore[misc]
    pass


class _BesideTheSource(_ForReading, caching.InTreeCacheLocator):  # type: ignore[misc]
    pass


class _FirstChoice(caching.FunctionCache):  # type: ignore[misc]
    """NUMBA_CACHE_DIR if it is set, and otherwise the installation, writable or not."""

    class _impl_class(caching.CompileResultCacheImpl):  # type: ignore[misc]  # noqa: N801
        _locator_classes = _ChosenFolder, _BesideTheSource


class KernelCache(caching.NullCache):  # type: ignore[misc]
    """Writes where Numba would, and also reads what another user has compiled."""

    def __init__(self, function: Callable[..., Any], loads_directly: bool) -> None:
        self._loads_directly = loads_directly
        self._writable = _opened(caching.FunctionCache, function)
        self._readable = _opened(_FirstChoice, function) + self._writable

    def has_code(self) -> bool:
        """Say whether the kernel has been compiled before."""
        # Unlike Path.exists, this takes a folder that cannot be entered for an empty one.
        return any(os.access(cache._cache_file._index_path, os.R_OK) for cache in self._readable)

    def load_overload(self, signature: Any, context: Any) -> Any:
        for cache in self._readable:
            # Loading needs none of the 0.4 s of set-up that Numba does first.
            load = cache._load_overload if self._loads_directly else cache.load_overload
            with suppress(OSError, *_DAMAGE):
                if (code := load(signature, context)) is not None:
                    return code
        return None

    def save_overload(self, signature: Any, code: Any) -> None:
        for cache in self._writable:
            with suppress(OSError):
                try:
                    cache.save_overload(signature, code)
                except _DAMAGE:
                    cache.flush()
                    cache.save_overload(signature, code)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Make processes that start together wait for the first one's result, where locks exist."""
        with ExitStack() as stack:
            for cache in self._writable:
                with suppress(ImportError, OSError):
                    import fcntl

                    lock = stack.enter_context(Path(cache.cache_path, "gaintree.lock").open("a"))
                    fcntl.flock(lock, fcntl.LOCK_EX)
            yield


def _opened(kind: Any, function: Callable[..., Any]) -> list[Any]:
    """Return the cache of that kind, or none if it has no folder."""
    try:
        return [kind(function)]
    except (RuntimeError, OSError):
        return []
