"""Explanations of rows: they add up to the model's log-odds, and name things as the user does."""

import json
import subprocess
import sys
import tracemalloc
from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse, stats

import plainbayes as pb
from plainbayes.model.explaining import predict_with_reasons
from plainbayes.model.recipe import METHODS

pytestmark = pytest.mark.filterwarnings("ignore::plainbayes.errors.DataNote")

WORDS = ["free", "prize", "win", "lunch", "home", "later", "call", "now", "the", "好吃", "难吃", "ok"]


def assert_adds_up(model, X, **options):
    explanation = model.explain(X, **options)
    rows, logs = explanation.rows, model.predict_log_proba(X)
    first, second = (np.searchsorted(model.classes_, rows[name].to_numpy()) for name in ("class", "against"))
    every = np.arange(len(rows))
    expected = logs[every, first] - logs[every, second]
    contributions = explanation.contributions
    totals = rows["base"].to_numpy() + np.bincount(contributions["row"], contributions["contribution"], len(rows))
    np.testing.assert_allclose(totals, expected, rtol=1e-9, atol=1e-4 if isinstance(model, pb.NaiveBayes) else 1e-6)
    np.testing.assert_allclose(rows["log_odds"], expected, rtol=1e-9, atol=1e-9)
    np.testing.assert_allclose(rows["probability"], np.exp(logs[every, first]), atol=1e-12)
    assert not np.isnan(totals).any() and contributions["reason"].null_count() == 0
    if not options.keys() & {"target", "against"}:
        assert rows["class"].to_list() == model.predict(X).tolist()
    return explanation


def by_reason(explanation, row=0):
    return dict(explanation.contributions.filter(row=row).select("reason", "contribution").rows())


def counts(n_rows, n_columns, n_classes, seed=0):
    rng = np.random.default_rng(seed)
    y = np.arange(n_rows) % n_classes
    return rng.poisson(rng.gamma(0.6, 1, (n_classes, n_columns))[y]).astype(float), y


def table(n_rows=400, n_classes=2, seed=0):
    rng = np.random.default_rng(seed)
    y = rng.integers(n_classes, size=n_rows)

    def with_gaps(values):
        return [None if rng.random() < 0.1 else value for value in values]

    X = {
        "hours": with_gaps(np.abs(rng.normal(3 + y, 1)).round(2).tolist()),
        "failures": rng.poisson(0.3 + y),
        "town": with_gaps([f"town {n}" for n in y + rng.integers(3, size=n_rows)]),
        "joined": [date(2020, 1, 1) + timedelta(int(n)) for n in rng.normal(200 * y, 300)],
        "note": with_gaps([" ".join(rng.choice(WORDS[n % 6 : n % 6 + 6], 5)) for n in y]),
    }
    return pl.DataFrame(X), np.array([f"class {n:02}" for n in y])


KINDS = {"note": "text"}
DROP_INS = [
    pb.GaussianNB(),
    pb.MultinomialNB(),
    pb.MultinomialNB(alpha=0),
    pb.BernoulliNB(binarize=1),
    pb.BernoulliNB(alpha=0),
    pb.ComplementNB(),
    pb.ComplementNB(alpha=0),
    pb.ComplementNB(norm=True),
    pb.CategoricalNB(),
    pb.CategoricalNB(alpha=0),
]


