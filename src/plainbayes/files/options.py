"""What a user can say about a file, and the limits of what is read."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypedDict

from plainbayes.errors import InputError, quoted

BATCH_BYTES = 6 << 20
MOST_COLUMNS = 100_000
LARGEST_CELL = 128 << 20
MOST_SHEET_CELLS = 50_000_000
LARGEST_WORKBOOK = 2 << 30  # unpacked; a workbook is the one format that is read whole


class ReadArguments(TypedDict, total=False):
    """The fields of `ReadOptions` as keyword arguments."""

    sep: str | None
    encoding: str | None
    header: bool | None
    missing: str | Sequence[str] | None
    decimal: str | None
    day_first: bool | None
    sheet: str | int | None


@dataclass(frozen=True)
class ReadOptions:
    """Overrides, described in `read_table`. None leaves the choice to the reader."""

    sep: str | None = None
    encoding: str | None = None
    header: bool | None = None
    missing: str | Sequence[str] | None = None
    decimal: str | None = None
    day_first: bool | None = None
    sheet: str | int | None = None

    def __post_init__(self) -> None:
        sep = self.separator
        if sep is not None and (len(sep) != 1 or not sep.isascii() or sep in '"\r\n'):
            raise InputError(f"--sep takes one ASCII character, such as ';', or 'tab', not {quoted(sep)}.")
        if self.decimal not in (None, ".", ","):
            raise InputError(f"--decimal takes '.' or ',', not {quoted(self.decimal)}.")
        try:
            "".encode(self.encoding or "utf-8")
        except LookupError:
            raise InputError(
                f"There is no encoding {quoted(self.encoding)}. Try utf-8, utf-16, gbk or cp1252."
            ) from None

    @property
    def separator(self) -> str | None:
        return self.sep and {"tab": "\t", "\\t": "\t", "space": " "}.get(self.sep, self.sep)


def batch_bytes(n_columns: int) -> int:
    """More for a wide table: each column of each batch has a fixed cost, which a few rows would not repay."""
    return BATCH_BYTES * min(1 + n_columns // 300, 8)


def is_too_sparse(cells: int, size: int) -> bool:
    """Whether `size` bytes would swell to an outsize table, nearly all of it gaps that were never written."""
    return cells > size + 5_000_000


def check_width(name: str, columns: int) -> None:
    if columns > MOST_COLUMNS:
        raise InputError(f"{name} has more than {MOST_COLUMNS:,} columns, which is the limit.")


def check_cell(name: str, size: int) -> None:
    if size > LARGEST_CELL:
        raise InputError(f"{name} has a row or cell of more than {LARGEST_CELL >> 20} MB, which is the limit.")
