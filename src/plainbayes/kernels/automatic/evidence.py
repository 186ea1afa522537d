"""From the counts in nested cells to the evidence for each class."""

import numpy as np

from plainbayes.kernels.jit import helper, kernel
from plainbayes.records import Array, Floats

_ZERO, _ONE, _TINY = np.float32(0), np.float32(1), np.float32(1e-20)
_ROOT_HALF = 0x3F3504F3  # the bits of sqrt(1/2)
_LOG_2, _THIRD, _FIFTH, _SEVENTH = (np.float32(x) for x in (np.log(2), 1 / 3, 1 / 5, 1 / 7))


@helper
def fast_log(x: np.float32) -> np.float32:
    """The logarithm of a positive, normal float32. Unlike the C library's, it vectorises."""
    bits = np.float32(x).view(np.int32)
    power = np.int32(np.int32(bits - _ROOT_HALF) >> 23)
    rest = np.int32(bits - (power << 23)).view(np.float32)
    s = (rest - _ONE) / (rest + _ONE)
    square = s * s
    return np.float32(power) * _LOG_2 + (s + s) * (_ONE + square * (_THIRD + square * (_FIFTH + square * _SEVENTH)))


@kernel
def add_evidence(
    counts: Floats,
    offset: int,
    n_cells: int,
    parents: Array,
    unit: float,
    prior: Floats,
    strength: float,
    cells: Array,
    labels: Array,
    removed: Array,
    weights: Array,
    totals: Array,
    nodes: Array,
    scratch: Array,
    out: Array,
) -> None:
    """out[level, class, row] += weights[level] * log(p(class | node) / p(class | its parent)).

        p(class | node) = (count of class + strength * p(class | parent)) / (count + strength)

    The nodes are a table's cells and then ever coarser groups of them, as `parents` says; the coarsest
    have the prior as their parent. Each row is first `removed` from the counts, which are read in `unit`s.
    An `out` of one level receives the sum of all levels.

    Scratch: `totals` is (classes + 1, nodes), `nodes` (levels, tile of rows) and `scratch` (levels + 2, the same).
    """
    n_classes, n_levels = len(prior), len(weights)
    n_nodes, tile_size = totals.shape[1], nodes.shape[1]
    everyone, scale = totals[n_classes], 1 / unit
    for node in range(n_nodes):
        everyone[node] = 0
    for label in range(n_classes):
        own, given = totals[label], counts[label, offset:]
        for node in range(n_cells):
            own[node] = given[node] * scale
        for node in range(n_cells, n_nodes):
            own[node] = 0
        for node in range(len(parents)):
            if own[node] != 0:
                own[parents[node]] += own[node]
        for node in range(n_nodes):
            everyone[node] += own[node]

    pull = np.float32(strength)
    shares, found = scratch[n_levels], scratch[n_levels + 1]
    for start in range(0, len(cells), tile_size):
        tile, classes, less = cells[start : start + tile_size], labels[start:], removed[start:]
        for level in range(n_levels - 1, -1, -1):
            path, scales = nodes[level], scratch[level]
            for row in range(len(tile)):
                path[row] = tile[row] if level == n_levels - 1 else parents[nodes[level + 1, row]]
                scales[row] = everyone[path[row]]
            for row in range(len(tile)):
                scales[row] = _ONE / (max(scales[row] - less[row], _ZERO) + pull)
        for label in range(n_classes):
            own = totals[label]
            for row in range(len(tile)):
                shares[row] = prior[label]
            for level in range(n_levels):
                path, scales, weight = nodes[level], scratch[level], weights[level]
                sums = out[min(level, len(out) - 1), label, start:]
                for row in range(len(tile)):
                    found[row] = own[path[row]]
                for row in range(len(tile)):
                    count = max(found[row] - (less[row] if classes[row] == np.uint32(label) else _ZERO), _ZERO)
                    share = max((count + pull * shares[row]) * scales[row], _TINY)
                    sums[row] += weight * fast_log(share / shares[row])
                    shares[row] = share
