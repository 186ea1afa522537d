"""Text, categories and labels, and stray spellings such as "yes" among "Yes"."""

import re
import unicodedata
from collections import Counter

import polars as pl

from plainbayes.errors import quoted
from plainbayes.files.cells.reader import GAPS, SPACES, CellReader, tally
from plainbayes.files.options import ReadOptions

_MOST_CATEGORIES = 10_000
_ENDING = re.compile(r"(?<=\w)[.。]$|(?<=\d)\.0+$")  # as in "pass." and "1.0"
_INTEGER = re.compile("0|-?[1-9][0-9]{0,17}")


def name_key(name: str) -> str:
    """What "Study Hours", "study_hours" and "StudyHours" have in common."""
    return re.sub(r"[ _]|(?<=[^\W\d])[-.](?=[^\W\d])", "", folded(name))


def folded(text: str) -> str:
    """What is left of a name or a category when case, spacing and Unicode form are set aside."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


class TextReader(CellReader):
    """Gives strings. Until the column is settled, it learns which spellings are stray."""

    def __init__(self, name: str, options: ReadOptions, is_label: bool = False, whole: bool = False) -> None:
        super().__init__(name, options)
        self.outdated = False  # whether a batch already given would now be spelled otherwise
        self.is_clean = True  # whether it has seen every cell so far, and none had spaces or was a gap
        self._is_label = is_label
        self._whole = whole  # labels are integers if they would be written back the same: 1, not +1 or 01
        self._is_varied = False
        self._groups: dict[str, Counter[str]] = {}  # the spellings of each folded value
        self._group_of: dict[str, Counter[str]] = {}
        self._usual: dict[str, str] = {}

    def read(self, cells: pl.Series, decimal: str | None, settled: bool) -> pl.Series:
        if self._is_varied:
            return self.tidy(cells)
        if settled and self._groups and self.is_clean and not self._usual:
            return cells.cast(pl.Int64) if self._whole else cells
        tallied = tally(cells)
        most = max(1000, min(len(cells) // 2, _MOST_CATEGORIES))
        is_varied = tallied.height > most or len(self._groups) > _MOST_CATEGORIES
        if is_varied and not (self._is_label or (settled and self._usual)):
            self._is_varied = True
            self.outdated |= bool(self._usual)
            return self.tidy(cells)
        written = dict(zip(tallied["cell"].to_list(), tallied["count"].to_list(), strict=True))
        if self._is_label and self.gaps is GAPS and _are_two_letter_codes(list(written)):
            self.gaps = GAPS - {"NA"}
        counts = Counter[str]()
        for cell, count in written.items():
            if (value := cell.strip(SPACES)) not in self.gaps:
                counts[value] += count
        if counts.keys() != written.keys():
            self.is_clean = False
            cells = self.tidy(cells)
        if not settled and len(self._groups) <= _MOST_CATEGORIES:
            self._learn(counts)
        if strays := {stray: usual for stray, usual in self._usual.items() if stray in counts}:
            cells = cells.replace(strays)
        for stray, usual in strays.items():
            text = f"Cells of {self.name} written {quoted(stray)}, read as {quoted(usual)}"
            self.notes[text] += counts[stray]
        self._whole = self._whole and all(_INTEGER.fullmatch(strays.get(value, value)) for value in counts)
        return cells.cast(pl.Int64) if self._whole else cells

    def _learn(self, counts: Counter[str]) -> None:
        new = counts.keys() - self._group_of.keys()
        for value in new:
            key = _ENDING.sub("", folded(value)) if len(value) <= 100 else value
            self._group_of[value] = self._groups.setdefault(key, Counter())
        for value, count in counts.items():
            self._group_of[value][value] += count
        mixed = [group for group in self._groups.values() if len(group) > 1]
        usual = dict(pair for group in mixed for pair in _strays(group))
        changed = {value for value, _ in usual.items() ^ self._usual.items()}
        self.outdated |= bool(changed - new)
        self._usual = usual


def _strays(spellings: Counter[str]) -> list[tuple[str, str]]:
    """Each stray spelling with the usual one."""
    usual = max(sorted(spellings), key=spellings.__getitem__)
    key = folded(usual)

    def may_differ(other: str) -> bool:
        """Whether case may carry meaning: the letters a and A, the genes Aa and aa, the units mW and MW."""
        if not key.isalpha() or key in ("no", "ok"):
            return False
        return len(set(key)) == 1 or (len(key) == 2 and 5 * spellings[other] > spellings[usual])

    others = spellings.keys() - {usual} if spellings[usual] > 1 else ()
    return [(other, usual) for other in sorted(others) if not may_differ(other)]


def _are_two_letter_codes(values: list[str]) -> bool:
    """Whether NA stands among the likes of EU and AS, and so is North America or Namibia."""
    return len(values) > 2 and all(re.fullmatch("[A-Z]{2}", value) for value in values)
