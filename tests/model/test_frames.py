"""Less usual things that pandas and Polars hold."""

from datetime import date

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone

import plainbayes as pb

y = np.arange(1300) % 2


@pytest.mark.parametrize("method", ["auto", "textbook"])
def test_priors_in_a_series_go_by_label(tmp_path, method):
    X, labels = pd.DataFrame({"x": np.arange(100) % 5}), pd.Series(["fraud"] * 10 + ["ok"] * 90)
    model = pb.NaiveBayes(method=method, priors=labels.value_counts(normalize=True)).fit(X, labels)
    model.save(tmp_path / "model.pbm")
    for fitted in model, clone(pb.load(tmp_path / "model.pbm")).fit(X, labels):
        assert_allclose(fitted.predict_proba(X[:1]), [[0.1, 0.9]], atol=0.01)


def test_a_duration_is_the_same_category_in_a_batch_of_any_size():
    X = pd.DataFrame({"term": pd.to_timedelta(30 + 30 * y, unit="D")}, dtype="category")
    model = pb.NaiveBayes().fit(X, y)
    assert_allclose(model.predict_proba(X[:2]), model.predict_proba(X)[:2])
    assert model.score(X[:2], y[:2]) == 1


def test_arrow_dates_may_have_gaps():
    days = [date(2024, 1, 1 + row % 28) if row % 9 else None for row in range(len(y))]
    arrow, plain = pd.DataFrame({"day": days}, dtype="date32[pyarrow]"), pd.DataFrame({"day": pd.to_datetime(days)})
    assert_allclose(
        pb.NaiveBayes().fit(arrow, y).predict_proba(arrow), pb.NaiveBayes().fit(plain, y).predict_proba(plain)
    )


def test_long_doubles_are_explained():
    X = pd.DataFrame({"size": np.longdouble(y) + 0.25})
    assert "0.25" in str(pb.NaiveBayes().fit(X, y).explain(X[:1]))


def test_a_polars_column_of_intervals_is_refused_by_name():
    X = pd.DataFrame({"band": pd.cut(y, 2)})
    with pytest.raises(pb.InputError, match="'band' holds"):
        pb.NaiveBayes().fit(X, y).predict(pl.from_pandas(X))
