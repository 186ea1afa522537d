"""What every family provides."""

from abc import ABC, abstractmethod
from dataclasses import replace
from typing import ClassVar, Self

import numpy as np

from plainbayes.arrays import take
from plainbayes.families.labels import Labels
from plainbayes.families.matrices import Matrix
from plainbayes.families.remaining import Remaining
from plainbayes.kernels.simd import TILE
from plainbayes.kernels.threads import split_rows
from plainbayes.records import Array, Floats, Record


class Terms(ABC):
    """A family's parameters, laid out for scoring: a row's score is `base` plus what `add` gives.

    Without smoothing a probability may be zero. It is then scored as its limit, c * alpha^n for a vanishing
    alpha: these terms hold log c, and `orders` holds n.
    """

    base: Floats
    orders: "Terms | None" = None
    threads_itself = False  # on dense rows, so that the caller should not

    def quickest_form(self, X: Matrix) -> Matrix:
        """The same cells, in the form that `add` scores soonest."""
        return X

    @abstractmethod
    def add(self, X: Matrix, start: int, stop: int, scores: Floats) -> None:
        """Add the terms of these rows to `scores`, which is padded to whole tiles and vectors."""


class CellTerms(Terms):
    """Terms in which each cell counts by itself, so that an explanation can list them."""

    @abstractmethod
    def of_cells(self, features: Array, cells: Array, classes: Array) -> Floats:
        """What `add` adds for each of these cells, which it has accepted. The arguments broadcast together."""


class Family(Record, ABC):
    """A distribution's settings, with its raw statistics for each class and feature."""

    # The fields that hold statistics: arrays of (classes, features), all zero for no rows, or None for zeros.
    statistics: ClassVar[tuple[str, ...]]

    @property
    def shape(self) -> tuple[int, int]:
        """(classes, features)"""
        return getattr(self, self.statistics[0]).shape  # type: ignore[no-any-return]

    @property
    def n_columns(self) -> int:
        """Of the matrix that it reads."""
        return self.shape[1]

    def prepare(self, X: Matrix) -> Matrix:
        """X as `counted` and the terms need it."""
        return X

    @abstractmethod
    def counted(self, X: Matrix, labels: Labels) -> Self:
        """The same settings, with the statistics of these rows alone."""

    @abstractmethod
    def plus(self, other: Self) -> Self:
        """The statistics of both. `other` has the same classes and features."""

    @abstractmethod
    def minus(self, other: Self, remaining: Remaining) -> Self:
        """The statistics without those of `other`."""

    @abstractmethod
    def terms(self, class_count: Floats, joint: bool) -> Terms:
        """Smooth the statistics into score terms. Unless `joint`, terms that all classes share may be left out."""

    def taken(self, places: Array, axis: int) -> Self:
        """The classes (axis 0) or features (axis 1) at these places, where -1 makes an empty one."""
        arrays = {name: getattr(self, name) for name in self.statistics}
        return replace(self, **{name: take(a, places, axis) for name, a in arrays.items() if a is not None})

    def tuned_like(self, other: Self) -> Self:
        """These statistics under the other's settings."""
        return replace(other, **{name: getattr(self, name) for name in self.statistics})

    def emptied(self) -> Self:
        return self.taken(np.full(self.shape[0], -1), axis=0)


def counting_blocks(X: Matrix, table_size: int) -> list[tuple[int, int]]:
    """Blocks of rows that each fill a table of their own: few enough that the tables stay cheap beside X."""
    return split_rows(X.shape[0], X.n_cells, most=min(16, X.n_cells // (16 * table_size + 1)))


def stage_for(table: Floats, n_rows: int, span: int) -> Floats:
    """Scratch for the rows that a dense kernel scores at a time. More rows repay reading a large table."""
    n_tiles = 1 if n_rows <= TILE else 8 if table.size > 1 << 16 else 64 // span + 1
    return np.empty((n_tiles * TILE, span))
