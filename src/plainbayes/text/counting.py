"""From documents to sparse counts, block by block on the thread pool."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from threading import get_ident
from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike

from plainbayes.kernels.threads import run_tasks, thread_count
from plainbayes.text.characters import CharacterGrams
from plainbayes.text.documents import is_one_block, read_blocks
from plainbayes.text.rows import Counts, Rows, tally
from plainbayes.text.tokens import Split, Tokenizer, Tokens, split_tokens
from plainbayes.text.vocabulary import GrowingVocabulary, Vocabulary, sorted_union

Result = TypeVar("Result")

_ROUND_CHARACTERS = 1 << 22


def count_words(
    documents: Any,
    tokenizer: Tokenizer | CharacterGrams,
    vocabulary: Vocabulary,
    split: Split | None = None,
    missing_ok: bool = False,
    dtype: DTypeLike = np.float64,
    decode: Callable[[bytes], str] | None = None,
) -> Counts:
    """How often each word of the vocabulary occurs in each document.

    `split` replaces the tokenizer's rule, and runs in the calling thread, as a generator of documents does.
    A missing document counts as empty if `missing_ok`. Documents may be bytes if there is a `decode`.
    """

    def count(block: list[str] | Tokens) -> Counts:
        terms, rows = tokenizer.terms(block)
        return tally(vocabulary.find(terms), rows, len(vocabulary))

    if split is None and is_one_block(documents):  # cutting and joining blocks would be much of a sentence's time
        data, indices, indptr, totals = count(documents)
        return Counts(data.astype(dtype), indices, indptr, totals)
    vocabulary.build_index()
    return Rows(_map_blocks(count, read_blocks(documents, missing_ok, decode), split)).counts(dtype)


def learn_words(
    documents: Any,
    tokenizer: Tokenizer | CharacterGrams,
    split: Split | None = None,
    missing_ok: bool = False,
    dtype: DTypeLike = np.float64,
    decode: Callable[[bytes], str] | None = None,
) -> tuple[Vocabulary, Counts]:
    """The documents' sorted vocabulary, and their counts under it.

    Each thread numbers the words it meets in its own way. Sorting then removes every trace of who met what.
    """
    growing: defaultdict[int, GrowingVocabulary] = defaultdict(GrowingVocabulary)
    thread_of_block = []

    def count(block: list[str] | Tokens) -> tuple[int, Counts]:
        words, (terms, rows) = growing[get_ident()], tokenizer.terms(block)
        return get_ident(), tally(words.find(terms), rows, len(words))

    def tallies() -> Iterator[Counts]:
        for thread, counts in _map_blocks(count, read_blocks(documents, missing_ok, decode), split):
            thread_of_block.append(thread)
            yield counts

    rows, threads = Rows(tallies()), list(growing)
    vocabulary, positions = sorted_union([growing.pop(thread).finish() for thread in threads])
    rows.renumber([positions[threads.index(thread)] for thread in thread_of_block], len(vocabulary))
    return vocabulary, rows.counts(dtype)


def _map_blocks(
    work: Callable[[list[str] | Tokens], Result], blocks: Iterable[tuple[list[str], int]], split: Split | None
) -> Iterator[Result]:
    """`work` on each block, in rounds, so that little of a stream is held at once."""
    waiting: list[list[str] | Tokens] = []
    held = 0
    for block, size in blocks:
        waiting.append(block if split is None else split_tokens(block, split))
        held += size
        if held > _ROUND_CHARACTERS and len(waiting) >= thread_count():
            yield from run_tasks(work, waiting)
            waiting, held = [], 0
    yield from run_tasks(work, waiting)
