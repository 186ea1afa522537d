"""A table that can be read again and again, a batch at a time."""

import os
from collections import Counter, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from pathlib import Path
from typing import Self, TypeAlias, TypeVar, Unpack

import polars as pl

from plainbayes.errors import InputError, listed, note, quoted, suggestion
from plainbayes.files.atomic import PathLike
from plainbayes.files.cells.columns import ColumnReader, ColumnType, is_plain
from plainbayes.files.cells.habits import Habits
from plainbayes.files.formats.delimited import Delimited
from plainbayes.files.formats.folder import Documents
from plainbayes.files.formats.frames import Frame
from plainbayes.files.formats.opening import open_readers
from plainbayes.files.formats.reader import Batches, Notes, Reader, reading
from plainbayes.files.matching import borrow_names, find_columns, require_columns
from plainbayes.files.options import ReadArguments, ReadOptions, batch_bytes
from plainbayes.kernels.threads import run_tasks

Data: TypeAlias = PathLike | Sequence[PathLike] | pl.LazyFrame | pl.DataFrame
Result = TypeVar("Result")

_KEPT_BYTES = 256 << 20


def read_table(
    data: Data, *, types: Mapping[str, ColumnType] | None = None, **options: Unpack[ReadArguments]
) -> pl.DataFrame:
    """Read a table as people save it. Whatever is skipped or changed is reported as a `DataNote` warning.

    Parameters
    ----------
    data
        A CSV, TSV, Excel, Parquet or JSON Lines file, a list of them, a folder of text files, or "-" for
        standard input.
    types
        Column types that are not left to the reader: "number", "date", "text", "category" or "label".
    sep, encoding, header, decimal
        The separator, the encoding, whether there is a header, and the decimal mark ("." or ",").
    missing
        How gaps are written, in place of ?, NA, N/A, null and the like. A blank cell is always a gap.
    day_first
        Whether 01/02/2024 is in February.
    sheet
        The name or position of a workbook's sheet.
    """
    source = Source(data, **options)
    if types:
        fixed = {source.column(name): kind for name, kind in types.items()}
        source = source.select({name: fixed.get(name) for name in source.columns})
    return source.read()


class _Outdated(Exception):
    """A late cell changed how the batches before it should have been read."""


