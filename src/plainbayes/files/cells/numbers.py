"""Numbers as people write them: 1,234.5 and 1 234,5, with a currency sign or a unit."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import polars as pl

_PLAIN = r"\d+|\d*M\d+|\d+M\d*[eE][-+]?\d+"
_GROUPED = r"[1-9]\d{0,2}(?:G\d{3})+(?:M\d+)?|[1-9]\d?(?:G\d\d)+G\d{3}(?:M\d+)?"  # the second is Indian
_WITH_POINT = f"^[-+]?(?:{_PLAIN}|{_GROUPED})$".replace("M", r"\.").replace("G", "[, '’]")
_WITH_COMMA = f"^[-+]?(?:{_PLAIN}|{_GROUPED})$".replace("M", ",").replace("G", "[. '’]")
_PIECES = (
    r"^(?<sign>[-+]?)(?<before>\p{Sc}?) ?(?<digits>[-+]?[.,]?\d(?:[\d., '’]*\d)?(?:[eE][-+]?\d+)?)"
    r"(?<after> ?[%\p{Sc}]| ?°[CF]?| [\p{L}/]{1,5}[23]?|[kmc]?[gm]|元|岁)?$"
)


class Respelled(NamedTuple):
    plain: pl.Series  # as Polars reads them, and null where there is no number
    units: pl.Series
    ambiguous: str | None  # a cell such as 1,234 that nothing explains


def find_decimal_mark(cells: Iterable[str]) -> str | None:
    """The decimal mark that most of the telling cells have. 1,234 tells nothing."""
    lines = "\n".join({cell.strip() for cell in cells if len(cell) < 40})
    telling = r"(?m)^[-+$€£]?(?![1-9]\d{0,2}[.,]\d{3}\b(?![.,]))\d+(?:G\d{3})*M\d+(?: ?[%€]|[eE][-+]?\d+)?$"
    points = len(re.findall(telling.replace("G", r"[,\s]").replace("M", r"\."), lines))
    commas = len(re.findall(telling.replace("G", r"[.\s]").replace("M", ","), lines))
    return "," if commas > points else "." if points else None


def respell(cells: pl.Series, mark: str | None) -> Respelled:
    """Spell each cell plainly. Those that fit either decimal mark follow the other cells, or else `mark`."""
    short = cells.set(~cells.str.contains(r"^[^\p{L}\d]{0,3}\d.{0,60}$"), None)  # type: ignore[arg-type]
    if short.null_count() == len(cells):
        return Respelled(short, short, None)
    pieces = short.str.normalize("NFKC").str.replace("−", "-").str.extract_groups(_PIECES).struct.unnest()
    number = pieces["sign"] + pieces["digits"]
    point, comma = number.str.contains(_WITH_POINT), number.str.contains(_WITH_COMMA)
    points, commas = (point & ~comma).sum(), (comma & ~point).sum()
    if not (points and commas):
        mark = "." if points else "," if commas else mark
    either = number.filter(point & comma & number.str.contains("[.,]"))
    by_comma = comma if mark == "," else comma & ~point
    plain = pl.select(
        pl.when(by_comma)
        .then(pl.lit(number).str.replace_all("[. '’]", "").str.replace(",", "."))
        .when(point)
        .then(pl.lit(number).str.replace_all("[, '’]", ""))
    ).to_series()
    units = pieces["before"] + pieces["after"].fill_null("").str.strip_chars()
    return Respelled(plain, units, either[0] if mark is None and len(either) else None)
