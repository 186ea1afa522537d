"""From UTF-8 documents to their runs of characters."""

from numba import uint64 as u

from plainbayes.kernels.jit import helper, kernel
from plainbayes.kernels.text import SPACE
from plainbayes.kernels.text.words import copy_word
from plainbayes.records import Array


@helper
def _find_characters(data: Array, at: int, stop: int, one_word: bool, edges: Array) -> int:
    """Write where each character starts and where the last ends, and return their number.

    `one_word` stops after a word that has a space on each side.
    """
    n_characters = 0
    while at < stop:
        edges[u(n_characters)] = at
        n_characters += data[u(at)] & 0xC0 != 0x80
        at += 1
        if one_word and n_characters > 1 and data[u(at - 1)] == SPACE:
            break
    edges[u(n_characters)] = at
    return n_characters


@kernel
def copy_character_grams(
    data: Array,
    lengths: Array,
    fewest: int,
    most: int,
    by_word: bool,
    edges: Array,
    text: Array,
    bounds: Array,
    rows: Array,
) -> int:
    """Write each run of `fewest` to `most` characters as a word, and return the bytes that they take.

    `by_word`, runs stay within a word and its own two spaces, and a word that is too short is one run.
    `edges` is scratch for a document's bytes and one more. With an empty `text`, only `rows` is written.
    """
    n_terms = end = stop = rows[0] = 0
    for row in range(len(lengths)):
        at, stop = stop, stop + lengths[row]
        while at < stop:
            n_characters = _find_characters(data, at, stop, by_word, edges)
            at = edges[u(n_characters)]
            for order in range(min(fewest, n_characters) if by_word else fewest, min(most, n_characters) + 1):
                for first in range(n_characters - order + 1):
                    start, size = edges[u(first)], edges[u(first + order)] - edges[u(first)]
                    if len(text):
                        copy_word(data, start, start + size, text, end)
                        text[u(end + size)], bounds[u(n_terms + 1)] = SPACE, end + size + 1
                    n_terms, end = n_terms + 1, end + size + 1
        rows[row + 1] = n_terms
    return end
