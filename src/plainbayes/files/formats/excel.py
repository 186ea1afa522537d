"""One sheet of a workbook."""

import re
import zipfile
from collections.abc import Collection
from pathlib import Path
from xml.etree.ElementTree import ParseError

import fastexcel
import polars as pl

from plainbayes.errors import InputError, listed, quoted, suggestion
from plainbayes.files import options as limits
from plainbayes.files.formats.grid import HEAD_ROWS, GridReader
from plainbayes.files.formats.merged_cells import column_number, filled_down, find_merges
from plainbayes.files.formats.reader import Batches, Notes, reading
from plainbayes.files.options import ReadOptions

_DAMAGE = fastexcel.FastExcelError, zipfile.BadZipFile, RuntimeError, UnicodeError, ParseError, KeyError, StopIteration


class Sheet(GridReader):
    is_workbook = True

    def __init__(self, path: Path, name: str, options: ReadOptions, known: Collection[str]) -> None:
        super().__init__(name, path.stat().st_size)
        with reading(name, _DAMAGE):
            if zipfile.is_zipfile(path):
                _check_archive(path, name)
            book = fastexcel.read_excel(path.read_bytes())
            sheet = self._choose(book, options.sheet)
            grid = sheet.to_polars()
            numbers = book.load_sheet(sheet.name, header_row=None, dtypes="float").to_polars()
            grid = pl.DataFrame(map(_in_full, grid.get_columns(), numbers.get_columns()))
            if grid.height and zipfile.is_zipfile(path) and (merges := find_merges(path, sheet.name)):
                first_row = book.load_sheet(sheet.name, header_row=None, skip_rows=0).height - grid.height
                stored, grid = grid, filled_down(grid, merges, first_row, sheet.selected_columns[0].absolute_index)
                if not grid.equals(stored):
                    self.remarks.append(f"Gave the value of each merged cell in {name} to all of its rows")
        self.facts.append(f"Excel, sheet {quoted(sheet.name)}")
        start = self.find_table(list(map(list, grid.head(HEAD_ROWS).fill_null("").rows())), options.header, known)
        self._grid = grid.slice(start)

    def batches(self, positions: list[int], notes: Notes) -> Batches:
        yield self.data_of(self._grid, positions, True, notes), 1.0

    def _choose(self, book: fastexcel.ExcelReader, wanted: str | int | None) -> fastexcel.ExcelSheet:
        """The sheet with this name or position, or else the first visible one that holds a table."""
        names = book.sheet_names
        if wanted is not None:
            by_position = {str(position): name for position, name in enumerate(names)}
            name = str(wanted) if wanted in names else by_position.get(str(wanted))
            if name is None:
                raise InputError(f"{self.name} has no sheet {quoted(wanted)}. {suggestion(str(wanted), names)}")
            return book.load_sheet(name, header_row=None, dtypes="string")
        best = None
        for name in names:
            sheet = book.load_sheet(name, header_row=None, dtypes="string")
            if sheet.visible == "visible" and sheet.height > (best.height if best else 0):
                best = sheet
            if best and min(best.height, best.width) > 1:  # more than a cover note
                break
        if best is None:
            raise InputError(f"{self.name} is empty.")
        if others := listed(name for name in names if name != best.name):
            self.remarks.append(f"Read sheet {quoted(best.name)} of {self.name}; --sheet chooses {others}")
            self.name += f" (sheet {quoted(best.name)}; see --sheet)"
        return best


def _in_full(shown: pl.Series, numbers: pl.Series) -> pl.Series:
    """The cells as text. The library's own rounds to nine decimals, gives dates a time and gives times a date."""
    rounded = (shown.cast(pl.Float64, strict=False) != numbers).fill_null(False)
    written = shown.str.replace(r"^1899-12-31 (\d\d:\d\d:\d\d)", "$1").str.strip_suffix(" 00:00:00")
    return numbers.cast(pl.String).zip_with(rounded, written).alias(shown.name)


def _check_archive(path: Path, name: str) -> None:
    """The library holds every cell up to the last one used, and ends the process if memory runs out."""
    with zipfile.ZipFile(path) as archive:
        if not {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}.intersection(archive.namelist()):
            raise InputError(f"{name} is a zip archive, not a table. Unpack it first.")
        if sum(member.file_size for member in archive.infolist()) > limits.LARGEST_WORKBOOK:
            raise InputError(
                f"{name} unpacks to more than {limits.LARGEST_WORKBOOK >> 30} GB, which is the limit. Save it as CSV."
            )
        for member in filter(re.compile(r"xl/worksheets/[^/]+\.xml").fullmatch, archive.namelist()):
            with archive.open(member) as sheet:
                start = sheet.read(4096)
                stated = re.findall(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"', start)
                if stated and _area(stated) <= limits.MOST_SHEET_CELLS:
                    continue
                # The stated size counts empty cells that only have a format.
                used = re.findall(rb'<c r="([A-Z]{1,3})(\d{1,9})"[^>/]*+>', start + sheet.read())
            if used and _area(used) > limits.MOST_SHEET_CELLS:
                raise InputError(
                    f"A sheet of {name} spans more than {limits.MOST_SHEET_CELLS:,} cells, which is the limit. "
                    f"Clear any stray cells, such as {b''.join(used[-1]).decode()}, or save it as CSV."
                )


def _area(cells: list[tuple[bytes, bytes]]) -> int:
    """The size of the rectangle from A1 that covers cells such as (b"XFD", b"12")."""
    return max(map(column_number, dict(cells))) * max(int(row) for _, row in cells)
