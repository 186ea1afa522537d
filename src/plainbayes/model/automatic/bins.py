"""The bins of the numeric features, at every resolution that the model uses."""

from collections.abc import Sequence
from functools import cached_property
from statistics import NormalDist
from typing import Self

import numpy as np

from plainbayes.arrays import offsets_of
from plainbayes.kernels.automatic.bins import bin_numbers, group_evenly
from plainbayes.records import Array, Floats, Record, require, require_array

MOST_BINS = 255
_COARSER = (16, 4)
_LARGEST = np.finfo(np.float64).max


def find_edges(numbers: Floats, weights: Floats, most: int) -> Floats:
    """Edges between the values that part them into at most so many bins of about equal weight."""
    order = numbers.argsort() if len(weights) else None
    values = np.sort(numbers) if order is None else numbers[order]
    values = values[: values.searchsorted(np.nan)].clip(-_LARGEST, _LARGEST)
    lasts = np.flatnonzero(values[1:] != values[:-1])
    if len(lasts) >= most:
        passed = np.arange(1.0, len(values) + 1) if order is None else weights[order[: len(values)]].cumsum()
        groups = grouped(np.diff(passed[lasts], prepend=0, append=passed[-1]), most)
        lasts = lasts[groups[1:] != groups[:-1]]
    low, high = values[lasts], values[lasts + 1]
    # Just short of halfway, so that rounding cannot decide the side of a value that lies exactly between.
    edges = low * 0.5000001 + high * 0.4999999
    return np.where((low < edges) & (edges <= high), edges, high)


def grouped(masses: Floats, n_groups: int) -> Array:
    groups = np.empty(len(masses), np.int32)
    group_evenly(masses, n_groups, groups)
    return groups


class Bins(Record, tag="bins"):
    """A feature's code is 0 for a gap, and otherwise 1 + the number of its edges at or under the value."""

    edges: Floats  # of all features, side by side
    n_edges: Array
    masses: Floats  # the sample's weight at each code, side by side

    @classmethod
    def of(cls, edges: Sequence[Floats], masses: Sequence[Floats] = ()) -> Self:
        n_edges = np.array([len(own) for own in edges], np.int64)
        return cls(np.concatenate([[], *edges]), n_edges, np.concatenate([[], *masses]))

    def __len__(self) -> int:
        return len(self.n_edges)

    @cached_property
    def _offsets(self) -> Array:
        return offsets_of(self.n_edges)

    def encode(self, numbers: Floats, codes: Array) -> None:
        """From (rows, features) to (features, rows)."""
        bin_numbers(numbers, self.edges, self._offsets, np.empty(256), codes)

    def edges_of(self, feature: int) -> Floats:
        return self.edges[self._offsets[feature] : self._offsets[feature + 1]]

    def masses_of(self, feature: int) -> Floats:
        return self.masses[self._offsets[feature] + 2 * feature : self._offsets[feature + 1] + 2 * feature + 2]

    def groups(self, feature: int, n_groups: int = _COARSER[0]) -> Array:
        """The coarser code of each code."""
        return _coarser(self.masses_of(feature), n_groups)

    def tree(self, feature: int) -> tuple[Array, int]:
        """The parent of each code and of each group of codes, as `add_evidence` takes them, and the depth."""
        masses, parents, n_nodes = self.masses_of(feature), [np.zeros(0, np.int32)], 0
        for n_groups in _COARSER:
            if len(masses) - 1 > n_groups:
                groups = _coarser(masses, n_groups)
                n_nodes += len(masses)
                parents.append(groups + n_nodes)
                masses = np.bincount(groups, masses).astype(np.float64, copy=False)
        return np.concatenate(parents).astype(np.uint32), len(parents)

    def normal_scores(self, feature: int) -> Floats:
        """For each code, where its rank falls on a bell curve. A gap stands in the middle."""
        masses = self.masses_of(feature)[1:]
        ranks = (masses.cumsum() - masses / 2) / masses.sum()
        return np.append(0, np.interp(ranks, _RANKS, _SCORES))

    def check(self) -> None:
        require_array(self.n_edges, np.int64, (None,), "bins")
        require(((self.n_edges >= 0) & (self.n_edges < MOST_BINS)).all(), "bins")
        require_array(self.edges, np.float64, (self.n_edges.sum(),), "bin edges")
        require_array(self.masses, np.float64, (self.n_edges.sum() + 2 * len(self),), "bin masses")
        require(0 <= self.masses.min(initial=0) <= self.masses.max(initial=0) <= 1.001, "bin masses")


def _coarser(masses: Floats, n_groups: int) -> Array:
    groups = np.zeros(len(masses), np.int32)
    group_evenly(masses[1:], n_groups, groups[1:])
    groups[1:] += 1
    return groups


_SCORES = np.linspace(-3.5, 3.5, 141)
_RANKS = np.array([NormalDist().cdf(score) for score in _SCORES])
