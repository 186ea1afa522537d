"""How a column of a file becomes classes: as it is, renamed, or cut into bands."""

import math
import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import polars as pl

from plainbayes.errors import InputError, listed, quoted
from plainbayes.files.cells.columns import ColumnType
from plainbayes.model.tables.cells import as_category, loosely
from plainbayes.records import Array

_PUNCTUATION = " .,;:!'\"。"


@dataclass(frozen=True)
class Target:
    """A value equal to a cut belongs to the band above it. A label that `relabel` maps to "" counts as none."""

    column: str
    cuts: Sequence[float] = ()
    bands: Sequence[str] = ()  # from the lowest up; named after the cuts by default
    relabel: Mapping[str, str] = field(default_factory=dict)
    weight: str | None = None  # the column of the rows' weights

    def __post_init__(self) -> None:
        if not all(map(math.isfinite, self.cuts)) or any(low >= high for low, high in pairwise(self.cuts)):
            raise InputError(f"--cuts must be numbers that rise, as in --cuts 10,14. Got {listed(self.cuts)}.")
        if self.bands and not (len(set(self.bands)) == len(self.bands) == len(self.cuts) + 1 > 1):
            raise InputError(
                f"--bands needs different names, one more than there are --cuts, as in --cuts 10 --bands fail,pass. "
                f"Got {listed(self.bands)} and {len(self.cuts)} cuts."
            )

    @property
    def read_as(self) -> ColumnType:
        return "number" if self.cuts else "label"

    @property
    def ranges(self) -> list[str]:
        """What each band covers."""
        cuts = [f"{cut:.15g}" for cut in self.cuts]
        inner = [f"{low} to under {high}" for low, high in pairwise(cuts)]
        return [f"under {cuts[0]}", *inner, f"{cuts[-1]} and over"] if cuts else []

    @property
    def names(self) -> Sequence[str]:
        return self.bands or self.ranges

    def labels(self, cells: pl.Series) -> pl.Series:
        """The label of each cell, or null."""
        if cells.dtype.is_float():
            cells = cells.fill_nan(None)
        if self.cuts:
            band = sum((cells >= cut).cast(pl.UInt32) for cut in self.cuts)
            cells = pl.Series(cells.name, self.names).gather(band)
        if self.relabel or not (cells.dtype.is_integer() or cells.dtype == pl.Boolean):
            cells = cells.cast(pl.String)
        return cells.replace({old: new or None for old, new in self.relabel.items()}) if self.relabel else cells


def refuse_non_classes(labels: pl.Series) -> None:
    """Raise if the labels look like measurements or identifiers, which would make a class of nearly every row."""
    values, counts = labels.alias("label").value_counts().get_columns()
    n_values, n_lone, name = len(values), int((counts == 1).sum()), quoted(labels.name)
    numbers = _as_numbers(values)
    found = f"{n_values:,} different values in {len(labels):,} rows"
    insist = f"If each value really is a class, add --kind {shlex.quote(labels.name + '=category')}."
    mostly_lone = n_values >= 10 and 2 * n_lone > len(labels)
    if numbers.null_count() <= n_values // 20:
        has_fractions = (numbers != numbers.round()).any()
        if mostly_lone or (n_values > 20 if has_fractions else n_values > 50 and 10 * n_lone > n_values):
            middle = str(_as_numbers(labels).quantile(0.5)).removesuffix(".0")
            raise InputError(
                f"The target {name} looks like a measurement or an ID: it has {found}. To predict bands of it, add "
                f"for example --cuts={middle} --bands low,high. {insist}"
            )
    elif mostly_lone:
        raise InputError(
            f"The target {name} looks like an ID or free text: it has {found}, such as {listed(values.sort(), 2)}. "
            f"Choose a --target whose values recur. {insist}"
        )


def refuse_other_labels(labels: pl.Series, classes: Array, meant: Iterable[str], to_add: bool) -> None:
    """Raise if the labels seem to be the classes under other names.

    Those in `meant` are new classes on purpose. So may be a lone label of rows that are `to_add` to the model.
    """

    def by_spelling(values: Iterable[object]) -> dict[str, str]:
        return {loosely(as_category(value) or ""): str(value) for value in values}

    known, found = by_spelling(classes.tolist()), by_spelling(labels.drop_nulls().unique().sort())
    accepted = known | by_spelling(meant)
    new = {spelling: label for spelling, label in found.items() if spelling not in accepted}
    alike = {label: known[bare] for spelling, label in new.items() if (bare := spelling.strip(_PUNCTUATION)) in known}
    if alike or len(new) == len(found) > to_add:
        pairs = alike or dict.fromkeys(new.values(), "CLASS")
        remedy = " ".join(shlex.join(["--relabel", old[:60], pairs[old]]) for old in list(pairs)[:4])
        raise InputError(
            f"The labels in {quoted(labels.name)} are {listed(found.values())}, but the model's classes are "
            f"{listed(classes)}. Map them with {remedy} (or map a new class to itself)."
        )


def _as_numbers(labels: pl.Series) -> pl.Series:
    return labels.cast(pl.String).str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
