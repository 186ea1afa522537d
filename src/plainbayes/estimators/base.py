"""What every classifier shares: predicting, changing its counts, and saving."""

import os
import warnings
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.exceptions import DataConversionWarning, NotFittedError

from plainbayes.errors import InputError, listed
from plainbayes.files.model_file import SavedModel, write_model
from plainbayes.model.core import Model
from plainbayes.model.inputs.labels import read_classes
from plainbayes.records import Array, Floats
from plainbayes.scale import fitting
from plainbayes.scale.stream import is_streamed, predicted, stream_of

if TYPE_CHECKING:
    from plainbayes.model.explaining import Explanation, ModelExplanation


def fitted(derive: Callable[[Any], Any]) -> property:
    """An attribute derived from the model's counts, once for each state of the model.

    Its arrays are read-only, because writing to them could not change a prediction.
    """

    def get(estimator: "Classifier") -> Any:
        known = estimator.model_.attributes
        if derive not in known:
            value = derive(estimator)
            known[derive] = list(map(_read_only, value)) if isinstance(value, list) else _read_only(value)
        return known[derive]

    return property(get, doc=derive.__doc__)


def _read_only(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        value = value.view()
        value.flags.writeable = False
    return value


class Classifier(ClassifierMixin, BaseEstimator):
    """All that is learned lives in one immutable model, which a call replaces only once it has succeeded."""

    _kind: ClassVar[str]  # names the class in a model file
    _model: Model | None = None

    @property
    def model_(self) -> Model:
        """The core model: counts, layout and weights."""
        if self._model is None:
            raise NotFittedError(f"This {type(self).__name__} instance is not fitted yet. Call 'fit' first.")
        return self._model

    def __sklearn_is_fitted__(self) -> bool:
        return self._model is not None

    @fitted
    def classes_(self) -> Array:
        """The sorted class labels, of shape (n_classes,)."""
        return self.model_.classes

    @fitted
    def class_count_(self) -> Floats:
        """The weight of the training rows in each class, of shape (n_classes,)."""
        return self.model_.class_count

    @fitted
    def n_features_in_(self) -> int:
        """The number of columns in the training data."""
        return self.model_.schema.n_columns

    @fitted
    def feature_names_in_(self) -> Array:
        """The training data's column names, if it had any."""
        schema = self.model_.schema
        if schema.names is None or not schema.named_by_strings:
            raise AttributeError("feature_names_in_ exists only after fitting on a frame with named columns.")
        return np.array(schema.names, object)

    def predict(self, X: Any) -> Array:
        """The most probable class of each row, of shape (n_samples,)."""
        return predicted(Model.predict, self.model_, X)

    def predict_proba(self, X: Any) -> Array:
        """The probability of each class, of shape (n_samples, n_classes), in the order of `classes_`."""
        return predicted(Model.probabilities, self.model_, X)

    def predict_log_proba(self, X: Any) -> Array:
        """The logarithm of `predict_proba`, exact where that rounds to 0."""
        return predicted(partial(Model.probabilities, as_log=True), self.model_, X)

    def predict_joint_log_proba(self, X: Any) -> Array:
        """log P(row, class): the scores before they are normalised, of shape (n_samples, n_classes)."""
        return predicted(Model.joint_log_probabilities, self.model_, X)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of the rows that are predicted rightly."""
        if is_streamed(X, y):
            return fitting.accuracy(self.model_, stream_of(X, y, sample_weight, self.model_))
        return super().score(X, y, sample_weight)  # type: ignore[no-any-return]

    def explain(
        self,
        X: Any = None,
        *,
        top: int | None = None,
        feature_names: Any = None,
        target: Any = None,
        against: Any = None,
    ) -> "Explanation | ModelExplanation":
        """What each column or word adds to the log-odds of each row of X; without X, what the model has learned.

        Parameters
        ----------
        top : int, optional
            Keep so many contributions for each row, and one for all the rest. Without X, so many words and
            values for each class (10 by default).
        feature_names : sequence of str, optional
            For a model of a matrix, such as a vectoriser's `get_feature_names_out()`.
        target, against : class labels, optional
            The log-odds are those of `target` against `against`: by default, the prediction against the runner-up.

        Examples
        --------
        >>> from plainbayes import MultinomialNB
        >>> model = MultinomialNB().fit([[3, 0], [0, 3]], ["spam", "ham"])
        >>> explanation = model.explain([[1, 0]], feature_names=["free", "lunch"])
        >>> explanation.contributions.select("reason", "contribution").rows()
        [('free = 1', 1.386...)]
        """
        from plainbayes.model.explaining import explain_model, explain_rows  # Polars, which predicting never needs

        if is_streamed(X) and not isinstance(X, str):  # a string is more likely a document, which has its own error
            raise InputError("explain takes rows in memory. Read or collect them first, or use predict --why.")
        if X is not None:
            return explain_rows(self.model_, X, top, feature_names, target, against)
        if target is not None or against is not None:
            raise InputError("target and against apply to rows. Give X too, or leave them out.")
        return explain_model(self.model_, 10 if top is None else top, feature_names)

    def forget(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Subtract rows that the model has learned, with the labels and weights they had."""
        model = self.model_
        if is_streamed(X, y):
            self._model = fitting.forget(model, stream_of(X, y, sample_weight, model))
        else:
            self._model = model.forget(*model.accept(X, flat(y), sample_weight))
        return self

    def merge(self, other: Self) -> Self:
        """Add the counts of another model. This one's parameters stay, and the other is not changed."""
        if not isinstance(other, Classifier) or other._kind != self._kind:
            raise InputError(f"A {self._kind} can only merge with another, not with a {type(other).__name__}.")
        self._model = self.model_.merge(other.model_)
        return self

    def empty_copy(self) -> Self:
        """A model with the same parameters, columns, classes and weights but no rows: the start of a shard."""
        copy: Self = clone(self)
        copy._model = self.model_.emptied()
        return copy

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model to a file that `plainbayes.load` reads. An existing file is replaced whole or not at all."""
        write_model(path, SavedModel(self._saved_parameters(), self.model_))

    def _saved_parameters(self) -> dict[str, Any]:
        return dict(self.get_params(deep=False))


def learned(model: Model, X: Any, y: Any, sample_weight: Any) -> Model:
    """The model with these rows added, wherever they are."""
    if is_streamed(X, y):
        return fitting.learn(model, stream_of(X, y, sample_weight, model))
    return model.learn(*model.accept(X, y, sample_weight))


def flat(y: Any) -> Any:
    """Warn, as scikit-learn does, of labels given as a table of one column."""
    if getattr(y, "shape", ())[1:] == (1,):
        message = "A column-vector y was passed when a 1d array was expected. Flatten it, for example with ravel()."
        warnings.warn(message, DataConversionWarning, stacklevel=3)
    return y


def require_same_classes(model: Model, classes: Any) -> None:
    known = model.classes if model.allowed is None else model.allowed
    if classes is not None and (given := read_classes(classes)).tolist() not in (
        known.tolist(),
        model.classes.tolist(),
    ):
        raise InputError(f"classes={listed(given)} is not the same as on last call to partial_fit: {listed(known)}.")
