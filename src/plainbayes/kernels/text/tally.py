"""From each document's word numbers to a sorted sparse row of counts."""

import numpy as np
from numba import uint64 as u

from plainbayes.kernels.jit import helper, kernel
from plainbayes.records import Array

_FEW = 32  # up to here, insertion sort beats a radix sort


@helper
def _sort_row(items: Array, n_items: int, half: int, n_bits: int, places: Array) -> int:
    """Sort `items[:n_items]` by the `n_bits` above the low 32. Returns where they then start: 0 or `half`."""
    if n_items <= _FEW:
        for at in range(1, n_items):
            item, to = items[u(at)], at
            while to > 0 and items[u(to - 1)] > item:
                items[u(to)] = items[u(to - 1)]
                to -= 1
            items[u(to)] = item
        return 0
    widest = 7 if n_items < 256 else 11
    n_passes = max(1, (n_bits + widest - 1) // widest)
    width = (n_bits + n_passes - 1) // n_passes
    mask, source = (1 << width) - 1, 0
    for done in range(n_passes):
        shift = 32 + done * width
        for digit in range(mask + 1):
            places[u(digit)] = 0
        for at in range(source, source + n_items):
            places[u(items[u(at)] >> shift & mask)] += 1
        total = half - source
        for digit in range(mask + 1):
            places[u(digit)], total = total, total + places[u(digit)]
        for at in range(source, source + n_items):
            item = items[u(at)]
            digit = item >> shift & mask
            to = places[u(digit)]
            items[u(to)], places[u(digit)] = item, to + 1
        source = half - source
    return source


@kernel
def tally_rows(numbers: Array, counts: Array, rows: Array, n_bits: int, indptr: Array) -> int:
    """In place: sort each row by number, add the counts of equal numbers and drop negative ones.

    Numbers must fit `n_bits`. Writes the new bounds of the rows, and returns the largest count.
    """
    longest = 0
    for row in range(len(rows) - 1):
        longest = max(longest, rows[row + 1] - rows[row])
    items, places = np.empty(2 * longest, np.int64), np.empty(1 << 11, np.int64)
    n_entries = largest = indptr[0] = 0
    for row in range(len(rows) - 1):
        n_items = 0
        for at in range(rows[row], rows[row + 1]):
            items[u(n_items)] = numbers[u(at)] << 32 | counts[u(at)]
            n_items += numbers[u(at)] >= 0
        first = _sort_row(items, n_items, longest, n_bits, places)
        previous, total = -1, 0
        for at in range(first, first + n_items):
            number = items[u(at)] >> 32
            new = (previous - number) >> 63  # all ones or all zeros, since a branch would be a coin toss
            n_entries -= new
            total = (total & ~new) + (items[u(at)] & 0xFFFFFFFF)
            numbers[u(n_entries - 1)], counts[u(n_entries - 1)] = number, total
            previous, largest = number, max(largest, total)
        indptr[row + 1] = n_entries
    return largest
