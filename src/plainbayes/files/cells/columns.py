"""One column over all its batches: its type, its gaps and its spellings."""

import math
from collections import Counter
from typing import Literal, TypeAlias

import polars as pl

from plainbayes.errors import InputError, listed, quoted
from plainbayes.files.cells.dates import DateReader
from plainbayes.files.cells.numbers import respell
from plainbayes.files.cells.spellings import stray_spellings
from plainbayes.files.options import ReadOptions, check_cell

ColumnType: TypeAlias = Literal["number", "date", "text", "category", "label"]

GAPS = frozenset({"", "?", "NA", "N/A", "n/a", "#N/A", "<NA>", "null", "Null", "NULL", "NaN", "nan", "\\N"})
_NO_NUMBER = r"^(?:[-–—.]+|#[A-Z/0]+[!?]|(?i:[-+]?inf(?:inity)?|na))$"  # a gap, but only among numbers
_MOST_CATEGORIES = 1000
_MANY = 20  # different numbers; a column with fewer loses little by being read as categories


class Column:
    """Converts a column's batches. An inferred type only widens: integers, decimals, text.

    Once `settled`, after a pass over all batches, nothing about it changes.
    """

    def __init__(self, name: str, wanted: ColumnType | None, options: ReadOptions, is_typed: bool) -> None:
        self.name = name
        self.settled = wanted in ("number", "date", "text")
        self.notes = Counter[str]()
        self.outdated = False  # whether a batch already given would now be spelled otherwise
        self._wanted = wanted
        self._is_typed = is_typed
        self._kind: str | None = wanted or ("category" if is_typed else None)
        self._whole = wanted != "number"
        self._dates = DateReader(options.day_first)
        given = [options.missing] if isinstance(options.missing, str) else options.missing
        self._gaps = GAPS if given is None else frozenset(["", *given])
        self._cells = self._words = 0
        self._unit: str | None = None
        self._examples: dict[str, str] = {}
        self._counts: Counter[str] | None = Counter()  # None once there are too many values to be categories
        self._strays: dict[str, str] = {}

    def read(self, cells: pl.Series, decimal: str | None) -> pl.Series:
        cells = cells.alias("")  # Polars takes some names for patterns
        if self._is_typed and (kept := self._keep_type(cells)) is not None:
            return kept
        if cells.dtype.is_nested() or cells.dtype in (pl.Object, pl.Duration):
            raise InputError(f"Column {quoted(self.name)} holds {cells.dtype}, not plain values.")
        cells = cells.cast(pl.String)
        before, values = self.notes.copy(), None
        if self._kind in (None, "number"):
            values = self._numbers(cells, decimal)
        if values is None and self._kind in (None, "date"):
            self.notes = before.copy()
            values = self._read_dates(cells)
        if values is None:
            self.notes = before
            self._kind = self._kind if self._wanted else "category"
            values = self._text(cells)
        return values

    def _keep_type(self, cells: pl.Series) -> pl.Series | None:
        """A column of a format that stores types, unless it has to be read as text."""
        dtype = cells.dtype
        if self._wanted == "number" and (dtype.is_numeric() or dtype == pl.Boolean):
            return cells.cast(pl.Float64)
        if self._wanted == "date" and dtype in (pl.Date, pl.Datetime):
            return cells.cast(pl.Datetime("us"))
        if self._wanted in (None, "label") and dtype not in (pl.String, pl.Categorical, pl.Enum, pl.Null):
            return cells.cast(pl.Float64) if dtype == pl.Decimal else cells
        return None

    def _tidy(self, cells: pl.Series, notes: Counter[str]) -> pl.Series:
        """The cells without spaces around them, and with gaps as null."""
        trimmed = cells.str.strip_chars(" \t\r\n\0\xa0\u3000\u200b\ufeff")
        is_gap = trimmed.is_in(self._gaps).fill_null(False)
        notes["Cells read without the spaces around them"] += int(((trimmed != cells) & ~is_gap).sum())
        if not is_gap.any():
            return trimmed
        for gap, count in trimmed.filter(is_gap).alias("gap").value_counts().rows():
            notes[f"Cells written {quoted(gap)}, read as gaps"] += count if gap else 0
        return _without(trimmed, is_gap)

    def _numbers(self, cells: pl.Series, decimal: str | None) -> pl.Series | None:
        """The cells as numbers, or None if the column turns out to be something else."""
        values = self._cast(cells, decimal) if self._gaps is GAPS else None
        if values is None:
            cells = self._tidy(cells, self.notes)
            values = self._cast(cells, decimal)
        if self._kind is None and cells.null_count() == len(cells):
            return cells
        self._cells += cells.count()
        if values is None:
            respelled = self._respell(cells, decimal)
            if respelled is None:
                return None
            cells, values = respelled, self._cast(respelled, ".")
        if values is None or (not self.settled and _are_codes(cells, values)):
            return None
        self._kind, self._whole = "number", values.dtype == pl.Int64
        return values

    def _cast(self, cells: pl.Series, decimal: str | None) -> pl.Series | None:
        """The cells as numbers if Polars can read every one."""
        if self._whole and (values := cells.cast(pl.Int64, strict=False)).count() == cells.count():
            return values
        values = _floats(cells, decimal)
        if values.count() == cells.count() and (math.isfinite(values.sum()) or values.is_finite().all()):
            return values
        return None

    def _respell(self, cells: pl.Series, decimal: str | None) -> pl.Series | None:
        """The cells as Polars reads them, with words as null. None if there are too many words."""
        is_odd = ~_floats(cells, decimal).is_finite().fill_null(False) & cells.is_not_null()
        odd, counts = cells.filter(is_odd).alias("cell").value_counts().get_columns()
        plain, units, ambiguous = respell(odd, decimal)
        if plain.count() == 0 and counts.sum() == cells.count() and self._kind is None:
            return None
        if self._unit is None and (unit := units.filter(units != "").mode().min()):
            self._unit = str(unit) if 2 * counts.filter(units == unit).sum() > cells.count() else None
        fits = units.is_in(["", self._unit or ""]) & plain.cast(pl.Float64, strict=False).is_finite()
        plain = _without(plain, ~fits.fill_null(False))
        read = cells.str.replace(",", ".", literal=True).zip_with(~is_odd, cells).replace(odd, plain)
        is_word = plain.is_null() & ~odd.str.contains(_NO_NUMBER)
        if not self.settled and not self._bears(odd.filter(is_word), int(counts.filter(is_word).sum()), read):
            return None
        if ambiguous:
            raise InputError(
                f"Column {quoted(self.name)} has {quoted(ambiguous)}, where the comma may mark decimals or "
                "thousands. Give the decimal mark with --decimal , or --decimal ."
            )
        self._count("Unreadable numbers in {}, such as {}, read as gaps", odd, counts, plain.is_null())
        self._count(
            "Numbers in {}, such as {}, read without their marks and units", odd, counts, plain.is_not_null()
        )
        return read

    def _bears(self, words: pl.Series, count: int, values: pl.Series) -> bool:
        """Whether the words are slips or a stand-in for a gap, rather than values in their own right."""
        self._words += count
        if count == 0 or (self._words == 1 and self._cells >= 5):
            return self._kind is not None or values.count() > 0
        stand_in = len(words) == 1 and not words.str.contains(r"\d").any()
        return (stand_in or 20 * self._words <= self._cells) and values.n_unique() > _MANY

    def _read_dates(self, cells: pl.Series) -> pl.Series | None:
        cells = self._tidy(cells, self.notes)
        dates = self._dates.read(cells)
        if example := self._dates.ambiguous:
            cause = (
                f"Column {quoted(self.name)} has {quoted(example)}, where the day or the month may be first"
            )
            if self.settled:
                raise InputError(f"{cause}. Say which with --day-first or --month-first.")
            self._examples["dates"] = f"{cause}. Cells kept as text (see --day-first and --month-first)"
            return None
        unread = cells.filter(dates.is_null()).drop_nulls()
        if not self.settled and len(unread) > max(
            self._kind is not None or dates.count() >= 4, len(cells) // 20
        ):
            return None
        self._count("Unreadable dates in {}, such as {}, read as gaps", unread, *_each_once(unread))
        self._kind = "date"
        return dates if self._wanted or self._dates.has_times else dates.cast(pl.Date)

    def _text(self, cells: pl.Series) -> pl.Series:
        if "dates" in self._examples:
            self.notes[self._examples["dates"]] += cells.count()
        if self._counts is None:
            return self._checked(self._tidy(cells, self.notes))
        found, counts = cells.drop_nulls().alias("cell").value_counts().get_columns()
        if self._wanted == "label" and self._gaps is GAPS and _are_two_letter_codes(found):
            self._gaps = GAPS - {"NA"}
        values = self._checked(self._tidy(found, Counter()))
        if not values.equals(found):
            cells = self._tidy(cells, self.notes)
        if len(values) > _MOST_CATEGORIES or len(self._counts) > _MOST_CATEGORIES:
            self.outdated |= bool(self._strays)
            self._counts, self._strays = None, {}
        elif not self.settled:
            self._learn_spellings(self._counts, values, counts)
        for stray, usual in self._strays.items():
            count = int(counts.filter(values == stray).sum())
            self.notes[f"Cells of {quoted(self.name)} written {quoted(stray)}, read as {quoted(usual)}"] += (
                count
            )
        if self._strays:
            cells = cells.replace(self._strays)
        return self._as_label(cells, values.replace(self._strays)) if self._wanted == "label" else cells

    def _learn_spellings(self, seen: Counter[str], values: pl.Series, counts: pl.Series) -> None:
        earlier = list(seen)
        for value, count in sorted(pl.DataFrame([values.alias("cell"), counts]).drop_nulls().rows()):
            seen[value] += count
        strays = stray_spellings(seen)
        self.outdated |= any(strays.get(value) != self._strays.get(value) for value in earlier)
        self._strays = strays

    def _as_label(self, cells: pl.Series, values: pl.Series) -> pl.Series:
        """Integers only if they would be written back the same: 1, but not +1 or 01."""
        self._whole &= not self._is_typed and values.cast(pl.Int64, strict=False).cast(pl.String).equals(
            values
        )
        return cells.cast(pl.Int64) if self._whole else cells

    def _checked(self, cells: pl.Series) -> pl.Series:
        check_cell(f"Column {quoted(self.name)}", cells.str.len_bytes().max() or 0)  # type: ignore[arg-type]
        return cells

    def _count(self, text: str, cells: pl.Series, counts: pl.Series, which: pl.Series) -> None:
        if which.any():
            examples = self._examples.setdefault(text, listed(cells.filter(which).unique().sort().head(2)))
            self.notes[text.format(quoted(self.name), examples)] += int(counts.filter(which).sum())


