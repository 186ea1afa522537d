"""What the readers of numbers, dates and text share: gaps, spaces and notes."""

from abc import ABC, abstractmethod
from collections import Counter

import polars as pl

from plainbayes.errors import listed, quoted
from plainbayes.files.options import ReadOptions

GAPS = frozenset({"", "?", "NA", "N/A", "n/a", "#N/A", "<NA>", "null", "Null", "NULL", "NaN", "nan", "\\N"})
SPACES = " \t\r\n\0\xa0\u3000\u200b\ufeff"


class CellReader(ABC):
    """Reads the batches of one column as one type."""

    def __init__(self, name: str, options: ReadOptions) -> None:
        self.name = quoted(name)
        self.notes = Counter[str]()
        given = [options.missing] if isinstance(options.missing, str) else options.missing
        self.gaps = GAPS if given is None else frozenset(["", *given])
        self._examples: dict[str, str] = {}

    @abstractmethod
    def read(self, cells: pl.Series, decimal: str | None, settled: bool) -> pl.Series | None:
        """The values, or None if the column's type is not `settled` and the cells are something else."""

    def tidy(self, cells: pl.Series) -> pl.Series:
        """The cells without spaces around them, and with gaps as null."""
        trimmed = cells.str.strip_chars(SPACES)
        is_gap = trimmed.is_in(list(self.gaps))
        self.notes["Cells read without the spaces around them"] += int(((trimmed != cells) & ~is_gap).sum())
        if not is_gap.any():
            return trimmed
        for gap, count in tally(trimmed.filter(is_gap)).iter_rows():
            self.notes[f"Cells written {quoted(gap)}, read as gaps"] += count if gap else 0
        return only(trimmed, ~is_gap)

    def count(self, what: str, tallied: pl.DataFrame, outcome: str) -> None:
        """Note what became of some cells. The examples stay the same, so that the counts add up."""
        if tallied.height:
            examples = self._examples.setdefault(what, listed(tallied["cell"].sort().head(2)))
            self.notes[f"{what} in {self.name}, such as {examples}, {outcome}"] += int(tallied["count"].sum())


def tally(cells: pl.Series) -> pl.DataFrame:
    """Each different `cell` with its `count`."""
    return cells.drop_nulls().alias("cell").value_counts()


def only(cells: pl.Series, which: pl.Series) -> pl.Series:
    """The chosen cells, and null in place of the others."""
    return pl.select(pl.when(which).then(cells)).to_series()
