"""From documents to sparse counts, block by block on the thread pool."""

from collections.abc import Callable, Iterator
from itertools import islice
from threading import get_ident
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import DTypeLike

from plainbayes.kernels.text.tally import tally_rows
from plainbayes.kernels.threads import run_tasks
from plainbayes.records import Array
from plainbayes.text.documents import read_blocks
from plainbayes.text.tokens import Split, Tokenizer, Tokens, split_tokens
from plainbayes.text.vocabulary import GrowingVocabulary, Vocabulary, sorted_union

Result = TypeVar("Result")

_BLOCKS_AT_ONCE = 64  # all that is held of a stream of documents


class Counts(NamedTuple):
    """A CSR matrix with sorted rows, and the number of terms in each document, unknown ones included."""

    data: Array
    indices: Array
    indptr: Array
    totals: Array


def count_words(
    documents: Any,
    tokenizer: Tokenizer,
    vocabulary: Vocabulary,
    split: Split | None = None,
    missing_ok: bool = False,
    dtype: DTypeLike = np.float64,
) -> Counts:
    """How often each word of the vocabulary occurs in each document.

    `split` replaces the tokenizer's rule, and runs in the calling thread, as a generator of documents does.
    """
    vocabulary.build_index()

    def count(block: list[str] | Tokens) -> Counts:
        terms, rows = tokenizer.terms(block)
        return tally(vocabulary.find(terms), rows, len(vocabulary))

    return stack(_map_blocks(count, documents, split, missing_ok), dtype)


def learn_words(
    documents: Any,
    tokenizer: Tokenizer,
    split: Split | None = None,
    missing_ok: bool = False,
    dtype: DTypeLike = np.float64,
) -> tuple[Vocabulary, Counts]:
    """The documents' sorted vocabulary, and their counts under it.

    Each thread numbers the words it meets in its own way. Sorting then removes every trace of who met what.
    """
    growing: dict[int, GrowingVocabulary] = {}

    def count(block: list[str] | Tokens) -> tuple[int, Counts]:
        words = growing.setdefault(get_ident(), GrowingVocabulary())
        terms, rows = tokenizer.terms(block)
        return get_ident(), tally(words.find(terms), rows, len(words))

    blocks = _map_blocks(count, documents, split, missing_ok)
    threads = list(growing)
    vocabulary, positions = sorted_union([growing.pop(thread).finish() for thread in threads])

    def sort(block: tuple[int, Counts]) -> Counts:
        return renumber(block[1], positions[threads.index(block[0])], len(vocabulary))

    return vocabulary, stack(run_tasks(sort, blocks), dtype)


def tally(numbers: Array, rows: Array, n_words: int) -> Counts:
    """Count the int32 word numbers from `rows[i]` to `rows[i + 1]` as document i. Overwrites them."""
    data, indptr = np.ones(len(numbers), np.int32), np.empty_like(rows)
    n_entries = tally_rows(numbers, data, rows, max(1, n_words.bit_length()), indptr)
    return Counts(data[:n_entries].copy(), numbers[:n_entries].copy(), indptr, rows[1:] - rows[:-1])


def renumber(counts: Counts, positions: Array, n_words: int) -> Counts:
    """Move word i of a `tally` to `positions[i]`, or drop it for -1. Overwrites the counts."""
    data, indices, rows, totals = counts
    indices[:], indptr = positions.take(indices), np.empty_like(rows)
    n_entries = tally_rows(indices, data, rows, max(1, n_words.bit_length()), indptr)
    return Counts(data[:n_entries], indices[:n_entries], indptr, totals)


def stack(blocks: list[Counts], dtype: DTypeLike) -> Counts:
    """The blocks' rows as one matrix."""
    if len(blocks) == 1:
        return Counts(blocks[0].data.astype(dtype), *blocks[0][1:])
    ends = np.cumsum([0, *(len(block.data) for block in blocks)], dtype=np.int64)
    data, indices = np.empty(ends[-1], dtype), np.empty(ends[-1], np.int32)

    def copy(index: int) -> Array:
        block, place = blocks[index], slice(ends[index], ends[index + 1])
        data[place], indices[place] = block.data, block.indices
        return block.indptr[1:] + place.start  # type: ignore[no-any-return]

    indptr = np.concatenate([ends[:1], *run_tasks(copy, range(len(blocks)))])
    return Counts(data, indices, indptr, np.concatenate([block.totals for block in blocks]))


def _map_blocks(
    work: Callable[[list[str] | Tokens], Result], documents: Any, split: Split | None, missing_ok: bool
) -> list[Result]:
    blocks: Iterator[Any] = read_blocks(documents, missing_ok)
    if split is not None:
        blocks = (split_tokens(block, split) for block in blocks)
    results = []
    while some := list(islice(blocks, _BLOCKS_AT_ONCE)):
        results += run_tasks(work, some)
    return results
