import io
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import plainbayes as pb
from plainbayes.files import options

PREDICT = "predict m.pbm students.csv"
NUMBERS = ["age", "absences", "failures"]


def test_a_pipe_gets_the_label_and_its_probability_as_csv(trained, students):
    answers, model = trained.table(PREDICT), pb.load("m.pbm")
    assert answers.columns == ["prediction", "probability"]
    assert answers["prediction"].to_list() == model.predict(students).tolist()
    np.testing.assert_allclose(answers["probability"], model.predict_proba(students).max(axis=1))


def test_columns_match_by_name_and_a_missing_one_is_named(trained, students):
    students.select(*reversed(students.columns[1:-1]), extra=1).write_csv("other.csv", separator=";")
    assert trained("predict m.pbm other.csv").out == trained(PREDICT).out
    students.drop("absences").write_csv("other.csv")
    assert "no column 'absences'" in trained.refusal("predict m.pbm other.csv")


@pytest.mark.parametrize("absent", [[], ["result"], ["result", "student_id"]])
def test_a_file_without_a_header_is_matched_by_position(trained, students, absent):
    students.drop(absent).write_csv("bare.csv", include_header=False)
    assert trained("predict m.pbm bare.csv").out == trained(PREDICT).out


def test_standard_input_and_several_files(trained, monkeypatch):
    once = trained.table(PREDICT)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(Path("students.csv").read_bytes())))
    assert trained.table(f"{PREDICT} -").equals(pl.concat([once, once]))


def test_notes_add_up_over_batches_on_standard_error(trained, students, monkeypatch):
    monkeypatch.setattr(options, "BATCH_BYTES", 4000)
    students.with_columns(programme=pl.lit("law")).write_csv("new.csv")
    out, err = trained("predict m.pbm new.csv")
    assert err == "note: Cells of 'programme' with a category that the model has not seen, read as unknown: 600\n"
    assert out.count("\n") == 601


def test_kept_columns_stay_as_written(trained, students):
    rows = students[:2].with_columns(age=pl.Series(["17.0", "NA"]), code=pl.lit("007"), prediction=pl.lit("mine"))
    rows.write_csv("new.csv")
    answers = trained.table("predict m.pbm new.csv --keep code,age --keep prediction", infer_schema=False)
    assert answers[:, :3].rows() == [("007", "17.0", "mine"), ("007", "NA", "mine")]
    assert answers.columns[2:] == ["prediction_input", "prediction", "probability"]


def test_the_top_rows_of_a_class_come_from_all_batches(trained, monkeypatch):
    everyone = trained.table(f"{PREDICT} --keep student_id --probabilities").with_row_index("row", 1)
    np.testing.assert_allclose(everyone["probability_fail"] + everyone["probability_pass"], 1)
    monkeypatch.setattr(options, "BATCH_BYTES", 4000)
    top = trained.table(f"{PREDICT} --keep student_id --top 7 --class FAIL")
    assert top.rows() == everyone.sort("probability_fail", descending=True).select(top.columns)[:7].rows()
    assert "--class" in trained.refusal(f"{PREDICT} --top 7")
    assert "Did you mean 'fail'?" in trained.refusal(f"{PREDICT} --class fial")


def test_reasons_agree_with_explain(trained):
    reason = trained.table(f"{PREDICT} --why 2")["reason_1"][2]
    (row,) = trained.json("explain m.pbm --row 3 students.csv")["rows"]
    strongest = max(row["contributions"], key=lambda item: item["contribution"])
    assert row["row"] == 3 and reason.startswith(strongest["reason"])


@pytest.mark.parametrize("suffix", ["csv", "tsv", "parquet", "jsonl", "xlsx"])
def test_every_output_format_reads_back(trained, suffix):
    expected = trained.table(f"{PREDICT} --keep-all")
    summary = trained.json(f"{PREDICT} --keep-all -o out.{suffix}")
    found = pb.read_table(f"out.{suffix}")
    assert summary["predicted"] == dict(expected["prediction"].value_counts().rows())
    assert found.columns == expected.columns and found["prediction"].to_list() == expected["prediction"].to_list()


