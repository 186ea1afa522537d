"""Small matrix products. A BLAS would start threads of its own, which fight ours and round by their number."""

import numpy as np

from plainbayes.kernels.jit import kernel
from plainbayes.kernels.simd import LANES, TILE, load_tile, splat, store_tile
from plainbayes.records import Array, Floats

ROWS_AT_A_TIME = LANES * TILE


@kernel
def look_up(codes: Array, features: Array, values: Floats, rows: Array, out: Floats) -> None:
    """out[j, i] = values[j, code of features[j] in rows[i]]. The last value serves all higher codes."""
    last = np.uint32(values.shape[1] - 1)
    for place in range(len(features)):
        for row in range(len(rows)):
            out[place, row] = values[place, min(np.uint32(codes[features[place], rows[row]]), last)]


@kernel
def fill_products(left: Array, right: Array, start: int, stop: int, out: Floats) -> None:
    """out = left[:, start:stop] @ right[:, start:stop].T, which must be symmetric. Two by four at a time."""
    last = len(out) - 1
    for i in range(0, len(out), 2):
        for j in range(0, i + 2, 4):
            a, b = left[i], left[min(i + 1, last)]
            p, q, r, s = right[j], right[min(j + 1, last)], right[min(j + 2, last)], right[min(j + 3, last)]
            ap = aq = ar = as_ = bp = bq = br = bs = a[start] - a[start]  # zero, in the inputs' precision
            for k in range(np.uint64(start), np.uint64(stop)):
                ap, aq, ar, as_ = ap + a[k] * p[k], aq + a[k] * q[k], ar + a[k] * r[k], as_ + a[k] * s[k]
                bp, bq, br, bs = bp + b[k] * p[k], bq + b[k] * q[k], br + b[k] * r[k], bs + b[k] * s[k]
            sums = ap, aq, ar, as_, bp, bq, br, bs
            for place in range(8):
                row, column = min(i + (place >> 2), last), min(j + (place & 3), last)
                out[row, column] = out[column, row] = sums[place]


@kernel
def add_forms(variables: Floats, forms: Floats, squared: bool, out: Floats) -> None:
    """out[class, f] += forms[class, f] @ variables, or its square. An `out` with one f receives the sum over f.

    `variables` and `out` end in the rows, padded to `ROWS_AT_A_TIME`. Squared forms are triangular.
    """
    size, n_rows = variables.shape
    for start in range(0, n_rows, ROWS_AT_A_TIME):
        for label in range(len(forms)):
            for form in range(forms.shape[1]):
                sums = load_tile(variables, start, LANES) * splat(forms[label, form, 0])
                for place in range(1, form + 2 if squared else size):
                    sums = sums + load_tile(variables, place * n_rows + start, LANES) * splat(forms[label, form, place])
                if squared:
                    sums = sums * sums
                at = (label * out.shape[1] + min(form, out.shape[1] - 1)) * n_rows + start
                store_tile(out, at, LANES, load_tile(out, at, LANES) + sums)
