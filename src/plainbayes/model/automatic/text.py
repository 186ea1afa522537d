"""A text column of the automatic model."""

from collections.abc import Callable
from dataclasses import replace
from typing import Self

import numpy as np

from plainbayes.errors import InputError
from plainbayes.families.base import Terms
from plainbayes.kernels.automatic.words import hash_rows, weigh_amounts
from plainbayes.model.automatic.held_out import Fingerprints
from plainbayes.model.automatic.text_terms import WordTerms, WordWeights
from plainbayes.model.automatic.text_weights import offer_words
from plainbayes.model.automatic.weights import Penalty, WeightedPart, WeightFit
from plainbayes.model.parts import OTHER_LAYOUT
from plainbayes.model.tables.table import Table
from plainbayes.model.words.part import WordPart
from plainbayes.model.words.table import ROWS, WordTable
from plainbayes.records import Array, Floats, require, same
from plainbayes.text import Counts, Tokenizer
from plainbayes.text.tokens import Split

_LOG_CHANCE = -2.0  # about, that one term of a document follows from those before it


class WeightedWords(WordPart, WeightedPart, tag="weighted words"):
    weights: WordWeights

    @classmethod
    def empty(cls, column: str, tokenizer: Tokenizer, split: Split | None, max_words: int) -> Self:
        tokenizer = replace(tokenizer, punctuation=True, ends=True)
        return cls((column,), tokenizer, split, max_words, (WordTable.empty(0),), WordWeights.empty())

    @property
    def counts(self) -> Floats:
        """(classes, words): the rows that have each word."""
        return self.table.dense(ROWS)

    def amounts(self, documents: Counts) -> Array:
        """(1 + log count) / length^(2/3), where the length counts unknown terms too.

        It is scaled and rounded to a whole number with few significant bits: sums are then exact, and compress well.
        """
        fractions, powers = np.frexp(2.0**22 * np.maximum(documents.totals, 1) ** (-2 / 3))
        weigh_amounts(documents.indptr, documents.data, np.ceil(np.ldexp(np.rint(32 * fractions), powers - 5)))
        return documents.data

    def terms(self, class_count: Floats, joint: bool) -> Terms:
        return WordTerms(self.table, self.weights)

    def fingerprints(self, sample: Table) -> Fingerprints:
        _, documents = self.tokenised(sample)
        keys = np.empty(len(documents.totals), np.uint64)
        hash_rows(documents.indptr, documents.indices, keys)
        return Fingerprints(keys, _LOG_CHANCE * documents.totals)

    def offer(self, sample: Table, fit: WeightFit) -> Callable[[], Self]:
        if not len(self.table):
            fit.add(np.zeros((1, self.n_classes, len(fit.held.rows)), np.float32), Penalty())
            return lambda: self
        vocabulary, documents = self.tokenised(sample)
        if vocabulary is not self.vocabulary:
            documents = documents._replace(indices=self.vocabulary.positions(vocabulary)[documents.indices])
        weights = offer_words(self.table, documents, fit)
        return lambda: replace(self, weights=weights())

    def plus(self, other: Self) -> Self:
        if not same(self.weights, other.weights):
            raise InputError(OTHER_LAYOUT)
        return super().plus(other)

    def with_classes(self, places: Array) -> Self:
        return replace(super().with_classes(places), weights=self.weights.with_classes(places))

    def check(self) -> None:
        super().check()
        require(isinstance(self.weights, WordWeights) and len(self.weights.bias) == self.n_classes, "word weights")
