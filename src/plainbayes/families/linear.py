"""Counting and scoring for the families whose score is linear in the cells."""

from collections.abc import Callable
from functools import cached_property, reduce
from itertools import pairwise
from operator import or_

import numpy as np

from plainbayes.arrays import grouped_order
from plainbayes.families.base import CellTerms, counting_blocks, stage_for
from plainbayes.families.labels import Labels
from plainbayes.families.matrices import Csr, Domain, Matrix, SparseColumns, SparseRows, WithoutZeros, filled_share
from plainbayes.kernels import linear
from plainbayes.kernels.faults import GAP, OUT_OF_RANGE
from plainbayes.kernels.threads import run_tasks, split_rows
from plainbayes.records import Array, Floats

_SPAN = 120  # columns scored at a time, which with their part of the table fit the fastest cache
_FEWEST_PRODUCTS = 1 << 24  # fewer are done before a look for zeros would pay
_SEARCH, _ENTRY = 12, 400  # the cost, in products, of testing a cell for zero and of setting aside one that is not


class Reading:
    """How a family turns a cell into an amount, and which cells it accepts."""

    def __init__(self, domain: Domain, how: float = linear.AS_IT_IS, cut: float = 0.0) -> None:
        self.domain = domain
        self._rule = how, cut, float(domain.lowest), float(domain.highest)
        # A float32 cell equal to the cut, as the user wrote both, is not above it.
        self._float32_rule = how, float(np.float32(min(cut, 3e38))), *self._rule[2:]

    def rule(self, X: Matrix | Array) -> linear.Rule:
        return self._float32_rule if X.dtype.char == "f" else self._rule

    def found_gaps(self, faults: int, X: Matrix, start: int = 0, stop: int | None = None) -> bool:
        """Whether a kernel met gaps. Any other fault is an error."""
        if faults and (faults != GAP or not self.domain.gaps):
            X.refuse(faults, self.domain, start, stop)
        return bool(faults)


GAPS = Reading(Domain("plainbayes"), linear.IS_GAP)


def sum_by_class(X: Matrix, labels: Labels, reading: Reading) -> tuple[Floats, bool]:
    """The weighted sum of the amounts for each class and column, and whether X has gaps."""
    shape, rule = (len(labels.classes), X.shape[1]), reading.rule(X)
    blocks = counting_blocks(X, shape[0] * shape[1])

    def sum_block(block: tuple[int, int]) -> tuple[Floats, int]:
        sums, faults = np.zeros(shape), 0
        for start, stop in X.runs(*block):
            rows = X.rows(start, stop)
            if isinstance(rows, Csr):
                faults |= linear.sum_sparse(*rows, rule, np.arange(stop - start), *labels.rows(start, stop), sums)
            else:
                faults |= linear.sum_dense(rows, rule, *labels.rows(start, stop), sums)
        return sums, faults

    # A table too large to copy for each block is shared, and each task takes its own classes or columns.
    def sum_classes(rows: Array) -> int:
        assert isinstance(X, SparseRows)
        return linear.sum_sparse(X.starts, X.indices, X.cells, rule, rows, labels.codes, labels.weights, sums)

    def sum_columns(block: tuple[int, int]) -> int:
        assert isinstance(X, SparseColumns)
        columns = X.starts[block[0] : block[1] + 1], X.indices, X.cells
        return linear.sum_by_column(*columns, rule, labels.codes, labels.weights, block[0], sums)

    if isinstance(X, SparseColumns):
        sums = np.zeros(shape)
        found = run_tasks(sum_columns, split_rows(shape[1], X.n_cells))
    elif isinstance(X, SparseRows) and len(blocks) == 1 and len(split_rows(X.shape[0], X.n_cells)) > 1:
        sums = np.zeros(shape)
        found = run_tasks(sum_classes, _rows_by_class(labels))
    else:
        tables, found = zip(*run_tasks(sum_block, blocks), strict=True)  # type: ignore[assignment]
        sums = sum(tables[1:], tables[0])
    return sums, reading.found_gaps(reduce(or_, found), X)


def _rows_by_class(labels: Labels, n_groups: int = 16) -> list[Array]:
    """The rows in order of class, in groups that share no class, the largest first."""
    order, ends = grouped_order(labels.codes), np.bincount(labels.codes).cumsum()
    cuts = np.unique(ends[np.searchsorted(ends, np.arange(1, n_groups + 1) * len(order) // n_groups)])
    return sorted((order[start:stop] for start, stop in pairwise([0, *cuts])), key=len, reverse=True)


class LinearTerms(CellTerms):
    """score = base + amounts @ table. `gap_table` makes the table of what a missing cell adds instead."""

    def __init__(
        self, base: Floats, table: Floats, reading: Reading, gap_table: Callable[[], Floats] | None = None
    ) -> None:
        self.base, self.table, self.reading, self._gap_table = base, table, reading, gap_table
        self.threads_itself = len(table) >= 128 and table.shape[1] >= 64  # a product large enough for BLAS

    @cached_property
    def gap_terms(self) -> "LinearTerms | None":
        return self._gap_table and LinearTerms(self.base, self._gap_table(), GAPS)

    def quickest_form(self, X: Matrix) -> Matrix:
        width = self.table.shape[1]
        if X.is_sparse or width <= _SEARCH or X.n_cells * width < _FEWEST_PRODUCTS:
            return X
        return WithoutZeros(X) if filled_share(X) < min((width - _SEARCH) / _ENTRY, 0.25) else X

    def add(self, X: Matrix, start: int, stop: int, scores: Floats) -> None:
        rule, table = self.reading.rule(X), self.table
        if isinstance(X, SparseColumns):
            faults = linear.score_by_column(X.starts, X.indices, X.cells, rule, start, stop, table, scores)
        elif isinstance(rows := X.rows(start, stop), Csr):
            faults = linear.score_sparse(*rows, rule, table, scores)
        elif self.threads_itself:
            amounts = np.empty(rows.shape)
            faults = linear.read_cells(rows.ravel(), rule, amounts.ravel())
            if not faults & OUT_OF_RANGE:
                scores[: len(rows)] += amounts @ table
        else:
            stage = stage_for(table, len(rows), len(table) if len(table) <= 3 * _SPAN else _SPAN)
            faults = linear.score_dense(rows.ravel(), rule, table, stage, scores)
        if faults and self.reading.found_gaps(faults, X, start, stop) and self.gap_terms:
            self.gap_terms.add(X, start, stop, scores)

    def of_cells(self, features: Array, cells: Array, classes: Array) -> Floats:
        amounts = np.empty(cells.shape)
        has_gaps = linear.read_cells(cells.astype(np.float64).ravel(), self.reading.rule(cells), amounts.ravel()) & GAP
        terms: Floats = amounts * self.table.take(features * self.table.shape[1] + classes)
        return terms + self.gap_terms.of_cells(features, cells, classes) if has_gaps and self.gap_terms else terms
