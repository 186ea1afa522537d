import datetime
import json
import math

import numpy as np
import pandas as pd
import polars as pl
import pytest
from rich.cells import cell_len
from scipy.sparse import coo_array
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, precision_score, recall_score
from sklearn.model_selection import RepeatedKFold, StratifiedKFold, TimeSeriesSplit, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

import plainbayes as pb
from plainbayes.analysis.studies.dataset import Dataset
from plainbayes.analysis.studies.folds import make_folds, make_split
from plainbayes.analysis.studies.grouping import find_groups

FOLDS = StratifiedKFold(5, shuffle=True, random_state=0)


def counts(n_rows=300, seed=0):
    random = np.random.default_rng(seed)
    y = (random.random(n_rows) < 0.35).astype(int)
    return random.poisson(np.where(y[:, None], [2, 1, 0.5, 1], [0.6, 1, 1.5, 1])), y


def warned(result, words):
    return any(words in warning for warning in result.warnings)


@pytest.mark.filterwarnings("ignore::plainbayes.DataNote")
@pytest.mark.parametrize(
    "model",
    [
        *(pb.GaussianNB(), pb.MultinomialNB(), pb.BernoulliNB(), pb.ComplementNB(), pb.CategoricalNB()),
        *(pb.NaiveBayes(), pb.NaiveBayes(method="textbook")),
        make_pipeline(StandardScaler(), LogisticRegression()),
        make_pipeline(StandardScaler(), "passthrough", pb.GaussianNB()),
    ],
    ids=str,
)
def test_each_fold_refits_a_copy(model):
    X, y = counts()
    result, p = pb.evaluate(model, X, y), cross_val_predict(model, X, y, cv=FOLDS, method="predict_proba")
    assert result.accuracy == pytest.approx(np.mean(p.argmax(axis=1) == y))
    assert result.log_loss == pytest.approx(log_loss(y, p))
    assert not result.warnings
    assert not hasattr(model, "classes_")


@pytest.mark.parametrize("form", [np.ndarray.tolist, pd.DataFrame, pl.DataFrame, coo_array])
def test_every_form_of_x_gives_the_same_scores(form):
    X, y = counts()
    expected = pb.evaluate(pb.MultinomialNB(), X, y).log_loss
    assert pb.evaluate(pb.MultinomialNB(), form(X), pd.Series(y, y + 9)).log_loss == pytest.approx(expected)


@pytest.mark.parametrize(
    "names", [["否", "是"], [False, True], [-1.0, 1.0], [datetime.date(2020, 1, 1), datetime.date(2021, 1, 1)]]
)
@pytest.mark.parametrize("form", [list, np.array, pl.Series, pd.Series, pd.Categorical])
def test_labels_of_any_type_come_back_as_given(names, form):
    X, y = counts()
    result = pb.evaluate(pb.GaussianNB(), X, form([names[label] for label in y]), recall=0.9)
    assert (result.classes, result.threshold.label) == (names, names[1])
    assert result.accuracy == pb.evaluate(pb.GaussianNB(), X, y, recall=0.9).accuracy
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["rows"] == 300


@pytest.mark.parametrize("wrap", [lambda model: model, make_pipeline])
def test_weights_count_in_the_fit_and_in_the_scores(wrap):
    X, y = counts()
    w = np.random.default_rng(1).integers(0, 5, len(y))
    p = cross_val_predict(pb.GaussianNB(), X, y, cv=FOLDS, method="predict_proba", params={"sample_weight": w})
    assert pb.evaluate(wrap(pb.GaussianNB()), X, y, w).log_loss == pytest.approx(log_loss(y, p, sample_weight=w))


def test_a_model_without_probabilities_is_scored_on_its_answers():
    X, y = counts()
    result = pb.evaluate(LinearSVC(), X, y)
    assert result.accuracy == pytest.approx(np.mean(cross_val_predict(LinearSVC(), X, y, cv=FOLDS) == y))
    assert (result.to_dict()["log_loss"], result.to_dict()["auc"], result.suspects) == (None, None, [])


def test_a_fitted_model_is_scored_as_it_is_only_on_request():
    (X, y), (X_test, y_test) = counts(), counts(100, seed=1)
    model = pb.GaussianNB().fit(X, y)
    as_it_is = pb.evaluate(model, X_test, y_test, refit=False)
    assert as_it_is.accuracy == model.score(X_test, y_test)
    assert as_it_is.to_dict() == pb.evaluate(pb.GaussianNB(), X, y, test=(X_test, y_test)).to_dict()
    assert warned(pb.evaluate(model, X, y, refit=False), "If these are the training rows")
    with pytest.warns(pb.DataNote, match="refit=False"):
        assert "cross-validation" in pb.evaluate(model, X_test, y_test).how
    rival = make_pipeline(StandardScaler(), LogisticRegression()).fit(X, y)
    assert pb.evaluate(rival, X_test, y_test, refit=False).accuracy == rival.score(X_test, y_test)