def test_a_workbook_gets_numbers_as_numbers(trained):
    trained(f"{PREDICT} --keep age,student_id -o out.xlsx")
    assert pl.read_excel("out.xlsx").row(0)[:2] == (16, "S0001")


def test_json_holds_the_rows(trained):
    assert trained.json(PREDICT)["predictions"] == trained.table(PREDICT).to_dicts()


def test_a_file_with_no_rows_gives_a_header(trained, students):
    students[:0].write_csv("none.csv")
    assert trained("predict m.pbm none.csv --why 1 --keep age").out == "age,prediction,probability,reason_1\n"


def test_no_output_overwrites_an_input(trained):
    for name in "students.csv", "m.csv":
        Path("m.csv").write_bytes(Path("m.pbm").read_bytes())
        assert "overwrite" in trained.refusal(f"predict m.csv students.csv -o {name}")


def test_what_is_no_model_is_refused(cli):
    assert "not a plainbayes model" in cli.refusal("predict students.csv students.csv")
    assert "no model file" in cli.refusal("predict absent.pbm students.csv")


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize("kind", ["GaussianNB", "MultinomialNB", "BernoulliNB", "CategoricalNB", "NaiveBayes"])
def test_models_saved_from_python(cli, students, kind, named):
    X, y = students.select(NUMBERS), (students["result"] == "pass").to_numpy()
    X.with_columns(passed=y).write_csv("d.csv")
    X = X if named else X.to_numpy()
    model = getattr(pb, kind)().fit(X, y)
    model.save("m.pbm")
    answers = cli.table("predict m.pbm d.csv --drop passed")
    np.testing.assert_allclose(answers["probability"], model.predict_proba(X).max(axis=1))
    assert cli.json("evaluate m.pbm d.csv -t passed")["accuracy"] == pytest.approx(model.score(X, y))
    assert "--target" in cli.refusal("evaluate m.pbm d.csv")
    cli("update m.pbm --add d.csv -t passed")
    np.testing.assert_allclose(pb.load("m.pbm").predict_proba(X), model.partial_fit(X, y).predict_proba(X))
    if not named:
        assert "--drop" in cli.refusal("predict m.pbm d.csv")


@pytest.mark.parametrize("header", ["", "label\tmessage\n"])
def test_plain_text_has_a_document_on_each_line(cli, monkeypatch, header):
    rows = [f"spam\twin a free prize, call {n} now\nham\tsee you at lunch on day {n}\n" for n in range(20)]
    Path("d.tsv").write_text(header + "".join(rows))
    cli("train d.tsv -t 0 --model textbook -o m.pbm")
    lines = ["free prize, see", "lunch, call", "win, day"]
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO("\n".join(lines).encode())))
    answers = cli.table("predict m.pbm - --keep-all")
    assert answers.to_series().to_list() == lines and answers["prediction"][0] == "spam"
    Path("labelled.txt").write_text(header.replace("\t", ",") + "ham,free prize\nspam,see you\n")
    assert cli.table("predict m.pbm labelled.txt --keep 1").to_series().to_list() == ["free prize", "see you"]


def test_the_model_remembers_how_gaps_are_written(cli, students):
    students.with_columns(pl.col("midterm").fill_null(-999)).write_csv("coded.csv")
    cli("train coded.csv -t result --missing -999 --model textbook -o m.pbm")
    assert cli("predict m.pbm coded.csv").out == cli(PREDICT).out


def test_a_label_never_opens_as_a_formula(cli):
    cli("train students.csv -t result --relabel pass =1+1 --relabel fail - --model textbook -o m.pbm")
    assert set(cli.table(PREDICT)["prediction"]) == {"'=1+1", "-"}
