"""What the kinds of term over several features have in common."""

from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Self

from plainbayes.families.remaining import Remaining
from plainbayes.model.automatic.held_out import HeldOut
from plainbayes.records import Array, Floats, Record


class Block(Record, ABC):
    """A fixed layout over the features' codes, its additive statistics, and the weights of its terms."""

    weights: Floats

    @property
    @abstractmethod
    def n_classes(self) -> int: ...

    @abstractmethod
    def reads_within(self, n_features: int) -> bool:
        """Whether every feature that it reads is one of so many."""

    @abstractmethod
    def counted(self, codes: Array, labels: Array, weights: Floats) -> Self:
        """The same layout with the statistics of these rows alone."""

    @abstractmethod
    def plus(self, other: Self) -> Self: ...

    @abstractmethod
    def minus(self, other: Self, remaining: Remaining) -> Self: ...

    @abstractmethod
    def with_classes(self, places: Array) -> Self: ...

    @abstractmethod
    def emptied(self) -> Self: ...

    @abstractmethod
    def held_out_terms(self, codes: Array, held: HeldOut, class_count: Floats) -> Array:
        """(weights, classes, rows) for the codes of the held-out rows."""

    def weighted(self, weights: Floats) -> Self:
        """With these weights, of which one at least is not zero."""
        return replace(self, weights=weights)
