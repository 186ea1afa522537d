"""Labels and matrices in the forms that people have them, and in forms that must be refused."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

import plainbayes as pb

WORDS = np.array(["pear", "a label of more than twelve bytes", "苹果"])
LABEL_FORMS = {
    "list": lambda codes: WORDS[codes].tolist(),
    "strings": lambda codes: WORDS[codes],
    "bytes": lambda codes: np.array([b"c", b"abcde", b"b"])[codes],
    "shared objects": lambda codes: WORDS.astype(object)[codes],
    "separate objects": lambda codes: WORDS[codes].astype(object),
    "booleans": lambda codes: codes > 0,
    "large integers": lambda codes: (1 - codes) * 2**60,
    "floats with both zeros": lambda codes: np.array([0.0, -0.0, 3.0])[codes],
    "dates": lambda codes: np.datetime64("2020-01-05", "ns") - codes * np.timedelta64(1, "D"),
    "strided": lambda codes: np.repeat(codes, 2)[::2],
    "pandas strings": lambda codes: pd.Series(WORDS[codes]),
    "pandas categories": lambda codes: pd.Series(pd.Categorical(WORDS[codes], ["unused", *WORDS])),
    "pandas nullable": lambda codes: pd.Series(codes, dtype="Int64"),
    "Polars strings": lambda codes: pl.Series(WORDS[codes]),
    "Polars categories": lambda codes: pl.Series(WORDS[codes]).cast(pl.Categorical),
    "Polars booleans": lambda codes: pl.Series(codes > 0),
}


@pytest.mark.parametrize("form", LABEL_FORMS)
@pytest.mark.parametrize("n_rows", [9, 1000, 300_000])
def test_labels(form, n_rows):
    codes = np.arange(n_rows) * 3 // n_rows  # sorted, so that each thread meets other classes
    y = LABEL_FORMS[form](codes)
    model = pb.CategoricalNB().fit(codes[:, None], y)
    classes, counts = np.unique(np.asarray(y), return_counts=True)
    assert_array_equal(model.classes_, classes)
    assert_array_equal(model.class_count_, counts)
    assert_array_equal(model.predict(codes[:, None]), np.asarray(y))


@pytest.mark.parametrize("n_rows", [3, 60_000])
@pytest.mark.parametrize(
    "series",
    [
        pl.Series,
        pd.Series,
        lambda labels: pd.Series(labels, dtype="category"),
        lambda labels: pl.Series(labels, dtype=pl.Categorical),
    ],
)
@pytest.mark.parametrize("label", ["a", 1])
def test_a_missing_label_is_refused_with_its_row(series, n_rows, label):
    labels = [label] * (n_rows - 1) + [None]
    y = series(labels) if label == "a" else series(["a"]).__class__(labels)
    with pytest.raises(pb.InputError, match=f"missing label, first at row {n_rows - 1}"):
        pb.GaussianNB().fit(np.ones((n_rows, 1)), y)


@pytest.mark.parametrize(
    ("y", "cause"),
    [
        ([0.5, 1], "continuous"),
        (["a", 1], "mixes"),
        ([[0, 1], [1, 0]], "1d array"),
        (np.ma.array([0, 1], mask=[0, 1]), "missing"),
    ],
)
def test_unfit_labels(y, cause):
    with pytest.raises(pb.InputError, match=cause):
        pb.GaussianNB().fit([[0], [1]], y)


def test_an_id_as_the_label_is_refused():
    with pytest.raises(pb.InputError, match="limit"):
        pb.GaussianNB().fit(np.ones((200_000, 1)), np.arange(200_000))


@pytest.mark.parametrize("make", [pb.GaussianNB, pb.MultinomialNB, pb.BernoulliNB])
@pytest.mark.parametrize("layout", ["csr", "csc"])
@pytest.mark.parametrize("n_rows", [4, 3000])
@pytest.mark.parametrize(("array", "value"), [("indices", 10**9), ("indices", -5), ("indptr", 10**9), ("indptr", -1)])
def test_a_malformed_sparse_matrix_is_refused(make, layout, n_rows, array, value):
    X, y = sparse.csr_array(np.ones((n_rows, 200))).asformat(layout), np.arange(n_rows) % 2
    model = make().fit(X, y)
    getattr(X, array)[2] = value
    for call in lambda: make().fit(X, y), lambda: model.predict(X):
        with pytest.raises(pb.InputError, match="malformed"):
            call()


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
@pytest.mark.parametrize("n_rows", [4, 200_000])
def test_errors_name_the_column_and_row(frame, n_rows):
    y, good = np.arange(n_rows) % 2, np.ones(n_rows)
    with pytest.raises(pb.InputError, match=f"-1 at row {n_rows - 1}, column 'b'"):
        pb.MultinomialNB().fit(frame({"a": good, "b": np.append(good[1:], -1)}), y)
    with pytest.raises(pb.InputError, match=r"column 'b'.*'red'.*NaiveBayes"):
        pb.GaussianNB().fit(frame({"a": good, "b": ["red"] * n_rows}), y)


@pytest.mark.parametrize(
    "X",
    [
        [[1], [None], [0]],
        np.ma.array([[1], [1], [0]], mask=[[0], [1], [0]]),
        pd.DataFrame({"a": [True, pd.NA, False]}, dtype="boolean"),
        pl.DataFrame({"a": [True, None, False]}),
        pl.DataFrame({"a": [1, None, 0]}),
    ],
)
def test_every_spelling_of_a_gap(X):
    assert pb.BernoulliNB().fit(X, [0, 0, 1]).predict_proba(X)[:2, 0] == pytest.approx([0.8, 2 / 3])


def test_fitted_attributes_cannot_be_changed_to_no_effect():
    model = pb.GaussianNB().fit([[0], [1]], [0, 1])
    with pytest.raises(ValueError, match="read-only"):
        model.theta_[0] = 5


@pytest.mark.parametrize("make", [pb.GaussianNB, pb.NaiveBayes])
def test_polars_integers_of_128_bits_are_numbers(make):
    frame, labels = pl.DataFrame({"a": [1, 2, None, 7, 9] * 80}), [0, 0, 0, 1, 1] * 80
    wide = frame.cast(pl.Int128)
    np.testing.assert_allclose(
        make().fit(wide, labels).predict_proba(wide), make().fit(frame, labels).predict_proba(frame)
    )
