"""Pearson's r between columns that may have gaps."""

from collections.abc import Sequence

import numpy as np

from plainbayes.records import Array, Floats

_CELLS_AT_A_TIME = 1 << 16


def correlations(columns: Sequence[Array], means: Floats, scales: Floats) -> tuple[Floats, Floats]:
    """Pearson's r of each pair, over the rows that have both, and the number of those rows. NaN where undefined."""
    size, n_rows = len(columns), len(columns[0])
    products, step = np.zeros((size, size)), max(_CELLS_AT_A_TIME // size, 4096)
    holed = np.flatnonzero([column.dtype.kind == "f" and np.isnan(column.min()) for column in columns])
    # Each column's count, sum and sum of squares: over all rows, and over those that each holed column lacks.
    totals, lacking = np.zeros((3, size)), np.zeros((3, size, len(holed)))
    totals[0] = n_rows
    for start in range(0, n_rows, step):
        cells = np.empty((size, min(step, n_rows - start)))
        for own, column, mean in zip(cells, columns, means, strict=True):
            np.subtract(column[start : start + step], mean, out=own)
        cells *= 1 / scales[:, None]
        if len(holed):
            touched = np.flatnonzero(np.isnan(cells[holed]).any(axis=0))
            own = cells.take(touched, axis=1)
            absent = np.isnan(own)
            own[absent] = 0
            cells[holed[:, None], touched] = own[holed]
            totals[0] -= absent.sum(axis=1)
            lacking += [powers @ absent[holed].T.astype(np.float64) for powers in (1.0 - absent, own, own * own)]
        totals[1] += cells.sum(axis=1)
        products += cells @ cells.T
    totals[2] = products.diagonal()
    moments = totals[:, :, None].repeat(size, axis=2)
    moments[:, :, holed] -= lacking
    count, sums, squares = moments
    with np.errstate(divide="ignore", invalid="ignore"):
        spread = squares - sums**2 / count
        spread[~(spread > 1e-12 * totals[2, :, None]) | (count < 2)] = np.nan
        return ((products - sums * sums.T / count) / np.sqrt(spread * spread.T)).clip(-1, 1), count
