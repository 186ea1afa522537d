"""Terms for several columns at once: a few yes-or-no splits cut the rows into cells, and each cell has counts."""

from dataclasses import replace
from functools import cached_property, reduce
from typing import Self

import numpy as np

from plainbayes.arrays import take
from plainbayes.families.remaining import Remaining
from plainbayes.kernels.threads import run_tasks
from plainbayes.model.automatic.blocks import Block
from plainbayes.model.automatic.evidence import Evidence, Tables
from plainbayes.model.automatic.held_out import HeldOut
from plainbayes.records import Array, Floats, require, require_array

MOST_SPLITS = 15


class Grids(Block, tag="grids"):
    """Grids of one depth, whose terms are averaged. Each `stride` splits, back from the last, make a level."""

    splits: Array  # (grids, depth, 3): a feature, and the lowest and highest code that answer yes
    stride: int
    strength: float
    counts: Floats  # (classes, cells of all grids)

    @classmethod
    def empty(cls, splits: Array, stride: int, strength: float) -> Self:
        n_grids, depth, _ = splits.shape
        weights = np.zeros(-(-depth // stride))
        return cls(weights, splits.astype(np.int32), stride, strength, np.zeros((0, n_grids << depth)))

    @property
    def n_classes(self) -> int:
        return len(self.counts)

    def reads_within(self, n_features: int) -> bool:
        return bool(self.splits.min() >= 0 and self.splits[:, :, 0].max() < n_features)

    @cached_property
    def _tables(self) -> Tables:
        return Tables.of((), list(self.splits))

    def _parents(self) -> Array:
        parents, n_nodes = [np.zeros(0, np.uint32)], 0
        for depth in range(self.splits.shape[1], self.stride, -self.stride):
            n_nodes += 1 << depth
            parents.append((np.arange(1 << depth, dtype=np.uint32) >> self.stride) + n_nodes)
        return np.concatenate(parents)

    def counted(self, codes: Array, labels: Array, weights: Floats) -> Self:
        return replace(self, counts=self._tables.tally(codes, labels, weights, self.n_classes))

    def plus(self, other: Self) -> Self:
        return replace(self, counts=self.counts + other.counts)

    def minus(self, other: Self, remaining: Remaining) -> Self:
        return replace(self, counts=remaining.subtract(self.counts, other.counts))

    def with_classes(self, places: Array) -> Self:
        return replace(self, counts=take(self.counts, places, axis=0))

    def emptied(self) -> Self:
        return replace(self, counts=np.zeros(self.counts.shape))

    def held_out_terms(self, codes: Array, held: HeldOut, class_count: Floats) -> Array:
        evidence, parents = Evidence(self._tables, self.counts, class_count, held.unit, self.strength), self._parents()
        shape = len(self.weights), self.n_classes, len(held.rows)

        def add_up(grids: range) -> Array:
            terms = np.zeros(shape, np.float32)
            for grid in grids:
                evidence.add_held_out(grid, parents, codes, held, terms)
            return terms

        work = len(self.splits) * int(np.prod(shape))
        return reduce(np.add, run_tasks(add_up, self._tables.blocks(work))) / len(self.splits)

    def weighted(self, weights: Floats) -> Self:
        """Without the finest levels, where they have no weight."""
        n_levels = np.flatnonzero(weights)[-1] + 1
        n_dropped = self.stride * (len(weights) - n_levels)
        counts = self.counts
        if n_dropped:
            counts = np.einsum("kcd->kc", counts.reshape(self.n_classes, -1, 1 << n_dropped))
        splits = self.splits[:, : self.splits.shape[1] - n_dropped].copy()
        return replace(self, weights=weights[:n_levels], splits=splits, counts=counts)

    def fill_terms(self, class_count: Floats, unit: float, out: Array) -> Floats:
        """Write each cell's weighted term, less the first class's, to `out` of (cells, classes - 1).

        The mean over all rows says nothing about any column, so it is taken off and returned.
        """
        evidence, parents = Evidence(self._tables, self.counts, class_count, unit, self.strength), self._parents()
        means = np.zeros((len(self.splits), self.n_classes - 1))

        def fill(grids: range) -> None:
            for grid in grids:
                span, terms = self._tables.span(grid), evidence.terms(grid, parents, self.weights / len(self.splits))
                terms, masses = terms[1:] - terms[0], self.counts[:, span].sum(axis=0) / class_count.sum()
                means[grid] = mean = np.einsum("kc,c->k", terms, masses.astype(np.float32))
                np.subtract(terms.T, mean, out=out[span])

        run_tasks(fill, self._tables.blocks(self.counts.size * len(self.weights)))
        total: Floats = means.sum(axis=0)
        return total

    def check(self) -> None:
        require_array(self.splits, np.int32, (None, None, 3), "splits")
        n_grids, depth, _ = self.splits.shape
        require(n_grids > 0 and 0 < depth <= MOST_SPLITS, "splits")
        require(isinstance(self.stride, int) and 0 < self.stride <= MOST_SPLITS, "grid levels")
        require_array(self.weights, np.float64, (-(-depth // self.stride),), "grid weights")
        require_array(self.counts, np.float64, (None, n_grids << depth), "grid counts")
        require(isinstance(self.strength, float) and 0 < self.strength < np.inf, "grid smoothing")
        require(self.counts.min(initial=0) >= 0, "grid counts")
