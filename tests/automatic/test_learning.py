"""What the automatic model learns, and what it must not be fooled by."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.datasets import load_digits, load_iris, load_wine
from sklearn.metrics import log_loss
from sklearn.model_selection import StratifiedKFold, cross_val_predict, train_test_split

from plainbayes import NaiveBayes

pytestmark = pytest.mark.filterwarnings("ignore::plainbayes.errors.DataNote")


def held_out_loss(X, y, model=None):
    X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.4, random_state=0, stratify=y)
    return log_loss(y_test, (model or NaiveBayes()).fit(X_train, y_train).predict_proba(X_test))


def entropy(y):
    shares = np.unique(y, return_counts=True)[1] / len(y)
    return -shares @ np.log(shares)


def test_it_beats_the_textbook_model_on_a_mixed_table(people):
    assert held_out_loss(*people) < held_out_loss(*people, NaiveBayes(method="textbook")) - 0.1


@pytest.mark.parametrize("seed", range(3))
def test_a_pair_is_found_whose_columns_say_nothing_alone(seed):
    X = np.random.default_rng(seed).normal(size=(4000, 20))
    assert held_out_loss(X, (X[:, 13] > 0) ^ (X[:, 17] > 0)) < 0.15


def test_a_column_of_mostly_zeros_keeps_its_detail():
    random = np.random.default_rng(0)
    gain = np.where(random.random(20_000) < 0.97, 0, random.random(20_000))
    model = NaiveBayes().fit(gain[:, None], (gain > 0.4) & (gain < 0.5))
    assert model.predict([[0], [0.35], [0.45], [0.55]]).tolist() == [False, False, True, False]


def test_a_gap_is_evidence():
    random = np.random.default_rng(0)
    y = random.random(500) < 0.3
    model = NaiveBayes().fit(np.where(y, np.nan, random.normal(size=500))[:, None], y)
    assert model.predict([[np.nan], [0.0]]).tolist() == [True, False]


def test_a_date_tells_its_weekday():
    days = np.datetime64("2020-01-01") + np.random.default_rng(0).integers(2000, size=1000)
    model = NaiveBayes().fit(pl.DataFrame({"day": days}), np.is_busday(days))
    later = np.datetime64("2031-03-01") + np.arange(14)
    assert (model.predict(pl.DataFrame({"day": later})) == np.is_busday(later)).all()


def test_every_one_of_many_categories_counts():
    codes = np.random.default_rng(0).integers(600, size=9000)
    assert held_out_loss(pl.DataFrame({"shop": [f"s{code}" for code in codes]}), codes % 3) < 0.1


@pytest.mark.parametrize(("n_columns", "n_classes", "spread"), [(600, 2, 0.12), (20, 200, 1.5)])
def test_many_columns_or_classes(n_columns, n_classes, spread):
    random = np.random.default_rng(0)
    y = np.arange(3000) % n_classes
    X = random.normal(size=(3000, n_columns)) + spread * random.normal(size=(n_classes, n_columns))[y]
    assert held_out_loss(X, y) < 0.25


def test_a_handful_of_rows_give_a_cautious_answer():
    probabilities = NaiveBayes().fit([[0], [2], [4], [6]], [0, 0, 1, 1]).predict_proba([[0], [6]])[:, 1]
    assert 0.05 < probabilities[0] < 0.5 < probabilities[1] < 0.95


@pytest.mark.parametrize("load", [load_iris, load_wine, load_digits])
def test_shuffled_labels_give_the_prior(load):
    X, y = load(return_X_y=True)
    losses = [held_out_loss(X, np.random.default_rng(seed).permutation(y)) for seed in range(3)]
    assert np.mean(losses) < entropy(y) + 0.01


def test_a_rare_class_at_random_invites_no_rules(people):
    X = people[0].with_columns((pl.col("age") * step % 47).alias(f"n{step}") for step in range(2, 10))
    y = np.arange(len(X)) % 10 == 0
    assert max(held_out_loss(X, np.random.default_rng(seed).permutation(y)) for seed in range(8)) < entropy(y) + 0.01


def test_noise_in_many_columns_gives_the_prior():
    random = np.random.default_rng(0)
    assert held_out_loss(random.normal(size=(1000, 300)), random.integers(2, size=1000)) < np.log(2) + 0.01


def test_shuffled_labels_give_the_prior_on_a_mixed_table(people):
    X, y = people
    assert held_out_loss(X, np.random.default_rng(0).permutation(y)) < entropy(y) + 0.01


@pytest.mark.parametrize("copies", [2, 5])
def test_repeating_every_row_does_not_make_it_surer(copies):
    random = np.random.default_rng(0)
    X = random.normal(size=(1500, 8))
    y = X[:, 0] + random.logistic(size=1500) > 0
    once = NaiveBayes().fit(X[:500], y[:500])
    repeated = NaiveBayes().fit(np.tile(X[:500], (copies, 1)), np.tile(y[:500], copies))
    np.testing.assert_allclose(repeated.predict_proba(X[500:]), once.predict_proba(X[500:]), atol=0.01)


def test_rows_that_are_equal_by_chance_all_count():
    random = np.random.default_rng(0)
    X = random.integers(2, size=(5000, 2))
    y = random.random(5000) < np.where(X[:, 0] == X[:, 1], 0.9, 0.2)
    probabilities = NaiveBayes().fit(X, y).predict_proba([[0, 0], [0, 1], [1, 0], [1, 1]])[:, 1]
    np.testing.assert_allclose(probabilities, [0.9, 0.2, 0.2, 0.9], atol=0.03)


def test_copies_of_a_column_change_nothing(people):
    X, y = people
    wide = X.with_columns((pl.col("age") * (copy + 1)).alias(f"age{copy}") for copy in range(20))
    model = NaiveBayes().fit(wide, y)
    assert model.left_out_["age7"] == "a copy of 'age'"
    np.testing.assert_allclose(model.predict_proba(wide), NaiveBayes().fit(X, y).predict_proba(X))


def test_noisy_copies_of_a_column_do_not_make_it_surer(people):
    X, y = people
    noise = np.random.default_rng(1).normal(size=(20, len(y)))
    wide = X.with_columns((pl.col("age") + noise[copy]).alias(f"age{copy}") for copy in range(20))
    assert held_out_loss(wide, y) < held_out_loss(X, y) + 0.03


@pytest.mark.parametrize("factor", [1e-9, 2.54, 1e12])
def test_a_unit_changes_nothing(people, factor):
    X, y = people
    scaled = X.with_columns(pl.col("age", "income") * factor)
    expected = NaiveBayes().fit(X[:2000], y[:2000]).predict_proba(X[2000:])
    np.testing.assert_allclose(NaiveBayes().fit(scaled[:2000], y[:2000]).predict_proba(scaled[2000:]), expected)


def test_the_result_depends_on_neither_row_order_nor_threads(people, monkeypatch):
    X, y = people
    expected = NaiveBayes().fit(X, y).predict_proba(X)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    np.testing.assert_array_equal(NaiveBayes().fit(X.reverse(), y[::-1]).predict_proba(X), expected)


def test_the_scale_of_the_weights_changes_nothing(people):
    X, y = people
    weights = np.random.default_rng(0).uniform(0.5, 2, len(y))
    small, large = (NaiveBayes().fit(X, y, weights * scale).predict_proba(X) for scale in (2.0**-30, 2.0**20))
    np.testing.assert_allclose(small, large, atol=1e-4)


def test_a_rare_class_in_a_sampled_table_is_calibrated():
    random = np.random.default_rng(0)
    X = random.normal(size=(200_000, 3))
    y = 1.5 * X[:, 0] - 6.5 + random.logistic(size=len(X)) > 0
    assert NaiveBayes().fit(X, y).predict_proba(X)[:, 1].sum() == pytest.approx(y.sum(), rel=0.07)


def test_the_expected_number_of_leavers(public_data):
    table = pd.read_csv(public_data / "WA_Fn-UseC_-HR-Employee-Attrition.csv")
    X, y = table.drop(columns="Attrition"), table["Attrition"]
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    probabilities = cross_val_predict(NaiveBayes(), X, y, cv=folds, method="predict_proba")
    assert probabilities[:, 1].sum() == pytest.approx(237, rel=0.05)
