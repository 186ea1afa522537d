"""The token rules in plain Python, and random documents. Run as a script, it fuzzes the engine."""

import random
import re
import sys
from collections import Counter

import numpy as np

from plainbayes.kernels.text import PADDING
from plainbayes.kernels.text.scan import IGNORED, LETTER, MARK, SOLO, scan_tokens
from plainbayes.text import Tokenizer, Vocabulary, count_words, learn_words
from plainbayes.text.alphabets import RULES, alphabet_of

PIECES = [
    *"abcAB_1 \n\t.,$'\0\x7f",
    *["  ", "the ", "abcdefg", "abcdefgh", "abcdefghijklmn", "abcdefghijklmno ", "x" * 40],
    *"éÉßẞİıΣσςΑǅǰȺKÅ½²ªµ¨´\xad\xa0ﬁＡａ，…℃㍿ﷺ",
    *"\u0301\u0307\u0323\u0338\u0345\u200b\u200d\ufe0f\ufeff=",
    *"我喜欢々かカ゛\u3099ｶﾞーไม่ำहिन्क़한가\u1100\u1161\u11a8ㄱㅏ",
    *"😀🏽€𝐀𐐀𠀀\ud800\udfff\uffff\U0010ffff",
]


def random_documents(rng, most=12):
    """Awkward characters, mixed with some from anywhere in Unicode. A small alphabet makes words recur."""
    pieces = [*rng.sample(PIECES, rng.choice([3, 10, 40])), " "]
    pieces += [chr(rng.randrange(rng.choice([0x250, 0x3400, 0x110000]))) for _ in range(rng.choice([0, 5]))]
    lengths = rng.choices([0, 1, 2, 5, 30, 200, 1500], [3, 3, 3, 6, 9, 3, 1], k=rng.randrange(most))
    return ["".join(rng.choices(pieces, k=length)) for length in lengths]


def tokens(document, rule):
    if rule.startswith("sklearn"):
        pattern = r"(?u)\b\w+\b" if "short" in rule else r"(?u)\b\w\w+\b"
        return re.findall(pattern, document if "cased" in rule else document.lower())
    document, kind_of = alphabet_of(rule).fold(document), alphabet_of(rule).kind_of
    document = "".join(character for character in document if kind_of(character) != IGNORED)
    kinds = "".join({LETTER: "L", MARK: "M", SOLO: "S"}.get(kind_of(character), " ") for character in document)
    return [document[match.start() : match.end()] for match in re.finditer("L[LM]*|SM*", kinds)]


def terms(document, rule, ngrams, stop_words=()):
    words = [word for word in tokens(document, rule) if word not in stop_words]
    orders = range(ngrams[0], ngrams[1] + 1)
    return Counter(" ".join(words[at : at + n]) for n in orders for at in range(len(words) - n + 1))


def rows_of(counts, vocabulary):
    """Each document's counts as a dict, after checking that the row is sorted."""
    words, rows = vocabulary.words(), []
    for start, stop in zip(counts.indptr, counts.indptr[1:], strict=False):
        indices = counts.indices[start:stop].tolist()
        assert indices == sorted(set(indices))
        rows.append({words[index]: count for index, count in zip(indices, counts.data[start:stop], strict=True)})
    return rows


def check_engine(seed):
    rng = random.Random(seed)
    documents, rule = random_documents(rng), rng.choice(list(RULES))
    ngrams = rng.choice([(1, 1), (1, 2), (2, 2), (2, 5)])
    stop_words = set(tokens("".join(documents)[:20], rule)) if rng.random() < 0.3 else set()
    tokenizer = Tokenizer(rule, ngrams, Vocabulary.of(stop_words) if stop_words else None)
    expected = [terms(document, rule, ngrams, stop_words) for document in documents]

    vocabulary, counts = learn_words(documents, tokenizer)
    vocabulary.check()
    assert vocabulary.words() == sorted(set().union(*expected)), seed
    assert vocabulary.orders().tolist() == [len(word.split(" ")) for word in vocabulary.words()], seed
    assert rows_of(counts, vocabulary) == expected, seed

    some = vocabulary.take(rng.sample(range(len(vocabulary)), len(vocabulary) // 2))
    known, counts = set(some.words()), count_words(documents, tokenizer, some)
    assert rows_of(counts, some) == [{term: row[term] for term in row.keys() & known} for row in expected], seed
    assert counts.totals.tolist() == [row.total() for row in expected], seed


def check_broken_bytes(seed):
    """No bytes at all may take the scanner outside the room it asks for."""
    rng, alphabet = np.random.default_rng(seed), alphabet_of("any_script")
    data = rng.choice(np.array([36, 97, 0x80, 0xBF, 0xC2, 0xE4, 0xF4, 0xFF], np.uint8), 50 + PADDING)
    lengths, flags = np.diff([0, *sorted(rng.integers(0, 50, 3)), 50]), np.empty(4, np.uint8)
    text, bounds, rows = (
        np.empty(2 * len(data), np.uint8),
        np.empty(len(data), np.int64),
        np.empty(5, np.int64),
    )
    scan_tokens(data, lengths, alphabet.plain, alphabet.entries, 1, text, bounds, rows, flags)
    assert (np.diff(bounds[: rows[-1] + 1]) > 1).all(), seed


if __name__ == "__main__":
    for seed in range(int(sys.argv[1])):
        check_engine(seed)
        check_broken_bytes(seed)
    many = [f"word{number} {number % 97}" for number in range(60_000)]  # tables grow, and threads share the work
    assert len(learn_words([*many, " ".join(many)], Tokenizer(ngrams=(1, 1)))[0]) == 60_097
    print("agreed")
