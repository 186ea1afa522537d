"""How plainbayes speaks to its user: an error for a mistake, a note for what it did about the data."""

import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import islice

_sums: ContextVar[dict[str, int | None] | None] = ContextVar("sums", default=None)


class InputError(ValueError):
    """A mistake in the data, a file or an option. The message names the cause and the remedy."""


class DataNote(UserWarning):
    """Something that was skipped, changed or left out.

    A note with a `count` reads "<text>: <count>". Notes with the same text add up across batches.
    """

    def __init__(self, text: str, count: int | None = None) -> None:
        super().__init__(text, count)
        self.text = text
        self.count = count

    def __str__(self) -> str:
        return self.text if self.count is None else f"{self.text}: {self.count:,}"


def note(text: str, count: int | None = None) -> None:
    """Warn with a `DataNote` that points at the user's own line. A count of zero says nothing."""
    if count == 0:
        return
    if (sums := _sums.get()) is not None:
        sums[text] = count and count + (sums.get(text) or 0)
        return
    frame, depth = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith(("plainbayes.", "contextlib")):
        frame, depth = frame.f_back, depth + 1
    warnings.warn(DataNote(text, count), stacklevel=depth)


@contextmanager
def notes_summed() -> Iterator[None]:
    """Hold back the notes of this thread, and give each once, with its total, if all goes well."""
    sums: dict[str, int | None] = {}
    outer = _sums.set(sums)
    try:
        yield
    finally:
        _sums.reset(outer)
    for text, count in sums.items():
        note(text, count)


def listed(values: Iterable[object], most: int = 8) -> str:
    """The first few values, quoted, for a message."""
    shown = [quoted(value) for value in islice(values, most + 1)]
    return ", ".join(shown[:most]) + (", ..." if len(shown) > most else "")


def quoted(value: object) -> str:
    """One value for a message: short, and with control characters escaped."""
    text = repr(value.tolist() if hasattr(value, "tolist") else value)
    return text if len(text) <= 60 else f"{text[:56]}...{text[-1]}"


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or else lists the first few."""
    from difflib import get_close_matches

    folded = {candidate.casefold(): candidate for candidate in known}
    nearest = get_close_matches(name.casefold(), folded, n=1)
    if nearest:
        return f"Did you mean {quoted(folded[nearest[0]])}?"
    return f"Choose from {listed(folded.values(), 20)}."
