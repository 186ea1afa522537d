"""Labelled rows in memory, and honest ways to part them."""

import warnings
from collections.abc import Iterable, Sequence
from contextlib import suppress
from numbers import Integral, Real
from os import PathLike
from typing import Any, NamedTuple

import numpy as np
from sklearn.model_selection import KFold, StratifiedKFold, train_test_split

from plainbayes.analysis.giveaways import typed_columns
from plainbayes.errors import InputError, quoted
from plainbayes.families.base import Labels
from plainbayes.model.inputs.distinct import distinct
from plainbayes.model.inputs.labels import read_labels
from plainbayes.model.inputs.libraries import is_from, is_sparse
from plainbayes.model.tables.kinds import TEXT
from plainbayes.records import Array, Floats

_MOST_STOCK_PHRASES = 100


class Fold(NamedTuple):
    training: Array
    held_out: Array


class Dataset(NamedTuple):
    X: Any
    labels: Labels

    @classmethod
    def of(cls, X: Any, y: Any, sample_weight: Any = None) -> "Dataset":
        if isinstance(X, str | PathLike) or is_from("polars", "LazyFrame", X) or hasattr(type(X), "__dask_graph__"):
            raise InputError(
                f"X must be rows in memory, not a {type(X).__name__}. Put documents in a list, read a file with "
                "plainbayes.read_table, or use the command line, which scores files of any size."
            )
        if is_sparse(X):
            X = X.tocsr()
        elif not hasattr(X, "shape"):
            X = list(X)
        n_rows = X.shape[0] if hasattr(X, "shape") else len(X)
        if not n_rows:
            raise InputError("X has no rows.")
        return cls(X, read_labels(y, n_rows, sample_weight).with_weight())

    @property
    def n_rows(self) -> int:
        return len(self.labels.codes)

    @property
    def y(self) -> Array:
        return self.labels.classes.take(self.labels.codes)

    @property
    def weights(self) -> Floats | None:
        return self.labels.weights if len(self.labels.weights) else None

    def share(self, rows: Array, right: Array) -> Any:
        """The share of these rows' weight that is right. `right` has one row for each, and any columns."""
        weights = np.ones(len(rows)) if self.weights is None else self.weights[rows]
        return np.einsum("r,r...", weights, right) / (weights.sum() or np.nan)

    def take(self, rows: Array) -> "Dataset":
        """These rows, coded among the same classes."""
        X, classes, codes = self.X, self.labels.classes, self.labels.codes[rows]
        X = [X[row] for row in rows.tolist()] if isinstance(X, list) else getattr(X, "iloc", X)[rows]
        weights = None if self.weights is None else self.weights[rows]
        totals = np.bincount(codes, weights, len(classes)).astype(np.float64)
        return Dataset(X, Labels(classes, codes, self.labels.weights if weights is None else weights, totals))


def find_groups(data: Dataset, groups: Any, model: Any) -> Array:
    """For each row, the first of the rows that must stay on its side: the user's groups, or copies of a document."""
    each = np.arange(data.n_rows)
    if groups is not None:
        if np.shape(groups) != each.shape:
            raise InputError(f"groups has the shape {np.shape(groups)}, but X needs ({data.n_rows},).")
        return _firsts(distinct(np.asarray(groups)).codes)
    table, kinds = typed_columns(data.X, getattr(model, "kinds", None)) or (None, {})
    texts = [name for name, kind in kinds.items() if kind == TEXT]
    firsts, has_text = np.zeros_like(each), np.zeros(data.n_rows, bool)
    for name in texts:
        assert table is not None
        codes, documents = table.column(name).named
        # Beside other columns, a few stock phrases are values that rows share, and no documents.
        if len(texts) == len(kinds) or len(documents) > min(_MOST_STOCK_PHRASES, data.n_rows / 2):
            read = np.array([text and text.strip().lower() for text in documents], object)  # as a model sees them
            firsts = _firsts(firsts * data.n_rows + distinct(read).codes.take(codes))
            has_text |= np.array(list(map(bool, documents))).take(codes)
    return np.where(has_text, firsts, each)