def test_a_split_shows_all_three_parts():
    X, y = counts(1000)
    result = pb.evaluate(KNeighborsClassifier(1), X + np.random.default_rng(0).random(X.shape), y, split=(60, 20, 20))
    assert (result.training.rows, result.validation.rows, result.rows) == (600, 200, 200)
    assert result.training.accuracy == 1 > 0.85 > result.accuracy
    assert result.baseline_accuracy == pytest.approx(np.mean(y == 0), abs=0.005)
    assert all(f"  {part}" in str(result) for part in ("training", "validation", "test"))
    assert pb.evaluate(pb.GaussianNB(), X, y, split=(0.8, 0.2)).validation is None


def test_a_splitter_and_groups_are_followed():
    X, y = counts()
    assert pb.evaluate(pb.GaussianNB(), X, y, cv=TimeSeriesSplit(5)).rows == 250
    random = np.random.default_rng(0)
    X, y = random.normal(size=(100, 3)).repeat(4, axis=0), random.integers(2, size=100).repeat(4)
    X += random.normal(0, 1e-6, X.shape)
    assert pb.evaluate(KNeighborsClassifier(1), X, y).accuracy > 0.95
    assert pb.evaluate(KNeighborsClassifier(1), X, y, groups=np.arange(100).repeat(4)).accuracy < 0.65


def test_scoring_rows_again_does_not_narrow_the_interval():
    X, y = counts()
    result = pb.evaluate(pb.GaussianNB(), X, y, cv=RepeatedKFold(n_repeats=4, random_state=0))
    assert result.effective_rows == pytest.approx(300)
    assert len({suspect.row for suspect in result.suspects}) == len(result.suspects) > 0


def copies():
    random = np.random.default_rng(0)
    documents = [" ".join(f"w{word}" for word in random.integers(5000, size=6)) for _ in range(150)]
    return documents * 4, random.integers(2, size=150).tolist() * 4


@pytest.mark.filterwarnings("ignore::plainbayes.DataNote")
@pytest.mark.parametrize("options", [{}, {"split": (60, 20, 20)}])
def test_copies_of_a_document_are_never_on_both_sides(options):
    documents, y = copies()
    frame = pl.DataFrame({"text": documents, "noise": np.random.default_rng(1).random(600)})
    pipeline, textbook = make_pipeline(pb.CountVectorizer(), pb.MultinomialNB()), pb.NaiveBayes(method="textbook")
    for model, X in [(textbook, documents), (textbook, frame), (pipeline, documents), (pb.NaiveBayes(), documents)]:
        assert pb.evaluate(model, X, y, **options).accuracy < 0.7


def test_case_and_outer_spaces_do_not_make_another_document():
    documents = ["Win a prize now", "see you at lunch", "WIN A PRIZE NOW", " See you at lunch\n", "win a prize"]
    assert find_groups(Dataset.of(documents, [1, 0, 1, 0, 1]), None, None).tolist() == [0, 1, 0, 1, 4]


def test_rows_that_merely_share_values_are_parted():
    phrases = ["the parcel came late and was badly damaged", "the parcel came on time and was fine"] * 50
    blanks = pl.DataFrame({"text": [*copies()[0][:60], *[None, " "] * 20]})
    for X in np.ones((100, 2)), pl.DataFrame({"remark": phrases, "size": [1, 2] * 50}), blanks:
        assert find_groups(Dataset.of(X, [0, 1] * 50), None, None).tolist() == list(range(100))


@pytest.mark.parametrize("y", [[0] * 20 + [1] * 9 + [2], [0, 0, 1, 1, 2], [0, 1, 2], [0, 0, 0]])
def test_rare_classes_are_each_held_out_once(y):
    data, X = Dataset.of(np.zeros((len(y), 1)), y), np.array(y)[:, None] + np.linspace(0, 0.1, len(y))[:, None]
    each = np.arange(len(y))
    assert sorted(np.concatenate([fold.held_out for fold in make_folds(data, 5, 0, each)])) == each.tolist()
    parts = make_split(data, (60, 20, 20), 0, each)
    assert all(map(len, parts)) and sorted(np.concatenate(parts)) == each.tolist()
    priors = np.full(max(y) + 1, 1 / (max(y) + 1))
    for model in pb.GaussianNB(priors=priors), pb.NaiveBayes(), KNeighborsClassifier(1):
        result = pb.evaluate(model, X, y)
        assert result.rows == len(y) and math.isfinite(result.log_loss) and warned(result, "too few rows")
        assert all(y.count(suspect.label) > 1 for suspect in result.suspects)


