"""The metrics, from a tally.

They equal scikit-learn's, whose functions need every row in memory and take longer to import than a million rows
take to learn.
"""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from plainbayes.analysis.scoring.tally import MOST_TABULATED, N_BANDS, Kept, Tally, count_pairs
from plainbayes.display import Block, Grid, Result, amount, decimal, percent, shortened
from plainbayes.records import Array, Floats

Z_95 = 1.959963984540054
_MOST_LISTED = 50  # classes, in a printed table
_MOST_IN_MATRIX = 12

Rule = tuple[Any, float]  # as `Model.threshold`


class Interval(NamedTuple):
    low: float
    high: float

    def __str__(self) -> str:
        return f"{percent(self.low)} to {percent(self.high)}"


class ClassScores(NamedTuple):
    """Precision is NaN for a class that was never predicted, and recall for one with no rows."""

    label: Any
    rows: float
    predicted: float
    precision: float
    recall: float
    f1: float
    precision_interval: Interval
    recall_interval: Interval


class Band(NamedTuple):
    """The rows whose stated probability lies between `low` and `high`."""

    low: float
    high: float
    rows: float
    stated: float
    observed: float


class Curve(NamedTuple):
    """For one class: the weight of its own rows and of the others, from each distinct probability up."""

    probabilities: Floats  # descending
    hits: Floats
    false_alarms: Floats

    @classmethod
    def of(cls, kept: Kept, place: int) -> "Curve":
        order = np.argsort(-kept.probabilities[:, place])
        stated, weights, own = kept.probabilities[order, place], kept.weights[order], kept.actual[order] == place
        ends = np.flatnonzero(np.diff(stated, append=-1))
        return cls(stated[ends], (weights * own).cumsum()[ends], (weights * ~own).cumsum()[ends])

    @property
    def has_both(self) -> bool:
        return bool(len(self.hits) and self.hits[-1] and self.false_alarms[-1])

    def rates(self) -> tuple[Floats, Floats]:
        """The ROC curve: false and true positive rates."""
        return np.append(0, self.false_alarms / self.false_alarms[-1]), np.append(0, self.hits / self.hits[-1])

    def area(self) -> float:
        false, true = self.rates()
        return float(np.trapezoid(true, false))


def wilson(share: float, n_rows: float) -> Interval:
    """The 95% interval of a share, which stays sound near 0 and 1 and for few rows."""
    if not n_rows:
        return Interval(math.nan, math.nan)
    spread = Z_95**2 / n_rows
    reach = math.sqrt(spread * max(share * (1 - share), 0) + spread**2 / 4)
    return Interval(*(min(max((share + spread / 2 + side) / (1 + spread), 0), 1) for side in (-reach, reach)))


def is_clear_lead(lead: float, squares: float) -> bool:
    """McNemar's test, over the rows that just one of two models gets right: the lead, and their squared weights."""
    return bool(lead > Z_95 * math.sqrt(max(squares, 0)))


def _ratio(part: float, whole: float) -> float:
    return float(part / whole) if whole else math.nan


def _worth(sums: Floats) -> float:
    """The number of equal rows that are as informative as rows with these sums of weights and squares (Kish)."""
    return float(sums[0] ** 2 / sums[1]) if sums[1] else 0.0