def _each_once(cells: pl.Series) -> tuple[pl.Series, pl.Series]:
    return cells.is_not_null().cast(pl.UInt32), cells.is_not_null()


def _without(cells: pl.Series, which: pl.Series) -> pl.Series:
    return cells.zip_with(~which, cells.clear(len(cells)))


def _floats(cells: pl.Series, decimal: str | None) -> pl.Series:
    if decimal == ",":  # a point may then mark thousands, so those cells are left for a closer look
        cells = cells.str.replace_many([",", "."], [".", "!"])
    return cells.cast(pl.Float64, strict=False)


def _are_codes(cells: pl.Series, values: pl.Series) -> bool:
    """Whether reading the cells as numbers would lose leading zeros or digits."""
    if values.dtype == pl.Int64:
        padded = cells.filter(cells.str.starts_with("0"))
        return bool((padded != "0").any())
    huge = max(abs(values.min() or 0), abs(values.max() or 0)) >= 2**53  # type: ignore[arg-type]
    return huge and bool(cells.str.contains(r"^[-+]?\d{16,}$").any())


def _are_two_letter_codes(values: pl.Series) -> bool:
    """Whether NA stands among the likes of EU and AS, and so is North America or Namibia."""
    return len(values) > 2 and bool(values.str.contains("^[A-Z]{2}$").all())
