import os
import pickle
import random
import subprocess
import sys
import threading
import unicodedata
from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from text import reference

from plainbayes import InputError
from plainbayes.text import Tokenizer, Vocabulary, count_words, learn_words


def tokens(document, rule="any_script"):
    spans, _ = Tokenizer(rule, (1, 1)).terms([document])
    return [bytes(spans.text[start : stop - 1]).decode() for start, stop in zip(*spans[1:], strict=True)]


def test_fuzzing_with_bounds_checks_agrees_with_plain_python(tmp_path):
    environment = os.environ | {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path)}
    run = subprocess.run([sys.executable, reference.__file__, "600"], env=environment, capture_output=True, text=True)
    assert run.stdout.strip() == "agreed", run.stderr


@pytest.mark.parametrize(
    ("document", "expected"),
    [
        ("I can't, Straße 7!", ["i", "can", "t", "strasse", "7"]),
        ("café cafe\u0301 CAFÉ", ["café"] * 3),
        ("ＡＢＣ ﬁn", ["abc", "fin"]),
        ("ΟΔΟΣ οδος", ["οδοσ"] * 2),
        ("我不喜欢iPhone15。", ["我", "不", "喜", "欢", "iphone15"]),
        ("我 不 喜欢", ["我", "不", "喜", "欢"]),
        ("ﾊﾟンが好き", ["パ", "ン", "が", "好", "き"]),
        ("ไม่ชอบ ๒๕", ["ไ", "ม่", "ช", "อ", "บ", "๒๕"]),
        ("मुझे हिन्दी पसंद है।", ["मुझे", "हिन्दी", "पसंद", "है"]),
        (unicodedata.normalize("NFD", "한국어 좋아"), ["한국어", "좋아"]),
        ("\ufeffco\xadop a\u200bb", ["coop", "a", "b"]),
        ("win £5 or $9😀❤\ufe0f", ["win", "£", "5", "or", "$", "9", "😀", "❤"]),
    ],
)
def test_tokens_in_every_script(document, expected):
    assert tokens(document) == expected


@pytest.mark.parametrize("marks", ["\u0301\u0323", "\u0301\uff9e"])
def test_a_million_marks_on_one_letter_are_one_token(marks):
    assert [len(token) for token in tokens(f"q{marks * 500_000} b")] == [1_000_001, 1]


def test_segmented_text_keeps_its_words():
    assert tokens("我 不 喜欢，ＯＫ", "segmented") == ["我", "不", "喜欢", "ok"]


def test_every_assigned_character_folds_as_in_python():
    assigned = [chr(code) for code in range(0x20000) if unicodedata.category(chr(code)) not in ("Cn", "Co")]
    documents = [f"a{character}" for character in assigned]
    vocabulary, counts = learn_words(documents, Tokenizer(ngrams=(1, 1)))
    expected = [reference.terms(document, "any_script", (1, 1)) for document in documents]
    assert reference.rows_of(counts, vocabulary) == expected


def test_every_composition_is_found():
    composed = [chr(code) for code in range(0x20000) if not unicodedata.is_normalized("NFD", chr(code))]
    first, second = (
        learn_words([unicodedata.normalize(form, c) for c in composed], Tokenizer()) for form in ("NFC", "NFD")
    )
    assert first[0].words() == second[0].words()
    np.testing.assert_equal(first[1], second[1])


COLLECTIONS = {
    "tuple": tuple,
    "generator": lambda documents: (document for document in documents),
    "object array": lambda documents: np.array(documents, object),
    "StringDType": lambda documents: np.array(documents, np.dtypes.StringDType(na_object=None)),
    "pandas": lambda documents: pd.Series(documents, index=range(len(documents), 0, -1)),
    "pandas object": lambda documents: pd.Series(documents, dtype=object),
    "pandas NA": lambda documents: pd.Series(documents, dtype="string"),
    "pandas category": lambda documents: pd.Series(documents, dtype="category"),
    "polars": pl.Series,
    "polars category": lambda documents: pl.Series(documents, dtype=pl.Categorical),
    "arrow": lambda documents: pa.chunked_array([documents[:7], documents[7:]]),
}


@pytest.mark.parametrize("collect", COLLECTIONS.values(), ids=COLLECTIONS)
def test_every_collection_counts_alike_and_names_a_gap(collect):
    documents = [f"wörd {number % 50} 字 {'filler ' * 10}" for number in range(5000)]
    vocabulary, counts = learn_words([*documents, ""], Tokenizer())
    found, found_counts = learn_words(collect([*documents, None]), Tokenizer(), missing_ok=True)
    assert found.words() == vocabulary.words()
    np.testing.assert_equal(found_counts, counts)
    with pytest.raises(InputError, match=r"row 5000 .* is missing"):
        learn_words(collect([*documents, None]), Tokenizer())


