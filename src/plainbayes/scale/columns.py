"""Which columns of a file a fitted model reads."""

from collections.abc import Iterator, Sequence
from typing import Any

import polars as pl

from plainbayes.errors import InputError, listed
from plainbayes.files.cells.habits import Habits
from plainbayes.files.source import Data, Source
from plainbayes.model.core import Model
from plainbayes.model.tables.kinds import CATEGORY, NUMBER, TEXT
from plainbayes.model.tables.schema import TableSchema
from plainbayes.scale.column_types import Types, type_for


def opened(data: Source | Data, model: Model | None = None) -> Source:
    if isinstance(data, Source):
        return data
    if model is None:
        return Source(data)
    names = model.schema.names
    return Source(data, known_columns=[names] if names else (), habits=Habits.from_saved(model.about))


def column_types(model: Model, source: Source, without: Sequence[str] = ()) -> Types:
    """The columns that the model needs. One that was fitted without names takes all but `without`, in order."""
    schema = model.schema
    kinds = schema.kinds if isinstance(schema, TableSchema) else dict.fromkeys(schema.names or (), NUMBER)
    if _by_name(model):
        inferred = getattr(schema, "method", None) == "categorical"  # its categories may be numbers or dates
        return {name: None if inferred and kind == CATEGORY else type_for(kind, source) for name, kind in kinds.items()}
    names = [name for name in source.columns if name not in (*without, *source.identifiers)]
    if schema.names and set(schema.names) <= set(names):
        names = list(schema.names)
    if len(names) != schema.n_columns:
        raise InputError(
            f"The model was fitted on {schema.n_columns:,} columns without names, so it takes exactly as many, in "
            f"order. The data has {len(names):,}: {listed(names)}. On the command line, --drop leaves some out."
        )
    in_order = [kinds.get(name, TEXT) for name in schema.names] if schema.names else [NUMBER] * len(names)
    return {name: type_for(kind, source) for name, kind in zip(names, in_order, strict=True)}


def features_of(model: Model, data: Source | Data) -> Iterator[Any]:
    """Batches that the model can score."""
    source = opened(data, model)
    return (as_features(model, batch) for batch in source.select(scoring_types(model, source)) if batch.height)


def scoring_types(model: Model, source: Source) -> Types:
    """The model matches stray spellings to its own categories, which spares the reader a pass to find them."""
    return {name: "text" if kind == "category" else kind for name, kind in column_types(model, source).items()}


def as_features(model: Model, frame: pl.DataFrame) -> Any:
    """The columns of `column_types` in the form that the model was fitted on."""
    return frame if model.schema.names else frame.to_numpy()


def _by_name(model: Model) -> bool:
    schema = model.schema
    return schema.from_frame if isinstance(schema, TableSchema) else schema.names is not None
