"""Our models against scikit-learn's other classifiers, on the same held-out folds."""

import math
import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from statistics import median
from typing import TYPE_CHECKING, Any

import numpy as np

from plainbayes.analysis.scoring.evaluation import Evaluation
from plainbayes.analysis.scoring.giveaways import Giveaway, find_giveaways
from plainbayes.analysis.scoring.scores import Scores, is_clear_lead
from plainbayes.analysis.scoring.tally import Tally
from plainbayes.analysis.studies.dataset import Dataset
from plainbayes.analysis.studies.folds import Fold, make_folds
from plainbayes.analysis.studies.grouping import find_groups
from plainbayes.analysis.studies.models import without_identifiers
from plainbayes.analysis.studies.pilots import FIRST_PILOT, expected_seconds, pilot_seconds, too_slow
from plainbayes.analysis.studies.trials import Trial, cross_validated, run_folds
from plainbayes.display import Block, Caution, Grid, Result, decimal, percent
from plainbayes.errors import InputError, quoted, suggestion
from plainbayes.libraries import is_sparse
from plainbayes.model.inputs.parameters import non_negative
from plainbayes.model.recipe import Recipe
from plainbayes.model.tables.kinds import choose_kinds
from plainbayes.model.tables.table import Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

OURS = {
    "auto": "automatic Naive Bayes",
    "textbook": "textbook Naive Bayes",
    "gaussian": "Gaussian Naive Bayes",
    "multinomial": "multinomial Naive Bayes",
    "bernoulli": "Bernoulli Naive Bayes",
}
TITLES = OURS | {
    "neighbours": "k-nearest neighbours",
    "logistic": "logistic regression",
    "tree": "decision tree",
    "forest": "random forest",
    "boosting": "gradient boosting",
    "svm": "RBF SVM",
}


class Entry(Evaluation):
    """One model's scores. The times are for one fold, preprocessing included."""

    def __init__(
        self, name: str, tally: Tally, data: Dataset, folds: list[Fold], trials: list[Trial], giveaways: list[Giveaway]
    ) -> None:
        super().__init__(tally, cross_validated(folds), giveaways=giveaways)
        self.name, self.title, self.ours = name, TITLES[name], name in OURS
        accuracies = [data.share(fold.held_out, trial.right) for fold, trial in zip(folds, trials, strict=True)]
        self.accuracy_spread = float(np.nanstd(accuracies))
        self.repeats = tally.repeats
        self.fit_seconds = median(trial.fit_seconds for trial in trials)
        self.predict_seconds = median(trial.predict_seconds for trial in trials)
        weights = 1.0 if data.weights is None else data.weights[np.concatenate([fold.held_out for fold in folds])]
        self.credit = weights * np.concatenate([trial.right for trial in trials])  # of each held-out row

    def facts(self) -> Mapping[str, Any]:
        own = ("title", "ours", "accuracy_spread", "fit_seconds", "predict_seconds")
        return {**{name: getattr(self, name) for name in own}, **Scores.facts(self)}


@dataclass(repr=False, eq=False)
class Details(Result):
    """Each model's scores for each class, and its confusion matrix."""

    models: dict[str, Entry]

    def blocks(self) -> list[Block]:
        tables = [(e.title, table) for e in self.models.values() for table in (e.class_table(), e.confusion_table())]
        return [table._replace(title=f"[{title}] {table.title}") for title, table in tables]

    def facts(self) -> Mapping[str, Any]:
        return self.models


@dataclass(repr=False, eq=False)
class Comparison(Result):
    models: dict[str, Entry]  # the most accurate first
    skipped: dict[str, str]  # each with the reason

    @property
    def best(self) -> Entry:
        return next(iter(self.models.values()))

    @property
    def verdict(self) -> str:
        best, ours = self.best, self.best.ours
        lead = f"{'Our' if ours else 'A rival,'} {best.title}{'' if ours else ','}"
        other = next((entry for entry in self.models.values() if entry.ours != ours), None)
        verdict = f"{lead} is the most accurate, at {percent(best.accuracy)}."
        if other:
            against = f"{'the best rival' if ours else 'the best of ours'}, {other.title}"
            scores = f"{percent(best.accuracy)} against {percent(other.accuracy)} for {against}"
            difference = best.credit - other.credit
            verdict = f"{lead} wins: {scores}."
            if percent(best.accuracy) == percent(other.accuracy):
                verdict = f"{lead} ties with {against}, at {percent(best.accuracy)}."
            elif not is_clear_lead(difference.sum(), best.repeats * np.square(difference).sum()):
                verdict += " A gap so small could be chance."
        surest = min(self.models.values(), key=lambda entry: np.nan_to_num(entry.log_loss, nan=np.inf))
        if not math.isnan(surest.log_loss):
            verdict += f" The best probabilities, by log loss, are those of {surest.title}."
        return verdict

    def details(self) -> Details:
        return Details(self.models)

    def blocks(self) -> list[Block]:
        header = ["model", "accuracy", "spread", "macro recall", "macro F1", "log loss", "fit", "predict"]
        rows = [
            [
                e.title,
                *map(percent, (e.accuracy, e.accuracy_spread, e.macro_recall, e.macro_f1)),
                decimal(e.log_loss),
                *(f"{1e3 * seconds:,.{int(seconds < 0.01)}f} ms" for seconds in (e.fit_seconds, e.predict_seconds)),
            ]
            for e in self.models.values()
        ]
        rows.append(["baseline: the commonest class", percent(self.best.baseline_accuracy), *[""] * 6])
        blocks: list[Block] = [
            Grid(f"Scores on {self.best.rows:,} {self.best.how}", header, rows),
            "The spread is the accuracy's standard deviation over the folds. Times are for one fold.",
            *(f"Not run: {TITLES[name]}. {reason}" for name, reason in self.skipped.items()),
        ]
        return [*blocks, self.verdict, *map(Caution, self.best.warnings)]

    def facts(self) -> Mapping[str, Any]:
        shared = {name: getattr(self.best, name) for name in ("rows", "how", "baseline_accuracy", "warnings")}
        return {"best": self.best.name, "verdict": self.verdict, **shared, **vars(self)}

    def plot(self) -> "Figure":
        """Each model's accuracy and its spread, beside the baseline."""
        from plainbayes.analysis.reports.score_plots import comparison_chart

        return comparison_chart(self)


