"""What a matrix and a table share: X's names and shape."""

from typing import Any

import numpy as np

from plainbayes.errors import InputError
from plainbayes.libraries import is_frame
from plainbayes.records import Array


def column_names(X: Any) -> list[Any] | None:
    if not is_frame(X):
        return None
    return X.columns if isinstance(X.columns, list) else X.columns.tolist()


def as_array(X: Any, dtype: type | None = None) -> Array:
    if isinstance(X[0] if isinstance(X, list | tuple) and X else X, dict):
        raise InputError("X is a dict, or a list of them. Make a frame of it, as with polars.DataFrame(X).")
    if np.ma.is_masked(X):
        return X.astype(np.float64 if X.dtype.kind in "fiub" else object).filled(np.nan)  # type: ignore[no-any-return]
    try:
        return np.asarray(X, dtype)
    except ValueError:
        raise InputError("The rows of X have different lengths.") from None


def require_table_shape(shape: tuple[int, ...]) -> None:
    if len(shape) != 2:
        raise InputError(
            f"Expected 2D array, got {len(shape)}D array instead. Reshape your data with array.reshape(-1, 1) if "
            "it is one column, or array.reshape(1, -1) if it is one row."
        )
    if not (shape[0] and shape[1]):
        lacking = "feature(s)" if shape[0] else "sample(s)"
        raise InputError(f"Found array with 0 {lacking} (shape={shape}) while a minimum of 1 is required.")
