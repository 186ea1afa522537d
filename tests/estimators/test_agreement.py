"""Seeded random problems on which the drop-ins must give scikit-learn's numbers."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import naive_bayes

import plainbayes as pb

NAMES = ["GaussianNB", "MultinomialNB", "ComplementNB", "BernoulliNB", "CategoricalNB"]
PREDICTIONS = ["predict_proba", "predict_log_proba", "predict_joint_log_proba"]


def problem(name, rng, n_rows, n_columns, n_classes):
    y = rng.permutation(n_rows) % n_classes
    if name == "GaussianNB":
        return rng.normal(rng.normal(size=(n_classes, n_columns))[y]) + rng.choice([0, 1000]), y
    return rng.poisson(rng.uniform(0.2, 3, (n_classes, n_columns))[y]).astype(float), y


def parameters(name, rng, n_columns, n_classes):
    priors = rng.dirichlet(np.ones(n_classes)) if rng.random() < 0.3 else None
    if name == "GaussianNB":
        return {"priors": priors, "var_smoothing": 10.0 ** rng.integers(-12, 0)}
    chosen = {"alpha": 10 ** rng.uniform(-3, 1), "fit_prior": rng.random() < 0.7, "class_prior": priors}
    if name in ("MultinomialNB", "ComplementNB") and rng.random() < 0.3:
        chosen["alpha"] = rng.uniform(0.1, 2, n_columns)
    return chosen | {
        "ComplementNB": {"norm": rng.random() < 0.5 and n_columns > 1},
        "BernoulliNB": {"binarize": rng.choice([0.0, 1.0, 1.5])},
        "CategoricalNB": {"min_categories": rng.choice([None, 20])},
    }.get(name, {})


def assert_agree(ours, theirs, X, their_X=None):
    their_X = X if their_X is None else their_X
    for attribute in [name for name in vars(theirs) if name.endswith("_")]:
        mine, expected = getattr(ours, attribute), getattr(theirs, attribute)
        if isinstance(expected, list):
            mine, expected = np.hstack(mine), np.hstack(expected)
        if np.asarray(expected).dtype.kind == "f":
            assert_allclose(mine, expected, rtol=1e-9, atol=1e-12, err_msg=attribute)
        else:
            assert_array_equal(mine, expected, err_msg=attribute)
    for method in PREDICTIONS:
        expected = getattr(theirs, method)(their_X)
        assert_allclose(getattr(ours, method)(X), expected, rtol=1e-9, atol=1e-9, err_msg=method)
    clear = (expected > expected.max(axis=1, keepdims=True) - 1e-9).sum(axis=1) == 1
    assert_array_equal(ours.predict(X)[clear], theirs.predict(their_X)[clear])


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("seed", range(25))
def test_random_problems(name, seed):
    rng = np.random.default_rng(seed)
    n_columns, n_classes = rng.choice([1, 2, 7, 33, 150]), rng.choice([1, 2, 3, 5, 13, 70])
    X, y = problem(name, rng, n_classes * rng.integers(12, 40), n_columns, n_classes)
    y = [y, y * -3.0, np.char.add("class ", y.astype(str))][seed % 3]
    weights = rng.uniform(0.1, 3, len(y)) if seed % 2 else None
    chosen = parameters(name, rng, n_columns, n_classes)
    if name == "GaussianNB" and weights is not None:
        chosen["var_smoothing"] = 0  # ours follows the weighted variance
    ours, theirs = (getattr(library, name)(**chosen).fit(X, y, weights) for library in (pb, naive_bayes))
    assert ours.get_params().keys() >= theirs.get_params().keys()
    assert_agree(ours, theirs, X)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("seed", range(5))
def test_batches_equal_scikit_learns_one_fit(name, seed):
    rng = np.random.default_rng(seed)
    X, y = problem(name, rng, 300, 9, 4)
    ours = getattr(pb, name)()
    for rows in np.split(np.arange(300), np.sort(rng.choice(299, 6, replace=False)) + 1):
        ours.partial_fit(X[rows], y[rows], classes=range(4))
    assert_agree(ours, getattr(naive_bayes, name)().fit(X, y), X)


def read_only(X):
    X = X.copy()
    X.flags.writeable = False
    return X


def unsorted_csr(X):
    flipped = sparse.csr_array(X[:, ::-1])
    return sparse.csr_array((flipped.data, X.shape[1] - 1 - flipped.indices, flipped.indptr), X.shape)


def mixed_columns(X):
    return {f"c{n}": column.astype(["f8", "i4", "u1"][n % 3]) for n, column in enumerate(X.T)}


DENSE_FORMS = {
    "C order": lambda X: X,
    "Fortran order": np.asfortranarray,
    "strided": lambda X: np.repeat(X, 2, axis=1)[::-1, ::2][::-1],
    "read-only": read_only,
    "int64": lambda X: X.astype(np.int64),
    "float16": lambda X: X.astype(np.float16),
    "big-endian": lambda X: X.astype(">f8"),
    "pandas": pd.DataFrame,
    "pandas, mixed": lambda X: pd.DataFrame(mixed_columns(X)),
    "pandas, nullable": lambda X: pd.DataFrame(X).astype("Int32"),
    "Polars, mixed": lambda X: pl.DataFrame(mixed_columns(X)),
    "Polars, in chunks": lambda X: pl.concat([pl.DataFrame(X[:7001]), pl.DataFrame(X[7001:])], rechunk=False),
}
SPARSE_FORMS = {"CSR": sparse.csr_matrix, "CSC": sparse.csc_array, "COO": sparse.coo_array, "unsorted": unsorted_csr}


@pytest.mark.parametrize(
    ("name", "form"),
    [(name, form) for name in NAMES for form in DENSE_FORMS] + [(n, form) for n in NAMES[:4] for form in SPARSE_FORMS],
)
def test_every_form_of_an_input_large_enough_for_threads(name, form):
    X, y = problem("counts", np.random.default_rng(0), 30_011, 37, 6)
    given = (DENSE_FORMS | SPARSE_FORMS)[form](X)
    assert_agree(getattr(pb, name)().fit(given, y), getattr(naive_bayes, name)().fit(X, y), given, X)


@pytest.mark.parametrize("name", NAMES[1:4])
@pytest.mark.parametrize("layout", ["csr", "csc"])
def test_a_wide_sparse_matrix(name, layout):
    rng = np.random.default_rng(0)
    X = sparse.random_array((6000, 20_000), density=0.005, format=layout, rng=rng)
    y, weights = rng.zipf(1.5, 6000) % 21, rng.random(6000)
    assert_agree(*(getattr(library, name)().fit(X, y, weights) for library in (pb, naive_bayes)), X)


@pytest.mark.parametrize("name", NAMES[:4])
def test_a_wide_dense_matrix_with_many_classes(name):
    X, y = problem(name, np.random.default_rng(0), 1201, 700, 90)
    assert_agree(*(getattr(library, name)().fit(X, y) for library in (pb, naive_bayes)), X[:300])


@pytest.mark.parametrize("name", ["GaussianNB", "BernoulliNB", "CategoricalNB"])
@pytest.mark.parametrize("n_rows", [200, 60_000])
def test_gaps_equal_scoring_each_column_on_the_rows_that_have_it(name, n_rows):
    rng = np.random.default_rng(0)
    X, y = problem("counts", rng, n_rows, 10, 3)
    seen = rng.random(X.shape) > 0.2
    chosen = {"var_smoothing": 0} if name == "GaussianNB" else {}
    expected = np.tile(np.log(np.bincount(y) / n_rows), (n_rows, 1))
    for column, rows in zip(X.T, seen.T, strict=True):
        alone = getattr(naive_bayes, name)(**chosen).fit(column[rows, None], y[rows])
        expected[rows] += alone.predict_joint_log_proba(column[rows, None]) - np.log(np.bincount(y[rows]) / rows.sum())
    X[~seen] = np.nan
    for given in [X] if name == "CategoricalNB" else [X, sparse.csr_array(X), sparse.csc_array(X)]:
        model = getattr(pb, name)(**chosen).fit(given, y)
        assert_allclose(model.predict_joint_log_proba(given), expected, rtol=1e-9)


def test_a_float32_cell_at_the_threshold_is_not_above_it():
    X = np.array([[0.1], [0.2]], np.float32)
    assert_array_equal(pb.BernoulliNB(binarize=0.1).fit(X, [0, 1]).feature_count_, [[0], [1]])


def test_partial_fit_takes_up_new_parameters():
    X, y = problem("counts", np.random.default_rng(0), 60, 4, 3)
    models = [library.MultinomialNB().fit(X, y).set_params(alpha=7, fit_prior=False) for library in (pb, naive_bayes)]
    assert_agree(*models, X)
    assert_agree(*(model.partial_fit(X, y) for model in models), X)
