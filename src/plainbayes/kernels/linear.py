"""Counts and scores for the families whose score is linear in the cells.

A `rule` is (reading, cut, lowest, highest): how to read a cell, and the range it must lie in.
"""

import numpy as np

from plainbayes.kernels.faults import GAP, MALFORMED, OUT_OF_RANGE, REPEATED
from plainbayes.kernels.jit import helper, kernel
from plainbayes.kernels.simd import (
    AHEAD,
    LANES,
    TILE,
    fold,
    load,
    load_tile,
    look_up_tile,
    prefetch,
    splat,
    splat_tile,
    store,
    store_tile,
)
from plainbayes.records import Array, Floats

Rule = tuple[float, float, float, float]
AS_IT_IS, ABOVE_CUT, IS_GAP = 0.0, 1.0, 2.0

_STAGED_ENTRIES = 128


@helper
def _read(cell: float, rule: Rule) -> tuple[float, int]:
    """A cell's amount under the rule, with a gap as 0, and its faults."""
    reading, cut, lowest, highest = rule
    gap = cell != cell
    if reading == ABOVE_CUT:
        amount = 1.0 if cell > cut else 0.0
    elif reading == IS_GAP:
        amount = 1.0 if gap else 0.0
    else:
        amount = 0.0 if gap else cell
    return amount, gap * GAP + ((cell < lowest) | (cell > highest)) * OUT_OF_RANGE


@kernel
def sum_dense(cells: Array, rule: Rule, labels: Array, weights: Floats, sums: Floats) -> int:
    """sums[label of row, column] += weight of row * amount."""
    faults = 0
    for row in range(cells.shape[0]):
        for column in range(0, cells.shape[1] if cells.shape[1] < AHEAD else 0, 8):
            prefetch(cells, row * cells.shape[1] + column + AHEAD)
        label = labels[row]
        weight = weights[row] if len(weights) else 1.0
        for column in range(cells.shape[1]):
            amount, found = _read(np.float64(cells[row, column]), rule)
            sums[label, column] += weight * amount
            faults |= found
    return faults


@kernel
def sum_sparse(
    starts: Array,
    columns: Array,
    cells: Array,
    rule: Rule,
    rows: Array,
    labels: Array,
    weights: Floats,
    sums: Floats,
) -> int:
    """As `sum_dense`, for the given rows of a CSR matrix."""
    faults = 0
    for place in range(len(rows)):
        row = rows[place]
        if place + 2 < len(rows):  # the rows may be scattered, which the processor cannot foresee
            for entry in range(starts[rows[place + 2]], starts[rows[place + 2] + 1], 8):
                prefetch(columns, entry)
                prefetch(cells, entry)
        label = labels[row]
        weight = weights[row] if len(weights) else 1.0
        for entry in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            column = np.uint64(columns[entry])
            if column >= np.uint64(sums.shape[1]):
                return MALFORMED
            amount, found = _read(np.float64(cells[entry]), rule)
            sums[label, column] += weight * amount
            faults |= found
    return faults


@kernel
def sum_by_column(
    starts: Array,
    rows: Array,
    cells: Array,
    rule: Rule,
    labels: Array,
    weights: Floats,
    first: int,
    sums: Floats,
) -> int:
    """As `sum_dense`, for the columns from `first` on of a CSC matrix whose indices have been checked."""
    faults = 0
    for column in range(len(starts) - 1):
        for entry in range(np.uint64(starts[column]), np.uint64(starts[column + 1])):
            row = np.uint64(rows[entry])
            amount, found = _read(np.float64(cells[entry]), rule)
            sums[labels[row], np.uint64(first + column)] += weights[row] * amount if len(weights) else amount
            faults |= found
    return faults


@kernel
def read_cells(cells: Array, rule: Rule, amounts: Floats) -> int:
    """The amounts of a flat run of cells."""
    faults = 0
    for place in range(len(cells)):
        amounts[place], found = _read(np.float64(cells[place]), rule)
        faults |= found
    return faults


