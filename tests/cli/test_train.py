from pathlib import Path

import numpy as np
import polars as pl
import pytest

import plainbayes as pb
from plainbayes.model.recipe import METHODS

TRAIN = "train students.csv --model textbook"


def test_it_says_how_it_read_the_file_and_scores_beside_the_baseline(cli):
    out = cli("train students.csv --target result").out
    assert "600 rows; comma-separated, UTF-8" in out and "student_id (an identifier)" in out
    assert "auto" in out and "held-out" in out and '63.0%  always answering "pass"' in out
    assert "not saved" in out and not list(Path().glob("*.pbm"))


def test_scores_and_model_are_those_of_the_python_api(cli, students):
    summary = cli.json(f"{TRAIN} -t result -o m.pbm --folds 4 --seed 3")
    model, X, y = pb.NaiveBayes(method="textbook"), students.drop("result"), students["result"]
    expected = pb.evaluate(model, X, y, cv=4, seed=3)
    assert (summary["rows"], summary["baseline_accuracy"]) == (600, 0.63)
    assert (summary["accuracy"], summary["log_loss"]) == pytest.approx((expected.accuracy, expected.log_loss))
    np.testing.assert_allclose(pb.load("m.pbm").predict_proba(X), model.fit(X, y).predict_proba(X))


@pytest.mark.parametrize("method", METHODS)
def test_every_model_trains_and_predicts_and_is_in_the_help(cli, capsys, method):
    assert cli.json(f"train students.csv -t result --model {method} -o m.pbm --folds 2 --drop 3,8")["model"] == method
    assert cli.table("predict m.pbm students.csv").height == 600
    with pytest.raises(SystemExit):
        cli("train --help")
    assert method in capsys.readouterr().out


def test_bands_are_printed_in_the_order_of_the_cuts(cli):
    for command in f"{TRAIN} -t midterm --cuts 50,70 --bands low,mid,high -o m.pbm", "evaluate m.pbm students.csv":
        lines = [line.split() for line in cli(command).out.splitlines() if line.strip()]
        bands = [line for line in lines if line[0] in ("low", "mid", "high")]
        assert [line[0] for line in bands] == ["low", "mid", "high", "low", "low", "mid", "high"]
        scores = cli.json(command)
        places = [scores["classes"].index(band) for band in ("low", "mid", "high")]
        counts = [[scores["confusion"][row][column] for column in places] for row in places]
        assert [list(map(int, line[1:])) for line in bands[-3:]] == counts


def test_bands_are_saved_and_their_column_is_no_feature(cli, students):
    summary = cli.json(f"{TRAIN} -t midterm --cuts 50,70 --bands low,mid,high -o m.pbm")
    marks = students["midterm"].drop_nulls()
    rows = {"low": (marks < 50).sum(), "mid": marks.is_between(50, 69).sum(), "high": (marks >= 70).sum()}
    assert "midterm" not in summary["columns"]
    assert f"Rows with no label in 'midterm', skipped: {600 - len(marks)}" in summary["notes"]
    for scores in summary, cli.json("evaluate m.pbm students.csv"):
        assert {c["label"]: c["rows"] for c in scores["per_class"]} == rows
    assert cli.json(f"{TRAIN} -t midterm --cuts 50")["classes"] == ["50 and over", "under 50"]


def test_columns_are_chosen_by_name_or_position(cli):
    summary = cli.json(f"{TRAIN} -t -1 --only age,failures --only 4,programme --drop programme --kind age=category")
    assert summary["columns"] == {"age": "category", "absences": "number", "failures": "number"}
    assert summary["left_out"]["programme"] == "as asked"


def test_own_bins_reach_the_model(cli):
    cli("train students.csv -t result --bins midterm=50,70 --folds 2 -o m.pbm")
    assert pb.load("m.pbm").bins == {"midterm": [50, 70]}


def test_weights_equal_repeated_rows(cli, students):
    weighted = students.drop("student_id").with_columns(n=1 + pl.col("failures"))
    weighted.write_csv("weighted.csv")
    weighted[np.repeat(np.arange(600), weighted["n"])].drop("n").write_csv("repeated.csv")
    cli("train weighted.csv -t result --model textbook --weight n -o a.pbm")
    cli("train repeated.csv -t result --model textbook -o b.pbm")
    np.testing.assert_allclose(*(pb.load(name).predict_proba(students) for name in ("a.pbm", "b.pbm")))


def test_a_test_file_plays_no_part_in_the_model_or_its_threshold(cli, students):
    students[:400].write_csv("a.csv")
    students[400:].write_csv("b.csv")
    tested = cli.json("train a.csv -t result --model textbook --test b.csv --recall 0.9 -o m.pbm")
    alone = cli.json("train a.csv -t result --model textbook --recall 0.9")
    assert (tested["rows"], tested["scored_rows"]) == (400, 200)
    assert tested["threshold"]["probability"] == alone["threshold"]["probability"]
    assert tested["accuracy"] == pb.load("m.pbm").score(students[400:], students[400:]["result"])


