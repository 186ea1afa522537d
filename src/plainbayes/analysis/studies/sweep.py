"""Accuracy against the smoothing strength."""

import warnings
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from plainbayes.analysis.studies.dataset import Dataset
from plainbayes.analysis.studies.folds import Fold, make_folds
from plainbayes.analysis.studies.grouping import find_groups
from plainbayes.analysis.studies.models import core_of, final_step, fit_copy, is_ours, transformed, without_identifiers
from plainbayes.analysis.studies.resmoothing import is_smoothed, predictions
from plainbayes.analysis.studies.trials import cross_validated, in_parts
from plainbayes.display import Block, Caution, Grid, Result, percent
from plainbayes.errors import DataNote, InputError
from plainbayes.model.core import Model
from plainbayes.model.inputs.labels import places_in
from plainbayes.model.inputs.parameters import numbers
from plainbayes.records import Floats

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_NO_ALPHA = (
    "There is no alpha to sweep: it smooths the counts of words and categories in plainbayes's multinomial, "
    "complement, Bernoulli, categorical and textbook models. The automatic model finds its own smoothing."
)


@dataclass(repr=False, eq=False)
class Sweep(Result):
    """Each accuracy is a mean over the folds, with one value for each of `alphas`."""

    alphas: Floats
    training_accuracy: Floats
    held_out_accuracy: Floats
    held_out_spread: Floats  # the standard deviation over the folds
    rows: int
    how: str

    @property
    def best_alpha(self) -> float:
        """The first of those with the highest held-out accuracy."""
        return float(self.alphas[self.held_out_accuracy.argmax()])

    @property
    def best_accuracy(self) -> float:
        return float(self.held_out_accuracy.max())

    def blocks(self) -> list[Block]:
        columns = zip(self.alphas, self.training_accuracy, self.held_out_accuracy, self.held_out_spread, strict=True)
        rows = [
            [f"{alpha:.3g}", *(percent(share, 2) for share in shares), "best" * (alpha == self.best_alpha)]
            for alpha, *shares in (map(float, row) for row in columns)
        ]
        blocks: list[Block] = [
            Grid(f"Accuracy on {self.rows:,} {self.how}", ["alpha", "training", "held out", "spread", ""], rows),
            f"The best alpha is {self.best_alpha:.3g}, with {percent(self.best_accuracy, 2)} of held-out rows right. "
            "As the best of several, that score is a little flattering.",
        ]
        best = self.alphas[self.held_out_accuracy == self.best_accuracy]
        if len(best) == 1 < len(self.alphas) and best[0] in (self.alphas.min(), self.alphas.max()):
            blocks.append(Caution("The best alpha is at the end of those tried, so a better one may lie beyond it."))
        return blocks

    def facts(self) -> Mapping[str, Any]:
        return {"best_alpha": self.best_alpha, "best_accuracy": self.best_accuracy, **vars(self)}

    def plot(self) -> "Figure":
        """Both accuracies against alpha, on a logarithmic axis."""
        from plainbayes.analysis.reports.score_plots import sweep_chart

        return sweep_chart(self)


def sweep_alpha(
    model: Any,
    X: Any,
    y: Any,
    sample_weight: Any = None,
    *,
    alphas: Any = None,
    cv: Any = 5,
    seed: int | None = None,
    groups: Any = None,
) -> Sweep:
    """Training and held-out accuracy for each smoothing strength: `GridSearchCV`'s scores, from one count.

    Parameters
    ----------
    model : a plainbayes model that has an alpha, or a pipeline that ends in one
        It is not changed.
    X, y, sample_weight, cv, groups : as for `evaluate`
    alphas : array of numbers above 0, optional
        By default, five in each factor of ten from 0.0001 to 100.
    seed : int, optional
        Shuffles the folds. Without it they follow the rows' order, as those of `GridSearchCV` do.

    Examples
    --------
    >>> import plainbayes as pb
    >>> counts, y = [[3, 0], [4, 1], [5, 1], [0, 3], [1, 4], [0, 5]], [0, 0, 0, 1, 1, 1]
    >>> pb.sweep_alpha(pb.MultinomialNB(), counts, y, alphas=[0.1, 1], cv=3).held_out_accuracy
    array([1., 1.])
    """
    alphas = np.logspace(-4, 2, 31) if alphas is None else numbers(alphas, "alphas")
    if not len(alphas) or alphas.min() <= 0:
        raise InputError("alphas must be one or more numbers above 0, such as [0.01, 0.1, 1].")
    last = final_step(model)[1]
    if not is_ours(last) or not hasattr(last, "alpha") or getattr(last, "method", None) == "auto":
        raise InputError(_NO_ALPHA)
    data = Dataset.of(X, y, sample_weight)
    model = without_identifiers(model, data)
    folds = make_folds(data, cv, seed, find_groups(data, groups, model))
    scores = np.empty((2, len(folds), len(alphas)))
    for number, (trained, features) in enumerate(_fold_models(model, data, folds)):
        if not any(map(is_smoothed, trained.parts)):
            raise InputError("There is no alpha to sweep: it smooths words and categories, and here all is Gaussian.")
        actual = places_in(trained.classes, data.labels.classes).take(data.labels.codes)[:, None]
        with warnings.catch_warnings(action="ignore", category=DataNote):  # of words that only one fold has
            right = np.hstack([predicted == actual for predicted in predictions(trained, features, alphas)])
        scores[:, number] = [data.share(rows, right[rows]) for rows in folds[number][:2]]
    training, held_out = np.nanmean(scores, axis=1)
    return Sweep(alphas, training, held_out, np.nanstd(scores[1], axis=0), data.n_rows, cross_validated(folds))


def _fold_models(model: Any, data: Dataset, folds: list[Fold]) -> Iterator[tuple[Model, Any]]:
    """Each fold's model, with all the rows as it takes them."""
    whole = core_of(fit_copy(model, data)) if is_ours(model) else None
    for fold in folds:
        yield (whole and _subtracted(whole, data, fold)) or _refitted(model, data, fold)


def _subtracted(whole: Model, data: Dataset, fold: Fold) -> tuple[Model, Any] | None:
    uses = np.bincount(fold.training, minlength=data.n_rows)
    if uses.max() == 1 and not uses.all():
        others = data.take(np.flatnonzero(uses == 0))
        # Subtracting an outlier can destroy a variance, which `forget` refuses.
        with suppress(InputError), warnings.catch_warnings(action="ignore", category=DataNote):
            return whole.forget(whole.schema.accept(others.X), others.labels), data.X
    return None


def _refitted(model: Any, data: Dataset, fold: Fold) -> tuple[Model, Any]:
    with in_parts(model, data):
        fitted = fit_copy(model, data.take(fold.training))
        core, features = core_of(final_step(fitted)[1]), transformed(fitted, data.X)
        assert core
        core.probabilities(features)  # refuses unsound cells, which counting has not met in the held-out rows
    return core, features
