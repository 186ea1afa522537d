"""Numbers as people write them: 1,234.5 and 1 234,5, with a currency sign or a unit."""

import math
import re
from collections.abc import Iterable

import polars as pl

from plainbayes.errors import InputError, quoted
from plainbayes.files.cells.habits import Scale
from plainbayes.files.cells.reader import GAPS, CellReader, only, tally
from plainbayes.files.options import ReadOptions

_PLAIN = r"\d+|\d*M\d+|\d+M\d*[eE][-+]?\d+"
_GROUPED = r"[1-9]\d{0,2}(?:G\d{3})+(?:M\d+)?|[1-9]\d?(?:G\d\d)+G\d{3}(?:M\d+)?"  # the second is Indian
_WITH_POINT = f"^[-+]?(?:{_PLAIN}|{_GROUPED})$".replace("M", r"\.").replace("G", "[, '’]")
_WITH_COMMA = f"^[-+]?(?:{_PLAIN}|{_GROUPED})$".replace("M", ",").replace("G", "[. '’]")
_PIECES = (
    r"^(?<sign>[-+]?)(?<before>\p{Sc}?) ?(?<digits>[-+]?[.,]?[0-9](?:[\d., '’]*\d)?(?:[eE][-+]?\d+)?)"
    r"(?<after> ?[%\p{Sc}]| ?°[CF]?| [A-Za-zμ/]{1,5}[23]?|[kmc]?[gm]|元|岁)?$"
)
_STAND_IN = r"^(?:[-–—.]+|#[A-Z/0]+[!?]|(?i:[-+]?inf(?:inity)?|na))$"  # a gap, but only among numbers
_MANY = 20  # different numbers; a column with fewer loses little by being read as categories


class NumberReader(CellReader):
    """Gives Int64 for as long as every number is written as an integer, then Float64."""

    def __init__(self, name: str, options: ReadOptions, whole: bool, scale: Scale | None) -> None:
        super().__init__(name, options)
        self.scale = scale  # of the training file, or else of the first batch with signs or from a workbook
        self._whole = whole
        self._cells = self._words = 0
        self._has_long_integers = False
        self._unit = ""
        self._has_sign = False  # whether most of this batch is written with %

    def read(self, cells: pl.Series, decimal: str | None, settled: bool) -> pl.Series | None:
        self._has_sign = False
        if self.gaps is not GAPS:  # the user's gaps may be numbers
            cells = self.tidy(cells)
        values = self._cast(cells, decimal)
        if values is None:
            cells = self.tidy(cells)
            values = self._cast(cells, decimal)
        self._cells += _filled(cells if values is None else values)
        if values is None:
            respelled = self._respell(cells, decimal, settled)
            if respelled is None:
                return None
            cells, values = respelled, self._cast(respelled, ".")
        assert values is not None
        self._whole = values.dtype == pl.Int64
        return values if settled or not self._are_codes(cells, values) else None

    def on_one_scale(self, values: pl.Series, in_workbook: bool) -> pl.Series:
        """The batch just read, with percentages as the earlier ones were."""
        if not (self._has_sign or in_workbook) or not _filled(values):
            return values
        own = Scale.of(values, self._has_sign)
        self.scale = self.scale or own
        if (factor := self.scale.factor_for(own)) == 1:
            return values
        example = "0.86 as 86%" if factor > 1 else "86% as 0.86"
        self.notes[f"Percentages in {self.name} put on the scale of the earlier rows ({example})"] += _filled(values)
        self._whole = False
        return (values * factor).cast(pl.Float64).round_sig_figs(14)

    def _cast(self, cells: pl.Series, decimal: str | None) -> pl.Series | None:
        """The cells as numbers, if Polars can read every one that is not a plain gap. Notes those gaps."""
        for whole in (True, False) if self._whole else (False,):
            values = cells.cast(pl.Int64, strict=False) if whole else _floats(cells, decimal)
            if not whole and not math.isfinite(values.sum()):
                values = only(values, values.is_finite())
            if _filled(values) == _filled(cells):
                return values
            unread = cells.filter(values.is_null())
            if unread.is_in(list(self.gaps)).all():
                self.tidy(unread)
                return values
        return None

    def _respell(self, cells: pl.Series, decimal: str | None, settled: bool) -> pl.Series | None:
        """The cells as Polars reads them, with words as null. None if there are too many words."""
        is_plain = _floats(cells, decimal).is_finite().fill_null(False)
        odd = _spell_plainly(tally(cells.filter(~is_plain)), decimal)
        if not self._unit and (unit := odd["unit"].filter(odd["unit"] != "").mode().min()):
            is_usual = 2 * odd["count"].filter(odd["unit"] == unit).sum() > _filled(cells)
            self._unit = str(unit) if is_usual else ""
        is_read = odd["unit"].is_in(["", self._unit]) & _floats(odd["plain"], ".").is_finite()
        read, unread = odd.filter(is_read), odd.filter(~is_read.fill_null(False))
        self._has_sign = 2 * read["count"].filter(read["unit"] == "%").sum() > _filled(cells)
        kept = cells.str.replace(",", ".", literal=True) if decimal == "," else cells
        plain = kept.zip_with(is_plain, cells.replace_strict(read["cell"], read["plain"], default=None))
        if not settled and not self._bears(unread.filter(~unread["cell"].str.contains(_STAND_IN)), plain):
            return None
        if read["ambiguous"].any():
            raise InputError(
                f"Column {self.name} has {quoted(read['cell'].filter(read['ambiguous']).min())}, where the "
                "comma may mark decimals or thousands. Give the decimal mark: --decimal , or --decimal ."
            )
        self.count("Unreadable numbers", unread, "read as gaps")
        self.count("Cells", read, "read as plain numbers")
        return plain

    def _bears(self, words: pl.DataFrame, plain: pl.Series) -> bool:
        """Whether the words are slips, or one stand-in for a gap, rather than values in their own right."""
        self._words += int(words["count"].sum())
        if words.is_empty() or (self._words == 1 and self._cells >= 5):
            return _filled(plain) > 0 or self._cells > len(plain)
        is_stand_in = words.height == 1 and not re.search(r"\d", words["cell"][0])
        return (is_stand_in or 20 * self._words <= self._cells) and plain.n_unique() > _MANY

    def _are_codes(self, cells: pl.Series, values: pl.Series) -> bool:
        """Whether reading the cells as numbers would lose leading zeros or last digits."""
        if any(abs(end) >= 2**53 for end in (values.min(), values.max()) if isinstance(end, int | float)):
            self._has_long_integers |= cells.str.contains(r"^[-+]?\d{16,}$").any()
        if self._whole:
            return ((cells > "0") & (cells < "1")).any()
        return self._has_long_integers


