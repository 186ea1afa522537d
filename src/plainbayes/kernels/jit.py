"""The one set of options that every kernel compiles with."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

from numba import njit
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

Function = TypeVar("Function", bound=Callable[..., Any])

# Sums may be reordered and fused, which vectorises them. NaN and infinity keep their meaning.
_OPTIONS = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract"},
    "no_cfunc_wrapper": True,
}


class _QuickCache(FunctionCache):  # type: ignore[misc]
    """Numba imports its whole compiler, and SciPy, before it loads cached code, which needs only the runtime."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        with suppress(Exception):  # whatever goes wrong, Numba's own way deals with it
            rtsys.initialize(context)
            if (loaded := self._load_overload(signature, context)) is not None:
                return loaded
        return super().load_overload(signature, context)


def kernel(function: Function) -> Function:
    """Compile on first call, release the GIL, and cache the machine code across processes."""
    compiled = njit(**_OPTIONS)(function)
    with suppress(RuntimeError):  # no writable cache folder: compile in each process instead
        compiled._cache = _QuickCache(function)
    return cast(Function, compiled)


def helper(function: Function) -> Function:
    """A function that only kernels call. It is inlined, and needs no Python wrapper."""
    return cast(Function, njit(**_OPTIONS, no_cpython_wrapper=True, forceinline=True)(function))