def compare(
    X: Any,
    y: Any,
    sample_weight: Any = None,
    *,
    models: Iterable[str] | None = None,
    kinds: Mapping[Any, str] | None = None,
    cv: Any = 5,
    seed: int | None = 0,
    groups: Any = None,
    seconds: float = 60,
    progress: Callable[[float], object] | None = None,
) -> Comparison:
    """Cross-validate our models and scikit-learn's usual classifiers on the same folds.

    Parameters
    ----------
    X, kinds : as for `NaiveBayes`
    y, sample_weight, cv, seed, groups : as for `evaluate`
    models : list of str, optional
        Some of "auto", "textbook", "gaussian", "multinomial", "bernoulli", "neighbours", "logistic", "tree",
        "forest", "boosting" and "svm".
    seconds : float, default=60
        A rival is left out if a trial on fewer rows shows that its folds would take longer than this.
    progress : callable, optional
        Called with the share of the work that is done.

    Examples
    --------
    >>> import plainbayes as pb
    >>> from sklearn.datasets import load_wine
    >>> list(pb.compare(*load_wine(return_X_y=True), models=["gaussian", "tree"]).models)
    ['gaussian', 'tree']
    """
    names = list(dict.fromkeys([models] if isinstance(models, str) else models or TITLES))
    for name in names:
        if name not in TITLES:
            raise InputError(f"{quoted(name)} is no model to compare. {suggestion(str(name), TITLES)}")
    seconds = seconds if seconds == math.inf else non_negative(seconds, "seconds")
    if is_sparse(X):
        raise InputError("compare takes no sparse matrix. Give it the text or table itself, to prepare for each model.")
    data = Dataset.of(X, y, sample_weight)
    table = Table.of(data.X)
    recipe = without_identifiers(Recipe(kinds=kinds), data)
    used = choose_kinds(table, recipe.kinds)[0]
    folds = make_folds(data, cv, seed, find_groups(data, groups, recipe))
    if not OURS.keys() >= set(names):
        from plainbayes.analysis.studies.rivals import make_rivals, plain_frame  # and so scikit-learn

        codes, n_classes = data.labels.codes, len(data.labels.classes)
        sizes = np.array([np.bincount(codes[fold.training], minlength=n_classes) for fold in folds])
        rivals = make_rivals(list(used.values()), int(sizes.min()), int(sizes.sum(axis=1).min()))
        plain = data._replace(X=plain_frame(table, used))
    giveaways = find_giveaways(table, used, data.labels)

    entries, skipped = [], {}
    for done, name in enumerate(names):
        model, rows = (Recipe(name, recipe.kinds), data) if name in OURS else (rivals[name].pipeline, plain)
        tally, trials = Tally(data.labels.classes, data.labels.totals), []
        try:
            with warnings.catch_warnings(action="ignore"):  # the rivals' advice is on settings that are not the user's
                if name in OURS:
                    pilot_seconds(model, rows, folds[0], FIRST_PILOT)  # loads the kernels outside the timing
                elif (expected := expected_seconds(rivals[name], rows, folds, seconds)) > seconds:
                    raise InputError(too_slow(expected, seconds))
                for trial in run_folds(model, rows, folds, tally):
                    trials.append(trial._replace(fitted=None))
                    if progress:
                        progress((done + len(trials) / len(folds)) / len(names))
        except (ValueError, MemoryError) as error:
            skipped[name] = " ".join(str(error).split()) or "It needs more memory than there is."
            continue
        entries.append(Entry(name, tally, data, folds, trials, giveaways))
    if progress:
        progress(1.0)
    if not entries:
        raise InputError(f"No model could be compared. {TITLES[names[0]]}: {skipped[names[0]]}")
    entries.sort(key=lambda entry: (-round(entry.accuracy, 12), not entry.ours))
    return Comparison({entry.name: entry for entry in entries}, skipped)
