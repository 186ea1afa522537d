"""Category codes: P(code | class) = (count + alpha) / (rows where observed + alpha * categories).

A gap or an unknown code is not observed, and adds nothing to a score.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, reduce
from typing import Self

import numpy as np

from plainbayes.arrays import offsets_of, take
from plainbayes.errors import InputError, note, quoted
from plainbayes.families.base import CellTerms, Terms, counting_blocks
from plainbayes.families.labels import Labels
from plainbayes.families.matrices import Csr, Domain, Matrix
from plainbayes.families.remaining import Remaining
from plainbayes.families.smoothing import Log, Smoothed, scoring_table
from plainbayes.kernels import categorical
from plainbayes.kernels.faults import FRACTION, OUT_OF_RANGE
from plainbayes.kernels.simd import TILE
from plainbayes.kernels.threads import run_tasks
from plainbayes.records import Array, Floats, require, require_array

MOST_CATEGORIES = 1 << 24  # in one column
MOST_COUNTS = 1 << 28  # classes times categories, over all columns

_REMEDY = "Codes count from 0; NaiveBayes takes categories of any value."
_DOMAIN = Domain("CategoricalNB", lowest=0, remedy=_REMEDY)


class Categorical(Smoothed, tag="categorical"):
    """`counts` holds every column's categories side by side."""

    sizes: Array  # the number of categories in each column
    least: Array  # the fewest that each column may have
    lowest: int = 0  # -1 lets the code -1 stand for a gap

    @classmethod
    def empty(cls, least: Array, alpha: float, lowest: int = 0) -> Self:
        _require_room(least, 1, None)
        return cls(np.zeros((0, least.sum())), alpha, least, least, lowest)

    @property
    def n_columns(self) -> int:
        return len(self.sizes)

    @cached_property
    def offsets(self) -> Array:
        return offsets_of(self.sizes)

    def by_column(self, table: Floats) -> list[Floats]:
        """A table like `counts`, cut into one (classes, categories) array for each column."""
        return np.split(table, self.offsets[1:-1], axis=1)

    def counted(self, X: Matrix, labels: Labels) -> Self:
        n_classes = len(labels.classes)

        def count_block(block: tuple[int, int]) -> tuple[Self, int]:
            largest, faults = self.least - 1.0, 0
            for start, stop in X.runs(*block):
                faults |= categorical.find_largest(_dense_rows(X, start, stop), self.lowest, largest)
            if faults & OUT_OF_RANGE:
                X.refuse(faults, _DOMAIN, *block)
            _require_room(largest + 1, n_classes, X)
            sizes = largest.astype(np.int64) + 1
            return replace(self, counts=_count_codes(X, labels, offsets_of(sizes), block), sizes=sizes), faults

        # The first rows tell roughly how large each block's table will be.
        size = _dense_rows(X, 0, min(X.shape[0], 32)).max(axis=0).clip(1).sum() if X.n_cells > 1 << 18 else 0
        blocks = counting_blocks(X, n_classes * int(np.nan_to_num(size, nan=X.shape[1], posinf=0)))
        results: list[tuple[Self, int]] = run_tasks(count_block, blocks)
        if any(faults for _, faults in results):
            _note_fractions()
        total: Self = reduce(type(self).plus, (counts for counts, _ in results))
        return total._trimmed() if len(labels.weights) else total

    def plus(self, other: Self) -> Self:
        sizes = np.maximum(self.sizes, other.sizes)
        return replace(self, counts=self._widened(sizes) + other._widened(sizes), sizes=sizes)

    def minus(self, other: Self, remaining: Remaining) -> Self:
        sizes = np.maximum(self.sizes, other.sizes)
        left = replace(self, counts=remaining.subtract(self._widened(sizes), other._widened(sizes)), sizes=sizes)
        remaining.require_within(left._observed())
        return left._trimmed()

    def tuned_like(self, other: Self) -> Self:
        sizes = np.maximum(self.sizes, other.least)
        return replace(other, counts=self._widened(sizes), sizes=sizes)

    def emptied(self) -> Self:
        return super().emptied()._trimmed()

    def recoded(self, places: list[Array]) -> Self:
        """For each column, the categories at these places, where -1 makes an empty one."""
        sizes = np.array([len(column) for column in places], np.int64)
        flat = [np.where(column < 0, -1, column + first) for column, first in zip(places, self.offsets, strict=False)]
        return replace(self, counts=take(self.counts, np.concatenate(flat), axis=1), sizes=sizes, least=sizes)

    def _widened(self, sizes: Array) -> Floats:
        if sizes.sum() == self.shape[1]:
            return self.counts
        _require_room(sizes, self.shape[0], None)
        counts = np.zeros((self.shape[0], sizes.sum()))
        counts[:, np.arange(self.shape[1]) + (offsets_of(sizes) - self.offsets)[:-1].repeat(self.sizes)] = self.counts
        return counts

    def _trimmed(self) -> Self:
        """Without the last codes of a column, if no row has them: they would take a share of the smoothing."""
        column = np.arange(len(self.sizes)).repeat(self.sizes)
        code, used = np.arange(self.shape[1]) - self.offsets[column], self.counts.any(axis=0)
        sizes = self.least.copy()
        np.maximum.at(sizes, column[used], code[used] + 1)
        return replace(self, counts=self.counts.compress(code < sizes[column], axis=1), sizes=sizes)

    def _observed(self) -> Floats:
        """(classes, columns): the weight of the rows that have a value there."""
        observed, filled = np.zeros((self.shape[0], len(self.sizes))), self.sizes > 0
        observed[:, filled] = np.add.reduceat(self.counts, self.offsets[:-1][filled], axis=1)
        return observed

    def log_parameters(self, class_count: Floats, log: Log) -> Callable[[slice], Floats]:
        sizes = np.maximum(self.sizes, 1)
        whole = log(self._observed() + self.alpha * sizes, sizes)
        column = np.arange(len(sizes)).repeat(self.sizes)
        return lambda entries: log(self.counts[:, entries] + self.alpha) - whole.take(column[entries], axis=1)

    def terms_under(self, class_count: Floats, log: Log) -> Terms:
        table = scoring_table(self.shape, self.log_parameters(class_count, log), spare_rows=1)
        return LookupTerms(np.zeros(self.shape[0]), table, self.offsets, self.lowest)

    def check(self) -> None:
        super().check()
        require_array(self.sizes, np.int64, (None,), "category sizes")
        require_array(self.least, np.int64, self.sizes.shape, "category sizes")
        in_range = (self.least >= 0) & (self.least <= self.sizes) & (self.sizes <= MOST_CATEGORIES)
        require(in_range.all() and self.sizes.sum() == self.shape[1], "category sizes")
        require(self.counts.size <= MOST_COUNTS and self.lowest in (0, -1), "category counts")
        require(isinstance(self.alpha, float), "alpha")


