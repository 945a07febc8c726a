"""How Numba is driven so that compiling is quick and happens once."""

import gc
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core import codegen, compiler, event, typed_passes, untyped_passes
from numba.core.typing import templates
from numba.extending import overload

from gaintree.kernel_cache import KernelCache

# Without the runtime there is no reference counting, which triples the cost of nested calls.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
# The shortcuts below use private hooks. Any other version runs the same code, but starts slower.
_IS_TESTED = numba.version_info.short in ((0, 66), (0, 68))
_USES_HOOKS = _IS_TESTED and not os.environ.get("GAINTREE_NO_NUMBA_HOOKS")


class _UnfinishedLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    """Code that is only ever linked into a kernel, and is optimised there.

    Numba would optimise it and make machine code at every level of calls, which takes twice as
    long.
    """

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _WholeLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    """A kernel whose routines are private to it, so that their unused arguments can be dropped.

    A call passes every field of every array in a named tuple, which is hundreds of words.
    """

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage.name == "linkonce_odr":
                function.linkage = "internal"
        super()._optimize_final_module()


class _Lean(compiler.Compiler):  # type: ignore[misc]
    """Leaves out the passes for closures and array expressions, which kernels do not have."""

    def define_pipelines(self) -> Any:
        (pipeline,) = super().define_pipelines()
        idle = untyped_passes.InlineClosureLikes, typed_passes.NopythonRewrites
        pipeline.passes = [each for each in pipeline.passes if each[0] not in idle]
        pipeline.finalize()
        return [pipeline]


class _Whole(_Lean):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.state.library = _WholeLibrary(self.state.targetctx.codegen(), "kernel")
        self.state.library.enable_object_caching()


class _LinkOnly(_Lean):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.state.library = _UnfinishedLibrary(self.state.targetctx.codegen(), "routine")
        # Never called, but Numba files the code under it: any distinct built-in method will do.
        self.state.targetctx.get_executable = lambda *_: object().__dir__


class _ForAnyCaller(dict[Any, Any]):
    """Compiled routines by argument types. Numba's key ends with the caller's options as well."""

    def __getitem__(self, key: Any) -> Any:
        return super().__getitem__(key[:-1])

    def __setitem__(self, key: Any, value: Any) -> None:
        super().__setitem__(key[:-1], value)


@cache
def configuration() -> str:
    """Return all that decides how kernels are compiled."""
    return repr((Path(__file__).read_bytes(), _USES_HOOKS, numba.config.BOUNDSCHECK))


def link(name: Callable[..., Any], function: Callable[..., Any], always_inline: bool) -> None:
    """Make a kernel's call of `name` compile `function` into that kernel."""
    options: dict[str, Any] = _OPTIONS | {"forceinline": always_inline}
    if _USES_HOOKS:
        options["pipeline_class"] = _LinkOnly
    overload(name, jit_options=options, strict=False)(lambda *_: function)
    if _USES_HOOKS:
        templates.builtin_registry.functions[-1]._impl_cache = _ForAnyCaller()


def entry_point(function: Callable[..., Any]) -> tuple[Any, KernelCache]:
    """Return `function` for Python to call, which loads or compiles it, and where it is kept."""
    pipeline = _Whole if _USES_HOOKS else compiler.Compiler
    compiled = numba.njit(**_OPTIONS, pipeline_class=pipeline)(function)
    compiled._cache = kept = KernelCache(function, loads_directly=_USES_HOOKS)
    load_or_compile = compiled.compile

    def compile_once(signature: Any) -> Any:
        with kept.locked(), _without_collecting():
            return load_or_compile(signature)

    compiled.compile = compile_once
    return compiled, kept


@contextmanager
def _without_collecting() -> Iterator[None]:
    """Compiling makes millions of objects, which the collector would search again and again."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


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
