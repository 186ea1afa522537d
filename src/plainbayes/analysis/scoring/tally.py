"""What scoring needs of held-out rows, added up batch by batch in bounded memory."""

from collections.abc import Iterable
from typing import Any, NamedTuple, TypeVar

import numpy as np

from plainbayes.errors import InputError, listed
from plainbayes.families.labels import Labels
from plainbayes.model.core import Model
from plainbayes.model.inputs.distinct import distinct
from plainbayes.model.inputs.labels import MOST_CLASSES, places_in
from plainbayes.records import Array, Floats

MOST_TABULATED = 1_000  # classes, beyond which a table of every pair of them is too large
MOST_SUSPECTS = 1_000
N_BANDS = 10
_KEPT_CELLS = 2_000_000  # probabilities kept for the curves; more are sampled, class by class
_CELLS_AT_A_TIME = 8_000_000
_LEAST = np.finfo(np.float64).eps  # where scikit-learn's log loss clips a probability


def runs(n_rows: int, n_classes: int) -> list[slice]:
    """Runs of rows whose probabilities fit in memory however many classes there are. No rows make one empty run."""
    step = max(_CELLS_AT_A_TIME // n_classes, 1)
    return [slice(start, start + step) for start in range(0, max(n_rows, 1), step)]


class Answers(NamedTuple):
    """What a model said of some rows."""

    classes: Array
    predicted: Array  # places in `classes`
    probabilities: Floats | None

    @classmethod
    def of(cls, model: Model, X: Any) -> "Answers":
        probabilities = model.probabilities(X)
        return cls(model.classes, model.decide(probabilities), probabilities)


class Kept(NamedTuple):
    actual: Array
    weights: Floats
    probabilities: Floats
    lots: Floats  # a row stays while its lot is below its class's sampling rate


class Mistakes(NamedTuple):
    rows: Array
    actual: Array
    predicted: Array
    probabilities: Floats  # of the row's own label


Rows = TypeVar("Rows", Kept, Mistakes)
# From the places of (actual, predicted) to the sums of their rows' weights and squared weights.
Pairs = dict[tuple[int, int], Floats]


class Tally:
    """`classes` and `class_count` are those of the training rows. Other labels take the places after them."""

    def __init__(self, classes: Array, class_count: Floats) -> None:
        self.classes, self.class_count = classes, class_count
        self.places: dict[Any, int] = {label: place for place, label in enumerate(classes.tolist())}
        self.n_rows = 0
        self.repeats = 1.0  # rows scored for each independent one: a repeat adds nothing to what is known
        self.pairs: Pairs = {}
        self.has_probabilities = True
        self.loss = 0.0
        self.bands = np.zeros((3, N_BANDS))  # by stated probability: the weight, the stated sum and the true sum
        self.mistakes: Mistakes | None = None
        self._kept: list[Kept] = []
        self._seen = np.zeros(len(classes) + 1)
        self._random = np.random.default_rng(0)

    def add(self, labels: Labels, answers: Answers, rows: Array | None = None) -> None:
        """`rows` numbers them, if they do not simply follow the rows before."""
        places = [self.places.setdefault(label, len(self.places)) for label in labels.classes.tolist()]
        if len(self.places) > 2 * MOST_CLASSES:
            raise InputError(f"The rows to score have over {MOST_CLASSES:,} labels that the model lacks. Is it an ID?")
        actual = np.array(places).take(labels.codes)
        weights = labels.weight_of_each()
        rows = np.arange(self.n_rows, self.n_rows + len(actual)) if rows is None else rows
        self.n_rows += len(actual)
        columns = places_in(self.classes, answers.classes)
        count_pairs(self.pairs, actual, columns.take(answers.predicted), weights)
        if answers.probabilities is None:
            self.has_probabilities = False
            return
        probabilities = answers.probabilities.astype(np.float64, copy=False)
        if not np.array_equal(columns, np.arange(len(self.classes))):
            probabilities = np.zeros((len(actual), len(self.classes)))
            probabilities[:, columns] = answers.probabilities
        self._add_probabilities(rows, actual, weights, probabilities)

    def _add_probabilities(self, rows: Array, actual: Array, weights: Floats, probabilities: Floats) -> None:
        n_classes, each = len(self.classes), np.arange(len(actual))
        known = actual < n_classes
        own = probabilities[each, np.minimum(actual, n_classes - 1)] * known
        self.loss -= float((weights * np.log(own.clip(_LEAST, 1 - _LEAST))).sum())

        likeliest = probabilities.argmax(axis=1)
        judged = np.full(len(actual), self.rarer) if n_classes == 2 else likeliest
        stated = probabilities[each, judged]
        band = np.minimum((stated * N_BANDS).astype(np.intp), N_BANDS - 1)
        self.bands += [np.bincount(band, weights * value, N_BANDS) for value in (1, stated, judged == actual)]

        # The only row of a class is always missed when held out, which says nothing against its label.
        learned = np.append(probabilities.any(axis=0) | (self.class_count > 1), False)
        wrong = np.flatnonzero((likeliest != actual) & (weights > 0) & learned.take(actual, mode="clip"))
        if len(wrong) > MOST_SUSPECTS:
            wrong = np.sort(wrong[own[wrong].argpartition(MOST_SUSPECTS)[:MOST_SUSPECTS]])
        mistakes = Mistakes(rows[wrong], actual[wrong], likeliest[wrong], own[wrong])
        mistakes = _joined([self.mistakes, mistakes]) if self.mistakes else mistakes
        self.mistakes = _taken(mistakes, np.argsort(mistakes.probabilities, kind="stable")[:MOST_SUSPECTS])

        if n_classes <= MOST_TABULATED:
            self._seen += np.bincount(np.minimum(actual, n_classes), minlength=n_classes + 1)
            self._kept.append(self._thinned(Kept(actual, weights, probabilities, self._random.random(len(actual)))))
            if sum(len(kept.actual) for kept in self._kept[1:]) > len(self._kept[0].actual) / 2:
                self._kept = [_joined(map(self._thinned, self._kept))]

    def _thinned(self, kept: Kept) -> Kept:
        rates = max(_KEPT_CELLS // len(self.classes) ** 2, 20) / np.maximum(self._seen, 1)
        if rates.min() >= 1:
            return kept
        return _taken(kept, np.flatnonzero(kept.lots < rates.take(kept.actual, mode="clip")))

    @property
    def rarer(self) -> int:
        """Of two classes, the one that people look for."""
        return int(self.class_count[-1] <= self.class_count[0])

    def totals(self) -> Floats:
        """The weight of the rows with each label."""
        totals = np.zeros(len(self.places))
        for (actual, _), (weight, _) in self.pairs.items():
            totals[actual] += weight
        return totals

    def weighed_up(self) -> Kept | None:
        """The kept rows, each also standing for its class's rows that were not kept."""
        if not self._kept:
            return None
        kept = _joined(map(self._thinned, self._kept))
        is_whole, kept = len(kept.actual) == self.n_rows, _taken(kept, np.flatnonzero(kept.weights))
        if is_whole:
            return kept
        kept_totals = np.bincount(kept.actual, kept.weights)
        return kept._replace(weights=kept.weights * self.totals()[kept.actual] / kept_totals[kept.actual])

    def require_rows(self) -> None:
        totals = self.totals()
        if not totals.any():
            raise InputError("There is no row to score: each needs a label, and a weight above zero.")
        if not totals[: len(self.classes)].any():
            raise InputError(
                f"The rows to score are labelled {listed(list(self.places)[len(self.classes) :])}, but the model's "
                f"classes are {listed(self.classes)}. Give both the same labels."
            )


def count_pairs(pairs: Pairs, actual: Array, predicted: Array, weights: Floats) -> Pairs:
    codes, keys = distinct(actual.astype(np.int64) << 32 | predicted)
    sums = np.column_stack([np.bincount(codes, weights), np.bincount(codes, weights**2)])
    for key, amounts in zip(keys.tolist(), sums, strict=True):
        pair = divmod(key, 1 << 32)
        pairs[pair] = amounts + pairs.get(pair, 0)
    return pairs


def _joined(parts: Iterable[Rows]) -> Rows:
    first, *rest = parts
    return type(first)(*map(np.concatenate, zip(first, *rest, strict=True)))


def _taken(rows: Rows, chosen: Array) -> Rows:
    return type(rows)(*(column.take(chosen, axis=0) for column in rows))