def test_a_three_way_split_shows_three_scores(cli):
    summary = cli.json(f"{TRAIN} -t result --split 60,20,20")
    assert (summary["training"]["rows"], summary["validation"]["rows"], summary["scored_rows"]) == (360, 120, 120)


def test_a_threshold_is_saved_and_followed(cli):
    threshold = cli.json(f"{TRAIN} -t result --recall 95% --class fail -o m.pbm")["threshold"]
    answers = cli.table("predict m.pbm students.csv --class fail")
    assert threshold["recall"] >= 0.95 and threshold["probability"] < 0.5
    assert ((answers["prediction"] == "fail") == (answers["probability_fail"] >= threshold["probability"])).all()


def test_mislabelled_rows_are_numbered_as_in_the_file(cli):
    rows = [f"{n % 2 * 10 + n / 100},{'ab'[n % 2]}" for n in range(60)]
    rows[3], rows[40] = "5,", "0.3,b"
    Path("d.csv").write_text("\n".join(["x,y", *rows]))
    (found,) = cli.json("train d.csv -t y --model textbook --mislabelled 1")["mislabelled"]
    assert (found["row"], found["label"], found["predicted"], found["cells"]) == (41, "b", "a", {"x": 0.3})


def test_large_input_is_scored_on_a_part_and_learned_whole(cli, monkeypatch):
    monkeypatch.setattr("plainbayes.model.sampling.SAMPLE_ROWS", 400)
    summary = cli.json(f"{TRAIN} students.csv -t result --drop student_id -o m.pbm --mislabelled 2")
    assert (summary["rows"], len(summary["mislabelled"])) == (1200, 2)
    assert 100 <= summary["scored_rows"] < 130  # a quarter of the sample's students, some of them twice
    assert pb.load("m.pbm").class_count_.tolist() == [444, 756]


def test_a_folder_needs_no_options(cli, documents):
    assert cli.json("train docs -o m.pbm")["accuracy"] == 1
    assert cli.json("evaluate m.pbm docs")["rows"] == 24
    answers = cli.table("predict m.pbm docs/food")
    assert answers.columns == ["file", "prediction", "probability"] and set(answers["prediction"]) == {"food"}


def test_the_report_holds_rows_only_when_asked(cli):
    for option, holds_rows in ("", False), ("--report-rows", True):
        cli(f"{TRAIN} -t result --only student_id,midterm --report r.html {option}")
        page = Path("r.html").read_text(encoding="utf-8")
        assert "plainbayes train students.csv" in page and "comma-separated" in page
        assert (">S0" in page) == holds_rows


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ("", "--target"),
        ("-t reslt", "Did you mean 'result'?"),
        ("-t study_hours", "--cuts"),
        ("-t student_id", "looks like an ID"),
        ("-t result --drop agee", "Did you mean 'age'?"),
        ("-t result --model gausian", "Did you mean 'gaussian'?"),
        ("-t result --kind age=categry", "Did you mean 'category'?"),
        ("-t result --targte x", "Did you mean '--target'?"),
        ("-t midterm --cuts 70,50", "rise"),
        ("-t midterm --cuts 50 --bands a,b,c", "one more"),
        ("-t midterm --cuts 500", "Move the --cuts"),
        ("-t result --cuts 5", "No row has a number"),
        ("-t result --model auto --alpha 2", "--model textbook"),
        ("-t result --precision 95", "0.95"),
        ("-t result --split 1 ", "two or three"),
        ("-t result --weight support", "Weights"),
        ("-t result -o students.csv", "would overwrite the input"),
        ("-t result -o nowhere/m.pbm", "no folder nowhere"),
        ("-t result -o same --report same", "both named"),
        ("-t result --test absent.csv -o m.pbm", "no file absent.csv"),
    ],
)
def test_a_mistake_is_one_message_and_changes_nothing(cli, options, said):
    before = Path("students.csv").read_bytes()
    assert said in cli.refusal(f"{TRAIN} {options}")
    assert [path.read_bytes() for path in Path().iterdir()] == [before]


def test_a_doubted_target_can_be_insisted_on(cli):
    assert len(cli.json(f"{TRAIN} -t study_hours --kind study_hours=category --folds 2")["classes"]) > 100


def test_public_files(cli, public_data):
    assert cli.json("train -t 0 --model textbook", public_data / "SMSSpamCollection")["rows"] == 5574
    grades = cli.json("train -t G3 --cuts 10 --bands fail,pass --model textbook", public_data / "student-mat.csv")
    assert grades["giveaways"][0]["column"] == "G2"
    adult = "train -t income --model textbook", public_data / "adult_train.csv.gz"
    test = "--test", public_data / "adult_test.csv.gz"
    assert "--relabel '<=50K.' '<=50K' --relabel '>50K.' '>50K'" in cli.refusal(*adult, *test)
    assert cli.json(*adult, *test, "--relabel", "<=50K.", "<=50K", "--relabel", ">50K.", ">50K")["accuracy"] > 0.8


