"""Writing results a batch at a time, as CSV, Parquet, JSON Lines or Excel."""

import codecs
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from io import BytesIO
from itertools import chain, pairwise
from pathlib import Path
from typing import BinaryIO

import polars as pl

from plainbayes.errors import InputError, listed, note
from plainbayes.files.atomic import PathLike, writing

_FORMULA = r"^(?:[\t\r]|\s*[-+=@－＋＝＠])"
_HARMLESS = r"^(?:[-+]+|[=@－＋]|[-+](?:\d[\d,]*\.?\d*|\.\d+)(?:[eE][-+]?\d+)?%?)$"  # bare labels and numbers
_CONTROL = r"[\p{Cc}\u{202a}-\u{202e}\u{2066}-\u{2069}&&[^\n\t]]"


def write_results(batches: Iterable[pl.DataFrame], path: PathLike | None, inputs: Iterable[PathLike] = ()) -> int:
    """Write the batches in the format that the path ends in, and return the number of rows.

    None or "-" is CSV on standard output. A file is either written whole or left as it was.
    """
    rows = 0

    def counted() -> Iterator[pl.DataFrame]:
        nonlocal rows
        for batch in batches:
            rows += batch.height
            yield batch

    if path is None or str(path) == "-":
        sys.stdout.flush()
        _write_csv(counted(), sys.stdout.buffer, for_excel=False)
        sys.stdout.buffer.flush()
        return rows
    write = _WRITERS.get(Path(path).suffix.lower())
    if write is None:
        raise InputError(f"The format of {path} is unknown. End its name in {listed(filter(None, _WRITERS))}.")
    refuse_overwrite(path, inputs)
    with writing(path) as file:
        write(counted(), file)
    return rows


def refuse_overwrite(path: PathLike, inputs: Iterable[PathLike]) -> None:
    """Raise if `path` is one of the inputs under any name, or a file in one of the input folders."""
    output = Path(path)
    if not output.is_file():
        return
    places = [place.stat() for place in (output, *output.resolve().parents)]
    for given in inputs:
        with suppress(OSError):
            read = os.fstat(sys.stdin.fileno()) if str(given) == "-" else Path(given).stat()
            if any(os.path.samestat(read, place) for place in places):
                raise InputError(f"The output {path} would overwrite the input. Choose another name.")


def _write_csv(batches: Iterator[pl.DataFrame], file: BinaryIO, sep: str = ",", for_excel: bool = True) -> None:
    changed = 0
    for number, (batch, following) in enumerate(pairwise(chain(batches, [None]))):
        assert batch is not None
        if nested := [name for name, dtype in batch.schema.items() if dtype.is_nested()]:
            raise InputError(f"CSV cannot hold the nested values of {listed(nested)}. Write Parquet instead.")
        pieces = [batch]
        if number == 0:  # a row like any other, since names that are made safe may no longer differ
            pieces.insert(0, pl.DataFrame([batch.columns], orient="row"))
        text = BytesIO()
        for piece in pieces:
            safe = [_as_text(cells.alias(str(at)), file.isatty()) for at, cells in enumerate(piece)]
            changed += sum(count for _, count in safe)
            pl.DataFrame([cells for cells, _ in safe]).write_csv(text, separator=sep, include_header=False)
        # Excel takes a file for UTF-8 only by this mark. Other programs like ASCII better without it.
        if number == 0 and for_excel and (following is not None or not text.getvalue().isascii()):
            file.write(codecs.BOM_UTF8)
        file.write(text.getbuffer())
    note("Cells written with an apostrophe in front, so that a spreadsheet takes them for text", changed)


def _as_text(cells: pl.Series, for_terminal: bool) -> tuple[pl.Series, int]:
    """The cells such that none opens as a formula or steers a terminal, and how many looked like one."""
    if cells.dtype not in (pl.String, pl.Categorical, pl.Enum):
        return cells, 0
    if isinstance(cells.dtype, pl.Enum) and not for_terminal and not _as_text(cells.dtype.categories, False)[1]:
        return cells, 0
    cells = cells.cast(pl.String)
    if for_terminal:
        cells = cells.str.replace_all(_CONTROL, "\ufffd")
    risky = cells.str.contains(_FORMULA).fill_null(False)
    if not risky.any():
        return cells, 0
    risky &= ~cells.str.contains(_HARMLESS)
    return cells.zip_with(~risky, "'" + cells), int(risky.sum())


def _write_json_lines(batches: Iterator[pl.DataFrame], file: BinaryIO) -> None:
    for batch in batches:
        file.write(batch.write_ndjson().encode())


def _write_parquet(batches: Iterator[pl.DataFrame], file: BinaryIO) -> None:
    from pyarrow.parquet import ParquetWriter

    first = next(batches, pl.DataFrame()).to_arrow()
    with ParquetWriter(file, first.schema, compression="zstd") as writer:
        for table in chain([first], (batch.to_arrow() for batch in batches)):
            writer.write_table(table)


def _write_excel(batches: Iterator[pl.DataFrame], file: BinaryIO) -> None:
    from plainbayes.files.workbook import write_workbook

    write_workbook(batches, file)


_WRITERS: dict[str, Callable[[Iterator[pl.DataFrame], BinaryIO], None]] = {
    "": _write_csv,  # a device or a named pipe
    ".csv": _write_csv,
    ".tsv": partial(_write_csv, sep="\t"),
    ".txt": _write_csv,
    ".parquet": _write_parquet,
    ".jsonl": _write_json_lines,
    ".ndjson": _write_json_lines,
    ".xlsx": _write_excel,
}
