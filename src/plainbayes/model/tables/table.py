"""A frame, a 2-D array or a list of documents, behind one face."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import repeat
from typing import Any

import numpy as np

from plainbayes.errors import InputError, listed
from plainbayes.families.matrices import Columns, Dense, Matrix, dense_matrix
from plainbayes.kernels.threads import run_tasks
from plainbayes.model.inputs.libraries import is_frame, is_from, is_series, is_sparse
from plainbayes.model.inputs.matrix import as_array, column_names, require_table_shape
from plainbayes.model.tables.cells import as_category, as_days, as_number
from plainbayes.model.tables.column import Column, note_unreadable
from plainbayes.model.tables.levels import UNSEEN, Levels, note_strangers
from plainbayes.records import Array
from plainbayes.text.documents import is_missing

_FEW_ROWS = 16  # which plain Python reads sooner than any library visits the columns
_THREADED_ROWS = 20_000


class Table:
    """Columns without names are called x0, x1 and so on, and a lone column of documents is called text."""

    def __init__(self, source: Any, names: Sequence[str], dates: frozenset[str] = frozenset()) -> None:
        self.source, self.names, self.dates = source, names, dates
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
        table = Table(self.source, names, dates)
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
            self._columns[name] = Column(name, values)
        return self._columns[name]

    def take(self, rows: Array | slice) -> "Table":
        if is_from("polars", "DataFrame", self.source):  # the frame's own gather needs threads, which a fork lacks
            return Table(type(self.source)([column[rows] for column in self.source]), self.names, self.dates)
        source = self.source.iloc if hasattr(type(self.source), "iloc") else self.source
        return Table(source[rows], self.names, self.dates)

    def numbers(self, names: Sequence[str]) -> Matrix:
        """These columns as numbers, with NaN for gaps. Those in `dates` become days since 1970."""
        source = self.source
        if isinstance(source, np.ndarray) and source.dtype.kind in "fiub" and list(names) == list(self.names):
            matrix = dense_matrix(source)
        elif self.shape[0] <= _FEW_ROWS:
            matrix = Dense(np.array([self._row_numbers(row, names) for row in self._rows], np.float64))
        else:
            matrix = Columns([self.column(name).numbers(name in self.dates) for name in names])
        matrix.names = names
        return matrix

    def codes(self, names: Sequence[str], levels: Sequence[Levels], gap: int = UNSEEN) -> Matrix:
        """Each cell's place among its column's levels, `gap` for a gap, or UNSEEN, which is noted."""
        if self.shape[0] <= _FEW_ROWS:
            return Dense(np.array([self._row_codes(row, names, levels, gap) for row in self._rows], np.float64))

        def recode(pair: tuple[Column, Levels]) -> tuple[Array, int, int]:
            (codes, found), known = pair[0].named, pair[1]
            places = np.fromiter(map(known.places.get, found, repeat(UNSEEN)), np.int32, len(found))  # type: ignore[arg-type]
            strange = places < 0
            for place in np.flatnonzero(strange).tolist():
                name = found[place]
                places[place], strange[place] = (gap, False) if name is None else (known.nearest(name), True)
            uses = np.bincount(codes, minlength=len(found)) * strange if strange.any() else np.zeros(len(found), int)
            return places.take(codes), int(uses[places < 0].sum()), int(uses[places >= 0].sum())

        results = self._each(recode, list(zip(map(self.column, names), levels, strict=True)))
        for name, (_, n_unseen, n_respelled) in zip(names, results, strict=True):
            note_strangers(name, n_unseen, n_respelled)
        return Columns([codes for codes, _, _ in results])

    def levels(self, names: Sequence[str]) -> tuple[Levels, ...]:
        """The categories that occur in each of these columns."""
        return tuple(self._each(lambda column: Levels.of(column.named.names), list(map(self.column, names))))

    def _each(self, work: Any, tasks: list[Any]) -> list[Any]:
        return run_tasks(work, tasks) if self.shape[0] >= _THREADED_ROWS else list(map(work, tasks))

    @cached_property
    def _rows(self) -> list[Sequence[Any]]:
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

    def _row_numbers(self, row: Sequence[Any], names: Sequence[str]) -> list[float | None]:
        numbers, places = [], self.places
        for name in names:
            cell = row[places[name]]
            if name in self.dates or not isinstance(cell, float | int):
                cell = as_days(cell) if name in self.dates else as_number(cell)
                if cell is None:
                    note_unreadable(name, name in self.dates, 1)
            numbers.append(cell)
        return numbers

    def _row_codes(self, row: Sequence[Any], names: Sequence[str], levels: Sequence[Levels], gap: int) -> list[int]:
        codes, places = [], self.places
        for name, known in zip(names, levels, strict=True):
            category = as_category(row[places[name]])
            code = gap if category is None else known.places.get(category)
            if code is None:
                code = known.nearest(category or "")
                note_strangers(name, int(code < 0), int(code >= 0))
            codes.append(code)
        return codes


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
