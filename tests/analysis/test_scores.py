import json
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn import metrics
from sklearn.calibration import calibration_curve

import plainbayes as pb
from plainbayes.analysis.scoring import tally as tally_module
from plainbayes.analysis.scoring.evaluation import score_batches
from plainbayes.analysis.scoring.scores import wilson


def rows(n_rows, n_classes, seed=0):
    random = np.random.default_rng(seed)
    y = random.choice(n_classes, n_rows, p=np.arange(n_classes, 0, -1) / (n_classes * (n_classes + 1) / 2))
    return np.round(random.normal(size=(n_rows, 2)) + y[:, None]), y  # rounded, so that probabilities tie


def in_batches(X, y, weights, size):
    for start in range(0, len(y), size):
        part = slice(start, start + size)
        yield X[part], y[part], None if weights is None else weights[part]


@pytest.mark.parametrize("n_classes", [2, 5])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("size", [37, 5000])
def test_every_metric_equals_scikit_learns_however_the_rows_are_batched(n_classes, weighted, size):
    model = pb.GaussianNB().fit(*rows(500, n_classes, seed=1))
    X, y = rows(2000, n_classes)
    w = np.random.default_rng(2).choice([0, 0.5, 1, 3.25], len(y)) if weighted else None
    scores = score_batches(model.model_, in_batches(X, y, w, size))
    predicted, p = model.predict(X), model.predict_proba(X)

    assert scores.rows == 2000
    assert scores.accuracy == pytest.approx(metrics.accuracy_score(y, predicted, sample_weight=w))
    assert scores.baseline_accuracy == pytest.approx(np.average(y == 0, weights=w))
    assert scores.log_loss == pytest.approx(metrics.log_loss(y, p, sample_weight=w))
    auc = metrics.roc_auc_score(y, p[:, 1] if n_classes == 2 else p, multi_class="ovr", sample_weight=w)
    assert scores.auc == pytest.approx(auc)
    assert np.allclose(scores.confusion, metrics.confusion_matrix(y, predicted, sample_weight=w))
    expected = metrics.precision_recall_fscore_support(y, predicted, sample_weight=w, zero_division=np.nan)
    found = [(c.precision, c.recall, c.f1, c.rows) for c in scores.per_class]
    np.testing.assert_allclose(found, np.transpose(expected))
    macro = metrics.precision_recall_fscore_support(y, predicted, sample_weight=w, zero_division=0, average="macro")
    assert (scores.macro_precision, scores.macro_recall, scores.macro_f1) == pytest.approx(macro[:3])


def test_calibration_equals_scikit_learns():
    model, (X, y) = pb.GaussianNB().fit(*rows(500, 2, seed=1)), rows(2000, 2)
    bands = score_batches(model.model_, [(X, y, None)]).calibration
    observed, stated = calibration_curve(y, model.predict_proba(X)[:, 1], n_bins=10)
    assert np.allclose([(band.observed, band.stated) for band in bands], np.column_stack([observed, stated]))


@pytest.mark.parametrize(("right", "n_rows"), [(0, 5), (5, 5), (81, 263), (999, 1000)])
def test_the_interval_is_wilsons(right, n_rows):
    assert wilson(right / n_rows, n_rows) == pytest.approx(binomtest(right, n_rows).proportion_ci(method="wilson"))


def test_the_scale_of_the_weights_does_not_narrow_the_interval():
    model, (X, y) = pb.GaussianNB().fit(*rows(500, 2, seed=1)), rows(200, 2)
    plain, heavy = (score_batches(model.model_, [(X, y, weights)]) for weights in (None, np.full(200, 1e6)))
    assert heavy.accuracy_interval == pytest.approx(plain.accuracy_interval)
    assert heavy.beats_baseline == plain.beats_baseline


def test_memory_stays_bounded_and_a_rare_class_is_kept_whole(monkeypatch):
    monkeypatch.setattr(tally_module, "_KEPT_CELLS", 20_000)
    random = np.random.default_rng(0)
    y = (random.random(600_000) < 0.002).astype(int)
    X = random.normal(size=(len(y), 1)) + 2 * y[:, None]
    model = pb.GaussianNB().fit(X[:50_000], y[:50_000])
    score_batches(model.model_, in_batches(X[:9000], y[:9000], None, 9000))
    tracemalloc.start()
    scores = score_batches(model.model_, in_batches(X, y, None, 10_000))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4e6  # the probabilities alone are 9.6 MB
    assert scores.accuracy == pytest.approx(model.score(X, y), abs=1e-12)
    assert scores.auc == pytest.approx(metrics.roc_auc_score(y, model.predict_proba(X)[:, 1]), abs=0.005)
    assert len(scores.suspects) == 1000


def test_thousands_of_classes_need_no_table_of_pairs():
    y = np.arange(3000)
    scores = score_batches(pb.GaussianNB().fit(y[:, None], y).model_, [(y[:300, None] + 0.1, y[:300], None)])
    assert (scores.accuracy, scores.confusion) == (1, None)
    assert len(str(scores).splitlines()) < 100
    json.dumps(scores.to_dict(), allow_nan=False)


def test_labels_that_the_model_lacks_are_mistakes_and_an_error_if_they_are_all():
    X = [[0.0], [1.0], [5.0], [6.0]]
    model = pb.GaussianNB().fit(X, ["no", "no", "yes", "yes"]).model_
    scores = score_batches(model, [(X[:1], ["maybe"], None), (X[1:], ["no", "yes", "yes"], None)])
    assert (scores.accuracy, scores.auc, scores.classes) == (0.75, 1, ["no", "yes", "maybe"])
    assert any("25.0%" in warning and "'maybe'" in warning for warning in scores.warnings)
    with pytest.raises(pb.InputError, match=r"'no\.', 'yes\.'.*'no', 'yes'"):
        score_batches(model, [(X, ["no.", "no.", "yes.", "yes."], None)])
    with pytest.raises(pb.InputError, match="no row to score"):
        score_batches(model, [])


def test_scoring_a_stream_imports_neither_scikit_learn_nor_matplotlib():
    code = """
import sys
from plainbayes.analysis.scoring.evaluation import score_batches
from plainbayes.model.recipe import Recipe
rows = [[n % 7, n % 2] for n in range(60)], [n % 2 for n in range(60)], None
scores = score_batches(Recipe("textbook").fit(*rows), [rows], training=rows)
assert "gives away" in str(scores) and scores.to_dict()["accuracy"] == 1
assert not {"sklearn", "matplotlib"} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", code], check=True)
