"""A frame, a 2-D array or a list of documents, behind one face."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from plainbayes.errors import InputError, listed
from plainbayes.libraries import is_frame, is_from, is_missing, is_series, is_sparse
from plainbayes.model.inputs.shapes import as_array, column_names, require_table_shape
from plainbayes.model.tables.column import Column
from plainbayes.records import Array


class Table:
    """Columns without names are called x0, x1 and so on, and a lone column of documents is called text.

    One that `is_sample` gives no notes on its cells, which the whole table will give.
    """

    def __init__(
        self, source: Any, names: Sequence[str], dates: frozenset[str] = frozenset(), is_sample: bool = False
    ) -> None:
        self.source, self.names, self.dates, self.is_sample = source, names, dates, is_sample
        self.shape: tuple[int, int] = len(source), len(names)
        self._columns: dict[str, Column] = {}

    @staticmethod
    def of(X: Any) -> "Table":
        if isinstance(X, Table):
            return X
        if is_frame(X):
            require_table_shape(X.shape)
            names = column_names(X) or []
            if is_from("pandas", "DataFrame", X):  # Polars allows only distinct strings
                names = list(map(str, names))
                if len(set(names)) < len(names):
                    repeated = [name for name, uses in Counter(names).items() if uses > 1]
                    raise InputError(f"X has more than one column named {listed(repeated)}. Rename or drop them.")
            return Table(X, names)
        if is_sparse(X):
            raise TypeError("NaiveBayes takes no sparse matrix. Give it the text itself, or use MultinomialNB.")
        if is_series(X):
            require_table_shape((len(X), 1))
            return Table(X, [str(X.name or "text")])
        array = _as_cells(X)
        if array.ndim == 1 and array.dtype.kind in "OUT" and any(isinstance(cell, str) for cell in array):
            return Table(array, ["text"])
        if array.ndim == 1 and array.dtype == object and len(array) and all(map(is_missing, array)):
            return Table(array, ["text"])
        require_table_shape(array.shape)
        return Table(array, [f"x{place}" for place in range(array.shape[1])])

    def under(self, names: Sequence[str], dates: frozenset[str]) -> "Table":
        """The same cells under a model's column names, keeping what was worked out if those are its own."""
        table = Table(self.source, names, dates, self.is_sample)
        if names is self.names or tuple(names) == tuple(self.names):
            table._columns, table.places = self._columns, self.places
        return table

    @property
    def is_one_column(self) -> bool:
        """Whether it came as a list or series, with no second dimension."""
        return len(self.source.shape) == 1

    @cached_property
    def places(self) -> dict[str, int]:
        return dict(zip(self.names, range(len(self.names)), strict=True))

    def column(self, name: str) -> Column:
        if name not in self._columns:
            source, place = self.source, self.places[name]
            if self.is_one_column:
                values = source
            elif isinstance(source, np.ndarray):
                values = source[:, place]
            else:
                values = (
                    source.to_series(place) if is_from("polars", "DataFrame", source) else source[source.columns[place]]
                )
            self._columns[name] = Column(name, values, self.is_sample)
        return self._columns[name]

    def take(self, rows: Array | slice) -> "Table":
        if is_from("polars", "DataFrame", self.source):  # the frame's own gather needs threads, which a fork lacks
            taken = type(self.source)([column[rows] for column in self.source])
        else:
            taken = (self.source.iloc if hasattr(type(self.source), "iloc") else self.source)[rows]
        return Table(taken, self.names, self.dates, is_sample=True)

    @cached_property
    def rows(self) -> list[Sequence[Any]]:
        """As Python values, for a table of few."""
        source = self.source
        if is_from("polars", "DataFrame", source):
            return source.rows()  # type: ignore[no-any-return]
        if isinstance(source, np.ndarray) and source.dtype.kind in "Mm":
            source = source.astype(f"{source.dtype.kind}8[us]")
        if self.is_one_column:
            return [(cell,) for cell in source]
        if hasattr(type(source), "_iter_column_arrays"):  # pandas' public ways cost several times the prediction
            columns = list(source._iter_column_arrays())
            return [[cells[row] for cells in columns] for row in range(len(source))]
        return (source if isinstance(source, np.ndarray) else source.to_numpy(object)).tolist()  # type: ignore[no-any-return]


def _as_cells(X: Any) -> Array:
    """As an array in which each cell keeps its type: NumPy would turn a list's numbers into strings."""
    if isinstance(X, str):
        raise InputError("X is one string. Put documents in a list, or read a file with plainbayes.read_table.")
    if hasattr(X, "__next__"):
        X = list(X)
    if not isinstance(X, list | tuple):
        return as_array(X)
    if any(isinstance(cell, str) for cell in X):
        return np.fromiter(X, object, len(X))
    array = as_array(X)
    return as_array(X, object) if array.dtype.kind in "US" else array
