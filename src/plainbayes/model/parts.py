"""The two things a kind of model defines: a schema that accepts the user's input, and parts that score it."""

from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Any, Self

from plainbayes.errors import InputError
from plainbayes.families.base import Family, Terms
from plainbayes.families.labels import Labels
from plainbayes.families.matrices import Matrix
from plainbayes.families.remaining import Remaining
from plainbayes.model.tables.levels import Levels
from plainbayes.records import Array, Floats, Record, require

OTHER_LAYOUT = (
    "Cannot merge models with different layouts or weights. Fit one model, then start each shard from its empty_copy()."
)


class Schema(Record, ABC):
    """What the model expects of X."""

    n_columns: int
    names: tuple[str, ...] | None  # None if it was fitted without them
    named_by_strings: bool  # scikit-learn counts only those as names
    owner: str  # the estimator class that the model belongs to

    @abstractmethod
    def accept(self, X: Any) -> Any:
        """X, checked, in the form that the parts read. The result has a `shape`."""

    @abstractmethod
    def require_same(self, other: "Schema") -> None:
        """Refuse, with the difference, to merge with a model of the other schema."""

    def check(self) -> None:
        require(isinstance(self.n_columns, int) and self.n_columns > 0, "number of columns")
        if self.names is not None:
            require(len(self.names) == self.n_columns and all(isinstance(n, str) for n in self.names), "names")

    @abstractmethod
    def check_part(self, part: "Part") -> None:
        """For `Record.check`: whether the part reads what this schema gives."""


class Part(Record, ABC):
    """A source of evidence: a layout that turns some columns into features, and statistics of those features.

    A model's score is the prior plus its parts' terms.
    """

    @property
    @abstractmethod
    def n_classes(self) -> int: ...

    @abstractmethod
    def read(self, data: Any) -> Matrix:
        """The features of the accepted input, for this part's terms to score."""

    @abstractmethod
    def terms(self, class_count: Floats, joint: bool) -> Terms:
        """See `Family.terms`."""

    @abstractmethod
    def counted(self, data: Any, labels: Labels) -> Self:
        """The same layout with the statistics of these rows alone, for `labels.classes`."""

    @abstractmethod
    def plus(self, other: Self) -> Self:
        """The statistics of both, matched by value. Classes are already aligned. Refuses another layout."""

    @abstractmethod
    def minus(self, other: Self, remaining: Remaining) -> Self:
        """Without the statistics of `other`, and without any category or word that this empties."""

    @abstractmethod
    def with_classes(self, places: Array) -> Self:
        """The classes at these places, where -1 makes a new, empty one."""

    @abstractmethod
    def emptied(self) -> Self:
        """The same layout and classes, with no rows."""

    def known_categories(self) -> dict[str, Levels]:
        """Of each column that it reads as categories."""
        return {}


class FamilyPart(Part):
    """A part whose features are fixed, and are scored by one family."""

    family: Family

    @property
    def n_classes(self) -> int:
        return self.family.shape[0]

    def terms(self, class_count: Floats, joint: bool) -> Terms:
        return self.family.terms(class_count, joint)

    def counted(self, data: Any, labels: Labels) -> Self:
        return replace(self, family=self.family.counted(self.read(data), labels))

    def plus(self, other: Self) -> Self:
        if type(other.family) is not type(self.family):
            raise InputError(OTHER_LAYOUT)
        return replace(self, family=self.family.plus(other.family))

    def minus(self, other: Self, remaining: Remaining) -> Self:
        return replace(self, family=self.family.minus(other.family, remaining))

    def with_classes(self, places: Array) -> Self:
        return replace(self, family=self.family.taken(places, axis=0))

    def emptied(self) -> Self:
        return replace(self, family=self.family.emptied())

    def check(self) -> None:
        require(isinstance(self.family, Family), "family")
