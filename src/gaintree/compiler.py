"""How Numba is driven so that compiling is quick and happens once."""

import pickle
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import numba
from numba.core import codegen, compiler, event
from numba.extending import overload

# Without the runtime there is no reference counting, which triples the cost of nested calls.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
# Two shortcuts below use private hooks. Any other version runs the same code, but starts slower.
_IS_TESTED = numba.version_info.short == (0, 68)


class _UnfinishedLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    """Code that is only ever linked into a kernel, and is optimised there.

    Numba would optimise it and make machine code at every level of calls, which takes twice as
    long.
    """

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _LinkOnly(compiler.Compiler):  # type: ignore[misc]
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.state.library = _UnfinishedLibrary(self.state.targetctx.codegen(), "routine")
        # Never called, but Numba files the code under it: any distinct built-in method will do.
        self.state.targetctx.get_executable = lambda *_: object().__dir__


def link(name: Callable[..., Any], function: Callable[..., Any], always_inline: bool) -> None:
    """Make a kernel's call of `name` compile `function` into that kernel."""
    options: dict[str, Any] = _OPTIONS | {"forceinline": always_inline}
    if _IS_TESTED:
        options["pipeline_class"] = _LinkOnly
    overload(name, jit_options=options, strict=False)(lambda *_: function)


def entry_point(function: Callable[..., Any]) -> Callable[..., Any]:
    """Return `function` compiled for Python to call, kept on disk if any folder is writable."""
    compiled = numba.njit(**_OPTIONS)(function)
    with suppress(RuntimeError):
        compiled.enable_caching()
        load_or_compile = compiled.compile
        if _IS_TESTED:  # loading needs none of the 0.4 s of set-up that compiling does
            compiled._cache.load_overload = compiled._cache._load_overload

        def compile_once(signature: Any) -> Any:
            with _alone_in(Path(compiled.stats.cache_path)):
                try:
                    return load_or_compile(signature)
                except (EOFError, pickle.UnpicklingError):  # a crash left a cache file cut short
                    compiled._cache.flush()
                    return load_or_compile(signature)

        compiled.compile = compile_once
    return compiled  # type: ignore[no-any-return]


@contextmanager
def _alone_in(folder: Path) -> Iterator[None]:
    """Make processes that start together wait for the first one's result, where locks exist."""
    with ExitStack() as stack:
        with suppress(ImportError, OSError):
            import fcntl

            fcntl.flock(stack.enter_context((folder / "gaintree.lock").open("a")), fcntl.LOCK_EX)
        yield


class _CompileListener(event.Listener):  # type: ignore[misc]
    def __init__(self, callback: Callable[[], None]) -> None:
        self.callback = callback

    def on_start(self, _: object) -> None:
        self.callback()

    def on_end(self, _: object) -> None:
        pass


@contextmanager
def on_compile(callback: Callable[[], None]) -> Iterator[None]:
    """Call `callback` whenever, within the block, a kernel is not found on disk."""
    with event.install_listener("numba:compile", _CompileListener(callback)):
        yield
