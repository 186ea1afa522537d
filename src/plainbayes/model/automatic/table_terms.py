"""A table part's weighted terms, folded into one look-up for each feature and grid."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from plainbayes.families.base import Terms
from plainbayes.families.matrices import Matrix
from plainbayes.kernels.automatic.cells import score_cells, share_out
from plainbayes.model.automatic.blanks import N_STAND_INS, Blanks
from plainbayes.model.automatic.evidence import Tables
from plainbayes.model.automatic.grids import Grids
from plainbayes.model.automatic.joint import OwnShapes, SharedShape
from plainbayes.records import Array, Floats

if TYPE_CHECKING:
    from plainbayes.model.automatic.table_part import TablePart


class TableTerms(Terms):
    """Only differences between classes matter, so the first class's term is subtracted and not kept."""

    def __init__(self, part: "TablePart", class_count: Floats) -> None:
        self.base, features, unit = np.zeros(len(class_count)), part.features, part.unit
        places = dict(zip(part.columns, range(len(part.columns)), strict=True))
        self.places = np.array([places[name] for name in features.columns])
        self.blanks = Blanks(features, np.split(part.counts.sum(axis=0) / unit, part.tables.offsets[1:-1]))
        self.curved = [(block, block.parameters(unit)) for block in part.blocks if isinstance(block, OwnShapes)]
        self.grids = [block for block in part.blocks if isinstance(block, Grids)]
        self.tables = Tables.of(features.sizes, [splits for block in self.grids for splits in block.splits])
        self.terms = np.empty((self.tables.offsets[-1], len(class_count) - 1), np.float32)
        for feature, table in enumerate(_feature_terms(part, class_count)):
            self.terms[self.tables.span(feature)] = (table[1:] - table[0]).T
        first = self.tables.offsets[len(features)]
        for block in self.grids:
            self.base[1:] += block.fill_terms(class_count, unit, self.terms[first:])
            first += block.counts.shape[1]
        self.before = self.base + np.log(np.maximum(class_count / class_count.sum(), 1e-30))

    def add(self, X: Matrix, start: int, stop: int, scores: Floats) -> None:
        codes = np.transpose(X.rows(start, stop))
        sums, blank = self._scores(codes), self.blanks.find(codes)
        if blank.any():
            rows = np.flatnonzero(blank.any(axis=0))
            sums[rows] = self._averaged_scores(codes.take(rows, axis=1))[:, 1:]
        scores[: len(sums), 1 : len(self.base)] += sums

    def _scores(self, codes: Array) -> Floats:
        """(rows, classes - 1)"""
        sums = np.zeros((codes.shape[1], self.terms.shape[1]))
        score_cells(codes, *self.tables, self.terms, np.empty(len(sums), np.uint32), sums)
        for block, parameters in self.curved:
            curved = block.scores(codes, parameters)[:, 0]
            sums += (curved[1:] - curved[0]).T * block.weights
        return sums

    def _averaged_scores(self, codes: Array) -> Floats:
        """(rows, classes): the scores that give the mean of the probabilities under the stand-ins."""
        total = np.full((len(self.base), codes.shape[1]), 1e-300)
        for filled in self.blanks.filled(codes):
            scores = self.before[:, None].repeat(codes.shape[1], axis=1)
            scores[1:] += self._scores(filled).T
            odds = np.exp(scores - scores.max(axis=0))
            total += odds / odds.sum(axis=0)
        scores = np.log(total) - self.before[:, None]
        return (scores - scores[0]).T  # type: ignore[no-any-return]

    def shares(self, X: Matrix, start: int, stop: int, pairs: Array) -> Floats:
        """What `add` gives the first of each row's pair of classes over the second, as (rows, the part's columns)."""
        codes, shares = np.transpose(X.rows(start, stop)), np.zeros((self.places.max() + 1, stop - start))
        sums, blank = self._shares(codes, pairs), self.blanks.find(codes)
        if len(rows := np.flatnonzero(blank.any(axis=0))):
            # The known cells keep their mean shares, and the blank ones take what is left.
            codes, pairs, blank = (array.take(rows, axis=1) for array in (codes, pairs, blank))
            known = sum(self._shares(filled, pairs) for filled in self.blanks.filled(codes)) * ~blank / N_STAND_INS
            first, second = self._averaged_scores(codes)[np.arange(len(rows)), pairs]
            sums[:, rows] = known + blank * (first - second - known.sum(axis=0)) / blank.sum(axis=0)
        for place, own in zip(self.places, sums, strict=True):
            shares[place] += own
        return shares.T

    def _shares(self, codes: Array, pairs: Array) -> Floats:
        """(features, rows). Along a row's path through a grid, each split gets the change in the term's mean."""
        sums, cells = np.zeros(codes.shape), np.empty(codes.shape[1], np.uint32)
        entries = (codes + self.tables.offsets[: len(codes), None]) * self.terms.shape[1]
        for classes, sign in zip(pairs, (1.0, -1.0), strict=True):
            if classes.any():
                sums += sign * (classes > 0) * self.terms.take(entries + classes - 1)
        for splits, steps in self._steps:
            share_out(codes, splits, steps, pairs.astype(np.uint32, order="C"), cells, sums)
        for block, parameters in self.curved:
            first, second = block.scores(codes, parameters, apart=True)[pairs, :, np.arange(len(cells))]
            sums[block.features[1:]] += block.weights * (first - second).T
        return sums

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


def _feature_terms(part: "TablePart", class_count: Floats) -> list[Array]:
    """Each feature's weighted terms by (class, code), with the linear terms folded in."""
    evidence, tables = part.evidence(class_count), []
    for feature, weights in enumerate(part.weights):
        parents, n_levels = part.features.tree(feature)
        tables.append(evidence.terms(feature, parents, weights[:n_levels]))
    for block in part.blocks:
        for feature, terms in block.by_code(part.unit) if isinstance(block, SharedShape) else ():
            tables[feature] += terms.take(np.arange(tables[feature].shape[1]), axis=1, mode="clip")
    return tables
