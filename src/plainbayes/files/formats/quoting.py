"""Cutting delimited text into whole, well-quoted rows, which is all that Polars' parser reads rightly."""

import math
import re
from collections.abc import Iterator
from io import BytesIO

import numpy as np

from plainbayes.files import options
from plainbayes.records import Array

_CACHED_BYTES = 1 << 17


class Quoting:
    """A quote opens a field only at the field's start, and only if another closes it at a field's end.

    Any other quote is an ordinary character.
    """

    def __init__(self, separator: str, width: int = 0) -> None:
        self.separator = separator.encode()
        self.width = width
        self._sep = f"\\x{ord(separator):02x}"

    def split(self, data: bytes, final: bool) -> tuple[bytes, bytes]:
        """The whole rows at the start of `data`, and the rest."""
        end = data.rfind(b"\n") + 1
        if b'"' not in data or self._is_tidy(data[:end], breaks=0):
            return data[:end], data[end:]
        data = data.replace(b"\r\n", b"\n")
        lines_end = data.rfind(b"\n") + 1
        end = lines_end if final else _end_of_rows(data)
        # Two lines that each look like a row are more often one row with a comma on its second line.
        if end and self._is_tidy(data[:end], breaks=0 if self.separator == b"\t" else 1):
            return data[:end], data[end:]
        may_close_later = not final and len(data) < options.LARGEST_CELL
        if not end and may_close_later and len(data) < 1 << 20:  # too little to judge an open quote by
            return b"", data
        lines = data[:lines_end]
        if self._has_a_row_on_each_line(lines):
            never_quotes = lines.count(b'"') < lines.count(b"\n")
            return self._requote(lines, "(?!)" if never_quotes else r'[^"\n]'), data[lines_end:]
        if not (end and self._is_tidy(data[:end], breaks=math.inf)):
            data = self._requote(lines, '[^"]', may_close_later) + data[lines_end:]
            end = _end_of_rows(data)
        return data[:end], data[end:]

    def rows(self, data: bytes) -> Iterator[tuple[list[bytes], int]]:
        """The cells of well-quoted rows, and the offset at which each row ends. Slow."""
        if b'"' not in data:
            for line in (lines := BytesIO(data)):
                yield line[:-1].split(self.separator, options.MOST_COLUMNS), lines.tell()
            return
        cells = []
        field = f'(?:"((?:[^"]++|"")*+)"|([^{self._sep}\\n]*+))(?:{self._sep}|\\r?(\\n))'
        for match in re.finditer(field.encode(), data):
            cells.append(match[2] if match[1] is None else match[1].replace(b'""', b'"'))
            if match[3] or len(cells) > options.MOST_COLUMNS:
                yield cells, match.end()
                cells = []

    def _is_tidy(self, rows: bytes, breaks: float) -> bool:
        """Whether every quote is in place, with at most this many line breaks in a field. Works on a bit per byte."""
        quotes, seps, returns, ends = _bits(rows, b'"%b\r\n' % self.separator)
        ends[-1] |= 1 << 63  # a spare bit, which `_next` brings round to the first byte
        inside, edges = _after_odd_count(quotes), quotes | seps | ends
        closed = _next(quotes & ~inside)  # a doubled quote closes and opens again
        strays = (quotes & inside & ~_next(edges)) | (closed & ~(edges | returns)) | (_next(closed & returns) & ~ends)
        if inside[-1] >> 63 or strays.any():
            return False
        if not (ends & inside).any():
            return True
        fields = _places((seps | ends) & ~inside).searchsorted(_places(ends & inside))
        return bool(np.bincount(fields).max() <= breaks)

    def _has_a_row_on_each_line(self, data: bytes) -> bool:
        counts = (line.count(self.separator) for line in BytesIO(data.strip(b"\n")))
        return self.width > 1 and all(count == self.width - 1 for count in counts)

    def _requote(self, lines: bytes, inside: str, may_close_later: bool = False) -> bytes:
        """Quote properly each field that has a quote. `inside` matches what a quoted field may hold."""
        sep = self._sep
        body, close = f'(?:{inside}++|"")*+', f'"(?:(?!{sep}) )*+(?=[{sep}\\n])'
        pattern = (
            f"(?<![^{sep}\\n])(?:"
            f'(?:(?!{sep}) )*+"(?:(?P<quoted>{body}){close}'
            f"|(?P<escaped>(?:(?![\\\\\\n]){inside}|\\\\.)*+){close}"
            + (f"|(?P<open>{body})\\Z" if may_close_later else "")
            + f')|[^"{sep}\\n]*+"[^{sep}\\n]*+)'
        )

        def mend(match: re.Match[bytes]) -> bytes:
            if match.lastgroup == "open":
                return match[0]
            if match.lastgroup == "quoted":
                return b'"%b"' % match["quoted"]
            text = match["escaped"].replace(b'\\"', b'"') if match.lastgroup else match[0]
            return b'"%b"' % text.replace(b'"', b'""')

        return re.sub(pattern.encode(), mend, lines)


def _bits(data: bytes, marks: bytes) -> Array:
    """For each mark, 64-bit words with a bit set wherever the data has it."""
    text, column = np.frombuffer(data, np.uint8), np.frombuffer(marks, np.uint8)[:, None]
    bits = np.zeros((len(marks), len(data) // 64 * 8 + 8), np.uint8)
    for start in range(0, len(data), _CACHED_BYTES):
        packed = np.packbits(text[start : start + _CACHED_BYTES] == column, axis=1, bitorder="little")
        bits[:, start // 8 : start // 8 + packed.shape[1]] = packed
    return bits.view("<u8")


def _after_odd_count(bits: Array) -> Array:
    """Set wherever the number of set bits so far is odd."""
    for step in 1, 2, 4, 8, 16, 32:
        bits = bits ^ (bits << step)
    bits[1:] ^= -np.bitwise_xor.accumulate(bits[:-1] >> 63)
    return bits


def _next(bits: Array) -> Array:
    """Each bit moved to the place of the byte after it."""
    moved: Array = (bits << 1) | (np.roll(bits, 1) >> 63)
    return moved


def _places(bits: Array) -> Array:
    return np.flatnonzero(np.unpackbits(bits.view(np.uint8), bitorder="little").view(bool))


def _end_of_rows(data: bytes) -> int:
    """Just past the last line end that has an even number of quotes before it."""
    end = data.rfind(b"\n") + 1
    quotes = data.count(b'"', 0, end)
    while quotes % 2:
        start = data.rfind(b"\n", 0, data.rfind(b'"', 0, end)) + 1
        quotes -= data.count(b'"', start, end)
        end = start
    return end
