"""Choosing, for two classes, the probability from which to predict one of them."""

from dataclasses import replace
from numbers import Real
from typing import Any, NamedTuple, TypeVar

import numpy as np

from plainbayes.analysis.scoring.scores import Curve, Interval, Rule
from plainbayes.analysis.scoring.tally import Tally
from plainbayes.display import Grid, percent, shortened
from plainbayes.errors import InputError, listed, quoted
from plainbayes.model.core import Model
from plainbayes.records import Array

Fitted = TypeVar("Fitted")


class Goal(NamedTuple):
    """The precision or recall wanted for `label`, which by default is the rarer class."""

    precision: float | None = None
    recall: float | None = None
    label: Any = None

    @property
    def is_set(self) -> bool:
        return self.precision is not None or self.recall is not None

    def check(self, classes: Array) -> None:
        """Refuse, before any work, what no rows could meet."""
        if not self.is_set:
            if self.label is not None:
                raise InputError(f"Give a precision or a recall to reach for {quoted(self.label)}.")
            return
        if self.precision is not None and self.recall is not None:
            raise InputError("Ask for a precision or a recall, not both: one threshold sets one of them.")
        name, wanted = self._wanted
        if not isinstance(wanted, Real) or not 0 < float(wanted) <= 1:
            raise InputError(f"The {name} must be above 0 and at most 1, such as 0.95. Got {quoted(wanted)}.")
        if len(classes) != 2:
            raise InputError(f"A threshold needs two classes, but there are {len(classes):,}: {listed(classes)}.")
        if self.label is not None:
            self._place(classes)

    @property
    def _wanted(self) -> tuple[str, Any]:
        return ("recall", self.recall) if self.precision is None else ("precision", self.precision)

    def __str__(self) -> str:
        name, wanted = self._wanted
        return f"a {name} of {100 * wanted:g}%"

    def _place(self, classes: Array) -> int:
        for place, label in enumerate(classes.tolist()):
            if label == self.label or str(label) == self.label:
                return place
        raise InputError(f"The label {quoted(self.label)} is no class. Choose from {listed(classes)}.")

    def rule(self, tally: Tally) -> Rule:
        """The threshold that meets the goal on these rows and gives up the least of the other measure."""
        place = tally.rarer if self.label is None else self._place(tally.classes)
        label, kept = tally.classes.tolist()[place], tally.weighed_up()
        if kept is None:
            raise InputError("A threshold needs probabilities, and this model gives none.")
        curve = Curve.of(kept, place)
        if not curve.has_both:
            raise InputError(f"A threshold needs held-out rows of both classes: {listed(tally.classes)}.")
        precision, recall = curve.hits / (curve.hits + curve.false_alarms), curve.hits / curve.hits[-1]
        fixed, free = (recall, precision) if self.precision is None else (precision, recall)
        met = fixed >= self._wanted[1] - 1e-12
        if not met.any():
            raise InputError(
                f"No threshold gives {quoted(label)} {self} on the held-out rows. "
                f"The most that any gives is {percent(fixed.max())}; ask for less."
            )
        best = int(np.argmax(np.where(met, free + 1e-12 * fixed, -1)))
        # Halfway to the next row down, so that rounding cannot move a row across it.
        least, below = np.append(curve.probabilities, 0)[best : best + 2].tolist()
        middle = (least + below) / 2
        return label, middle if middle > below else least


class Threshold(NamedTuple):
    """Predict `label` when its probability is at least `probability`."""

    label: Any
    probability: float
    precision: float
    precision_interval: Interval
    recall: float
    recall_interval: Interval
    origin: str

    @property
    def rule(self) -> Rule:
        """As `Model.threshold` holds it."""
        return self.label, self.probability

    def apply(self, model: Fitted) -> Fitted:
        """Put the threshold in a fitted plainbayes model. `predict` then follows it, and `save` keeps it."""
        core = getattr(model, "model_", None)
        if not isinstance(core, Model):
            raise InputError("A threshold can only be saved in a plainbayes model that has been fitted.")
        if len(core.classes) != 2 or self.label not in core.classes.tolist():
            raise InputError(
                f"The threshold is for {quoted(self.label)} against one other class, but the model's classes are "
                f"{listed(core.classes)}."
            )
        model._model = replace(core, threshold=self.rule)  # type: ignore[attr-defined]
        return model

    def table(self) -> Grid:
        shown = f"{self.probability:.4g}" if self.probability < 0.999 else repr(self.probability)
        return Grid(
            f'Threshold: answer "{shortened(self.label)}" from a probability of {shown} ({self.origin})',
            [],
            [
                ["precision", percent(self.precision), f"95% interval {self.precision_interval}"],
                ["recall", percent(self.recall), f"95% interval {self.recall_interval}"],
            ],
        )


def with_threshold(model: Model, threshold: Threshold | None) -> Model:
    if not threshold:
        return model
    label, least = threshold.rule
    own = {str(known): known for known in model.classes.tolist()}  # numbers may have been scored as words
    return replace(model, threshold=(own.get(str(label), label), least))
