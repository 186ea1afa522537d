import io
import multiprocessing
import pickle
import random
import runpy
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer as Original
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.validation import check_is_fitted
from text.reference import random_documents

from plainbayes import CountVectorizer, InputError

DOCUMENTS = ["The cat sat on the mat", "Déjà vu: the DOG, the dog!", "", "a cat and a dog", "mat cat"]


def assert_same_matrix(found, expected):
    assert (type(found), found.shape, found.dtype) == (type(expected), expected.shape, expected.dtype)
    assert found.has_canonical_format
    expected.sort_indices()
    for part in ("indptr", "indices", "data"):
        np.testing.assert_array_equal(getattr(found, part), getattr(expected, part), strict=True)


def assert_same(documents, others, **parameters):
    ours, theirs = CountVectorizer(**parameters), Original(**parameters)
    try:
        expected = theirs.fit_transform(documents)
    except ValueError as error:
        with pytest.raises(ValueError) as caught:
            ours.fit_transform(documents)
        assert str(caught.value) == str(error)
        return
    assert_same_matrix(ours.fit_transform(documents), expected)
    assert_same_matrix(ours.transform(others), theirs.transform(others))
    np.testing.assert_array_equal(ours.get_feature_names_out(), theirs.get_feature_names_out(), strict=True)
    assert ours.vocabulary_ == theirs.vocabulary_
    assert ours.fixed_vocabulary_ == theirs.fixed_vocabulary_


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("seed", range(8))
def test_random_documents_and_parameters_match(seed):
    rng = random.Random(seed)
    for _ in range(50):
        documents = random_documents(rng, 30)
        words = sorted(set(Original(ngram_range=(1, 2)).build_analyzer()(" ".join(documents)[:200])))
        rng.shuffle(words)
        choices = {
            "lowercase": [False],
            "ngram_range": [(1, 2), (2, 3), (1, 6), (0, 2), (2, 1)],
            "stop_words": ["english", words[:4]],
            "min_df": [2, 0.2],
            "max_df": [3, 0.6],
            "binary": [True],
            "dtype": [np.float32, np.int32, bool],
            "vocabulary": [words, set(words)],
            "strip_accents": ["unicode", "ascii"],
            "analyzer": ["char", "char_wb", str.split],
            "token_pattern": [r"\S+", r"(?u)\b\w+\b", r"\w{1,}", r"\w\w+"],
            "preprocessor": [str.swapcase],
        }
        parameters = {name: rng.choice(values) for name, values in choices.items() if rng.random() < 0.2}
        assert_same(documents[::2], documents, **parameters)


@pytest.mark.parametrize("analyzer", ["char", "char_wb"])
@pytest.mark.parametrize("ngram_range", [(1, 1), (2, 2), (1, 4), (3, 12), (7, 9)])
def test_character_ngrams_match(analyzer, ngram_range):
    odd = ["", " ", "a", "a\tb \n c\u3000\u3000d\x1c\x1de", " \0\0 ", "İΣ ΑΣ \ud800😀 我不喜欢", "long" * 500]
    documents = odd + random_documents(random.Random(0), 200)
    assert_same(documents[::2] + odd, documents, analyzer=analyzer, ngram_range=ngram_range)


@pytest.mark.parametrize("analyzer", ["word", "char"])
def test_an_ngram_range_with_no_real_end(analyzer):
    assert_same(DOCUMENTS, DOCUMENTS, analyzer=analyzer, ngram_range=(1, 10**30))


@pytest.mark.parametrize("interface", ["spmatrix", "sparray"])
def test_one_document_at_a_time_matches_and_shares_nothing(interface):
    with sklearn.config_context(sparse_interface=interface):
        ours, theirs = CountVectorizer().fit(DOCUMENTS), Original().fit(DOCUMENTS)
        for document in DOCUMENTS:
            row = ours.transform([document])
            assert_same_matrix(row, theirs.transform([document]))
            row.check_format()
            row.resize(3, 2)


