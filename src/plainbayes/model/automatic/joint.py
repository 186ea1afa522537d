"""Two Gaussian terms over many features at once, which see how measurements move together.

Each variable is a fixed function of one feature's code: a number's normal score, or a category's indicator.
"""

from abc import abstractmethod
from dataclasses import replace
from itertools import pairwise
from typing import ClassVar, Self

import numpy as np

from plainbayes.errors import InputError
from plainbayes.families.base import NEVER_LEARNED, take
from plainbayes.kernels.automatic.cells import look_up
from plainbayes.model.automatic.blocks import Block
from plainbayes.model.automatic.held_out import N_FOLDS, HeldOut
from plainbayes.records import Array, Floats, require, require_array

_N_VALUES = 256
_ROWS_AT_A_TIME = 1 << 13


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

    def variables(self, codes: Array, rows: Array | None = None) -> Floats:
        """(rows, variables)"""
        rows = np.arange(codes.shape[1]) if rows is None else rows
        out = np.empty((len(rows), len(self.features)))
        look_up(codes, self.features, self.values, rows, out)
        return out

    def counted(self, codes: Array, labels: Array, weights: Floats) -> Self:
        sums, products = np.zeros(self.sums.shape), np.zeros(self.products.shape)
        order = labels.astype(np.min_scalar_type(len(sums))).argsort(kind="stable")
        for start in range(0, len(order), _ROWS_AT_A_TIME):
            rows = order[start : start + _ROWS_AT_A_TIME]
            own, plain = labels[rows], self.variables(codes, rows)
            weighted = plain * weights[rows, None] if len(weights) else plain
            for first, stop in pairwise([0, *np.flatnonzero(own[1:] != own[:-1]) + 1, len(rows)]):
                product = weighted[first:stop].T @ plain[first:stop]
                sums[own[first]] += product[0]
                products[own[first] if self.by_class else 0] += product
        return replace(self, sums=sums, products=products)

    def plus(self, other: Self) -> Self:
        return replace(self, sums=self.sums + other.sums, products=self.products + other.products)

    def minus(self, other: Self, remaining: Floats) -> Self:
        kept = remaining > 0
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
            rest = self.minus(gone, (self.sums[:, 0] - gone.sums[:, 0] > 1e-5 * self.sums[:, 0]) * 1.0)
            terms[:, rows] = rest.score(self.variables(own), rest.parameters(held.unit)).T
        return terms[None]

    def _moments(self, unit: float) -> tuple[Floats, Floats, Floats, float]:
        """Each class's observations and mean, the pooled covariance, and the ridge that so few rows need."""
        counts = self.sums[:, 0] / unit
        means = self.sums[:, 1:] / unit / (counts[:, None] + 1e-9)
        total = max(counts.sum(), 1.0)
        pooled = (self.products[:, 1:, 1:].sum(axis=0) / unit - (means.T * counts) @ means) / total
        return counts, means, pooled, len(pooled) / total

    @abstractmethod
    def parameters(self, unit: float) -> tuple[Floats, Floats]:
        """A matrix to multiply the variables by, and a constant for each class and variable."""

    @abstractmethod
    def score(self, variables: Floats, parameters: tuple[Floats, Floats]) -> Floats:
        """(rows, classes): the log density, less what all classes share."""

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
        slopes = np.linalg.solve(pooled + (0.05 + ridge) * np.eye(len(pooled)), means.T)
        return slopes, slopes.T * means / -2

    def score(self, variables: Floats, parameters: tuple[Floats, Floats]) -> Floats:
        slopes, constants = parameters
        return variables[:, 1:] @ slopes + constants.sum(axis=1)  # type: ignore[no-any-return]

    def add_to_tables(self, tables: list[Array], unit: float) -> None:
        """Fold the weighted term into the features' own tables of (classes, codes)."""
        slopes, constants = (array * self.weights for array in self.parameters(unit))
        for place, feature in enumerate(self.features[1:]):
            values = self.values[place + 1].take(np.arange(tables[feature].shape[1]), mode="clip")
            tables[feature] += slopes[place, :, None] * values + constants[:, place, None]


class OwnShapes(Joint, tag="joint, covariance by class"):
    """A covariance for each class, shrunk toward the shared one by ten observations' worth."""

    by_class = True

    def parameters(self, unit: float) -> tuple[Floats, Floats]:
        counts, means, pooled, ridge = self._moments(unit)
        scatter = self.products[:, 1:, 1:] / unit - counts[:, None, None] * means[:, :, None] * means[:, None]
        covariances = (scatter + 10 * pooled) / (counts[:, None, None] + 10) + (0.02 + ridge) * np.eye(len(pooled))
        try:
            whiten = np.linalg.inv(np.linalg.cholesky(covariances))
        except np.linalg.LinAlgError:  # which sums of real rows cannot cause
            raise InputError(NEVER_LEARNED) from None
        matrix = np.concatenate([-whiten @ means[:, :, None], whiten], axis=2)
        return matrix.reshape(-1, matrix.shape[2]).T, np.log(whiten.diagonal(axis1=1, axis2=2))

    def score(self, variables: Floats, parameters: tuple[Floats, Floats]) -> Floats:
        matrix, constants = parameters
        white = (variables @ matrix).reshape(-1, *constants.shape)
        return constants.sum(axis=1) - np.einsum("rcv,rcv->rc", white, white) / 2  # type: ignore[no-any-return]

    def shares(self, variables: Floats, parameters: tuple[Floats, Floats]) -> Floats:
        """The score as (rows, classes, variables): each variable's log density, given those before it."""
        matrix, constants = parameters
        return constants - (variables @ matrix).reshape(-1, *constants.shape) ** 2 / 2
