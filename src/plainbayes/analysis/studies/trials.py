"""Fitting copies of a model to parts of the rows, and asking them about the others."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

from plainbayes.analysis.scoring.tally import Tally, runs
from plainbayes.analysis.studies.dataset import Dataset
from plainbayes.analysis.studies.folds import Fold
from plainbayes.analysis.studies.models import ask, fit_copy
from plainbayes.errors import DataNote, InputError
from plainbayes.model.inputs.labels import places_in
from plainbayes.model.tables.kinds import DATE, NUMBER
from plainbayes.model.tables.table import Table
from plainbayes.records import Array


@contextmanager
def in_parts(model: Any, data: Dataset) -> Iterator[None]:
    """For work on some of the rows, whose notes and errors would speak of rows that the user never gave.

    A category or word that only one part has is no news, and an error must number its row among all the rows.
    """
    with warnings.catch_warnings(action="ignore", category=DataNote):
        try:
            yield
        except InputError:
            try:
                fit_copy(model, data)
            except InputError as error:
                raise error from None
            raise


def note_unreadable_cells(table: Table, kinds: dict[str, str]) -> None:
    """Once, for all the rows: `in_parts` has kept these notes back."""
    for name, kind in kinds.items():
        if kind in (NUMBER, DATE):
            table.column(name).numbers(kind == DATE)


def cross_validated(folds: list[Fold]) -> str:
    return f"held-out rows, by {len(folds)}-fold cross-validation"


class Trial(NamedTuple):
    """How one fold went."""

    fitted: Any
    right: Array  # for each held-out row
    fit_seconds: float
    predict_seconds: float


def run_folds(model: Any, data: Dataset, folds: list[Fold], tally: Tally) -> Iterator[Trial]:
    """Fit a copy for each fold, and add its answers for the held-out rows to the tally."""
    rights = []
    for fold in folds:
        training = data.take(fold.training)
        with in_parts(model, data):
            start = perf_counter()
            fitted = fit_copy(model, training)
            fit_seconds = perf_counter() - start
            right, predict_seconds = add_answers(fitted, data, fold.held_out, tally)
        rights.append(right)
        yield Trial(fitted, right, fit_seconds, predict_seconds)
    rows, groups = np.concatenate([fold.held_out for fold in folds]), np.concatenate([fold.groups for fold in folds])
    tally.repeats = repeats(data, rows, groups, np.concatenate(rights))


def repeats(data: Dataset, rows: Array, groups: Array, right: Array) -> float:
    """How many scored rows say as much as one independent row: those of a group are right or wrong together."""
    uses = np.bincount(rows)
    least = float(np.square(uses).sum() / uses.sum())
    if np.array_equal(rows, groups):
        return least
    weights = np.ones(len(rows)) if data.weights is None else data.weights[rows]
    luck = weights * (right - data.share(rows, right)) if 0 < right.mean() < 1 else weights
    return max(least, float(np.square(np.bincount(groups, luck)).sum() / (np.square(luck).sum() or np.inf)))


def add_answers(fitted: Any, data: Dataset, rows: Array, tally: Tally) -> tuple[Array, float]:
    """Tally the model's answers for these rows. Returns which were right, and the seconds that it took to give them."""
    right, seconds = np.empty(len(rows), bool), 0.0
    for run in runs(len(rows), len(tally.classes)):
        part = data.take(rows[run])
        start = perf_counter()
        answers = ask(fitted, part.X)
        seconds += perf_counter() - start
        tally.add(part.labels, answers, rows[run])
        right[run] = places_in(data.labels.classes, answers.classes).take(answers.predicted) == part.labels.codes
    return right, seconds
