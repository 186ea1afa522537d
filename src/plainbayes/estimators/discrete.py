"""The four scikit-learn classes that count: MultinomialNB, ComplementNB, BernoulliNB and CategoricalNB."""

import warnings
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from plainbayes.errors import InputError
from plainbayes.estimators.base import fitted
from plainbayes.estimators.drop_in import DropIn
from plainbayes.families.bernoulli import Bernoulli
from plainbayes.families.categorical import Categorical
from plainbayes.families.complement import Complement
from plainbayes.families.multinomial import Multinomial
from plainbayes.families.prior import Prior
from plainbayes.families.smoothing import Smoothed
from plainbayes.model.inputs.parameters import flag, given_priors, non_negative, numbers
from plainbayes.records import Array, Floats

OwnFamily = TypeVar("OwnFamily", bound=Smoothed)
Alpha = TypeVar("Alpha", float, Floats)

_LEAST_ALPHA = 1e-10


class _Discrete(DropIn[OwnFamily]):
    def __init__(
        self, *, alpha: Any = 1.0, force_alpha: bool = True, fit_prior: bool = True, class_prior: Any = None
    ) -> None:
        self.alpha = alpha
        self.force_alpha = force_alpha
        self.fit_prior = fit_prior
        self.class_prior = class_prior

    def _prior(self) -> Prior:
        return Prior(given_priors(self.class_prior, "class_prior", sum_to_one=False), flag(self.fit_prior, "fit_prior"))

    def _alpha(self, n_features: int) -> float | Floats:
        if not hasattr(self.alpha, "__len__"):
            return self._floored(non_negative(self.alpha, "alpha"))
        alpha = numbers(self.alpha, "alpha")
        if len(alpha) != n_features:
            raise InputError(
                f"When alpha is an array, it should contains `n_features` values: {n_features}, not {len(alpha)}."
            )
        if alpha.min() < 0:
            raise InputError("All values in alpha must be greater than 0.")
        return self._floored(alpha)

    def _floored(self, alpha: Alpha) -> Alpha:
        if flag(self.force_alpha, "force_alpha") or np.min(alpha) >= _LEAST_ALPHA:
            return alpha
        message = f"alpha too small will result in numeric errors, setting alpha = {_LEAST_ALPHA:.1e}."
        warnings.warn(f"{message} With force_alpha=True it stays as it is.", stacklevel=6)
        floored: Alpha = np.maximum(alpha, _LEAST_ALPHA)
        return floored

    @fitted
    def class_log_prior_(self) -> Floats:
        """The log probability of each class, of shape (n_classes,)."""
        return self.model_.prior.log_probabilities(self.model_.class_count)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True
        counts = isinstance(self, MultinomialNB | ComplementNB)
        tags.input_tags.categorical = isinstance(self, CategoricalNB)
        tags.input_tags.sparse = not tags.input_tags.categorical
        tags.input_tags.positive_only = counts or tags.input_tags.categorical
        tags.input_tags.allow_nan = not counts
        return tags


class _FeatureCounts(_Discrete[OwnFamily]):
    @fitted
    def feature_count_(self) -> Floats:
        """The weighted count of each feature in each class, of shape (n_classes, n_features)."""
        return self._family.counts

    @fitted
    def feature_log_prob_(self) -> Floats:
        """The smoothed log probabilities (for ComplementNB, the weights), of shape (n_classes, n_features)."""
        return self._family.feature_log_prob(self.model_.class_count)


class MultinomialNB(_FeatureCounts[Multinomial]):
    """Naive Bayes for counts, such as those of words in documents.

    Parameters
    ----------
    alpha : float or array of shape (n_features,), default=1.0
        Added to every count. With 0, probabilities are their limit as alpha vanishes.
    force_alpha : bool, default=True
        With False, an alpha under 1e-10 is raised to that.
    fit_prior : bool, default=True
        With False, the classes are equally likely.
    class_prior : array of shape (n_classes,), optional
        The classes' probabilities, in place of their shares of the data.

    Examples
    --------
    >>> from plainbayes import MultinomialNB
    >>> MultinomialNB().fit([[2, 0], [1, 0], [0, 1], [0, 2]], ["a", "a", "b", "b"]).predict_proba([[0, 1]])
    array([[0.2, 0.8]])
    """

    _kind = "MultinomialNB"

    def _empty_family(self, n_features: int) -> Multinomial:
        return Multinomial.empty(n_features, self._alpha(n_features))

    coef_ = _FeatureCounts.feature_log_prob_
    intercept_ = _Discrete.class_log_prior_


