"""A file for a saved model may be written differently from the one that trained it."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest

import plainbayes as pb

pytestmark = pytest.mark.filterwarnings("ignore::plainbayes.DataNote")


def save_attendance(name, percents):
    table = pl.DataFrame({"attendance": percents, "result": np.where(percents > 70, "pass", "fail")})
    if name.endswith("xlsx"):
        table.with_columns(pl.col("attendance") / 100).write_excel(name, column_formats={"attendance": "0%"})
    else:
        table.with_columns(pl.col("attendance").cast(pl.String) + "%").write_csv(name)


@pytest.mark.parametrize(("first", "later"), [("a.csv", "b.xlsx"), ("a.xlsx", "b.csv")])
@pytest.mark.parametrize("percents", [[45, 60, 86, 100], [86], [5], [0, 1]])
def test_percentages_mean_the_same_in_a_workbook_and_in_text(cli, first, later, percents):
    save_attendance(first, np.random.default_rng(0).integers(40, 101, 200))
    cli(f"train {first} -t result -o m.pbm")
    Path(first).rename("training" + Path(first).suffix)
    for name in first, later:
        save_attendance(name, np.array(percents))
    assert cli.table(f"predict m.pbm {later}").equals(cli.table(f"predict m.pbm {first}"))
    for model in pb.load("m.pbm"), pb.NaiveBayes().fit("training" + Path(first).suffix, "result"):
        np.testing.assert_array_equal(model.predict_proba(Path(later)), model.predict_proba(Path(first)))


def test_plain_numbers_are_never_rescaled(cli):
    save_attendance("a.csv", np.random.default_rng(0).integers(0, 101, 200))
    cli("train a.csv -t result -o m.pbm")
    Path("b.csv").write_text("attendance\n1\n")
    pl.DataFrame({"attendance": [86]}).write_excel("c.xlsx")
    assert [cli.table(f"predict m.pbm {name}")["prediction"][0] for name in ("b.csv", "c.xlsx")] == ["fail", "pass"]


@pytest.mark.parametrize(
    ("later", "expected"), [("12/01/2024", "late"), ("01/12/2024", "early"), ("13/01/2024", "early")]
)
def test_unclear_dates_follow_the_training_file(cli, later, expected):
    rows = (
        f"{month}/{day}/2024,{'late' if month > 6 else 'early'}\n" for month in range(1, 13) for day in range(1, 29)
    )
    Path("a.csv").write_text("hired,y\n" + "".join(rows))
    Path("b.csv").write_text(f"hired\n{later}\n")
    cli("train a.csv -t y --model textbook -o m.pbm")
    assert cli.table("predict m.pbm b.csv")["prediction"].to_list() == [expected]


def test_text_in_the_place_of_the_labels_is_refused(cli):
    rows = (f"spam\twin a cash prize {n} today\nham\tsee you at lunch on day {n}\n" for n in range(30))
    Path("a.tsv").write_text("".join(rows))
    cli("train a.tsv -t 0 -o m.pbm")
    Path("b.tsv").write_text("win a cash prize now\t2024-01-05\nwin a prize for you\t2024-01-06\n")
    assert "text seems to be in column 0" in cli.refusal("predict m.pbm b.tsv")
    Path("b.tsv").write_text("1041\twin a cash prize now\n1042\tsee you at lunch\n")
    assert cli.table("predict m.pbm b.tsv")["prediction"].to_list() == ["spam", "ham"]


def test_codes_that_differ_in_a_last_zero_stay_apart_in_a_workbook(trained, students):
    students.head(2).with_columns(code=pl.Series(["250.1", "250.10"])).write_csv("b.csv")
    trained("predict m.pbm b.csv --keep code -o out.xlsx")
    assert pl.read_excel("out.xlsx")["code"].to_list() == ["250.1", "250.10"]