@pytest.mark.parametrize("model", DROP_INS, ids=repr)
@pytest.mark.parametrize(("n_columns", "n_classes"), [(6, 2), (90, 3), (40, 37)])
def test_drop_ins_add_up(model, n_columns, n_classes):
    X, y = counts(150, n_columns, n_classes)
    X[:, 0], X[:, 1] = 2, 0
    new = counts(50, n_columns, 5, seed=1)[0]
    if not isinstance(model, pb.MultinomialNB | pb.ComplementNB):
        X[::7, 2] = new[::3, 3] = np.nan
    model.fit(X, y)
    layouts = [np.asarray, np.asfortranarray, np.float32]
    layouts += [] if isinstance(model, pb.CategoricalNB) else [sparse.csr_array, sparse.csc_array]
    for layout in layouts:
        assert_adds_up(model, layout(np.vstack([X, new])))
        assert_adds_up(model, layout(new), top=3)
    assert_adds_up(model, new[:1])


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("n_classes", "alpha"), [(2, 1.0), (3, 0.0), (12, 1.0)])
def test_tables_add_up(method, n_classes, alpha):
    X, y = table(600, n_classes)
    new = table(100, n_classes + 2, seed=1)[0].with_columns(pl.col("joined").clip(date(1971, 1, 1)))
    if method in ("multinomial", "complement"):
        X, new = X.fill_null(0), new.fill_null(0)
    model = pb.NaiveBayes(method=method, alpha=alpha, kinds=KINDS).fit(X, y)
    assert_adds_up(model, new)
    assert_adds_up(model, new.to_pandas(), top=2)
    assert_adds_up(model, new[:1])


@pytest.mark.parametrize("method", sorted(set(METHODS) - {"gaussian"}))
def test_texts_add_up(method):
    X, y = table(n_classes=6)
    model = pb.NaiveBayes(method=method).fit(X["note"].to_list(), y)
    explanation = assert_adds_up(model, ["free prize, FREE 好吃", "", None, "unheard of"])
    assert {"free", "prize", "好吃"} <= by_reason(explanation).keys()
    assert_adds_up(model, [""])


def test_punctuation_and_ends_are_put_into_words():
    texts = [f"{start} item {n}{end}" for n in range(60) for start, end in [("Why is", "?"), ("It is", ".")]]
    reasons = by_reason(assert_adds_up(pb.NaiveBayes().fit(texts, ["asks", "tells"] * 60), ["Why is item 3?"]))
    assert {"why", 'starts "why"', 'ends "?"', '"3?"', "why is"} <= reasons.keys()


def test_a_large_batch_matches_its_rows_one_by_one():
    X, y = table(30_000)
    model = pb.NaiveBayes(kinds=KINDS).fit(X[:2000], y[:2000])
    whole = assert_adds_up(model, X, top=3)
    assert by_reason(whole, 29_999) == pytest.approx(by_reason(model.explain(X[29_999:], top=3)), abs=1e-5)


def test_contributions_are_log_likelihood_ratios():
    X = pl.DataFrame({"height": [1.0, 2, 3, 5, 7, 9], "hat": ["yes", "yes", "no", "no", "no", "no"]})
    model = pb.NaiveBayes(method="textbook").fit(X, ["a", "a", "a", "b", "b", "b"])
    explanation = model.explain(pl.DataFrame({"height": [2.5, None], "hat": ["yes", "fez"]}), target="a")
    height = stats.norm.logpdf(2.5, 2, np.std([1, 2, 3])) - stats.norm.logpdf(2.5, 7, np.std([5, 7, 9]))
    assert by_reason(explanation) == pytest.approx({"height = 2.5": height, "hat = yes": np.log(3)})
    assert by_reason(explanation, 1) == {"height is missing": 0, "hat = fez": 0}
    assert explanation.rows["base"].to_list() == pytest.approx([0, 0])


def test_words_of_a_vectoriser():
    vectorizer = pb.CountVectorizer()
    X = vectorizer.fit_transform(["free free prize", "lunch today", "lunch again"])
    names, new = vectorizer.get_feature_names_out(), vectorizer.transform(["free free"])
    model = pb.MultinomialNB().fit(X, ["spam", "ham", "ham"])
    explanation = model.explain(new, feature_names=names)
    assert by_reason(explanation) == pytest.approx({"free = 2": 2 * np.log((3 / 8) / (1 / 9))})
    assert explanation.rows["base"][0] == pytest.approx(np.log(1 / 2))
    absent = by_reason(pb.BernoulliNB().fit(X, ["spam", "ham", "ham"]).explain(new, feature_names=names))
    assert absent["lunch = 0"] == pytest.approx(np.log((2 / 3) / (1 / 4)))


