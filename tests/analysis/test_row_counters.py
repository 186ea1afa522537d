"""In a file sorted by class, the row number tells the class of every held-out row and of no new one."""

import numpy as np
import polars as pl
import pytest

import plainbayes as pb


def sorted_table(n_rows):
    random = np.random.default_rng(0)
    columns = {"pupil": np.arange(1, n_rows + 1), "noise": random.random(n_rows), "set": random.choice([*"ab"], n_rows)}
    return pl.DataFrame(columns), np.arange(n_rows) < n_rows // 2


@pytest.mark.parametrize("n_rows", [54, 300])  # a fold of 54 rows is too short to show a counter
@pytest.mark.parametrize("method", ["auto", "textbook", "gaussian"])
@pytest.mark.parametrize("stored", [pl.Int64, pl.Float64, pl.String])
def test_evaluate_scores_the_model_that_fit_gives(n_rows, method, stored):
    X, y = sorted_table(n_rows)
    X, model = X.cast({"pupil": stored}), pb.NaiveBayes(method=method)
    assert pb.evaluate(model, X, y).log_loss == pytest.approx(pb.evaluate(model, X.drop("pupil"), y).log_loss)
    assert model.kinds is None and model.fit(X, y).left_out_["pupil"] == "an identifier"


@pytest.mark.parametrize("n_rows", [54, 300])
def test_compare_and_sweep_do_not_use_it(n_rows):
    X, y = sorted_table(n_rows)
    assert all(entry.accuracy < 0.75 for entry in pb.compare(X, y, models=["auto", "textbook", "tree"]).models.values())
    assert pb.sweep_alpha(pb.NaiveBayes(method="textbook"), X, y, seed=0).held_out_accuracy.max() < 0.75


def test_it_is_kept_if_asked_for_or_if_there_is_nothing_else():
    X, y = sorted_table(300)
    assert pb.evaluate(pb.NaiveBayes(kinds={"pupil": "number"}), X, y).accuracy > 0.9
    assert pb.evaluate(pb.NaiveBayes(bins={"pupil": [150.5]}), X, y).accuracy > 0.9
    assert pb.NaiveBayes(method="gaussian").fit(X.drop("noise"), y).kinds_ == {"pupil": "number"}
    assert pb.evaluate(pb.NaiveBayes(method="gaussian"), X.drop("noise"), y).accuracy > 0.9
    assert pb.evaluate(pb.NaiveBayes(method="textbook"), np.arange(600).reshape(300, 2), y).accuracy > 0.9
