"""The model: class counts, a prior, and parts whose statistics add."""

from dataclasses import field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from plainbayes.arrays import sum_of, take
from plainbayes.errors import InputError, listed, note
from plainbayes.families.labels import Labels
from plainbayes.families.matrices import Matrix
from plainbayes.families.prior import Prior
from plainbayes.families.remaining import NEVER_LEARNED, Remaining
from plainbayes.model.inputs.labels import MOST_CLASSES, places_in, read_labels, relabelled, united
from plainbayes.model.parts import OTHER_LAYOUT, Part, Schema
from plainbayes.model.scoring import Scorer
from plainbayes.records import Array, Floats, Record, require, require_array, same

_OUTGROWN = 10


class Model(Record, tag="model"):
    """score(class) = log prior(class) + offset(class) + the terms of every part.

    Every method that changes the model returns a new one.
    """

    schema: Schema
    classes: Array  # sorted
    class_count: Floats
    prior: Prior
    parts: tuple[Part, ...]
    offsets: Floats | None = None  # fitted with the automatic model's weights
    weighed_on: float = 0.0  # the rows that the model held when its weights were fitted, if it has any
    declared: bool = False  # the user listed the classes, so they stay when emptied
    allowed: Array | None = None  # the labels that `learn` accepts; None takes any
    threshold: tuple[Any, float] | None = None  # of two classes, predict this one from this probability up
    peak: Floats | None = None  # the most that each class weighed before rows were forgotten
    about: dict[str, Any] = field(default_factory=dict)  # what is known of the training file

    @classmethod
    def empty(cls, schema: Schema, classes: Array, prior: Prior, parts: tuple[Part, ...], **rest: Any) -> Self:
        """A model with no rows, from parts with no classes."""
        parts = tuple(part.with_classes(np.full(len(classes), -1)) for part in parts)
        return cls(schema, classes, np.zeros(len(classes)), prior.for_classes(classes), parts, **rest)

    def accept(self, X: Any, y: Any, sample_weight: Any = None) -> tuple[Any, Labels]:
        """Training rows, checked, as `counted`, `learn` and `forget` take them."""
        data = self.schema.accept(X)
        return data, read_labels(y, data.shape[0], sample_weight)

    def counted(self, data: Any, labels: Labels) -> Self:
        """The same layout and weights, with the statistics of these rows alone."""
        model = self.with_classes(united(self.classes, labels.classes))
        labels = relabelled(labels, model.classes)
        parts = tuple([part.counted(data, labels) for part in model.parts])
        return replace(model, class_count=labels.totals, parts=parts, peak=None)

    def learn(self, data: Any, labels: Labels) -> Self:
        if self.allowed is not None and (unknown := labels.classes[places_in(self.allowed, labels.classes) < 0]).size:
            raise InputError(
                f"The target label(s) {listed(unknown)} in y do not exist in the initial classes "
                f"{listed(self.allowed)}."
            )
        batch = self.counted(data, labels)
        return self.with_classes(batch.classes)._plus(batch) if self.class_count.any() else batch

    def forget(self, data: Any, labels: Labels) -> Self:
        self._require_learned(labels.classes)
        return self.without(self.counted(data, labels))

    def _require_learned(self, classes: Array) -> None:
        if (unknown := classes[places_in(self.classes, classes) < 0]).size:
            raise InputError(f"{NEVER_LEARNED} It has no class {listed(unknown)}.")

    def without(self, batch: "Model") -> Self:
        """Less the statistics of `batch`, which were counted under this model's layout."""
        self._require_learned(batch.classes)
        remaining = Remaining.of(self.class_count, batch.class_count, self.peak)
        parts = tuple(mine.minus(theirs, remaining) for mine, theirs in zip(self.parts, batch.parts, strict=True))
        kept = remaining.count > 0
        left = replace(self, class_count=remaining.count, parts=parts, peak=remaining.peak * kept)
        if self.declared or self.prior.given is not None or self.threshold or not kept.any():
            return left
        return left.with_classes(self.classes[kept | (self.class_count == 0)])

    def merge(self, other: "Model") -> Self:
        self.schema.require_same(other.schema)
        classes = united(self.classes, other.classes)
        mine, theirs = self.with_classes(classes), other.with_classes(classes)
        if list(map(type, self.parts)) != list(map(type, other.parts)) or not same(mine.offsets, theirs.offsets):
            raise InputError(OTHER_LAYOUT)
        allowed = None if self.allowed is None else united(self.allowed, classes)
        return replace(mine._plus(theirs), allowed=allowed)

    def _plus(self, other: "Model") -> Self:
        parts = tuple([mine.plus(theirs) for mine, theirs in zip(self.parts, other.parts, strict=True)])
        class_count = self.class_count + other.class_count
        if self.class_count.sum() <= _OUTGROWN * self.weighed_on < class_count.sum() and self.weighed_on:
            note(f"The model has over {_OUTGROWN} times the rows that chose its bins and weights. A refit is due")
        return replace(self, class_count=class_count, parts=parts, peak=sum_of(self.peak, other.peak))

    def emptied(self) -> Self:
        parts = tuple(part.emptied() for part in self.parts)
        return replace(self, class_count=np.zeros(len(self.classes)), parts=parts, peak=None)

    def with_classes(self, classes: Array) -> Self:
        """These classes, which add to the model's or are some of them. New ones are empty."""
        if len(classes) == len(self.classes):
            return self
        if self.prior.given is not None or self.threshold:
            fixed = "threshold is" if self.threshold else "priors are"
            new = classes[places_in(self.classes, classes) < 0]
            raise InputError(f"The model's {fixed} for {listed(self.classes)}, so it cannot add {listed(new)}.")
        places = places_in(self.classes, classes)
        return replace(
            self,
            classes=classes,
            class_count=take(self.class_count, places, axis=0),
            parts=tuple(part.with_classes(places) for part in self.parts),
            offsets=None if self.offsets is None else take(self.offsets, places, axis=0),
            peak=None if self.peak is None else take(self.peak, places, axis=0),
        )

    @cached_property
    def attributes(self) -> dict[Any, Any]:
        """Where an estimator keeps what it derives from this model, as it may not change itself to predict."""
        return {}

    @cached_property
    def scorer(self) -> Scorer:
        return self._scorer(joint=False)

    @cached_property
    def _joint_scorer(self) -> Scorer:
        return self._scorer(joint=True)

    def _scorer(self, joint: bool) -> Scorer:
        if not self.class_count.any():
            raise InputError("The model holds no rows, so it cannot predict. Give it some with partial_fit or merge.")
        base = self.prior.term(self.class_count)
        terms = [part.terms(self.class_count, joint) for part in self.parts]
        return Scorer(base if self.offsets is None else base + self.offsets, terms, joint)

    def read(self, X: Any) -> tuple[list[Matrix], int]:
        """Each part's features of X, and the number of rows."""
        data = self.schema.accept(X)
        return [part.read(data) for part in self.parts], data.shape[0]

    def predict(self, X: Any) -> Array:
        if self.threshold:
            return self.classes.take(self.decide(self.probabilities(X)))
        return self.scorer.best(*self.read(X), self.classes)

    def decide(self, probabilities: Floats) -> Array:
        """The place of the predicted class for each row of probabilities."""
        if not self.threshold:
            best: Array = probabilities.argmax(axis=1)
            return best
        label, least = self.threshold
        place = self.classes.tolist().index(label)
        places: Array = np.where(probabilities[:, place] >= least, place, 1 - place)
        return places

    def probabilities(self, X: Any, as_log: bool = False) -> Floats:
        return self.scorer.probabilities(*self.read(X), as_log)

    def joint_log_probabilities(self, X: Any) -> Floats:
        return self._joint_scorer.totals(*self.read(X))

    def check(self) -> None:
        require(isinstance(self.schema, Schema) and isinstance(self.prior, Prior), "model")
        require(isinstance(self.classes, np.ndarray) and self.classes.ndim == 1, "classes")
        require(0 < len(self.classes) <= MOST_CLASSES and (self.classes[:-1] < self.classes[1:]).all(), "classes")
        for values in self.class_count, self.offsets, self.peak, self.prior.given:
            if values is not None:
                require_array(values, np.float64, self.classes.shape, "class counts")
        require(self.class_count.min() >= 0 and isinstance(self.about, dict), "class counts")
        require(self.allowed is None or self.allowed.ndim == 1, "classes")
        if self.threshold:
            label, least = self.threshold
            require(len(self.classes) == 2 and label in self.classes.tolist() and 0 <= least <= 1, "threshold")
        for part in self.parts:
            require(isinstance(part, Part) and part.n_classes == len(self.classes), "number of classes")
            self.schema.check_part(part)
