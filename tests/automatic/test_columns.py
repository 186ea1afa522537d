"""Which columns are used, and the user's say in it."""

import numpy as np
import polars as pl
import pytest

from plainbayes import NaiveBayes
from plainbayes.errors import DataNote, InputError

pytestmark = pytest.mark.filterwarnings("ignore::plainbayes.errors.DataNote")


def test_useless_columns_are_left_out_named_and_not_needed_again(people):
    X, y = people
    doc_id = np.random.default_rng(0).integers(100_000, size=len(y))  # with a few repeats
    more = X.with_columns(one=1, word=pl.lit("a"), nothing=np.nan, line=np.arange(len(y)), doc_id=doc_id)
    model = NaiveBayes().fit(more, y)
    expected = {"one": "constant", "word": "constant", "nothing": "empty"}
    assert model.left_out_ == expected | dict.fromkeys(["line", "doc_id"], "an identifier")
    np.testing.assert_array_equal(model.predict_proba(X), NaiveBayes().fit(X, y).predict_proba(X))


def test_a_fixed_kind_keeps_a_column_that_looks_like_row_numbers(people):
    X = people[0].with_columns(line=np.arange(len(people[0])))
    assert NaiveBayes(kinds={"line": "number"}).fit(X, X["line"] > 999).score(X, X["line"] > 999) > 0.99


def test_with_nothing_to_learn_from_it_gives_the_prior():
    with pytest.warns(DataNote, match="No column varies"):
        model = NaiveBayes().fit([[1]] * 4, [0, 1, 1, 1])
    np.testing.assert_allclose(model.predict_proba([[1]]), [[0.25, 0.75]])


def test_one_class():
    X = np.random.default_rng(0).normal(size=(60, 3))
    assert NaiveBayes().fit(X, ["a"] * 60).predict_proba(X[:1]).tolist() == [[1.0]]


def test_fixed_bins_hold_their_lower_edge(people):
    X, y = people
    model = NaiveBayes(bins={"age": [30, 50]}).fit(X["age", "job"], y)
    p = model.predict_proba(pl.DataFrame({"age": [18.0, 29.9, 30, 49, 50, 99], "job": "nurse"}))[:, 1]
    assert p[0] == p[1] < p[2] == p[3] < p[4] == p[5]


def test_a_date_takes_fixed_bins(people):
    X = people[0].select("joined")
    y = X["joined"].dt.year() > 2020
    assert NaiveBayes(bins={"joined": ["2021-01-01"]}).fit(X, y).score(X, y) == 1


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"bins": {"age": [50, 30]}}, "each a number above the last"),
        ({"bins": {"age": 5}}, "must be a list"),
        ({"bins": {"age": ["old"]}}, "must be a list"),
        ({"bins": {"age": range(300)}}, "1 to 254 edges"),
        ({"bins": {"job": [1]}}, "Only numbers and dates"),
        ({"bins": {"agee": [1]}}, "Did you mean 'age'"),
        ({"bins": {"age": [1]}, "method": "textbook"}, "Only the auto method"),
    ],
)
def test_bad_bins_are_refused(people, settings, message):
    with pytest.raises(InputError, match=message):
        NaiveBayes(**settings).fit(*people)


def test_priors_move_the_odds_and_nothing_else(people):
    X, y = people
    plain = NaiveBayes().fit(X, y).predict_log_proba(X)
    given = NaiveBayes(priors={"no": 0.9, "yes": 0.1}).fit(X, y).predict_log_proba(X)
    shift = np.log(0.1 / 0.9) - np.log((y == "yes").sum() / (y == "no").sum())
    np.testing.assert_allclose(np.diff(given) - np.diff(plain), shift)


def test_extreme_numbers_fall_in_the_outer_bins():
    X = np.append(np.linspace(-1, 1, 200), [-np.inf, np.inf, -1e308, 1e308])[:, None]
    model = NaiveBayes().fit(X, X[:, 0] > 0)
    assert model.predict([[-np.inf], [-1e300], [1e300], [np.inf]]).tolist() == [False, False, True, True]


def test_an_unseen_category_is_noted_and_says_nothing():
    y = np.arange(300) % 3 == 0
    model = NaiveBayes().fit(pl.DataFrame({"colour": np.where(y, "red", "blue")}), y)
    with pytest.warns(DataNote, match="has not seen"):
        assert 0.2 < model.predict_proba(pl.DataFrame({"colour": ["green"]}))[0, 1] < 0.5


def test_without_a_decisive_column_it_is_unsure():
    X = np.random.default_rng(0).normal(size=(3000, 2))
    model = NaiveBayes().fit(X, X[:, 0] + 0.5 * X[:, 1] > 0)
    rows = np.array([[np.nan, -1], [np.nan, 0], [np.nan, 1]])
    np.testing.assert_allclose(model.predict_proba(rows)[:, 1], [0.31, 0.5, 0.69], atol=0.07)
    explanation = model.explain(rows)
    sums = explanation.contributions.group_by("row").agg(pl.sum("contribution")).sort("row")["contribution"]
    np.testing.assert_allclose(explanation.rows["base"] + sums, explanation.rows["log_odds"], atol=1e-5)


def test_too_many_counts_are_refused(people, monkeypatch):
    monkeypatch.setattr("plainbayes.model.automatic.features.MOST_COUNTS", 100)
    with pytest.raises(InputError, match="'town' has about"):
        NaiveBayes().fit(people[0]["job", "town"], people[1])


def test_one_row_and_many_agree_in_both_libraries(people):
    X, y = people
    model = NaiveBayes().fit(X, y)
    expected, frame = model.predict_proba(X), X.to_pandas()
    np.testing.assert_allclose(model.predict_proba(frame), expected)
    for row in range(0, 200, 7):
        np.testing.assert_allclose(model.predict_proba(X[row])[0], expected[row])
        np.testing.assert_allclose(model.predict_proba(frame.iloc[[row]])[0], expected[row])


def test_row_numbers_are_recognised_in_a_thin_sample_and_a_sorted_measurement_is_not():
    random = np.random.default_rng(0)
    line = np.sort(random.choice(40_000, 2000, replace=False))
    X = pl.DataFrame({"line": line, "pay": np.sort(random.integers(40_000, size=2000)), "noise": random.random(2000)})
    assert NaiveBayes().fit(X, line > 20_000).left_out_ == {"line": "an identifier"}