def find_decimal_mark(cells: Iterable[str]) -> str | None:
    """The decimal mark that most of the telling cells have. 1,234 tells nothing."""
    lines = "\n".join([cell.strip() for cell in set(cells) if len(cell) < 40])
    telling = r"(?m)^[-+$€£]?(?![1-9]\d{0,2}[.,]\d{3}\b(?![.,]))\d+(?:G\d{3})*M\d+(?: ?[%€]|[eE][-+]?\d+)?$"
    with_point = telling.replace("G", r"[,\s]").replace("M", r"\.")
    if "," not in lines:
        return "." if re.search(with_point, lines) else None
    points = len(re.findall(with_point, lines))
    commas = len(re.findall(telling.replace("G", r"[.\s]").replace("M", ","), lines))
    return "," if commas > points else "." if points else None


def _spell_plainly(tallied: pl.DataFrame, mark: str | None) -> pl.DataFrame:
    """Add each cell's `plain` spelling and `unit`, and whether it is `ambiguous`.

    A cell that fits either decimal mark follows the other cells, or else `mark`.
    """
    cells = tallied["cell"]
    cells = only(cells, cells.str.contains(r"^[^A-Za-z]{0,3}[0-9０-９]") & (cells.str.len_bytes() < 80))
    pieces = cells.str.normalize("NFKC").str.replace("−", "-").str.extract_groups(_PIECES).struct.unnest()
    number = pieces["sign"] + pieces["digits"]
    point, comma = number.str.contains(_WITH_POINT), number.str.contains(_WITH_COMMA)
    points, commas = (point & ~comma).any(), (comma & ~point).any()
    if points != commas:
        mark = "." if points else ","
    return tallied.with_columns(
        plain=pl.when(comma if mark == "," else comma & ~point)
        .then(number.str.replace_all("[. '’]", "").str.replace(",", "."))
        .when(point)
        .then(number.str.replace_all("[, '’]", "")),
        unit=pieces["before"] + pieces["after"].fill_null("").str.strip_chars(),
        ambiguous=point & comma & number.str.contains(",") & (mark is None),
    )


def _floats(cells: pl.Series, decimal: str | None) -> pl.Series:
    if decimal == ",":  # a point may then mark thousands, so such cells are left for a closer look
        if (pointed := cells.str.contains(".", literal=True)).any():
            cells = only(cells, ~pointed)
        cells = cells.str.replace(",", ".", literal=True)
    return cells.cast(pl.Float64, strict=False)


def _filled(cells: pl.Series) -> int:
    return len(cells) - cells.null_count()
