"""Counts and scores for category codes.

All columns share one table: code c of a column is entry `offsets[column] + c`. The table's last entry takes
gaps and codes that are out of range.
"""

import numpy as np

from plainbayes.kernels.faults import FRACTION, LARGEST, OUT_OF_RANGE
from plainbayes.kernels.jit import helper, kernel
from plainbayes.kernels.simd import LANES, TILE, load_tile, look_up_tile, prefetch, store_tile
from plainbayes.records import Array, Floats


@helper
def _faults(cell: float, lowest: int) -> int:
    return ((cell < lowest) | (cell > LARGEST)) * OUT_OF_RANGE + (cell > np.floor(cell)) * FRACTION


@helper
def _entry(cell: float, offsets: Array, column: int, spare: int) -> int:
    inside = (cell >= 0) & (cell < offsets[column + 1] - offsets[column])
    return offsets[column] + np.int32(cell) if inside else spare  # type: ignore[no-any-return]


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
            counts[label, np.uint64(_entry(cells[row, column], offsets, column, spare))] += weight


@kernel
def score_codes(cells: Array, lowest: int, offsets: Array, table: Floats, stage: Array, scores: Floats) -> int:
    """scores += sum over columns of table[entry of cell]. `stage` is zeroed scratch for one tile of rows."""
    n_rows, n_columns = cells.shape
    width, spare = table.shape[1], offsets[n_columns]
    faults = 0
    for start in range(0, n_rows, TILE):
        for row in range(min(TILE, n_rows - start)):
            for column in range(n_columns):
                cell = cells[np.uint64(start + row), column]
                stage[row, column] = _entry(cell, offsets, column, spare) * width
                faults |= _faults(cell, lowest)
        for lane in range(0, width, LANES):
            sums = load_tile(scores, start * width + lane, width)
            for column in range(n_columns):
                prefetch(cells, (start + 2 * TILE) * n_columns + column * TILE)
                sums = sums + look_up_tile(table, lane, stage, column, n_columns)
            store_tile(scores, start * width + lane, width, sums)
    return faults
