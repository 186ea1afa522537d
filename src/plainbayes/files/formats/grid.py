"""Finding the table in a grid of cells: what stands above it, its header, and rows that are no data."""

import re
from collections import Counter
from collections.abc import Collection
from itertools import dropwhile
from statistics import median_high, median_low

import polars as pl

from plainbayes.errors import InputError, listed, quoted
from plainbayes.files.formats.header import (
    are_numbers,
    find_top,
    is_header,
    is_more_than_caption,
    is_units,
    is_word,
    n_filled,
)
from plainbayes.files.formats.reader import Notes, Reader
from plainbayes.files.options import check_width

HEAD_ROWS = 100
_FOOTER = re.compile(r"(?i)(?:grand )?totals?:?|sum|summe|gesamt|average|合计|总计|平均[分值]?|```")


class GridReader(Reader):
    """For input whose header has to be found: delimited text or a sheet."""

    def find_table(self, rows: list[list[str]], header: bool | None, known: Collection[str]) -> int:
        """Name the columns from the first rows, and return how many rows stand before the data."""
        lengths = list(map(len, rows))
        width = max(lengths, default=0)
        check_width(self.name, width)
        rows = [[cell.strip() for cell in row] + [""] * (width - len(row)) for row in rows]
        filled = [row for row in rows if any(row)]
        if not filled:
            raise InputError(f"{self.name} is empty.")
        others = [row for row in filled if row != filled[0]] or filled  # joined files repeat their header
        lower_half = zip(*others[len(others) // 2 :], strict=True)
        numeric = [place for place, cells in enumerate(lower_half) if are_numbers(cells)]
        top = find_top(rows, numeric, median_high(map(n_filled, filled)))
        body = [row for row in rows[top + 1 :] if any(row)]
        if header is None:
            header = is_header(rows[top], body, numeric, known)
        if not header:  # only a lone caption is sure to be no data
            top = next((at for at, row in enumerate(rows[:top]) if is_more_than_caption(row)), top)
        start = top + header
        if above := [next(filter(None, row)) for row in rows[:top] if any(row)]:
            self.remarks.append(f"Skipped the rows above the table in {self.name}: {listed(above, 3)}")
            self.facts.append(f"{top} {'row' if top == 1 else 'rows'} skipped at the top")
        if header and len(body) > 1 and is_units(rows[start], rows[top], body[1:], numeric):
            units = listed(filter(None, rows[start]), 3)
            self.remarks.append(f"Skipped the row under the header of {self.name} as units: {units}")
            start += 1
        self.facts.append("with a header" if header else "no header")
        self.headed = header
        # A cell past both the header and most rows has no column.
        self.width = max(lengths[top], median_low(lengths[at] for at in range(top, len(rows)) if any(rows[at])))
        self._top = rows[top][: self.width]
        has_row_names = len({row[0] for row in body if row[self.width - 1]}) == len(body)
        if header and 1 < lengths[top] == self.width - 1 and has_row_names:  # as R writes them
            self._top.insert(0, self._top.pop())
            self.remarks.append(f"The header of {self.name} is a cell short: took the first column for row names")
        self._name_columns(body if header else filled)
        return start

    def _name_columns(self, body: list[list[str]]) -> None:
        names = self._top if self.headed else [""] * len(self._top)
        uses = [len(body) - cells.count("") for cells in zip(*body, strict=True)] or [0] * len(names)
        if self.headed:  # an unnamed column that is all but empty holds spills and scribbles
            self._places = [at for at, name in enumerate(names) if name or uses[at] * 20 > len(body)]
        else:
            self._places = list(range(max((at for at, used in enumerate(uses[: self.width]) if used), default=0) + 1))
        self.columns = []
        taken, repeats, renamed = set(names), Counter[str](), []
        for position, place in enumerate(self._places):
            name = given = " ".join(names[place].split("\n")) or f"column_{position}"
            repeats[given] += 1
            while (repeats[given] > 1 or not names[place]) and name in taken:
                name = f"{given}_{max(repeats[given], 2)}"
                repeats[given] += name in taken
            if name != given:
                renamed.append(name)
            taken.add(name)
            self.columns.append(name)
        if renamed:
            self.remarks.append(f"Renamed the columns that repeat a name to {listed(renamed)}")
        if unused := len(names) - len(self._places):
            self.remarks.append(f"Left out {unused} unnamed, empty or nearly empty columns of {self.name}")

    def data_of(self, grid: pl.DataFrame, positions: list[int], final: bool, notes: Notes) -> list[pl.Series]:
        """The chosen columns of a stretch of the grid, without the rows that are no data."""
        if final and len(self._places) > 1 and (below := _footnotes(grid)):
            notes[f"Rows under the table skipped, such as {quoted(below[0])}"] += len(list(filter(None, below)))
            grid = grid.head(-len(below))
        anchor = self._places[-1]
        if _has_blanks(grid.to_series(anchor)) and _has_blanks(grid.to_series(self._places[0])):
            empty = grid.select(pl.all_horizontal(pl.all().str.strip_chars().fill_null("") == "")).to_series()
            notes["Empty rows skipped"] += int(empty.sum())
            grid = grid.filter(~empty)
        if self.headed and grid.width > 1 and (grid.to_series(anchor) == self._top[anchor]).any():
            same = (pl.nth(at).fill_null("").str.strip_chars() == self._top[at] for at in self._places)
            repeated = grid.select(pl.all_horizontal(same)).to_series()
            notes["Repeats of the header skipped"] += int(repeated.sum())
            grid = grid.filter(~repeated)
        if final and (footer := _footer(grid)):
            notes[f"Last rows skipped because they begin with {quoted(footer)}"] += 1
            grid = grid.head(-1)
        columns = grid.get_columns()
        for place in set(range(grid.width)).difference(self._places):
            notes["Cells left out with the unnamed columns"] += int((~_is_blank(columns[place])).sum())
        return [columns[self._places[position]] for position in positions]


def _is_blank(cells: pl.Series) -> pl.Series:
    return cells.str.strip_chars().fill_null("") == ""


def _has_blanks(cells: pl.Series) -> bool:
    """The least and the greatest cell rule most columns out: a space sorts before ASCII's letters or after them."""
    if not cells.null_count() and str(cells.min()) >= "!" and str(cells.max()) < "\x80":
        return False
    return _is_blank(cells).any()


def _footnotes(grid: pl.DataFrame) -> list[str]:
    """The last few rows, if they follow an empty row and have only words in their first cell."""
    lines: list[str] = []
    for row in reversed(grid.tail(10).rows()):
        first, *others = ((cell or "").strip() for cell in row)
        if any(others) or (first and not is_word(first)):
            break
        lines.insert(0, first)
    after_gap = lines[lines.index("") :] if "" in lines else []
    return list(dropwhile(lambda line: not line, after_gap))


def _footer(grid: pl.DataFrame) -> str | None:
    """The word that marks the last row as totals, unless other rows have it too."""
    if grid.height < 2 or grid.width < 2:
        return None
    cells = [(place, cell) for place, cell in enumerate(grid.row(-1)) if cell and cell.strip()]
    place, first = cells[0] if cells else (0, "")
    is_footer = _FOOTER.fullmatch(first.strip()) and not any(is_word(cell.strip()) for _, cell in cells[1:])
    return first if is_footer and (grid.to_series(place) == first).sum() == 1 else None
