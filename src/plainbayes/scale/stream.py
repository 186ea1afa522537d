"""What fitting needs of rows that are not in memory, and how to tell such input from an array or a frame."""

import os
from collections.abc import Callable, Mapping
from functools import cache
from types import ModuleType
from typing import Any, Protocol, TypeVar

import numpy as np

from plainbayes.errors import InputError, notes_summed, quoted
from plainbayes.model.core import Model
from plainbayes.records import Array

Rows = tuple[Any, Any, Any]  # X, y and the weights or None
Total = TypeVar("Total")


class Drawn(Protocol):
    @property
    def rows(self) -> Rows: ...

    @property
    def keys(self) -> Array: ...

    @property
    def is_whole(self) -> bool: ...


class Stream(Protocol):
    """Labelled rows in files or on a cluster."""

    def specimen(self) -> Any:
        """One row of zeros in the form of X, which is all the layout that a matrix model has."""

    def sample(self) -> Drawn:
        """A bounded random sample of all rows, with some of every class."""

    def fold(self, work: Callable[[Rows], Total], join: Callable[[Total, Total], Total]) -> Total:
        """The results of `work` on every batch that has rows, joined."""


def is_streamed(X: Any, y: Any = None) -> bool:
    """Whether X is a path, a list of paths, a LazyFrame, a `Source` or a Dask collection."""
    kind: type = type(X)
    if kind is list and X:
        # Strings are documents, unless y names a column.
        return isinstance(y, str | int) if isinstance(X[0], str) else hasattr(X[0], "__fspath__")
    return _is_streamed(kind)


@cache  # this is on the path of every one-row prediction
def _is_streamed(kind: type) -> bool:
    by_name = kind.__name__ in ("LazyFrame", "Source")  # neither is imported, as Polars may not be needed
    return by_name or issubclass(kind, str | os.PathLike) or _is_dask(kind)


def _is_dask(kind: type) -> bool:
    return kind.__module__.startswith("dask") and hasattr(kind, "__dask_graph__")


def stream_of(
    X: Any, y: Any, weights: Any, model: Model | None = None, kinds: Mapping[Any, str] | None = None
) -> Stream:
    """The rows, read as a fitted `model` reads them, or else as `kinds` says."""
    if _is_dask(type(X)):
        return _cluster().Partitions(X, y, weights)  # type: ignore[no-any-return]
    from plainbayes.scale.examples import Examples

    if not isinstance(y, str | int) or not isinstance(weights, str | int | None):
        raise InputError(
            "With a path or a LazyFrame, y and sample_weight are the names of its columns, as in "
            "fit('orders.csv', 'returned'). Documents go in a list."
        )
    return Examples.for_model(model, X, y, weights) if model else Examples.to_train(X, y, weights, kinds)


def predicted(score: Callable[[Model, Any], Array], model: Model, X: Any) -> Array:
    """What a scoring method of `Model` gives for every row: an array, which for Dask is lazy."""
    if not is_streamed(X):
        return score(model, X)
    like = model.classes[:0] if score is Model.predict else np.empty((0, len(model.classes)))
    if _is_dask(type(X)):
        return _cluster().scored(score, model, X, like)  # type: ignore[no-any-return]
    from plainbayes.scale.columns import features_of

    if isinstance(X, str) and X != "-" and not os.path.exists(X):  # noqa: PTH110 (Path raises for a long name)
        raise InputError(f"X is one string, {quoted(X)}, and there is no such file. Put documents in a list.")
    with notes_summed():
        return np.concatenate([like, *(score(model, batch) for batch in features_of(model, X))])


def _cluster() -> ModuleType:
    try:
        from plainbayes.scale import cluster
    except ImportError as error:
        raise ImportError(f"Dask collections need the dask extra: pip install 'plainbayes[dask]' ({error})") from error
    return cluster
