"""X as a matrix of numbers, read in place wherever its layout allows."""

from typing import Any

import numpy as np

from plainbayes.errors import InputError, quoted
from plainbayes.families.matrices import Columns, Matrix, SparseRows, dense_matrix, sparse_columns
from plainbayes.libraries import is_frame, is_from, is_missing, is_sparse, series_cells
from plainbayes.model.inputs.shapes import as_array, require_table_shape
from plainbayes.records import Array

_FEW_ROWS = 256  # a frame this short is converted whole, which beats visiting its columns


def read_matrix(X: Any) -> Matrix:
    if type(X) is np.ndarray and X.ndim == 2 and X.size and X.dtype.kind in "fiub":
        return dense_matrix(X)
    if is_sparse(X):
        return _of_sparse(X)
    if is_frame(X):
        require_table_shape(X.shape)
        return _of_polars(X) if is_from("polars", "DataFrame", X) else _of_pandas(X)
    array = as_array(X)
    require_table_shape(array.shape)
    return dense_matrix(_numbers(array, "X"))


def _numbers(array: Array, where: str) -> Array:
    if array.dtype.kind in "fiub":
        return array
    if array.dtype.kind == "c":
        raise InputError("Complex data not supported.")
    remedy = "This model takes numbers; NaiveBayes also takes categories, dates and text."
    if array.dtype != object:
        raise InputError(f"{where} holds values such as {quoted(array.flat[0])}. {remedy}")
    try:
        try:
            return array.astype(np.float64)
        except TypeError:
            return np.where(np.vectorize(is_missing)(array), np.nan, array).astype(np.float64)
    except ValueError as error:
        raise InputError(f"In {where}, {error}. {remedy}") from None


def _of_columns(columns: list[Array], names: list[Any]) -> Matrix:
    numbers = [_numbers(column, f"column {quoted(name)}") for column, name in zip(columns, names, strict=True)]
    return dense_matrix(np.column_stack(numbers)) if len(numbers[0]) <= _FEW_ROWS else Columns(numbers)


def _of_polars(frame: Any) -> Matrix:
    def cells(series: Any) -> Array:
        dtype = series.dtype
        if (dtype.is_numeric() and not dtype.is_decimal()) or dtype.is_temporal():
            return series_cells(series)
        return np.array(series.to_list(), None if dtype.to_python() is bool else object)

    dtypes = set(frame.dtypes)
    if frame.height <= 8 and all(dtype.is_numeric() for dtype in dtypes):
        return dense_matrix(np.array(frame.rows(), "f4" if list(map(str, dtypes)) == ["Float32"] else "f8"))
    return _of_columns([cells(series) for series in frame.get_columns()], frame.columns)


def _of_pandas(frame: Any) -> Matrix:
    try:  # one block of one dtype is a view
        array = np.asarray(frame, copy=None if len(frame) <= _FEW_ROWS else False)
        if array.dtype.kind in "fiub":
            return dense_matrix(array)
    except (ValueError, FutureWarning):
        pass
    if hasattr(frame, "sparse") and not any(dtype.fill_value for dtype in frame.dtypes):
        return _of_sparse(frame.sparse.to_coo())
    return _of_columns([series.to_numpy() for _, series in frame.items()], frame.columns.tolist())


def _of_sparse(X: Any) -> Matrix:
    require_table_shape(X.shape)
    if X.dtype.kind not in "fiub":
        raise InputError("Complex data not supported.")
    if X.format == "csc":
        return sparse_columns(X.indptr, X.indices, X.data, X.shape)
    if X.format != "csr":
        if X.format == "bsr":  # its constructor does not check the indices
            X = X.copy()
            X.check_format()
        X = X.tocsr()
    return SparseRows(X.indptr, X.indices, X.data, X.shape)
