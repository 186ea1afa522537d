"""Tokens and vocabulary: from UTF-8 bytes to sparse counts."""

from plainbayes.text.counting import count_words, learn_words
from plainbayes.text.rows import Counts
from plainbayes.text.tokens import Tokenizer
from plainbayes.text.vocabulary import Vocabulary

__all__ = ["Counts", "Tokenizer", "Vocabulary", "count_words", "learn_words"]
