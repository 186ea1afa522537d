"""Explanations of whole models: priors, probability tables, and the columns and words that say most."""

import json
from datetime import date, timedelta

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

import plainbayes as pb
from plainbayes.model.explaining.ranges import real_ranges, whole_ranges
from plainbayes.model.recipe import METHODS

pytestmark = pytest.mark.filterwarnings("ignore::plainbayes.errors.DataNote", "error::RuntimeWarning")

MESSAGES = ["win a free prize now", "free prize to claim", "lunch at home now", "home for lunch", "see you at home"]
LABELS = ["spam", "spam", "ham", "ham", "ham"]


def pupils(n_rows=2000):
    rng = np.random.default_rng(0)
    fails = rng.random(n_rows) < 0.3
    X = {
        "noise": rng.poisson(20, n_rows),
        "code": [f"c{n}" for n in rng.integers(300, size=n_rows)],
        "failures": rng.poisson(0.1 + 2 * fails),
        "tutor": np.where(rng.random(n_rows) < 0.6 - 0.4 * fails, "yes", "no"),
        "joined": [date(2024, 1, 1) + timedelta(int(n)) for n in rng.integers(700, size=n_rows)],
    }
    return pl.DataFrame(X), np.where(fails, "fail", "pass")


@pytest.mark.parametrize("method", METHODS)
def test_the_informative_column_comes_first(method):
    X, y = pupils()
    summary = pb.NaiveBayes(method=method).fit(X, y).explain()
    importance = dict(summary.columns.select("column", "importance").rows())
    assert summary.columns["column"][0] == "failures" and importance["failures"] > 0.2
    assert max(importance.get(name, 0) for name in ("noise", "code", "joined")) < 0.01
    assert summary.priors.rows() == [(label, (y == label).sum(), (y == label).mean()) for label in ("fail", "pass")]
    totals = summary.values.group_by("column", "class").agg(pl.sum("probability"))["probability"]
    np.testing.assert_allclose(totals, 1)
    assert "failures" in str(summary) and json.dumps(summary.to_dict(), allow_nan=False)


def test_tables_are_those_of_the_textbook():
    X = pl.DataFrame({"sky": ["sun", "sun", "rain", "rain", "rain"], "heat": [30.0, 26, 10, 12, 14]})
    model = pb.NaiveBayes(method="textbook").fit(X, ["out", "out", "out", "in", "in"])
    summary = model.explain()
    sunny = summary.values.filter(value="sun")
    assert sunny.select("class", "rows").rows() == [("in", 0), ("out", 2)]
    assert sunny["probability"].to_list() == pytest.approx([1 / 4, 3 / 5])
    contribution = model.explain(X[:1], target="out").contributions.filter(column="sky")["contribution"][0]
    assert sunny["evidence"].to_list() == pytest.approx([-contribution, contribution])
    assert summary.curves.row(0) == ("heat", "in", 13, pytest.approx(1))


def test_evidence_is_the_change_in_log_odds_against_all_other_classes():
    X, y = np.array([[0], [0], [1], [1], [2], [0], [2]]), [0, 0, 0, 1, 1, 2, 2]
    model = pb.CategoricalNB().fit(X, y)
    after, before = model.predict_proba([[0]])[0], np.exp(model.class_log_prior_)
    expected = np.log(after / (1 - after)) - np.log(before / (1 - before))
    np.testing.assert_allclose(model.explain().values.filter(value="0")["evidence"], expected)


@pytest.mark.parametrize("method", sorted(set(METHODS) - {"gaussian"}))
def test_words_of_each_class(method):
    words = pb.NaiveBayes(method=method).fit(MESSAGES, LABELS).explain(top=3).words
    assert set(words.filter(pl.col("class") == "spam")["word"]) == {"free", "prize", "free prize"}
    assert words.filter(pl.col("class") == "ham")["word"][0] == "home"


@pytest.mark.parametrize("model", [pb.MultinomialNB(), pb.MultinomialNB(alpha=0), pb.BernoulliNB(), pb.ComplementNB()])
def test_words_of_a_vectoriser(model):
    vectorizer = pb.CountVectorizer()
    model.fit(vectorizer.fit_transform(MESSAGES), LABELS)
    summary = model.explain(top=2, feature_names=vectorizer.get_feature_names_out())
    assert set(summary.words.filter(pl.col("class") == "spam")["word"]) == {"free", "prize"}
    if not isinstance(model, pb.ComplementNB):
        expected = np.exp(model.feature_log_prob_[1, vectorizer.vocabulary_["free"]])
        assert summary.words.filter(word="free")["probability"][0] == pytest.approx(expected)
    assert "Words for spam: free" in str(summary)