@pytest.mark.parametrize("lowercase", [True, False])
def test_all_of_unicode_matches(lowercase):
    starts = range(0, sys.maxunicode + 1, 32)
    documents = [" ".join(f"a{chr(code)}" for code in range(start, start + 32)) for start in starts]
    assert_same(documents, documents[:3000], lowercase=lowercase)


@pytest.mark.parametrize(
    "name",
    ["20newsgroups", "reuters_r8", "trec_questions", "mr_polarity", "thucnews_titles", "waimai_10k", "sms"],
)
def test_public_corpora_match(public_data, name):
    if name == "sms":
        documents = (public_data / "SMSSpamCollection").read_text("utf-8").splitlines()
    else:
        documents = pl.read_parquet(public_data / f"{name}.parquet")["text"].to_list()
    assert_same(documents, documents[:500])
    assert_same(documents[:1500], documents[-500:], ngram_range=(1, 2), stop_words="english", min_df=2)


@pytest.mark.parametrize("analyzer", ["word", str.split])
def test_max_features_keeps_the_first_of_equals(analyzer):
    words = [f"w{number:03}" for number in range(200)]
    vectorizer = CountVectorizer(max_features=11, analyzer=analyzer).fit([*reversed(words), "zz zz"])
    assert list(vectorizer.get_feature_names_out()) == [*words[:10], "zz"]


def test_terms_and_documents_need_not_be_strings():
    assert_same([[3, 1, 3], [2]], [[3, 9]], analyzer=list)
    assert_same([None, "ab cd", 25], [25], preprocessor=str)


def test_bytes_files_and_file_names(tmp_path):
    assert_same([b"caf\xe9 au lait", "café"], [b"CAF\xc9"], encoding="latin-1")
    (tmp_path / "a.txt").write_text("café au lait", "utf-8")
    assert_same([tmp_path / "a.txt"], [tmp_path / "a.txt"], input="filename")
    assert CountVectorizer(input="file").fit([io.BytesIO(b"au lait")]).vocabulary_ == {"au": 0, "lait": 1}


@pytest.mark.parametrize("parameters", [{}, {"analyzer": "char"}, {"strip_accents": "ascii"}])
@pytest.mark.parametrize("bad", [None, np.nan, pd.NA, 7, 2.5])
def test_a_gap_or_a_number_names_its_row_and_changes_nothing(bad, parameters):
    vectorizer = CountVectorizer(**parameters).fit(DOCUMENTS)
    before = dict(vectorizer.vocabulary_)
    for call in (vectorizer.fit, vectorizer.transform):
        with pytest.raises(InputError, match="row 2 "):
            call(["new words", "more", bad])
    assert vectorizer.vocabulary_ == before


def test_stop_words_that_can_never_match_are_warned_of():
    with pytest.warns(UserWarning, match=r"inconsistent.*\['ve', 'you'\]"):
        CountVectorizer(stop_words=["you've"]).fit(DOCUMENTS)


def test_a_failed_first_fit_leaves_it_unfitted():
    vectorizer = CountVectorizer()
    with pytest.raises(InputError, match="empty vocabulary"):
        vectorizer.fit(["a"])
    assert not hasattr(vectorizer, "vocabulary_")
    with pytest.raises(NotFittedError):
        check_is_fitted(vectorizer)


@pytest.mark.parametrize("analyzer", ["word", "char"])
@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pl.LazyFrame])
def test_a_frame_is_no_corpus(frame, analyzer):
    with pytest.raises(InputError, match="one column of documents, not a table"):
        CountVectorizer(analyzer=analyzer).fit(frame({"text": DOCUMENTS}))


@pytest.mark.parametrize("analyzer", ["word", "char"])
def test_a_two_dimensional_array_is_no_corpus(analyzer):
    with pytest.raises(InputError, match=r"row 0 .* shape \(1,\)"):
        CountVectorizer(analyzer=analyzer).fit(np.array(DOCUMENTS)[:, None])


def test_it_keeps_scikit_learns_tokens_for_other_scripts():
    assert CountVectorizer().fit(["我 不 喜欢 ＡＢＣ"]).vocabulary_ == {"喜欢": 0, "ａｂｃ": 1}


