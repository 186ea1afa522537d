"""Numbering the distinct values of a column, and totalling the rows of each class."""

import numpy as np

from plainbayes.kernels.faults import LARGEST, OUT_OF_RANGE
from plainbayes.kernels.jit import kernel
from plainbayes.records import Array, Floats

SLOT_BITS = 14


@kernel
def number_keys(keys: Array, slots: Array, firsts: Array, codes: Array) -> int:
    """Number the distinct rows of `keys` in order of appearance, and note the first row with each.

    `slots` is a zeroed hash table of 2^SLOT_BITS. Returns how many there are, or -1 if `firsts` is too short.
    """
    n_found = 0
    for row in range(keys.shape[0]):
        mixed = np.uint64(0)
        for word in range(keys.shape[1]):
            mixed = (mixed + keys[row, word] + (mixed >> np.uint64(29))) * np.uint64(0x9E3779B97F4A7C15)
        slot = mixed >> np.uint64(64 - SLOT_BITS)
        while slots[slot]:
            known = firsts[np.uint64(slots[slot] - 1)]
            word = 0
            while word < keys.shape[1] and keys[known, np.uint64(word)] == keys[row, np.uint64(word)]:
                word += 1
            if word == keys.shape[1]:
                break
            slot = (slot + np.uint64(1)) & np.uint64(len(slots) - 1)
        if not slots[slot]:
            if n_found == len(firsts):
                return -1
            firsts[n_found] = row
            n_found += 1
            slots[slot] = n_found
        codes[row] = slots[slot] - 1
    return n_found


@kernel
def renumber(codes: Array, new_codes: Array) -> None:
    for row in range(len(codes)):
        codes[row] = new_codes[codes[row]]


@kernel
def total_classes(labels: Array, weights: Floats, totals: Floats) -> int:
    """totals[label of row] += weight of row."""
    wrong = False
    for row in range(len(labels)):
        weight = weights[row] if len(weights) else 1.0
        totals[labels[row]] += weight
        wrong |= not 0 <= weight <= LARGEST
    return wrong * OUT_OF_RANGE
