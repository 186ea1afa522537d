"""Two Gaussian terms over many features at once, which see how measurements move together.

Each variable is a fixed function of one feature's code: a number's normal score, or a category's indicator.
"""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import ClassVar, Self

import numpy as np

from plainbayes.arrays import grouped_order, take
from plainbayes.errors import InputError
from plainbayes.families.remaining import NEVER_LEARNED, Remaining
from plainbayes.kernels.automatic.products import ROWS_AT_A_TIME, add_forms, fill_products, look_up
from plainbayes.kernels.simd import padded
from plainbayes.model.automatic.blocks import Block
from plainbayes.model.automatic.held_out import N_FOLDS, HeldOut
from plainbayes.records import Array, Floats, require, require_array

_N_VALUES = 256
_VALUES_AT_A_TIME = 1 << 17


class Joint(Block):
    """The variables follow a leading 1, so that their sums and products hold the weights and means too."""

    features: Array
    values: Floats  # (variables, codes), in steps of 1/64, whose sums are exact in any order
    sums: Floats  # (classes, variables)
    products: Floats  # (classes or 1, variables, variables)

    by_class: ClassVar[bool]

    @classmethod
    def empty(cls, variables: list[tuple[int, Floats]]) -> Self:
        values = np.zeros((len(variables) + 1, _N_VALUES))
        values[0] = 1
        for row, (_, own) in zip(values[1:], variables, strict=True):
            row[: len(own)], row[len(own) :] = own, own[-1]
        features, size = np.array([0] + [feature for feature, _ in variables], np.int64), len(values)
        products = np.zeros((0 if cls.by_class else 1, size, size))
        return cls(np.zeros(1), features, np.rint(values * 64) / 64, np.zeros((0, size)), products)

    def _variables(self, codes: Array, rows: Array) -> Floats:
        """(variables, padded rows). The padding is odd, as lines a power of two apart crowd the cache."""
        out = np.empty((len(self.features), padded(len(rows), ROWS_AT_A_TIME) | ROWS_AT_A_TIME))
        out[:, len(rows) :] = 0
        look_up(codes, self.features, self.values, rows.astype(np.uint32), out)
        return out

    def counted(self, codes: Array, labels: Array, weights: Floats) -> Self:
        sums, products = np.zeros(self.sums.shape), np.zeros(self.products.shape)
        product = np.empty(products.shape[1:])
        step = max(_VALUES_AT_A_TIME // len(product), 64 * len(sums))
        for start in range(0, len(labels), step):
            rows = start + grouped_order(labels[start : start + step])
            own, plain = labels[rows], self._variables(codes, rows)
            weighted = plain[:, : len(rows)] * weights[rows] if len(weights) else plain
            for first, stop in pairwise([0, *(np.flatnonzero(own[1:] != own[:-1]) + 1).tolist(), len(rows)]):
                fill_products(weighted, plain, first, stop, product)
                sums[own[first]] += product[0]
                products[own[first] if self.by_class else 0] += product
        return replace(self, sums=sums, products=products)

    def plus(self, other: Self) -> Self:
        return replace(self, sums=self.sums + other.sums, products=self.products + other.products)

    def minus(self, other: Self, remaining: Remaining) -> Self:
        return self._without(other, remaining.count > 0)

    def _without(self, other: Self, kept: Array) -> Self:
        products = (self.products - other.products) * (kept[:, None, None] if self.by_class else kept.any())
        return replace(self, sums=(self.sums - other.sums) * kept[:, None], products=products)

    def with_classes(self, places: Array) -> Self:
        products = take(self.products, places, axis=0) if self.by_class else self.products
        return replace(self, sums=take(self.sums, places, axis=0), products=products)

    def emptied(self) -> Self:
        return replace(self, sums=np.zeros(self.sums.shape), products=np.zeros(self.products.shape))

    @property
    def n_classes(self) -> int:
        return len(self.sums)

    def reads_within(self, n_features: int) -> bool:
        return bool(self.features.min() >= 0 and self.features.max() < n_features)

    def held_out_terms(self, codes: Array, held: HeldOut, class_count: Floats) -> Array:
        """Each row is scored without its whole fold."""
        terms, removed = np.zeros((len(self.sums), len(held.rows))), held.removed * ~held.again * np.float64(held.unit)
        for fold in range(N_FOLDS):
            rows = np.flatnonzero(held.folds == fold)
            own = codes.take(rows, axis=1)
            gone = self.counted(own, held.labels[rows], removed[rows])
            rest = self._without(gone, self.sums[:, 0] - gone.sums[:, 0] > 1e-5 * self.sums[:, 0])
            terms[:, rows] = rest.scores(own, rest.parameters(held.unit))[:, 0]
        return terms[None]

    def _moments(self, unit: float) -> tuple[Floats, Floats, Floats, float]:
        """Each class's observations and mean, the pooled covariance, and the ridge that so few rows need."""
        counts = self.sums[:, 0] / unit
        means = self.sums[:, 1:] / unit / (counts[:, None] + 1e-9)
        total = max(counts.sum(), 1.0)
        pooled = (
            self.products[:, 1:, 1:].sum(axis=0) / unit - np.einsum("ca,cb->ab", means * counts[:, None], means)
        ) / total
        return counts, means, pooled, len(pooled) / total

    @abstractmethod
    def parameters(self, unit: float) -> tuple[Floats, Floats]:
        """Linear forms in the variables, of (classes, forms, variables), and constants of (classes, variables - 1)."""

    def scores(self, codes: Array, parameters: tuple[Floats, Floats], apart: bool = False) -> Floats:
        """(classes, 1, rows): the log density, less what all classes share. Or each form's part of it, `apart`."""
        (forms, constants), n_rows = parameters, codes.shape[1]
        variables = self._variables(codes, np.arange(n_rows))
        sums = np.zeros((len(forms), forms.shape[1] if apart else 1, variables.shape[1]))
        add_forms(variables, forms, self.by_class, sums)
        return (constants if apart else constants.sum(axis=1, keepdims=True))[:, :, None] - sums[:, :, :n_rows] / 2

    def check(self) -> None:
        require_array(self.features, np.int64, (None,), "joint features")
        size = len(self.features)
        require_array(self.values, np.float64, (size, _N_VALUES), "joint values")
        require_array(self.sums, np.float64, (None, size), "joint sums")
        n_groups = len(self.sums) if self.by_class else 1
        require_array(self.products, np.float64, (n_groups, size, size), "joint products")
        require_array(self.weights, np.float64, (1,), "joint weight")
        require(size > 1, "joint features")


class SharedShape(Joint, tag="joint, shared covariance"):
    """One covariance for all classes, which makes the term linear in the variables."""

    by_class = False

    def parameters(self, unit: float) -> tuple[Floats, Floats]:
        _, means, pooled, ridge = self._moments(unit)
        slopes = np.linalg.solve(pooled + (0.05 + ridge) * np.eye(len(pooled)), means.T).T
        forms = np.zeros((len(means), 1, len(self.features)))
        forms[:, 0, 1:] = -2 * slopes
        return forms, slopes * means / -2

    def by_code(self, unit: float) -> Iterator[tuple[int, Floats]]:
        """For each variable, its feature and its part of the weighted term, of (classes, codes)."""
        forms, constants = (array * self.weights for array in self.parameters(unit))
        for place in range(1, len(self.features)):
            yield self.features[place], constants[:, place - 1, None] - forms[:, :, place] * self.values[place] / 2


class OwnShapes(Joint, tag="joint, covariance by class"):
    """A covariance for each class, shrunk toward the shared one by ten observations' worth.

    Each form gives one variable's log density, given those before it.
    """

    by_class = True

    def parameters(self, unit: float) -> tuple[Floats, Floats]:
        counts, means, pooled, ridge = self._moments(unit)
        scatter = self.products[:, 1:, 1:] / unit - counts[:, None, None] * means[:, :, None] * means[:, None]
        covariances = (scatter + 10 * pooled) / (counts[:, None, None] + 10) + (0.02 + ridge) * np.eye(len(pooled))
        try:
            whiten = np.linalg.inv(np.linalg.cholesky(covariances))
        except np.linalg.LinAlgError:  # which sums of real rows cannot cause
            raise InputError(NEVER_LEARNED) from None
        forms = np.concatenate([-whiten @ means[:, :, None], whiten], axis=2)
        return np.ascontiguousarray(forms), np.log(whiten.diagonal(axis1=1, axis2=2))
