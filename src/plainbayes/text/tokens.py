"""From a block of documents to its terms: tokens and their n-grams."""

from collections.abc import Callable, Iterable
from typing import TypeAlias

import numpy as np

from plainbayes.errors import InputError, quoted
from plainbayes.kernels.text import PADDING
from plainbayes.kernels.text.ends import MARKS, ROOM, span_with_ends
from plainbayes.kernels.text.scan import CONTEXTUAL, KNOWN, scan_tokens, span_ngrams
from plainbayes.records import Array, Record, require
from plainbayes.text.alphabets import RULES, Alphabet, alphabet_of
from plainbayes.text.documents import encode
from plainbayes.text.vocabulary import Spans, Vocabulary

Split: TypeAlias = Callable[[str], Iterable[str]]
# Every token of a block, repeats included; document i has those from rows[i] to rows[i + 1].
Tokens: TypeAlias = tuple[Vocabulary, Array]

_MARKS = Vocabulary.of(MARKS)


class Tokenizer(Record, tag="tokenizer"):
    """How a document becomes terms: tokens by a `rule`, less `stop_words`, in runs of `ngrams` (from, to).

    - "any_script": NFKC and case folding. A token is a run of letters, digits and their marks; or one emoji,
      currency sign or character of a script written without spaces.
    - "segmented": the same, but a run of such a script is one token, for text already cut into words.
    - "sklearn" and "sklearn_cased": runs of two or more word characters, with and without lower-casing.
    - "sklearn_short" and "sklearn_short_cased": the same, of one or more.

    With `punctuation`, each mark or sign is a token too. With `ends`, which is for `ngrams` of (1, 2), so are a
    document's first and last one or two tokens, as "[start] what is" and "? [end]".
    """

    rule: str = "any_script"
    ngrams: tuple[int, int] = (1, 2)
    stop_words: Vocabulary | None = None
    punctuation: bool = False
    ends: bool = False

    def check(self) -> None:
        require(isinstance(self.rule, str) and self.rule in RULES, "token rule")
        orders = self.ngrams
        require(isinstance(orders, tuple) and [type(order) for order in orders] == [int, int], "n-gram range")
        require(1 <= orders[0] <= orders[1] < 2**31, "n-gram range")
        require(isinstance(self.stop_words, Vocabulary | None), "stop words")
        require(isinstance(self.punctuation, bool) and isinstance(self.ends, bool), "token rule")

    def terms(self, block: list[str] | Tokens) -> tuple[Spans, Array]:
        """The terms of some documents, or of their ready tokens, and the bounds of each document's."""
        tokens, rows = _scan(block, alphabet_of(self.rule, self.punctuation)) if isinstance(block, list) else block
        fewest, most = self.ngrams
        if self.stop_words is not None:
            kept = np.flatnonzero(self.stop_words.positions(tokens) < 0)
            rows = np.searchsorted(kept, rows).astype(np.int64, copy=False)
            if most == 1:  # only an n-gram needs its tokens side by side
                return Spans(tokens.text, tokens.bounds[kept], tokens.bounds[kept + 1]), rows
            tokens = tokens.take(kept)
        if self.ends:
            return _terms_with_ends(tokens, rows)
        if most == 1:
            return tokens.spans, rows
        n_orders = max(0, min(most, len(tokens)) - fewest + 1)
        if n_orders > 2:  # the longest document is a closer limit, and worth finding
            n_orders = min(n_orders, np.diff(rows).max())
        starts = np.empty(n_orders * len(tokens), np.int64)
        stops, term_rows = np.empty_like(starts), np.empty_like(rows)
        n_terms = span_ngrams(tokens.bounds, rows, fewest, most, starts, stops, term_rows)
        return Spans(tokens.text, starts[:n_terms], stops[:n_terms]), term_rows


def _terms_with_ends(tokens: Vocabulary, rows: Array) -> tuple[Spans, Array]:
    text = np.empty(tokens.bounds[-1] + ROOM * len(rows) + PADDING, np.uint8)
    starts, stops = np.empty((2, 2 * len(tokens) + 3 * len(rows)), np.int64)
    term_rows = np.empty_like(rows)
    n_terms = span_with_ends(tokens.text, tokens.bounds, rows, _MARKS.text, text, starts, stops, term_rows)
    return Spans(text, starts[:n_terms], stops[:n_terms]), term_rows


def split_tokens(documents: list[str], split: Split) -> Tokens:
    """The tokens that a user's function gives, less blank ones.

    A space inside a token becomes a no-break space, so that it is never taken for a bigram.
    """
    tokens: list[str] = []
    rows = [0]
    for document in documents:
        found = split(document) if document else ()
        if isinstance(found, str) or not isinstance(found, Iterable):
            raise InputError(f"The tokenizer must return a list of strings, but returned {quoted(found)}.")
        for token in found:
            if not isinstance(token, str):
                raise InputError(f"The tokenizer must return strings, but one token is {quoted(token)}.")
            if token.strip():
                tokens.append(token.replace(" ", "\N{NO-BREAK SPACE}"))
        rows.append(len(tokens))
    return Vocabulary.of(tokens), np.array(rows, np.int64)


def _scan(documents: list[str], alphabet: Alphabet) -> Tokens:
    """Scan once, and again if there were new characters to learn or documents that only Python can fold."""
    folded = False
    while True:
        data, lengths = encode(documents, b"")
        text, bounds = np.empty(2 * len(data), np.uint8), np.empty(len(data), np.int64)
        rows, flags = np.empty(len(documents) + 1, np.int64), np.empty(len(documents), np.uint8)
        table = alphabet.plain, alphabet.entries, alphabet.shortest
        found = scan_tokens(data, lengths, *table, text, bounds, rows, flags)
        if found & KNOWN:
            alphabet.learn(set().union(*(documents[row] for row in np.flatnonzero(flags & KNOWN))))
        elif found & CONTEXTUAL and not folded:
            pairs = zip(documents, flags.tolist(), strict=True)
            documents, folded = (
                [alphabet.fold(document) if flag else document for document, flag in pairs],
                True,
            )
        else:
            return Vocabulary(text, bounds[: rows[-1] + 1]), rows
