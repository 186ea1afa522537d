"""From numbers to bins."""

import numpy as np

from plainbayes.kernels.jit import kernel
from plainbayes.records import Array, Floats


@kernel
def bin_numbers(numbers: Floats, edges: Floats, offsets: Array, values: Floats, codes: Array) -> None:
    """codes = 1 + how many of a feature's edges are at or under the number, and 0 for NaN.

    `numbers` is (rows, features), and `values` scratch for a tile of rows. The binary search takes one step
    for the whole tile at a time, so that no step waits on the last.
    """
    for start in range(0, len(numbers), len(values)):
        tile = numbers[start : start + len(values)]
        for feature in range(numbers.shape[1]):
            found = codes[feature, start:]
            for row in range(len(tile)):
                values[row], found[row] = tile[row, feature], 0
            left = offsets[feature + 1] - offsets[feature] + 1
            while left > 1:
                half = left >> 1
                middle = edges[offsets[feature] + half - 1 :]
                for row in range(len(tile)):
                    found[row] += half * (middle[np.uint32(found[row])] <= values[row])
                left -= half
            for row in range(len(tile)):
                found[row] = found[row] + 1 if values[row] == values[row] else 0


@kernel
def group_evenly(masses: Floats, n_groups: int, groups: Array) -> None:
    """Number runs of neighbours from 0, in at most `n_groups` groups of about equal mass.

    A heavy value counts for one group's worth, so a column of mostly zeros keeps its groups for the rest.
    """
    cap = total = np.inf
    for _ in range(6):
        total = 0.0
        for mass in masses:
            total += min(mass, cap)
        last_cap, cap = cap, total / n_groups
    passed, previous, group = 0.0, -1, -1
    for place in range(len(masses)):
        mass = min(masses[place], last_cap)
        # The nudge keeps exact ties on one side, however the masses were rounded.
        slot = min(int((passed + mass / 2) / total * n_groups + 1e-7), n_groups - 1) if total > 0 else 0
        group += slot != previous or len(masses) <= n_groups
        groups[place], previous = group, slot
        passed += mass
