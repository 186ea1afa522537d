"""Counts and scores for category codes.

All columns share one table: code c of a column is entry `offsets[column] + c`. The table's last entry takes
gaps and codes that are out of range.
"""

from typing import Any

import numpy as np

from plainbayes.kernels.faults import FRACTION, LARGEST, OUT_OF_RANGE
from plainbayes.kernels.jit import helper, kernel
from plainbayes.kernels.simd import LANES, TILE, load_tile, look_up_tile, prefetch, store_tile
from plainbayes.records import Array, Floats


@helper
def _faults(cell: Any, lowest: int) -> Any:
    if isinstance(cell, (np.float32, np.float64)):  # decided when compiling
        return ((cell < lowest) | (cell > LARGEST)) * OUT_OF_RANGE + (cell > np.floor(cell)) * FRACTION
    return (cell < lowest) * OUT_OF_RANGE


@helper
def _entry(cell: Any, offsets: Array, column: Any, spare: Any) -> Any:
    inside = (cell >= 0) & (cell < offsets[column + np.uint64(1)] - offsets[column])
    return offsets[column] + np.int32(cell) if inside else spare


@kernel
def find_largest(cells: Array, lowest: int, largest: Floats) -> int:
    """Raise `largest` to each column's largest code."""
    faults = 0
    for row in range(cells.shape[0]):
        for column in range(cells.shape[1]):
            cell = cells[row, column]
            largest[column] = cell if cell > largest[column] else largest[column]
            faults |= _faults(cell, lowest)
    return faults


@kernel
def count_codes(cells: Array, offsets: Array, labels: Array, weights: Floats, counts: Floats) -> None:
    """counts[label of row, entry of cell] += weight of row."""
    spare = offsets[cells.shape[1]]
    for row in range(cells.shape[0]):
        label = labels[row]
        weight = weights[row] if len(weights) else 1.0
        for column in range(cells.shape[1]):
            entry: Any = np.uint64(_entry(cells[row, column], offsets, np.uint64(column), spare))
            counts[label, entry] += weight


@kernel
def score_codes(cells: Array, lowest: int, offsets: Array, table: Floats, stage: Array, scores: Floats) -> int:
    """scores += sum over columns of table[entry of cell].

    `stage` is zeroed scratch for a tile of rows by a span of columns, whose part of the table fits the cache.
    """
    n_rows, n_columns = cells.shape
    width, spare, span = table.shape[1], offsets[n_columns], stage.shape[1]
    faults = 0
    for left in range(0, n_columns, span):
        taken = min(span, n_columns - left)
        for start in range(0, n_rows, TILE):
            for row in range(min(TILE, n_rows - start)):
                for place in range(np.uint64(taken)):
                    column = np.uint64(left) + place
                    cell = cells[np.uint64(start + row), column]
                    stage[row, place] = _entry(cell, offsets, column, spare) * width
                    faults |= _faults(cell, lowest)
            for lane in range(0, width, LANES):
                sums = load_tile(scores, start * width + lane, width)
                for place in range(taken):
                    prefetch(cells, (start + 2 * TILE) * n_columns + (left + place) * TILE)
                    sums = sums + look_up_tile(table, lane, stage, place, span)
                store_tile(scores, start * width + lane, width, sums)
    return faults
