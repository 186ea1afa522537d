"""The search for a split that explains what a model still gets wrong."""

import numpy as np

from plainbayes.kernels.jit import kernel
from plainbayes.records import Array, Floats


@kernel
def rate_splits(
    cells: Array,
    n_cells: int,
    codes: Array,
    sizes: Array,
    ordered: Array,
    residuals: Array,
    damping: float,
    flat: Array,
    out: Floats,
) -> None:
    """For each feature and code, how far one more split parts the residuals within the cells.

    An `ordered` feature splits after the code; another sets it apart. The last column of `residuals` is the
    expected squared length of the others. out[0] gains a chi-square less its expectation, and out[1] the degrees of
    freedom, both with small cells damped. `flat` is scratch for cells * (codes + 2) * residuals.
    """
    width = residuals.shape[1]
    last = width - 1
    for feature in range(len(codes)):
        own, size = codes[feature], sizes[feature]
        for place in range(n_cells * (size + 2) * width):
            flat[place] = 0
        stride, step = np.uint64((size + 2) * width), np.uint64(width)
        if width == 2:
            for row in range(len(cells)):
                at = cells[row] * stride + own[row] * step
                flat[at] += residuals[row, 0]
                flat[at + np.uint64(1)] += residuals[row, 1]
        else:
            for row in range(len(cells)):
                at = cells[row] * stride + own[row] * step
                for label in range(step):
                    flat[at + label] += residuals[row, label]
        for cell in range(n_cells):
            block = flat[cell * (size + 2) * width :]
            whole, passed = block[size * width :], block[(size + 1) * width :]
            for code in range(size):
                part = block[code * width :]
                for label in range(width):
                    whole[label] += part[label]
            if whole[last] <= 0:
                continue
            for code in range(size):
                side = block[code * width :]
                if ordered[feature]:
                    for label in range(width):
                        passed[label] += side[label]
                    side = passed
                fraction = side[last] / whole[last]
                expected = side[last] * (1 - fraction)
                if expected > 1e-6:
                    seen = np.float32(0)
                    for label in range(last):
                        excess = side[label] - fraction * whole[label]
                        seen += excess * excess
                    scale = 1 / (expected + damping)
                    out[0, feature, code] += (seen - expected) * scale
                    out[1, feature, code] += expected * scale * expected * scale
