"""GaussianNB."""

from typing import Any

import numpy as np

from plainbayes.estimators.base import fitted
from plainbayes.estimators.drop_in import DropIn
from plainbayes.families.gaussian import Gaussian
from plainbayes.families.prior import Prior
from plainbayes.model.inputs.parameters import given_priors, non_negative
from plainbayes.records import Array


class GaussianNB(DropIn[Gaussian]):
    """Naive Bayes with a bell curve for each class and column. A NaN is a cell that was not observed.

    Parameters
    ----------
    priors : array of shape (n_classes,), optional
        The classes' probabilities, in place of their shares of the data.
    var_smoothing : float, default=1e-9
        The share of the largest column variance that is added to every variance. A narrow column gets at
        most `1e6 * var_smoothing` times its own.

    Examples
    --------
    >>> from plainbayes import GaussianNB
    >>> GaussianNB().fit([[0], [2], [4], [6]], [0, 0, 1, 1]).predict_proba([[2]]).round(3)
    array([[0.982, 0.018]])
    """

    _kind = "GaussianNB"

    def __init__(self, *, priors: Any = None, var_smoothing: float = 1e-9) -> None:
        self.priors = priors
        self.var_smoothing = var_smoothing

    def _empty_family(self, n_features: int) -> Gaussian:
        return Gaussian.empty(n_features, non_negative(self.var_smoothing, "var_smoothing"))

    def _prior(self) -> Prior:
        return Prior(given_priors(self.priors, "priors", sum_to_one=True))

    def _as_given(self, values: Array) -> Array:
        """In float32 if the training data was. The model itself is always float64."""
        return values.astype(np.float32) if self.model_.schema.float32 else values  # type: ignore[attr-defined]

    @fitted
    def theta_(self) -> Array:
        """The means, of shape (n_classes, n_features)."""
        return self._as_given(self._family.mean)

    @fitted
    def var_(self) -> Array:
        """The smoothed variances, of shape (n_classes, n_features)."""
        return self._as_given(self._family.bells.variance)

    sigma_ = var_

    @fitted
    def epsilon_(self) -> float:
        """`var_smoothing` times the largest column variance."""
        return self._as_given(np.array(self._family.bells.epsilon))[()]  # type: ignore[return-value]

    @fitted
    def class_prior_(self) -> Array:
        """The probability of each class, of shape (n_classes,)."""
        return self._as_given(self.model_.prior.probabilities(self.model_.class_count))

    @fitted
    def class_count_(self) -> Array:
        """The weight of the training rows in each class, of shape (n_classes,)."""
        return self._as_given(self.model_.class_count)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = True
        return tags
