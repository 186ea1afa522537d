"""A large dense array that is nearly all zeros is scored as sparse rows."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import naive_bayes

import plainbayes as pb
from plainbayes.families.matrices import WithoutZeros


@pytest.fixture
def counts(monkeypatch):
    """Also checks that the test did take the sparse way."""
    random, calls, rows = np.random.default_rng(0), [], WithoutZeros.rows
    monkeypatch.setattr(WithoutZeros, "rows", lambda *arguments: calls.append(1) or rows(*arguments))
    X = random.integers(1, 5, (1500, 700)) * (random.random((1500, 700)) < 0.02)
    X[::7] = X[-1] = 0
    yield X.astype(float), np.arange(len(X)) % 70
    assert calls


@pytest.mark.parametrize("name", ["MultinomialNB", "ComplementNB", "BernoulliNB"])
@pytest.mark.parametrize("form", [np.asarray, np.asfortranarray, pd.DataFrame, np.int64, np.float16, np.bool_])
def test_the_scores_are_those_of_scikit_learn(counts, name, form):
    X, y = form(counts[0]), counts[1]
    plain = np.asarray(X, float)
    expected = getattr(naive_bayes, name)().fit(plain, y).predict_joint_log_proba(plain)
    assert_allclose(getattr(pb, name)().fit(X, y).predict_joint_log_proba(X), expected, rtol=1e-11)


def test_gaps_a_threshold_and_no_smoothing_count_as_in_a_small_batch(counts):
    X, y = counts
    X[3::11, 5] = np.nan
    model = pb.BernoulliNB(alpha=0, binarize=2).fit(X, y)
    assert_allclose(model.predict_proba(X), np.vstack(list(map(model.predict_proba, np.split(X, 30)))), atol=1e-9)


@pytest.mark.parametrize("cell", [-1, np.nan, np.inf])
def test_a_bad_cell_is_named(counts, cell):
    X, y = counts
    model = pb.MultinomialNB().fit(X, y)
    X[1234, 56] = cell
    before = X.copy()
    with pytest.raises(pb.InputError, match="row 1234, column 56"):
        model.predict(X)
    assert_array_equal(X, before)
