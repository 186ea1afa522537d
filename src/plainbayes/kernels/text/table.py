"""A hash table from words to their numbers.

A slot is two 64-bit numbers: the word's first eight bytes, and `tag << 32 | word number`, where the tag holds
hash bits and the length up to nine. So the slot alone proves a short word equal, and the rest of a longer
one is compared byte for byte. An empty slot is zero. Collisions move on to the next slot.
"""

import numpy as np
from numba import int64
from numba import uint64 as u

from plainbayes.kernels.jit import helper, kernel
from plainbayes.kernels.simd import prefetch
from plainbayes.kernels.text.words import copy_word, read_bytes
from plainbayes.records import Array

_MIX = np.uint64(0x9E3779B97F4A7C15)
_NUMBER = np.uint64(0xFFFFFFFF)
_AHEAD = 64  # words hashed, and their slots fetched, before the first is looked at


@helper
def _hash_ahead(text: Array, starts: Array, stops: Array, first: int, slots: Array, seed: int, ahead: Array) -> int:
    """Put the head, tag and home slot of the next few spans into `ahead`. Returns how many."""
    n_spans = min(_AHEAD, len(starts) - first)
    for span in range(n_spans):
        start = starts[u(first + span)]
        length = stops[u(first + span)] - start - 1
        head = read_bytes(text, start, length)
        mixed = (head ^ head >> u(32) ^ u(seed)) * _MIX
        for done in range(8, length, 8):
            part = read_bytes(text, start + done, length - done)
            mixed = (mixed ^ mixed >> u(29) ^ part ^ part >> u(32)) * _MIX
        mixed = (mixed ^ mixed >> u(32) ^ u(length)) * _MIX
        home = ((mixed >> u(32)) * u(len(slots) >> 1) >> u(32)) * u(2)
        prefetch(slots, home)
        ahead[3 * span] = head
        ahead[3 * span + 1] = mixed & u(0xFFFFFFE0) | u(16 + min(length, 9))
        ahead[3 * span + 2] = home
    return n_spans


@helper
def _next_slot(slots: Array, slot: int) -> int:
    return slot + 2 if slot + 2 < len(slots) else 0


@kernel
def index_words(text: Array, starts: Array, stops: Array, slots: Array, seed: int) -> None:
    """Enter words into an empty table, which must keep a slot free.

    Only copies of one word, as in a damaged file, agree in head and tag many times over. Those are left out,
    since their time would grow with their number squared.
    """
    ahead = np.empty(3 * _AHEAD, np.uint64)
    for first in range(0, len(starts), _AHEAD):
        for span in range(_hash_ahead(text, starts, stops, first, slots, seed, ahead)):
            head, tag, slot = ahead[3 * span], ahead[3 * span + 1], int64(ahead[3 * span + 2])
            n_alike = 0
            while slots[u(slot + 1)]:
                n_alike += (slots[u(slot + 1)] >> u(32) == tag) & (slots[u(slot)] == head)
                slot = _next_slot(slots, slot)
            if n_alike < 8:
                slots[u(slot)], slots[u(slot + 1)] = head, tag << u(32) | u(first + span)


@kernel
def find_words(
    text: Array,
    starts: Array,
    stops: Array,
    known_text: Array,
    known_bounds: Array,
    n_known: int,
    slots: Array,
    seed: int,
    learn: bool,
    numbers: Array,
) -> int:
    """Write the number of each span's word, and return the number of known words.

    An unknown word gets -1, or with `learn` is added, for which the arrays and the table must have room.
    """
    ahead, likely = np.empty(3 * _AHEAD, np.uint64), np.empty(_AHEAD, np.uint64)
    for first in range(0, len(starts), _AHEAD):
        n_spans = _hash_ahead(text, starts, stops, first, slots, seed, ahead)
        # Two passes without branches, so that cache misses overlap. The first steps over a slot that another
        # word took; together they fetch the bytes of the word that a long one is most likely to equal.
        for span in range(n_spans):
            tag, home = ahead[3 * span + 1], ahead[3 * span + 2]
            entry = slots[home + u(1)]
            home += u(2) * u((entry != 0) & (entry >> u(32) != tag) & (home + u(2) < u(len(slots))))
            ahead[3 * span + 2] = home
            likely[span] = (slots[home + u(1)] & _NUMBER) * u(tag & u(15) == u(9))
            prefetch(known_bounds, likely[span])
        for span in range(n_spans):
            prefetch(known_text, known_bounds[likely[span]] + 8)
        for span in range(n_spans):
            head, tag, slot = ahead[3 * span], ahead[3 * span + 1], int64(ahead[3 * span + 2])
            start, stop = starts[u(first + span)], stops[u(first + span)]
            number = -1
            while slots[u(slot + 1)]:
                entry = slots[u(slot + 1)]
                if (entry >> u(32) ^ tag) | (slots[u(slot)] ^ head) == 0:
                    number = int64(entry & _NUMBER)
                    if stop - start <= 9:
                        break
                    shift, at = known_bounds[u(number)] - start, start + 8
                    if known_bounds[u(number + 1)] - shift == stop:
                        while at < stop and (
                            read_bytes(text, at, stop - at) == read_bytes(known_text, at + shift, stop - at)
                        ):
                            at += 8
                    if at >= stop:
                        break
                    number = -1
                slot = _next_slot(slots, slot)
            if number < 0 and learn:
                number, n_known = n_known, n_known + 1
                copy_word(text, start, stop, known_text, known_bounds[u(number)])
                known_bounds[u(n_known)] = known_bounds[u(number)] + stop - start
                slots[u(slot)], slots[u(slot + 1)] = head, tag << u(32) | u(number)
            numbers[u(first + span)] = number
    return n_known
