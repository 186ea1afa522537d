"""What the five scikit-learn classes share: fitting one family to a matrix."""

from abc import ABCMeta, abstractmethod
from dataclasses import replace
from typing import Any, Generic, Self, TypeVar

import numpy as np

from plainbayes.errors import InputError
from plainbayes.estimators.base import Classifier, flat, learned, require_same_classes
from plainbayes.families.base import Family
from plainbayes.families.labels import require_weight
from plainbayes.families.prior import Prior
from plainbayes.model.core import Model
from plainbayes.model.inputs.labels import read_classes, read_labels
from plainbayes.model.matrix_model import MatrixSchema, WholeMatrix
from plainbayes.scale.fitting import counted
from plainbayes.scale.stream import Stream, is_streamed, stream_of

OwnFamily = TypeVar("OwnFamily", bound=Family)


class DropIn(Classifier, Generic[OwnFamily], metaclass=ABCMeta):
    @abstractmethod
    def _empty_family(self, n_features: int) -> OwnFamily:
        """The family under the current parameters, which this checks."""

    @abstractmethod
    def _prior(self) -> Prior:
        """The prior under the current parameters, which this checks."""

    @property
    def _family(self) -> OwnFamily:
        return self.model_.parts[0].family  # type: ignore[attr-defined,no-any-return]

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Count the rows, in place of anything learned before.

        Parameters
        ----------
        X : array, sparse matrix or frame of shape (n_samples, n_features)
        y : array of shape (n_samples,)
        sample_weight : array of shape (n_samples,), optional
            A row of weight 2 counts as two rows.
        """
        self._model = self._first_model(X, flat(y), None, sample_weight)
        return self

    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
        """Add the rows to those learned before. The first call lists all the `classes` there will be."""
        if self._model is None:
            if classes is None:
                raise InputError("classes must be passed on the first call to partial_fit.")
            self._model = self._first_model(X, flat(y), read_classes(classes), sample_weight)
            return self
        require_same_classes(self._model, classes)
        self._model = learned(self._retuned(self._model), X, flat(y), sample_weight)
        return self

    def _first_model(self, X: Any, y: Any, classes: Any, sample_weight: Any) -> Model:
        if is_streamed(X, y):
            return self._first_of_stream(stream_of(X, y, sample_weight), classes)
        schema, matrix = MatrixSchema.of(X, self._kind)
        labels = read_labels(y, matrix.shape[0], sample_weight)
        declared = classes is not None
        if not declared:
            classes = labels.with_weight().classes
        part = WholeMatrix(self._empty_family(schema.n_columns))
        empty = Model.empty(schema, classes, self._prior(), (part,), declared=declared, allowed=classes)
        return empty.learn(matrix, labels)

    def _first_of_stream(self, stream: Stream, classes: Any) -> Model:
        """One pass, which finds the classes as it counts. So the prior, which may list them, comes last."""
        schema, prior = MatrixSchema.of(stream.specimen(), self._kind)[0], self._prior()
        parts, declared = (WholeMatrix(self._empty_family(schema.n_columns)),), classes is not None
        empty = Model.empty(schema, classes if declared else np.zeros(0), Prior(), parts, allowed=classes)
        model = counted(empty, stream)
        if not declared:
            require_weight(model.class_count)
        return replace(model, prior=prior.for_classes(model.classes), declared=declared, allowed=model.classes)

    def _retuned(self, model: Model) -> Model:
        """The model under parameters that `set_params` may have changed since the last call."""
        family = self._family.tuned_like(self._empty_family(model.schema.n_columns))
        return replace(model, prior=self._prior().for_classes(model.classes), parts=(WholeMatrix(family),))