class LookupTerms(CellTerms):
    """score = base + the sum over columns of table[offsets[column] + code]. The table ends in a row of zeros."""

    def __init__(self, base: Floats, table: Floats, offsets: Array, lowest: int) -> None:
        self.base, self.table, self.offsets, self.lowest = base, table, offsets, lowest
        n_columns = len(offsets) - 1
        self._span = min(n_columns, max(16, (1 << 15) * n_columns // table.size))

    def add(self, X: Matrix, start: int, stop: int, scores: Floats) -> None:
        stage = np.zeros((TILE, self._span), np.uint32)
        rows = _dense_rows(X, start, stop)
        faults = categorical.score_codes(rows, self.lowest, self.offsets, self.table, stage, scores)
        if faults == FRACTION:
            _note_fractions()
        elif faults:
            X.refuse(faults, _DOMAIN, start, stop)

    def of_cells(self, features: Array, cells: Array, classes: Array) -> Floats:
        first, stop = self.offsets[features], self.offsets[features + 1]
        entries = np.where((cells >= 0) & (cells < stop - first), first + np.floor(cells), self.offsets[-1])
        return self.table.take(entries.astype(np.intp) * self.table.shape[1] + classes)  # type: ignore[no-any-return]


def _count_codes(X: Matrix, labels: Labels, offsets: Array, block: tuple[int, int]) -> Floats:
    """(classes, categories) for a block of rows. Codes outside the offsets are not counted."""
    counts = np.zeros((len(labels.classes), offsets[-1] + 1))
    for start, stop in X.runs(*block):
        categorical.count_codes(_dense_rows(X, start, stop), offsets, *labels.rows(start, stop), counts)
    return counts[:, :-1]


def _dense_rows(X: Matrix, start: int, stop: int) -> Array:
    rows = X.rows(start, stop)
    if isinstance(rows, Csr):
        raise TypeError("Sparse data was passed for X, but CategoricalNB needs dense codes. Use X.toarray().")
    return rows


def _note_fractions() -> None:
    note("CategoricalNB cut fractions down to whole codes. NaiveBayes puts such numbers into bins")


def _require_room(sizes: Array, n_classes: int, X: Matrix | None) -> None:
    if sizes.max() > MOST_CATEGORIES or sizes.sum() * max(n_classes, 4) > MOST_COUNTS:
        column = int(sizes.argmax())
        raise InputError(
            f"Column {quoted(X.names[column] if X and X.names else column)} has the category code "
            f"{sizes[column] - 1:,.0f}, and CategoricalNB keeps a count for every code up to the largest. The limits "
            f"are {MOST_CATEGORIES:,} codes in a column and {MOST_COUNTS:,} counts in all. {_REMEDY}"
        )
