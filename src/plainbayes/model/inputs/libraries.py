"""Telling whose object this is, without importing a library that the user has not."""

import sys


def is_from(library: str, kind: str, value: object) -> bool:
    return isinstance(value, getattr(sys.modules.get(library), kind, ()))


def is_frame(value: object) -> bool:
    return is_from("polars", "DataFrame", value) or is_from("pandas", "DataFrame", value)


def is_series(value: object) -> bool:
    return is_from("polars", "Series", value) or is_from("pandas", "Series", value)


def is_sparse(value: object) -> bool:
    return hasattr(value, "tocsr")
