"""Any collection of documents, as checked blocks of strings and then as UTF-8 bytes."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any

import numpy as np

from plainbayes.errors import InputError, quoted
from plainbayes.kernels.text import PADDING
from plainbayes.libraries import is_missing
from plainbayes.records import Array

# A lone surrogate is a legal Python character. This keeps it, and keeps byte order equal to string order.
ENCODING = ("utf-8", "surrogatepass")
_BLOCK_CHARACTERS = 1 << 17  # a block's tokens stay in a core's cache
_DOCUMENT_OVERHEAD = 32  # even an empty document takes the time and memory of this many characters
_LONGEST_STEP = 128
_COLUMN_SLICE = 1 << 10


def iterate(documents: Any) -> Iterable[Any]:
    """The documents one by one. Raises for what iterates without an error but holds no documents."""
    if isinstance(documents, list):
        return documents
    if isinstance(documents, str | bytes):
        raise InputError("Iterable over raw text documents expected, string object received. Put it in a list: [text].")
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


def is_one_block(documents: Any) -> bool:
    """Whether they are already a short list of strings."""
    if type(documents) is not list or len(documents) > _LONGEST_STEP:
        return False
    size = 0
    for document in documents:
        size += len(document) if type(document) is str else _BLOCK_CHARACTERS
    return size < _BLOCK_CHARACTERS


def read_blocks(
    documents: Any, missing_ok: bool, decode: Callable[[bytes], str] | None
) -> Iterator[tuple[list[str], int]]:
    """Lists of strings of about equal size, at least one, each with its size."""

    def as_text(document: object, row: int) -> str:
        if isinstance(document, str):
            return document
        if decode and isinstance(document, bytes):
            return decode(document)
        if missing_ok and is_missing(document):
            return ""
        raise not_text(document, row)

    block: list[str] = []
    remaining, size, n_read, step = iter(iterate(documents)), 0, 0, 1
    # Many short documents at a step, so that no Python code runs for each; long ones one by one.
    while some := list(islice(remaining, step)):
        if set(map(type, some)) != {str}:
            some = [as_text(document, row) for row, document in enumerate(some, n_read)]
        if size > _BLOCK_CHARACTERS:
            yield block, size
            block, size = [], 0
        added = sum(map(len, some)) + _DOCUMENT_OVERHEAD * len(some)
        block += some
        size, n_read = size + added, n_read + len(some)
        step = min(4 * step, _LONGEST_STEP, 1 + step * _BLOCK_CHARACTERS // (4 * added))
    yield block, size


def encode(strings: list[str], closing: bytes) -> tuple[Array, Array]:
    """The strings' UTF-8 bytes, each followed by `closing`, then padding; and the length of each."""
    try:
        encoded = list(map(str.encode, strings))
    except UnicodeEncodeError:  # naming the error handler on every call would double the time
        encoded = [string.encode(*ENCODING) for string in strings]
    lengths = np.fromiter(map(len, encoded), np.int64, len(encoded))
    encoded.append(bytes(PADDING))
    return np.frombuffer(bytearray(closing).join(encoded), np.uint8), lengths
