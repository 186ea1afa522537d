"""From scores to the best class and to probabilities. A row's score for a class is scores + base."""

import numpy as np

from plainbayes.kernels.faults import OUT_OF_RANGE
from plainbayes.kernels.jit import helper, kernel
from plainbayes.records import Array, Floats

_LOG2_E = 1.4426950408889634


@helper
def _exp(x: float) -> float:
    """e^x for x <= 0, as 2^whole * 2^fraction. Unlike the C library's, it vectorises."""
    power = (x if x > -750.0 else -750.0) * _LOG2_E
    whole = np.floor(power + 0.5)
    r = (power - whole) * (1 / _LOG2_E)
    series = 1 / 720 + r * (1 / 5040 + r * (1 / 40320 + r * (1 / 362880 + r * (1 / 3628800 + r * (1 / 39916800)))))
    series = 1 + r * (1 + r * (1 / 2 + r * (1 / 6 + r * (1 / 24 + r * (1 / 120 + r * series)))))
    # Two factors reach the subnormal numbers, which one exponent field cannot.
    half = np.int32(whole) >> 1
    first = np.int64((half + 1023) << 52).view(np.float64)
    second = np.int64((np.int32(whole) - half + 1023) << 52).view(np.float64)
    return series * first * second  # type: ignore[no-any-return]


@kernel
def pick_best(scores: Floats, base: Floats, best: Array) -> int:
    """The first class with each row's highest score."""
    overflow = False
    for row in range(len(best)):
        top, winner = -np.inf, 0
        for label in range(len(base)):
            score = scores[row, label] + base[label]
            winner = label if score > top else winner
            top = score if score > top else top
        best[row] = winner
        overflow |= not abs(top) < np.inf
    return overflow * OUT_OF_RANGE


@kernel
def normalise(scores: Floats, base: Floats, as_log: bool, result: Floats) -> int:
    """Each row's softmax or its logarithm, into `result`. Overwrites `scores`."""
    n_classes = np.uint64(len(base))
    n_rows, out = len(result), result.ravel()
    overflow = False
    for row in range(np.uint64(n_rows)):
        top = -np.inf
        for label in range(n_classes):
            score = scores[row, label] + base[label]
            top = score if score > top else top
        for label in range(n_classes):
            out[row * n_classes + label] = scores[row, label] + base[label] - top
        overflow |= not abs(top) < np.inf
    odds = scores.ravel()
    for place in range(len(out)):
        odds[place] = _exp(out[place])
    for row in range(np.uint64(n_rows)):
        total = 0.0
        for label in range(n_classes):
            total += odds[row * n_classes + label]
        if as_log:
            for label in range(n_classes):
                out[row * n_classes + label] -= np.log(total)
        else:
            for label in range(n_classes):
                out[row * n_classes + label] = odds[row * n_classes + label] / total
    return overflow * OUT_OF_RANGE
