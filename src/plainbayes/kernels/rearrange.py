"""Turning a run of rows from column order into row order, which is what the other kernels read."""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from plainbayes.kernels.jit import kernel
from plainbayes.kernels.simd import prefetch
from plainbayes.records import Array

_STRIP = 64  # rows copied at a time, so that the lines being written stay in the cache


@intrinsic  # type: ignore[untyped-decorator]
def _value_at(_: Any, address: Any, like: Any) -> Any:
    def generate(context: Any, builder: Any, __: Any, values: Any) -> Any:
        pointer = builder.inttoptr(values[0], context.get_data_type(like.dtype).as_pointer())
        return builder.load(pointer, align=1)

    return like.dtype(types.int64, like), generate


@kernel
def gather_columns(sources: Array, like: Array, start: int, out: Array) -> None:
    """Copy rows from `start` on into `out`. A source is a column's (address, stride, place in `out`).

    All have the dtype of `like`. Addresses let one kernel read a Fortran array and the columns of a frame.
    """
    for strip in range(0, len(out), _STRIP):
        for source in range(len(sources)):
            stride, column = sources[source, 1], np.uint64(sources[source, 2])
            address = sources[source, 0] + start * stride
            # The processor will not fetch ahead in so many columns at once.
            for row in range(strip + _STRIP, strip + 2 * _STRIP, 8):
                prefetch(sources, (address + row * stride - np.int64(sources.ctypes.data)) >> 3)
            for row in range(strip, min(strip + _STRIP, len(out))):
                out[np.uint64(row), column] = _value_at(address + row * stride, like)


@kernel
def is_ordered(starts: Array, indices: Array, limit: int) -> bool:
    """Whether each run of indices ascends strictly within 0..limit."""
    ordered = True
    for run in range(len(starts) - 1):
        first, stop = np.uint64(starts[run]), np.uint64(starts[run + 1])
        if first < stop:
            ordered &= indices[first] >= 0 and indices[stop - np.uint64(1)] < limit
        for entry in range(first + np.uint64(1), stop):
            ordered &= indices[entry - np.uint64(1)] < indices[entry]
    return ordered
