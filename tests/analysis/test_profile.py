import importlib
import json
from datetime import date

import numpy as np
import pandas as pd
import polars as pl
import pytest

import plainbayes as pb

pytestmark = pytest.mark.filterwarnings("ignore::plainbayes.errors.DataNote")


def mixed(n_rows=200):
    rng = np.random.default_rng(0)
    height = rng.normal(170, 10, n_rows)
    return pl.DataFrame(
        {
            "id": np.arange(n_rows),
            "height": pl.Series(np.where(rng.random(n_rows) < 0.2, np.nan, height), nan_to_null=True),
            "weight": np.where(rng.random(n_rows) < 0.1, np.nan, height - 100 + rng.normal(0, 3, n_rows)),
            "far": 1e9 + rng.random(n_rows),
            "visits": rng.poisson(2, n_rows).astype(np.int8),
            "town": [["甲", "甲", "乙", None][n % 4] for n in range(n_rows)],
            "joined": [date(2024, 1, 1 + n % 28) for n in range(n_rows)],
            "note": [f"a remark of several words {n}" if n % 10 else " " for n in range(n_rows)],
            "result": ["fail" if n % 4 == 0 else "pass" for n in range(n_rows)],
        }
    )


def facts_of(found, column):
    return found.columns.filter(column=column).row(0, named=True)


@pytest.mark.parametrize("convert", [lambda frame: frame, pl.DataFrame.to_pandas], ids=["polars", "pandas"])
def test_statistics_match_pandas(convert):
    table = mixed()
    found, frame = pb.profile(convert(table), target="result"), table.to_pandas()
    numbers = ["height", "weight", "far", "visits"]
    for name in numbers:
        own, theirs = facts_of(found, name), frame[name].describe()
        assert [own[key] for key in ("mean", "std", "min", "q1", "median", "q3", "max")] == pytest.approx(theirs[1:])
        assert (own["gaps"], own["distinct"]) == (frame[name].isna().sum(), frame[name].nunique())
    assert found.correlations.columns == numbers
    np.testing.assert_allclose(found.correlations.to_numpy(), frame[numbers].corr(), atol=1e-6)
    assert found.pairs.select("first", "second").rows() == [("height", "weight")]
    np.testing.assert_array_equal(found.row_gaps, frame.replace(" ", None).isna().sum(axis=1))
    assert found.classes.rows() == [("pass", 150, 0.75), ("fail", 50, 0.25)]
    assert facts_of(found, "town").items() >= {"commonest": "甲", "commonest_rows": 100, "distinct": 2}.items()
    assert facts_of(found, "joined").items() >= {"earliest": "2024-01-01", "latest": "2024-01-28"}.items()
    assert facts_of(found, "note").items() >= {"gaps": 20, "distinct": 180}.items()
    assert found.head["town"].to_list() == ["甲", "甲", "乙", None, "甲"]


def test_kinds_are_the_models():
    table, chosen = mixed(), {"visits": "category", "far": "ignore"}
    model = pb.NaiveBayes(kinds=chosen).fit(table.drop("result"), table["result"])
    kinds = dict(pb.profile(table, 8, chosen).columns.select("column", "kind").rows())
    assert kinds == model.kinds_ | {"id": "identifier", "far": "ignore", "result": "target"}


def test_zeros_are_suspicious_only_when_cut_off_from_the_rest():
    rng = np.random.default_rng(0)
    pressure = rng.normal(80, 12, 5000).round()
    table = {
        "pressure": pressure * (rng.random(5000) > 0.03),
        "count": rng.poisson(4, 5000),
        "waiting": rng.exponential(20, 5000).round(),
        "rain": rng.exponential(5, 5000) * (rng.random(5000) > 0.5),
        "bonus": pressure * (rng.random(5000) > 0.9),
        "change": rng.normal(0, 30, 5000).round(),
        "flag": rng.integers(2, size=5000) * 100,
    }
    found = pb.profile(pl.DataFrame(table))
    assert found.suspicious_zeros.rows() == [("pressure", (table["pressure"] == 0).sum())]
    assert facts_of(found, "pressure")["gaps"] == 0 and "'pressure'" in str(found)


def test_pima(public_data):
    found = pb.profile(pb.read_table(public_data / "pima_diabetes.csv"), "Outcome")
    expected = {"Glucose": 5, "BloodPressure": 35, "SkinThickness": 227, "Insulin": 374, "BMI": 11}
    assert dict(found.suspicious_zeros.rows()) == expected


@pytest.mark.parametrize(
    "table",
    [
        pl.DataFrame({"one": [1.5]}),
        pl.DataFrame({"empty": [None, None], "same": [3, 3], "endless": [np.inf, 1], "blank": ["", None]}),
        pl.DataFrame({"a": [1.0, 2, None, None], "b": [None, None, 1.0, 2], "c": [1e300, -1e300, 0, 1]}),
        pd.DataFrame({0: pd.array([1, None, 3], "Int64"), 1: [True, False, None], 2: pd.to_timedelta([1, 2, 3], "D")}),
        np.arange(400.0).reshape(4, 100),
        ["one document", None, "and another \ud800"],
    ],
    ids=["one cell", "degenerate", "no shared rows", "pandas types", "wide array", "documents"],
)
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_odd_tables_are_described(table):
    found = pb.profile(table)
    assert json.loads(json.dumps(found.to_dict(), allow_nan=False))["rows"] == len(table)
    assert f"Rows: {len(table)}." in str(found)


def test_a_large_table_is_correlated_on_a_sample_and_says_so(monkeypatch):
    monkeypatch.setattr(importlib.import_module("plainbayes.analysis.profiling.profile"), "_MOST_PRODUCTS", 1600)
    found = pb.profile(mixed())
    assert found.correlated_rows == 100 and "in a random 100 rows" in str(found)
    assert len(found.pairs) == 1


def test_users_text_stays_text():
    found = pb.profile(pl.DataFrame({"<i>": ["<script>", "\x1b[2J"], "^a.*$": [1, 2], "*": [2, 1]}), "<i>")
    assert "<script>" not in found._repr_html_() and "<i>" not in found._repr_html_() and "\x1b" not in str(found)
    assert found.to_dict()["correlations"]["columns"] == ["^a.*$", "*"]


def test_a_file_is_read(tmp_path):
    mixed().write_parquet(tmp_path / "people.parquet")
    assert pb.profile(tmp_path / "people.parquet", "result").classes["rows"].to_list() == [150, 50]


def test_an_unknown_target_is_named():
    with pytest.raises(pb.InputError, match="Did you mean 'result'"):
        pb.profile(mixed(), target="reslut")


@pytest.mark.parametrize("dtype", [np.longdouble, np.float16, np.uint8, ">f8"])
def test_rare_types_of_number(dtype):
    assert pb.profile(np.array([[1], [2], [6]], dtype)).columns.select("mean", "median").row(0) == (3, 2)
