"""evaluate and update."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest

import plainbayes as pb
from plainbayes.scale import fitting


def same_answers(one, other, rows):
    np.testing.assert_allclose(pb.load(one).predict_proba(rows), pb.load(other).predict_proba(rows), rtol=1e-7)


@pytest.mark.parametrize("command", ["evaluate m.pbm new.csv", "update m.pbm --add new.csv"])
@pytest.mark.parametrize("names", [("fail.", "pass."), ("0", "1"), ("fail", "pass.")])
def test_other_names_for_the_classes_are_refused_until_mapped(trained, students, command, names):
    mapping = dict(zip(["fail", "pass"], names, strict=True))
    students.with_columns(pl.col("result").replace(mapping)).write_csv("new.csv")
    refusal = trained.refusal(command)
    assert all(part in refusal for part in (f"'{names[1]}'", "'fail', 'pass'", "--relabel"))
    summary = trained.json(f"{command} --relabel {names[0]} fail --relabel {names[1]} pass")
    assert list(summary.get("classes") or summary["after"]) == ["fail", "pass"]


def test_rows_of_one_unknown_label_never_score_zero(trained, students):
    students.with_columns(result=pl.lit("P")).write_csv("new.csv")
    assert "--relabel" in trained.refusal("evaluate m.pbm new.csv")


def test_rows_can_be_left_out_by_their_label(trained):
    assert trained.json("evaluate m.pbm students.csv --relabel fail", "")["rows"] == 378


def test_a_relabelling_is_remembered(cli):
    cli("train students.csv -t programme --relabel arts other --relabel vocational other --model textbook -o m.pbm")
    assert cli.json("evaluate m.pbm students.csv")["classes"] == ["other", "science"]


def test_evaluate_saves_a_threshold_only_when_asked(trained):
    before = Path("m.pbm").read_bytes()
    threshold = trained.json("evaluate m.pbm students.csv --precision 0.9 -o strict.pbm")["threshold"]
    assert Path("m.pbm").read_bytes() == before
    assert pb.load("strict.pbm").model_.threshold == ("fail", threshold["probability"])
    assert "--precision" in trained.refusal("evaluate m.pbm students.csv -o scores.txt")
    assert "overwrite" in trained.refusal("evaluate m.pbm students.csv --report m.pbm")


def test_adding_equals_training_on_both_and_forgetting_undoes_it(trained, students):
    students[:400].write_csv("a.csv")
    strays = students[400:].with_columns(pl.col("result", "programme").str.to_uppercase() + " ")
    strays.write_csv("b.csv")
    trained("train a.csv -t result --model textbook -o a.pbm")
    assert trained.json("update a.pbm --add b.csv -o both.pbm")["added"] == 200
    same_answers("both.pbm", "m.pbm", students)
    assert trained.json("update both.pbm --forget b.csv")["rows"] == 400
    same_answers("both.pbm", "a.pbm", students)


def test_a_label_is_corrected_and_a_new_class_is_noted(trained, students):
    students[:1].write_csv("old.csv")
    students[:1].with_columns(result=pl.lit("merit")).write_csv("new.csv")
    summary = trained.json("update m.pbm --forget old.csv --add new.csv")
    assert summary["after"] == {"fail": 222, "merit": 1, "pass": 377}
    assert summary["notes"] == ["The class 'merit' is new to the model"]


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ("", "--add"),
        ("--forget students.csv students.csv --add students.csv", "never learned"),
        ("--forget students.csv", "with none"),
        ("--add students.csv absent.csv", "no file"),
    ],
)
def test_a_refused_update_leaves_the_model(trained, options, said):
    before = Path("m.pbm").read_bytes()
    assert said in trained.refusal(f"update m.pbm {options}")
    assert Path("m.pbm").read_bytes() == before


def test_an_update_never_undoes_another(trained, students, monkeypatch):
    learn = fitting.learn

    def overtaken(*arguments):
        pb.load("m.pbm").forget(students[:9], students[:9]["result"]).save("m.pbm")
        return learn(*arguments)

    monkeypatch.setattr(fitting, "learn", overtaken)
    assert "meanwhile" in trained.refusal("update m.pbm --add students.csv")
    assert pb.load("m.pbm").class_count_.sum() == 591


def test_an_update_cannot_pass_the_limit_on_classes(trained, students, monkeypatch):
    monkeypatch.setattr("plainbayes.model.inputs.labels.MOST_CLASSES", 2)
    students[:1].with_columns(result=pl.lit("merit")).write_csv("new.csv")
    assert "limit" in trained.refusal("update m.pbm --add new.csv")


@pytest.mark.parametrize("kind", [pl.Int64, pl.Boolean])
def test_a_word_among_numbered_classes_is_a_mistake_and_is_learned_only_as_a_number(cli, students, kind):
    numbered = students.with_columns((pl.col("result") == "pass").cast(kind))
    numbered.write_parquet("numbered.parquet")
    worded = pl.concat([numbered.cast({"result": pl.String}), students[:60].with_columns(result=pl.lit("left"))])
    worded.write_csv("new.csv")
    train = "train numbered.parquet -t result --model textbook"
    cli(f"{train} -o m.pbm")
    accuracy = cli.json("evaluate m.pbm numbered.parquet")["accuracy"]
    for command in "evaluate m.pbm new.csv --mislabelled 3", f"{train} --test new.csv":
        scores = cli.json(command)
        assert scores["accuracy"] == pytest.approx(accuracy * 600 / 660)
        assert "count as mistakes: 'left'" in " ".join(scores["warnings"])
    cli("evaluate m.pbm new.csv --recall 0.9 -o strict.pbm")
    assert pb.load("strict.pbm").classes_.dtype == pb.load("m.pbm").classes_.dtype
    assert cli.json("evaluate strict.pbm new.csv")["threshold"]
    assert "--relabel" in cli.refusal("update m.pbm --add new.csv")
    if kind == pl.Int64:
        assert cli.json("update m.pbm --add new.csv --relabel left 2")["after"]["2"] == 60


def test_update_refuses_numbers_in_a_column_that_was_empty_and_taken_for_categories(cli, students):
    students.with_columns(midterm=None).write_csv("before_exams.csv")
    cli("train before_exams.csv -t result --model textbook -o m.pbm")
    saved = Path("m.pbm").read_bytes()
    refusal = cli.refusal("update m.pbm --add students.csv")
    assert "'midterm' had no values" in refusal and "--kind" in refusal and Path("m.pbm").read_bytes() == saved
    cli("update m.pbm --add before_exams.csv")
    cli("train before_exams.csv -t result --model textbook --kind midterm=number -o m.pbm")
    assert cli.json("update m.pbm --add students.csv")["rows"] == 1200
