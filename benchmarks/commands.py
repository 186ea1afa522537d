"""The commands as whole processes, beside the pandas and scikit-learn scripts that do the same."""

import sys
import tempfile
from pathlib import Path
from statistics import median

import numpy as np
import polars as pl

from benchmarks.harness import duration, heading, megabytes, ratio, row, run_process

STUDENTS = Path(__file__).parent.parent / "examples" / "students.csv"
PLAINBAYES = [sys.executable, "-m", "plainbayes"]
ROUNDS = 3

# The textbook model as scikit-learn offers it: a Gaussian and a categorical model, with the prior counted once.
SHARED = """
import pickle, sys
import numpy as np, pandas as pd
from sklearn.naive_bayes import CategoricalNB, GaussianNB
from sklearn.preprocessing import OrdinalEncoder

def probabilities(model, X):
    numbers, categories, encoder, gaussian, categorical = model
    scores = gaussian.predict_joint_log_proba(X[numbers]) - categorical.class_log_prior_
    scores += categorical.predict_joint_log_proba(encoder.transform(X[categories]))
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)
"""
TRAIN = f"""{SHARED}
from sklearn.metrics import accuracy_score, log_loss
from sklearn.model_selection import train_test_split

X = pd.read_csv(sys.argv[1])
y = X.pop("label")
X, X_test, y, y_test = train_test_split(X, y, test_size=50_000, random_state=0)
numbers = list(X.select_dtypes("number"))
categories = [name for name in X if name not in numbers]
encoder = OrdinalEncoder()
categorical = CategoricalNB().fit(encoder.fit_transform(X[categories]), y)
model = numbers, categories, encoder, GaussianNB().fit(X[numbers], y), categorical
found = probabilities(model, X_test)
print(accuracy_score(y_test, categorical.classes_[found.argmax(axis=1)]), log_loss(y_test, found))
with open(sys.argv[2], "wb") as file:
    pickle.dump(model, file)
"""
PREDICT = f"""{SHARED}
with open(sys.argv[1], "rb") as file:
    model = pickle.load(file)
found = probabilities(model, pd.read_csv(sys.argv[2]))
answers = {{"prediction": model[-1].classes_[found.argmax(axis=1)], "probability": found.max(axis=1)}}
pd.DataFrame(answers).to_csv(sys.argv[3], index=False)
"""


def write_table(path, n_rows, n_numbers, n_categories):
    random = np.random.default_rng(0)
    y = random.integers(3, size=n_rows)
    columns = {f"x{i}": (random.normal(0.3 * y * (i % 3), 1) * 10).round(i % 4) for i in range(n_numbers)}
    for i in range(n_categories):
        names = pl.Series([f"value {value}" for value in range(4 + 3 * i)])
        columns[f"c{i}"] = names.gather((random.integers(len(names), size=n_rows) + (y == i % 3)) // 2)
    pl.DataFrame(columns | {"label": pl.Series(["low", "middle", "high"]).gather(y)}).write_csv(path)


def report(work, ours, theirs=None):
    """The first run of ours is not timed, since it may compile. Python may keep its bytecode, as it does for users."""
    run_process(ours, PYTHONDONTWRITEBYTECODE="")
    commands = [command for command in (ours, theirs) if command]
    rounds = [[run_process(command, PYTHONDONTWRITEBYTECODE="") for command in commands] for _ in range(ROUNDS)]
    (seconds, memory), *peer = (
        [median(values) for values in zip(*runs, strict=True)] for runs in zip(*rounds, strict=True)
    )
    beside = [duration(peer[0][0]), ratio(peer[0][0], seconds), megabytes(peer[0][1])] if peer else [""] * 3
    row(work, duration(seconds), *beside[:2], megabytes(memory), beside[2])


def start_up(folder):
    model = folder / "students.pbm"
    run_process([*PLAINBAYES, "train", STUDENTS, "--target", "result", "-o", model])
    report("--help", [*PLAINBAYES, "--help"])
    imports = [sys.executable, "-c", "import pandas, sklearn.naive_bayes"]
    report("predict 600 rows, against the imports alone", [*PLAINBAYES, "predict", model, STUDENTS], imports)


def million_rows(folder, n_numbers, n_categories):
    data, model, pickled = folder / "data.csv", folder / "model.pbm", folder / "model.pickle"
    ours, theirs = folder / "ours.csv", folder / "theirs.csv"
    write_table(data, 1_000_000, n_numbers, n_categories)
    shape = f"1M rows, {n_numbers} numbers and {n_categories} categories ({megabytes(data.stat().st_size)})"
    train = [*PLAINBAYES, "train", data, "--target", "label", "--model", "textbook", "-o", model]
    report(f"train --model textbook, {shape}", train, [sys.executable, "-c", TRAIN, data, pickled])
    predict = [*PLAINBAYES, "predict", model, data, "-o", ours]
    report(f"predict, {shape}", predict, [sys.executable, "-c", PREDICT, pickled, data, theirs])
    # The script learns from 5% fewer rows, so the two agree closely but not exactly.
    assert (pl.read_csv(ours)["probability"] - pl.read_csv(theirs)["probability"]).abs().mean() < 0.01


def main(only):
    heading("Commands, as whole processes", "work", "plainbayes", "script", "faster", "our memory", "its memory")
    cases = {
        "start-up": start_up,
        "mixed": lambda folder: million_rows(folder, 10, 10),
        "narrow": lambda folder: million_rows(folder, 6, 2),
    }
    for name, case in cases.items():
        if not only or only in name:
            with tempfile.TemporaryDirectory() as folder:
                case(Path(folder))
