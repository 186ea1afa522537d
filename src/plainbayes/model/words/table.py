"""Numbers for each word and class, held sparsely, since most words occur in one class."""

from dataclasses import replace
from typing import Self

import numpy as np

from plainbayes.arrays import grouped_order
from plainbayes.errors import InputError
from plainbayes.families.labels import Labels
from plainbayes.families.remaining import NEVER_LEARNED, Remaining
from plainbayes.kernels.threads import run_tasks, split_rows
from plainbayes.kernels.word_table import count_classes, find_entries, sum_by_word
from plainbayes.records import Array, Floats, Record, require, require_array
from plainbayes.text import Counts, Vocabulary

AMOUNT, ROWS = 0, 1  # a table of counts holds the sum of a word's amounts, and the weight of the rows that have it


class WordTable(Record, tag="word table"):
    """Word w has the entries from `starts[w]` to `starts[w + 1]`: at least one, in order of class."""

    vocabulary: Vocabulary  # sorted
    starts: Array
    classes: Array  # int32
    values: Floats  # (entries, numbers)
    n_classes: int
    is_capped: bool = False  # it has dropped words, so one that came back is undercounted

    @classmethod
    def empty(cls, n_classes: int, n_numbers: int = 2) -> Self:
        nothing = np.zeros(1, np.int64), np.zeros(0, np.int32), np.zeros((0, n_numbers))
        return cls(Vocabulary.of([]), *nothing, n_classes)

    @classmethod
    def of(cls, vocabulary: Vocabulary, documents: Counts, labels: Labels) -> Self:
        """The counts of these documents, whose data are their words' amounts."""
        rows = labels.weighted_rows()
        rows = rows[grouped_order(labels.codes[rows])]
        marks = np.zeros((len(vocabulary), 2), np.int32 if len(documents.indices) < 2**31 else np.int64)
        # Each task takes a range of words from every row, so its part of the table stays in the cache.
        n_entries, matrix = len(documents.indices), (documents.indptr, documents.indices)
        blocks = split_rows(len(vocabulary), n_entries, most=min(8, n_entries // (16 * len(rows) + 1)))
        run_tasks(lambda block: count_classes(*matrix, rows, labels.codes, block, marks), blocks)
        starts = _starts(marks[:, 0])
        classes, sums = np.empty(starts[-1], np.int32), np.zeros((starts[-1], 2))
        marks[:, 0], marks[:, 1] = starts[:-1] - 1, 0
        summed = *matrix, documents.data, rows, labels.codes, labels.weights
        run_tasks(lambda block: sum_by_word(*summed, block, marks, classes, sums), blocks)
        return cls(vocabulary, starts, classes, sums, len(labels.classes))._without_bare_words()

    def __len__(self) -> int:
        return len(self.vocabulary)

    def words(self) -> Array:
        """The word of each entry."""
        return np.arange(len(self)).repeat(np.diff(self.starts))

    def dense(self, number: int) -> Floats:
        """One of the numbers, as (classes, words)."""
        table = np.zeros((self.n_classes, len(self)))
        table[self.classes, self.words()] = self.values[:, number]
        return table

    def entries(self, words: Array, classes: Array) -> Array:
        """The entry of each pair of a word and a class, or -1."""
        found = np.empty(len(words), np.int64)
        find_entries(self.starts, self.classes, words.astype(np.int64), classes.astype(np.int32), found)
        return found

    def places_of(self, other: "WordTable") -> Array:
        """The entry here of each of the other's, or -1."""
        return self.entries(self.vocabulary.positions(other.vocabulary)[other.words()], other.classes)

    def plus(self, other: Self) -> Self:
        vocabulary, mine, theirs = self.vocabulary.union(other.vocabulary)
        words = np.append(mine.repeat(np.diff(self.starts)), theirs.repeat(np.diff(other.starts)))
        classes = np.append(self.classes, other.classes)
        keys = words.astype(np.int64) * self.n_classes + classes
        order = np.argsort(keys, kind="stable")  # two sorted runs, which it merges in linear time
        is_first = np.diff(keys[order], prepend=-1) > 0
        firsts, values = order[is_first], np.concatenate([self.values, other.values])
        sums, seconds = values.take(firsts, axis=0), np.flatnonzero(~is_first)
        sums[seconds - np.arange(1, len(seconds) + 1)] += values.take(order[seconds], axis=0)
        starts = _starts(np.bincount(words[firsts], minlength=len(vocabulary)))
        return type(self)(vocabulary, starts, classes[firsts], sums, self.n_classes, self.is_capped or other.is_capped)

    def minus(self, other: Self, remaining: Remaining) -> Self:
        """The counts without the other's, and without the words that this empties."""
        places, left = self.places_of(other), self.values.copy()
        known = places >= 0
        places, removed = places[known], other.values[known]
        if self.is_capped:
            removed = np.minimum(removed, left[places])
            emptied = remaining.count[self.classes[places]] == 0
            removed[emptied] = left[places[emptied]]
        left[places] = _by_entry(remaining, self.classes[places]).subtract(left[places], removed)
        used = (left[:, AMOUNT] > 0) & (left[:, ROWS] > 0) & (remaining.count > 0)[self.classes]
        if not self.is_capped:
            if not known.all() or left[~used].any():
                raise InputError(NEVER_LEARNED)
            _by_entry(remaining, self.classes).require_within(left[:, ROWS:])
        return replace(self, values=left).only(used)

    def commonest(self, n_words: int) -> Self:
        """The counts of the words that the most rows have."""
        uses = np.add.reduceat(self.values[:, ROWS], self.starts[:-1])
        kept = np.zeros(len(self), bool)
        kept[np.argsort(-uses, kind="stable")[:n_words]] = True
        return replace(self.only(kept.repeat(np.diff(self.starts))), is_capped=True)

    def with_classes(self, places: Array) -> Self:
        """See `Part.with_classes`. Classes keep their order."""
        moves = np.full(self.n_classes, -1, np.int32)
        moves[places[places >= 0]] = np.flatnonzero(places >= 0)
        classes = moves[self.classes]
        return replace(self, classes=classes, n_classes=len(places)).only(classes >= 0)

    def only(self, wanted: Array) -> Self:
        """The entries where `wanted` is true, and the words that still have one."""
        if wanted.all():
            return self
        kept = np.flatnonzero(wanted)
        starts, values = _starts(wanted)[self.starts], self.values.take(kept, axis=0)
        return replace(self, starts=starts, classes=self.classes[kept], values=values)._without_bare_words()

    def _without_bare_words(self) -> Self:
        used = np.flatnonzero(self.starts[1:] > self.starts[:-1])
        if len(used) == len(self):
            return self
        return replace(self, vocabulary=self.vocabulary.take(used), starts=np.append(0, self.starts[1:][used]))

    def check(self) -> None:
        require(isinstance(self.vocabulary, Vocabulary) and isinstance(self.n_classes, int), "vocabulary")
        require_array(self.starts, np.int64, (len(self) + 1,), "word entries")
        require(self.starts[0] == 0 and (self.starts[:-1] < self.starts[1:]).all(), "word entries")
        require_array(self.classes, np.int32, (self.starts[-1],), "word classes")
        require(((self.classes >= 0) & (self.classes < self.n_classes)).all(), "word classes")
        rises = self.classes[:-1] < self.classes[1:]
        rises[self.starts[1:-1] - 1] = True
        require(rises.all(), "word classes")
        require_array(self.values, np.float64, (len(self.classes), None), "word counts")


def _starts(sizes: Array) -> Array:
    starts = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=starts[1:])
    return starts


def _by_entry(remaining: Remaining, classes: Array) -> Remaining:
    """For counts that have a row for each of these classes."""
    return Remaining(*(weights[classes] for weights in remaining))
