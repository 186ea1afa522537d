"""explain, compare, sweep and inspect."""

from pathlib import Path

import polars as pl
import pytest

import plainbayes as pb


def test_explain_a_model_and_a_row(trained):
    assert trained.json("explain m.pbm --top 3") == pb.load("m.pbm").explain(top=3).to_dict() | {"notes": []}
    assert "Row 600: fail" in trained("explain m.pbm students.csv --row 600 --class fail").out
    assert "the data has 600" in trained.refusal("explain m.pbm students.csv --row 601")
    assert "name its file" in trained.refusal("explain m.pbm --row 1")


def test_compare_uses_the_folds_of_train(cli):
    compared = cli.json("compare students.csv -t result --models textbook,tree")["models"]
    assert compared.keys() == {"textbook", "tree"}
    assert compared["textbook"]["accuracy"] == cli.json("train students.csv -t result --model textbook")["accuracy"]
    assert "[decision tree] Confusion" in cli("compare students.csv -t result --models tree --details").out


def test_sweep_agrees_with_train_and_plots(cli):
    swept = cli.json("sweep students.csv -t result --alphas 1,300 --plot alpha.svg")
    trained = cli.json("train students.csv -t result --model textbook --alpha 300")
    assert swept["held_out_accuracy"][1] == pytest.approx(trained["accuracy"])
    assert "<svg" in Path("alpha.svg").read_text(encoding="utf-8")
    assert ".png" in cli.refusal("sweep absent.csv -t result --plot alpha.doc")


def test_inspect(cli, students, monkeypatch):
    columns = {column["column"]: column for column in cli.json("inspect students.csv -t result --drop age")["columns"]}
    assert "age" not in columns and columns["result"]["kind"] == "target"
    assert columns["midterm"]["gaps"] == students["midterm"].null_count()
    monkeypatch.setattr("plainbayes.model.sampling.SAMPLE_ROWS", 200)
    assert "a random sample of 200 of the 600 rows" in cli("inspect students.csv").err


def test_users_text_cannot_steer_the_terminal(cli):
    label, name = "\x1b[31m[/red]\u202e", "\x1b]0;x\x07[bold]"
    pl.DataFrame({name: [label, "b"] * 20, "y": [label, "b"] * 20}).write_parquet("d.parquet")
    pl.DataFrame({name: ["\x1b[2J"]}).write_parquet("new.parquet")
    for line in (
        "train d.parquet -t y --model textbook -o m.pbm",
        "evaluate m.pbm d.parquet",
        "explain m.pbm",
        "explain m.pbm d.parquet",
        "inspect d.parquet",
        "predict m.pbm new.parquet -o out.parquet",
        "update m.pbm --add d.parquet",
    ):
        printed = "".join(cli(line))
        assert "[/red]" in printed or "[bold]" in printed
        assert not set(printed) & set("\x1b\x07\u202e")
    assert "\x1b" not in cli.refusal("inspect", label)
