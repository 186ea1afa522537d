"""Moments and bell-curve scores."""

import numpy as np

from plainbayes.kernels.faults import LARGEST, MALFORMED, OUT_OF_RANGE
from plainbayes.kernels.jit import kernel
from plainbayes.kernels.simd import (
    AHEAD,
    LANES,
    TILE,
    load,
    load_tile,
    prefetch,
    splat_tile,
    store_tile,
    unless_nan,
)
from plainbayes.records import Array, Floats


@kernel
def sum_clean_moments(cells: Array, labels: Array, weights: Floats, shift: Floats, unset: Array, sums: Floats) -> int:
    """`sum_moments` at the speed of memory, with no checks: a gap or a huge cell shows in the sums.

    Each class's weight goes to the first column alone.
    """
    for row in range(cells.shape[0]):
        for column in range(0, cells.shape[1] if cells.shape[1] < AHEAD else 0, 8):
            prefetch(cells, row * cells.shape[1] + column + AHEAD)
        label = labels[row]
        weight = weights[row] if len(weights) else 1.0
        if unset[label]:
            for column in range(cells.shape[1]):
                shift[label, column] = cells[row, column]
            unset[label] = weight == 0
        sums[label, 0, 0] += weight
        for column in range(cells.shape[1]):
            distance = cells[row, column] - shift[label, column]
            sums[label, 1, column] += weight * distance
            sums[label, 2, column] += weight * distance * distance
    return 0


@kernel
def sum_moments(cells: Array, labels: Array, weights: Floats, shift: Floats, unset: Array, sums: Floats) -> int:
    """sums[class] += (w, w d, w d^2) for each cell that is no gap, where d = cell - shift[class].

    A shift near the data keeps the squares small. While `unset[class]` holds, each shift that is still NaN
    takes the first value seen.
    """
    n_columns = cells.shape[1]
    faults = 0
    for row in range(cells.shape[0]):
        label = labels[row]
        weight = weights[row] if len(weights) else 1.0
        if unset[label] and weight > 0:
            waiting = False
            for column in range(n_columns):
                if shift[label, column] != shift[label, column]:
                    shift[label, column] = cells[row, column]
                waiting |= shift[label, column] != shift[label, column]
            unset[label] = waiting
        for column in range(n_columns):
            cell = np.float64(cells[row, column])
            faults |= OUT_OF_RANGE if abs(cell) > LARGEST else 0
            distance = cell - shift[label, column]
            seen = distance == distance
            distance = distance if seen else 0.0
            sums[label, 0, column] += weight if seen else 0.0
            sums[label, 1, column] += weight * distance
            sums[label, 2, column] += weight * distance * distance
    return faults


@kernel
def score_bells(cells: Array, table: Floats, stage: Floats, scores: Floats) -> int:
    """scores += sum over columns of curve * (cell - mean)^2, or of `gap` where the cell is NaN.

    `table[column]` is (mean, curve, gap). Rows pass a few at a time through `stage`, which stays in the cache.
    """
    n_columns, _, width = table.shape
    n_rows, step = len(cells) // n_columns, len(stage) // n_columns
    faults = 0
    for start in range(0, n_rows, step):
        size = min(step, n_rows - start)
        first = np.uint64(start * n_columns)
        gaps = 0
        for place in range(np.uint64(size * n_columns)):
            cell = np.float64(cells[first + place])
            stage[place] = cell
            gaps |= cell != cell
            faults |= OUT_OF_RANGE if abs(cell) > LARGEST else 0
        for lane in range(0, width, LANES):
            for row in range(0, size, TILE):
                sums = load_tile(scores, (start + row) * width + lane, width)
                if gaps:
                    for column in range(n_columns):
                        at = column * 3 * width + lane
                        distance = splat_tile(stage, row * n_columns + column, n_columns) - load(table, at)
                        term = distance * load(table, at + width) * distance
                        sums = sums + unless_nan(term, load(table, at + 2 * width))
                else:  # the same, with the multiplication and the addition fused
                    for column in range(n_columns):
                        prefetch(cells, (start + step + row) * n_columns + column * TILE)
                        at = column * 3 * width + lane
                        distance = splat_tile(stage, row * n_columns + column, n_columns) - load(table, at)
                        sums = sums + distance * load(table, at + width) * distance
                store_tile(scores, (start + row) * width + lane, width, sums)
    return faults


@kernel
def sum_sparse_moments(
    starts: Array, columns: Array, cells: Array, labels: Array, weights: Floats, shift: Floats, sums: Floats
) -> int:
    """As `sum_moments` over the stored cells of a CSR matrix. A fourth sum is the weight of the gaps."""
    for row in range(len(starts) - 1):
        label = labels[row]
        weight = weights[row] if len(weights) else 1.0
        for entry in range(starts[row], starts[row + 1]):
            column, cell = np.uint64(columns[entry]), np.float64(cells[entry])
            if column >= np.uint64(shift.shape[1]):
                return MALFORMED
            if abs(cell) > LARGEST:
                return OUT_OF_RANGE
            distance = cell - shift[label, column]
            if cell == cell:
                sums[label, 0, column] += weight
                sums[label, 1, column] += weight * distance
                sums[label, 2, column] += weight * distance * distance
            else:
                sums[label, 3, column] += weight
    return 0


@kernel
def score_sparse_bells(
    starts: Array, columns: Array, cells: Array, table: Floats, places: Array, aside: Floats, scores: Floats
) -> int:
    """scores += each stored cell's term minus the term of a zero.

    A column with a place, 0 or more, is copied there in `aside` instead, to be scored by `score_bells`.
    """
    for row in range(len(starts) - 1):
        for entry in range(starts[row], starts[row + 1]):
            column, cell = np.uint64(columns[entry]), np.float64(cells[entry])
            if column >= np.uint64(len(table)):
                return MALFORMED
            if abs(cell) > LARGEST:
                return OUT_OF_RANGE
            if places[column] >= 0:
                aside[row, places[column]] = cell
                continue
            for label in range(table.shape[2]):
                mean, curve, gap = table[column, 0, label], table[column, 1, label], table[column, 2, label]
                change = curve * cell * (cell - 2 * mean) if cell == cell else gap - curve * mean * mean
                scores[row, label] += change
    return 0
