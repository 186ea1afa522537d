"""A model of all the rows, with a score from rows that it did not see."""

import warnings
from collections.abc import Sequence
from typing import NamedTuple

from plainbayes.analysis.scoring.evaluation import Evaluation, score_batches
from plainbayes.analysis.scoring.threshold import Goal, with_threshold
from plainbayes.analysis.studies.validation import evaluate
from plainbayes.errors import DataNote
from plainbayes.model.core import Model
from plainbayes.model.recipe import Recipe
from plainbayes.scale.examples import Examples
from plainbayes.scale.fitting import fit
from plainbayes.scale.holdout import fit_holding_out
from plainbayes.scale.sample import Sample


class Holdout(NamedTuple):
    """As in `evaluate`."""

    folds: int
    split: Sequence[float] | None
    seed: int
    goal: Goal


def fit_and_score(recipe: Recipe, examples: Examples, sample: Sample, holdout: Holdout) -> tuple[Model, Evaluation]:
    """The model holds the threshold, if one was asked for."""
    if sample.is_whole or holdout.split:
        model = fit(recipe, examples, sample)
        folds, split, seed, goal = holdout
        rows = sample.rows if sample.is_whole else sample.uniform
        with warnings.catch_warnings(action="ignore", category=DataNote):  # fitting has given the notes on these rows
            evaluation = evaluate(recipe, *rows, cv=folds, split=split, seed=seed, **goal._asdict())
        evaluation.how += "" if sample.is_whole else f" (a random sample of {len(rows.y):,} rows was split)"
    else:
        model, tested, held = fit_holding_out(recipe, examples, sample)
        how = "rows, held out at random"
        with warnings.catch_warnings(action="ignore", category=DataNote):
            evaluation = score_batches(tested, [held], training=sample.uniform, goal=holdout.goal, how=how)
    return with_threshold(model, evaluation.threshold), evaluation
