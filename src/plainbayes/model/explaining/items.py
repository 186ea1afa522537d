"""Splitting one part's terms into an item for each column or word of each row."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np

from plainbayes.families.base import CellTerms, Terms
from plainbayes.families.linear import LinearTerms
from plainbayes.families.matrices import Csr, Matrix
from plainbayes.model.automatic.text_terms import WordTerms
from plainbayes.records import Array, Floats

ABSENT = -1  # the feature of the one item that sums a sparse row's other zeros
_MOST_LISTED = 32  # features whose zeros are items of their own
_TOO_LARGE = 1e4  # a term that cannot be added and taken away again without loss


class Items(NamedTuple):
    """Flat arrays, with one entry for each item."""

    rows: Array
    features: Array
    cells: Floats
    values: Floats  # the first class's term minus the second's
    orders: Floats  # the same difference in the power of a vanishing alpha: see `Terms`

    def take(self, places: Array) -> "Items":
        return Items(*(field.take(places) for field in self))

    @staticmethod
    def joined(pieces: "list[Items]") -> "Items":
        if not pieces:
            return Items(*np.empty((2, 0), np.intp), *np.empty((3, 0)))
        return pieces[0] if len(pieces) == 1 else Items(*map(np.concatenate, zip(*pieces, strict=True)))


@runtime_checkable
class SharedTerms(Protocol):
    """Terms that span several columns, and that share themselves out."""

    base: Floats

    def shares(self, X: Matrix, start: int, stop: int, pairs: Array) -> Floats:
        """(rows, the part's columns), which sum to what `add` gives the first of a row's pair over the second."""


class Itemiser(ABC):
    base: Floats  # for each class, what the part adds to every row

    @abstractmethod
    def width(self, X: Matrix) -> int:
        """Roughly how many numbers it holds for each row."""

    @abstractmethod
    def items(self, X: Matrix, start: int, stop: int, pairs: Array) -> Items:
        """For these rows, counted from 0. `pairs`, of (2, rows), has the two classes to compare in each."""


class ShareItemiser(Itemiser):
    def __init__(self, terms: SharedTerms) -> None:
        self.terms, self.base = terms, terms.base

    def width(self, X: Matrix) -> int:
        return X.shape[1] * (1 + len(self.base) // 16)

    def items(self, X: Matrix, start: int, stop: int, pairs: Array) -> Items:
        values = self.terms.shares(X, start, stop, pairs)
        return _of_grid(np.full(values.shape, np.nan), values, np.zeros(values.shape))


class CellItemiser(Itemiser):
    """A cell's item is its term, less that of a gap or of its column's `usual` value."""

    def __init__(self, terms: Terms, usual: Floats) -> None:
        self.finite, self.orders = _Ledger(terms, usual), terms.orders and _Ledger(terms.orders, usual)
        self.ledgers = [self.finite, self.orders] if self.orders else [self.finite]
        self.base = terms.base if self.finite.neutral is None else terms.base + self.finite.neutral.sum(axis=0)

    def width(self, X: Matrix) -> int:
        return X.n_cells // X.shape[0] + (self.finite.neutral is not None) * _MOST_LISTED + 1

    def items(self, X: Matrix, start: int, stop: int, pairs: Array) -> Items:
        rows = X.rows(start, stop)
        cell_type = np.float32 if X.dtype.char == "f" else np.float64  # a threshold is met in the user's precision
        if isinstance(rows, Csr):
            return self._of_sparse(rows, cell_type, pairs)
        cells: Array = rows.astype(cell_type, copy=False)
        return _of_grid(cells, *self._contrasts(np.arange(X.shape[1]), cells, pairs[:, :, None]))

    def _contrasts(self, features: Array, cells: Array, pairs: Array) -> tuple[Floats, Floats]:
        values = self.finite.contrast(features, cells, pairs)
        return values, self.orders.contrast(features, cells, pairs) if self.orders else np.zeros(values.shape)

    def _of_sparse(self, csr: Csr, cell_type: type[np.floating], pairs: Array) -> Items:
        n_rows, stored = pairs.shape[1], slice(csr.starts[0], csr.starts[-1])
        rows = np.arange(n_rows).repeat(np.diff(csr.starts))
        features, cells = csr.columns[stored].astype(np.intp), csr.cells[stored].astype(cell_type)
        own = pairs.take(rows, axis=1)
        items = Items(rows, features, cells.astype(np.float64), *self._contrasts(features, cells, own))
        if self.finite.neutral is None:
            return items

        listed, places, unlisted_totals = self._zeros
        # The last column takes the stored cells that are not listed, and then stands for the other zeros.
        wanted, among = np.ones((n_rows, len(listed) + 1), bool), places.take(features)
        wanted[rows, among] = False
        wanted[:, -1] = len(listed) < len(places)
        sums = np.zeros((2, *wanted.shape))
        for ledger, totals, out in zip(self.ledgers, unlisted_totals, sums, strict=False):
            out[:, :-1] = _difference(ledger.at_zero, listed, pairs[:, :, None])
            replaced = _difference(ledger.at_zero, features, own) * (among < 0)
            out[:, -1] = totals[pairs[0]] - totals[pairs[1]] - np.bincount(rows, replaced, n_rows)
        zeros = _of_grid(np.zeros(wanted.shape), sums[0], sums[1]).take(np.flatnonzero(wanted))
        return Items.joined([items, zeros._replace(features=np.append(listed, ABSENT).take(zeros.features))])

    @cached_property
    def _zeros(self) -> tuple[Array, Array, list[Floats]]:
        """The features whose zeros say most, each feature's place among them or -1, and the sums for the others."""
        spread = np.ptp(self.finite.at_zero, axis=1)
        if self.orders:
            spread += _TOO_LARGE / 2 * (np.ptp(self.orders.at_zero, axis=1) > 0)
        n_listed = max(_MOST_LISTED, np.count_nonzero(spread > _TOO_LARGE))
        listed, places = np.sort(np.argsort(-spread, kind="stable")[:n_listed]), np.full(len(spread), -1)
        places[listed] = np.arange(len(listed))
        return listed, places, [(places < 0) @ ledger.at_zero for ledger in self.ledgers]


class _Ledger:
    def __init__(self, terms: Terms, usual: Floats) -> None:
        assert isinstance(terms, CellTerms)
        self.terms = terms
        is_linear = isinstance(terms, WordTerms) or (isinstance(terms, LinearTerms) and not terms.gap_terms)
        only_amounts = is_linear and np.isnan(usual).all()
        self.neutral = None if only_amounts else self._for_every_class(usual)  # (features, classes), or all zero

    def contrast(self, features: Array, cells: Array, pairs: Array) -> Floats:
        terms = self.terms.of_cells(features, cells, pairs)
        if self.neutral is not None:
            terms -= self.neutral.take(features * self.neutral.shape[1] + pairs)
        return terms[0] - terms[1]  # type: ignore[no-any-return]

    @cached_property
    def at_zero(self) -> Floats:
        assert self.neutral is not None
        return self._for_every_class(np.zeros(len(self.neutral))) - self.neutral

    def _for_every_class(self, cells: Floats) -> Floats:
        features, classes = np.arange(len(cells))[:, None], np.arange(len(self.terms.base))
        table, step = np.empty((len(cells), len(classes))), (1 << 16) // len(classes) + 1
        for start in range(0, len(cells), step):
            run = slice(start, start + step)
            table[run] = self.terms.of_cells(features[run], cells[run, None], classes)
        return table


def _difference(table: Floats, features: Array, pairs: Array) -> Floats:
    return np.subtract(*table.take(features * table.shape[1] + pairs))  # type: ignore[no-any-return]


def _of_grid(cells: Array, values: Floats, orders: Floats) -> Items:
    n_rows, n_features = values.shape
    rows, features = np.arange(n_rows).repeat(n_features), np.tile(np.arange(n_features), n_rows)
    return Items(rows, features, cells.astype(np.float64, copy=False).ravel(), values.ravel(), orders.ravel())
