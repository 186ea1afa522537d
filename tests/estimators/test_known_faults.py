"""Inputs that break Naive Bayes libraries, each with the right answer."""

import pickle
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy import nan
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from plainbayes import (
    BernoulliNB,
    CategoricalNB,
    ComplementNB,
    DataNote,
    GaussianNB,
    InputError,
    MultinomialNB,
    NaiveBayes,
)

y = [0, 0, 1, 1]
X4 = np.array([[0.0], [2], [4], [6]])
Xd = np.array([[2.0, 0], [1, 0], [0, 1], [0, 2]])
DISCRETE = [MultinomialNB, ComplementNB, BernoulliNB, CategoricalNB]
DROP_INS = [GaussianNB, *DISCRETE]

pytestmark = pytest.mark.filterwarnings("error")


def textbook():
    return NaiveBayes(method="textbook")


every_model = pytest.mark.parametrize("make", [*DROP_INS, textbook])
gaussian_models = pytest.mark.parametrize("make", [GaussianNB, textbook])


def assert_predicts(model, row, expected, atol=1e-12):
    assert_allclose(model.predict_proba([row])[0], expected, atol=atol)


@gaussian_models
def test_a_wide_column_does_not_drown_the_others(make):
    X = [[0, -1e6], [0.001, 1e6], [0.01, -1e6], [0.011, 1e6]]
    assert_predicts(make().fit(X, y), X[0], [1, 0])


@gaussian_models
def test_one_row_at_a_time_equals_one_fit(make):
    X, model = [[0, 0], [1, 0], [10, 0], [11, 1]], make()
    for row, label in zip(X, y, strict=True):
        model.partial_fit([row], [label], classes=[0, 1])
    assert_allclose(model.predict_log_proba(X), make().fit(X, y).predict_log_proba(X), rtol=1e-9)


@every_model
def test_an_undeclared_label_is_named(make):
    with pytest.raises(ValueError, match="'Spam'"):
        make().partial_fit(Xd[:2], ["Spam", "spam"], classes=["ham", "spam"])


def test_an_unseen_category_is_skipped():
    assert_predicts(CategoricalNB().fit([[0, 0], [0, 0], [1, 1]], [0, 0, 1]), [2, 1], [3 / 7, 4 / 7])
    model = textbook().fit([["a", "a"], ["a", "a"], ["b", "b"]], [0, 0, 1])
    with pytest.warns(DataNote, match="has not seen"):
        assert_predicts(model, ["c", "b"], [3 / 7, 4 / 7])


@pytest.mark.parametrize("code", [10**9, 2**62, 1e30])
def test_a_huge_category_code_is_refused_in_fit_and_unseen_in_predict(code):
    with pytest.raises(InputError, match="NaiveBayes"):
        CategoricalNB().fit([[0], [code]], [0, 1])
    assert_predicts(CategoricalNB().fit([[0], [0], [1]], [0, 0, 1]), [code], [2 / 3, 1 / 3])


def test_fractional_categories_are_truncated_with_a_warning():
    with pytest.warns(DataNote, match="fractions"):
        model = CategoricalNB().fit([[0.1], [0.2], [0.8], [0.9]], y)
    assert_array_equal(model.n_categories_, [1])


@pytest.mark.parametrize("make", [BernoulliNB, CategoricalNB])
def test_a_missing_cell_is_not_observed(make):
    model = make().fit([[1], [nan], [0]], [0, 0, 1])
    assert_predicts(model, [1], [0.8, 0.2])
    assert_predicts(model, [nan], [2 / 3, 1 / 3])


@gaussian_models
def test_a_missing_number_is_not_observed(make):
    model = make().fit([[nan], *X4], [0, *y])
    odds = 1.5 * np.exp(4)
    assert_predicts(model, [2], [odds / (1 + odds), 1 / (1 + odds)], atol=1e-8)
    assert_predicts(model, [nan], [0.6, 0.4])


def test_a_class_with_no_value_in_a_column_gets_the_columns_overall_curve():
    model = GaussianNB().fit([[0], [2], [nan], [nan]], y)
    assert_predicts(model, [7], [0.5, 0.5], atol=1e-6)


@every_model
@pytest.mark.parametrize("method", ["fit", "partial_fit"])
@pytest.mark.parametrize(
    "arguments",
    [
        {"X": Xd, "y": [0, nan, 1, 1]},
        {"X": Xd, "y": ["a", nan, "b", "b"]},
        {"X": Xd, "y": [0, None, 1, 1]},
        {"X": Xd, "y": [0, 1]},
        {"X": Xd + np.array([[0], [0], [0], [np.inf]]), "y": y},
        {"X": Xd, "y": y, "sample_weight": [1, 1, -1, 1]},
        {"X": Xd, "y": y, "sample_weight": [1, 1, nan, 1]},
    ],
)
def test_a_failed_call_leaves_the_model_as_it_was(make, method, arguments):
    model = make().fit(Xd, y)
    before = pickle.dumps(model)
    with pytest.raises(InputError):
        getattr(model, method)(**arguments)
    assert pickle.dumps(model) == before


