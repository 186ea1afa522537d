"""Every public function and command on a small table, a large one and one ten times larger.

Each is timed beside what a user would otherwise run with pandas and scikit-learn.
"""

import pickle
import sys
import tempfile
import warnings
from copy import copy, deepcopy
from functools import partial
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import polars as pl
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV, cross_validate
from sklearn.naive_bayes import BernoulliNB, GaussianNB, MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import LinearSVC

import plainbayes as pb
from benchmarks.harness import duration, heading, race, ratio, row, run_process

SIZES = 500, 30_000, 300_000
ALPHAS = [0.01, 0.1, 1, 10, 100]
VALIDATE = "from sklearn.model_selection import cross_val_score; cross_val_score(model, X, y); model.fit(X, y)"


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


def reviews(n_rows):
    """Twenty words each, of Zipf's distribution. One in ten depends on the class."""
    rng = np.random.default_rng(1)
    y = rng.integers(0, 3, n_rows)
    words = pl.Series(rng.integers(97, 123, (50_000, 6), np.uint8).view("S6").ravel()).cast(pl.String)
    places = (rng.zipf(1.3, (n_rows, 20)) + 100 * y[:, None] * (rng.random((n_rows, 20)) < 0.1)) % len(words)
    text = words.gather(places.ravel()).reshape((n_rows, 20)).arr.join(" ")
    return pl.DataFrame({"text": text, "stars": pl.Series(["one", "three", "five"]).gather(y)})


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
    (folder / "trees.pickle").write_bytes(pickle.dumps(trees))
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
        "save and load": (
            lambda: (model.save(saved), pb.load(saved)),
            "joblib, boosting",
            lambda: joblib.load(*joblib.dump(trees, folder / "trees.joblib", compress=1)),
        ),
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
        "compare, our models": (
            lambda: pb.compare(X, y, models=["auto", "textbook"]),
            "cross_validate of both peers",
            lambda: [cross_validate(peer, X, y) for peer in (trees, plain)],
        ),
        "profile": (lambda: pb.profile(frame), "describe and corr", lambda: describe(frame)),
        "write_report and its plots": (lambda: pb.write_report(folder / "r.html", scores, model, X, y), "", None),
    }


def ours(*arguments):
    return lambda: run_process([sys.executable, "-m", "plainbayes", *arguments])


def script_on(folder, body, model="peer", name="a script"):
    """A whole process that reads the file, whose last column is y, and any pickled model."""
    start = f"import pickle, pandas as pd; X = pd.read_csv({str(folder / 'data.csv')!r}); y = X.pop(X.columns[-1])\n"
    start += f"model = pickle.load(open({str(folder / f'{model}.pickle')!r}, 'rb'))\n" if model else ""
    return name, lambda: run_process([sys.executable, "-c", start + body])


def commands(folder):
    data, saved, script = folder / "data.csv", folder / "model.pbm", partial(script_on, folder)
    search = (
        "from sklearn.model_selection import GridSearchCV; from sklearn.naive_bayes import BernoulliNB\n"
        f"model.steps[-1] = 'nb', BernoulliNB(); GridSearchCV(model, {{'nb__alpha': {ALPHAS}}}).fit(X, y)"
    )
    compare = (
        "from sklearn.model_selection import cross_validate; from sklearn.naive_bayes import GaussianNB\n"
        "cross_validate(model, X, y); model.steps[-1] = 'nb', GaussianNB(); cross_validate(model, X, y)"
    )
    target = data, "--target", "repaid"
    return {
        "`train`": (ours("train", *target, "-o", saved), *script(VALIDATE, "trees", "a script, boosting")),
        "`train --model textbook`": (ours("train", *target, "--model", "textbook"), *script(VALIDATE)),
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
        "`compare`, our models": (ours("compare", *target, "--models", "auto,textbook"), *script(compare, "trees")),
        "`inspect`": (
            ours("inspect", data),
            *script("X.describe(include='all'), X.isna().sum(), X.corr(numeric_only=True)", model=None),
        ),
    }


