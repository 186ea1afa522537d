"""Parting rows into folds, or into training and test rows, with the classes in proportion.

The folds are those of scikit-learn's `StratifiedKFold`, which takes longer to import than a small file takes to train.
"""

import warnings
from collections.abc import Iterable, Sequence
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np

from plainbayes.analysis.studies.dataset import Dataset
from plainbayes.arrays import grouped_order
from plainbayes.errors import InputError, quoted
from plainbayes.records import Array


class Fold(NamedTuple):
    training: Array
    held_out: Array
    groups: Array  # of the held-out rows


def make_folds(data: Dataset, cv: Any, seed: int | None, groups: Array) -> list[Fold]:
    """`cv` is a number of stratified folds, a scikit-learn splitter, or (training, held-out) pairs of row numbers."""
    if hasattr(cv, "split") and not isinstance(cv, str):
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The groups parameter is ignored")
            cv = list(cv.split(data.X, data.labels.codes, groups))
    if isinstance(cv, Iterable) and not isinstance(cv, str):
        each = np.arange(data.n_rows)
        given = [Fold(each[training], each[held_out], groups[held_out]) for training, held_out in cv]
        if not given or not all(len(rows) for fold in given for rows in fold):
            raise InputError("cv gives no fold, or one with no training or no held-out rows.")
        if any(np.isin(fold.held_out, fold.training).any() for fold in given):
            raise InputError("cv holds out rows that are also among its training rows, which would flatter the model.")
        return given
    if not isinstance(cv, Integral) or int(cv) < 2:
        raise InputError(f"cv must be a number of folds, 2 or more, or a scikit-learn splitter. Got {quoted(cv)}.")
    leaders = _leaders(groups, 2)
    n_folds, folds = min(int(cv), len(leaders)), np.empty(data.n_rows, np.intp)
    folds[leaders] = _dealt(data.labels.codes[leaders], n_folds, _shuffler(seed))
    folds = folds.take(groups)
    held = (folds == number for number in range(n_folds))
    return [Fold(np.flatnonzero(~rows), np.flatnonzero(rows), groups[rows]) for rows in held]


def _dealt(codes: Array, n_folds: int, random: np.random.RandomState | None) -> Array:
    """Each row's fold. The classes take turns, as they first appear, in one deal that goes round the folds."""
    order, sizes = grouped_order(codes), np.bincount(codes)
    classes = [rows for rows in np.split(order, sizes.cumsum()[:-1]) if len(rows)]
    folds, n_dealt = np.empty(len(codes), np.intp), 0
    for rows in sorted(classes, key=lambda rows: rows[0]):
        hands = np.sort(np.arange(n_dealt, n_dealt + len(rows)) % n_folds)
        folds[rows], n_dealt = random.permutation(hands) if random else hands, n_dealt + len(rows)
    return folds


def make_split(data: Dataset, shares: Sequence[float], seed: int | None, groups: Array) -> list[Array]:
    """The rows of the training, perhaps validation, and test parts, each with the classes in proportion."""
    if np.shape(shares) not in ((2,), (3,)) or not all(isinstance(s, Real) and 0 < s < np.inf for s in shares):
        raise InputError(f"split must be two or three shares above 0, such as (60, 20, 20). Got {quoted(shares)}.")
    rest, random = _leaders(groups, len(shares)), _shuffler(seed)
    n_leaders, parts = len(rest), np.zeros(data.n_rows, np.intp)
    for part in range(len(shares) - 1, 0, -1):
        size = min(max(round(n_leaders * shares[part] / sum(shares)), 1), len(rest) - part)
        if random:
            rest = rest[_interleaved(data.labels.codes[rest], random)]
        parts[rest[-size:]], rest = part, rest[:-size]
    return [np.flatnonzero(parts.take(groups) == part) for part in range(len(shares))]


def _interleaved(codes: Array, random: np.random.RandomState) -> Array:
    """A random order that spreads each class evenly, after one row of each, so that training has every class."""
    rows = random.permutation(len(codes))
    rows = rows[grouped_order(codes[rows])]
    codes, sizes = codes[rows], np.bincount(codes)
    ranks = np.arange(len(rows)) - (sizes.cumsum() - sizes)[codes]
    places = (ranks + random.random(len(sizes))[codes]) / sizes[codes]
    return rows[np.argsort(places - (ranks == 0), kind="stable")]


def _shuffler(seed: Any) -> np.random.RandomState | None:
    if seed is not None and not (isinstance(seed, Integral) and 0 <= int(seed) < 1 << 32):
        raise InputError(f"seed must be a whole number from 0 to {(1 << 32) - 1:,}, or None. Got {quoted(seed)}.")
    return None if seed is None else np.random.RandomState(int(seed))


def _leaders(groups: Array, fewest: int) -> Array:
    leaders = np.flatnonzero(groups == np.arange(len(groups)))
    if len(leaders) < fewest:
        what = "rows" if len(leaders) == len(groups) else "different documents or groups"
        raise InputError(f"There are too few {what} ({len(leaders)}) to hold any out. A score needs {fewest} or more.")
    return leaders
