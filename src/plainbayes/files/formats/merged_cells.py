"""Cells of an .xlsx sheet that are merged down one column, whose value is stored in the top one alone."""

import re
import zipfile
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

import numpy as np
import polars as pl

_RANGE = re.compile(rb"""mergeCell ref=["']([A-Z]{1,3})(\d{1,7}):\1(\d{1,7})""")


class Merge(NamedTuple):
    """Counted from 0, at A1."""

    column: int
    top: int
    bottom: int


def column_number(letters: bytes) -> int:
    """1 for A."""
    return sum((letter - 64) * 26**at for at, letter in enumerate(letters[::-1]))


def find_merges(path: Path, sheet_name: str) -> list[Merge]:
    """The library that reads the cells does not tell."""
    with zipfile.ZipFile(path) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            return []
        book, links = (
            ElementTree.parse(archive.open(f"xl/{name}")) for name in ("workbook.xml", "_rels/workbook.xml.rels")
        )
        sheet = next(sheet for sheet in book.iterfind(".//{*}sheet") if sheet.get("name") == sheet_name)
        link = next(value for key, value in sheet.items() if key.endswith("}id"))
        target = next(each.attrib["Target"] for each in links.iter() if each.get("Id") == link)
        ranges = _RANGE.findall(archive.read("xl/" + target.removeprefix("/").removeprefix("xl/")))
    merges = (Merge(column_number(letters) - 1, int(top) - 1, int(bottom) - 1) for letters, top, bottom in ranges)
    return [merge for merge in merges if merge.top < merge.bottom]


def filled_down(grid: pl.DataFrame, merges: list[Merge], first_row: int, first_column: int) -> pl.DataFrame:
    """Each merged value in all of its rows. A row that has nothing of its own stays empty."""
    places, tops, bottoms = (np.array(merges) - [first_column, first_row, first_row]).T
    columns, rows = grid.get_columns(), np.arange(grid.height)
    is_empty = grid.select(pl.all_horizontal(pl.all().is_null())).to_series()
    for place in set(places.tolist()).intersection(range(grid.width)):
        if columns[place].count() < 2:  # a note beside the table, with no header over it
            continue
        own = (places == place) & (tops >= 0)
        is_under = np.sort(tops[own]).searchsorted(rows) > np.sort(bottoms[own]).searchsorted(rows)
        above = columns[place].gather(np.maximum.accumulate(np.where(is_under, 0, rows)))
        columns[place] = columns[place].zip_with(is_empty, above)
    return pl.DataFrame(columns)
