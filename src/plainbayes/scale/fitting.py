"""Fitting rows that need not fit in memory: one pass samples them for the layout, and one counts them."""

from collections.abc import Callable
from typing import Any, Protocol

from plainbayes.model.core import Model
from plainbayes.model.inputs.labels import read_labels, relabelled, united
from plainbayes.model.recipe import Recipe
from plainbayes.model.tables.table import Table
from plainbayes.records import Array

Rows = tuple[Any, Any, Any]  # X, y and the weights or None


class Drawn(Protocol):
    @property
    def rows(self) -> Rows: ...

    @property
    def is_whole(self) -> bool: ...


class Stream(Protocol):
    """Labelled rows in files or on a cluster."""

    def specimen(self) -> Any:
        """One row of zeros in the form of X, which is all the layout that a matrix model has."""

    def sample(self) -> Drawn:
        """A bounded random sample of all rows, with some of every class."""

    def counted(self, model: Model) -> Model:
        """The model's layout with the statistics of these rows alone."""


def fit(recipe: Recipe, stream: Stream, sample: Drawn | None = None, classes: Array | None = None) -> Model:
    sample = sample or stream.sample()
    if sample.is_whole:
        return recipe.fit(*sample.rows, classes)
    empty, calibrate = planned(recipe, sample.rows, classes)
    return calibrate(stream.counted(empty))


def planned(
    recipe: Recipe, rows: Rows, declared: Array | None = None, found: Array | None = None
) -> tuple[Model, Callable[[Model], Model]]:
    """A layout for these rows, and a function that fits a counted model's weights to them.

    `found` are the classes of the input, if the rows may lack some.
    """
    X, y, weights = rows
    table = Table.of(X)
    labels = read_labels(y, table.shape[0], weights).with_weight()
    if found is not None:
        labels = relabelled(labels, united(labels.classes, found))
    empty = recipe.plan(table, labels, declared)
    table = empty.schema.accept(table)
    return empty, lambda model: recipe.calibrate(model, table, relabelled(labels, model.classes))


def learn(model: Model, stream: Stream) -> Model:
    return model.merge(stream.counted(model))


def forget(model: Model, stream: Stream) -> Model:
    return model.without(stream.counted(model))
