"""Yes or no: P(present | class) = (rows where present + alpha) / (rows where observed + 2 alpha)."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np

from plainbayes.arrays import sum_of
from plainbayes.errors import InputError
from plainbayes.families.base import Terms
from plainbayes.families.labels import Labels
from plainbayes.families.linear import GAPS, LinearTerms, Reading, sum_by_class
from plainbayes.families.matrices import Domain, Matrix
from plainbayes.families.remaining import Remaining
from plainbayes.families.smoothing import Log, Smoothed, scoring_table
from plainbayes.kernels.linear import ABOVE_CUT
from plainbayes.records import Floats, require, require_array


class Bernoulli(Smoothed, tag="bernoulli"):
    cut: float | None  # a cell above it is present; with None, cells are already between 0 and 1
    gaps: Floats | None = None  # the weight of the rows that lack each feature

    statistics = ("counts", "gaps")

    @classmethod
    def empty(cls, n_features: int, alpha: float | Floats, cut: float | None = 0.0) -> Self:
        return cls(np.zeros((0, n_features)), alpha, cut)

    @cached_property
    def reading(self) -> Reading:
        if self.cut is None:
            return Reading(Domain("BernoulliNB", 0, 1, remedy="With binarize=None, cells must lie in [0, 1]."))
        return Reading(Domain("BernoulliNB"), ABOVE_CUT, self.cut)

    def prepare(self, X: Matrix) -> Matrix:
        return X.without_repeats()

    def counted(self, X: Matrix, labels: Labels) -> Self:
        counts, has_gaps = sum_by_class(X, labels, self.reading)
        return replace(self, counts=counts, gaps=sum_by_class(X, labels, GAPS)[0] if has_gaps else None)

    def plus(self, other: Self) -> Self:
        if other.cut != self.cut:
            raise InputError(f"Cannot add counts made with binarize={other.cut} to those with {self.cut}.")
        return replace(self, counts=self.counts + other.counts, gaps=sum_of(self.gaps, other.gaps))

    def minus(self, other: Self, remaining: Remaining) -> Self:
        gaps = self.gaps if other.gaps is None else remaining.subtract(self._gaps(), other.gaps)
        left = replace(self, counts=remaining.subtract(self.counts, other.counts), gaps=gaps)
        remaining.require_within(left.counts + left._gaps())
        return left

    def _gaps(self) -> Floats:
        return np.zeros(self.shape) if self.gaps is None else self.gaps

    def _logs(self, class_count: Floats, log: Log, features: slice) -> tuple[Floats, Floats]:
        """log P(present) and log P(absent)."""
        present, alpha = self.counts[:, features], self.alpha_of(features)
        observed = class_count[:, None]
        if self.gaps is not None:
            observed = _difference(observed, self.gaps[:, features])
        whole = log(observed + 2 * alpha, 2)
        return log(present + alpha) - whole, log(_difference(observed, present) + alpha) - whole

    def log_parameters(self, class_count: Floats, log: Log) -> Callable[[slice], Floats]:
        return lambda features: self._logs(class_count, log, features)[0]

    def terms_under(self, class_count: Floats, log: Log) -> Terms:
        """The base has every feature absent, so a sparse row costs only its entries."""
        all_absent = {-1: np.zeros(self.shape[0])}

        def log_odds(features: slice) -> Floats:
            present, absent = self._logs(class_count, log, features)
            all_absent[features.start] = absent.sum(axis=1)
            return present - absent

        def gap_table() -> Floats:
            return scoring_table(self.shape, lambda features: -self._logs(class_count, log, features)[1])

        table = scoring_table(self.shape, log_odds)
        base = np.sum([all_absent[start] for start in sorted(all_absent)], axis=0)
        return LinearTerms(base, table, self.reading, gap_table)

    def check(self) -> None:
        super().check()
        require(self.cut is None or (isinstance(self.cut, float) and self.cut >= 0), "threshold")
        if self.gaps is not None:
            require_array(self.gaps, np.float64, self.shape, "gaps")


def _difference(whole: Floats, part: Floats) -> Floats:
    """whole - part, and exactly 0 where the two are one sum in different orders."""
    rest = whole - part
    rest *= rest > 1e-13 * whole
    return rest
