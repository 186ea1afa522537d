"""Examples from textbooks and tutorials, with their published answers."""

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from plainbayes import BernoulliNB, CategoricalNB, GaussianNB, MultinomialNB, NaiveBayes

COUNTS = [[1, 2, 3, 4], [1, 3, 4, 4], [2, 4, 5, 5], [2, 5, 6, 5], [3, 4, 5, 6], [3, 5, 6, 6]]


def test_weighted_gaussian():
    X = [[-1, -1], [-2, -2], [-3, -3], [-4, -4], [-5, -5], [1, 1], [2, 2], [3, 3]]
    model = GaussianNB().fit(X, [1, 1, 1, 1, 1, 2, 2, 2], [0.05, 0.05, 0.1, 0.1, 0.1, 0.2, 0.2, 0.2])
    assert_allclose(model.theta_[0], -3.375)
    assert_allclose(model.sigma_[0], 1.734375 + model.epsilon_, rtol=1e-12)
    assert_array_equal(model.sigma_, model.var_)
    assert_allclose(model.class_prior_, [0.4, 0.6])
    assert_allclose(model.predict_proba([[-6, -6], [4, 5]]), [[1, 4.21207e-40], [1.12586e-12, 1]], rtol=1e-5)
    score = model.score([[-6, -6], [-4, -4], [-3, -3], [4, 5]], [1, 1, 2, 2], [0.3, 0.2, 0.4, 0.1])
    assert score == pytest.approx(0.6)


def test_multinomial():
    model = MultinomialNB(alpha=2).fit(COUNTS, [1, 1, 4, 2, 3, 3])
    assert_allclose(model.feature_log_prob_[0], [-2.01490302, -1.45528723, -1.2039728, -1.09861229])
    assert_array_equal(model.coef_, model.feature_log_prob_)
    assert_array_equal(model.intercept_, model.class_log_prior_)
    assert_allclose(model.predict_proba([[3, 4, 5, 4]]), [[0.27972165, 0.18394676, 0.35304151, 0.18329008]])


def test_bernoulli():
    model = BernoulliNB(alpha=2, binarize=3).fit(COUNTS[:3], [1, 1, 2])
    assert_allclose(np.exp(model.feature_log_prob_), [[1 / 3, 1 / 3, 1 / 2, 2 / 3], [0.4, 0.6, 0.6, 0.6]])


@pytest.mark.parametrize(("alpha", "joint"), [(0, [1 / 15, 1 / 45]), (1, [28 / 459, 5 / 153])])
def test_li_hang(public_data, alpha, joint):
    table = pl.read_csv(public_data / "lihang_4_1.csv")
    first, second, y = table.get_columns()
    X = np.column_stack([first - 1, second.replace_strict({"S": 0, "M": 1, "L": 2})])
    model = CategoricalNB(alpha=alpha, prior_alpha=alpha).fit(X, y)
    assert_allclose(np.exp(model.predict_joint_log_proba([[1, 0]])), [joint])


def test_li_hang_by_value(public_data):
    table = pl.read_csv(public_data / "lihang_4_1.csv")
    model = NaiveBayes(method="categorical", alpha=0).fit(table.drop("Y"), table["Y"])
    assert_allclose(np.exp(model.predict_joint_log_proba([[2, "S"]])), [[1 / 15, 1 / 45]])


def test_given_probabilities():
    likelihoods = [[0.1, 0.2, 0.2], [0.5, 0.7, 0.2]]
    model = BernoulliNB(alpha=0, binarize=None, class_prior=[0.11, 0.89]).fit(likelihoods, ["fake", "real"])
    assert_allclose(np.exp(model.predict_joint_log_proba([[1, 1, 1]])), [[0.00044, 0.0623]])
    assert model.predict_proba([[1, 1, 1]])[0, 1] == pytest.approx(0.993, abs=5e-4)
