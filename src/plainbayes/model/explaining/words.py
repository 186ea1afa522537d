"""The words, or other counted features, that say most about each class."""

from typing import NamedTuple

import numpy as np

from plainbayes.families.base import CellTerms, Terms
from plainbayes.families.smoothing import Smoothed
from plainbayes.kernels.ranking import keep_strongest
from plainbayes.model.automatic.text import WeightedWords
from plainbayes.model.explaining.information import gains
from plainbayes.model.explaining.usual import present_cell
from plainbayes.model.parts import Part
from plainbayes.model.words.table import ROWS
from plainbayes.records import Array, Floats


class Search(NamedTuple):
    saved: Array  # the log loss that each feature saves
    words: Array  # those that save most in some class
    counts: Floats  # (classes, words)
    terms: Floats  # (classes, words), of one occurrence


def search_words(part: Part, terms: Terms, telling: Array, unit: float, n_for_each: int) -> Search:
    """Among the part's `telling` features."""
    if isinstance(part, WeightedWords):
        classes, features, counts = part.table.classes.astype(np.intp), part.table.words(), part.table.values[:, ROWS]
        once = part.weights.typical
    else:
        family: Smoothed = part.family  # type: ignore[attr-defined]
        classes, features = map(np.ascontiguousarray, np.nonzero(family.counts))
        counts, once = family.counts[classes, features], present_cell(family)
    shares = np.bincount(classes, counts) / counts.sum()
    saved = gains(counts, np.bincount(features, counts)[features], shares[classes], unit) * telling[features]
    best = np.full((part.n_classes, min(n_for_each, len(telling) + 1)), -1)
    keep_strongest(classes, saved, np.full(len(best), -np.inf), best)
    words = np.unique(features[best[best >= 0]])
    words = words[telling[words]]
    table, kept = np.zeros((len(best), len(words))), np.isin(features, words)
    table[classes[kept], words.searchsorted(features[kept])] = counts[kept]
    return Search(np.bincount(features, saved, len(telling)), words, table, _terms_of(terms, words, once))


def _terms_of(terms: Terms, features: Array, cell: float) -> Floats:
    """(classes, features): the term of this cell beside that of a gap. Minus infinity where it rules a class out."""
    assert isinstance(terms, CellTerms)
    classes = np.arange(len(terms.base))[:, None]
    present, gap = (terms.of_cells(features, np.full(len(features), value), classes) for value in (cell, np.nan))
    if not terms.orders:
        return present - gap
    orders = _terms_of(terms.orders, features, cell)
    return np.where(orders > orders.min(axis=0), -np.inf, present - gap)
