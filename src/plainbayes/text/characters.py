"""Terms that are runs of characters, as scikit-learn's analyzers "char" and "char_wb" make them."""

import re
from typing import NamedTuple

import numpy as np

from plainbayes.kernels.text import PADDING
from plainbayes.kernels.text.characters import copy_character_grams
from plainbayes.records import Array
from plainbayes.text.documents import encode
from plainbayes.text.tokens import Tokens
from plainbayes.text.vocabulary import Spans, Vocabulary

_SPACES = re.compile(r"\s{2,}")


class CharacterGrams(NamedTuple):
    """Stands in for a `Tokenizer`. `by_word`, each word is taken alone, with a space on each side."""

    ngrams: tuple[int, int]
    by_word: bool
    lowercase: bool

    def terms(self, block: list[str] | Tokens) -> tuple[Spans, Array]:
        assert isinstance(block, list)
        documents = map(str.lower, block) if self.lowercase else block
        if self.by_word:
            spaced = [f" {'  '.join(words)} " if words else "" for words in map(str.split, documents)]
        else:
            spaced = [_SPACES.sub(" ", document) for document in documents]
        data, lengths = encode(spaced, b"")
        edges, rows = np.empty(lengths.max(initial=0) + 1, np.int64), np.empty(len(block) + 1, np.int64)
        given = data, lengths, *self.ngrams, self.by_word, edges
        n_bytes = copy_character_grams(*given, data[:0], rows[:0], rows)
        text, bounds = np.empty(n_bytes + PADDING, np.uint8), np.zeros(rows[-1] + 1, np.int64)
        copy_character_grams(*given, text, bounds, rows)
        return Vocabulary(text, bounds).spans, rows
