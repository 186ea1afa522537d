"""Turning a run of rows from column order into row order, which is what the other kernels read."""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from plainbayes.kernels.jit import kernel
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
        stop = min(strip + _STRIP, len(out))
        for source in range(len(sources)):
            stride, column = sources[source, 1], np.uint64(sources[source, 2])
            address = sources[source, 0] + start * stride
            for row in range(strip, stop):
                out[np.uint64(row), column] = _value_at(address + row * stride, like)


@kernel
def locate_rows(starts: Array, rows: Array, start: int, stop: int, spans: Array, row_starts: Array) -> None:
    """For rows start..stop of a CSC matrix with sorted indices: each column's span, and each row's size.

    Sizes go into `row_starts[2:]`, which `transpose_rows` takes after a cumulative sum.
    """
    for column in range(len(spans)):
        low, high = starts[column], starts[column + 1]
        while low < high:
            middle = low + (high - low) // 2
            if rows[middle] < start:
                low = middle + 1
            else:
                high = middle
        spans[column, 0] = low
        while low < starts[column + 1] and rows[low] < stop:
            row_starts[rows[low] - start + 2] += 1
            low += 1
        spans[column, 1] = low


@kernel
def transpose_rows(
    rows: Array, cells: Array, start: int, spans: Array, row_starts: Array, columns: Array, values: Array
) -> None:
    """Write the located entries as CSR, leaving its index pointers in `row_starts[:-1]`."""
    for column in range(len(spans)):
        for entry in range(np.uint64(spans[column, 0]), np.uint64(spans[column, 1])):
            row = np.uint64(rows[entry] - start + 1)
            place = np.uint64(row_starts[row])
            row_starts[row] += 1
            columns[place], values[place] = column, cells[entry]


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
