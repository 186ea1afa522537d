"""A text column's counts: how they are read, added, subtracted and kept within a limit."""

from abc import abstractmethod
from dataclasses import replace
from functools import cached_property, reduce
from typing import Any, Self, TypeAlias
from weakref import WeakKeyDictionary

import numpy as np

from plainbayes.errors import InputError, note, quoted
from plainbayes.families.labels import Labels
from plainbayes.families.matrices import Matrix, SparseRows
from plainbayes.families.remaining import Remaining
from plainbayes.model.parts import OTHER_LAYOUT, Part
from plainbayes.model.tables.column import Column
from plainbayes.model.tables.table import Table
from plainbayes.model.words.table import WordTable
from plainbayes.records import Array, require, same
from plainbayes.text import Counts, Tokenizer, Vocabulary, count_words, learn_words
from plainbayes.text.tokens import Split

MAX_WORDS = 10_000_000
WordReading: TypeAlias = tuple[Tokenizer, Split | None, int]  # the fields of a `WordPart` that the user sets

# Counting a column and fitting weights to it share one pass over its text.
_tokenised: WeakKeyDictionary[Column, tuple[Tokenizer, tuple[Vocabulary, Counts]]] = WeakKeyDictionary()


class WordPart(Part):
    """The words of one column. A subclass says what each occurrence amounts to, and how counts become terms."""

    columns: tuple[str]
    tokenizer: Tokenizer
    split: Split | None  # the user's own tokeniser
    max_words: int
    # The counts are the sum of these tables, each under half the size of the one before. A batch is merged only
    # with tables of about its own size, so its cost does not grow with all that was learned before it.
    runs: tuple[WordTable, ...]

    @abstractmethod
    def amounts(self, documents: Counts) -> Array:
        """What each entry of the documents adds to the counts, and multiplies its term by."""

    @cached_property
    def table(self) -> WordTable:
        return self._capped(reduce(WordTable.plus, reversed(self.runs)))

    @property
    def vocabulary(self) -> Vocabulary:
        return self.table.vocabulary

    @property
    def n_classes(self) -> int:
        return self.runs[0].n_classes

    def read(self, data: Table) -> Matrix:
        name = self.columns[0]
        found = count_words(
            data.column(name).documents(), self.tokenizer, self.vocabulary, self.split, True, np.float32
        )
        n_wordless = np.count_nonzero(found.indptr[1:] == found.indptr[:-1])
        note(f"Rows with no word in {quoted(name)} that the model knows, so that it gave no evidence", int(n_wordless))
        return SparseRows(found.indptr, found.indices, self.amounts(found), (data.shape[0], len(self.vocabulary)))

    def tokenised(self, data: Table) -> tuple[Vocabulary, Counts]:
        """The rows' own vocabulary, and their amounts under it."""
        column = data.column(self.columns[0])
        tokenizer, result = _tokenised.get(column, (None, None))
        if result is None or tokenizer is not self.tokenizer:
            vocabulary, found = learn_words(column.documents(), self.tokenizer, self.split, True, np.float32)
            result = vocabulary, found._replace(data=self.amounts(found))
            _tokenised[column] = self.tokenizer, result
        return result

    def counted(self, data: Table, labels: Labels) -> Self:
        return replace(self, runs=(self._capped(WordTable.of(*self.tokenised(data), labels)),))

    def plus(self, other: Self) -> Self:
        if not same(self.tokenizer, other.tokenizer) or (self.split is None) != (other.split is None):
            raise InputError(OTHER_LAYOUT)
        runs = list((self.table,) if "table" in vars(self) else self.runs)
        added = other.table
        while runs and len(runs[-1]) <= 2 * len(added):
            added = self._capped(runs.pop().plus(added))
        return replace(self, runs=(*runs, added))

    def minus(self, other: Self, remaining: Remaining) -> Self:
        return replace(self, runs=(self.table.minus(other.table, remaining),))

    def with_classes(self, places: Array) -> Self:
        return replace(self, runs=tuple(run.with_classes(places) for run in self.runs))

    def emptied(self) -> Self:
        return replace(self, runs=(WordTable.empty(self.n_classes),))

    def _capped(self, table: WordTable) -> WordTable:
        if len(table) <= self.max_words:
            return table
        text = (
            f"Rare words and pairs dropped from {quoted(self.columns[0])} to stay within max_words={self.max_words:,}"
        )
        note(text, len(table) - self.max_words)
        return table.commonest(self.max_words)

    def __getstate__(self) -> dict[str, Any]:
        """With one table, so that equal counts are saved alike however they were batched."""
        return super().__getstate__() | {"runs": (self.table,)}

    def check(self) -> None:
        require(isinstance(self.tokenizer, Tokenizer) and (self.split is None or callable(self.split)), "tokeniser")
        require(len(self.columns) == len(self.runs) == 1 and isinstance(self.runs[0], WordTable), "word counts")
        require(isinstance(self.max_words, int) and self.max_words >= max(len(self.runs[0]), 1), "number of words")
        require(self.table.values.shape[1] == 2 and self.table.values.min(initial=1) > 0, "word counts")
