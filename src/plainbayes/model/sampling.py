"""Which rows choose a layout: the same ones, whether the data comes whole, in batches or in partitions.

Each row has a random key, and a sample is the rows with the smallest keys. So a sample of samples is a sample.
"""

import numpy as np

from plainbayes.records import Array

SAMPLE_ROWS = 200_000
SAMPLE_BYTES = 64 << 20
NO_BAR = np.iinfo(np.uint64).max
_TOP_UP = 10  # the rows added for rare classes are at most one in this many


def sample_size(n_rows: int, n_bytes: int) -> int:
    """How many rows to hold in memory of an input that is not there, if they are as long as these."""
    return max(min(SAMPLE_ROWS, SAMPLE_BYTES * n_rows // n_bytes), 100) if n_bytes else SAMPLE_ROWS


def row_keys(start: int, stop: int) -> Array:
    """A different, evenly spread uint64 for each position."""
    return scramble(np.arange(start + 1, stop + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15))


def sampled_share(keys: Array) -> float:
    """About how much of the input a sample with these keys holds."""
    return min(2 * float(np.median(keys)) / float(NO_BAR), 1.0)


def sampled_rows(keys: Array, codes: Array, size: int) -> Array:
    """The places of `size` random rows, and of some more from each class that is rare among those."""
    return np.flatnonzero(keys <= bars(keys, codes, size).take(codes))


def bars(keys: Array, codes: Array, size: int) -> Array:
    """For each class, the largest key that its sampled rows may have."""
    n_classes = int(codes.max(initial=0)) + 1
    if len(keys) <= size:
        return np.full(n_classes, NO_BAR, np.uint64)
    highest = np.full(n_classes, np.partition(keys, size - 1)[size - 1])
    fewest = size // (_TOP_UP * n_classes)
    for code in np.flatnonzero(np.bincount(codes[keys <= highest[0]], minlength=n_classes) < fewest):
        own = keys[codes == code]
        highest[code] = np.partition(own, fewest - 1)[fewest - 1] if len(own) >= fewest else NO_BAR
    return highest


def scramble(keys: Array) -> Array:
    """A one-to-one mix of the bits of uint64 keys."""
    for factor in 0xBF58476D1CE4E5B9, 0x94D049BB133111EB:
        keys = (keys ^ (keys >> np.uint64(31))) * np.uint64(factor)
    keys ^= keys >> np.uint64(31)
    return keys
