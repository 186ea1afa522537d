"""The weights of a text column, and the one sparse table that they and the counts fold into."""

from dataclasses import replace
from typing import Self

import numpy as np

from plainbayes.arrays import take
from plainbayes.families.base import CellTerms
from plainbayes.families.matrices import Csr, Matrix
from plainbayes.kernels.automatic.words import N_CURVES, N_GROUPS, N_KNOTS, TERM, Tallies, fill_tallies, fold_terms
from plainbayes.kernels.threads import run_tasks, split_rows
from plainbayes.kernels.word_table import score_words
from plainbayes.model.words.table import AMOUNT, WordTable
from plainbayes.records import Array, Floats, Record, require, require_array

STRENGTHS = N_GROUPS * N_KNOTS, N_CURVES


class WordWeights(Record, tag="word weights"):
    """term(word, class) = (1 + its change) * strengths(word) @ curves(counts of word, class) + bias(class)"""

    strengths: Floats
    bias: Floats
    changes: WordTable  # those that are not 0
    typical: float = 1.0  # the mean amount of a word in a document
    unit: float = 1.0  # the weight of one independent document

    @classmethod
    def empty(cls) -> Self:
        return cls(np.zeros(STRENGTHS), np.zeros(0), WordTable.empty(0, n_numbers=1))

    def with_classes(self, places: Array) -> Self:
        return replace(self, bias=take(self.bias, places, axis=0), changes=self.changes.with_classes(places))

    def check(self) -> None:
        require(isinstance(self.changes, WordTable) and self.changes.values.shape[1] == 1, "word weights")
        require_array(self.strengths, np.float64, STRENGTHS, "word weights")
        require_array(self.bias, np.float64, (self.changes.n_classes,), "word weights")
        require(
            all(isinstance(size, float) and 0 < size < np.inf for size in (self.typical, self.unit)), "word weights"
        )


def tally_up(table: WordTable, typical: float, unit: float) -> Tallies:
    sizes = np.bincount(table.classes, table.values[:, AMOUNT], table.n_classes)
    average = sizes.sum() / max(int(np.count_nonzero(sizes)), 1)
    balance = np.divide(average, sizes, out=np.zeros(len(sizes)), where=sizes > 0).clip(max=1e9).astype(np.float32)
    words, entries = np.empty((len(table), 4), np.float32), np.zeros((len(table.classes), 4), np.float32)
    tallies, vocabulary = Tallies(table.starts, table.classes, balance, words, entries), table.vocabulary
    fill_tallies(vocabulary.text, vocabulary.bounds, table.values, 1 / (typical * unit), 1 / unit, tallies)
    return tallies


def fold(tallies: Tallies, strengths: Array) -> Array:
    """Give each entry its term under the shared weights, and return those."""
    blocks = split_rows(len(tallies.words), 16 * len(tallies.classes))
    run_tasks(lambda block: fold_terms(tallies, strengths, *block), blocks)
    return tallies.entries[:, TERM]


class WordTerms(CellTerms):
    def __init__(self, table: WordTable, weights: WordWeights) -> None:
        self.table, self.base, self.bias = table, np.zeros(table.n_classes), weights.bias / weights.typical
        self.terms = np.zeros(len(table.classes) + 1)  # the last is for the entry -1
        self.terms[:-1] = fold(tally_up(table, weights.typical, weights.unit), weights.strengths.astype(np.float32))
        self.terms[table.places_of(weights.changes)] *= 1 + weights.changes.values[:, 0]
        self.terms /= weights.typical

    def add(self, X: Matrix, start: int, stop: int, scores: Floats) -> None:
        rows = X.rows(start, stop)
        assert isinstance(rows, Csr)
        score_words(*rows, self.table.starts, self.table.classes, self.terms, self.bias, scores)

    def of_cells(self, features: Array, cells: Array, classes: Array) -> Floats:
        words, labels = np.broadcast_arrays(features, classes)
        terms = self.terms[self.table.entries(words.ravel(), labels.ravel())].reshape(words.shape)
        added: Floats = np.nan_to_num(cells) * (terms + self.bias[classes])
        return added