def test_a_number_is_refused_even_where_gaps_are_allowed():
    with pytest.raises(InputError, match=r"row 1 .* 7, of type int"):
        learn_words(["a", 7], Tokenizer(), missing_ok=True)


def test_no_documents_and_no_words():
    vocabulary, counts = learn_words([], Tokenizer())
    assert (vocabulary.words(), counts.indptr.tolist()) == ([], [0])
    counts = count_words(["a b", ""], Tokenizer(), vocabulary)
    assert (counts.indptr.tolist(), counts.totals.tolist()) == ([0, 0, 0], [3, 0])


def test_the_result_does_not_depend_on_threads(monkeypatch):
    rng = random.Random(0)
    documents = [" ".join(f"w{rng.randrange(30_000)}" for _ in range(50)) for _ in range(6000)]
    results = []
    for n_threads in (1, 5):
        monkeypatch.setattr("plainbayes.kernels.threads.thread_count", lambda n=n_threads: n)
        vocabulary, counts = learn_words(documents, Tokenizer())
        results.append([vocabulary.text, vocabulary.bounds, *counts])
    np.testing.assert_equal(*results)


def test_a_users_tokenizer_feeds_the_same_engine_from_the_calling_thread():
    threads = set()

    def split(document):
        threads.add(threading.get_ident())
        return iter(document.split("/"))

    vocabulary, counts = learn_words(["New York/ /喜欢", None] * 30_000, Tokenizer(), split, missing_ok=True)
    assert vocabulary.words() == ["New\xa0York", "New\xa0York 喜欢", "喜欢"]
    assert vocabulary.orders().tolist() == [1, 2, 1]
    assert counts.totals.tolist() == [3, 0] * 30_000
    assert threads == {threading.get_ident()}


@pytest.mark.parametrize("split", [str.lower, len, lambda document: [1]])
def test_a_tokenizer_that_returns_no_strings_is_refused(split):
    with pytest.raises(InputError, match="tokenizer must return"):
        learn_words(["a b"], Tokenizer(), split)


@pytest.mark.parametrize("seed", range(5))
def test_union_is_sorted_and_places_both(seed):
    rng = random.Random(seed)
    words = {rng.choice(["", "p" * 13]) + "".join(rng.choices("a\0 é😀", k=rng.randrange(10))) for _ in range(3000)}
    first, second = (rng.sample(sorted(words), 1000) for _ in range(2))
    union, mine, theirs = Vocabulary.of(first).union(Vocabulary.of(second))
    assert union.words() == sorted({*first, *second})
    assert (union.words(mine), union.words(theirs)) == (first, second)
    expected = [first.index(word) if word in first else -1 for word in second]
    assert Vocabulary.of(first).positions(Vocabulary.of(second)).tolist() == expected


@pytest.mark.parametrize("index", [-1, 2])
def test_take_refuses_an_index_outside(index):
    with pytest.raises(IndexError):
        Vocabulary.of(["a", "b"]).take([index])


def test_a_million_copies_of_one_word_do_no_harm():
    vocabulary = Vocabulary.of(["the same long word"] * 1_000_000 + ["other"])
    assert vocabulary.positions(Vocabulary.of(["other", "the same long word"])).tolist() == [1_000_000, 0]


def test_a_pickled_read_only_vocabulary_still_counts():
    vocabulary = Vocabulary.of(["b", "a"])
    vocabulary.build_index()
    vocabulary = pickle.loads(pickle.dumps(vocabulary))
    assert set(vars(vocabulary)) == {"text", "bounds"}  # the table is keyed to one process
    vocabulary.text.flags.writeable = vocabulary.bounds.flags.writeable = False
    assert count_words(["a a b"], Tokenizer(), vocabulary).data.tolist() == [1, 2]


GOOD = Vocabulary.of(["ab", "é"])


@pytest.mark.parametrize(
    "damaged",
    [
        *(
            replace(GOOD, bounds=np.array(b, np.int64))
            for b in ([], [1, 3, 6], [0, 3, 9], [0, 7, 6], [0, 4, 6], [0, -9, 6])
        ),
        replace(GOOD, bounds=GOOD.bounds.astype(np.int32)),
        replace(GOOD, text=GOOD.text[:-1]),
        replace(GOOD, text=np.where(GOOD.text == 97, np.uint8(255), GOOD.text)),
        replace(GOOD, text="ab"),
        Tokenizer(rule="other"),
        *(Tokenizer(ngrams=ngrams) for ngrams in [(0, 1), (2, 1), (1,), (1, 2.0), (1, 2**70), None]),
        Tokenizer(stop_words=("the",)),
    ],
)
def test_a_damaged_record_fails_its_check(damaged):
    with pytest.raises(ValueError, match="invalid"):
        damaged.check()


def test_the_engine_imports_no_heavy_library():
    code = (
        "import sys; from plainbayes.text import *; learn_words(['a'], Tokenizer());"
        "print(sys.modules.keys() & {'sklearn', 'pyarrow', 'polars', 'pandas'})"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
