"""Counts of events, such as words: P(feature | class) = (count + alpha) / (class total + all alphas)."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from plainbayes.families.base import Terms
from plainbayes.families.labels import Labels
from plainbayes.families.linear import LinearTerms, Reading, sum_by_class
from plainbayes.families.matrices import Domain, Matrix
from plainbayes.families.remaining import Remaining
from plainbayes.families.smoothing import Log, Smoothed, scoring_table
from plainbayes.records import Floats


class Multinomial(Smoothed, tag="multinomial"):
    skips_gaps: bool = False  # a table's missing count adds nothing; in a matrix it is refused, as scikit-learn does

    title: ClassVar[str] = "MultinomialNB"

    @cached_property
    def reading(self) -> Reading:
        remedy = "It takes counts; the Gaussian model takes any number."
        return Reading(Domain(self.title, lowest=0, gaps=self.skips_gaps, remedy=remedy))

    @classmethod
    def empty(cls, n_features: int, alpha: float | Floats) -> Self:
        return cls(np.zeros((0, n_features)), alpha)

    def counted(self, X: Matrix, labels: Labels) -> Self:
        return replace(self, counts=sum_by_class(X, labels, self.reading)[0])

    def plus(self, other: Self) -> Self:
        return replace(self, counts=self.counts + other.counts)

    def minus(self, other: Self, remaining: Remaining) -> Self:
        return replace(self, counts=remaining.subtract(self.counts, other.counts))

    def log_parameters(self, class_count: Floats, log: Log) -> Callable[[slice], Floats]:
        whole = log(self.counts.sum(axis=1, keepdims=True) + self.alpha_total, max(self.shape[1], 1))
        return lambda features: log(self.counts[:, features] + self.alpha_of(features)) - whole

    def terms_under(self, class_count: Floats, log: Log) -> Terms:
        table = scoring_table(self.shape, self.log_parameters(class_count, log))
        return LinearTerms(np.zeros(self.shape[0]), table, self.reading)
