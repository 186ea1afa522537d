"""The one set of options that every kernel compiles with."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar, cast

from numba import njit
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

from plainbayes.kernels import compiling

Function = TypeVar("Function", bound=Callable[..., Any])

# Sums may be reordered and fused, which vectorises them. NaN and infinity keep their meaning.
_OPTIONS = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract"},
    "no_cfunc_wrapper": True,
}


@cache
def _sources() -> str:
    """A digest of every kernel's source."""
    return sha256(b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))).hexdigest()


class _Cache(FunctionCache):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        # Numba watches the function's own file alone, so an upgrade of a callee elsewhere would go unseen.
        self._cache_file._source_stamp = self._cache_file._source_stamp, _sources()

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):  # a full disk costs only the next start
            super().save_overload(signature, compiled)

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Numba's own first imports its whole compiler, and SciPy, though cached code needs only the runtime."""
        with suppress(Exception):  # whatever goes wrong, Numba's own way deals with it
            rtsys.initialize(context)
            if (loaded := self._load_overload(signature, context)) is not None:
                return loaded
        return super().load_overload(signature, context)


class _Compilations(event.Listener):  # type: ignore[misc]
    def on_start(self, compilation: Any) -> None:
        compiling.append(compilation)

    def on_end(self, compilation: Any) -> None:
        compiling.pop()


event.register("numba:compile", _Compilations())


def kernel(function: Function) -> Function:
    """Compile on first call, release the GIL, and cache the machine code across processes."""
    compiled = njit(**_OPTIONS)(function)
    with suppress(RuntimeError):  # no writable cache folder: compile in each process instead
        compiled._cache = _Cache(function)
    return cast(Function, compiled)


def helper(function: Function) -> Function:
    """A function that only kernels call. It is inlined, and needs no Python wrapper."""
    return cast(Function, njit(**_OPTIONS, no_cpython_wrapper=True, forceinline=True)(function))
