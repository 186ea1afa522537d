"""What every reader offers."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeAlias
from zlib import error as ZlibError

import polars as pl

from plainbayes.errors import InputError

Notes: TypeAlias = Counter[str]
Batches: TypeAlias = Iterator[tuple[list[pl.Series], float]]


class Reader(ABC):
    """Reads one file, folder or frame of a source."""

    columns: list[str]
    headed = True
    is_workbook = False
    schema: dict[str, pl.DataType] | None = None  # only where the format stores its types
    decimal: str | None = "."  # None where the file does not tell

    def __init__(self, name: str, size: int) -> None:
        self.name = name
        self.size = size
        self.facts: list[str] = []  # how it was read
        self.remarks: list[str] = []  # notes that need no count

    def describe(self) -> list[str]:
        return self.facts

    @abstractmethod
    def batches(self, positions: list[int], notes: Notes) -> Batches:
        """The chosen columns a batch at a time, each batch with the share of the input read so far."""


_DAMAGE = (OSError, EOFError, ZlibError, pl.exceptions.PolarsError, pl.exceptions.PanicException)


@contextmanager
def reading(name: str, damage: tuple[type[BaseException], ...] = _DAMAGE) -> Iterator[None]:
    """Turn a library's complaint about a file into a message that names the file."""
    try:
        yield
    except damage as error:
        cause = getattr(error, "strerror", None) or str(error).partition("\n")[0][:200]
        raise InputError(f"{name} cannot be read: {ascii(cause)[1:-1].rstrip('.')}.") from error
