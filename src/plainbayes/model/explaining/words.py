"""The words, or other counted features, that say most about each class."""

from typing import NamedTuple

import numpy as np

from plainbayes.families.base import CellTerms, Terms
from plainbayes.families.moments import ratio
from plainbayes.model.explaining.information import gains
from plainbayes.records import Array, Floats

_COUNTS_AT_A_TIME = 1 << 19


class Search(NamedTuple):
    saved: Floats  # the log loss that each feature saves
    candidates: Array  # the features that save most in some class


def search_words(counts: Floats, telling: Array, unit: float, n_for_each: int) -> Search:
    """Among the `telling` features of (classes, features) counts."""
    shares = ratio(counts.sum(axis=1, keepdims=True), counts.sum(keepdims=True))
    saved, step = np.zeros(counts.shape[1]), max(_COUNTS_AT_A_TIME // len(counts), n_for_each)
    best, best_gains = np.zeros((len(counts), 0), np.intp), np.zeros((len(counts), 0))
    for start in range(0, counts.shape[1], step):
        run = slice(start, start + step)
        own = gains(counts[:, run], shares, unit) * telling[run]
        saved[run] = own.sum(axis=0)
        best = np.hstack([best, np.broadcast_to(np.arange(start, start + own.shape[1]), own.shape)])
        best_gains = np.hstack([best_gains, own])
        kept = np.argpartition(-best_gains, min(n_for_each, best.shape[1] - 1), axis=1)[:, :n_for_each]
        best, best_gains = np.take_along_axis(best, kept, 1), np.take_along_axis(best_gains, kept, 1)
    return Search(saved, np.unique(best[telling[best]]))


def terms_of(terms: Terms, features: Array, cell: float) -> Floats:
    """(classes, features): the term of this cell beside that of a gap. Minus infinity where it rules a class out."""
    assert isinstance(terms, CellTerms)
    classes = np.arange(len(terms.base))[:, None]
    present, gap = (terms.of_cells(features, np.full(len(features), value), classes) for value in (cell, np.nan))
    if not terms.orders:
        return present - gap
    orders = terms_of(terms.orders, features, cell)
    return np.where(orders > orders.min(axis=0), -np.inf, present - gap)
