"""Labelled rows in memory, and which of them belong together."""

from collections.abc import Mapping
from os import PathLike
from typing import Any, NamedTuple

import numpy as np

from plainbayes.analysis.scoring.giveaways import typed_columns
from plainbayes.errors import InputError
from plainbayes.families.labels import Labels
from plainbayes.libraries import is_from, is_sparse
from plainbayes.model.inputs.distinct import distinct
from plainbayes.model.inputs.labels import read_labels
from plainbayes.model.inputs.shapes import column_names
from plainbayes.model.tables.copies import copied_rows
from plainbayes.model.tables.groups import firsts_of, groups_by
from plainbayes.model.tables.kinds import TEXT, group_column
from plainbayes.records import Array, Floats

_MOST_STOCK_PHRASES = 100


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


def find_groups(data: Dataset, groups: Any, model: Any) -> Array:
    """For each row, the first of the rows that must stay on its side: its group, or copies of it or its document."""
    each = np.arange(data.n_rows)
    if groups is not None:
        if np.shape(groups) != each.shape:
            raise InputError(f"groups has the shape {np.shape(groups)}, but X needs ({data.n_rows},).")
        return firsts_of(distinct(np.asarray(groups)).codes)
    kinds = getattr(model, "kinds", None)
    while is_from("sklearn.pipeline", "Pipeline", model):  # its earlier steps may make other columns than X has
        model, names = model[-1], column_names(data.X) or ()
        given = getattr(model, "kinds", None)
        kinds = {name: kind for name, kind in given.items() if name in names} if isinstance(given, Mapping) else None
    if not (typed := typed_columns(data.X, data.labels, kinds)):
        return each
    table, kinds, left_out = typed
    if (group := group_column(left_out)) is not None:
        return groups_by(table.column(group))
    texts = [name for name, kind in kinds.items() if kind == TEXT]
    firsts, has_text = np.zeros_like(each), np.zeros(data.n_rows, bool)
    for name in texts:
        codes, documents = table.column(name).named
        # Beside other columns, a few stock phrases are values that rows share, and no documents.
        if len(texts) == len(kinds) or len(documents) > min(_MOST_STOCK_PHRASES, data.n_rows / 2):
            read = np.array([text and text.strip().lower() for text in documents], object)  # as a model sees them
            firsts = firsts_of(firsts * data.n_rows + distinct(read).codes.take(codes))
            has_text |= np.array(list(map(bool, documents))).take(codes)
    copies = None if has_text.all() else copied_rows(table, kinds)
    return np.where(has_text, firsts, each if copies is None else copies)
