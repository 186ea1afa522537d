"""Counting through a Python dict, for terms that Python code makes and that need not be strings."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sized
from functools import cached_property
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from plainbayes.errors import InputError
from plainbayes.text.rows import Counts, Rows, tally
from plainbayes.text.vocabulary import Vocabulary

_BLOCK_TERMS = 1 << 16


class TermColumns(dict[Any, int]):
    """Each term's column. Users edit this dict, so an edit drops what was derived from it."""

    @staticmethod
    def of(vocabulary: Vocabulary) -> "TermColumns":
        columns = TermColumns(zip(vocabulary.words(), range(len(vocabulary)), strict=True))
        columns.vocabulary = vocabulary
        return columns

    @cached_property
    def terms(self) -> list[Any]:
        """The terms in the order of their columns."""
        if sorted(self.values()) != list(range(len(self))):
            raise InputError(f"vocabulary_ must number its {len(self):,} terms from 0, with no gap or repeat.")
        return sorted(self, key=self.__getitem__)

    @cached_property
    def vocabulary(self) -> Vocabulary | None:
        """The terms for the compiled engine, if all are strings."""
        return Vocabulary.of(self.terms) if all(isinstance(term, str) for term in self) else None

    def __reduce__(self) -> tuple[Any, ...]:
        return TermColumns, (dict(self),)


def _dropping_derived(edit: Callable[..., Any]) -> Callable[..., Any]:
    def method(self: TermColumns, /, *args: Any, **kwargs: Any) -> Any:
        vars(self).clear()
        return edit(self, *args, **kwargs)

    return method


for _edit in ("__setitem__", "__delitem__", "__ior__", "clear", "pop", "popitem", "setdefault", "update"):
    setattr(TermColumns, _edit, _dropping_derived(getattr(dict, _edit)))


def count_terms(documents: Iterable[Iterable[Any]], columns: TermColumns, dtype: DTypeLike) -> Counts:
    """How often each known term occurs in each document's terms."""
    numbered = (map(columns.get, terms, repeat(-1)) for terms in documents)
    return Rows(_tally_blocks(numbered, columns.terms)).counts(dtype)


def learn_terms(documents: Iterable[Iterable[Any]], dtype: DTypeLike) -> tuple[list[Any], Counts]:
    """The sorted terms of the documents, and their counts."""
    met: defaultdict[Any, int] = defaultdict()
    met.default_factory = met.__len__
    rows = Rows(_tally_blocks((map(met.__getitem__, terms) for terms in documents), met))
    met.default_factory = None  # ends the reference cycle, so the dict is freed on return
    terms = sorted(met)
    positions = np.empty(len(terms), np.int32)
    positions[[met[term] for term in terms]] = np.arange(len(terms))
    rows.renumber(repeat(positions), len(terms))
    return terms, rows.counts(dtype)


def _tally_blocks(documents: Iterable[Iterable[int]], known: Sized) -> Iterator[Counts]:
    numbers: list[int] = []
    rows = [0]
    for document in documents:
        numbers += document
        rows.append(len(numbers))
        if len(numbers) > _BLOCK_TERMS:
            yield tally(np.array(numbers, np.int32), np.array(rows, np.int64), len(known))
            numbers, rows = [], [0]
    yield tally(np.array(numbers, np.int32), np.array(rows, np.int64), len(known))