def test_the_vocabulary_can_be_deleted():
    vectorizer = CountVectorizer().fit(["aa bb"])
    del vectorizer.vocabulary_
    assert not hasattr(vectorizer, "vocabulary_")


def test_an_edited_or_assigned_vocabulary_is_used():
    vectorizer = CountVectorizer().fit(["aa bb"])
    assert vectorizer.transform(["bb cc"]).toarray().tolist() == [[0, 1]]
    vectorizer.vocabulary_["cc"] = 2
    assert vectorizer.transform(["bb cc"]).toarray().tolist() == [[0, 1, 1]]
    vectorizer.vocabulary_ = {"cc": 1, "dd": 0}
    assert vectorizer.transform(["bb cc"]).toarray().tolist() == [[0, 1]]
    del vectorizer.vocabulary_["dd"]
    with pytest.raises(InputError, match="no gap"):
        vectorizer.transform(["cc"])


def test_a_subclass_keeps_its_own_tokens():
    class Stemming(CountVectorizer):
        def build_analyzer(self):
            analyze = super().build_analyzer()
            return lambda document: (word.rstrip("s") for word in analyze(document))

    assert Stemming().fit(["cats cat"]).vocabulary_ == {"cat": 0}


def test_parameters_changed_after_fitting_apply():
    ours, theirs = (kind().fit(DOCUMENTS).set_params(token_pattern=r"\w{3}") for kind in (CountVectorizer, Original))
    assert_same_matrix(ours.transform(["cats"]), theirs.transform(["cats"]))


@pytest.mark.parametrize("read_vocabulary", [False, True])
def test_pickle_and_clone(read_vocabulary):
    vectorizer = CountVectorizer(ngram_range=(1, 2))
    expected = vectorizer.fit_transform(DOCUMENTS)
    assert not read_vocabulary or vectorizer.vocabulary_
    assert_same_matrix(pickle.loads(pickle.dumps(vectorizer)).transform(DOCUMENTS), expected)
    assert not hasattr(clone(vectorizer), "vocabulary_")
    assert_same_matrix(clone(vectorizer).fit_transform(DOCUMENTS), expected)


def test_grid_search_over_a_column_transformer_matches():
    frame, labels = pd.DataFrame({"text": DOCUMENTS * 4}), [0, 1, 0, 1, 1] * 4
    grid = {"columntransformer__countvectorizer__ngram_range": [(1, 1), (2, 2)]}
    pipelines = (
        make_pipeline(make_column_transformer((kind(), "text")), RidgeClassifier())
        for kind in (CountVectorizer, Original)
    )
    ours, theirs = (GridSearchCV(pipeline, grid, cv=2).fit(frame, labels) for pipeline in pipelines)
    np.testing.assert_allclose(ours.decision_function(frame), theirs.decision_function(frame))


@pytest.mark.skipif("sparse_interface" not in sklearn.get_config(), reason="an older scikit-learn")
def test_it_follows_the_sparse_interface_setting():
    with sklearn.config_context(sparse_interface="sparray"):
        assert_same(DOCUMENTS, DOCUMENTS, min_df=2)


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
def test_a_forked_child_counts_a_polars_column():
    column = pl.concat([pl.Series(DOCUMENTS * 5000).sort()] * 2)  # both thread pools start before the fork
    total = CountVectorizer().fit_transform(column).sum()
    child = multiprocessing.get_context("fork").Process(
        target=lambda: sys.exit(int(CountVectorizer().fit_transform(column).sum() != total)), daemon=True
    )
    child.start()
    child.join(60)
    assert child.exitcode == 0


def test_the_newsgroups_example_gives_the_published_accuracy(public_data, capsys):
    runpy.run_path(Path(__file__).parents[2] / "examples" / "newsgroups.py")
    report = capsys.readouterr().out
    assert "Words: 150,725\nAccuracy: 0.8397707979626485\n" in report
    assert "talk.religion.misc" in report