def text_jobs(folder):
    data, saved = folder / "data.csv", folder / "model.pbm"
    X, y = (column.tolist() for _, column in pd.read_csv(data).items())
    auto, textbook = pb.NaiveBayes().fit(X, y), pb.NaiveBayes(method="textbook").fit(X, y)
    svm = make_pipeline(TfidfVectorizer(ngram_range=(1, 2)), LinearSVC()).fit(X, y)
    plain = make_pipeline(CountVectorizer(ngram_range=(1, 2)), MultinomialNB()).fit(X, y)
    auto.save(saved)
    (folder / "peer.pickle").write_bytes(pickle.dumps(plain))

    def script(body):
        return script_on(folder, f"X = X['text']\n{body}")

    return {
        "fit": (lambda: auto.fit(X, y), "TF-IDF and SVM", lambda: svm.fit(X, y)),
        "fit, textbook": (lambda: textbook.fit(X, y), "MultinomialNB", lambda: plain.fit(X, y)),
        "predict": (lambda: auto.predict(X), "TF-IDF and SVM", lambda: svm.predict(X)),
        "partial_fit": (
            lambda: copy(auto).partial_fit(X, y),
            "MultinomialNB",
            lambda: plain[-1].partial_fit(plain[0].transform(X), y),
        ),
        "save and load": (
            lambda: (auto.save(saved), pb.load(saved)),
            "joblib, MultinomialNB",
            lambda: joblib.load(*joblib.dump(plain, folder / "peer.joblib", compress=1)),
        ),
        "`train`": (ours("train", data, "--target", "stars", "-o", saved), *script(VALIDATE)),
        "`predict`": (ours("predict", saved, data), *script("print(pd.DataFrame(model.predict_proba(X)).to_csv())")),
    }


def measure(title, make_data, make_jobs, only):
    cells = {}
    for n_rows in SIZES:
        with tempfile.TemporaryDirectory() as name:
            make_data(n_rows).write_csv(Path(name, "data.csv"))
            for job, (call, peer, theirs) in make_jobs(Path(name)).items():
                if only in job:
                    times = race({"plainbayes": call} | ({peer: theirs} if peer else {}), 3.0)
                    lead = f", {ratio(times[peer], times['plainbayes'])}" if peer else ""
                    cells.setdefault(job, [peer]).append(duration(times["plainbayes"]) + lead)
    heading(title, "job", "peer", *(f"{n:,} rows" for n in SIZES))
    for job, values in cells.items():
        row(job, *values)


def shaped(columns=10, classes=3, categories=10):
    rng, n_rows = np.random.default_rng(1), max(5_000, 10 * categories)
    y = rng.permutation(n_rows) % classes
    numbers = {f"x{n}": rng.normal(y % (n + 2)).round(2) for n in range(columns)}
    return pl.DataFrame({**numbers, "shop": np.char.add("s", rng.integers(0, categories, n_rows).astype(str)), "y": y})


def shape_jobs(frame, folder):
    data, saved = folder / "data.csv", folder / "model.pbm"
    frame.write_csv(data)
    X, y = frame.drop("y"), frame["y"]
    model = pb.NaiveBayes().fit(X, y)
    return {
        "read_table": lambda: pb.read_table(data),
        "profile": lambda: pb.profile(frame),
        "fit": lambda: pb.NaiveBayes().fit(X, y),
        "predict_proba": lambda: model.predict_proba(X),
        "partial_fit and forget": lambda: copy(model).partial_fit(X, y).forget(X, y),
        "save and load": lambda: (model.save(saved), pb.load(saved)),
        "explain rows": lambda: model.explain(X, top=3),
        "explain the model": model.explain,
        "evaluate, textbook": lambda: pb.evaluate(pb.NaiveBayes(method="textbook"), X, y),
    }


def growth(only):
    """Ten times the columns, classes or categories should take at most about ten times as long."""
    cells, sizes = {}, {"columns": 300, "classes": 50, "categories": 5_000}
    for what, size in sizes.items():
        times = {}
        for many in size, 10 * size:
            with tempfile.TemporaryDirectory() as name:
                for job, call in shape_jobs(shaped(**{what: many}), Path(name)).items():
                    if only in job:
                        times.setdefault(job, []).append(race({"plainbayes": call})["plainbayes"])
        for job, (small, large) in times.items():
            cells.setdefault(job, []).append(f"{duration(large)}, {ratio(large, small)}")
    heading("The time, and how it grew from a tenth", "job", *(f"{10 * size:,} {what}" for what, size in sizes.items()))
    for job, values in cells.items():
        row(job, *values)


def main(only):
    """`only` may start with a section, as in "text/train"."""
    section, _, text = only.rpartition("/")
    warnings.simplefilter("ignore", pb.DataNote)
    if section in ("", "table"):
        measure("A table of 12 mixed columns", loans, lambda folder: functions(folder) | commands(folder), text)
    if section in ("", "text"):
        measure("Documents of 20 words", reviews, text_jobs, text)
    if section in ("", "growth"):
        growth(text)