@kernel
def score_dense(cells: Array, rule: Rule, table: Floats, stage: Floats, scores: Floats) -> int:
    """scores += amounts @ table, through `stage`: a few rows by a span of columns, which stay in the cache."""
    n_columns, width = table.shape
    n_rows, (step, span) = len(cells) // n_columns, stage.shape
    amounts, whole_rows = stage.ravel(), span == n_columns
    faults = 0
    for start in range(0, n_rows, step):
        size = min(step, n_rows - start)
        for left in range(0, n_columns, span):
            taken = min(span, n_columns - left)
            for run in range(1 if whole_rows else size):
                source, target = np.uint64((start + run) * n_columns + left), np.uint64(run * span)
                for place in range(np.uint64(size * span if whole_rows else taken)):
                    amounts[target + place], found = _read(np.float64(cells[source + place]), rule)
                    faults |= found
            for lane in range(0, width, LANES):
                for row in range(0, size, TILE):
                    sums = load_tile(scores, (start + row) * width + lane, width)
                    # The cells that are staged next are fetched between the products, a cache line for each column.
                    coming = (start + row) * n_columns + (left + span if left + span < n_columns else step * n_columns)
                    for column in range(taken):
                        line = column * TILE if whole_rows else (column & 7) * n_columns + (column & -8)
                        prefetch(cells, coming + line)
                        terms = load(table, (left + column) * width + lane)
                        sums = sums + splat_tile(stage, row * span + column, span) * terms
                    store_tile(scores, (start + row) * width + lane, width, sums)
    return faults


@kernel
def score_sparse(starts: Array, columns: Array, cells: Array, rule: Rule, table: Floats, scores: Floats) -> int:
    """As `score_dense`, for a CSR matrix. A tile of entries is looked up at once, so their cache misses overlap."""
    n_columns, width = table.shape
    amounts, places = np.empty(_STAGED_ENTRIES + TILE), np.empty(_STAGED_ENTRIES + TILE, np.int64)
    stop = starts[len(starts) - 1] if table.size > 1 << 18 else 0  # of the entries whose table rows are fetched ahead
    faults = 0
    for row in range(len(starts) - 1):
        for first in range(starts[row], starts[row + 1], _STAGED_ENTRIES):
            size = min(_STAGED_ENTRIES, starts[row + 1] - first)
            for step in range(np.uint64(size)):
                entry = np.uint64(first) + np.uint64(step)
                amounts[step], found = _read(np.float64(cells[entry]), rule)
                places[step] = columns[entry] * width
                faults |= found | (MALFORMED if np.uint64(columns[entry]) >= np.uint64(n_columns) else 0)
            if faults & MALFORMED:
                return faults
            for spare in range(size, size + TILE):
                amounts[np.uint64(spare)], places[np.uint64(spare)] = 0.0, 0
            for place in range(0, size, TILE):
                prefetch(cells, first + size + place)
                for coming in range(first + place + 3 * TILE, min(first + place + 4 * TILE, stop)):
                    for lane in range(0, min(width + LANES, 32), 8):
                        prefetch(table, columns[np.uint64(coming)] * width + lane)
                tile = splat_tile(amounts, place, 1)
                for lane in range(0, width, LANES):
                    terms = fold(tile * look_up_tile(table, lane, places, place, 1))
                    store(scores, row * width + lane, load(scores, row * width + lane) + terms)
    return faults


@kernel
def score_by_column(
    starts: Array, rows: Array, cells: Array, rule: Rule, start: int, stop: int, table: Floats, scores: Floats
) -> int:
    """As `score_dense`, for rows start..stop of a CSC matrix whose indices are sorted and have been checked."""
    width = table.shape[1]
    faults = 0
    for column in range(len(table)):
        entry, end = int(starts[column]), int(starts[column + 1])
        high = end if start else entry
        while entry < high:
            middle = (entry + high) >> 1
            entry, high = (middle + 1, high) if rows[middle] < start else (entry, middle)
        while entry < end and rows[entry] < stop:
            amount, found = _read(np.float64(cells[entry]), rule)
            at = (rows[entry] - start) * width
            for lane in range(0, width, LANES):
                store(scores, at + lane, load(scores, at + lane) + splat(amount) * load(table, column * width + lane))
            faults |= found
            entry += 1
    return faults


@kernel
def find_repeats(starts: Array, columns: Array, last_row: Array) -> int:
    """Whether a row of a CSR matrix holds a column twice. `last_row` is zeroed scratch, one per column."""
    for row in range(len(starts) - 1):
        first, stop = np.uint64(starts[row]), np.uint64(starts[row + 1])
        ascending = True
        for entry in range(first + np.uint64(1), stop):
            ascending &= columns[entry - np.uint64(1)] < columns[entry]
        if not ascending:
            for entry in range(first, stop):
                column = np.uint64(columns[entry])
                if column >= np.uint64(len(last_row)):
                    return MALFORMED
                if last_row[column] == row + 1:
                    return REPEATED
                last_row[column] = row + 1
    return 0
