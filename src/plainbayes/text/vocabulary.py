"""Words held as arrays, and the hash table that finds them."""

import os
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from plainbayes.errors import InputError
from plainbayes.kernels.text import PADDING, SPACE
from plainbayes.kernels.text.table import find_words, index_words
from plainbayes.kernels.text.words import count_spaces, sort_words, take_words
from plainbayes.kernels.threads import run_tasks, split_rows
from plainbayes.records import Array, Record, require, require_array
from plainbayes.text.documents import ENCODING, encode

_SEED = int.from_bytes(os.urandom(7)) | 1 << 56  # no result depends on it; no text can be built to collide
_MOST_WORDS = 10**9  # word numbers are int32, and a table grows by half at a step
_PIECE = 1 << 15  # spans learned between two checks for room


class Spans(NamedTuple):
    """Words, each with its closing space, as `text[starts[i] : stops[i]]`."""

    text: Array
    starts: Array
    stops: Array


class Vocabulary(Record, tag="vocabulary"):
    """Numbered words: word i is the UTF-8 `text[bounds[i] : bounds[i + 1] - 1]`, and a space follows it.

    The tokens of an n-gram are joined by spaces. `text` ends in `PADDING` spare bytes.
    """

    text: Array
    bounds: Array

    @staticmethod
    def of(words: Iterable[str]) -> "Vocabulary":
        """These words, numbered in the order given."""
        text, lengths = encode(list(words), b" ")
        bounds = np.zeros(len(lengths) + 1, np.int64)
        np.cumsum(lengths + 1, out=bounds[1:])
        return Vocabulary(text, bounds)

    def check(self) -> None:
        require_array(self.text, np.uint8, (None,), "vocabulary text")
        require_array(self.bounds, np.int64, (None,), "vocabulary bounds")
        bounds, end = self.bounds, len(self.text) - PADDING
        require(len(bounds) and bounds[0] == 0 and bounds[-1] == end, "vocabulary size")
        require((bounds[:-1] < bounds[1:]).all(), "vocabulary bounds")
        require((self.text[bounds[1:] - 1] == SPACE).all(), "vocabulary separators")
        str(self.text[:end].tobytes(), *ENCODING)  # a UnicodeDecodeError is a ValueError

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def words(self, indices: Array | Sequence[int] | None = None) -> list[str]:
        """The chosen words, or all, as strings."""
        chosen = self if indices is None else self.take(indices)
        text = chosen.text[: chosen.bounds[-1]].copy()
        text[chosen.bounds[1:] - 1] = 0xFF  # a byte that UTF-8 never uses
        return [word.decode("utf-8", "surrogatepass") for word in text.tobytes().split(b"\xff")[:-1]]

    def orders(self) -> Array:
        """The number of tokens in each entry: 1 for a word, 2 for a bigram."""
        orders = np.empty(len(self), np.int32)
        count_spaces(self.text, self.bounds, orders)
        return orders

    def take(self, indices: Array | Sequence[int]) -> "Vocabulary":
        """The words at these indices, numbered in that order."""
        chosen = np.ascontiguousarray(indices, np.int64)
        if chosen.size and not 0 <= chosen.min() <= chosen.max() < len(self):
            raise IndexError(f"a word's index is outside a vocabulary of {len(self):,}")
        bounds = np.zeros(len(chosen) + 1, np.int64)
        np.cumsum(self.bounds[1:][chosen] - self.bounds[chosen], out=bounds[1:])
        text = np.empty(bounds[-1] + PADDING, np.uint8)
        take_words(self.text, self.bounds, chosen, text, bounds)
        text[-PADDING:] = 0
        return Vocabulary(text, bounds)

    def union(self, other: "Vocabulary") -> tuple["Vocabulary", Array, Array]:
        """The words of both, sorted; where this one's words are in it; and where the other's are."""
        union, (mine, theirs) = sorted_union([self, other])
        return union, mine, theirs

    def positions(self, other: "Vocabulary") -> Array:
        """The index here of each of the other's words, or -1."""
        return self.find(other.spans)

    def find(self, spans: Spans) -> Array:
        """The index of each span's word, or -1."""
        numbers = np.empty(len(spans.starts), np.int32)
        find_words(spans.text, spans.starts, spans.stops, *self._table, _SEED, False, numbers)
        return numbers

    def build_index(self) -> None:
        """Make the hash table now, so that threads do not each make one."""
        _ = self._table

    @property
    def spans(self) -> Spans:
        return Spans(self.text, self.bounds[:-1], self.bounds[1:])

    @cached_property
    def _table(self) -> tuple[Array, Array, int, Array]:
        # The kernel that finds words can also add them, so it takes no read-only array, as joblib makes.
        words = Vocabulary(*(np.require(array, None, ["C", "W", "E"]) for array in (self.text, self.bounds)))
        return words.text, words.bounds, len(words), _index(words, len(words))


