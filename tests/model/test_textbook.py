"""The plain model over a mixed table, and how a column's kind is told."""

from datetime import date, timedelta

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.naive_bayes import CategoricalNB, GaussianNB, MultinomialNB

import plainbayes as pb

rng = np.random.default_rng(0)
y = rng.integers(0, 3, 200)
NUMBERS, CODES = rng.normal(y[:, None], 1, (200, 2)), rng.binomial(2, (y + 1) / 4)
MIXED = {"a": NUMBERS[:, 0], "colour": np.array(["red", "green", "blue"])[CODES].tolist(), "b": NUMBERS[:, 1]}


def textbook(**parameters):
    return pb.NaiveBayes(method="textbook", **parameters)


@pytest.mark.parametrize(
    "form", [pd.DataFrame, pl.DataFrame, lambda columns: list(zip(*columns.values(), strict=True))]
)
@pytest.mark.parametrize("n_rows", [1, 200])
def test_it_is_gaussian_plus_categorical_with_the_prior_once(form, n_rows):
    categorical = CategoricalNB().fit(CODES[:, None], y)
    expected = GaussianNB().fit(NUMBERS, y).predict_joint_log_proba(NUMBERS)
    expected += categorical.predict_joint_log_proba(CODES[:, None]) - categorical.class_log_prior_
    X = form(MIXED)
    assert_allclose(textbook().fit(X, y).predict_joint_log_proba(X[:n_rows]), expected[:n_rows], rtol=1e-9)


def test_columns_match_by_name():
    model, frame = textbook().fit(pd.DataFrame(MIXED), y), pl.DataFrame(MIXED)
    assert_array_equal(model.predict(frame.select("b", pl.lit(1), "colour", "a")), model.predict(frame))
    with pytest.raises(pb.InputError, match=r"'colour'.*Did you mean 'color'"):
        model.predict(frame.rename({"colour": "color"}))


def test_a_row_of_gaps_gets_the_prior():
    model = textbook().fit(pl.DataFrame(MIXED), y)
    assert_allclose(model.predict_proba(pl.DataFrame({name: [None] for name in MIXED})), [np.bincount(y) / 200])


def test_a_kind_can_be_overridden():
    model = textbook(kinds={"code": "category", 1: "ignore"}).fit(X := pl.DataFrame({"code": CODES, "leak": y}), y)
    assert_allclose(model.predict_proba(X), CategoricalNB().fit(CODES[:, None], y).predict_proba(CODES[:, None]))
    assert model.left_out_ == {"leak": "as asked"}


def test_a_missing_count_adds_nothing():
    counts = rng.poisson(2, (200, 4)).astype(float)
    model = pb.NaiveBayes(method="multinomial").fit(X := np.where(counts == 0, np.nan, counts), y)
    assert_allclose(model.predict_proba(X), MultinomialNB().fit(counts, y).predict_proba(counts))


@pytest.mark.parametrize("n_rows", [1, 50])
@pytest.mark.parametrize("stray", [" red", "RED", "ｒｅｄ"])
def test_a_stray_spelling_is_read_as_the_usual_one(stray, n_rows):
    model = textbook().fit(pl.DataFrame(MIXED), y)
    with pytest.warns(pb.DataNote, match=f"stray spelling.*: {n_rows}"):
        probabilities = model.predict_proba([[0, stray, 0]] * n_rows)
    assert_allclose(probabilities, model.predict_proba([[0, "red", 0]] * n_rows))


@pytest.mark.parametrize(
    ("name", "values", "kind"),
    [
        ("age", rng.integers(18, 60, 200), "number"),
        ("passed", y > 0, "category"),
        ("postcode", [f"0{n % 50:03}" for n in range(200)], "category"),
        ("charges", [" ", *map(str, NUMBERS[1:, 0])], "number"),
        ("joined", [date(2020, 1, 1) + timedelta(n) for n in range(200)], "date"),
        ("joined", [f"2020-01-{n % 28 + 1:02}" for n in range(200)], "date"),
        ("department", ["Research and Development", "Sales"] * 100, "category"),
        ("remark", [f"came late on day {n}" for n in range(200)], "text"),
        ("标题", [f"今天的第{n}条新闻标题" for n in range(200)], "text"),
        ("customer", [f"C-{n}" for n in range(200)], None),
        ("PASSENGERID", np.arange(200), None),
        ("EmployeeNumber", np.arange(200) * 2, None),
        ("doc_id", np.arange(200).clip(5) * 977, None),
        ("store_id", np.arange(200) % 7, "number"),
        ("amount_paid", np.arange(200) * 977, "number"),
        ("price index", np.arange(200) * 31, "number"),
    ],
)
def test_kinds(name, values, kind):
    assert textbook().fit(pl.DataFrame({name: values, "a": NUMBERS[:, 0]}), y).kinds_.get(name) == kind


