"""From a file's bytes to blocks of UTF-8."""

import codecs
import gzip
import re
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from plainbayes.errors import InputError

_UTF_16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_SAMPLE_BYTES = 1 << 16
_LABELS = {"utf-8": "UTF-8", "utf-16": "UTF-16", "cp1252": "Windows-1252", "gb18030": "GBK"}


def find_encoding(data: bytes) -> str | None:
    """The encoding of the start of a text, or None if it is none of the usual four."""
    try:
        codecs.getincrementaldecoder("utf-8")().decode(data)
    except UnicodeDecodeError as error:
        from charset_normalizer import from_bytes

        if data.startswith(_UTF_16_MARKS):
            return "utf-16"
        # Whole lines around the first telling byte, so that no character is cut.
        start = data.rfind(b"\n", 0, max(error.start - 1000, 0)) + 1
        end = data.rfind(b"\n", error.start, start + _SAMPLE_BYTES) + 1 or len(data)
        match = from_bytes(data[start:end], cp_isolation=["cp1252", "gb18030"]).best()
        return match.encoding if match else None
    return "utf-8"


def _to_line_end(file: BinaryIO, size: int) -> int:
    """`size`, stretched to the next line end if one is near. Such a block need not be copied to join the next."""
    start = file.tell()
    file.seek(start + size)
    size += len(file.readline(size // 16))
    file.seek(start)
    return size


class TextFile:
    """A text file, gzipped or not. Its encoding stays open for as long as it holds only ASCII."""

    def __init__(self, path: Path, name: str, encoding: str | None) -> None:
        self.path = path
        self.name = name
        self.size = path.stat().st_size
        self.encoding = encoding and codecs.lookup(encoding).name
        with path.open("rb") as file:
            self.gzipped = file.read(2) == b"\x1f\x8b"

    @property
    def facts(self) -> list[str]:
        encoding = self.encoding or "utf-8"
        return ["gzipped"] * self.gzipped + [_LABELS.get(encoding, encoding)]

    def start(self) -> bytes:
        return next(self.blocks(_SAMPLE_BYTES), (b"", 0))[0]

    def blocks(self, size: int) -> Iterator[tuple[bytes, float]]:
        """Blocks cut anywhere, with the share of the file read."""
        with self.path.open("rb") as raw:
            file = gzip.GzipFile(fileobj=raw) if self.gzipped else raw
            decoder, first, old_mac = None, True, False
            while block := file.read(size if self.gzipped else _to_line_end(raw, size)):
                if self.encoding is None and not block.isascii():
                    block += file.readline(_SAMPLE_BYTES)
                    self.encoding = find_encoding(block)
                    if self.encoding is None:
                        raise self.undecodable()
                if self.encoding not in (None, "utf-8"):  # the parser checks UTF-8 itself
                    decoder = decoder or codecs.getincrementaldecoder(str(self.encoding))()
                    try:
                        block = decoder.decode(block).encode()
                    except UnicodeError:
                        raise self.undecodable() from None
                if first:
                    block = block.removeprefix(codecs.BOM_UTF8)
                    start = block[:_SAMPLE_BYTES]
                    if start.count(b"\0") > 8 + len(start) // 4 or re.match(rb"(.\0){3}|(\0.){3}", start):
                        raise self.undecodable()
                    first, old_mac = False, start.count(b"\r") > 2 * start.count(b"\n")
                yield block.replace(b"\r", b"\n") if old_mac else block, raw.tell() / max(self.size, 1)

    def undecodable(self) -> InputError:
        tried = f"all {self.facts[-1]} text" if self.encoding else "UTF-8, UTF-16, GBK or Windows-1252 text"
        return InputError(
            f"{self.name} is not {tried}. Save it as UTF-8, or name its encoding, as in --encoding latin-1."
        )
