"""What the automatic model makes of text."""

import pickle
import unicodedata

import numpy as np
import polars as pl
import pytest
from alike import assert_alike
from automatic.corpora import corpus

import plainbayes as pb
from plainbayes.errors import DataNote, InputError
from plainbayes.kernels.automatic import words as kernels
from plainbayes.model.automatic.text_terms import STRENGTHS, fold, tally_up
from plainbayes.model.inputs.labels import read_labels
from plainbayes.model.tables.table import Table
from plainbayes.model.words.table import WordTable
from plainbayes.text import Tokenizer, learn_words

pytestmark = pytest.mark.filterwarnings("ignore::plainbayes.errors.DataNote")


def loss(model, texts, y):
    return -model.predict_log_proba(texts)[np.arange(len(y)), y].mean()


def test_terms_have_punctuation_and_the_two_ends():
    vocabulary, counts = learn_words(["Who, me?", "", "好"], Tokenizer(punctuation=True, ends=True))
    first, empty, last = (set(vocabulary.words(row)) for row in np.split(counts.indices, counts.indptr[1:-1]))
    ends = {"[start] who", "[start] who ,", "? [end]", "me ? [end]"}
    assert first == {"who", ",", "me", "?", "who ,", ", me", "me ?"} | ends
    assert (empty, last) == (set(), {"好", "[start] 好", "好 [end]"})
    assert counts.totals.tolist() == [11, 0, 3]


@pytest.mark.parametrize("n_classes", [2, 5])
def test_probabilities_are_calibrated_and_beat_the_textbook(n_classes):
    train, (texts, y) = corpus(0, 2000, n_classes), corpus(1, 4000, n_classes)
    model = pb.NaiveBayes().fit(*train)
    assert loss(model, texts, y) < 0.8 * loss(pb.NaiveBayes(method="textbook").fit(*train), texts, y)
    assert model.predict_proba(texts).max(axis=1).mean() == pytest.approx(model.score(texts, y), abs=0.03)


@pytest.mark.parametrize("copies", [1, 3, 30])
def test_shuffled_labels_give_the_prior_however_often_documents_repeat(copies):
    (texts, y), (new, new_y) = corpus(0, 600, length=30), corpus(1, 2000, length=30)
    random = np.random.default_rng(copies)
    y, new_y = random.permutation(y), random.permutation(new_y)
    model = pb.NaiveBayes().fit(texts * copies, np.tile(y, copies))
    assert loss(model, new, new_y) < -np.log(np.bincount(y) / len(y))[new_y].mean() + 0.01


@pytest.mark.parametrize("other", ["number", "text"])
def test_documents_are_copies_though_another_column_differs(other):
    random = np.random.default_rng(0)

    def beside(texts):
        cells = random.normal(size=len(texts)) if other == "number" else corpus(len(texts), len(texts))[0]
        return pl.DataFrame({"document": texts, "other": cells})

    X, y = beside(corpus(0, 400, length=30)[0] * 3), np.tile(random.integers(0, 2, 400), 3)
    new, model = beside(corpus(1, 2000, length=30)[0]), pb.NaiveBayes().fit(X, y)
    assert loss(model, new, random.integers(0, 2, 2000)) < np.log(2) + 0.01


def test_a_column_beside_repeated_documents_keeps_its_evidence():
    random = np.random.default_rng(0)
    y = np.append(np.tile(random.integers(0, 2, 400), 3), random.integers(0, 2, 2000))
    X = pl.DataFrame({"size": random.normal(1.5 * y), "document": corpus(0, 400)[0] * 3 + corpus(1, 2000)[0]})
    model, alone = (pb.NaiveBayes().fit(rows[:1200], y[:1200]) for rows in (X, X.select("size")))
    assert loss(model, X[1200:], y[1200:]) < loss(alone, X[1200:], y[1200:]) + 0.02
    reordered = pb.NaiveBayes().fit(X[:1200].reverse(), y[:1200][::-1])
    np.testing.assert_allclose(reordered.predict_proba(X), model.predict_proba(X), atol=0.01)


def test_repeating_weighting_or_reordering_the_corpus_changes_nothing():
    (texts, y), (new, _) = corpus(0, 500), corpus(1, 200)
    expected = pb.NaiveBayes().fit(texts, y).predict_proba(new)
    for arguments in (texts * 2, np.tile(y, 2)), (texts[::-1], y[::-1]), (texts, y, np.full(len(y), 1e-3)):
        np.testing.assert_allclose(pb.NaiveBayes().fit(*arguments).predict_proba(new), expected, atol=0.01)


def test_left_out_terms_equal_those_of_counts_without_the_row():
    texts, y = corpus(0, 60)
    part = pb.NaiveBayes().fit(texts, y).model_.parts[0]
    vocabulary, documents = part.tokenised(Table.of(texts))
    typical, rows, labels = part.weights.typical, np.arange(60), y.astype(np.uint32)
    tallies = tally_up(part.table, typical, 1.0)
    left_out = kernels.LeftOut(*documents[2::-1], 1 / typical, rows, labels, np.ones(60, np.float32))
    sums, known = np.zeros((60, STRENGTHS[0], 3, STRENGTHS[1]), np.float32), np.zeros(60, np.float32)
    kernels.sum_curves(tallies, left_out, 0, 60, sums, known)
    strengths = np.random.default_rng(0).random(STRENGTHS, np.float32)
    for row in range(0, 60, 7):
        rest = WordTable.of(vocabulary, documents, read_labels(y, 60, (rows != row) * 1.0))
        terms = np.append(fold(tally_up(rest, typical, 1.0), strengths), 0)
        own = slice(*documents.indptr[row : row + 2])
        words = rest.vocabulary.positions(vocabulary)[documents.indices[own]]
        expected = [terms[rest.entries(words, np.full(len(words), c))] @ documents.data[own] for c in range(3)]
        # The classes' balance is not made again for each row, and that is all the difference.
        np.testing.assert_allclose(
            np.einsum("kcf,kf->c", sums[row], strengths), np.divide(expected, typical), rtol=0.08
        )


