"""CSV, TSV and other delimited text."""

import codecs
import csv
import re
from collections import Counter
from collections.abc import Collection, Iterator
from functools import partial
from itertools import chain, islice, pairwise

import numpy as np
import polars as pl

from plainbayes.errors import InputError, quoted
from plainbayes.files.cells.categories import folded
from plainbayes.files.cells.numbers import find_decimal_mark
from plainbayes.files.formats.decoding import TextFile
from plainbayes.files.formats.grid import HEAD_ROWS, GridReader
from plainbayes.files.formats.quoting import Quoting
from plainbayes.files.formats.reader import Batches, Notes
from plainbayes.files.options import ReadOptions, batch_bytes, check_cell, is_too_sparse

_HEAD_BYTES = 1 << 17
_WHOLE_LINES = "\x1f"  # the separator of a file with one column: a character that text does not have
_SPACED_NUMBERS = re.compile(r"(?:^| )-?[\d.]++ ++-?[\d.]++(?: |\r?$)")
_TABLE_NAME = re.compile(r"(?i)\.[ct]sv(\.gz)?$")
_SEPARATORS = {"\t": "tab", ";": "semicolon", "|": "bar", ",": "comma", " ": "space"}


class Delimited(GridReader):
    _table: "Delimited"

    def __init__(self, file: TextFile, options: ReadOptions, known: Collection[str]) -> None:
        super().__init__(file.name, file.size)
        self._file = file
        self._separator = options.separator or self._find_separator()
        head, rows, ends = self._head()
        if not options.separator and _is_one_column(rows):
            self._separator = _WHOLE_LINES
            head, rows, ends = self._head()
        kind = _SEPARATORS.get(self._separator, quoted(self._separator))
        self._layout = "one column of text" if self._separator == _WHOLE_LINES else f"{kind}-separated"
        start = self.find_table(rows, options.header, known)
        self._lines_above = head.count(b"\n", 0, ends[start - 1]) if start else 0
        self.decimal = options.decimal or find_decimal_mark(chain.from_iterable(rows[start:]))
        if self.decimal is None and self._separator == ",":
            self.decimal = "."
        if self.decimal is None and (unclear := re.search(rb"(?<![^;\n])[1-9]\d{0,2}\.\d{3}(?=[;\r\n])", head)):
            self.remarks.append(f"Took the point in {unclear[0].decode()} for a decimal point (see --decimal)")

    def as_documents(self, column: str, labels: Collection[str]) -> "Delimited":
        """A row for each line, commas and all, unless the file's name, tabs, header or labels show it to be a table."""
        rows = [{folded(cell) for cell in row} for row in self._head()[1]]
        n_labelled = sum(len(row) > 1 and not row.isdisjoint(map(folded, labels)) for row in rows[:20])
        has_header = any(folded(column) in row for row in rows)
        if _TABLE_NAME.search(self.name) or self._separator == "\t" or has_header or 2 * n_labelled >= len(rows[:20]):
            return self
        lines = Delimited(self._file, ReadOptions(sep=_WHOLE_LINES, header=False), ())
        lines.columns, lines.headed, lines._table = [column], True, self  # which keeps a pipe's copy on disk
        lines.remarks.append(f"Read each line of {self.name} as one document (for a table, give --sep or --header)")
        return lines

    def describe(self) -> list[str]:
        mark = {",": ["decimal comma"], ".": ["decimal point"], None: []}[self.decimal]
        return [self._layout, *self._file.facts, *self.facts, *mark]

    def batches(self, positions: list[int], notes: Notes) -> Batches:
        quoting = Quoting(self._separator, self.width)
        line = self._lines_above + 1
        for data, final, share in self._whole_rows(quoting, batch_bytes(self.width), self._lines_above):
            lines = int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))  # faster than bytes.count
            if is_too_sparse(lines * self.width, len(data)):
                data = self._without_blank_lines(data, notes)
            grid = self._parse(data, quoting, line, notes)
            line += lines
            yield self.data_of(grid, positions, final, notes), share

    def _find_separator(self) -> str:
        """One call of `csv.Sniffer`, which is shown only the common separators that each line has."""
        start = self._file.start().decode(errors="replace")
        if declared := re.match(r'"?sep=([\t;|,])"?\r?\n', start):  # as Excel reads it
            return declared[1]
        unquoted = re.sub(r'"(?<![^\t;|, \n]")[^"]*+"', "q", start)
        lines = [line for line in unquoted.split("\n", 50)[:50] if line.strip()]
        # Beside another separator, a comma between digits is part of a number.
        lines = [re.sub(r"(?<=\d),(?=\d)", "", line) if re.search("[\t;|]", line) else line for line in lines]
        common = [sep for sep in "\t;|," if 2 * sum(sep in line for line in lines) >= len(lines)]
        if not common and 2 * sum(bool(_SPACED_NUMBERS.search(line)) for line in lines) >= len(lines):
            common = [" "]
        shown = ["".join(sep for sep in common if sep in line) for line in lines]
        sniffer = csv.Sniffer()
        sniffer.preferred = common
        try:
            return sniffer.sniff("\n".join(filter(None, shown)), "".join(common)).delimiter
        except csv.Error:
            if common and lines:
                raise InputError(f"The separator of {self.name} is unclear. Give it with --sep.") from None
            return ","

    def _head(self) -> tuple[bytes, list[list[str]], list[int]]:
        """The start of the file, the cells of its rows, and where each row ends."""
        quoting, head = Quoting(self._separator), b""
        for data, _, _ in self._whole_rows(quoting, _HEAD_BYTES):
            head += data
            if head.count(b"\n") > (10 if len(head) > 32 * _HEAD_BYTES else HEAD_ROWS):
                break
            if len(head) > 128 * _HEAD_BYTES:
                break
        rows, ends, cells = [], [], 0
        for row, end in islice(quoting.rows(head), HEAD_ROWS):
            rows.append([cell[:1000].decode(errors="ignore") for cell in row])
            ends.append(end)
            cells += len(row)
            if cells > 20_000 and len(rows) > 10:
                break
        return head, rows, ends

    def _whole_rows(self, quoting: Quoting, size: int, skip: int = 0) -> Iterator[tuple[bytes, bool, float]]:
        """Runs of whole rows after `skip` lines, with whether each is the last and the share read."""
        rest, waiting = b"", []
        for (block, share), following in pairwise(chain(self._file.blocks(size), [(b"", 1.0)])):
            final = not following[0]
            waiting.append(block)
            if not final and sum(map(len, waiting)) < min(len(rest), 32 << 20):
                continue  # a long row is looked at again only after it has doubled
            data, waiting = b"".join(filter(None, [rest, *waiting])), []
            if final and not data.endswith(b"\n"):
                data += b"\n"
            if self._separator == " ":
                data = re.sub(rb'("[^"\n]*+")|(?<![^ \n]) ++| ++(?=\r?\n)', rb"\1", data)
            while skip and b"\n" in data:
                data, skip = data[data.index(b"\n") + 1 :], skip - 1
            is_continued, (rows, rest) = bool(rest), quoting.split(data, final)
            check_cell(self.name, len(rest))
            if rows and is_continued:  # the first row began in an earlier block
                check_cell(self.name, next(quoting.rows(rows), ((), 0))[1])
            if rows:
                yield rows, final, share

    def _parse(self, data: bytes, quoting: Quoting, line: int, notes: Notes) -> pl.DataFrame:
        # A line in front stops Polars from taking "x^" for a compressed stream, or dropping a first character.
        guard = data.startswith((b"x", codecs.BOM_UTF8))
        parse = partial(
            pl.read_csv,
            b"\n" + data if guard else data,
            has_header=False,
            separator=self._separator,
            quote_char='"' if b'"' in data else None,  # without quotes, finding the rows is quicker
            schema=dict.fromkeys(map(str, range(self.width)), pl.String),
            missing_columns="insert",
        )
        try:
            grid = parse().slice(guard)
        except (pl.exceptions.ComputeError, pl.exceptions.SchemaError) as error:
            if "utf-8" in str(error).lower():
                raise self._file.undecodable() from None
            for cells, end in quoting.rows(data):
                if any(cell.strip() for cell in cells[self.width :]):
                    raise self._too_long(line + data.count(b"\n", 0, end - 1), len(cells)) from None
            grid = parse(truncate_ragged_lines=True, extra_columns="ignore").slice(guard)
        unfilled = grid.to_series(-1).null_count()
        if unfilled and 1 < len(self.columns) == self.width:
            short = unfilled - sum(data.count(quoting.separator + end) for end in (b"\n", b"\r\n"))
            if short > 0:
                blank = len(re.findall(rb"\n(?=[ \r]*+\n)", b"\n" + data))
                notes["Rows with too few cells, filled with gaps"] += max(short - blank, 0)
        return grid

    def _without_blank_lines(self, data: bytes, notes: Notes) -> bytes:
        """Polars fills every short row with gaps, which for a wide table could take any amount of memory."""
        kept = re.sub(rb'("[^"]*+")|(?<![^\n])[ \r\n]*\n', rb"\1", data)
        notes["Empty rows skipped"] += data.count(b"\n") - kept.count(b"\n")
        if is_too_sparse(re.sub(rb'"[^"]*+"', b"", kept).count(b"\n") * self.width, len(kept)):
            raise InputError(f"Most rows of {self.name} have far fewer cells than its {self.width:,} columns.")
        return kept

    def _too_long(self, line: int, cells: int) -> InputError:
        return InputError(
            f"Line {line:,} of {self.name} has {cells:,} cells, but the table has {self.width:,} columns. "
            f"Put quotes around cells that hold {quoted(self._separator)}, or give the separator with --sep."
        )


def _is_one_column(rows: list[list[str]]) -> bool:
    """Whether the separator is only punctuation: the lines do not agree on it, or it is a decimal comma."""
    widths = [len(row) for row in rows if any(cell.strip() for cell in row)]
    if not widths:
        return False
    lines, usual = max((count, width) for width, count in Counter(widths[1:] or widths).items())
    are_decimals = usual == 2 and all(cell.strip("-\r").isdigit() for row in rows[1:] for cell in row if cell)
    are_sentences = 1 in widths[1:] and all(cell[:1] == " " for row in rows for cell in row[1:])
    disagree = lines < (0.75 if are_sentences else 0.6) * (len(widths) - 1)
    return usual == 1 or (widths[0] == 1 and are_decimals) or (disagree and (widths[0] == 1 or are_sentences))