@pytest.mark.parametrize("model", [pb.GaussianNB(), pb.BernoulliNB(), pb.MultinomialNB()], ids=repr)
def test_sparse_and_dense_agree(model):
    X, y = counts(60, 20, 3)
    model.fit(X, y)
    assert by_reason(model.explain(sparse.csr_array(X))) == pytest.approx(by_reason(model.explain(X)))


def test_repeated_sparse_entries_are_one_reason():
    model = pb.MultinomialNB().fit([[3, 0], [0, 3]], [0, 1])
    repeated = sparse.csr_array(([1, 1], [0, 0], [0, 2]), shape=(1, 2))
    assert by_reason(model.explain(repeated)) == by_reason(model.explain([[2, 0]]))


def test_float32_meets_the_threshold_as_it_does_in_predict():
    X = np.array([[0.1, 1], [0.2, 0], [0.2, 1], [0, 0]], np.float32)
    assert_adds_up(pb.BernoulliNB(binarize=0.1).fit(X, [0, 1, 1, 0]), X)


@pytest.mark.parametrize("model", DROP_INS, ids=repr)
def test_a_constant_column_is_no_reason(model):
    X, y = counts(60, 4, 2)[0], np.arange(60) < 5
    X[:, 0], X[y, 1] = 7, 9
    contributions = model.fit(X, y).explain(X).contributions.filter(column="x0")["contribution"]
    assert np.abs(contributions.to_numpy()).max(initial=0) < 1e-9
    assert model.explain().columns.filter(column="x0")["importance"].to_list() == [0]


@pytest.mark.parametrize("method", METHODS)
def test_noise_is_not_the_main_reason(method):
    rng = np.random.default_rng(0)
    y = rng.random(3000) < 0.3
    X = pl.DataFrame({"noise": rng.poisson(40, 3000), "same": [5] * 3000, "a": 9 * y, "b": 3 * ~y})
    reasons = predict_with_reasons(pb.NaiveBayes(method=method).fit(X, y).model_, X, 4)[1]
    assert reasons["reason_1"].str.starts_with("noise").mean() < 0.02
    assert not any(column.str.starts_with("same").any() for column in reasons)


def test_without_smoothing_a_value_may_be_decisive():
    model = pb.CategoricalNB(alpha=0).fit([[0, 0], [0, 0], [1, 1]], ["a", "a", "b"])
    explanation = assert_adds_up(model, np.array([[0, np.nan], [0, 1]]))
    assert by_reason(explanation)["x0 = 0"] == np.inf
    assert np.isfinite(list(by_reason(explanation, 1).values())).all()  # each rules one class out
    assert predict_with_reasons(model.model_, [[0, 0]], 1)[1].item() == "x0 = 0 (decisive)"
    first = json.loads(json.dumps(explanation.to_dict(), allow_nan=False))["rows"][0]["contributions"][0]
    assert first == {"column": "x0", "reason": "x0 = 0", "contribution": None, "favours": "a"}


def test_chosen_classes():
    X, y = counts(90, 8, 3)
    model = pb.MultinomialNB().fit(X, y)
    rows = assert_adds_up(model, X, target=2, against=0).rows
    assert set(rows["class"]) == {2} and set(rows["against"]) == {0}
    assert 1 not in assert_adds_up(model, X, target=1).rows["against"]
    assert 1 not in assert_adds_up(model, X, against=1).rows["class"]


def test_a_threshold_decides_which_class_is_explained():
    X, y = counts(200, 3, 2)
    model = pb.MultinomialNB().fit(X, y)
    model._model = replace(model.model_, threshold=(1, 0.02))
    assert assert_adds_up(model, X).rows["log_odds"].min() < 0