def test_a_row_with_no_known_word_gets_the_prior_and_changes_nothing():
    texts, y = corpus(0, 300)
    model = pb.NaiveBayes().fit(texts, y)
    before = pickle.loads(pickle.dumps(model))
    with pytest.warns(DataNote, match="no word in 'text' that the model knows.*: 3"):
        probabilities = model.predict_proba(["never seen", "", None, texts[0]])
    np.testing.assert_allclose(probabilities[:3], np.tile(np.bincount(y) / len(y), (3, 1)))
    assert_alike(model, before, rtol=0, atol=0)


@pytest.mark.parametrize(
    ("texts", "new"),
    [
        (["win cash now", "cheap cash prize", "lunch at noon", "see you at lunch"], ["a prize", "noon"]),
        (["我 不 喜欢", "他 不 喜欢", "我 很 喜欢", "他 很 喜欢"], ["她 不 喜欢", "她 很 喜欢"]),
        (["菜太难吃了", "难吃而且贵", "味道很好", "很好很快"], ["真难吃", "服务很好"]),
        (["खाना बुरा है", "दिन बुरा था", "खाना बड़ा है", "दिन बड़ा था"], ["बुरा", "बड़ा"]),
        (["un café", "le café", "un cafe", "le cafe"], [unicodedata.normalize("NFD", "CAFÉ"), "cafe"]),
        (["the abc", "an abc", "the xyz", "an xyz"], ["ＡＢＣ", "ＸＹＺ"]),
    ],
)
def test_four_documents_in_any_script_keep_their_meaning(texts, new):
    probabilities = pb.NaiveBayes().fit(texts, [0, 0, 1, 1]).predict_proba(new)
    assert (probabilities.diagonal() > 0.55).all()


@pytest.mark.parametrize(("tokenizer", "space"), [("segmented", " "), (lambda text: text.split("/"), "/")])
def test_the_users_own_words_stay_whole(tokenizer, space):
    texts = [text.replace(" ", space) for text in ("上海 很 大", "上海 很 忙", "海上 很 大", "海上 很 静")]
    model = pb.NaiveBayes(tokenizer=tokenizer).fit(texts, [0, 0, 1, 1])
    assert model.predict(["上海", "海上"]).tolist() == [0, 1]
    assert "海" not in model.model_.parts[0].vocabulary.words()


def test_text_and_other_columns_share_one_fit():
    def table(seed):
        texts, y = corpus(seed, 1500)
        size = np.random.default_rng(seed).normal(y)
        return pl.DataFrame({"text": texts, "copy": texts, "size": size, "noise": corpus(seed + 9, 1500)[0]}), y

    (X, y), (new, new_y) = table(0), table(1)
    losses = {
        columns: loss(pb.NaiveBayes().fit(X.select(columns), y), new, new_y)
        for columns in (("text",), ("size",), ("text", "size"), tuple(X.columns))
    }
    assert losses["text", "size"] < 0.9 * min(losses["text",], losses["size",])
    assert losses[tuple(X.columns)] == pytest.approx(losses["text", "size"], abs=0.02)


def test_the_words_explain_the_whole_score():
    texts, y = corpus(0, 400)
    explanation = pb.NaiveBayes().fit(texts, y).explain(texts[:20])
    sums = explanation.contributions.group_by("row").agg(pl.sum("contribution")).sort("row")["contribution"]
    np.testing.assert_allclose(explanation.rows["base"] + sums, explanation.rows["log_odds"], atol=1e-9)


def test_empty_huge_and_single_class_corpora():
    empty = pb.NaiveBayes(kinds={0: "text"}).fit([""] * 8, [0, 1, 1, 1] * 2)
    np.testing.assert_allclose(empty.predict_proba(["word"]), [[0.25, 0.75]])
    assert pb.NaiveBayes().fit(["a b", "b c"], [1, 1]).predict_proba(["b"]).tolist() == [[1]]
    texts, y = corpus(0, 300)
    model = pb.NaiveBayes().fit([*texts, " ".join(texts) * 50], [*y, 0])
    assert model.score(*corpus(1, 300)) > 0.6
    assert np.isfinite(model.predict_log_proba([texts[0] * 10**4])).all()


def test_other_weights_do_not_merge():
    with pytest.raises(InputError, match="different layouts or weights"):
        pb.NaiveBayes().fit(*corpus(0, 200)).merge(pb.NaiveBayes().fit(*corpus(1, 200)))


def test_chinese_headlines(public_data):
    frame = pl.read_parquet(public_data / "thucnews_titles.parquet")
    train, test = frame.filter(pl.col("split") != "test"), frame.filter(split="test")
    assert pb.NaiveBayes().fit(train["text"], train["label"]).score(test["text"], test["label"]) > 0.87
