"""One face for a `Recipe`, a plainbayes estimator, and any other classifier or pipeline.

A recipe fits a bare `Model`. The commands use one, since importing scikit-learn takes longer than all else they do.
"""

from copy import copy
from dataclasses import replace
from typing import Any

import numpy as np

from plainbayes.analysis.scoring.tally import Answers
from plainbayes.analysis.studies.dataset import Dataset
from plainbayes.errors import InputError
from plainbayes.libraries import is_from
from plainbayes.model.core import Model
from plainbayes.model.inputs.distinct import distinct
from plainbayes.model.inputs.labels import places_in
from plainbayes.model.recipe import Recipe
from plainbayes.model.tables.kinds import IDENTIFIER, IGNORE
from plainbayes.model.tables.table import Table


def is_ours(model: Any) -> bool:
    return isinstance(model, Recipe) or is_from("plainbayes.estimators.base", "Classifier", model)


def _is_pipeline(model: Any) -> bool:
    return is_from("sklearn.pipeline", "Pipeline", model)


def without_identifiers(model: Any, data: Dataset) -> Any:
    """For fitting to parts of the rows, which may be too small to show row numbers or a column of groups."""
    if not is_ours(model) or not hasattr(model, "kinds"):
        return model
    table = Table.of(data.X)
    recipe = Recipe(model.method, model.kinds, model.bins).grouped(table, data.labels)
    used, left_out = recipe.columns_of(table)
    ignored = {name: IGNORE for name, why in left_out.items() if why == IDENTIFIER}
    kinds = {**(recipe.kinds or {}), **ignored} if used and ignored else recipe.kinds
    return replace(model, kinds=kinds) if isinstance(model, Recipe) else copy(model).set_params(kinds=kinds)


def fit_copy(model: Any, data: Dataset) -> Any:
    # Declaring the classes that these rows lack keeps priors that name them valid.
    classes = None if data.labels.totals.all() else data.labels.classes
    if isinstance(model, Recipe):
        return model.fit(data.X, data.y, data.weights, classes)

    from sklearn.base import clone
    from sklearn.utils.validation import has_fit_parameter

    fresh = clone(model)
    if is_ours(fresh) and classes is not None:
        return fresh.partial_fit(data.X, data.y, classes, data.weights)
    if data.weights is None:
        return fresh.fit(data.X, data.y)
    route, last = final_step(fresh)
    if not has_fit_parameter(last, "sample_weight"):
        raise InputError(f"{type(last).__name__} takes no weights.")
    return fresh.fit(data.X, data.y, **{f"{route}sample_weight": data.weights})


def ask(fitted: Any, X: Any) -> Answers:
    if core := core_of(fitted):
        return Answers.of(core, X)
    if _is_pipeline(fitted):  # so that X is transformed once
        return ask(final_step(fitted)[1], transformed(fitted, X))
    if not hasattr(fitted, "classes_"):
        raise InputError(f"{type(fitted).__name__} is no classifier: it has no classes_.")
    classes = np.asarray(fitted.classes_)
    codes, predicted = distinct(np.asarray(fitted.predict(X)))
    probabilities = fitted.predict_proba(X) if hasattr(fitted, "predict_proba") else None
    return Answers(classes, places_in(classes, predicted).take(codes), probabilities)


def final_step(model: Any) -> tuple[str, Any]:
    """The classifier at the end of any pipelines, after the prefix of its parameters."""
    route = ""
    while _is_pipeline(model):
        name, model = model.steps[-1]
        route += f"{name}__"
    return route, model


def transformed(model: Any, X: Any) -> Any:
    """X as it reaches the final step."""
    while _is_pipeline(model):
        for _, step in model.steps[:-1]:
            X = X if step in (None, "passthrough") else step.transform(X)
        model = model[-1]
    return X


def core_of(model: Any) -> Model | None:
    if isinstance(model, Model):
        return model
    return getattr(model, "_model", None) if is_ours(model) else None
