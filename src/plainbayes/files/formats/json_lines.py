"""JSON Lines: one object on each line."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from itertools import chain

import polars as pl

from plainbayes.errors import InputError
from plainbayes.files.formats.decoding import TextFile
from plainbayes.files.formats.reader import Batches, Notes, Reader
from plainbayes.files.options import batch_bytes, check_cell, check_width, is_too_sparse

_OUTSIDE_JSON = re.compile(rb'("(?:[^"\\\n]++|\\.)*+"?)|NaN|-?Infinity')


class JsonLines(Reader):
    """Values are read as text, so that a key may hold 1 in one row and "?" in the next."""

    def __init__(self, file: TextFile) -> None:
        super().__init__(file.name, file.size)
        self._file = file
        keys: dict[str, None] = {}
        done = 0
        for data, _ in self._whole_lines():  # a key may first appear in the last line
            keys |= self._keys(data, done)
            check_width(self.name, len(keys))
            lines = data.count(b"\n")
            if is_too_sparse(lines * len(keys), len(data)):
                raise InputError(f"The lines of {self.name} have too few keys in common to make a table.")
            done += lines
        if not keys:
            raise InputError(f"{self.name} is empty.")
        self.columns = list(keys)
        self.facts = ["JSON Lines", *file.facts]

    def batches(self, positions: list[int], notes: Notes) -> Batches:
        schema = {self.columns[position]: pl.String for position in positions}
        for data, share in self._whole_lines(len(schema)):
            yield pl.read_ndjson(data, schema=schema).get_columns(), share

    def _whole_lines(self, n_columns: int = 0) -> Iterator[tuple[bytes, float]]:
        rest = b""
        for block, share in chain(self._file.blocks(batch_bytes(n_columns)), [(b"\n", 1.0)]):
            data, _, rest = (rest + block).rpartition(b"\n")
            check_cell(self.name, max(len(rest), len(BytesIO(data).readline())))
            if b"NaN" in data or b"Infinity" in data:  # no JSON, but Python writes them
                data = _OUTSIDE_JSON.sub(lambda found: found[1] or b'"%b"' % found[0], data)
            if data and not data.isspace():
                yield data + b"\n", share

    def _keys(self, data: bytes, lines_above: int) -> dict[str, None]:
        # Polars is fast, but not with many keys. It fails on nested values that differ, and names no line.
        if len(self._parse_keys(data.split(b"\n", 500)[:500], lines_above)) < 250:
            with suppress(pl.exceptions.PolarsError):
                return dict.fromkeys(pl.scan_ndjson(data, infer_schema_length=None).collect_schema())
        return self._parse_keys(data.split(b"\n"), lines_above)

    def _parse_keys(self, lines: list[bytes], lines_above: int) -> dict[str, None]:
        keys: dict[str, None] = {}
        for number, line in enumerate(lines, lines_above + 1):
            try:
                keys |= dict.fromkeys(json.loads(line.strip() or b"{}").keys())
            except (ValueError, AttributeError, RecursionError):
                raise InputError(
                    f"Line {number:,} of {self.name} is not a whole JSON object, which JSON Lines needs on each line."
                ) from None
        return keys
