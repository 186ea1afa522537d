"""Labelled rows from files or a LazyFrame, a batch at a time."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import polars as pl

from plainbayes.errors import InputError, note, notes_summed, quoted
from plainbayes.files.cells.columns import ColumnType
from plainbayes.files.source import Data, Source
from plainbayes.model.core import Model
from plainbayes.records import Floats
from plainbayes.scale.column_types import Types, training_types
from plainbayes.scale.columns import as_features, column_types, opened
from plainbayes.scale.sample import Batch, Sample, sample_of
from plainbayes.scale.spelling import categories_like, labels_like
from plainbayes.scale.stream import Total

Prepare = Callable[[pl.Series], pl.Series]


@dataclass
class Examples:
    """Can be read again and again. No batch is empty, and rows without a label are skipped with one note.

    `prepare` turns each batch's target column into its labels.
    """

    source: Source
    target: str
    weight: str | None
    prepare: Prepare | None
    model: Model | None  # whose columns and labels the batches are made to match
    dropped: Collection[str] = ()  # columns of the source that the user left out, and that are never shown
    unread: Collection[str] = ()  # those of them that the batches lack
    n_unlabelled: int | None = None  # known after a pass

    @classmethod
    def to_train(
        cls,
        data: Source | Data,
        target: str | int,
        weight: str | int | None = None,
        kinds: Mapping[Any, str] | None = None,
        prepare: Prepare | None = None,
        target_type: ColumnType = "label",
    ) -> Self:
        """Every other column is a feature, read as `kinds` says or else as the reader finds it."""
        source = opened(data)
        roles = _roles(source, target, weight, target_type)
        return cls._of(source, training_types(source, kinds, list(roles)), roles, prepare, None)

    @classmethod
    def for_model(
        cls,
        model: Model,
        data: Source | Data,
        target: str | int,
        weight: str | int | None = None,
        prepare: Prepare | None = None,
        target_type: ColumnType = "label",
    ) -> Self:
        """The model's own columns, read as its kinds."""
        source = opened(data, model)
        roles = _roles(source, target, weight, target_type)
        features = column_types(model, source, list(roles))
        if shared := features.keys() & roles.keys():
            raise InputError(f"The column {quoted(min(shared))} is a feature of the model, so no target or weight.")
        return cls._of(source, features, roles, prepare, model)

    @classmethod
    def _of(cls, source: Source, features: Types, roles: Types, prepare: Prepare | None, model: Model | None) -> Self:
        target, weight, *_ = *roles, None
        return cls(source.select(features | roles), str(target), weight, prepare, model)

    def __iter__(self) -> Iterator[Batch]:
        return self._labelled(iter(self.source))

    def specimen(self) -> Any:
        return pl.DataFrame({name: [0.0] for name in self.source.columns if name not in (self.target, self.weight)})

    def sample(self) -> Sample:
        return self.scan(sample_of)

    def fold(self, work: Callable[[Batch], Total], join: Callable[[Total, Total], Total]) -> Total:
        return self.fold_numbered(lambda batch, _: work(batch), join)

    def fold_numbered(self, work: Callable[[Batch, int], Total], join: Callable[[Total, Total], Total]) -> Total:
        """`work` is also told how many rows came before. It runs while the next batch is being read."""

        def step(total: Total | None, batch: Batch, first: int) -> Total:
            try:
                result = work(batch, first)
            except InputError as error:
                if not first or not re.search(r"\brow \d", str(error)):
                    raise
                raise InputError(f"{error} (Rows are counted after the first {first:,}.)") from None
            return result if total is None else join(total, result)

        def consume(batches: Iterator[Batch]) -> Total:
            with ThreadPoolExecutor(1) as thread:
                running: Future[Total] | None = None
                first = 0
                for batch in batches:
                    total = running.result() if running else None
                    running = thread.submit(copy_context().run, step, total, batch, first)
                    first += len(batch.y)
                assert running
                return running.result()

        return self.scan(consume)

    def scan(self, consume: Callable[[Iterator[Batch]], Total]) -> Total:
        """Like `Source.scan`: one pass, during which `consume` may be called again from the start."""

        def attempt(frames: Iterator[pl.DataFrame]) -> Total:
            with notes_summed():
                return consume(self._labelled(frames))

        return self.source.scan(attempt)

    def _labelled(self, frames: Iterator[pl.DataFrame]) -> Iterator[Batch]:
        n_rows = n_skipped = 0
        for frame in frames:
            batch = self._split(frame)
            skipped = batch.y.null_count()
            if batch.weights is not None:
                _require_weights(batch.weights, batch.y, str(self.weight), n_rows)
            n_rows, n_skipped = n_rows + frame.height, n_skipped + skipped
            if skipped < frame.height:
                yield batch.where(batch.y.is_not_null().to_numpy()) if skipped else batch
        if n_skipped == n_rows:
            what = "number" if frame.schema[self.target].is_float() else "label"
            raise InputError(f"No row has a {what} in {quoted(self.target)}." if n_rows else "The data has no rows.")
        if self.n_unlabelled is None:
            self.n_unlabelled = n_skipped
            note(f"Rows with no label in {quoted(self.target)}, skipped", n_skipped)

    def _split(self, frame: pl.DataFrame) -> Batch:
        columns = {column.name: column for column in frame.get_columns()}  # Polars takes some names for patterns
        y = columns.pop(self.target)
        weights = None if self.weight is None else columns.pop(self.weight).to_numpy()
        y = self.prepare(y) if self.prepare else y
        y = y.fill_nan(None) if y.dtype.is_float() else y
        X = pl.DataFrame({name: cells for name, cells in columns.items() if name not in self.unread})
        if self.model is None:
            return Batch(X, y, weights)
        return Batch(
            as_features(self.model, categories_like(self.model, X)), labels_like(self.model.classes, y), weights
        )


def _roles(source: Source, target: str | int, weight: str | int | None, target_type: ColumnType) -> Types:
    roles: Types = {source.column(target): target_type}
    if weight is not None:
        if (name := source.column(weight)) in roles:
            raise InputError(f"The column {quoted(name)} cannot be both the target and the weight.")
        roles[name] = "number"
    return roles


def _require_weights(weights: Floats, y: pl.Series, name: str, first_row: int) -> None:
    wrong = ~((weights >= 0) & (weights < np.inf)) & y.is_not_null().to_numpy()
    if wrong.any():
        row = int(wrong.argmax())
        found = "none" if np.isnan(weights[row]) else f"{weights[row]:g}"
        raise InputError(f"Weights must be 0 or more, but row {first_row + row + 1:,} has {found} in {quoted(name)}.")
