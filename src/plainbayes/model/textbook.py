"""Plain Naive Bayes over a mixed table: each column is scored by the family for its kind, at full weight."""

from dataclasses import replace
from typing import Self

import numpy as np

from plainbayes.families.bernoulli import Bernoulli
from plainbayes.families.categorical import Categorical
from plainbayes.families.complement import Complement
from plainbayes.families.gaussian import Gaussian
from plainbayes.families.labels import Labels
from plainbayes.families.matrices import Matrix
from plainbayes.families.multinomial import Multinomial
from plainbayes.families.remaining import Remaining
from plainbayes.model.parts import FamilyPart, Part
from plainbayes.model.tables.kinds import CATEGORY, DATE, NUMBER, TEXT
from plainbayes.model.tables.levels import UNSEEN, Levels
from plainbayes.model.tables.matrices import codes_of, levels_of, numbers_of
from plainbayes.model.tables.schema import TableSchema
from plainbayes.model.tables.table import Table
from plainbayes.model.words.part import WordReading
from plainbayes.model.words.plain import Words
from plainbayes.model.words.table import WordTable
from plainbayes.records import Array, require

_FAMILIES: dict[str, type[Multinomial | Bernoulli]] = {
    "multinomial": Multinomial,
    "complement": Complement,
    "bernoulli": Bernoulli,
}


def textbook_parts(schema: TableSchema, alpha: float, reading: WordReading) -> tuple[Part, ...]:
    """Empty parts for the schema. A method named after a family scores numbers and words by that family."""
    named = _FAMILIES.get(schema.method)
    parts: list[Part] = []
    if numbers := schema.columns(NUMBER, DATE):
        family = named.empty(len(numbers), alpha) if named else Gaussian.empty(len(numbers), 1e-9)
        parts.append(Numbers(replace(family, skips_gaps=True) if isinstance(family, Multinomial) else family, numbers))
    # In order of name, so that models merge whatever the order of their columns.
    if categories := tuple(sorted(schema.columns(CATEGORY))):
        counts = Categorical.empty(np.zeros(len(categories), np.int64), alpha, lowest=UNSEEN)
        parts.append(Categories(counts, categories, (Levels(()),) * len(categories)))
    for name in sorted(schema.columns(TEXT)):
        parts.append(Words((name,), *reading, (WordTable.empty(0),), (named or Multinomial).empty(0, alpha)))
    return tuple(parts)


def _places_of(columns: tuple[str, ...], among: tuple[str, ...]) -> Array:
    places = dict(zip(among, range(len(among)), strict=True))
    return np.array([places[name] for name in columns])


class Numbers(FamilyPart, tag="numbers"):
    columns: tuple[str, ...]

    def read(self, data: Table) -> Matrix:
        return numbers_of(data, self.columns)

    def plus(self, other: Self) -> Self:
        if other.columns != self.columns:
            other = replace(other, family=other.family.taken(_places_of(self.columns, other.columns), axis=1))
        return super().plus(other)

    def check(self) -> None:
        super().check()
        require(self.family.n_columns == len(self.columns) > 0, "number of columns")


class Categories(FamilyPart, tag="categories"):
    family: Categorical
    columns: tuple[str, ...]
    levels: tuple[Levels, ...]

    def read(self, data: Table) -> Matrix:
        return codes_of(data, self.columns, self.levels)

    def counted(self, data: Table, labels: Labels) -> Self:
        levels = levels_of(data, self.columns)
        sizes = np.array([len(column) for column in levels], np.int64)
        family = Categorical.empty(sizes, float(self.family.alpha), UNSEEN)
        counted = replace(self, family=family.counted(codes_of(data, self.columns, levels), labels), levels=levels)
        return counted._pruned() if len(labels.weights) else counted

    def plus(self, other: Self) -> Self:
        mine, theirs = self._aligned(other)
        return replace(mine, family=mine.family.plus(theirs.family))

    def minus(self, other: Self, remaining: Remaining) -> Self:
        mine, theirs = self._aligned(other)
        return replace(mine, family=mine.family.minus(theirs.family, remaining))._pruned()

    def emptied(self) -> Self:
        return super().emptied()._pruned()

    def known_categories(self) -> dict[str, Levels]:
        return dict(zip(self.columns, self.levels, strict=True))

    def _aligned(self, other: Self) -> tuple[Self, Self]:
        levels = tuple(mine.union(theirs) for mine, theirs in zip(self.levels, other.levels, strict=True))
        return self._under(levels), other._under(levels)

    def _under(self, levels: tuple[Levels, ...]) -> Self:
        if list(map(len, levels)) == list(map(len, self.levels)):
            return self
        places = [old.places_of(new) for old, new in zip(self.levels, levels, strict=True)]
        return replace(self, family=self.family.recoded(places), levels=levels)

    def _pruned(self) -> Self:
        """Without the categories that no row has."""
        used = [np.flatnonzero(counts.any(axis=0)) for counts in self.family.by_column(self.family.counts)]
        return self._under(tuple(map(Levels.take, self.levels, used)))

    def check(self) -> None:
        require(isinstance(self.family, Categorical) and self.family.lowest == UNSEEN, "family")
        require(all(isinstance(column, Levels) for column in self.levels), "categories")
        require(
            self.family.sizes.tolist() == self.family.least.tolist() == list(map(len, self.levels)),
            "categories",
        )
        require(len(self.columns) == len(self.levels) > 0, "number of columns")
