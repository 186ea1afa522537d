"""JSON Lines: one object on each line."""

import json
from collections.abc import Iterator
from itertools import chain

import polars as pl

from plainbayes.errors import InputError
from plainbayes.files.formats.decoding import TextFile
from plainbayes.files.formats.part import Batches, Notes, Part
from plainbayes.files.options import check_cell, check_width


class JsonLines(Part):
    """Values are read as text, so that a key may hold 1 in one row and "?" in the next."""

    def __init__(self, file: TextFile) -> None:
        super().__init__(file.name, file.size)
        self._file = file
        keys: dict[str, None] = {}
        line = 1
        for data, _ in self._whole_lines():  # a key may first appear in the last line
            keys.update(dict.fromkeys(self._keys(data, line)))
            check_width(self.name, len(keys))
            line += data.count(b"\n")
        if not keys:
            raise InputError(f"{self.name} is empty.")
        self.columns = list(keys)
        self.facts = ["JSON Lines", *file.facts]

    def batches(self, positions: list[int], notes: Notes) -> Batches:
        schema = {self.columns[position]: pl.String for position in positions}
        for data, share in self._whole_lines():
            yield pl.read_ndjson(data, schema=schema).get_columns(), share

    def _whole_lines(self) -> Iterator[tuple[bytes, float]]:
        rest = b""
        for block, share in chain(self._file.blocks(), [(b"\n", 1.0)]):
            data, _, rest = (rest + block).rpartition(b"\n")
            check_cell(self.name, len(rest))
            if data and not data.isspace():
                yield data + b"\n", share

    def _keys(self, data: bytes, first_line: int) -> list[str]:
        try:
            return pl.scan_ndjson(data, infer_schema_length=None).collect_schema().names()
        except pl.exceptions.PolarsError:  # nested values that differ in shape, or a line to be named
            keys: dict[str, object] = {}
            for number, line in enumerate(data.split(b"\n"), first_line):
                try:
                    keys |= json.loads(line.strip() or b"{}").items()
                except (ValueError, AttributeError, RecursionError):
                    raise InputError(
                        f"Line {number:,} of {self.name} is not a JSON object. "
                        "JSON Lines has one whole object on each line."
                    ) from None
            return list(keys)
