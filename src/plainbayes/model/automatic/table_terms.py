"""A table part's weighted terms, folded into one look-up for each feature and grid."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from plainbayes.families.base import Terms
from plainbayes.families.matrices import Matrix
from plainbayes.kernels.automatic.cells import score_cells, share_out
from plainbayes.model.automatic.blocks import Block
from plainbayes.model.automatic.evidence import Tables
from plainbayes.model.automatic.grids import Grids
from plainbayes.model.automatic.joint import OwnShapes, SharedShape
from plainbayes.records import Array, Floats


class TableTerms(Terms):
    """Only differences between classes matter, so the first class's term is subtracted and not kept."""

    def __init__(
        self, own: list[Array], places: Array, blocks: Sequence[Block], class_count: Floats, unit: float
    ) -> None:
        """`own` holds each feature's (classes, codes) terms, and `places` its column's place among the part's."""
        self.base, self.places = np.zeros(len(class_count)), places
        self.grids = [block for block in blocks if isinstance(block, Grids)]
        self.curved = [(block, block.parameters(unit)) for block in blocks if isinstance(block, OwnShapes)]
        for block in blocks:
            if isinstance(block, SharedShape):
                block.add_to_tables(own, unit)
        self.tables = Tables.of(
            [table.shape[1] for table in own], [splits for block in self.grids for splits in block.splits]
        )
        self.terms = np.empty((self.tables.offsets[-1], len(class_count) - 1), np.float32)
        for feature, table in enumerate(own):
            self.terms[self.tables.span(feature)] = (table[1:] - table[0]).T
        first = self.tables.offsets[len(own)]
        for block in self.grids:
            self.base[1:] += block.fill_terms(class_count, unit, self.terms[first:])
            first += block.counts.shape[1]

    def add(self, X: Matrix, start: int, stop: int, scores: Floats) -> None:
        codes = np.transpose(X.rows(start, stop))
        sums = np.zeros((stop - start, self.terms.shape[1]))
        score_cells(codes, *self.tables, self.terms, np.empty(len(sums), np.uint32), sums)
        for block, parameters in self.curved:
            curved = block.scores(codes, parameters)[:, 0]
            sums += (curved[1:] - curved[0]).T * block.weights
        scores[: len(sums), 1 : len(self.base)] += sums

    def shares(self, X: Matrix, start: int, stop: int, pairs: Array) -> Floats:
        """What `add` gives the first of each row's pair of classes over the second, as (rows, the part's columns).

        A grid's term is shared out along the row's path: each split gets the change it makes to the term's mean.
        """
        codes, shares = np.transpose(X.rows(start, stop)), np.zeros((self.places.max() + 1, stop - start))
        entries, sums = codes + self.tables.offsets[: len(codes), None], np.zeros(codes.shape)
        for classes, sign in zip(pairs, (1.0, -1.0), strict=True):
            if classes.any():
                sums += sign * (classes > 0) * self.terms.take(entries * self.terms.shape[1] + classes - 1)
        cells = np.empty(stop - start, np.uint32)
        for splits, steps in self._steps:
            share_out(codes, splits, steps, pairs.astype(np.uint32), cells, sums)
        for block, parameters in self.curved:
            first, second = block.scores(codes, parameters, apart=True)[pairs, :, np.arange(stop - start)]
            sums[block.features[1:]] += block.weights * (first - second).T
        for place, own in zip(self.places, sums, strict=True):
            shares[place] += own
        return shares.T

    @cached_property
    def _steps(self) -> list[tuple[Array, Floats]]:
        """Each grid's splits, and a heap of how far each node's mean term lies from its parent's."""
        found, table = [], len(self.places)
        for block in self.grids:
            for splits, counts in zip(block.splits, np.split(block.counts.sum(axis=0), len(block.splits)), strict=True):
                means = self.terms[self.tables.span(table)].astype(np.float64)
                steps, masses = np.zeros((2 * len(means), means.shape[1])), counts[:, None] + 1e-12 * counts.sum()
                while len(means) > 1:
                    pairs = masses[::2] + masses[1::2]
                    parents = (means[::2] * masses[::2] + means[1::2] * masses[1::2]) / pairs
                    steps[len(means) : 2 * len(means)] = means - parents.repeat(2, axis=0)
                    means, masses = parents, pairs
                steps[2:4] += means[0]  # zero, but for rounding
                found.append((splits, np.pad(steps, [(0, 0), (1, 0)])))
                table += 1
        return found
