import json
import math

import numpy as np
import polars as pl
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import plainbayes as pb
from plainbayes.analysis.studies.comparison import TITLES


def measurements(n_rows=200):
    random = np.random.default_rng(0)
    X = random.normal(size=(n_rows, 2))
    return X * [1, 1e4], (X.sum(axis=1) + random.normal(size=n_rows) > 0).astype(int)


def test_every_model_is_scored_or_has_a_reason_on_a_mixed_table():
    X, y = measurements(120)
    frame = pl.DataFrame(
        {
            "^size$": np.where(np.arange(120) % 9, X[:, 0], np.nan),
            "town": [None, "lone", *["甲", "乙"] * 59],
            "day": np.datetime64("2020-01-01") + np.arange(120),
            "note": [f"note {row} of a {'good' if label else 'poor'} kind" for row, label in enumerate(y)],
            "empty": [None] * 120,
        }
    )
    done = []
    result = pb.compare(frame, y, cv=2, progress=done.append)
    assert set(result.skipped) == {"multinomial"} and "'^size$'" in result.skipped["multinomial"]
    assert {*result.models, *result.skipped} == set(TITLES)
    assert all(result.models[name].accuracy > 0.9 for name in ("auto", "logistic", "tree", "forest", "boosting"))
    assert all(
        entry.fit_seconds > 0 < entry.predict_seconds and entry.log_loss >= 0 for entry in result.models.values()
    )
    assert done == sorted(done) and done[-1] == 1
    assert all(title in str(result) for title in TITLES.values())
    assert str(result.details()).count("Confusion matrix") == 10
    assert len(json.loads(json.dumps(result.to_dict(), allow_nan=False))["models"]["svm"]["confusion"]) == 2
    assert len(result.plot().axes[0].get_yticks()) == 10


def test_the_folds_are_shared_and_the_rivals_get_scaled_numbers():
    X, y = measurements()
    result = pb.compare(X, y, models=["gaussian", "logistic"])
    for name, model in (
        ("gaussian", pb.GaussianNB()),
        ("logistic", make_pipeline(StandardScaler(), LogisticRegression())),
    ):
        folds = cross_val_score(model, X, y, cv=StratifiedKFold(5, shuffle=True, random_state=0))
        entry = result.models[name]
        assert (entry.accuracy, entry.accuracy_spread) == pytest.approx((folds.mean(), folds.std()))


def test_a_rival_that_wins_is_named():
    X, _ = measurements()
    verdict = pb.compare(X, X.prod(axis=1) > 0, models=["gaussian", "neighbours"]).verdict
    assert verdict.startswith("A rival, k-nearest neighbours, wins") and "chance" not in verdict
    X, y = measurements()
    assert "chance" in pb.compare(X, y, models=["gaussian", "logistic"], seed=3).verdict
    assert "ties" in pb.compare(X + 99 * y[:, None], y, models=["logistic", "gaussian"]).verdict


def test_the_rivals_read_chinese():
    random = np.random.default_rng(0)
    y = np.arange(100) % 2
    texts = ["".join(random.choice(list("今天的外卖送到了"), 8)) + ("很好吃" if label else "太难吃") for label in y]
    result = pb.compare(texts, y, models=["gaussian", "multinomial", "logistic", "svm"], cv=2)
    assert list(result.skipped) == ["gaussian"]
    assert all(entry.accuracy > 0.9 for entry in result.models.values())


def test_a_slow_rival_is_listed_with_the_reason():
    result = pb.compare(*measurements(2000), models=["gaussian", "svm"], seconds=0)
    assert list(result.models) == ["gaussian"] and "would take about" in result.skipped["svm"]


def test_weights_and_a_class_of_one_row():
    X, y = measurements()
    y[0] = 2
    result = pb.compare(X, y, np.linspace(0, 2, 200), models=["textbook", "neighbours", "svm"])
    assert "takes no weights" in result.skipped["neighbours"]
    assert result.models["svm"].accuracy > 0.7 and math.isnan(result.models["svm"].log_loss)


def test_mistakes_are_named():
    with pytest.raises(pb.InputError, match="Did you mean 'forest'"):
        pb.compare(*measurements(), models=["forrest"])
    with pytest.raises(pb.InputError, match="No model could be compared"):
        pb.compare(*measurements(), models=["multinomial"])