def test_one_class_in_the_test_rows():
    X, y = counts()
    result = pb.evaluate(pb.GaussianNB(), X, y, test=(X[y == 1], y[y == 1]))
    assert (result.baseline_accuracy, result.to_dict()["auc"]) == (0, None)
    assert result.accuracy == result.per_class[1].recall
    assert warned(result, "No scored row is of the class 0")


def test_a_useless_model_is_called_so():
    X, y = counts()
    assert warned(pb.evaluate(pb.GaussianNB(), X, np.random.default_rng(0).permutation(y)), "better than the baseline")
    constant = pb.evaluate(pb.GaussianNB(), np.ones(X.shape), y)
    assert warned(constant, "always gives one answer, 0") and warned(constant, "no better than the baseline")


@pytest.mark.parametrize("leak", [lambda y, noise: y * 5 + noise, lambda y, _: np.where(y, "closed", "open")])
def test_a_column_that_gives_the_target_away_is_named(leak):
    X, y = counts()
    noise = np.random.default_rng(0).normal(size=len(y))
    frame = pl.DataFrame(X).with_columns(status=leak(y, noise), serial=np.arange(300) * 1.5)
    assert [found.column for found in pb.evaluate(pb.NaiveBayes(), frame, y).giveaways] == ["status"]
    assert not pb.evaluate(pb.NaiveBayes(kinds={"status": "ignore"}), frame, y).giveaways


def test_the_second_grade_gives_away_the_final_one(public_data):
    table = pb.read_table(public_data / "student-mat.csv")
    assert warned(pb.evaluate(pb.NaiveBayes(), table.drop("G3"), table["G3"] >= 10), "'G2' nearly gives away")
    assert not pb.evaluate(pb.NaiveBayes(), table.drop("G2", "G3"), table["G3"] >= 10).giveaways


@pytest.mark.parametrize("options", [{}, {"split": (20, 80), "seed": None}])
def test_flipped_labels_lead_the_suspects(options):
    y = np.arange(200) % 2
    X = np.random.default_rng(0).normal(size=(200, 3)) + 4 * y[:, None]
    y[[50, 121, 180]] ^= 1
    suspects = pb.evaluate(pb.GaussianNB(), X, y, **options).suspects
    assert {(s.row, s.label, s.predicted) for s in suspects[:3]} == {(50, 1, 0), (121, 0, 1), (180, 1, 0)}


@pytest.mark.parametrize("goal", [{"precision": 0.9}, {"recall": 0.95}, {"precision": 0.95, "label": "0"}])
def test_the_threshold_meets_its_goal_at_the_least_cost(goal):
    X, y = counts(2000)
    result = pb.evaluate(pb.GaussianNB(), X, y, **goal)
    threshold, label = result.threshold, int(goal.get("label", 1))
    p = cross_val_predict(pb.GaussianNB(), X, y, cv=FOLDS, method="predict_proba")[:, label]
    own, chosen = y == label, p >= threshold.probability
    assert threshold.precision == pytest.approx(precision_score(own, chosen))
    assert threshold.recall == pytest.approx(recall_score(own, chosen))
    assert result.accuracy == pytest.approx(np.mean(own == chosen))
    assert threshold.precision_interval.low < threshold.precision < threshold.precision_interval.high
    every = np.array([(own[p >= cut].mean(), (p[own] >= cut).mean()) for cut in np.unique(p)])
    if "precision" in goal:
        assert threshold.precision >= goal["precision"]
        assert threshold.recall == pytest.approx(every[every[:, 0] >= goal["precision"], 1].max())
    else:
        assert threshold.recall >= goal["recall"]
        assert threshold.precision == pytest.approx(every[every[:, 1] >= goal["recall"], 0].max())


def test_the_test_part_has_no_say_in_a_splits_threshold():
    X, y = counts(1000)
    other = np.concatenate([y[:800], 1 - y[800:]])
    one, two = (pb.evaluate(pb.GaussianNB(), X, each, split=(6, 2, 2), seed=None, recall=0.9) for each in (y, other))
    assert one.threshold.probability == two.threshold.probability
    assert one.validation.per_class[1].recall >= 0.9 > two.threshold.recall


