"""Telling whose object this is, without importing a library that the user has not."""

import sys
from typing import Any

import numpy as np

from plainbayes.records import Array


def is_from(library: str, kind: str, value: object) -> bool:
    return isinstance(value, getattr(sys.modules.get(library), kind, ()))


def is_frame(value: object) -> bool:
    return is_from("polars", "DataFrame", value) or is_from("pandas", "DataFrame", value)


def is_series(value: object) -> bool:
    return is_from("polars", "Series", value) or is_from("pandas", "Series", value)


def is_sparse(value: object) -> bool:
    return hasattr(value, "tocsr")


def is_missing(value: object) -> bool:
    """None, NaN, or pandas' NA and NaT."""
    if isinstance(value, float | np.floating):
        return bool(value != value)
    return value is None or type(value).__name__ in ("NAType", "NaTType")


def series_cells(series: Any) -> Array:
    """`to_numpy`, with floats for Polars' 128-bit integers, which NumPy lacks."""
    is_too_wide = type(series.dtype).__name__ in ("Int128", "UInt128")
    cells: Array = (series.cast(float) if is_too_wide else series).to_numpy()
    return cells
