"""The verdict on a model: its held-out scores, and in plain words what to beware of."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from plainbayes.analysis.scoring.giveaways import Giveaway, giveaways_for
from plainbayes.analysis.scoring.scores import Rule, Scores
from plainbayes.analysis.scoring.tally import Answers, Tally, runs
from plainbayes.analysis.scoring.threshold import Goal, Threshold
from plainbayes.display import Block, Caution, Grid, decimal, percent
from plainbayes.errors import listed, quoted
from plainbayes.model.core import Model
from plainbayes.model.inputs.labels import read_labels

if TYPE_CHECKING:
    from matplotlib.figure import Figure

NO_GOAL = Goal()
_FEW_ROWS, _FEW_IN_CLASS = 50, 5


class Suspect(NamedTuple):
    """A row whose label the model, not having seen it, found unlikely."""

    row: int  # its place among the rows given, from 0
    label: Any
    predicted: Any
    probability: float  # of its label


class Evaluation(Scores):
    """Held-out scores. Print it, call `to_dict`, or read the attributes that `to_dict` lists."""

    def __init__(
        self,
        tally: Tally,
        how: str,
        *,
        goal: Goal = NO_GOAL,
        rule: Rule | None = None,
        earlier: Mapping[str, Tally] = {},
        giveaways: Sequence[Giveaway] = (),
        fitted_elsewhere: bool = False,
        n_given: int | None = None,
    ) -> None:
        """`rule` is the model's own threshold, and `earlier` holds the training and validation parts of a split.

        `n_given` is the length of the user's X, if the scored rows are among its rows.
        """
        tally.require_rows()
        origin = "saved in the model"
        if goal.is_set:
            rule = goal.rule(earlier.get("validation", tally))
            origin = f"chosen for {goal} on {'the validation' if 'validation' in earlier else 'these'} rows"
        super().__init__(tally, rule)
        self.how, self.giveaways, self.n_given = how, list(giveaways), n_given
        self.training, self.validation = (
            Scores(earlier[part], rule) if part in earlier else None for part in ("training", "validation")
        )
        self.threshold = None
        if rule:
            c = self.per_class[tally.places[rule[0]]]
            self.threshold = Threshold(*rule, c.precision, c.precision_interval, c.recall, c.recall_interval, origin)
        # Rows whose classes number exactly as the training rows' did are, most often, the training rows.
        totals = tally.totals()[: len(tally.classes)]
        self.may_be_seen = fitted_elsewhere and np.allclose(totals, tally.class_count, rtol=1e-9, atol=0)
        self.warnings = [*self._doubts_of_rows(), *self._doubts_of_model()]

    @property
    def suspects(self) -> list[Suspect]:
        """Up to 1,000 rows that may be mislabelled, the likeliest first."""
        mistakes = zip(*(column.tolist() for column in self._tally.mistakes or ()), strict=True)
        suspects: dict[int, Suspect] = {}
        for row, own, other, probability in mistakes:
            suspects.setdefault(row, Suspect(row, self.classes[own], self.classes[other], probability))
        return list(suspects.values())

    def _doubts_of_rows(self) -> Iterator[str]:
        n_known = len(self._tally.classes)
        known, unknown = self.per_class[:n_known], [c for c in self.per_class[n_known:] if c.rows]
        total = sum(c.rows for c in self.per_class)
        if self.may_be_seen:
            yield (
                "Each class has exactly as many rows here as in training. If these are the training rows, the scores "
                "flatter the model: score it on rows that it has not seen."
            )
        if self.effective_rows < _FEW_ROWS:
            yield (
                f"There are too few rows ({self.effective_rows:.0f}) to score the model reliably: "
                f"its true accuracy could be anywhere from {self.accuracy_interval}."
            )
        elif rare := [c.label for c in known if 0 < c.rows * self.rows / total < _FEW_IN_CLASS]:
            yield f"There are too few rows of {listed(rare)} to tell how well the model finds them."
        if absent := [c.label for c in known if not c.rows]:
            yield f"No scored row is of the class {listed(absent)}, so the scores do not show whether it is found."
        if unknown:
            yield (
                f"{percent(sum(c.rows for c in unknown) / total)} of the rows have a label that the model never "
                f"learned, and count as mistakes: {listed(c.label for c in unknown)}."
            )

    def _doubts_of_model(self) -> Iterator[str]:
        answers = [c.label for c in self.per_class if c.predicted]
        if len(answers) == 1 and self.rows > 1:
            yield f"The model always gives one answer, {quoted(answers[0])}."
        if not self.beats_baseline and self.baseline_accuracy < 1:
            verdict = "no better" if self.accuracy <= self.baseline_accuracy else "not clearly better"
            doubt = (
                f"The model is {verdict} than the baseline: it is right for {percent(self.accuracy)} of rows, and "
                f"always answering {quoted(self.baseline_class)} is right for {percent(self.baseline_accuracy)}."
            )
            if self.threshold:
                doubt += " That is under its threshold, which was not set for accuracy."
            if self.auc >= 0.7 and self.sought_class is not None and self.effective_rows >= _FEW_ROWS:
                doubt += f" Its probabilities still help to rank the rows (AUC {decimal(self.auc, 2)})."
            yield doubt
        if self.giveaways:
            (column, accuracy), *others = self.giveaways
            also = f" So does {listed((other.column for other in others), 3)}." if others else ""
            yield (
                f"The column {quoted(column)} nearly gives away the target: alone it gets {percent(accuracy, 0)} of "
                f"rows right.{also} If it is not known before the outcome, leave it out."
            )

    @property
    def heading(self) -> str:
        return f"Scores on {self.rows:,} {self.how}"

    def split_table(self) -> Grid:
        parts = {"training (seen, so flattering)": self.training, "validation": self.validation, "test": self}
        rows = [
            [name, f"{s.rows:,}", percent(s.accuracy), s.accuracy_interval, percent(s.macro_f1), decimal(s.log_loss)]
            for name, s in parts.items()
            if s
        ]
        return Grid(
            "Each part of the split", ["part", "rows", "accuracy", "95% interval", "macro F1", "log loss"], rows
        )

    def blocks(self) -> list[Block]:
        blocks: list[Block] = [self.summary(self.heading)]
        if self.training:
            blocks.append(self.split_table())
        if self.threshold:
            blocks.append(self.threshold.table())
        return [*blocks, self.class_table(), self.confusion_table(), *map(Caution, self.warnings)]

    def facts(self) -> Mapping[str, Any]:
        extra = ("how", "warnings", "giveaways", "threshold", "training", "validation")
        return {**super().facts(), **{name: getattr(self, name) for name in extra}, "suspects": self.suspects[:20]}

    def plot_confusion(self) -> "Figure":
        """The confusion matrix, shaded by each actual class's share."""
        from plainbayes.analysis.reports.score_plots import confusion_chart

        return confusion_chart(self)

    def plot_calibration(self) -> "Figure":
        """Stated probabilities against how often they came true."""
        from plainbayes.analysis.reports.score_plots import calibration_chart

        return calibration_chart(self)

    def plot_roc(self) -> "Figure":
        """The share of a class that is found, against the false alarms, as the threshold falls."""
        from plainbayes.analysis.reports.score_plots import roc_chart

        return roc_chart(self)


def score_batches(
    model: Model,
    batches: Iterable[tuple[Any, Any, Any]],
    *,
    training: tuple[Any, Any, Any] | None = None,
    goal: Goal = NO_GOAL,
    how: str = "test rows",
) -> Evaluation:
    """Score a fitted model on any number of (X, y, weights), in bounded memory.

    `training` is a sample of the rows that it learned, to search for a column that gives the target away.
    """
    goal.check(model.classes)
    tally = Tally(model.classes, model.class_count)
    for X, y, weights in batches:
        for run in runs(len(y), len(model.classes)):
            answers = Answers.of(model, X[run])
            tally.add(read_labels(y[run], len(answers.predicted), None if weights is None else weights[run]), answers)
    giveaways = []
    if training is not None:
        X, y, weights = training
        giveaways = giveaways_for(model.schema, X, read_labels(y, len(y), weights))
    return Evaluation(tally, how, goal=goal, rule=model.threshold, giveaways=giveaways, fitted_elsewhere=True)
