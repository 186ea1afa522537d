"""Results as an Excel workbook, in which text is always a text cell."""

from collections.abc import Iterator
from datetime import date, datetime
from io import BytesIO
from itertools import chain
from math import isfinite, isnan
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

import polars as pl
from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from plainbayes.errors import InputError, quoted

_MOST_ROWS = 1_048_575  # under the header
_MOST_COLUMNS = 16_384
_LONGEST_TEXT = 32_767
_MOST_DIGITS = 15


def write_workbook(batches: Iterator[pl.DataFrame], file: BinaryIO) -> None:
    held, height = [], 0
    for batch in batches:  # all of them before the slow part, so that a refusal comes quickly
        height += batch.height
        _check_limits(batch, height)
        held.append(batch)
    packed = BytesIO()
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        book = Workbook(packed, {"constant_memory": True, "tmpdir": scratch, "remove_timezone": True})
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        styles = {date: "yyyy-mm-dd", datetime: "yyyy-mm-dd hh:mm:ss"}
        formats = {kind: book.add_format({"num_format": style}) for kind, style in styles.items()}
        names = held[0].columns if held else []
        sheet.set_column(0, max(len(names) - 1, 0), 18)
        for row, values in enumerate(chain([names], *(batch.iter_rows() for batch in held))):
            for column, value in enumerate(values):
                _write_cell(sheet, row, column, value, formats)
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None
    file.write(packed.getbuffer())


def _write_cell(sheet: Any, row: int, column: int, value: object, formats: dict[type[date], Any]) -> None:
    if value is None or (isinstance(value, float) and isnan(value)):
        return
    if isinstance(value, bool):
        sheet.write_boolean(row, column, value)
    elif (isinstance(value, float) and isfinite(value)) or (isinstance(value, int) and abs(value) < 10**_MOST_DIGITS):
        sheet.write_number(row, column, value)
    elif isinstance(value, date) and value.year > 1900:
        sheet.write_datetime(row, column, value, formats[type(value)])
    elif (text := str(value)).startswith("<r>"):  # XlsxWriter would copy this into the file as markup
        sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    else:
        sheet.write_string(row, column, text)


def _check_limits(batch: pl.DataFrame, height: int) -> None:
    def refuse(limit: str) -> InputError:
        return InputError(f"Excel holds at most {limit}. Write a .csv or .parquet file instead.")

    if height > _MOST_ROWS:
        raise refuse(f"{_MOST_ROWS:,} rows under a header, and the results have more")
    if batch.width > _MOST_COLUMNS:
        raise refuse(f"{_MOST_COLUMNS:,} columns, and the results have {batch.width:,}")
    for cells in batch:
        texts = [cells.name]
        if cells.dtype in (pl.String, pl.Categorical, pl.Enum):
            values = cells.alias("").cast(pl.String)
            texts.extend(values.filter(values.str.len_bytes() > _LONGEST_TEXT // 2))
        if any(len(text.encode("utf-16-le")) > 2 * _LONGEST_TEXT for text in texts):
            raise refuse(f"{_LONGEST_TEXT:,} characters in a cell, and column {quoted(cells.name)} has more")
