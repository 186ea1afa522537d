"""Labelled rows in memory."""

from os import PathLike
from typing import Any, NamedTuple

import numpy as np

from plainbayes.errors import InputError
from plainbayes.families.labels import Labels
from plainbayes.libraries import is_from, is_sparse
from plainbayes.model.inputs.labels import read_labels
from plainbayes.records import Array, Floats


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
        X = (
            [self.X[row] for row in rows.tolist()]
            if isinstance(self.X, list)
            else getattr(self.X, "iloc", self.X)[rows]
        )
        return Dataset(X, self.labels.take(rows))
