"""Any collection of documents, as checked blocks of strings and then as UTF-8 bytes."""

from collections.abc import Iterable, Iterator
from itertools import accumulate, chain
from typing import Any

import numpy as np

from plainbayes.errors import InputError, quoted
from plainbayes.records import Array

# A lone surrogate is a legal Python character. This keeps it, and keeps byte order equal to string order.
ENCODING = ("utf-8", "surrogatepass")
_BLOCK_CHARACTERS = 1 << 17  # a block's tokens stay in a core's cache
_COLUMN_SLICE = 1 << 10


def iterate(documents: Any) -> Iterable[Any]:
    """The documents one by one. Raises for what iterates without an error but holds no documents."""
    if isinstance(documents, list):
        return documents
    if isinstance(documents, str | bytes):
        raise InputError(
            "Iterable over raw text documents expected, string object received. Put it in a list: [text]."
        )
    if hasattr(type(documents), "columns"):
        raise InputError(
            'Expected one column of documents, not a table. Pass frame["text"], not frame[["text"]]; '
            'in a ColumnTransformer, name the column as "text", not ["text"].'
        )
    library = type(documents).__module__.partition(".")[0]
    if library not in ("pandas", "polars", "pyarrow") or not hasattr(documents, "to_numpy"):
        return documents  # type: ignore[no-any-return]
    # Columns iterate slowly, and converting one whole would copy the corpus.
    starts = range(0, len(documents), _COLUMN_SLICE)
    if library == "polars":  # neither call enters Polars' thread pool, which a forked child lacks
        return chain.from_iterable(documents.slice(start, _COLUMN_SLICE).to_list() for start in starts)
    values = getattr(documents, "array", documents)
    return chain.from_iterable(np.asarray(values[start : start + _COLUMN_SLICE], object) for start in starts)


def is_missing(value: object) -> bool:
    """None, NaN, or pandas' NA and NaT."""
    if isinstance(value, float | np.floating):
        return bool(value != value)
    return value is None or type(value).__name__ in ("NAType", "NaTType")


def not_text(value: object, row: int) -> InputError:
    """The error for a document that is no string."""
    if is_missing(value):
        shown = "np.nan" if isinstance(value, float) else value
        return InputError(
            f"The document in row {row} (counting from 0) is missing: {shown} is an invalid document, "
            'expected byte or unicode string. Drop the row, or fill it with "".'
        )
    shown = f"an array of shape {value.shape}" if isinstance(value, np.ndarray) else quoted(value)
    return InputError(
        f"The document in row {row} (counting from 0) is {shown}, of type {type(value).__name__}, not text. "
        "Pass one string for each document."
    )


def read_blocks(documents: Any, missing_ok: bool) -> Iterator[list[str]]:
    """Lists of strings of about equal size, at least one. A missing document is empty if `missing_ok`."""
    block: list[str] = []
    size = n_earlier = 0
    for document in iterate(documents):
        if not isinstance(document, str):
            if not (missing_ok and is_missing(document)):
                raise not_text(document, n_earlier + len(block))
            document = ""
        if size > _BLOCK_CHARACTERS:
            yield block
            block, size, n_earlier = [], 0, n_earlier + len(block)
        block.append(document)
        size += len(document) + 4
    yield block


def encode(strings: list[str]) -> list[bytes]:
    try:
        return list(map(str.encode, strings))
    except UnicodeEncodeError:  # naming the error handler on every call would double the time
        return [string.encode(*ENCODING) for string in strings]


def offsets_of(parts: list[Any]) -> Array:
    """Where each part starts when they are joined, and where the last ends."""
    return np.fromiter(accumulate(map(len, parts), initial=0), np.int64, len(parts) + 1)