@pytest.mark.parametrize("model", [pb.GaussianNB(), pb.BernoulliNB(), pb.MultinomialNB()], ids=repr)
def test_a_wide_model_keeps_its_tables_short(model):
    X = sparse.random_array((200, 30_000), density=0.01, format="lil", rng=0)
    X[::2, 29_000] = 5
    summary = model.fit(X.tocsr(), np.arange(200) % 2).explain()
    assert "x29000" in summary.columns["column"][: 30_000 if isinstance(model, pb.GaussianNB) else 1]
    assert summary.values["column"].n_unique() <= 1000


@pytest.mark.parametrize("model", [pb.GaussianNB(), pb.BernoulliNB(), pb.MultinomialNB(), pb.CategoricalNB()], ids=repr)
@pytest.mark.parametrize("y", [[1, 1, 1], [1, 1, 2]])
def test_classes_without_rows(model, y):
    summary = type(model)().partial_fit([[0, 1], [1, 1], [3, 1]], y, classes=[0, 1, 2]).explain()
    assert summary.priors["rows"][0] == 0 and 0 not in summary.strongest["class"] and "Classes" in str(summary)


@pytest.mark.parametrize("method", sorted(set(METHODS) - {"gaussian"}))
def test_a_column_of_text_without_words(method):
    X = pl.DataFrame({"note": pl.Series([None] * 6, dtype=pl.String), "a": [0, 1, 0, 3, 4, 5], "b": [3, 4, 5, 0, 0, 1]})
    model = pb.NaiveBayes(method=method, kinds={"note": "text"}).fit(X, [0, 0, 0, 1, 1, 1])
    assert "note" not in model.explain().words["column"] and "note" not in model.explain(X).contributions["column"]


def test_the_scale_of_the_weights_does_not_hide_a_column():
    X, y = pupils()
    summary = pb.NaiveBayes(method="textbook").fit(X, y, sample_weight=np.full(len(y), 1 / len(y))).explain()
    assert summary.columns["importance"][0] > 0.2


def test_a_few_outliers_do_not_make_a_gaussian_column_important():
    rng, y = np.random.default_rng(0), np.arange(1000) % 2
    X = np.column_stack([100.0 * (np.arange(1000) % 400 == 0), rng.normal(y)])
    assert pb.GaussianNB().fit(X, y).explain().columns["column"].to_list() == ["x1", "x0"]


def test_the_automatic_model_names_ranges_gaps_and_weekdays():
    X, y = pupils()
    X = X.with_columns(age=pl.Series([None, 15, 16, 17, 18, 19, 20, 21] * 250))
    y = np.where(X["joined"].dt.weekday() == 7, "absent", y)
    summary = pb.NaiveBayes(bins={"age": [18, 20]}).fit(X, y).explain()
    ages = summary.values.filter(column="age").group_by("value", maintain_order=True).agg(pl.sum("rows"))
    assert ages.rows() == [("up to 17", 750), ("18 to 19", 500), ("20 and over", 500), ("missing", 250)]
    assert summary.strongest["reason"][0] == "joined (weekday) = Sunday"


def test_ranges_in_words():
    assert whole_ranges(np.array([15.5, 17.5, 19.5]), 15, 22) == ["15", "16 to 17", "18 to 19", "20 and over"]
    assert whole_ranges(np.array([10.0, 99]), 15, 22) == ["up to 9", "10 to 98", "99"]
    assert real_ranges(np.array([0.12345, 2.5])) == ["under 0.123", "0.123 to 2.5", "2.5 and over"]
    assert real_ranges(np.array([1000.1, 1000.2]))[1] == "1000.1 to 1000.2"
    assert real_ranges(np.array([19722.5]), dates=True) == ["before 2024-01-01", "2024-01-01 and later"]


def test_a_model_that_uses_no_column_is_explained_by_its_base_rate(tmp_path):
    X, y = pl.DataFrame({"constant": [1] * 8, "empty": [None] * 8}), [0, 1, 1, 1] * 2
    model = pb.NaiveBayes().fit(X, y)
    for top in None, 2:
        explanation = model.explain(X, top=top)
        assert explanation.contributions.is_empty() and "the base rate" in str(explanation)
        assert explanation.rows["base"].to_numpy() == pytest.approx(np.log(3))
    assert model.explain().columns.is_empty() and "75.0%" in str(model.explain())
    pb.write_report(tmp_path / "report.html", pb.evaluate(pb.NaiveBayes(), X, y), model, X, y)


def test_a_duration_in_nanoseconds_is_worded_as_a_duration():
    X = np.array([[90], [100], [600], [700]], "m8[m]").astype("m8[ns]")
    for rows in X, pd.DataFrame(X, columns=["x0"]):
        model = pb.NaiveBayes(method="textbook").fit(rows, [0, 0, 1, 1])
        assert model.explain(rows[:1]).contributions["reason"].to_list() == ["x0 = 1:30:00"]