def test_arguments_of_the_wrong_form_are_told_the_right_one():
    table = pl.DataFrame(MIXED).with_columns(result=y)
    for X in MIXED, table.to_dicts():
        with pytest.raises(pb.InputError, match="Make a frame"):
            textbook().fit(X, y)
    with pytest.raises(pb.InputError, match=r"table\['result'\]"):
        textbook().fit(table, "result")
    with pytest.raises(pb.InputError, match="name of one of the table's columns"):
        pb.profile(table, target=table["result"])


@pytest.mark.parametrize("from_file", [False, True])
@pytest.mark.parametrize(("gap", "later", "kind"), [(np.nan, "colour", "category"), (None, "b", "number")])
def test_a_kind_that_gaps_chose_is_not_forced_on_later_values(gap, later, kind, from_file, tmp_path):
    first, second = pd.DataFrame({"a": MIXED["a"], "late": gap}), pd.DataFrame({"a": MIXED["a"], "late": MIXED[later]})
    second.assign(y=y).to_csv(tmp_path / "second.csv", index=False)
    batch = (tmp_path / "second.csv", "y") if from_file else (second, y)
    model = textbook().partial_fit(first, y).partial_fit(first, y)
    with pytest.raises(pb.InputError, match=f"kinds={{'late': '{kind}'}}"):
        model.partial_fit(*batch)
    assert model.class_count_.sum() == 400
    model = textbook(kinds={"late": kind}).partial_fit(first, y).partial_fit(*batch)
    whole = textbook().fit(pd.concat([first, second]).infer_objects(), np.tile(y, 2))
    assert_allclose(model.predict_proba(second), whole.predict_proba(second))


@pytest.mark.parametrize("method", ["textbook", "multinomial", "bernoulli", "categorical"])
def test_values_that_suit_a_column_of_gaps_are_learned(method):
    first = pd.DataFrame({"a": CODES, "number": np.nan, "colour": None})
    second = first.assign(number=CODES, colour=MIXED["colour"])
    assert pb.NaiveBayes(method=method).partial_fit(first, y).partial_fit(second, y).class_count_.sum() == 400


@pytest.mark.parametrize("method", ["textbook", "auto"])
@pytest.mark.parametrize("n_rows", [1, 50])
@pytest.mark.parametrize(
    ("known", "given", "meant"),
    [
        ([False, True, True], 1, True),
        ([False, True, True], 0.0, False),
        (["0", "1", "1"], True, "1"),
        (["007", "012", "000"], 7, "007"),
        (["007", "012", "000"], 0, "000"),
        (["007", "7", "012"], 7, "7"),
        (["007", "07", "012"], 7, "unseen"),
    ],
)
@pytest.mark.filterwarnings("ignore::plainbayes.errors.DataNote")
def test_a_number_meets_the_one_category_that_it_fits(known, given, meant, n_rows, method):
    model = pb.NaiveBayes(method=method, kinds={"code": "category"}).fit(pl.DataFrame({"code": known})[CODES], y)
    found, expected = (model.predict_proba(pl.DataFrame({"code": [cell] * n_rows})) for cell in (given, meant))
    assert_allclose(found, expected)
    assert len(np.unique(model.predict_proba(pl.DataFrame({"code": known})), axis=0)) == len(set(known))


@pytest.mark.parametrize("method", ["textbook", "auto"])
@pytest.mark.parametrize("unit", ["D", "M", "Q"])
def test_periods_are_dates(unit, method):
    periods = pd.Series(pd.period_range("2001-01-01", periods=60, freq=unit)[y * 15 + np.arange(200) % 30])
    periods[1] = None
    X, dates = pd.DataFrame({"when": periods}), pd.DataFrame({"when": periods.dt.start_time})
    expected = pb.NaiveBayes(method=method).fit(dates, y).predict_proba(dates)
    for frame in X, X.astype(object):
        model = pb.NaiveBayes(method=method).fit(frame, y)
        assert model.kinds_ == {"when": "date"}
        assert_allclose(model.predict_proba(frame), expected)
        assert_allclose(model.predict_proba(frame[:3]), expected[:3], rtol=1e-5)
