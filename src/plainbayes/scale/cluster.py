"""Dask collections: each partition is worked on where it lies, and the results are joined in a tree."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from functools import partial, reduce
from itertools import accumulate
from typing import Any, NamedTuple

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
from dask.base import compute, is_dask_collection
from dask.dataframe.dispatch import concat
from dask.delayed import delayed

from plainbayes.errors import InputError, quoted, suggestion
from plainbayes.model.core import Model
from plainbayes.model.inputs.distinct import distinct
from plainbayes.model.inputs.labels import read_labels
from plainbayes.model.sampling import row_keys, sample_size, sampled_rows
from plainbayes.model.tables.table import Table
from plainbayes.records import Array
from plainbayes.scale.stream import Rows, Total

_FAN_IN = 4
_PARTITION_BITS = 36  # a row's position is its partition's number, then its own place there


class Partitions:
    """`y` and `weights` are collections or arrays with one value for each row, or names of columns of X."""

    def __init__(self, X: Any, y: Any, weights: Any) -> None:
        named = [column for column in (y, weights) if isinstance(column, str)]
        y, weights = (_column(X, column) if isinstance(column, str) else column for column in (y, weights))
        self._X = X.drop(columns=named) if named else X
        self._blocks = _blocks(self._X)
        if y is None:
            raise InputError("This model requires y to be passed, but the target y is None.")
        self._rows = list(zip(self._blocks, self._beside(y, "y"), self._beside(weights, "sample_weight"), strict=True))

    def specimen(self) -> Any:
        if isinstance(self._X, da.Array):
            return np.zeros((1, *self._X.shape[1:]), np.float32 if self._X.dtype == np.float32 else None)
        dtypes = self._X._meta.dtypes if isinstance(self._X, dd.DataFrame) else pd.Series([self._X.dtype])
        dtype = np.float32 if (dtypes == np.float32).all() else None
        return pd.DataFrame(np.zeros((1, len(dtypes)), dtype), columns=dtypes.index)

    def sample(self) -> "Piece":
        return self._total([partial(Piece.of, number) for number in range(len(self._rows))], Piece.joined)

    def fold(self, work: Callable[[Rows], Total], join: Callable[[Total, Total], Total]) -> Total:
        shared = delayed(work, traverse=False)  # so that the graph holds a model once
        join_all: Callable[[list[Total]], Total] = partial(reduce, join)
        return self._total([shared] * len(self._rows), join_all)

    def _total(self, works: list[Any], join: Callable[[list[Total]], Total]) -> Total:
        level = [delayed(_worked)(works[number], number, *rows) for number, rows in enumerate(self._rows)]
        while len(level) > 1:
            level = [delayed(_joined)(join, *level[at : at + _FAN_IN]) for at in range(0, len(level), _FAN_IN)]
        total: Total | None = level[0].compute()
        if total is None:
            raise InputError("The data has no rows.")
        return total

    def _beside(self, values: Any, name: str) -> list[Any]:
        """The values that go with each partition of X."""
        if values is None or (not is_dask_collection(values) and np.ndim(values) == 0):
            return [values] * len(self._blocks)
        mine, theirs = _known_lengths(self._X), _known_lengths(values)
        if is_dask_collection(values):
            blocks = _blocks(values)
            if len(blocks) == len(self._blocks) and mine == theirs:  # if unknown, each pair is checked in its task
                return blocks
            theirs = theirs or _lengths(blocks)
        else:
            values = values if isinstance(values, pd.Series) else np.asarray(values)
            blocks, theirs = [delayed(values, traverse=False)], [len(values)]
        mine = mine or _lengths(self._blocks)
        if sum(mine) != sum(theirs):
            raise InputError(f"X has {sum(mine):,} rows, but {name} has {sum(theirs):,}.")
        return _recut(blocks, theirs, mine)


class Piece(NamedTuple):
    """The sample of some partitions."""

    rows: Rows
    keys: Array
    size: int
    n_rows: int  # that it was drawn from

    @property
    def is_whole(self) -> bool:
        return len(self.keys) == self.n_rows

    @staticmethod
    def of(number: int, rows: Rows) -> "Piece":
        X, y, weights = rows
        n_rows, first = Table.of(X).shape[0], number << _PARTITION_BITS
        labels = read_labels(y, n_rows, weights)
        rows = X, labels.classes.take(labels.codes), None if weights is None else labels.weights
        n_bytes = X.nbytes if isinstance(X, np.ndarray) else np.sum(X.memory_usage(index=False, deep=True))
        return Piece(rows, row_keys(first, first + n_rows), sample_size(n_rows, int(n_bytes)), n_rows)._thinned()

    @staticmethod
    def joined(pieces: "list[Piece]") -> "Piece":
        rows, keys, sizes, lengths = zip(*pieces, strict=True)
        X, y, weights = (None if parts[0] is None else _stacked(*parts) for parts in zip(*rows, strict=True))
        return Piece((X, y, weights), np.concatenate(keys), min(sizes), sum(lengths))._thinned()

    def _thinned(self) -> "Piece":
        chosen = sampled_rows(self.keys, distinct(self.rows[1]).codes, self.size)
        X, y, weights = (None if values is None else _at(values, chosen) for values in self.rows)
        return self._replace(rows=(X, y, weights), keys=self.keys[chosen])


def scored(score: Callable[[Model, Any], Array], model: Model, X: Any, like: Array) -> Any:
    """A lazy array with a chunk for each partition of X."""
    if isinstance(X, dd.DataFrame):  # a missing column is refused now rather than in every task
        model.schema.accept(pd.DataFrame(np.zeros((1, len(X.columns))), columns=X.columns))
    blocks, shared = _blocks(X, optimize=True), delayed(partial(score, model), traverse=False)
    lengths: list[Any] = _known_lengths(X) or [np.nan] * len(blocks)
    chunks = [
        da.from_delayed(delayed(_scores)(shared, block, like), (length, *like.shape[1:]), meta=like)
        for block, length in zip(blocks, lengths, strict=True)
    ]
    return da.concatenate(chunks)


def _scores(score: Callable[[Any], Array], X: Any, like: Array) -> Array:
    return score(X) if X.shape[0] else like


def _worked(work: Callable[[Rows], Total], number: int, X: Any, y: Any, weights: Any) -> Total | None:
    try:
        return work((X, y, weights)) if X.shape[0] or len(y) else None
    except InputError as error:
        raise InputError(f"In partition {number}: {error}") from None


def _joined(join: Callable[[list[Total]], Total], *results: Total | None) -> Total | None:
    found = [result for result in results if result is not None]
    return join(found) if found else None


def _column(X: Any, name: str) -> Any:
    if not isinstance(X, dd.DataFrame):
        raise InputError(f"Only a DataFrame has a column {quoted(name)}. Give the values themselves.")
    if name not in X.columns:
        raise InputError(f"X has no column {quoted(name)}. {suggestion(name, map(str, X.columns))}")
    return X[name]


def _blocks(collection: Any, optimize: bool = False) -> list[Any]:
    """Whole rows, lazily. Optimised apart, X and y would be read twice and might be cut at different rows."""
    if isinstance(collection, da.Array):
        whole_rows = collection.rechunk(dict.fromkeys(range(1, collection.ndim), -1))
        return list(whole_rows.to_delayed(optimize_graph=optimize).ravel())
    if not isinstance(collection, dd.DataFrame | dd.Series):
        raise InputError(f"A Dask {type(collection).__name__} has no columns. Use a DataFrame, Series or Array.")
    return list(collection.to_delayed(optimize_graph=optimize))  # type: ignore[no-untyped-call]


def _known_lengths(collection: Any) -> list[int] | None:
    known = isinstance(collection, da.Array) and not np.isnan(collection.shape[0])
    return list(collection.chunks[0]) if known else None


def _lengths(blocks: list[Any]) -> list[int]:
    return list(compute(*(block.shape[0] for block in blocks)))


def _recut(blocks: list[Any], lengths: list[int], wanted: list[int]) -> list[Any]:
    """The same rows in blocks of the wanted lengths."""
    edges, cuts = [0, *accumulate(lengths)], [0, *accumulate(wanted)]

    def between(start: int, stop: int) -> Any:
        first = min(bisect_right(edges, start), len(blocks)) - 1
        numbers = range(first, max(bisect_left(edges, stop), first + 1))
        parts = (delayed(_at)(blocks[n], slice(max(start - edges[n], 0), stop - edges[n])) for n in numbers)
        return delayed(_stacked)(*parts)

    return list(map(between, cuts[:-1], cuts[1:]))


def _at(values: Any, rows: Array | slice) -> Any:
    return values[rows] if isinstance(values, np.ndarray) else values.iloc[rows]


def _stacked(*parts: Any) -> Any:
    # Dask's concat, unlike pandas', keeps a column categorical when its categories differ.
    return np.concatenate(parts) if isinstance(parts[0], np.ndarray) else concat(list(parts), ignore_index=True)