class ComplementNB(_FeatureCounts[Complement]):
    """Naive Bayes for counts that scores each class against all the others, which suits unequal classes.

    Parameters
    ----------
    alpha, force_alpha, fit_prior, class_prior
        As for `MultinomialNB`, though the prior plays no part in predictions.
    norm : bool, default=False
        Scale each class's weights to sum to 1.

    Examples
    --------
    >>> from plainbayes import ComplementNB
    >>> ComplementNB().fit([[2, 0], [1, 0], [0, 1], [0, 2]], [0, 0, 1, 1]).predict([[0, 1]])
    array([1])
    """

    _kind = "ComplementNB"

    def __init__(
        self,
        *,
        alpha: Any = 1.0,
        force_alpha: bool = True,
        fit_prior: bool = True,
        class_prior: Any = None,
        norm: bool = False,
    ) -> None:
        super().__init__(alpha=alpha, force_alpha=force_alpha, fit_prior=fit_prior, class_prior=class_prior)
        self.norm = norm

    def _empty_family(self, n_features: int) -> Complement:
        return replace(Complement.empty(n_features, self._alpha(n_features)), norm=flag(self.norm, "norm"))

    def _prior(self) -> Prior:
        return replace(super()._prior(), scored=False)

    @fitted
    def feature_all_(self) -> Floats:
        """The weighted count of each feature over all classes, of shape (n_features,)."""
        totals: Floats = self._family.counts.sum(axis=0)
        return totals


class BernoulliNB(_FeatureCounts[Bernoulli]):
    """Naive Bayes for features that are present or absent. A NaN is a cell that was not observed.

    Parameters
    ----------
    alpha, force_alpha, fit_prior, class_prior
        As for `MultinomialNB`.
    binarize : float or None, default=0.0
        A cell above this is present. With None, cells must already lie between 0 and 1.

    Examples
    --------
    >>> from plainbayes import BernoulliNB
    >>> BernoulliNB().fit([[1], [float("nan")], [0]], [0, 0, 1]).predict_proba([[1]])
    array([[0.8, 0.2]])
    """

    _kind = "BernoulliNB"

    def __init__(
        self,
        *,
        alpha: Any = 1.0,
        force_alpha: bool = True,
        binarize: float | None = 0.0,
        fit_prior: bool = True,
        class_prior: Any = None,
    ) -> None:
        super().__init__(alpha=alpha, force_alpha=force_alpha, fit_prior=fit_prior, class_prior=class_prior)
        self.binarize = binarize

    def _empty_family(self, n_features: int) -> Bernoulli:
        cut = None if self.binarize is None else non_negative(self.binarize, "binarize")
        return Bernoulli.empty(n_features, self._alpha(n_features), cut)


class CategoricalNB(_Discrete[Categorical]):
    """Naive Bayes for categories coded 0, 1, 2 and so on. A NaN or a code past those learned is skipped.

    Parameters
    ----------
    alpha, force_alpha, fit_prior, class_prior
        As for `MultinomialNB`, with one alpha for all features.
    min_categories : int or array of shape (n_features,), optional
        The fewest categories that each feature has, seen or not.
    prior_alpha : float, default=0.0
        Added to each class's count. With `alpha=1, prior_alpha=1` this is the textbook Bayesian estimate.

    Examples
    --------
    >>> from plainbayes import CategoricalNB
    >>> CategoricalNB().fit([[0, 0], [0, 0], [1, 1]], [0, 0, 1]).predict([[2, 1]])
    array([1])
    """

    _kind = "CategoricalNB"

    def __init__(
        self,
        *,
        alpha: float = 1.0,
        force_alpha: bool = True,
        fit_prior: bool = True,
        class_prior: Any = None,
        min_categories: Any = None,
        prior_alpha: float = 0.0,
    ) -> None:
        super().__init__(alpha=alpha, force_alpha=force_alpha, fit_prior=fit_prior, class_prior=class_prior)
        self.min_categories = min_categories
        self.prior_alpha = prior_alpha

    def _empty_family(self, n_features: int) -> Categorical:
        least = np.zeros(n_features, np.int64)
        if self.min_categories is not None:
            given = np.asarray(self.min_categories)
            if given.dtype.kind not in "iu" or (given < 1 - given.ndim).any():
                raise InputError(f"'min_categories' should have integral type and be 1 or more. Got {given}.")
            if given.shape not in [(), (1,), (n_features,)]:
                raise InputError(f"'min_categories' should have shape ({n_features},), not {given.shape}.")
            least[:] = given
        return Categorical.empty(least, self._floored(non_negative(self.alpha, "alpha")))

    def _prior(self) -> Prior:
        return replace(super()._prior(), alpha=non_negative(self.prior_alpha, "prior_alpha"))

    @fitted
    def n_categories_(self) -> Array:
        """The number of categories of each feature, of shape (n_features,)."""
        return self._family.sizes

    @fitted
    def category_count_(self) -> list[Floats]:
        """For each feature, the weighted counts, of shape (n_classes, n_categories)."""
        return self._family.by_column(self._family.counts)

    @fitted
    def feature_log_prob_(self) -> list[Floats]:
        """For each feature, log P(category | class), of shape (n_classes, n_categories)."""
        return self._family.by_column(self._family.feature_log_prob(self.model_.class_count))
