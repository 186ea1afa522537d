"""Tables of counts by class and cell, and the evidence that they give."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from plainbayes.kernels.automatic import cells as kernels
from plainbayes.kernels.automatic.evidence import add_evidence
from plainbayes.kernels.threads import run_tasks, split_rows
from plainbayes.model.automatic.held_out import HeldOut
from plainbayes.records import Array, Floats

_TILE = 512  # rows


class Tables(NamedTuple):
    """Where each row falls in some tables, in the form that kernels/automatic/cells.py describes."""

    splits: Array
    starts: Array
    offsets: Array

    @staticmethod
    def of(feature_sizes: Sequence[int], grids: Sequence[Array]) -> "Tables":
        depths = [len(splits) for splits in grids]
        sizes = [*feature_sizes, *(1 << depth for depth in depths)]
        splits = np.concatenate([np.zeros((0, 3), np.int32), *grids])
        return Tables(splits, np.cumsum([0, *depths]), np.cumsum([0, *sizes]))

    def blocks(self, work: int) -> list[range]:
        """The tables, shared out for threads."""
        return [range(*block) for block in split_rows(len(self.offsets) - 1, work, most=4)]

    def span(self, table: int) -> slice:
        return slice(self.offsets[table], self.offsets[table + 1])

    def cells(self, codes: Array, table: int) -> Array:
        cells = np.empty(codes.shape[1], np.uint32)
        kernels.find_cells(codes, *self, table, cells)
        return cells

    def tally(self, codes: Array, labels: Array, weights: Floats, n_classes: int) -> Floats:
        counts = np.zeros((n_classes, self.offsets[-1]))

        def count_block(block: range) -> None:
            cells = np.empty(len(labels), np.uint32)
            kernels.count_cells(codes, *self, block.start, block.stop, labels, weights, cells, counts)

        run_tasks(count_block, self.blocks(len(labels) * len(self.offsets)))
        return counts


class Evidence:
    """Smooths each cell's counts toward those of the coarser cell around it, by `strength` observations."""

    def __init__(self, tables: Tables, counts: Floats, class_count: Floats, unit: float, strength: float) -> None:
        self.tables, self.counts, self.unit, self.strength = tables, counts, unit, strength
        self.prior = np.maximum(class_count / class_count.sum(), 1e-9)

    def add_held_out(self, table: int, parents: Array, codes: Array, held: HeldOut, out: Array) -> None:
        """Add each level's term, for the held-out rows, to `out` of (levels, classes, rows)."""
        cells = self.tables.cells(codes, table)
        self._add(table, parents, cells, held.labels, held.removed, np.ones(len(out)), out)

    def terms(self, table: int, parents: Array, weights: Floats) -> Array:
        """(classes, cells): the weighted sum of the levels' terms."""
        span = self.tables.span(table)
        cells = np.arange(span.stop - span.start, dtype=np.uint32)
        out = np.zeros((1, len(self.prior), len(cells)), np.float32)
        self._add(table, parents, cells, cells, np.zeros(len(cells), np.float32), weights, out)
        return out[0]  # type: ignore[no-any-return]

    def _add(
        self, table: int, parents: Array, cells: Array, labels: Array, removed: Array, weights: Floats, out: Array
    ) -> None:
        span, smoothing = self.tables.span(table), (self.unit, self.prior, self.strength)
        n_cells = span.stop - span.start
        n_nodes = int(parents[-1]) + 1 if len(parents) else n_cells
        totals, nodes = np.empty((len(self.prior) + 1, n_nodes), np.float32), np.empty((len(weights), _TILE), np.uint32)
        scratch = totals, nodes, np.empty((len(weights) + 2, _TILE), np.float32)
        rows = cells, labels, removed, weights.astype(np.float32)
        add_evidence(self.counts, span.start, n_cells, parents, *smoothing, *rows, *scratch, out)
