"""What each character is to a token rule."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import cache, partial

import numpy as np

from plainbayes.kernels.text import SPACE
from plainbayes.kernels.text.scan import (
    CODE_POINTS,
    CONTEXTUAL,
    IGNORED,
    KNOWN,
    LETTER,
    MARK,
    SEPARATOR,
    SOLO,
)
from plainbayes.text.documents import ENCODING

# Scripts written without spaces between words, by how their characters' Unicode names begin.
_UNSPACED = (
    *("CJK ", "IDEOGRAPHIC ", "HIRAGANA ", "KATAKANA", "HENTAIGANA ", "BOPOMOFO ", "YI ", "NUSHU "),
    *("THAI ", "LAO ", "KHMER ", "MYANMAR ", "TAI ", "NEW TAI ", "JAVANESE ", "BALINESE "),
)
_IDEOGRAPH_PLANES = range(0x20000, 0x40000)  # holds characters newer than this Python's tables too
_ZERO_WIDTH_SPACE = "\u200b"
# Python sorts a run of marks in quadratic time, so a long one is cut with a character that tokens ignore.
_PILE_OF_MARKS = re.compile(r"[\W\uff9e\uff9f]{64}")


class Alphabet:
    """A rule's table of characters for the scanner, filled in as they are met, so start-up costs nothing.

    `fold` normalises a text. The table folds a character by itself where that gives the same result, and
    `is_contextual` says where it may not. Threads may share an alphabet: an entry only ever gets one value.
    """

    def __init__(
        self,
        kind_of: Callable[[str], int],
        fold: Callable[[str], str],
        is_contextual: Callable[[str], bool],
        shortest: int,
    ) -> None:
        self.kind_of, self.fold, self.is_contextual, self.shortest = kind_of, fold, is_contextual, shortest
        self.entries = np.zeros(CODE_POINTS, np.int64)
        self.plain = np.zeros(256, np.uint8)
        self.learn(map(chr, range(128)))
        for code in range(128):
            self.plain[code] = {LETTER: ord(fold(chr(code))), SEPARATOR: SPACE}.get(kind_of(chr(code)), 0)

    def learn(self, characters: Iterable[str]) -> None:
        for character in characters:
            if not self.entries[ord(character)]:
                self.entries[ord(character)] = self._entry(character) | KNOWN

    def _entry(self, character: str) -> int:
        folded, flags = self.fold(character), 0
        if not self.is_contextual(character) and all(self.kind_of(part) == SEPARATOR for part in folded):
            return SEPARATOR
        grows = len(folded) > 1 or len(folded.encode(*ENCODING)) > len(character.encode(*ENCODING))
        if grows or self.is_contextual(character):
            folded, flags = character, CONTEXTUAL
        encoded = folded.encode(*ENCODING)
        return int.from_bytes(encoded, "little") << 16 | len(encoded) << 8 | flags | self.kind_of(folded)


def _regex_kind(character: str) -> int:
    r"""A letter is what `\w` matches."""
    return LETTER if character.isalnum() or character == "_" else SEPARATOR


def _script_kind(character: str, split_unspaced: bool) -> int:
    category, name = unicodedata.category(character), unicodedata.name(character, "")
    if (category == "Cf" and character != _ZERO_WIDTH_SPACE) or "VARIATION SELECTOR" in name:
        return IGNORED
    if category[0] == "M":
        return MARK
    if category in ("So", "Sc"):  # emoji and currency signs
        return SOLO
    if ord(character) in _IDEOGRAPH_PLANES or (category in ("Lo", "Lm", "Nl") and name.startswith(_UNSPACED)):
        return SOLO if split_unspaced else LETTER
    return _regex_kind(character)


def _fold_any_script(text: str) -> str:
    """NFKC and case folding. Folding can undo the normal form, as it does to ǰ."""
    text = _PILE_OF_MARKS.sub("\\g<0>\N{WORD JOINER}", text)
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold())


def _may_compose(character: str) -> bool:
    """Whether NFKC may join it to the one before: marks, Hangul's vowels and finals, Kirat Rai's vowel."""
    first = unicodedata.normalize("NFKD", character)[0]
    return unicodedata.category(first)[0] == "M" or "\u1160" <= first <= "\u11ff" or first == "\U00016d67"


RULES = {
    "any_script": (partial(_script_kind, split_unspaced=True), _fold_any_script, _may_compose, 1),
    "segmented": (partial(_script_kind, split_unspaced=False), _fold_any_script, _may_compose, 1),
    "sklearn": (_regex_kind, str.lower, "Σ".__eq__, 2),  # a sigma that ends a word has its own lower case
    "sklearn_cased": (_regex_kind, str, "".__eq__, 2),
    "sklearn_short": (_regex_kind, str.lower, "Σ".__eq__, 1),
    "sklearn_short_cased": (_regex_kind, str, "".__eq__, 1),
}


@cache
def alphabet_of(rule: str, punctuation: bool = False) -> Alphabet:
    kind_of, *others = RULES[rule]

    def with_punctuation(character: str) -> int:
        kind: int = kind_of(character)  # type: ignore[operator]
        return SOLO if kind == SEPARATOR and unicodedata.category(character)[0] in "PS" else kind

    return Alphabet(with_punctuation if punctuation else kind_of, *others)  # type: ignore[arg-type]