class Scores(Result):
    """How well a model did on some rows. A score that those rows cannot give is NaN."""

    order: Sequence[Any] = ()  # the classes that tables and charts show first, such as bands from the lowest up

    def __init__(self, tally: Tally, rule: Rule | None = None) -> None:
        """With a `rule`, each row's class is decided anew by that threshold."""
        tally.require_rows()
        self.rows, self.classes = tally.n_rows, list(tally.places)
        self._tally, self._kept, pairs = tally, tally.weighed_up(), tally.pairs
        if rule and (kept := self._kept):
            place = tally.places[rule[0]]
            decided = np.where(kept.probabilities[:, place] >= rule[1], place, 1 - place)
            pairs = count_pairs({}, kept.actual, decided, kept.weights)
        self._pairs = pairs

        actual, predicted, correct = sums_by_class = np.zeros((3, len(self.classes), 2))
        for (row, column), sums in pairs.items():
            actual[row] += sums
            predicted[column] += sums
            correct[row] += sums * (row == column)
        sums_by_class[..., 1] *= tally.repeats
        self.per_class = list(map(_class_scores, self.classes, actual, predicted, correct[:, 0]))
        met = [(c.precision, c.recall, c.f1) for c in self.per_class if c.rows or c.predicted]
        self.macro_precision, self.macro_recall, self.macro_f1 = np.nan_to_num(met).mean(axis=0).tolist()

        total, right = actual.sum(axis=0), correct.sum(axis=0)
        self.effective_rows = _worth(total)
        self.accuracy = _ratio(right[0], total[0])
        self.accuracy_interval = wilson(self.accuracy, self.effective_rows)
        commonest = int(tally.class_count.argmax())
        self.baseline_class = self.classes[commonest]
        self.baseline_accuracy = _ratio(actual[commonest, 0], total[0])
        won, lost = right - correct[commonest], actual[commonest] - correct[commonest]
        self.beats_baseline = is_clear_lead(won[0] - lost[0], won[1] + lost[1])

        self.log_loss = _ratio(tally.loss, total[0]) if tally.has_probabilities else math.nan
        self.calibration = [
            Band(band / N_BANDS, (band + 1) / N_BANDS, weight, stated / weight, observed / weight)
            for band, (weight, stated, observed) in enumerate(tally.bands.T.tolist())
            if weight
        ]
        self.calibration_error = _ratio(np.abs(tally.bands[1] - tally.bands[2]).sum(), tally.bands[0].sum())

    @property
    def sought_class(self) -> Any:
        """Of two classes the rarer, which the calibration and the ROC curve are about. Otherwise None."""
        return self.classes[self._tally.rarer] if len(self._tally.classes) == 2 else None

    @cached_property
    def confusion(self) -> Array | None:
        """The weight of each (actual, predicted) pair, in the order of `classes`. None beyond 1,000 classes."""
        if len(self.classes) > MOST_TABULATED:
            return None
        matrix = np.zeros((len(self.classes),) * 2)
        for pair, (weight, _) in self._pairs.items():
            matrix[pair] = weight
        return matrix

    def curves(self) -> dict[Any, Curve]:
        """Each class against the rest, where the rows hold both. Two classes have one curve."""
        if self._kept is None:
            return {}
        places = range(len(self._tally.classes)) if self.sought_class is None else [self._tally.rarer]
        curves = {self.classes[place]: Curve.of(self._kept, place) for place in places}
        return {label: curve for label, curve in curves.items() if curve.has_both}

    @cached_property
    def auc(self) -> float:
        """The area under the ROC curve, averaged over the classes."""
        areas = [curve.area() for curve in self.curves().values()]
        return _ratio(sum(areas), len(areas))

    def commonest_mistakes(self, most: int = 10) -> list[tuple[Any, Any, float]]:
        """(actual, predicted, rows)"""
        wrong = [(pair, float(sums[0])) for pair, sums in self._pairs.items() if pair[0] != pair[1] and sums[0]]
        wrong.sort(key=lambda mistake: (-mistake[1], mistake[0]))
        return [(self.classes[row], self.classes[column], weight) for (row, column), weight in wrong[:most]]

    def in_order(self) -> list[int]:
        """The places of the classes, as they are shown."""
        ranks = {label: rank for rank, label in enumerate(self.order)}
        return sorted(range(len(self.classes)), key=lambda place: ranks.get(self.classes[place], len(self.order)))

    def class_table(self) -> Grid:
        shown, title = [self.per_class[place] for place in self.in_order()], "Each class"
        if len(shown) > _MOST_LISTED:
            title = f"The {_MOST_LISTED} commonest of {len(shown):,} classes"
            shown = sorted(shown, key=lambda scores: -scores.rows)[:_MOST_LISTED]
        rows = [[shortened(c.label), amount(c.rows), *map(percent, (c.precision, c.recall, c.f1))] for c in shown]
        rows.append(["average (macro)", "", *map(percent, (self.macro_precision, self.macro_recall, self.macro_f1))])
        return Grid(title, ["class", "rows", "precision", "recall", "F1"], rows)

    def confusion_table(self) -> Grid:
        if len(self.classes) > _MOST_IN_MATRIX or self.confusion is None:
            rows = [[shortened(a), shortened(p), amount(n)] for a, p, n in self.commonest_mistakes()]
            return Grid("The commonest mistakes", ["actual", "predicted", "rows"], rows)
        shown = self.in_order()
        names, matrix = [shortened(self.classes[place], 20) for place in shown], self.confusion[np.ix_(shown, shown)]
        rows = [[name, *map(amount, counts)] for name, counts in zip(names, matrix.tolist(), strict=True)]
        return Grid("Confusion matrix: actual class by row, predicted class by column", ["", *names], rows)

    def summary(self, title: str = "") -> Grid:
        baseline = f'always answering "{shortened(self.baseline_class)}"'
        rows = [
            ["accuracy", percent(self.accuracy), f"95% interval {self.accuracy_interval}"],
            ["baseline", percent(self.baseline_accuracy), baseline],
            ["log loss", decimal(self.log_loss), "lower is better"],
            ["AUC", decimal(self.auc), "0.5 is chance, 1 is perfect"],
            ["calibration error", percent(self.calibration_error), "mean gap between stated and true probability"],
        ]
        return Grid(title, [], [row for row in rows if row[1] != "-"])

    def blocks(self) -> list[Block]:
        return [self.summary(), self.class_table(), self.confusion_table()]

    def facts(self) -> Mapping[str, Any]:
        names = (
            "rows accuracy accuracy_interval baseline_accuracy baseline_class beats_baseline log_loss auc "
            "macro_precision macro_recall macro_f1 calibration_error classes per_class confusion calibration"
        )
        return {name: getattr(self, name) for name in names.split()}


def _class_scores(label: Any, actual: Floats, predicted: Floats, correct: float) -> ClassScores:
    precision, recall = _ratio(correct, predicted[0]), _ratio(correct, actual[0])
    f1 = _ratio(2 * correct, actual[0] + predicted[0])
    intervals = wilson(precision, _worth(predicted)), wilson(recall, _worth(actual))
    return ClassScores(label, float(actual[0]), float(predicted[0]), precision, recall, f1, *intervals)
