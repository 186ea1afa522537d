"""Sparse rows of counts, made block by block in little more memory than the result takes."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from plainbayes.kernels.text.tally import tally_rows
from plainbayes.kernels.threads import run_tasks
from plainbayes.records import Array


class Counts(NamedTuple):
    """A CSR matrix with sorted rows, and the number of terms in each document, unknown ones included."""

    data: Array
    indices: Array
    indptr: Array
    totals: Array


def tally(numbers: Array, rows: Array, n_words: int) -> Counts:
    """Count the int32 word numbers from `rows[i]` to `rows[i + 1]` as document i, skipping any -1.

    Overwrites the numbers. The counts take one byte each if they can.
    """
    data, indptr = np.empty_like(numbers), np.empty_like(rows)
    data.fill(1)
    largest = tally_rows(numbers, data, rows, n_words.bit_length(), indptr)
    used = slice(indptr[-1])
    narrow = np.uint8 if largest < 256 else np.int32
    return Counts(data[used].astype(narrow), numbers[used], indptr, rows[1:] - rows[:-1])


class Rows:
    """Tallied blocks, end to end. The indices go straight into one buffer, so are never held twice."""

    def __init__(self, blocks: Iterable[Counts]) -> None:
        indices, indptr, totals = bytearray(), bytearray(8), bytearray()
        self._blocks: list[tuple[Array, slice]] = []  # each one's counts, and its part of `indptr`
        for block in blocks:
            first_row = len(totals) // 8
            self._blocks.append((block.data, slice(first_row, first_row + len(block.indptr))))
            indptr += (block.indptr[1:] + len(indices) // 4).data
            indices += block.indices.data
            totals += block.totals.data
        self._indices = np.frombuffer(indices, np.int32)
        self._indptr, self._totals = np.frombuffer(indptr, np.int64), np.frombuffer(totals, np.int64)

    def renumber(self, positions: Iterable[Array], n_words: int) -> None:
        """Move word i of block b to `positions[b][i]`. No two words of a block may move to one place."""

        def sort(task: tuple[tuple[Array, slice], Array]) -> None:
            (data, part), moves = task
            rows = self._indptr[part]
            indices, counts = self._indices[rows[0] : rows[-1]], data.astype(np.int32)
            indices[:] = moves.take(indices)
            tally_rows(indices, counts, rows - rows[0], n_words.bit_length(), np.empty_like(rows))
            data[:] = counts

        run_tasks(sort, list(zip(self._blocks, positions, strict=False)))

    def counts(self, dtype: DTypeLike) -> Counts:
        data = np.concatenate([data for data, _ in self._blocks], dtype=dtype, casting="unsafe")
        return Counts(data, self._indices, self._indptr, self._totals)