def test_the_threshold_is_saved_in_the_model_and_scored_with_it(tmp_path):
    (X, y), (X_test, y_test) = counts(), counts(seed=1)
    threshold = pb.evaluate(pb.GaussianNB(), X, y, recall=0.97).threshold
    threshold.apply(pb.GaussianNB().fit(X, y)).save(tmp_path / "model.pbm")
    model = pb.load(tmp_path / "model.pbm")
    assert np.array_equal(model.predict(X_test), model.predict_proba(X_test)[:, 1] >= threshold.probability)
    assert pb.evaluate(model, X_test, y_test, refit=False).accuracy == pytest.approx(model.score(X_test, y_test))
    assert pb.evaluate(model, X, y).threshold.recall == threshold.recall
    for wrong in pb.GaussianNB(), LogisticRegression().fit(X, y), pb.GaussianNB().fit(X, y + 2):
        with pytest.raises(pb.InputError, match="threshold"):
            threshold.apply(wrong)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cv": 1}, "2 or more"),
        ({"cv": "five"}, "2 or more"),
        ({"cv": []}, "no fold"),
        ({"cv": [(range(200), range(100, 300))]}, "also among its training rows"),
        ({"split": (100, 0)}, "shares above 0"),
        ({"split": 0.2}, "two or three"),
        ({"split": (8, 2), "refit": False}, "Choose one"),
        ({"test": np.ones((2, 4))}, "pair"),
        ({"groups": [1, 2]}, "shape"),
        ({"precision": 99}, "such as 0.95"),
        ({"precision": 0.9, "recall": 0.9}, "not both"),
        ({"precision": 0.9, "label": "spam"}, "no class"),
        ({"label": 1}, "precision or a recall"),
        ({"sample_weight": np.zeros(300)}, "zero for every row"),
        ({"y": np.arange(300) % 3, "recall": 0.9}, "two classes"),
        ({"X": pl.LazyFrame({"a": [1]})}, "rows in memory"),
        ({"y": [0, 1]}, "inconsistent"),
        ({"X": np.ones((300, 1)), "precision": 0.9}, "The most that any gives is"),
        ({"X": [[1]], "y": [1]}, r"too few rows \(1\)"),
        ({"model": pb.GaussianNB}, "must be a classifier"),
        ({"model": KNeighborsClassifier(), "sample_weight": np.ones(300)}, "takes no weights"),
        ({"model": LinearSVC(), "recall": 0.9}, "needs probabilities"),
    ],
)
def test_mistakes_are_named(options, message):
    X, y = counts()
    with pytest.raises(pb.InputError, match=message):
        pb.evaluate(**{"model": pb.GaussianNB(), "X": X, "y": y} | options)


@pytest.mark.parametrize("row", [0, 123, 299])
def test_a_bad_cell_is_named_by_its_row_in_x_and_not_in_a_fold(row):
    X, y = counts()
    X[row, 2] = -1
    with pytest.raises(pb.InputError, match=f"row {row},"):
        pb.evaluate(pb.MultinomialNB(), X, y)


def test_a_note_on_the_data_is_given_once_and_none_on_the_folds():
    X, y = counts()
    frame = pl.DataFrame({"size": ["big", *map(str, X[1:, 0])], "town": ["lone", *"ab" * 149, "a"]})
    with pytest.warns(pb.DataNote) as notes:
        pb.evaluate(pb.NaiveBayes(method="textbook", kinds={"size": "number"}), frame, y)
    assert [str(note.message) for note in notes] == ["Cells of 'size' that are not numbers, read as gaps: 1"]


def test_users_text_stays_text_and_chinese_lines_up():
    X, y = counts()
    result = pb.evaluate(pb.GaussianNB(), X, np.array(["好瓜好瓜", "<b>\x1b[2J\n"])[y])
    text, page = str(result), result._repr_html_()
    assert "\x1b" not in text + page and r"<b>\x1b[2J\n" in text
    assert "<b>" not in page and "&lt;b&gt;" in page
    matrix = text.split("\n\n")[2].splitlines()[1:]
    assert len(matrix) == 3 and len(set(map(cell_len, matrix))) == 1


def test_scoring_in_runs_changes_no_score(monkeypatch):
    X = np.random.default_rng(0).normal(size=(300, 2))
    y = (X[:, 0] + X[:, 1] ** 2 > 1).astype(int)
    whole = pb.evaluate(pb.GaussianNB(), X, y)
    monkeypatch.setattr("plainbayes.analysis.scoring.tally._CELLS_AT_A_TIME", 14)
    in_runs = pb.evaluate(pb.GaussianNB(), X, y)
    assert (in_runs.accuracy, in_runs.log_loss, in_runs.auc) == pytest.approx(
        (whole.accuracy, whole.log_loss, whole.auc)
    )
    assert in_runs.suspects == whole.suspects
