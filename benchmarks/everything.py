"""Every public function and command on a small table, a large one and one ten times larger.

Each is timed beside what a user would otherwise run with pandas and scikit-learn.
"""

import pickle
import sys
import tempfile
import warnings
from copy import copy, deepcopy
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV, cross_validate
from sklearn.naive_bayes import BernoulliNB, GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import plainbayes as pb
from benchmarks.harness import duration, heading, race, ratio, row, run_process

SIZES = 500, 30_000, 300_000
ALPHAS = [0.01, 0.1, 1, 10, 100]


def loans(n_rows):
    rng = np.random.default_rng(1)
    risk = rng.normal(size=n_rows)
    columns = {f"amount {n}": np.exp(rng.normal(risk * (n % 3) / 3 + n)).round(2) for n in range(5)}
    columns |= {f"visits {n}": rng.poisson(np.exp(risk / 3)) for n in range(3)}
    for size in 2, 5, 12, 40:
        columns[f"group of {size}"] = np.char.add(
            "g", ((risk + rng.normal(size=n_rows)) * size // 4 % size).astype(str)
        )
    columns["amount 0"][rng.random(n_rows) < 0.05] = np.nan
    return pl.DataFrame({**columns, "repaid": np.where(risk + rng.normal(size=n_rows) < 1, "yes", "no")}).fill_nan(None)


def encoded(model):
    numbers = SimpleImputer(), make_column_selector(dtype_include="number")
    others = OneHotEncoder(handle_unknown="ignore", sparse_output=False), make_column_selector(dtype_exclude="number")
    return make_pipeline(make_column_transformer(numbers, others), model)


def describe(frame):
    return frame.describe(include="all"), frame.isna().sum(), frame.corr(numeric_only=True)


def grid_search(X, y):
    return GridSearchCV(encoded(BernoulliNB()), {"bernoullinb__alpha": ALPHAS}, refit=False).fit(X, y)


def functions(folder):
    """For each job: ours, the peer's name, and the peer."""
    data, saved, pickled = folder / "data.csv", folder / "model.pbm", folder / "peer.pickle"
    frame = pd.read_csv(data)
    X, y = frame.drop(columns="repaid"), frame["repaid"]
    auto, textbook = pb.NaiveBayes(), pb.NaiveBayes(method="textbook")
    plain, trees = encoded(GaussianNB()).fit(X, y), encoded(HistGradientBoostingClassifier()).fit(X, y)
    model, half = pb.NaiveBayes().fit(X, y), len(X) // 2
    scores = pb.evaluate(textbook, X, y)
    model.save(saved)
    pickled.write_bytes(pickle.dumps(plain))
    gaussian, refit = "GaussianNB", lambda: deepcopy(plain).fit(X[half:], y[half:])
    return {
        "read_table": (lambda: pb.read_table(data), "read_csv", lambda: pd.read_csv(data)),
        "fit": (lambda: auto.fit(X, y), "boosting", lambda: trees.fit(X, y)),
        "fit, textbook": (lambda: textbook.fit(X, y), gaussian, lambda: plain.fit(X, y)),
        "predict_proba": (lambda: model.predict_proba(X), "boosting", lambda: trees.predict_proba(X)),
        "predict_proba, textbook": (lambda: textbook.predict_proba(X), gaussian, lambda: plain.predict_proba(X)),
        "partial_fit": (
            lambda: copy(model).partial_fit(X, y),
            gaussian,
            lambda: plain[-1].partial_fit(plain[0].transform(X), y),
        ),
        "forget half": (lambda: copy(model).forget(X[:half], y[:half]), "GaussianNB on the rest", refit),
        "empty_copy and merge": (lambda: model.empty_copy().merge(model), "", None),
        "save and load": (lambda: (model.save(saved), pb.load(saved)), "", None),
        "explain rows": (lambda: model.explain(X, top=3), "", None),
        "explain the model": (model.explain, "", None),
        "evaluate, textbook": (
            lambda: pb.evaluate(textbook, X, y),
            "cross_validate",
            lambda: cross_validate(plain, X, y, scoring=["accuracy", "neg_log_loss", "roc_auc", "f1_macro"]),
        ),
        "sweep_alpha": (
            lambda: pb.sweep_alpha(pb.NaiveBayes(method="bernoulli"), X, y, alphas=ALPHAS),
            "GridSearchCV",
            lambda: grid_search(X, y),
        ),
        "compare, our models": (lambda: pb.compare(X, y, models=["auto", "textbook"]), "", None),
        "profile": (lambda: pb.profile(frame), "describe and corr", lambda: describe(frame)),
        "write_report and its plots": (lambda: pb.write_report(folder / "r.html", scores, model, X, y), "", None),
    }


def commands(folder):
    data, saved, pickled = folder / "data.csv", folder / "model.pbm", folder / "peer.pickle"

    def ours(*arguments):
        return lambda: run_process([sys.executable, "-m", "plainbayes", *arguments])

    def script(body, uses_model=True):
        start = f"import pickle, pandas as pd; X = pd.read_csv({str(data)!r}); y = X.pop('repaid')\n"
        start += f"model = pickle.load(open({str(pickled)!r}, 'rb'))\n" * uses_model
        return "a script", lambda: run_process([sys.executable, "-c", start + body])

    validate = "from sklearn.model_selection import cross_val_score as f; f(model, X, y, scoring='neg_log_loss')"
    search = (
        "from sklearn.model_selection import GridSearchCV; from sklearn.naive_bayes import BernoulliNB\n"
        f"model.steps[-1] = 'nb', BernoulliNB(); GridSearchCV(model, {{'nb__alpha': {ALPHAS}}}).fit(X, y)"
    )
    target = data, "--target", "repaid"
    return {
        "`train`": (ours("train", *target, "-o", saved), "", None),
        "`train --model textbook`": (ours("train", *target, "--model", "textbook"), *script(validate)),
        "`predict`": (ours("predict", saved, data), *script("print(pd.DataFrame(model.predict_proba(X)).to_csv())")),
        "`evaluate`": (
            ours("evaluate", saved, data),
            *script("from sklearn.metrics import classification_report as f; f(y, model.predict(X))"),
        ),
        "`update`": (
            ours("update", saved, "--add", data),
            *script("pickle.dumps(model[-1].partial_fit(model[0].transform(X), y))"),
        ),
        "`explain --row`": (ours("explain", saved, data, "--row", "7"), "", None),
        "`sweep`": (ours("sweep", *target, "--model", "bernoulli"), *script(search)),
        "`compare`, our models": (ours("compare", *target, "--models", "auto,textbook"), "", None),
        "`inspect`": (
            ours("inspect", data),
            *script("X.describe(include='all'), X.isna().sum(), X.corr(numeric_only=True)", uses_model=False),
        ),
    }


def main(only):
    warnings.simplefilter("ignore", pb.DataNote)
    cells = {}
    for n_rows in SIZES:
        with tempfile.TemporaryDirectory() as name:
            loans(n_rows).write_csv(Path(name, "data.csv"))
            for job, (ours, peer, theirs) in (functions(Path(name)) | commands(Path(name))).items():
                if only in job:
                    times = race({"plainbayes": ours} | ({peer: theirs} if peer else {}), 0.3, rounds=1)
                    cell = duration(times["plainbayes"]) + (
                        f", {ratio(times[peer], times['plainbayes'])}" if peer else ""
                    )
                    cells.setdefault(job, [peer]).append(cell)
    heading("Every function and command, 12 mixed columns", "job", "peer", *(f"{n:,} rows" for n in SIZES))
    for job, values in cells.items():
        row(job, *values)
