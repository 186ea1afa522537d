"""A bounded random sample of the whole input, drawn in one pass."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from plainbayes.model.inputs.distinct import distinct
from plainbayes.model.sampling import NO_BAR, bars, row_keys, sample_size
from plainbayes.records import Array, Floats

_VIEW_BYTES = 16  # which every string takes, and which Polars leaves out of its estimates
_INLINE_BYTES = 12  # a string this short lies within its view


class Batch(NamedTuple):
    X: Any  # a Polars frame, unless the model has no column names
    y: pl.Series
    weights: Floats | None

    def where(self, chosen: Array) -> "Batch":
        mask = pl.Series(chosen)
        X = self.X.filter(mask) if isinstance(self.X, pl.DataFrame) else self.X[chosen]
        return Batch(X, self.y.filter(mask), None if self.weights is None else self.weights[chosen])

    @staticmethod
    def joined(batches: "list[Batch]") -> "Batch":
        frames, labels, weights = zip(*batches, strict=True)
        return Batch(pl.concat(frames), pl.concat(labels), None if weights[0] is None else np.concatenate(weights))


class Sample(NamedTuple):
    rows: Batch  # in the input's order; rare classes have more than their share
    keys: Array  # see `row_keys`
    bar: int  # every row of the input whose key is no larger is here
    n_rows: int  # of the input

    @property
    def is_whole(self) -> bool:
        return len(self.keys) == self.n_rows

    @property
    def uniform(self) -> Batch:
        """Without the rows that were added for rare classes."""
        return self.rows.where(self.keys <= self.bar)


def sample_of(batches: Iterator[Batch]) -> Sample:
    pool = _Pool()
    for batch in batches:
        pool.add(batch)
    pool.thin()
    return Sample(pool.batches[0], pool.keys[0], pool.bar, pool.n_rows)


def unlabelled_sample(frames: Iterator[pl.DataFrame]) -> Sample:
    return sample_of(Batch(frame, pl.repeat("", frame.height, eager=True), None) for frame in frames)


class _Pool:
    """The rows that may yet be in the sample. Thinning it raises the bar that later rows have to clear."""

    def __init__(self) -> None:
        self.batches: list[Batch] = []
        self.keys: list[Array] = []
        self.n_rows = self.n_bytes = 0
        self.size = sample_size(0, 0)
        self.bar = int(NO_BAR)
        self._bars: dict[Any, int] = {}  # of each class

    def add(self, batch: Batch) -> None:
        keys = row_keys(self.n_rows, self.n_rows + len(batch.y))
        self.n_rows += len(keys)
        self.n_bytes += batch.X.estimated_size() + _VIEW_BYTES * len(keys) * batch.X.dtypes.count(pl.String())
        self.size = min(self.size, sample_size(self.n_rows, self.n_bytes))  # what is gone cannot come back
        if self._bars:
            codes, labels = distinct(batch.y)
            chosen = keys <= np.array([self._bars.get(label, NO_BAR) for label in labels.tolist()], np.uint64)[codes]
            batch, keys = batch.where(chosen), keys[chosen]
        self.batches.append(batch)
        self.keys.append(keys)
        if sum(map(len, self.keys)) > 1.5 * self.size:
            self.thin()

    def thin(self) -> None:
        batch, keys = Batch.joined(self.batches), np.concatenate(self.keys)
        if len(keys) > self.size:
            codes, labels = distinct(batch.y)
            highest = bars(keys, codes, self.size)
            self.bar = int(np.partition(keys, self.size - 1)[self.size - 1])
            self._bars = dict(zip(labels.tolist(), highest.tolist(), strict=True))
            chosen = keys <= highest[codes]
            batch, keys = _copied(batch.where(chosen)), keys[chosen]
        self.batches, self.keys = [batch], [keys]


def _copied(batch: Batch) -> Batch:
    """In one piece. Strings that are picked from a batch still point into all of its text, and keep it in memory."""

    def points_outside(cells: pl.Series) -> bool:
        return cells.dtype == pl.String and bool((cells.alias("").str.len_bytes() > _INLINE_BYTES).any())

    columns = [cells + "" if points_outside(cells) else cells for cells in batch.X.rechunk().get_columns()]
    return Batch(pl.DataFrame(columns), batch.y.rechunk(), batch.weights)
