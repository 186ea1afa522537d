"""A bell curve for each class and column: log P(x | class) = -(log(2 pi var) + (x - mean)^2 / var) / 2."""

from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from plainbayes.arrays import aligned_zeros, sum_of
from plainbayes.families.base import CellTerms, Family, Terms, stage_for
from plainbayes.families.cancellation import subtract_moments
from plainbayes.families.labels import Labels
from plainbayes.families.matrices import Csr, Matrix
from plainbayes.families.moments import ANY_NUMBER, Moments, count_moments
from plainbayes.families.remaining import Remaining
from plainbayes.kernels import gaussian
from plainbayes.kernels.simd import TILE, padded
from plainbayes.records import Array, Floats, require, require_array


class Bells(NamedTuple):
    mean: Floats
    variance: Floats  # smoothed
    epsilon: float  # the smoothing before any column's cap


class Gaussian(Family, tag="gaussian"):
    count: Floats
    mean: Floats
    spread: Floats
    residue: Floats
    var_smoothing: float
    doubt: Floats | None = None  # the rounding error that forgetting may have left in `spread`

    statistics = ("count", "mean", "spread", "residue", "doubt")

    @classmethod
    def empty(cls, n_features: int, var_smoothing: float) -> Self:
        nothing = np.zeros((0, n_features))
        return cls(nothing, nothing, nothing, nothing, var_smoothing)

    @property
    def moments(self) -> Moments:
        return Moments(self.count, self.mean, self.spread, self.residue)

    def prepare(self, X: Matrix) -> Matrix:
        return X.without_repeats()

    def counted(self, X: Matrix, labels: Labels) -> Self:
        return type(self)(*count_moments(X, labels), self.var_smoothing)

    def plus(self, other: Self) -> Self:
        return type(self)(*self.moments.plus(other.moments), self.var_smoothing, sum_of(self.doubt, other.doubt))

    def minus(self, other: Self, remaining: Remaining) -> Self:
        moments, doubt = subtract_moments(self.moments, other.moments, self.doubt, remaining)
        return type(self)(*moments, self.var_smoothing, doubt)

    @cached_property
    def bells(self) -> Bells:
        """Smoothing is `var_smoothing` times the largest column variance, but never swamps a narrow column."""
        pooled = self.moments.pooled()
        own = pooled.variance
        constant = own <= (4 * np.finfo(float).eps * pooled.mean) ** 2
        mean = self.mean
        if self.doubt is not None:  # forgetting may have left a constant's last digits wrong
            constant |= pooled.spread <= self.doubt.sum(axis=0)
            mean = np.where(constant & (self.count > 0), pooled.mean, mean)
        epsilon = self.var_smoothing * float(own.max())
        smoothing = np.where(constant, epsilon, np.minimum(epsilon, 1e6 * self.var_smoothing * own))
        return Bells(mean, self.moments.variance + smoothing, epsilon)

    @property
    def curves(self) -> tuple[Floats, Floats]:
        """The mean and variance that each class and column is scored by."""
        mean, variance, _ = self.bells
        seen = self.count > 0
        if not (seen.all() and variance.all()):
            # A class that never had a value in a column gets the column's overall curve.
            pooled = self.moments.pooled()
            mean, variance = (
                np.where(seen, mean, pooled.mean),
                np.where(seen, variance, variance + pooled.variance),
            )
            # Without smoothing, a class with one value has a very narrow curve.
            variance = np.where(variance > 0, variance, 1e-30 * pooled.variance)
        return mean, variance

    def terms(self, class_count: Floats, joint: bool) -> Terms:
        mean, variance = self.curves
        used = variance.min(axis=0) > 1e-300
        if not joint:  # a large term that every class shares would round the others away
            present = class_count > 0
            used &= (np.ptp(mean[present], axis=0) > 4 * np.finfo(float).eps * np.abs(mean).max(axis=0)) | (
                np.ptp(variance[present], axis=0) > 4 * np.finfo(float).eps * variance.max(axis=0)
            )
        variance = np.where(used, variance, 1.0)
        height = -0.5 * used * np.log(2 * np.pi * variance)
        n_classes, n_columns = self.shape
        table = aligned_zeros(3 * n_columns, padded(n_classes)).reshape(n_columns, 3, -1)
        for place, values in enumerate([mean, -0.5 * used / variance, -height]):
            table[:, place, :n_classes] = values.T
        return BellTerms(height.sum(axis=1), table)

    def check(self) -> None:
        require_array(self.count, np.float64, (None, None), "moments")
        for array in self.mean, self.spread, self.residue, self.count if self.doubt is None else self.doubt:
            require_array(array, np.float64, self.shape, "moments")
        require(min(self.count.min(), self.spread.min()) >= 0, "moments")
        require(isinstance(self.var_smoothing, float) and 0 <= self.var_smoothing < np.inf, "smoothing")


class BellTerms(CellTerms):
    """`table[column]` is (mean, curve, gap): a cell adds curve * (cell - mean)^2, and a missing one adds gap."""

    def __init__(self, base: Floats, table: Floats) -> None:
        self.base, self.table = base, table

    def add(self, X: Matrix, start: int, stop: int, scores: Floats) -> None:
        rows = X.rows(start, stop)
        faults = self._add_sparse(rows, scores) if isinstance(rows, Csr) else _add_dense(rows, self.table, scores)
        if faults:
            X.refuse(faults, ANY_NUMBER, start, stop)

    def of_cells(self, features: Array, cells: Array, classes: Array) -> Floats:
        width = self.table.shape[2]
        places = features * (3 * width) + classes
        mean, curve, gap = (self.table.ravel()[row * width :].take(places) for row in range(3))
        terms: Floats = np.where(cells == cells, curve * (cells - mean) ** 2, gap)
        return terms

    @cached_property
    def _sparse_plan(self) -> tuple[Floats, Array, Floats]:
        """The score of a row of zeros, and the places and table of the columns that are set aside.

        Where zero is far from a mean, its term is too large to be added and taken away again.
        """
        at_zero = self.table[:, 1] * self.table[:, 0] ** 2
        far = (at_zero < -1e4).any(axis=1)
        return at_zero[~far].sum(axis=0), np.where(far, far.cumsum() - 1, -1), self.table[far]

    def _add_sparse(self, rows: Csr, scores: Floats) -> int:
        at_zero, places, far_table = self._sparse_plan
        scores += at_zero
        step, faults = padded((1 << 17) // (len(far_table) + 1) + 1, TILE), 0
        for first in range(0, len(rows.starts) - 1, step):
            starts = rows.starts[first : first + step + 1]
            aside = np.zeros((len(starts) - 1, len(far_table)))
            faults |= gaussian.score_sparse_bells(starts, *rows[1:], self.table, places, aside, scores[first:])
            if len(far_table):
                _add_dense(aside, far_table, scores[first:])
        return faults


def _add_dense(rows: Array, table: Floats, scores: Floats) -> int:
    return gaussian.score_bells(rows.ravel(), table, stage_for(table, len(rows), len(table)).ravel(), scores)
