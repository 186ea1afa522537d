"""Dates and times."""

import re

import polars as pl

from plainbayes.errors import InputError, quoted
from plainbayes.files.cells.reader import CellReader, only, tally
from plainbayes.files.options import ReadOptions

_DAY_FIRST = r"%d\1%m\1%Y"
_DAYS = {
    r"\d{4}([-/.年])\d\d?([-/.月])\d\d?(日?)": r"%Y\1%m\2%d\3",
    r"\d\d?([-/.])\d\d?\1\d{4}": _DAY_FIRST,
    r"\d\d?([- ])[A-Za-z]{3,9}\1\d{4}": r"%d\1%B\1%Y",
    r"[A-Za-z]{3,9} \d\d?(,?) \d{4}": r"%B %d\1 %Y",
}
_TIME = (
    r"(?:(?P<at>[T ])\d\d?:\d\d(?P<seconds>:\d\d(?:\.\d+)?)?"
    r"(?P<half> ?[AP]M)?(?P<zone> ?(?:Z|[+-]\d\d(?::?\d\d)?))?)?"
)
_SHAPES = {re.compile(day + _TIME, re.ASCII): template for day, template in _DAYS.items()}
SHORT_YEAR = re.compile(r"(?:\d\d?/\d\d?/|\d\d?-[A-Z][a-z]{2}-|[0-3]\d\.[01]\d\.)\d\d(?: \d\d?:\d\d.*)?")
_MOST_FORMATS = 6


def find_date(cells: list[str]) -> re.Match[str] | None:
    """The first of the first few cells that has the shape of a date."""
    return next(
        filter(None, (shape.fullmatch(cell) for cell in cells[:20] if len(cell) >= 8 for shape in _SHAPES)), None
    )


class DateReader(CellReader):
    """Gives Date until a cell has a time, then Datetime, in UTC where a zone is written."""

    def __init__(self, name: str, options: ReadOptions, with_times: bool, usual_day_first: bool | None) -> None:
        super().__init__(name, options)
        self.ambiguity: str | None = None  # says why, if the order of day and month is unknown
        self.shown_day_first: bool | None = None  # if the cells themselves have shown it
        self._day_first, self._usual_day_first = options.day_first, usual_day_first
        self._has_assumed = False  # whether a batch was read in the usual order for want of a sign
        self._with_times = with_times
        self._cells = self._words = 0

    def read(self, cells: pl.Series, decimal: str | None, settled: bool) -> pl.Series | None:
        untried = cells = self.tidy(cells)
        dates = pl.Series(dtype=pl.Datetime("us")).clear(len(cells))
        for _ in range(_MOST_FORMATS):
            match = find_date(untried.drop_nulls().head(20).to_list())
            if match is None:
                break
            dates = dates.fill_null(self._read_like(match, untried))
            untried = only(untried, dates.is_null() & (untried != match[0]))  # it may be 30 February
        if self.ambiguity and settled:
            raise InputError(f"{self.ambiguity}. Say which with --day-first or --month-first.")
        words = cells.filter(dates.is_null()).drop_nulls()
        self._cells += cells.count()
        self._words += len(words)
        if not settled and (self.ambiguity or self._words > max(self._cells >= 5, self._cells // 20)):
            return None
        self.count("Unreadable dates", tally(words), "read as gaps")
        return dates if self._with_times else dates.cast(pl.Date)

    def _read_like(self, match: re.Match[str], cells: pl.Series) -> pl.Series:
        pattern = match.expand(_SHAPES[match.re])
        if match["at"]:
            self._with_times = True
            pattern += match["at"] + ("%I:%M" if match["half"] else "%H:%M")
            pattern += ":%S%.f" * bool(match["seconds"]) + re.sub("[AP]M", "%p", match["half"] or "")
            pattern += "%#z" * bool(match["zone"])
        # Polars would take the 24 of 01/02/24 for the year 24.
        cells = only(cells, cells.str.contains("^[0-9]{4}" if pattern[1] == "Y" else "^[^:]{4,14}[0-9]{4}"))
        if _SHAPES[match.re] != _DAY_FIRST:
            return _parse(cells, pattern)
        by_day, by_month = _parse(cells, pattern), _parse(cells, f"%m{match[1]}%d{pattern[5:]}")
        if self._day_first is None:
            if by_day.null_count() != by_month.null_count():
                self._day_first = self.shown_day_first = by_day.null_count() < by_month.null_count()
                if self._has_assumed and self._day_first != self._usual_day_first:
                    self.ambiguity = f"Late dates of {self.name} have day and month in another order than in training"
            elif match[1] == ".":  # no country writes month.day.year
                self._day_first = True
            elif self._usual_day_first is not None:
                self._has_assumed |= (by_day != by_month).any()
                return by_day if self._usual_day_first else by_month
            elif len(differing := cells.filter(by_day != by_month)):
                self.ambiguity = f"Day or month may be first in {quoted(differing[0])} of {self.name}"
        return by_day if self._day_first else by_month


def _parse(cells: pl.Series, pattern: str) -> pl.Series:
    return cells.str.to_datetime(pattern, time_unit="us", strict=False).dt.replace_time_zone(None)