def test_empty_and_lone_classes():
    model = pb.GaussianNB().partial_fit([[0.0], [1], [5], [6]], [1, 1, 2, 2], classes=[0, 1, 2])
    assert assert_adds_up(model, np.array([[0.5]])).rows["against"].to_list() == [2]
    lone = pb.GaussianNB().fit([[0.0], [1]], [1, 1])
    assert assert_adds_up(lone, np.array([[0.5]])).rows["log_odds"].to_list() == [0]
    assert predict_with_reasons(lone.model_, [[0.5]], 2)[1].rows() == [(None, None)]


@pytest.mark.parametrize("method", ["textbook", METHODS[0]])
def test_reasons_are_the_largest_contributions_for_the_prediction(method):
    X, y = table(n_classes=3)
    model = pb.NaiveBayes(method=method, kinds=KINDS).fit(X, y)
    probabilities, reasons = predict_with_reasons(model.model_, X, 3)
    np.testing.assert_array_equal(probabilities, model.predict_proba(X))
    assert reasons.columns == ["reason_1", "reason_2", "reason_3"]
    explanation = model.explain(X)
    for row, given in enumerate(reasons.rows()):
        wanted = [f"{reason} ({value:+.2f})" for reason, value in by_reason(explanation, row).items() if value > 0.05]
        assert not wanted or list(given) == [*wanted, None, None][:3]


def test_a_row_without_evidence_is_put_down_to_the_base_rate():
    model = pb.NaiveBayes(method="textbook").fit(["lunch now", "lunch later", "free prize"], ["ham", "ham", "spam"])
    assert predict_with_reasons(model.model_, ["zzz"], 2)[1].rows() == [("the base rate (+0.69)", None)]


def test_cells_are_shown_as_written():
    X = pd.DataFrame(
        {
            "small": [0.1 + 0.2, 1.0],
            "single": np.float32([0.1, 5]),
            "large": [123456789.0, 5],
            "flag": [True, False],
            "when": pd.to_datetime(["2024-03-01", "2025-01-01"]),
            "tag": pd.Categorical(["<b>\x1b[31m", "b"]),
        },
        index=[7, 3],
    )
    explanation = pb.NaiveBayes(method="textbook").fit(X, [0, 1]).explain(X)
    assert set(by_reason(explanation)) == {
        *("small = 0.3", "single = 0.1", "large = 123456789"),
        *("flag = True", "when = 2024-03-01", "tag = <b>\x1b[31m"),
    }
    assert "\x1b" not in str(explanation) and "<b>" not in explanation._repr_html_()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"feature_names": ["a"]}, "1 names, but the model has 2"),
        ({"feature_names": {"a": 0, "b": 1}}, "list of names"),
        ({"top": 0}, "top must be"),
        ({"target": 5}, "5 is no class"),
        ({"target": 1, "against": 1}, "different"),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(pb.InputError, match=message):
        pb.MultinomialNB().fit([[3, 0], [0, 3]], [0, 1]).explain([[1, 1]], **options)


def test_rows_must_be_in_memory():
    X, y = table()
    with pytest.raises(pb.InputError, match="rows in memory"):
        pb.NaiveBayes().fit(X, y).explain(X.lazy())


def test_bad_cells_are_refused_as_predict_refuses_them():
    with pytest.raises(pb.InputError, match="Negative values"):
        pb.MultinomialNB().fit([[3, 0], [0, 3]], [0, 1]).explain([[1, -1]])


@pytest.mark.parametrize("model", [pb.BernoulliNB(), pb.GaussianNB(), pb.MultinomialNB()], ids=repr)
def test_wide_sparse_rows_are_never_made_dense(model):
    X = sparse.random_array((5000, 50_000), density=2e-4, format="csr", rng=0)
    model.fit(X, np.arange(5000) % 2).explain(X[:10], top=3)
    tracemalloc.start()
    model.explain(X, top=3)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100e6  # dense, they are 2 GB


def test_explaining_imports_no_scikit_learn():
    modules = "plainbayes.model.explaining, plainbayes.analysis.profiling.profile"
    code = f"import sys, {modules}; assert 'sklearn' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
