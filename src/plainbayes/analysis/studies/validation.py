"""Scoring any classifier on rows that played no part in fitting it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from plainbayes.analysis.scoring.evaluation import Evaluation
from plainbayes.analysis.scoring.giveaways import giveaways_for
from plainbayes.analysis.scoring.tally import Tally
from plainbayes.analysis.scoring.threshold import Goal
from plainbayes.analysis.studies.dataset import Dataset
from plainbayes.analysis.studies.folds import make_folds, make_split
from plainbayes.analysis.studies.grouping import find_groups
from plainbayes.analysis.studies.models import core_of, fit_copy, is_ours, without_identifiers
from plainbayes.analysis.studies.trials import (
    add_answers,
    cross_validated,
    in_parts,
    note_unreadable_cells,
    repeats,
    run_folds,
)
from plainbayes.errors import InputError, note
from plainbayes.model.inputs.labels import places_in
from plainbayes.model.tables.schema import TableSchema
from plainbayes.records import Array


def evaluate(
    model: Any,
    X: Any,
    y: Any,
    sample_weight: Any = None,
    *,
    cv: Any = 5,
    split: Sequence[float] | None = None,
    test: tuple[Any, ...] | None = None,
    refit: bool = True,
    seed: int | None = 0,
    groups: Any = None,
    precision: float | None = None,
    recall: float | None = None,
    label: Any = None,
) -> Evaluation:
    """Score a classifier on held-out rows: by default, by cross-validating fresh copies. `model` is not changed.

    Parameters
    ----------
    model : a plainbayes or scikit-learn classifier, or a pipeline that ends in one
    X, y, sample_weight : as the model's `fit` takes them
        Weights count in the fitting and in the scores.
    cv : int or scikit-learn splitter, default=5
        The number of folds. Each has the classes in proportion, and copies of a row or document stay in one.
    split : (training, test) or (training, validation, test) shares, optional
        Fit one copy in place of the folds, and score every part.
    test : (X, y) or (X, y, sample_weight), optional
        Fit one copy on all the rows, and score it on these.
    refit : bool, default=True
        False scores the model as it was fitted, on X and y, which must be new to it.
    seed : int or None, default=0
        Shuffles the folds or the split. None keeps the rows in order.
    groups : array of shape (n_samples,), optional
        Rows of one group, such as one patient's, are never parted.
    precision, recall : float, optional
        For two classes, choose a threshold that reaches one of these. `result.threshold.apply(model)` saves it.
    label : optional
        The class that the precision or recall is for. By default, the rarer one.

    Examples
    --------
    >>> import plainbayes as pb
    >>> from sklearn.datasets import load_wine
    >>> result = pb.evaluate(pb.GaussianNB(), *load_wine(return_X_y=True))
    >>> result.accuracy > 0.95, round(result.baseline_accuracy, 2)
    (True, 0.4)
    """
    if isinstance(model, type) or not (is_ours(model) or (hasattr(model, "fit") and hasattr(model, "predict"))):
        raise InputError("The first argument must be a classifier, such as plainbayes.NaiveBayes().")
    if (split is not None) + (test is not None) + (not refit) > 1:
        raise InputError("Choose one of split, test and refit=False: each says where the held-out rows come from.")
    data, goal, core = Dataset.of(X, y, sample_weight), Goal(precision, recall, label), core_of(model)
    rule = core.threshold if core else None
    if not refit:
        from sklearn.utils.validation import check_is_fitted

        check_is_fitted(model)
        # Another library's model does not say which class was commonest in training, so these rows stand in.
        places = places_in(data.labels.classes, classes := np.asarray(model.classes_))
        tally = Tally(classes, core.class_count if core else np.append(data.labels.totals, 0)[places])
        goal.check(classes)
        add_answers(model, data, np.arange(data.n_rows), tally)
        return Evaluation(tally, "test rows", goal=goal, rule=rule, fitted_elsewhere=bool(core), n_given=data.n_rows)

    if core and not np.isclose(core.class_count.sum(), data.labels.totals.sum()):
        note("Fresh copies of the model were fitted to these rows. To score it as it is, pass refit=False")
    if core and core.classes.tolist() != data.labels.classes.tolist():
        rule = None
    goal.check(data.labels.classes)
    model, earlier = without_identifiers(model, data), {}
    if test is not None:
        if not isinstance(test, tuple | list) or len(test) not in (2, 3):
            raise InputError("test must be the pair (X_test, y_test), or those and the rows' weights.")
        held_out, fitted, how = Dataset.of(*test), fit_copy(model, data), "test rows"
        tally = _tallied(fitted, data, held_out, np.arange(held_out.n_rows))
    elif split is not None:
        groups = find_groups(data, groups, model)
        parts = make_split(data, split, seed, groups)
        training = data.take(parts[0])
        with in_parts(model, data):
            fitted, how = fit_copy(model, training), "test rows, set aside beforehand"
            *tallies, tally = [_tallied(fitted, training, data, rows, groups) for rows in parts]
        earlier = dict(zip(("training", "validation"), tallies, strict=False))
    else:
        folds = make_folds(data, cv, seed, find_groups(data, groups, model))
        tally, how = Tally(data.labels.classes, data.labels.totals), cross_validated(folds)
        for trial in run_folds(model, data, folds, tally):
            fitted = trial.fitted
    core = core_of(fitted)
    if test is None and core and isinstance(core.schema, TableSchema):
        note_unreadable_cells(core.schema.accept(data.X), core.schema.kinds)
    giveaways = giveaways_for(core.schema if core else None, data.X, data.labels)
    n_given = data.n_rows if test is None else None
    return Evaluation(tally, how, goal=goal, rule=rule, earlier=earlier, giveaways=giveaways, n_given=n_given)


def _tallied(fitted: Any, training: Dataset, scored: Dataset, rows: Array, groups: Array | None = None) -> Tally:
    tally = Tally(training.labels.classes, training.labels.totals)
    right, _ = add_answers(fitted, scored, rows, tally)
    tally.repeats = 1.0 if groups is None else repeats(scored, rows, groups[rows], right)
    return tally
