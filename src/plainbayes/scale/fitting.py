"""Fitting rows that need not fit in memory: one pass samples them for the layout, and one counts them."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from plainbayes.model.core import Model
from plainbayes.model.inputs.labels import read_labels, relabelled, united
from plainbayes.model.sampling import sampled_share
from plainbayes.model.tables.table import Table
from plainbayes.records import Array
from plainbayes.scale.stream import Drawn, Rows, Stream

if TYPE_CHECKING:  # the matrix models, which use the rest, would pay to import it
    from plainbayes.model.recipe import Recipe


def fit(recipe: "Recipe", stream: Stream, sample: Drawn | None = None, classes: Array | None = None) -> Model:
    sample = sample or stream.sample()
    if sample.is_whole:
        return recipe.fit(*sample.rows, classes)
    empty, calibrate = planned(recipe, sample.rows, sample.keys, classes)
    return calibrate(counted(empty, stream))


def planned(
    recipe: "Recipe", rows: Rows, keys: Array, declared: Array | None = None, found: Array | None = None
) -> tuple[Model, Callable[[Model], Model]]:
    """A layout for these rows, and a function that fits a counted model's weights to them.

    `found` are the classes of the input, if the rows may lack some.
    """
    X, y, weights = rows
    table = Table.of(X).take(slice(None))  # a sample, whose notes the counting will give
    labels = read_labels(y, table.shape[0], weights).with_weight()
    if found is not None:
        labels = relabelled(labels, united(labels.classes, found))
    recipe = recipe.grouped(table, labels, sampled_share(keys))
    table, labels = recipe.thinned(table, labels, keys)
    empty = recipe.plan(table, labels, declared)
    table = empty.schema.accept(table)
    return empty, lambda model: recipe.calibrate(model, table, labels)


def learn(model: Model, stream: Stream) -> Model:
    return model.merge(counted(model, stream))


def forget(model: Model, stream: Stream) -> Model:
    return model.without(counted(model, stream))


def counted(model: Model, stream: Stream) -> Model:
    """The model's layout with the statistics of these rows alone."""
    empty = replace(model.emptied(), weighed_on=0.0)  # whether a refit is due is for the whole model to say
    return stream.fold(partial(learn_rows, empty), Model.merge)


def learn_rows(model: Model, rows: Rows) -> Model:
    return model.learn(*model.accept(*rows)) if len(rows[1]) else model


def accuracy(model: Model, stream: Stream) -> float:
    right, total = stream.fold(partial(_right_and_total, model), lambda one, other: one + other)
    return float(right / total)


def _right_and_total(model: Model, rows: Rows) -> Array:
    X, y, weights = rows
    predictions = model.predict(X)
    labels = read_labels(y, len(predictions), weights)
    is_right = predictions == labels.classes.take(labels.codes)
    return np.array([labels.weight_of_each()[is_right].sum(), labels.totals.sum()])