def _firsts(keys: Array) -> Array:
    _, firsts, codes = np.unique(keys, return_index=True, return_inverse=True)
    return firsts.take(codes)


def make_folds(data: Dataset, cv: Any, seed: int | None, groups: Array) -> list[Fold]:
    """`cv` is a number of stratified folds, a scikit-learn splitter, or (training, held-out) pairs of row numbers."""
    if hasattr(cv, "split") and not isinstance(cv, str):
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The groups parameter is ignored")
            cv = list(cv.split(data.X, data.labels.codes, groups))
    if isinstance(cv, Iterable) and not isinstance(cv, str):
        each = np.arange(data.n_rows)
        given = [Fold(each[training], each[held_out]) for training, held_out in cv]
        if not given or not all(len(rows) for fold in given for rows in fold):
            raise InputError("cv gives no fold, or one with no training or no held-out rows.")
        if any(np.isin(fold.held_out, fold.training).any() for fold in given):
            raise InputError("cv holds out rows that are also among its training rows, which would flatter the model.")
        return given
    if not isinstance(cv, Integral) or int(cv) < 2:
        raise InputError(f"cv must be a number of folds, 2 or more, or a scikit-learn splitter. Got {quoted(cv)}.")
    leaders = _leaders(groups, 2)
    codes = data.labels.codes[leaders]
    n_folds = min(int(cv), len(leaders))
    splitter = StratifiedKFold if np.bincount(codes).max() >= n_folds else KFold
    folds = np.empty(data.n_rows, np.intp)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class|The number of unique classes")
        parts = splitter(n_folds, shuffle=seed is not None, random_state=seed).split(codes, codes)
        for number, (_, held_out) in enumerate(parts):
            folds[leaders[held_out]] = number
    folds = folds.take(groups)
    return [Fold(np.flatnonzero(folds != number), np.flatnonzero(folds == number)) for number in range(n_folds)]


def make_split(data: Dataset, shares: Sequence[float], seed: int | None, groups: Array) -> list[Array]:
    """The rows of the training, perhaps validation, and test parts, each with the classes in proportion."""
    if np.shape(shares) not in ((2,), (3,)) or not all(isinstance(s, Real) and 0 < s < np.inf for s in shares):
        raise InputError(f"split must be two or three shares above 0, such as (60, 20, 20). Got {quoted(shares)}.")
    rest = _leaders(groups, len(shares))
    n_leaders, parts = len(rest), np.zeros(data.n_rows, np.intp)
    for part in range(len(shares) - 1, 0, -1):
        size = min(max(round(n_leaders * shares[part] / sum(shares)), 1), len(rest) - part)
        rest, taken = _cut(rest, data.labels.codes[rest], size, seed)
        parts[taken] = part
    return [np.flatnonzero(parts.take(groups) == part) for part in range(len(shares))]


def _cut(rows: Array, codes: Array, size: int, seed: int | None) -> list[Array]:
    if seed is not None:
        counts = np.bincount(codes)
        strata = np.where(counts[codes] > 1, codes, counts.argmax())  # a lone row cannot be shared out
        with suppress(ValueError):  # a part is smaller than the number of classes
            return list(train_test_split(rows, test_size=size, random_state=seed, stratify=strata))
    return list(train_test_split(rows, test_size=size, random_state=seed, shuffle=seed is not None))


def _leaders(groups: Array, fewest: int) -> Array:
    leaders = np.flatnonzero(groups == np.arange(len(groups)))
    if len(leaders) < fewest:
        what = "rows" if len(leaders) == len(groups) else "different documents or groups"
        raise InputError(f"There are too few {what} ({len(leaders)}) to hold any out. A score needs {fewest} or more.")
    return leaders
