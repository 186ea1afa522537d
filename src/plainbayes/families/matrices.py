"""What a family reads: a matrix in any layout, handed to the kernels a run of rows at a time."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import NamedTuple, NoReturn

import numpy as np

from plainbayes.errors import InputError, quoted
from plainbayes.kernels import rearrange
from plainbayes.kernels.faults import LARGEST, MALFORMED
from plainbayes.kernels.linear import find_repeats
from plainbayes.kernels.threads import run_tasks, split_rows
from plainbayes.records import Array

# Kernels read these in place. Each costs a compilation, so rarer types are cast a run at a time.
_NATIVE = {np.dtype(code) for code in ("f8", "f4", "i8", "i4", "i2", "i1", "u4", "u2", "u1")}
_SMALL = 1 << 12  # cells, under which a float64 copy is cheaper than any cleverness
_STAGED = 1 << 17  # cells copied at a time, which stay in the cache until they are used
_MALFORMED = "The sparse matrix is malformed: its indices or index pointers lie outside it."


class Csr(NamedTuple):
    """Sparse rows. Row r holds the entries from `starts[r]` up to `starts[r + 1]`."""

    starts: Array
    columns: Array
    cells: Array


class Domain(NamedTuple):
    """The cells that a model accepts."""

    model: str
    lowest: float = -LARGEST
    highest: float = LARGEST
    gaps: bool = True
    remedy: str = ""


class Matrix(ABC):
    is_sparse = False
    shape: tuple[int, int]
    n_cells: int  # stored cells
    run_length: int  # the most rows to ask for at a time
    least_run = 0  # fewer at a time are slow
    dtype: np.dtype  # as the user gave it
    names: Sequence[str] | None = None

    @abstractmethod
    def rows(self, start: int, stop: int) -> Array | Csr:
        """These rows, as a C-contiguous array or in sparse form."""

    def runs(self, start: int, stop: int) -> Iterator[tuple[int, int]]:
        return ((first, min(first + self.run_length, stop)) for first in range(start, stop, self.run_length))

    def without_repeats(self) -> "Matrix":
        """The same matrix with at most one entry for each cell."""
        return self

    def refuse(self, faults: int, domain: Domain, start: int = 0, stop: int | None = None) -> NoReturn:
        """Raise the error for a kernel's faults, naming the first cell outside the domain."""
        if faults & MALFORMED:
            raise InputError(_MALFORMED)
        stop, step = stop or self.shape[0], max(_STAGED * self.shape[0] // self.n_cells + 1, self.least_run)
        for first in range(start, stop, step):
            rows = self.rows(first, min(first + step, stop))
            cells = rows.cells[rows.starts[0] : rows.starts[-1]] if isinstance(rows, Csr) else rows.ravel()
            cells = cells.astype(np.float64)
            wrong = (cells < domain.lowest) | (cells > domain.highest) | (np.isnan(cells) & (not domain.gaps))
            if wrong.any():
                place = int(wrong.argmax())
                if isinstance(rows, Csr):
                    entry = place + rows.starts[0]
                    row, column = int(np.searchsorted(rows.starts, entry, "right")) - 1, rows.columns[entry]
                else:
                    row, column = divmod(place, self.shape[1])
                name = quoted(self.names[column] if self.names else column)
                raise InputError(_complaint(cells[place], domain, f"row {first + row}, column {name}"))
        raise InputError("X changed while it was being read.")


def _complaint(cell: float, domain: Domain, where: str) -> str:
    if np.isnan(cell):
        return f"Input X contains NaN at {where}. {domain.model} needs a count in every cell: write 0 for none."
    if abs(cell) > LARGEST:
        return f"Input X contains infinity or a value too large (over {LARGEST:g}): {cell:g} at {where}."
    cause = "Negative values" if cell < 0 else f"Values above {domain.highest:g}"
    return f"{cause} in data passed to {domain.model} (input X): {cell:g} at {where}. {domain.remedy}".strip()


class Dense(Matrix):
    """A 2-D array that is read in place, or cast a run at a time."""

    def __init__(self, array: Array) -> None:
        self.shape, self.n_cells, self.dtype = array.shape, array.size, array.dtype
        if array.size <= _SMALL:
            array = array.astype(np.float64, order="C")
        self.array = array.view(np.uint8) if array.dtype.kind == "b" else array
        self.in_place = self.array.dtype in _NATIVE and array.flags.c_contiguous and array.flags.aligned
        self.run_length = len(array) if self.in_place else _staged_rows(array.shape[1])

    def rows(self, start: int, stop: int) -> Array:
        rows = self.array[start:stop]
        return rows if self.in_place else rows.astype(np.float64, order="C")


class Columns(Matrix):
    """Columns that lie apart in memory: those of a frame, or of a Fortran-ordered or strided array."""

    def __init__(self, columns: Sequence[Array] | Array) -> None:
        self.sources: dict[np.dtype, Array]
        if isinstance(columns, np.ndarray):
            self.columns: Sequence[Array] | Array = columns
            places = np.arange(len(columns))
            addresses = columns.ctypes.data + places * columns.strides[0]
            strides = np.full(len(columns), columns.strides[1])
            self.sources = {columns.dtype: np.column_stack([addresses, strides, places])}
        else:
            self.columns = [_native(column) for column in columns]
            grouped: dict[np.dtype, list[tuple[int, int, int]]] = {}
            for place, column in enumerate(self.columns):
                grouped.setdefault(column.dtype, []).append((column.ctypes.data, column.strides[0], place))
            self.sources = {dtype: np.array(sources, np.int64) for dtype, sources in grouped.items()}
        self.shape = len(columns[0]), len(columns)
        self.n_cells = self.shape[0] * self.shape[1]
        self.dtype = next(iter(self.sources)) if len(self.sources) == 1 else np.dtype(np.float64)
        self.run_length = _staged_rows(len(columns))

    def rows(self, start: int, stop: int) -> Array:
        out = np.empty((stop - start, self.shape[1]), self.dtype)
        for dtype, sources in self.sources.items():
            rearrange.gather_columns(sources, np.empty(0, dtype), start, out)
        return out


def _staged_rows(n_columns: int) -> int:
    return max(_STAGED // n_columns, 32)


def _native(cells: Array) -> Array:
    if cells.dtype.kind == "b":
        return cells.view(np.uint8)
    return cells if cells.dtype in _NATIVE else cells.astype(np.float64)


def dense_matrix(array: Array) -> Matrix:
    if array.size <= _SMALL or array.flags.c_contiguous or not (array.dtype in _NATIVE or array.dtype == bool):
        return Dense(array)
    return Columns(_native(array).T)


class WithoutZeros(Matrix):
    """A dense matrix that is nearly all zeros, such as word counts after `toarray`, handed over as sparse rows."""

    is_sparse = True

    def __init__(self, dense: Matrix) -> None:
        self.dense, self.shape, self.n_cells = dense, dense.shape, dense.n_cells
        self.dtype, self.names = dense.dtype, dense.names
        self.run_length = min(dense.run_length, 4 * _staged_rows(dense.shape[1]))

    def rows(self, start: int, stop: int) -> Csr:
        rows = np.asarray(self.dense.rows(start, stop))
        places, firsts = np.flatnonzero(rows != 0), np.arange(len(rows) + 1) * self.shape[1]
        starts = places.searchsorted(firsts)
        return Csr(starts, places - firsts[:-1].repeat(np.diff(starts)), rows.take(places))


def filled_share(dense: Matrix) -> float:
    """The share of the cells that are not zero, as a few rows suggest."""
    rows = [np.asarray(dense.rows(row, row + 1)) for row in range(0, dense.shape[0], dense.shape[0] // 8 + 1)]
    return np.count_nonzero(np.concatenate(rows)) / (len(rows) * dense.shape[1])


class _Compressed(Matrix):
    is_sparse = True

    def __init__(self, starts: Array, indices: Array, cells: Array, shape: tuple[int, int], axis: int) -> None:
        if not (
            starts.shape == (shape[axis] + 1,)
            and cells.ndim == indices.ndim == 1
            and starts.dtype.kind == indices.dtype.kind == "i"
            and 0 <= starts[0] <= starts[-1] <= min(len(indices), len(cells))
            and (len(starts) <= 2 or (starts[:-1] <= starts[1:]).all())
        ):
            raise InputError(_MALFORMED)
        self.shape, self.n_cells, self.dtype = shape, int(starts[-1]), cells.dtype
        self.starts, self.indices = np.ascontiguousarray(starts), np.ascontiguousarray(indices)
        self.cells = np.ascontiguousarray(_native(cells), np.float64 if len(cells) <= _SMALL else None)


class SparseRows(_Compressed):
    """A CSR matrix. The kernels check its column indices as they go."""

    def __init__(self, starts: Array, columns: Array, cells: Array, shape: tuple[int, int]) -> None:
        super().__init__(starts, columns, cells, shape, axis=0)
        self.run_length = max(shape[0], 1)

    def rows(self, start: int, stop: int) -> Csr:
        return Csr(self.starts[start : stop + 1], self.indices, self.cells)

    def without_repeats(self) -> Matrix:
        def repeats(n_marks: int) -> bool:
            def search(block: tuple[int, int]) -> int:
                return find_repeats(*self.rows(*block)[:2], np.zeros(n_marks, np.int32))

            return any(run_tasks(search, split_rows(self.shape[0], self.n_cells // 4, most=8)))

        # Sorted rows pass without a mark for each column.
        return _summed(self, "csr") if repeats(0) and repeats(self.shape[1]) else self


class SparseColumns(_Compressed):
    """A CSC matrix with sorted indices and no repeats. Make one with `sparse_columns`."""

    def __init__(self, starts: Array, rows: Array, cells: Array, shape: tuple[int, int]) -> None:
        super().__init__(starts, rows, cells, shape, axis=1)
        self.run_length = shape[0] // 8 + 1 if self.n_cells > _STAGED else shape[0]
        self.least_run = 64 * shape[1] * shape[0] // (self.n_cells + 1)  # each run searches every column

    def rows(self, start: int, stop: int) -> Csr:
        from scipy.sparse import csc_array

        rows = csc_array((self.cells, self.indices, self.starts), self.shape)[start:stop].tocsr()
        return Csr(rows.indptr, rows.indices, rows.data)


def sparse_columns(starts: Array, rows: Array, cells: Array, shape: tuple[int, int]) -> Matrix:
    X = SparseColumns(starts, rows, cells, shape)

    def ordered(block: tuple[int, int]) -> bool:
        return rearrange.is_ordered(X.starts[block[0] : block[1] + 1], X.indices, shape[0])

    return X if all(run_tasks(ordered, split_rows(shape[1], X.n_cells // 4, most=8))) else _summed(X, "csc")


def _summed(X: _Compressed, layout: str) -> Matrix:
    """A sorted CSR copy, with repeated entries added up as in the dense form."""
    from scipy import sparse

    first, stop = X.starts[0], X.starts[-1]
    cells = X.cells[first:stop].astype(bool if X.dtype == bool else np.float64)
    try:
        copy = getattr(sparse, f"{layout}_array")((cells, X.indices[first:stop].copy(), X.starts - first), X.shape)
        copy.check_format()
    except ValueError:
        raise InputError(_MALFORMED) from None
    copy = copy.tocsr()
    copy.sum_duplicates()
    summed = SparseRows(copy.indptr, copy.indices, copy.data, X.shape)
    summed.dtype, summed.names = X.dtype, X.names
    return summed
