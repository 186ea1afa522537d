"""Counting and scoring by cell.

A feature's cell is its code. A grid's cell has one bit for each of its splits: a row (feature, low, high) of
`splits` asks whether low <= code <= high. Grid g owns `splits[starts[g] : starts[g + 1]]`. The tables, of any
features first and then of the grids, lie side by side from their `offsets`.
"""

import numpy as np

from plainbayes.kernels.jit import helper, kernel
from plainbayes.records import Array, Floats


@helper
def _answer(codes: Array, splits: Array, split: int, cells: Array) -> None:
    """Append one split's answer to each cell."""
    own, low = codes[splits[split, 0]], splits[split, 1]
    span = np.uint32(splits[split, 2] - low)
    for row in range(len(cells)):
        cells[row] = cells[row] + cells[row] + (np.uint32(own[row] - low) <= span)


@kernel
def find_cells(codes: Array, splits: Array, starts: Array, offsets: Array, table: int, cells: Array) -> None:
    """Each row's cell in one table."""
    grid = table - (len(offsets) - len(starts))
    if grid < 0:
        for row in range(len(cells)):
            cells[row] = codes[table, row]
        return
    for row in range(len(cells)):
        cells[row] = 0
    for split in range(starts[grid], starts[grid + 1]):
        _answer(codes, splits, split, cells)


@kernel
def count_cells(
    codes: Array,
    splits: Array,
    starts: Array,
    offsets: Array,
    first: int,
    stop: int,
    labels: Array,
    weights: Floats,
    cells: Array,
    counts: Floats,
) -> None:
    """counts[label of row, cell of row] += weight of row, in the tables from `first` to `stop`."""
    for table in range(first, stop):
        find_cells(codes, splits, starts, offsets, table, cells)
        offset = np.uint64(offsets[table])
        for row in range(len(cells)):
            counts[labels[row], offset + cells[row]] += weights[row] if len(weights) else 1.0


@kernel
def score_cells(
    codes: Array, splits: Array, starts: Array, offsets: Array, terms: Array, cells: Array, sums: Floats
) -> None:
    """sums[row] += terms[cell of row], over all tables."""
    width = terms.shape[1]
    for table in range(len(offsets) - 1):
        find_cells(codes, splits, starts, offsets, table, cells)
        own = terms[offsets[table] :]
        if width == 1:
            for row in range(len(cells)):
                sums[row, 0] += own[cells[row], 0]
        else:
            for row in range(len(cells)):
                cell = cells[row]
                for label in range(width):
                    sums[row, label] += own[cell, label]


@kernel
def share_out(codes: Array, splits: Array, steps: Array, pairs: Array, cells: Array, sums: Floats) -> None:
    """sums[feature of split, row] += the row's step at that split of one grid, for one of its pair less the other.

    `steps` is a binary heap: the root is node 1, and the children of node i are 2i and 2i + 1.
    """
    for row in range(len(cells)):
        cells[row] = 1
    for split in range(len(splits)):
        _answer(codes, splits, split, cells)
        own = sums[splits[split, 0]]
        for row in range(len(cells)):
            own[row] += steps[cells[row], pairs[0, row]] - steps[cells[row], pairs[1, row]]
