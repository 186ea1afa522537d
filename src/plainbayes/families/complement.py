"""The multinomial model of every class but one (Rennie et al., 2003): weight = -log P(feature | other classes)."""

from collections.abc import Callable
from typing import ClassVar

import numpy as np

from plainbayes.families.multinomial import Multinomial
from plainbayes.families.smoothing import Log, finite_part, vanishing_order
from plainbayes.records import Floats


class Complement(Multinomial, tag="complement"):
    norm: bool = False  # scale each class's weights to sum to 1

    title: ClassVar[str] = "ComplementNB"

    def log_parameters(self, class_count: Floats, log: Log) -> Callable[[slice], Floats]:
        if not self.norm:
            return self._weights(log)
        if log is vanishing_order:
            return lambda features: np.zeros_like(self.counts[:, features])
        weights = self._weights(finite_part)(slice(None))
        if not self.is_smoothed:  # infinite weights share the whole of the sum
            infinite = -self._weights(vanishing_order)(slice(None))
            weights = np.where(infinite.any(axis=1, keepdims=True), infinite, weights)
        total = weights.sum(axis=1, keepdims=True)
        weights = np.divide(weights, total, out=np.ones_like(weights), where=total > 0)  # a lone feature has all
        return lambda features: weights[:, features]

    def _weights(self, log: Log) -> Callable[[slice], Floats]:
        by_class = self.counts.sum(axis=1, keepdims=True)
        whole = log(by_class.sum() - by_class + self.alpha_total, max(self.shape[1], 1))

        def weights(features: slice) -> Floats:
            counts = self.counts[:, features]
            return whole - log(counts.sum(axis=0) - counts + self.alpha_of(features))

        return weights