class GrowingVocabulary:
    """Numbers words in the order they are first met. For one thread at a time."""

    def __init__(self) -> None:
        self._text = np.zeros(PADDING, np.uint8)
        self._bounds = np.zeros(1, np.int64)
        self._slots = np.zeros(4, np.uint64)
        self._n_words = 0

    def __len__(self) -> int:
        return self._n_words

    def find(self, spans: Spans) -> Array:
        """The number of each span's word, which is added if it is new."""
        numbers = np.empty(len(spans.starts), np.int32)
        for first in range(0, len(numbers), _PIECE):
            piece = slice(first, first + _PIECE)
            starts, stops = spans.starts[piece], spans.stops[piece]
            self._make_room(len(starts), int(stops.sum() - starts.sum()))
            known = self._text, self._bounds, self._n_words, self._slots
            self._n_words = find_words(spans.text, starts, stops, *known, _SEED, True, numbers[piece])
        return numbers

    def finish(self) -> Vocabulary:
        """The words met. Frees the table, so nothing can be added afterwards."""
        del self._slots
        return self._words()

    def _words(self) -> Vocabulary:
        bounds = self._bounds[: self._n_words + 1]
        return Vocabulary(self._text[: bounds[-1] + PADDING], bounds)

    def _make_room(self, n_words: int, n_bytes: int) -> None:
        words = self._words()
        if len(words.text) + n_bytes > len(self._text):
            self._text = _enlarged(words.text, 2 * len(words.text) + n_bytes)
        if len(words.bounds) + n_words > len(self._bounds):
            self._bounds = _enlarged(words.bounds, 3 * (len(words.bounds) + n_words) // 2)
            del self._slots  # before its successor is made
            self._slots = _index(words, len(self._bounds))


def sorted_union(parts: Sequence[Vocabulary]) -> tuple[Vocabulary, list[Array]]:
    """The distinct words of all parts in the order of Python's strings, and where each part's words went."""
    shifts = np.cumsum([0, *(part.bounds[-1] for part in parts)])
    text = np.concatenate([*(part.text[: part.bounds[-1]] for part in parts), np.zeros(PADDING, np.uint8)])
    starts = [part.bounds[:-1] + shift for part, shift in zip(parts, shifts, strict=False)]
    joined = Vocabulary(text, np.concatenate([*starts, shifts[-1:]]))
    ends = np.cumsum([len(part) for part in parts])
    del starts, parts  # a caller that keeps no reference gets their memory back before the sort
    order, repeats = _sorted_order(joined)
    positions = np.empty(len(joined), np.int32)
    positions[order] = np.cumsum(~repeats, dtype=np.int32) - 1
    return joined.take(order[~repeats]), np.split(positions, ends[:-1])


def _sorted_order(words: Vocabulary) -> tuple[Array, Array]:
    """The word numbers in sorted order, and which equal the one before. Threads share out the initials."""
    initials = np.maximum(words.text[words.bounds[:-1]], SPACE)  # an empty word shows its closing space
    order = np.argsort(initials, kind="stable").astype(np.int64, copy=False)
    repeats = np.zeros(len(words), np.bool_)
    firsts = [first for first, _ in split_rows(len(words), 16 * len(words))[1:]]
    initials = initials[order]
    cuts = [0, *np.searchsorted(initials, initials[firsts]), len(words)]
    groups = [slice(*group) for group in pairwise(cuts)]
    run_tasks(lambda group: sort_words(words.text, words.bounds, order[group], repeats[group]), groups)
    return order, repeats


def _index(words: Vocabulary, capacity: int) -> Array:
    """A hash table of the words that is at most half full with `capacity` of them."""
    if len(words) > _MOST_WORDS:
        raise InputError(f"The text has over {_MOST_WORDS:,} distinct terms. Use shorter n-grams or less text.")
    slots = np.zeros(2 * (2 * capacity + 1), np.uint64)
    index_words(*words.spans, slots, _SEED)
    return slots


def _enlarged(array: Array, size: int) -> Array:
    larger = np.empty(size, array.dtype)
    larger[: len(array)] = array
    return larger
