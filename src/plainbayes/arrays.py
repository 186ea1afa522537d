"""Small operations on arrays that several layers need."""

import numpy as np

from plainbayes.records import Array, Floats


def grouped_order(codes: Array) -> Array:
    """The places of the codes from the lowest up, and in their own order among equals."""
    narrow = np.min_scalar_type(codes.max(initial=0))  # NumPy radix-sorts short integers
    return codes.astype(narrow).argsort(kind="stable")


def take(array: Floats, places: Array, axis: int) -> Floats:
    """`np.take`, with zeros for the place -1."""
    if not array.shape[axis] or places.max(initial=-1) < 0:
        return np.zeros((*array.shape[:axis], len(places), *array.shape[axis + 1 :]))
    taken = array.take(places, axis)
    taken.swapaxes(0, axis)[places < 0] = 0
    return taken


def sum_of(one: Floats | None, other: Floats | None) -> Floats | None:
    """The sum, where None stands for zeros."""
    return other if one is None else one if other is None else one + other


def ratio(top: Floats, bottom: Floats) -> Floats:
    """top / bottom, and 0 where there is nothing to divide by."""
    return np.divide(top, bottom, out=np.zeros(top.shape), where=bottom > 0)


def offsets_of(sizes: Array) -> Array:
    offsets = np.zeros(len(sizes) + 1, np.int32)
    offsets[1:] = sizes.cumsum()
    return offsets


def aligned_zeros(n_rows: int, width: int) -> Floats:
    """A table that starts on a cache line, so that no vector straddles two."""
    memory = np.zeros(n_rows * width + 8)
    first = -memory.ctypes.data % 64 // 8
    return memory[first : first + n_rows * width].reshape(n_rows, width)
