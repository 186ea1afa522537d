"""The training rows' classes and weights, as the families count them."""

from typing import NamedTuple

import numpy as np

from plainbayes.errors import InputError
from plainbayes.records import Array, Floats


class Labels(NamedTuple):
    """The class and weight of each training row."""

    classes: Array  # sorted
    codes: Array  # uint32 places in `classes`
    weights: Floats  # empty when every row weighs 1
    totals: Floats  # the weight of each class

    def rows(self, start: int, stop: int) -> tuple[Array, Floats]:
        return self.codes[start:stop], self.weights[start:stop]

    def take(self, rows: Array) -> "Labels":
        """These rows, coded among the same classes."""
        codes, weights = self.codes[rows], self.weights[rows] if len(self.weights) else self.weights
        totals = np.bincount(codes, weights if len(weights) else None, len(self.classes)).astype(np.float64)
        return Labels(self.classes, codes, weights, totals)

    def weight_of_each(self) -> Floats:
        return self.weights if len(self.weights) else np.ones(len(self.codes))

    def weighted_rows(self) -> Array:
        """The places of the rows that weigh more than 0."""
        return np.flatnonzero(self.weights) if len(self.weights) else np.arange(len(self.codes))

    def with_weight(self) -> "Labels":
        require_weight(self.totals)
        return self


def require_weight(class_count: Floats) -> None:
    if not class_count.any():
        raise InputError("sample_weight is zero for every row, which leaves nothing to learn.")
