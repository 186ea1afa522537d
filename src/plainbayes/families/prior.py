"""The probability of each class before any evidence."""

import numpy as np

from plainbayes.errors import InputError, listed
from plainbayes.records import Array, Floats, Record, require, require_array


class Prior(Record, tag="prior"):
    given: Floats | None = None  # the user's own, in place of any estimate
    fitted: bool = True  # False makes the classes equally likely
    alpha: float = 0.0  # added to each class's count
    scored: bool = True  # the complement model ignores its prior

    def for_classes(self, classes: Array) -> "Prior":
        if self.given is not None and len(self.given) != len(classes):
            raise InputError(f"Number of priors must match number of classes: {len(self.given)} for {listed(classes)}.")
        return self

    def probabilities(self, class_count: Floats) -> Floats:
        if self.given is not None:
            return self.given
        weights = class_count + self.alpha if self.fitted else np.ones(len(class_count))
        return weights / (weights.sum() or 1.0)

    def log_probabilities(self, class_count: Floats) -> Floats:
        with np.errstate(divide="ignore"):
            return np.log(self.probabilities(class_count))

    def term(self, class_count: Floats) -> Floats:
        """What the prior adds to each class's score. A class with no rows is impossible, unless `alpha` says so."""
        term = self.log_probabilities(class_count) if self.scored or len(class_count) == 1 else 0.0
        return np.where(class_count + self.alpha > 0, term, -np.inf)

    def check(self) -> None:
        require(isinstance(self.alpha, float) and 0 <= self.alpha < np.inf, "prior")
        if self.given is not None:
            require_array(self.given, np.float64, (None,), "prior")
            require(self.given.min() >= 0, "prior")