def test_float32_does_not_drift():
    X = np.full((1_000_000, 2), 1000.1, np.float32)
    model = GaussianNB().fit(X, np.arange(len(X)) % 2)
    assert model.theta_.dtype == np.float32
    assert_array_equal(model.theta_, X[:2])


@pytest.mark.parametrize("make", DISCRETE)
def test_no_smoothing(make):
    assert_predicts(make(alpha=0).fit(Xd, y), [0, 1], [0, 1])


@pytest.mark.parametrize("make", [*DISCRETE, lambda alpha: ComplementNB(alpha=alpha, norm=True)])
@pytest.mark.parametrize("seed", range(5))
def test_no_smoothing_is_the_limit_of_little_smoothing(make, seed):
    rng = np.random.default_rng(seed)
    X, labels, new = rng.poisson(0.5, (12, 6)), np.arange(12) % 4, rng.poisson(0.8, (50, 6))
    limit, near = make(alpha=0).fit(X, labels), make(alpha=1e-200).fit(X, labels)
    slowly = getattr(limit, "norm", False)  # its weights converge as 1 / log(alpha)
    assert_allclose(limit.predict_proba(new), near.predict_proba(new), atol=0.03 if slowly else 1e-9)
    assert not np.isnan(limit.predict_joint_log_proba(new)).any()


@gaussian_models
@pytest.mark.parametrize("value", [1, 0.1, 0, 1e15])
def test_constant_data_gives_the_prior(make, value):
    model = make().fit([[value]] * 4, [0, 1, 1, 1])
    assert_predicts(model, [value], [0.25, 0.75])
    assert_predicts(model, [value + 3], [0.25, 0.75])


def test_no_variance_and_no_smoothing_gives_the_nearest_class():
    assert_predicts(GaussianNB(var_smoothing=0).fit([[0], [0], [1], [1]], y), [0.4], [1, 0])


@gaussian_models
@pytest.mark.parametrize("constant", [1, 0.1])
def test_terms_that_all_classes_share_are_left_out(make, constant):
    model = make().fit(np.column_stack([X4, [constant] * 4]), y)
    assert_predicts(model, [2.5, 1e5], [0.881, 0.119], atol=5e-4)


@gaussian_models
def test_tiny_weights_equal_no_weights(make):
    assert_allclose(make().fit(X4, y, [1e-9] * 4).predict_proba(X4), make().fit(X4, y).predict_proba(X4))


@every_model
def test_a_row_of_no_weight_has_no_effect(make):
    model = make().fit([[1e6, 1e6], *Xd], [0, *y], [0, 1, 1, 1, 1])
    assert_allclose(model.predict_proba(Xd), make().fit(Xd, y).predict_proba(Xd), atol=1e-9)


def test_a_far_first_row_of_little_weight_does_not_cancel_the_variance():
    model = GaussianNB(var_smoothing=0).fit([[1e12], *X4], [0, *y], [1e-60, 1, 1, 1, 1])
    assert_allclose(model.var_, [[1], [1]])


def test_smoothing_follows_the_weighted_variance():
    assert_predicts(GaussianNB().fit([*X4, [1e6]], [*y, 1], [1, 1, 1, 1, 0]), [2], [0.982, 0.018], atol=5e-4)


@pytest.mark.parametrize(
    "model",
    [
        GaussianNB(priors=[0.2, 0.2, 0.6]),
        NaiveBayes(method="textbook", priors=[0.2, 0.2, 0.6]),
        ComplementNB(),
        *(make(class_prior=[0.2, 0.2, 0.6]) for make in DISCRETE),
        *(make(fit_prior=False, alpha=0) for make in DISCRETE),
    ],
    ids=repr,
)
def test_a_declared_class_with_no_rows_is_impossible(model):
    probabilities = model.partial_fit(Xd, y, classes=[0, 1, 2]).predict_proba([[0, 0], [1, 1]])
    assert_array_equal(probabilities[:, 2], 0)
    assert_allclose(probabilities.sum(axis=1), 1)


def test_per_feature_alpha():
    model = BernoulliNB(alpha=[1, 10]).fit(Xd, y)
    assert_allclose(np.exp(model.feature_log_prob_), [[3 / 4, 5 / 11], [1 / 4, 6 / 11]])


@pytest.mark.parametrize("make", [GaussianNB, MultinomialNB, ComplementNB, BernoulliNB])
@pytest.mark.parametrize("layout", [sparse.csr_array, sparse.csc_array])
def test_repeated_sparse_entries_equal_the_dense_form(make, layout):
    X = layout(([1, 1, 1, 1], [0, 0, 0, 1], [0, 3, 4]), shape=(2, 2))
    expected = make().fit(X.toarray(), [0, 1]).predict_log_proba(X.toarray())
    assert_allclose(make().fit(X, [0, 1]).predict_log_proba(X), expected)
    assert X.nnz == 4