def test_a_file_in_which_nothing_varies_is_refused(cli):
    Path("flat.csv").write_text("size,note,y\n" + "1,,a\n1,,b\n" * 10)
    assert "constant, empty" in cli.refusal("train flat.csv -t y -o flat.pbm")
    assert not Path("flat.pbm").exists()


@pytest.mark.parametrize("options", ["--folds 5", "--split 50,50"])
def test_row_numbers_that_the_model_leaves_out_have_no_part_in_its_score(cli, options):
    noise = np.random.default_rng(0).random(60)
    pl.DataFrame({"pupil": range(60), "noise": noise, "y": ["fail"] * 30 + ["pass"] * 30}).write_csv("sorted.csv")
    assert cli.json(f"train sorted.csv -t y {options}")["accuracy"] < 0.75


def test_a_relabelling_that_matches_no_label_is_pointed_out(cli):
    assert (
        "--relabel names 'Fail', which no row has. Did you mean 'fail'?"
        in cli(f"{TRAIN} -t result --relabel Fail F").err
    )
    assert "--relabel" not in cli(f"{TRAIN} -t result --relabel fail F").err


@pytest.mark.parametrize(
    ("header", "name"), [("", "column_0"), (",noise,label\n", "column_0"), ("Serial,noise,label\n", "Serial")]
)
@pytest.mark.parametrize("n_sampled", [200_000, 400])
def test_a_row_counter_in_a_sorted_file_is_no_evidence_for_any_model(cli, monkeypatch, header, name, n_sampled):
    monkeypatch.setattr("plainbayes.model.sampling.SAMPLE_ROWS", n_sampled)
    noise = np.random.default_rng(0).normal(size=2000)
    Path("sorted.csv").write_text(header + "".join(f"{row + 1},{x:.3f},{row // 1000}\n" for row, x in enumerate(noise)))
    summary = cli.json("train sorted.csv -t 2 --model textbook")
    assert summary["left_out"] == {name: "an identifier"} and summary["accuracy"] < 0.65
    assert cli.json("compare sorted.csv -t 2 --models tree")["models"]["tree"]["accuracy"] < 0.65
    assert not cli.json("train sorted.csv -t 2 --model textbook --kind 0=number")["left_out"]


@pytest.mark.parametrize("n_sampled", [200_000, 1500])
@pytest.mark.parametrize("has_id", [True, False])
def test_repeated_people_do_not_flatter_the_score_even_if_their_id_is_dropped(cli, monkeypatch, has_id, n_sampled):
    monkeypatch.setattr("plainbayes.model.sampling.SAMPLE_ROWS", n_sampled)
    random = np.random.default_rng(0)
    once = pl.DataFrame(random.normal(size=(1500, 5))).with_columns(y=random.random(1500) < 0.5)
    years = [once.with_columns(user_id=pl.int_range(1500) * 11, year=year) if has_id else once for year in range(3)]
    pl.concat(years).write_csv("d.csv")
    summary = cli.json("train d.csv -t y --mislabelled 1" + " --drop user_id" * has_id)
    assert summary["accuracy"] < 0.68 and "user_id" not in summary["mislabelled"][0]["cells"]


def test_a_dropped_id_that_never_repeats_is_no_column_of_the_model(cli):
    summary = cli.json(f"{TRAIN} -t result --drop student_id -o m.pbm --mislabelled 1")
    assert summary["left_out"] == {"student_id": "as asked"} and "student_id" not in summary["mislabelled"][0]["cells"]
    assert "student_id" not in pb.load("m.pbm").feature_names_in_


def test_a_target_of_ticks_and_blanks_is_explained(cli):
    Path("d.csv").write_text("size,passed\n" + "1,x\n2,\n" * 10)
    assert "except 10 that have no label" in cli.refusal("train d.csv -t passed")


@pytest.mark.parametrize("option", ["-o", "--report"])
def test_another_table_is_not_written_over(cli, option):
    Path("marks.csv").write_text("a\n1\n")
    assert "is a table" in cli.refusal(f"{TRAIN} -t result {option} marks.csv")
    assert Path("marks.csv").read_text() == "a\n1\n"


@pytest.mark.parametrize("n_sampled", [200_000, 200])
@pytest.mark.parametrize("model", ["auto", "textbook"])
def test_each_unreadable_cell_is_counted_once(cli, monkeypatch, model, n_sampled):
    monkeypatch.setattr("plainbayes.model.sampling.SAMPLE_ROWS", n_sampled)
    cells = [f"{x:.3f}" for x in np.random.default_rng(0).random(350)] + [">95"] * 50
    pl.DataFrame({"x": cells, "y": [0, 1] * 200}).write_csv("d.csv")
    assert "not numbers, read as gaps: 50\n" in cli(f"train d.csv -t y --model {model}").err


def test_a_dropped_column_may_hold_anything(cli, students):
    students.with_columns(user=pl.struct("student_id")).write_parquet("d.parquet")
    assert cli.json("train d.parquet -t result --model textbook --drop user")["left_out"]["user"] == "as asked"
