"""Weighted moments for each class and column: how they are counted, added and subtracted."""

from collections.abc import Callable
from functools import reduce
from typing import NamedTuple

import numpy as np

from plainbayes.arrays import ratio
from plainbayes.families.base import counting_blocks
from plainbayes.families.labels import Labels
from plainbayes.families.matrices import Csr, Domain, Matrix
from plainbayes.kernels import gaussian
from plainbayes.kernels.faults import LARGEST
from plainbayes.kernels.threads import run_tasks
from plainbayes.records import Floats

ANY_NUMBER = Domain("GaussianNB")
_CANCELLED = 1e5  # times the spread, past which the squares about a shift have lost its digits


class Moments(NamedTuple):
    count: Floats  # type: ignore[assignment]
    mean: Floats
    spread: Floats  # the sum of squared distances from the mean
    residue: Floats  # what rounding took from the mean: for values far from 0, forgetting needs those digits

    def plus(self, other: "Moments") -> "Moments":
        """Chan's formula. With the count and spread of `other` negated, it subtracts."""
        count = self.count + other.count
        origin = np.where(self.count > 0, self.mean, other.mean)
        step = (other.mean - origin) + (other.residue - self.residue)
        moved = step * ratio(other.count, count)
        spread = self.spread + other.spread + step * moved * self.count
        return Moments.near(origin, count, moved + self.residue, spread)

    @staticmethod
    def near(origin: Floats, count: Floats, moved: Floats, spread: Floats) -> "Moments":
        """With the mean `origin + moved`."""
        mean = origin + moved
        return Moments(count, mean, spread, moved - (mean - origin))

    def pooled(self) -> "Moments":
        """The moments of each column over all classes."""
        count = self.count.sum(axis=0)
        # Measured from one class's mean, so that equal means give no spread at all.
        origin = self.mean[self.count.argmax(axis=0), np.arange(len(count))]
        step = self.mean - origin
        moved = ratio((self.count * step).sum(axis=0), count)
        return Moments.near(origin, count, moved, (self.spread + self.count * (step - moved) ** 2).sum(axis=0))

    @property
    def variance(self) -> Floats:
        return ratio(self.spread, self.count)


def count_moments(X: Matrix, labels: Labels) -> Moments:
    shape = len(labels.classes), X.shape[1]
    count_block = _sparse_block if X.is_sparse else _dense_block
    blocks = counting_blocks(X, 8 * shape[0] * shape[1])
    return reduce(Moments.plus, run_tasks(lambda block: count_block(X, labels, block, shape), blocks))


def _sums(
    add: Callable[..., int], X: Matrix, labels: Labels, block: tuple[int, int], shift: Floats, n_sums: int = 3
) -> Floats:
    sums, unset = np.zeros((len(shift), n_sums, X.shape[1])), np.isnan(shift[:, 0])
    for start, stop in X.runs(*block):
        rows = X.rows(start, stop)
        if isinstance(rows, Csr):
            faults = add(*rows, *labels.rows(start, stop), shift, sums)
        else:
            faults = add(rows, *labels.rows(start, stop), shift, unset, sums)
        if faults:
            X.refuse(faults, ANY_NUMBER, start, stop)
    return sums.swapaxes(0, 1)


def _about(shift: Floats, count: Floats, first: Floats, second: Floats) -> Moments:
    moved = ratio(first, count)
    return Moments.near(np.where(count > 0, shift, 0.0), count, moved, np.maximum(second - first * moved, 0))


def _dense_block(X: Matrix, labels: Labels, block: tuple[int, int], shape: tuple[int, int]) -> Moments:
    if not np.isnan(X.rows(block[0], min(block[0] + 8, block[1]))).any():
        shift = np.full(shape, np.nan)
        count, first, second = _sums(gaussian.sum_clean_moments, X, labels, block, shift)
        if second.max() < LARGEST and not (np.abs(shift) > LARGEST).any():
            moments = _about(shift, count[:, :1].repeat(shape[1], axis=1), first, second)
            if not (second > _CANCELLED * moments.spread).any():
                return moments
    shift = np.full(shape, np.nan)
    for _ in range(3):
        count, first, second = _sums(gaussian.sum_moments, X, labels, block, shift)
        moments = _about(shift, count, first, second)
        if not (second > _CANCELLED * moments.spread).any():
            break
        shift = moments.mean  # the first value lay far out, and cancelled the spread's digits
    return moments


def _sparse_block(X: Matrix, labels: Labels, block: tuple[int, int], shape: tuple[int, int]) -> Moments:
    stored, first, _, _ = _sums(gaussian.sum_sparse_moments, X, labels, block, np.zeros(shape), 4)
    shift = ratio(first, stored)
    stored, first, second, gaps = _sums(gaussian.sum_sparse_moments, X, labels, block, shift, 4)
    codes, weights = labels.rows(*block)
    totals = np.bincount(codes, weights if len(weights) else None, shape[0])[:, None]
    zeros = totals - stored - gaps
    zeros *= zeros > 1e-13 * totals
    return _about(shift, stored, first, second).plus(Moments(zeros, *np.zeros((3, *shape))))
