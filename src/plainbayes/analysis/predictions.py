"""A model's answers for a file, as a table that is made a batch at a time."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from plainbayes.analysis.scoring.tally import runs
from plainbayes.errors import InputError, quoted, suggestion
from plainbayes.files.source import Source
from plainbayes.model.core import Model
from plainbayes.model.tables.cells import loosely
from plainbayes.scale.columns import as_features, features_of, scoring_types

if TYPE_CHECKING:
    from plainbayes.model.explaining import Explanation

_PLAIN_NUMBER = r"^-?(?:0|[1-9][0-9]{0,14})(?:\.[0-9]{1,14})?$"


def class_place(model: Model, label: str) -> int:
    """The place of the class that the user means."""
    names = list(map(str, model.classes.tolist()))
    places = [place for place, name in enumerate(names) if loosely(name) == loosely(label)]
    if not places:
        raise InputError(f"The model has no class {quoted(label)}. {suggestion(label, names)}")
    return names.index(label) if label in names else places[0]


def probability_column(model: Model, place: int) -> str:
    return f"probability_{model.classes[place]}"


def predictions(
    model: Model, source: Source, keep: Sequence[str] = (), classes: Sequence[int] = (), n_reasons: int = 0
) -> Iterator[pl.DataFrame]:
    """The kept columns as they were written, the prediction and its probability, the probability of each class at
    the places in `classes`, and the reasons. Input with no rows gives one empty frame."""
    types = scoring_types(model, source)
    for batch in source.select(types, copies=keep):
        for run in runs(batch.height, len(model.classes)):
            columns = batch[run].get_columns()
            X = as_features(model, pl.DataFrame(columns[: len(types)]))
            answers = _answers(model, X, classes, n_reasons)
            names = _apart(keep, [answer.name for answer in answers])
            yield pl.DataFrame([*map(pl.Series.alias, columns[len(types) :], names), *answers])


def _answers(model: Model, X: Any, classes: Sequence[int], n_reasons: int) -> list[pl.Series]:
    reasons: Iterable[pl.Series] = ()
    if not len(X):
        probabilities = np.empty((0, len(model.classes)))
        reasons = [pl.Series(f"reason_{rank + 1}", dtype=pl.String) for rank in range(n_reasons)]
    elif n_reasons:
        from plainbayes.model.explaining import predict_with_reasons

        probabilities, reasons = predict_with_reasons(model, X, n_reasons)
    else:
        probabilities = model.probabilities(X)
    chosen = model.decide(probabilities)
    labels = pl.Series("prediction", model.classes.tolist())
    if labels.dtype == pl.String:  # so that counting and writing look at each class once, not at each row
        labels = labels.cast(pl.Enum(labels))
    return [
        labels.gather(chosen),
        pl.Series("probability", probabilities[np.arange(len(chosen)), chosen]),
        *(pl.Series(probability_column(model, place), probabilities[:, place]) for place in classes),
        *reasons,
    ]


def _apart(names: Sequence[str], taken: Sequence[str]) -> list[str]:
    """The names, each with a suffix if the output already has a column of that name."""
    used, apart = {*names, *taken}, []
    for name in names:
        if name in taken:
            while name in used:
                name += "_input"
            used.add(name)
        apart.append(name)
    return apart


def top_rows(batches: Iterable[pl.DataFrame], column: str, n_rows: int) -> pl.DataFrame:
    """The rows with the highest values in the column, the earlier first among equals, numbered from 1."""
    best, first = pl.DataFrame(), 1
    for batch in batches:
        numbered = batch.with_row_index(_apart(["row"], batch.columns)[0], first)
        best = pl.concat([best, numbered]) if best.width else numbered
        best = best[np.argsort(-best.get_column(column).to_numpy(), kind="stable")[:n_rows]]
        first += batch.height
    return best


def explain_row(model: Model, source: Source, number: int, **options: Any) -> "Explanation":
    """Rows are numbered from 1. `options` are those of `explain_rows`."""
    from plainbayes.model.explaining import Explanation, explain_rows

    n_rows = 0
    for X in features_of(model, source):
        place, n_rows = number - 1 - n_rows, n_rows + len(X)
        if number <= n_rows:
            found = explain_rows(model, X[place : place + 1], **options)
            return Explanation(*(frame.with_columns(row=number) for frame in (found.rows, found.contributions)))
    raise InputError(f"There is no row {number:,}: the data has {n_rows:,}.")


def with_numbers(batch: pl.DataFrame) -> pl.DataFrame:
    """For a spreadsheet: text columns that hold only plain numbers, as numbers. Codes such as 007 stay text."""

    def converted(cells: pl.Series) -> pl.Series:
        if cells.dtype != pl.String or not cells.str.contains(_PLAIN_NUMBER).all():
            return cells
        numbers = cells.cast(pl.Float64)
        return numbers if numbers.n_unique() == cells.n_unique() else cells  # 250.1 beside 250.10 is a code too

    return pl.DataFrame(list(map(converted, batch.get_columns())))
