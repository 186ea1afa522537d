"""A column as its distinct values and a code for each row, whichever library holds it."""

from typing import Any, NamedTuple

import numpy as np

from plainbayes.kernels.threads import run_tasks, split_rows
from plainbayes.libraries import is_from
from plainbayes.records import Array

_FEW = 256  # rows, which a dict numbers sooner than a kernel starts
_NONE = np.array(None)


class Distinct(NamedTuple):
    codes: Array  # uint32 places in `values`; a new array that the caller may overwrite
    values: Array  # each occurs in the column; gaps are among them, perhaps more than once


def distinct(column: Any) -> Distinct:
    """Takes a 1-D array or a pandas or Polars series. Never uses Polars' threads, which hang after a fork."""
    if is_from("polars", "Series", column):
        return _of_polars(column)
    if is_from("pandas", "Series", column):
        if column.dtype.name == "category":
            codes, places = distinct(column.array.codes)
            values = column.array.categories.take(places.clip(0)).to_numpy() if places.max() >= 0 else places
            return Distinct(codes, values if places.min() >= 0 else np.where(places < 0, _NONE, values.astype(object)))
        if len(column) > _FEW and not isinstance(column.dtype, np.dtype):
            codes, values = column.array.factorize(use_na_sentinel=False)
            return Distinct(codes.astype(np.uint32), np.asarray(values, object))
        column = np.asarray(column.array, None if isinstance(column.dtype, np.dtype) else object)
    if len(column) > _FEW and column.dtype.kind in "biufUSOMm":
        return _of_array(column)
    codes, values = _of_objects(column.tolist())
    return Distinct(codes, values if column.dtype == object else values.astype(column.dtype))


def _of_polars(column: Any) -> Distinct:
    import polars as pl

    dtype = column.dtype
    if dtype.is_nested() or dtype in (pl.Object, pl.Binary, pl.Decimal, pl.Null, pl.Int128, pl.UInt128):
        return _of_objects(column.to_list())
    if dtype.is_numeric() and not column.null_count():
        return distinct(column.to_numpy())
    if len(column) <= 4 * _FEW:
        return _of_objects(column.to_list())
    if dtype == pl.String:
        categories = pl.Categories.random()  # this column's own, so its codes count from 0
        coded = column.cast(pl.Categorical(categories))  # Polars keeps the categories only while this lives
        codes = coded.to_physical()
        values = categories.to_series().to_list() + [None] * bool(column.null_count())
        if column.null_count():  # `fill_null` would use the threads
            codes = codes.zip_with(codes >= 0, pl.Series([len(values) - 1], dtype=pl.UInt32))
        return Distinct(codes.to_numpy(writable=True), np.fromiter(values, object, len(values)))
    stored = column.to_physical()
    keys = stored.cast(pl.UInt8).to_numpy() if dtype == pl.Boolean else stored.to_numpy()
    if stored.dtype.is_integer() and keys.dtype.kind == "f" and (np.abs(keys) >= 2**53).any():  # rounded beside NaN
        return _of_objects(column.to_list())
    codes, keys = distinct(keys)
    rows = np.empty(len(keys), np.intp)
    rows[codes] = np.arange(len(codes))
    return Distinct(codes, np.fromiter(column[rows].to_list(), object, len(rows)))


def _of_objects(values: list[Any]) -> Distinct:
    places: dict[Any, Any] = dict.fromkeys(values)
    places = dict(zip(places, range(len(places)), strict=True))
    codes = np.fromiter(map(places.__getitem__, values), np.uint32, len(values))
    return Distinct(codes, np.fromiter(places, object, len(places)))


def _of_array(array: Array) -> Distinct:
    """Hashes each element's bytes. For objects those are addresses, and equal values are joined afterwards."""
    from plainbayes.kernels.distinct import SLOT_BITS, number_keys, renumber  # Numba, which a profile seldom needs

    codes = np.empty(len(array), np.uint32)
    word = np.dtype(f"u{np.gcd(array.itemsize, 8)}")

    def number(block: tuple[int, int]) -> Array | None:
        part = np.ascontiguousarray(array[block[0] : block[1]])
        keys = np.frombuffer(part.tobytes(), word) if part.dtype == object else part.view(word)
        keys.flags.writeable = False  # one compiled version serves both
        slots, firsts = np.zeros(1 << SLOT_BITS, np.uint32), np.empty(1 << (SLOT_BITS - 1), np.uint64)
        n_found = number_keys(keys.reshape(len(part), -1), slots, firsts, codes[block[0] : block[1]])
        return None if n_found < 0 else part[firsts[:n_found]]

    def join(values: Array) -> Distinct:
        if values.dtype == object:
            return _of_objects(values.tolist())
        values, places = np.unique(values, return_inverse=True)
        return Distinct(places.astype(np.uint32), values)

    blocks = split_rows(len(array), len(array) * (2 + array.itemsize // 4), most=8)
    found = [values for values in run_tasks(number, blocks) if values is not None]
    if len(found) < len(blocks):
        return join(array)
    places, values = join(np.concatenate(found))
    firsts = np.cumsum([0, *map(len, found)])
    run_tasks(lambda n: renumber(codes[blocks[n][0] : blocks[n][1]], places[firsts[n] :]), range(len(blocks)))
    return Distinct(codes, values)
