"""Reading, copying and sorting runs of words."""

import numpy as np
from numba import int64
from numba import uint64 as u

from plainbayes.kernels.jit import helper, kernel
from plainbayes.kernels.text import SPACE
from plainbayes.records import Array

_FEW = 24  # up to here, insertion sort beats a pass over 256 buckets


@helper
def read_bytes(text: Array, at: int, most: int) -> int:
    """Up to eight bytes from `at` as one big-endian number, filled up with zeros. It compiles to one load."""
    value = u(0)
    for byte in range(8):
        value |= u(text[u(at + byte)]) << u(56 - 8 * byte)
    half = u(4 * min(most, 8))  # two shifts, because one of 64 bits is undefined
    return value & ~(~u(0) >> half >> half)  # type: ignore[no-any-return]


@helper
def copy_word(text: Array, start: int, stop: int, into: Array, at: int) -> None:
    """Copy eight bytes at a time, so up to seven after the word are overwritten."""
    while start < stop:
        value = read_bytes(text, start, 8)
        for byte in range(8):
            into[u(at + byte)] = value >> u(56 - 8 * byte)
        start, at = start + 8, at + 8


@kernel
def take_words(text: Array, bounds: Array, chosen: Array, new_text: Array, new_bounds: Array) -> None:
    for place in range(len(chosen)):
        word = chosen[place]
        copy_word(text, bounds[u(word)], bounds[u(word + 1)], new_text, new_bounds[place])


@kernel
def count_spaces(text: Array, bounds: Array, spaces: Array) -> None:
    for word in range(len(spaces)):
        total = 0
        for at in range(bounds[word], bounds[word + 1]):
            total += text[u(at)] == SPACE
        spaces[word] = total


@kernel
def sort_words(text: Array, bounds: Array, order: Array, repeats: Array) -> None:
    """Sort the word numbers in `order` by the words' bytes. Set `repeats` where one equals the one before.

    A radix sort from the first byte. A word's key holds seven of its bytes and then how many are left, so
    only words that agree on a whole key have to be read again.
    """
    keys, spare_keys = np.empty(len(order), np.uint64), np.empty(len(order), np.uint64)
    spare_order = np.empty(len(order), np.int64)
    places = np.empty(257, np.int64)
    waiting = [(0, len(order), 0, True)]  # first, last, bytes known equal, whether the keys are stale
    while waiting:
        first, last, depth, stale = waiting.pop()
        if stale:
            for at in range(first, last):
                start = bounds[u(order[u(at)])] + depth
                left = bounds[u(order[u(at)] + 1)] - 1 - start
                keys[u(at)] = read_bytes(text, start, min(left, 7)) | u(min(left, 8))

        differing = u(0)
        for at in range(first + 1, last):
            differing |= keys[u(at)] ^ keys[u(first)]
        if differing and last - first > _FEW:
            shift = 56
            while not differing >> u(shift):
                shift -= 8
            for bucket in range(257):
                places[bucket] = 0
            for at in range(first, last):
                spare_keys[u(at)], spare_order[u(at)] = keys[u(at)], order[u(at)]
                places[int64(keys[u(at)] >> u(shift) & u(255)) + 1] += 1
            places[0] = first
            for bucket in range(256):
                places[bucket + 1] += places[bucket]
                if places[bucket + 1] - places[bucket] > 1:
                    waiting.append((places[bucket], places[bucket + 1], depth, False))
            for at in range(first, last):
                digit = spare_keys[u(at)] >> u(shift) & u(255)
                keys[u(places[digit])], order[u(places[digit])] = spare_keys[u(at)], spare_order[u(at)]
                places[digit] += 1
            continue

        for at in range(first + 1, last):
            key, word, to = keys[u(at)], order[u(at)], at
            while to > first and keys[u(to - 1)] > key:
                keys[u(to)], order[u(to)] = keys[u(to - 1)], order[u(to - 1)]
                to -= 1
            keys[u(to)], order[u(to)] = key, word
        for at in range(first + 1, last + 1):
            goes_on = keys[u(first)] & u(8)
            if at < last and keys[u(at)] == keys[u(first)]:
                repeats[u(at)] = not goes_on
                continue
            if goes_on and at - first > 1:
                waiting.append((first, at, depth + 7, True))
            first = at
