"""A column's categories, matched by value."""

from collections.abc import Iterable
from functools import cached_property
from itertools import filterfalse, pairwise, repeat

import numpy as np

from plainbayes.errors import note, quoted
from plainbayes.model.tables.cells import loosely, retyped
from plainbayes.records import Array, Record, require

UNSEEN = -1


class Levels(Record, tag="levels"):
    """Sorted, so that the same rows give the same levels in any order."""

    names: tuple[str, ...]

    @staticmethod
    def of(names: Iterable[str | None]) -> "Levels":
        return Levels(tuple(sorted({name for name in names if name is not None})))

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def places(self) -> dict[str, int]:
        return dict(zip(self.names, range(len(self.names)), strict=True))

    @cached_property
    def _loose_places(self) -> dict[str | None, int]:
        """Only where one category has the loose spelling: if the data keeps two apart, so does the model."""
        spellings = list(map(loosely, self.names))
        return _sole_places(map(retyped, spellings)) | _sole_places(spellings)

    def nearest(self, name: str) -> int:
        """The place of the category that this name is, or is a stray spelling of; or UNSEEN."""
        place = self.places.get(name)
        return self._loose_places.get(loosely(name), UNSEEN) if place is None else place

    def union(self, other: "Levels") -> "Levels":
        new = tuple(filterfalse(self.places.__contains__, other.names))
        return Levels(tuple(sorted(self.names + new))) if new else self  # two sorted runs sort in linear time

    def places_of(self, other: "Levels") -> Array:
        """The place here of each of the other's categories, or UNSEEN."""
        return np.fromiter(map(self.places.get, other.names, repeat(UNSEEN)), np.intp, len(other))

    def take(self, places: Array) -> "Levels":
        return Levels(tuple(self.names[place] for place in places))

    def check(self) -> None:
        require(isinstance(self.names, tuple) and all(isinstance(name, str) for name in self.names), "categories")
        require(all(a < b for a, b in pairwise(self.names)), "order of categories")


def _sole_places(spellings: Iterable[str | None]) -> dict[str | None, int]:
    places: dict[str | None, int] = {}
    for place, spelling in enumerate(spellings):
        places[spelling] = UNSEEN if spelling in places else place
    return places


def note_strangers(column: str, n_unseen: int, n_respelled: int) -> None:
    note(f"Cells of {quoted(column)} with a category that the model has not seen, read as unknown", n_unseen)
    note(f"Cells of {quoted(column)} with a stray spelling, read as the usual one", n_respelled)