class Source:
    """Batches of bounded size that all have the same schema. Notes are given after the first full pass.

    `known_columns` are the column lists that a file without a header may have; the first of the right length
    names its columns. Given `documents`, a model's only column and its labels, plain text has a row for each line.
    `habits` are those of the training file.
    `progress` is called with the share of the input that the current pass has read.
    """

    def __init__(
        self,
        data: Data,
        *,
        known_columns: Sequence[Sequence[str]] = (),
        documents: tuple[str, Sequence[str]] | None = None,
        habits: Habits | None = None,
        progress: Callable[[float], object] | None = None,
        **options: Unpack[ReadArguments],
    ) -> None:
        self._options, self._habits = ReadOptions(**options), habits or Habits()
        self.progress = progress
        self.paths: list[Path] = []
        self._readers: list[Reader]
        if isinstance(data, pl.LazyFrame | pl.DataFrame):
            self._readers = [Frame(data.lazy(), "the frame")]
        else:
            self.paths = [Path(data)] if isinstance(data, str | os.PathLike) else list(map(Path, data))
            known = {name for names in known_columns for name in names}
            self._readers = [reader for path in self.paths for reader in open_readers(path, self._options, known)]
        if documents and self._options.sep is None and self._options.header is None:
            self._readers = [r.as_documents(*documents) if isinstance(r, Delimited) else r for r in self._readers]
        if not self._readers or not self._readers[0].columns:
            raise InputError("There is nothing to read: give a file, or a frame that has columns.")
        first = next((reader for reader in self._readers if reader.headed), self._readers[0])
        for reader in self._readers:
            borrow_names(reader, known_columns or [first.columns])
        self.columns = list(first.columns)
        for reader in self._readers:
            found = find_columns(reader.columns, self.columns)
            if not known_columns and (extra := [n for n, at in zip(reader.columns, found, strict=True) if at is None]):
                reader.remarks.append(f"Left out the columns that {first.name} lacks: {listed(extra)}")
        # Stored types are kept only if every file agrees on them.
        self.is_typed = all(reader.schema is not None and reader.schema == first.schema for reader in self._readers)
        self.identifiers = ("file",) if isinstance(first, Documents) else ()
        self._choose(dict.fromkeys(self.columns))

    @property
    def description(self) -> str:
        """How the input was read, such as "semicolon-separated, UTF-8, with a header, decimal comma"."""
        ways = dict.fromkeys(", ".join(reader.describe()) or "a Polars frame" for reader in self._readers)
        return f"{len(self._readers):,} files: " * (len(self._readers) > 1) + "; ".join(ways)

    @property
    def plain_columns(self) -> list[str]:
        """Those that no file stores as lists or the like."""
        stored = [pair for reader in self._readers for pair in (reader.schema or {}).items()]
        others = {name for name, dtype in stored if not is_plain(dtype) or dtype == pl.Binary}
        return [name for name in self.columns if name not in others]

    @property
    def habits(self) -> Habits:
        """Of the cells read so far."""
        habits = Habits()
        for column in self._columns:
            column.add_habits(habits)
        return habits

    def column(self, name: str | int) -> str:
        """The column with this name, or at this position: 0 is the first and -1 the last."""
        text, width = str(name), len(self.columns)
        if isinstance(name, str) and (position := find_columns([text], self.columns)[0]) is not None:
            return self.columns[position]
        if not text.removeprefix("-").isdecimal():
            hint = (
                suggestion(text, self.columns)
                if self._readers[0].headed
                else f"It has no header: give a position, 0 to {width - 1}. If its first row is one, say --header."
            )
        elif -width <= int(text) < width:
            return self.columns[int(text)]
        else:
            hint = f"Positions run from 0 to {width - 1}."
        raise InputError(f"{self._readers[0].name} has no column {quoted(name)}. {hint}")

    def select(self, types: Mapping[str, ColumnType | None], copies: Sequence[str] = ()) -> Self:
        """The same input with only these columns, in this order. A type of None is inferred.

        In each batch the `copies` follow them, exactly as written, under names of no meaning.
        """
        chosen = copy(self)
        chosen.columns = list(types)
        chosen._choose(types, copies)
        for reader in self._readers:  # a missing column is refused before any work
            require_columns(reader, types)
        return chosen

    def read(self) -> pl.DataFrame:
        """All batches as one frame."""
        return self.scan(lambda batches: pl.concat(list(batches)))

    def scan(self, consume: Callable[[Iterator[pl.DataFrame]], Result]) -> Result:
        """Give the batches to `consume` while their types are still being inferred, which saves a pass.

        In the rare case that a late cell changes a type, `consume` is called again from the start.
        """
        try:
            return consume(self._pass())
        except _Outdated:
            return consume(self._pass())

    def __iter__(self) -> Iterator[pl.DataFrame]:
        if not all(column.settled for column in self._columns):
            self.scan(lambda batches: deque(batches, maxlen=0))
        return self._pass()

    def _choose(self, types: Mapping[str, ColumnType | None], copies: Sequence[str] = ()) -> None:
        self._types, self._copies = types, dict.fromkeys(copies)
        self._kept: list[pl.DataFrame] = []
        self._noted = False
        self._columns = [
            ColumnReader(name, kind, self._options, self.is_typed, self._habits) for name, kind in types.items()
        ]

    def _pass(self) -> Iterator[pl.DataFrame]:
        if self._kept:
            yield from self._kept
            return
        # Only input that has to be inferred is likely to be read twice.
        inferring = not all(column.settled for column in self._columns)
        size = sum(reader.size for reader in self._readers)
        room = _KEPT_BYTES if inferring and self.paths and size < _KEPT_BYTES else 0
        kept: list[pl.DataFrame] = []
        notes, schema, outdated = Counter[str](), None, False
        for batch in self._convert(notes):
            schema = schema or batch.dtypes
            outdated |= inferring and (batch.dtypes != schema or any(c.outdated for c in self._columns))
            taken = int(batch.estimated_size()) + 16 * batch.height * batch.dtypes.count(pl.String())
            # If the first batch shows that all will not fit, memory is not filled up to find that out.
            room -= taken if kept or taken * size < _KEPT_BYTES * batch_bytes(batch.width) else room
            kept.append(batch)
            if room <= 0:
                kept.clear()
            if not outdated:  # otherwise read on, so that one fresh start is enough
                yield batch
        for column in self._columns:
            column.settled = True
        if outdated:
            raise _Outdated
        self._kept = kept
        self._report(notes)

    def _convert(self, notes: Notes) -> Iterator[pl.DataFrame]:
        """Every batch that has rows, or else a single empty one."""
        for column in self._columns:
            column.take_notes()
        done, total, is_empty = 0, sum(reader.size for reader in self._readers) or 1, True
        for reader in self._readers:
            with reading(reader.name):
                wanted = require_columns(reader, self._types) + (
                    require_columns(reader, self._copies) if self._copies else []
                )
                places = {position: place for place, position in enumerate(dict.fromkeys(wanted))}
                for cells, share in _read_ahead(reader.batches(list(places), notes)):
                    if self.progress:
                        self.progress((done + share * reader.size) / total)
                    if len(cells[0]):
                        is_empty = False
                        yield self._batch([cells[places[position]] for position in wanted], reader)
            done += reader.size
        if is_empty:
            yield self._batch([pl.Series(dtype=pl.String) for _ in (*self._types, *self._copies)], self._readers[0])

    def _batch(self, cells: list[pl.Series], reader: Reader) -> pl.DataFrame:
        def read(position: int) -> pl.Series:
            return self._columns[position].read(
                cells[position], self._options.decimal or reader.decimal, reader.is_workbook
            )

        positions = range(len(self._columns))
        columns = run_tasks(read, positions) if len(cells[0]) > 10_000 else list(map(read, positions))
        columns += [written if self.is_typed else written.cast(pl.String) for written in cells[len(columns) :]]
        return pl.DataFrame(dict(zip([*self._types, *(f"\n{name}" for name in self._copies)], columns, strict=True)))

    def _report(self, notes: Notes) -> None:
        if self._noted:
            return
        self._noted = True
        remarks = [remark for reader in self._readers for remark in reader.remarks]
        for remark in dict.fromkeys(remarks + [column.remark for column in self._columns if column.remark]):
            note(remark)
        for column in self._columns:
            notes.update(column.take_notes())
        for text, count in notes.items():
            note(text, count)


def _read_ahead(batches: Batches) -> Batches:
    """Fetch each batch while the one before it is in use, since part of the work takes only one core."""
    with ThreadPoolExecutor(1) as thread:
        batch = next(batches, None)
        while batch is not None:
            coming = thread.submit(next, batches, None) if batch[1] < 1 else None  # likely the last
            yield batch
            batch = coming.result() if coming else next(batches, None)
