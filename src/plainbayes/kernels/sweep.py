"""Predicting under many smoothing strengths in one pass, one strength to each lane."""

import numpy as np

from plainbayes.kernels.jit import kernel
from plainbayes.kernels.simd import LANES, TILE, load_tile, prefetch, splat, store_tile
from plainbayes.records import Array, Floats

STRENGTHS = TILE * LANES
_ROWS_AT_A_TIME = 8  # scored class by class, so that one class's terms stay in the cache
_AHEAD = 16


@kernel
def best_under_each(
    starts: Array, columns: Array, amounts: Floats, places: Array, terms: Floats, base: Floats, best: Array
) -> None:
    """best[row, lane] = argmax over classes of base[class, lane] + sum(amount * terms[places[column, class], lane]).

    The columns of the sparse rows are not checked.
    """
    n_rows, n_classes, last = len(starts) - 1, len(base), len(columns) - 1
    score, highest = np.empty(STRENGTHS), np.empty((_ROWS_AT_A_TIME, STRENGTHS))
    for first in range(0, n_rows, _ROWS_AT_A_TIME):
        stop, offset = min(first + _ROWS_AT_A_TIME, n_rows), np.uint64(starts[first])
        near = np.empty((starts[stop] - starts[first], n_classes), places.dtype)
        for index in range(len(near)):
            prefetch(places, np.int64(columns[min(starts[first] + index + _AHEAD, last)]) * n_classes)
            column = np.uint64(columns[offset + np.uint64(index)])
            for label in range(n_classes):
                near[index, label] = places[column, label]
        highest[:] = -np.inf
        for label in range(n_classes):
            for row in range(first, stop):
                sums = load_tile(base, label * STRENGTHS, LANES)
                for entry in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
                    place = np.int64(near[entry - offset, label]) * STRENGTHS
                    sums = sums + splat(amounts[entry]) * load_tile(terms, place, LANES)
                store_tile(score, 0, LANES, sums)
                for lane in range(STRENGTHS):
                    leads = score[lane] > highest[row - first, lane]
                    highest[row - first, lane] = score[lane] if leads else highest[row - first, lane]
                    best[row, lane] = label if leads else best[row, lane]
