"""One column over all its batches, and the choice of its type."""

import re
from collections import Counter
from typing import Literal, TypeAlias

import polars as pl

from plainbayes.errors import InputError, quoted
from plainbayes.files.cells.categories import TextReader
from plainbayes.files.cells.dates import SHORT_YEAR, DateReader, find_date
from plainbayes.files.cells.habits import Habits
from plainbayes.files.cells.numbers import NumberReader
from plainbayes.files.cells.reader import SPACES, CellReader
from plainbayes.files.options import ReadOptions

ColumnType: TypeAlias = Literal["number", "date", "text", "category", "label"]

_NUMBER_START = re.compile(r"\W{0,3}\d")
_FRACTION = re.compile(r"-?\d*\.\d+")
_PROSE_BYTES = 60  # stored text that is longer than this on average is left exactly as it is


def is_plain(dtype: pl.DataType) -> bool:
    return not dtype.is_nested() and dtype not in (pl.Object, pl.Duration)


class ColumnReader:
    """Converts a column's batches. The first values choose an inferred type; later ones can make it text.

    Once `settled`, by the caller's type or by a pass over all batches, nothing about it changes.
    `is_typed` says that the input stores its own types.
    """

    def __init__(
        self, name: str, wanted: ColumnType | None, options: ReadOptions, is_typed: bool, habits: Habits
    ) -> None:
        self.settled = wanted in ("number", "date", "text")
        self._name = name
        self._wanted = wanted
        self._options = options
        self._is_typed = is_typed
        self._scale, self._day_first = habits.scales.get(name), habits.day_first
        self._text = TextReader(name, options, wanted == "label", whole=wanted == "label" and not is_typed)
        self._reader: CellReader | None = self._text if wanted or is_typed else None
        self.remark: str | None = None
        if wanted == "number":
            self._reader = NumberReader(name, options, whole=False, scale=self._scale)
        elif wanted == "date":
            self._reader = DateReader(name, options, with_times=True, usual_day_first=self._day_first)
        elif wanted not in (None, "text", "category", "label"):
            raise InputError(f"{quoted(wanted)} is no column type: number, date, text, category or label.")

    @property
    def outdated(self) -> bool:
        return self._text.outdated

    def add_habits(self, habits: Habits) -> None:
        reader = self._reader
        if isinstance(reader, DateReader) and habits.day_first is None:
            habits.day_first = reader.shown_day_first
        elif isinstance(reader, NumberReader) and reader.scale and reader.scale.may_be_percent:
            habits.scales[self._name] = reader.scale

    def take_notes(self) -> Counter[str]:
        """The notes since they were last taken."""
        reader = self._reader or self._text
        notes, reader.notes = reader.notes, Counter()
        return notes

    def read(self, cells: pl.Series, decimal: str | None, in_workbook: bool) -> pl.Series:
        cells = cells.alias("")  # Polars takes some names for patterns
        if self._is_typed and (kept := self._as_stored(cells)) is not None:
            return kept
        if not is_plain(cells.dtype):
            raise InputError(f"Column {quoted(self._name)} holds {cells.dtype}, not plain values.")
        cells = cells.cast(pl.String)
        self._reader = self._reader or self._choose_reader(cells, decimal)
        values = (self._reader or self._text).read(cells, decimal, self.settled)
        if values is not None:
            return self._reader.on_one_scale(values, in_workbook) if isinstance(self._reader, NumberReader) else values
        if isinstance(self._reader, DateReader) and self._reader.ambiguity:
            self.remark = f"{self._reader.ambiguity}, so it stays text (see --day-first, --month-first)"
        self._reader = self._text
        self._text.is_clean = False
        return self._text.read(cells, decimal, self.settled)

    def _choose_reader(self, cells: pl.Series, decimal: str | None) -> CellReader | None:
        """The reader to try, or None while there are only gaps."""
        values = self._values(cells.head(200))
        if len(values) < 2:  # a single word may stand in for gaps among later numbers
            values = self._values(cells.unique(maintain_order=True).head(200))
        if find_date(values):
            return DateReader(self._name, self._options, with_times=False, usual_day_first=self._day_first)
        if values and all(map(SHORT_YEAR.fullmatch, values)):
            self.remark = (
                f"The century is unclear in {quoted(values[0])} of {quoted(self._name)}, so it stays text "
                "(for dates, save the years with four digits)"
            )
        if any(map(_NUMBER_START.match, values)):
            has_fractions = decimal != "," and any(map(_FRACTION.fullmatch, values))  # saves trying integers
            return NumberReader(self._name, self._options, whole=not has_fractions, scale=self._scale)
        return self._text if values else None

    def _values(self, cells: pl.Series) -> list[str]:
        trimmed = dict.fromkeys([cell.strip(SPACES) for cell in dict.fromkeys(cells.to_list()) if cell])
        return [value for value in trimmed if value not in self._text.gaps]

    def _as_stored(self, cells: pl.Series) -> pl.Series | None:
        """The cells of a format that stores types, unless they have to be read as text."""
        dtype, wanted = cells.dtype, self._wanted
        if wanted == "number" and (dtype.is_numeric() or dtype == pl.Boolean):
            return cells.cast(pl.Float64)
        if wanted == "date" and dtype in (pl.Date, pl.Datetime):
            return cells.cast(pl.Datetime("us"))
        if wanted in (None, "label") and dtype not in (pl.String, pl.Categorical, pl.Enum, pl.Null):
            return cells.cast(pl.Float64) if dtype == pl.Decimal else cells
        if wanted in (None, "text") and dtype == pl.String:
            return cells if cells.str.len_bytes().sum() > _PROSE_BYTES * len(cells) else None
        return None
