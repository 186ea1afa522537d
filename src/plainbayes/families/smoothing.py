"""Additive smoothing, and its limit when there is none."""

from abc import abstractmethod
from collections.abc import Callable
from typing import ClassVar, Protocol

import numpy as np

from plainbayes.arrays import aligned_zeros
from plainbayes.families.base import Family, Terms
from plainbayes.kernels.simd import padded
from plainbayes.kernels.threads import run_tasks, split_rows
from plainbayes.records import Array, Floats, require, require_array


class Log(Protocol):
    """Takes the logarithm of a smoothed count that pools `n_outcomes` outcomes, or one side of its limit."""

    def __call__(self, count: Floats, n_outcomes: int | Array = 1) -> Floats: ...


def _plain(count: Floats, n_outcomes: int | Array = 1) -> Floats:
    return np.log(count)


def finite_part(count: Floats, n_outcomes: int | Array = 1) -> Floats:
    """A zero stands for n_outcomes * alpha as alpha vanishes. This is its logarithm less log(alpha)."""
    return np.log(np.where(count > 0, count, n_outcomes))


def vanishing_order(count: Floats, n_outcomes: int | Array = 1) -> Floats:
    """The multiple of log(alpha) that `finite_part` leaves out."""
    return (count <= 0).astype(np.float64)


class Smoothed(Family):
    """A family of counts, to each of which `alpha` is added."""

    counts: Floats
    alpha: float | Floats  # one, or one for each feature

    statistics: ClassVar[tuple[str, ...]] = ("counts",)

    @abstractmethod
    def log_parameters(self, class_count: Floats, log: Log) -> Callable[[slice], Floats]:
        """A function that gives `feature_log_prob` for a range of features."""

    @abstractmethod
    def terms_under(self, class_count: Floats, log: Log) -> Terms:
        """The terms, with every logarithm taken by `log`."""

    def terms(self, class_count: Floats, joint: bool) -> Terms:
        if self.is_smoothed:
            return self.terms_under(class_count, _plain)
        terms = self.terms_under(class_count, finite_part)
        terms.orders = self.terms_under(class_count, vanishing_order)
        return terms

    def feature_log_prob(self, class_count: Floats) -> Floats:
        """(classes, features), as scikit-learn's attribute of that name."""
        finite = self.log_parameters(class_count, _plain if self.is_smoothed else finite_part)(slice(None))
        if self.is_smoothed:
            return finite
        order = self.log_parameters(class_count, vanishing_order)(slice(None))
        return np.where(order == 0, finite, np.copysign(np.inf, -order))

    @property
    def is_smoothed(self) -> bool:
        """Whether every smoothed count, and every sum of them, is positive."""
        smallest = self.alpha.min() if isinstance(self.alpha, np.ndarray) else self.alpha
        return bool(smallest > 0 and self.counts.size)

    def alpha_of(self, features: slice) -> float | Floats:
        return self.alpha[features] if isinstance(self.alpha, np.ndarray) else self.alpha

    @property
    def alpha_total(self) -> float:
        return float(self.alpha.sum() if isinstance(self.alpha, np.ndarray) else self.alpha * self.shape[1])

    def check(self) -> None:
        require_array(self.counts, np.float64, (None, None), "counts")
        if not isinstance(self.alpha, float):
            require_array(self.alpha, np.float64, self.counts.shape[1:], "alpha")
        require(self.counts.min(initial=0) >= 0 and 0 <= np.min(self.alpha) < np.inf, "counts or alpha")


def scoring_table(shape: tuple[int, int], values: Callable[[slice], Floats], spare_rows: int = 0) -> Floats:
    """The feature-major, padded table of `values`, which gives (classes, features) for a range of features.

    Built in pieces that stay in the cache, on all threads: for a wide model this costs as much as counting.
    """
    n_classes, n_features = shape
    table = aligned_zeros(n_features + spare_rows, padded(n_classes))
    step = max((1 << 15) // n_classes, 16)

    def fill(block: tuple[int, int]) -> None:
        for start in range(*block, step):
            features = slice(start, min(start + step, block[1]))
            table[features, :n_classes] = values(features).T

    run_tasks(fill, split_rows(n_features, 8 * n_features * n_classes))
    return table
