"""The one set of options that every kernel compiles with."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])

# Sums may be reordered and fused, which vectorises them. NaN and infinity keep their meaning.
_OPTIONS = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract"},
    "no_cfunc_wrapper": True,
}


def kernel(function: Function) -> Function:
    """Compile on first call, release the GIL, and cache the machine code across processes."""
    compiled = njit(**_OPTIONS)(function)
    with suppress(RuntimeError):  # no writable cache folder: compile in each process instead
        compiled.enable_caching()
    return cast(Function, compiled)


def helper(function: Function) -> Function:
    """A function that only kernels call. It is inlined, and needs no Python wrapper."""
    return cast(Function, njit(**_OPTIONS, no_cpython_wrapper=True, forceinline=True)(function))
