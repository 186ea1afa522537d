"""Dates and times."""

import re

import polars as pl

_DAY_FIRST = r"%d\1%m\1%Y"
_DAYS = {
    r"\d{4}([-/.年])\d\d?([-/.月])\d\d?(日?)": r"%Y\1%m\2%d\3",
    r"\d\d?([-/.])\d\d?\1\d{4}": _DAY_FIRST,
    r"\d\d?([- ])[A-Za-z]{3,9}\1\d{4}": r"%d\1%B\1%Y",
    r"[A-Za-z]{3,9} \d\d?(,?) \d{4}": r"%B %d\1 %Y",
}
_TIME = r"(?:(?P<at>[T ])\d\d?:\d\d(?P<s>:\d\d(?:\.\d+)?)?(?P<half> ?[AP]M)?(?P<zone> ?(?:Z|[+-]\d\d(?::?\d\d)?))?)?"
_SHAPES = {re.compile(day + _TIME, re.ASCII): template for day, template in _DAYS.items()}
_MOST_FORMATS = 6


class DateReader:
    """Reads one column, and remembers whether its days come before its months."""

    def __init__(self, day_first: bool | None) -> None:
        self.day_first = day_first
        self.has_times = False
        self.ambiguous: str | None = None  # a cell such as 01/02/2024 that nothing explains

    def read(self, cells: pl.Series) -> pl.Series:
        """Datetimes, in UTC where a zone is given, and null where there is no date."""
        dates = pl.Series(dtype=pl.Datetime("us")).clear(len(cells))
        for _ in range(_MOST_FORMATS):
            unread = cells.filter(dates.is_null()).drop_nulls()
            found = (shape.fullmatch(cell) for cell in unread.head(20) for shape in _SHAPES)
            match = next(filter(None, found), None)
            if match is None:
                break
            more = self._read_like(match, cells)
            dates = dates.zip_with(dates.is_not_null(), more)
            cells = cells.set(cells == match[0], None)  # type: ignore[arg-type]  # it may be 30 February
        return dates

    def _read_like(self, match: re.Match[str], cells: pl.Series) -> pl.Series:
        pattern = match.expand(_SHAPES[match.re])
        if match["at"]:
            self.has_times = True
            pattern += match["at"] + ("%I:%M" if match["half"] else "%H:%M") + ":%S%.f" * bool(match["s"])
            pattern += re.sub("[AP]M", "%p", match["half"] or "") + "%#z" * bool(match["zone"])
        # Polars would take the 24 of 01/02/24 for the year 24.
        cells = cells.set(~cells.str.contains(r"^\d{4}" if pattern[1] == "Y" else r"^.{4,14}\d{4}"), None)  # type: ignore[arg-type]
        if _SHAPES[match.re] != _DAY_FIRST:
            return _parse(cells, pattern)
        by_day, by_month = _parse(cells, pattern), _parse(cells, f"%m{match[1]}%d{pattern[5:]}")
        if self.day_first is None:
            if by_day.null_count() != by_month.null_count():
                self.day_first = by_day.null_count() < by_month.null_count()
            elif match[1] == ".":  # no country writes month.day.year
                self.day_first = True
            elif len(differing := cells.filter(by_day != by_month)):
                self.ambiguous = differing[0]
        return by_day if self.day_first else by_month


def _parse(cells: pl.Series, pattern: str) -> pl.Series:
    return cells.str.to_datetime(pattern, time_unit="us", strict=False).dt.replace_time_zone(None)
