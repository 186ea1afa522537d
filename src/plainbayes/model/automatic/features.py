"""From a table's columns to codes: numbers and dates in bins, and categories by value."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np

from plainbayes.errors import InputError, quoted
from plainbayes.families.categorical import MOST_COUNTS
from plainbayes.families.matrices import Matrix
from plainbayes.kernels.threads import run_tasks
from plainbayes.model.automatic.bins import Bins
from plainbayes.model.tables.levels import Levels
from plainbayes.model.tables.matrices import codes_of, levels_of, numbers_of
from plainbayes.model.tables.table import Table
from plainbayes.records import Array, Floats, Record, require, require_array

FIRST_CATEGORY = 2  # the code 0 is a gap, and 1 a category that the model has not seen
MOST_COMMON = 30
FEWEST_ROWS = 5  # with a gap or in a category, for terms over several features to set it apart


def _month(days: Floats) -> Floats:
    months = np.nan_to_num(np.floor(days)).clip(-1e9, 1e9).astype("M8[D]").astype("M8[M]").astype(np.int64)
    return np.where(np.isnan(days), np.nan, months % 12)


# What a date tells apart from its order, from days since 1970, which began on a Thursday.
CYCLES: dict[str, Callable[[Floats], Floats]] = {
    "weekday": lambda days: (np.floor(days) + 3) % 7,
    "month": _month,
    "hour": lambda days: np.floor(days * 24 + 1e-7) % 24,
}


def with_cycles(values: Floats, numbers: tuple[str, ...], cycles: tuple[tuple[str, str], ...]) -> Floats:
    """The (rows, columns) of `numbers`, followed by the cycles of those that are dates."""
    return np.column_stack([values, *(CYCLES[cycle](values[:, numbers.index(name)]) for name, cycle in cycles)])


class Features(Record, tag="features"):
    """In order: the numbers, the cycles of dates, the categories.

    A column's `common` categories belong to the layout and keep their codes. The `rare` ones follow them,
    and come and go with the rows.
    """

    numbers: tuple[str, ...]
    cycles: tuple[tuple[str, str], ...]  # a date column and a key of CYCLES
    bins: Bins  # of the numbers and cycles
    categories: tuple[str, ...]
    common: tuple[Levels, ...]
    rare: tuple[Levels, ...]
    # For putting bins into words:
    ranges: Floats  # each number's lowest and highest value in the sample
    styles: tuple[str, ...]  # each number's: "whole", "real" or "date"
    fixed: tuple[str, ...]  # the numbers whose edges the user gave

    def __len__(self) -> int:
        return len(self.bins) + len(self.categories)

    @cached_property
    def columns(self) -> tuple[str, ...]:
        """Each feature's."""
        return (*self.numbers, *(name for name, _ in self.cycles), *self.categories)

    @cached_property
    def levels(self) -> tuple[Levels, ...]:
        """Each column's categories in the order of their codes."""
        return tuple(Levels(common.names + rare.names) for common, rare in zip(self.common, self.rare, strict=True))

    @cached_property
    def sizes(self) -> list[int]:
        """Each feature's number of codes."""
        return (self.bins.n_edges + 2).tolist() + [FIRST_CATEGORY + len(own) for own in self.levels]  # type: ignore[no-any-return]

    def read(self, data: Table) -> "Codes":
        return Codes(self, data)

    def for_categories_of(self, data: Table) -> Self:
        """With the rare categories of these rows alone."""
        found = zip(levels_of(data, self.categories), self.common, strict=True)
        rare = (Levels(tuple(name for name in own.names if name not in common.places)) for own, common in found)
        return replace(self, rare=tuple(rare))

    def require_room(self, n_classes: int) -> None:
        if sum(self.sizes) * n_classes > MOST_COUNTS:
            raise InputError(
                f"Column {quoted(self.columns[np.argmax(self.sizes)])} has about {max(self.sizes):,} values. With "
                f"{n_classes:,} classes the model would pass its limit of {MOST_COUNTS:,} counts. Leave the column out."
            )

    def places_in(self, other: "Features") -> Array:
        """For each code of each feature, side by side, its place among the other's codes, or -1."""
        places, first = [], sum(self.sizes[: len(self.bins)])
        places.append(np.arange(first))
        for common, mine, theirs in zip(self.common, self.rare, other.rare, strict=True):
            n_fixed, found = FIRST_CATEGORY + len(common), theirs.places_of(mine)
            places += [first + np.arange(n_fixed), np.where(found < 0, -1, first + n_fixed + found)]
            first += n_fixed + len(theirs)
        return np.concatenate(places)

    def tree(self, feature: int) -> tuple[Array, int]:
        """See `Bins.tree`. Categories have one level."""
        return self.bins.tree(feature) if feature < len(self.bins) else (np.zeros(0, np.uint32), 1)

    def check(self) -> None:
        require(isinstance(self.bins, Bins) and len(self.bins) == len(self.numbers) + len(self.cycles), "bins")
        require(all(name in self.numbers and cycle in CYCLES for name, cycle in self.cycles), "date features")
        require(len(self.categories) == len(self.common) == len(self.rare) and len(self), "features")
        require(all(isinstance(own, Levels) for own in self.common + self.rare), "categories")
        require_array(self.ranges, np.float64, (len(self.numbers), 2), "ranges")
        require(len(self.styles) == len(self.numbers) and isinstance(self.fixed, tuple), "number styles")


class Codes(Matrix):
    """A table's codes, worked out a run of rows at a time. Kernels take them as (features, rows)."""

    def __init__(self, features: Features, data: Table) -> None:
        self.features, self.shape = features, (data.shape[0], len(features))
        self.n_cells = 4 * self.shape[0] * self.shape[1]  # a code costs more than a stored cell
        self.run_length = min(max((1 << 18) // self.shape[1], 512), 8192)
        self.numbers = numbers_of(data, features.numbers) if features.numbers else None
        self.places = (
            codes_of(data, features.categories, features.levels, -FIRST_CATEGORY) if features.categories else None
        )

    def rows(self, start: int, stop: int) -> Array:
        features, codes = self.features, np.empty((self.shape[1], stop - start), np.int32)
        if self.numbers:
            values = np.require(self.numbers.rows(start, stop), np.float64, ["C", "W"])
            values = with_cycles(values, features.numbers, features.cycles) if features.cycles else values
            features.bins.encode(values, codes)
        if self.places:
            codes[len(features.bins) :] = np.transpose(self.places.rows(start, stop))
            codes[len(features.bins) :] += FIRST_CATEGORY
        return codes.T

    def gather(self, start: int = 0, stop: int | None = None) -> Array:
        """(features, rows) for any number of rows."""
        runs = list(self.runs(start, stop or self.shape[0]))
        return np.concatenate(run_tasks(lambda run: self.rows(*run).T, runs), axis=1)