def test_sparse_gaussian_input():
    model = GaussianNB().fit(sparse.csr_array(X4), y)
    assert_allclose(model.predict_proba(sparse.csr_array([[2]])), [[0.982, 0.018]], atol=5e-4)


def test_sparse_gaussian_input_keeps_its_digits_far_from_zero():
    X = np.column_stack([X4 + 1e9, [0, 1, 0, 2]])
    expected = GaussianNB().fit(X, y).predict_log_proba(X)
    assert_allclose(GaussianNB().fit(sparse.csr_array(X), y).predict_log_proba(sparse.csr_array(X)), expected)


def peak_bytes(call):
    call()
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def test_sparse_gaussian_input_is_never_densified():
    X, labels = sparse.eye_array(20_000, format="csr"), np.arange(20_000) % 2
    assert peak_bytes(lambda: GaussianNB().fit(X, labels).predict(X)) < 50e6  # the dense form is 3,200 MB


def test_many_classes_need_memory_of_the_order_of_the_model():
    X = sparse.random_array((200_000, 100), density=0.02, format="csr", rng=0)
    labels = np.arange(200_000) % 5_000
    assert peak_bytes(lambda: MultinomialNB().fit(X, labels).predict(X[:20_000])) < 50e6


@pytest.mark.parametrize("n_copies", [1, 30_000])
def test_categories_are_matched_by_value(n_copies):
    values = ["u", "u", "v", "v"] * n_copies
    model = textbook().fit(pd.DataFrame({"a": pd.Categorical(values, ["u", "v"])}), y * n_copies)
    for frame in [
        pd.DataFrame({"a": pd.Categorical(values, ["w", "v", "u"])}),
        pl.DataFrame({"a": pl.Series(values, dtype=pl.Enum(["w", "v", "u"]))}),
        pl.DataFrame({"a": values}),
    ]:
        assert_array_equal(model.predict(frame), y * n_copies)
    model = CategoricalNB().fit(pd.DataFrame({"a": pd.Categorical(y, [0, 1])}), y)
    assert_array_equal(model.predict(pd.DataFrame({"a": pd.Categorical(y, [1, 0])})), y)


def test_predicting_does_not_change_the_model():
    model = textbook().fit(["good film", "fine film", "bad film", "dull film"], y)
    before = pickle.dumps(model)
    with pytest.warns(DataNote, match="no word"):
        assert_predicts(model, "entirely new words", [0.5, 0.5])
    assert pickle.dumps(model) == before


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: GaussianNB().fit(X4, y, [1, -1, 1, 1]), "row 1 has -1"),
        (lambda: MultinomialNB(class_prior=[-1, 2]).fit(Xd, y), "non-negative"),
        (lambda: MultinomialNB().fit(Xd, y).predict([[1, -2]]), "Negative.*-2 at row 0, column 1"),
        (lambda: ComplementNB().fit(Xd, y).predict(sparse.csr_array([[1, -2]])), "-2 at row 0, column 1"),
        (lambda: MultinomialNB().fit(Xd, y).predict([[1, nan]]), "NaN at row 0, column 1"),
        (lambda: BernoulliNB(binarize=None).fit(Xd, y), "binarize=None"),
        (lambda: GaussianNB().fit(X4, [0, nan, 1, 1]), "missing label, first at row 1"),
        (lambda: GaussianNB().fit(pd.DataFrame(Xd), y).predict(pd.DataFrame(Xd)[[1, 0]]), "same order"),
        (lambda: GaussianNB().fit(X4, y).predict([[1e200]]), "too large"),
        (lambda: GaussianNB(var_smoothing=nan).fit(X4, y), "var_smoothing"),
        (lambda: MultinomialNB(alpha=-1).fit(Xd, y), "alpha"),
    ],
)
def test_nonsense_is_refused(call, cause):
    with pytest.raises(InputError, match=cause):
        call()


@pytest.mark.parametrize("make", [MultinomialNB, BernoulliNB])
def test_priors_that_sum_to_less_than_one_stay_accepted(make):
    assert_allclose(make(class_prior=[0.4, 0.5]).fit(Xd, y).class_log_prior_, np.log([0.4, 0.5]))


@every_model
def test_forgetting_a_row_twice_is_refused(make):
    X = [[2, 0], [0, 1], [0, 1], [0, 2]]
    model = make().fit(X, y).forget(X[:1], y[:1])
    before = pickle.dumps(model)
    with pytest.raises(InputError, match="never learned"):
        model.forget(X[:1], y[:1])
    assert pickle.dumps(model) == before


def test_a_tiny_gaussian_column_counts_down_to_the_stated_limit():
    X, y = np.array([[0.0], [2], [3], [5], [4]]), [0, 0, 1, 1, 1]
    expected = GaussianNB().fit(X, y).predict_proba(X)
    assert_allclose(GaussianNB().fit(X * 1e-149, y).predict_proba(X * 1e-149), expected)
    assert_allclose(GaussianNB().fit(X * 1e-151, y).predict_proba(X * 1e-151), [[0.4, 0.6]] * 5)
