"""Rows a second with three reasons each (the target is 100,000), and `profile` beside pandas."""

import warnings
from functools import partial

import numpy as np
import polars as pl
from scipy import sparse

import plainbayes as pb
from benchmarks.harness import duration, heading, megabytes, peak_allocated, public_data, race, ratio, row
from plainbayes.model.explaining import predict_with_reasons

N_ROWS = 200_000
PUBLIC = {
    "adult_train.csv.gz": "income",
    "WA_Fn-UseC_-HR-Employee-Attrition.csv": "Attrition",
    "letter.csv": "class",
    "SMSSpamCollection": "column_0",
    "thucnews_titles.parquet": "label",
}


def mixed_table(n_rows, n_numbers, n_categories):
    rng = np.random.default_rng(0)
    y, names = rng.integers(3, size=n_rows), pl.Series([f"value {n}" for n in range(12)])
    columns = {f"number {n}": rng.normal(y * (n % 3) / 2) for n in range(n_numbers)}
    columns |= {f"category {n}": names.gather(y + rng.integers(10, size=n_rows)) for n in range(n_categories)}
    return pl.DataFrame(columns), y


def made_up(model, n_numbers, n_categories):
    X, y = mixed_table(N_ROWS, n_numbers, n_categories)
    return model.fit(X[:20_000], y[:20_000]), X


def word_counts(model):
    rng = np.random.default_rng(0)
    words = rng.zipf(1.2, N_ROWS * 20) % 100_000
    X = sparse.csr_array((np.ones(len(words)), (np.arange(len(words)) // 20, words)), (N_ROWS, 100_000))
    return model.fit(X, rng.integers(20, size=N_ROWS)), X


def public(model, name):
    table = pb.read_table(public_data() / name).drop("split", strict=False)
    X = table.drop(PUBLIC[name])
    return model.fit(X, table[PUBLIC[name]]), X.sample(N_ROWS, with_replacement=True, seed=0)


def reason_cases():
    yield "GaussianNB, 50 columns", partial(made_up, pb.GaussianNB(), 50, 0)
    for model in pb.MultinomialNB(), pb.BernoulliNB():
        yield f"{type(model).__name__}, 100,000 sparse columns, 20 classes", partial(word_counts, model)
    for method in "auto", "textbook":
        for n in 10, 50:
            yield f"{method}, {2 * n} mixed columns", partial(made_up, pb.NaiveBayes(method=method), n, n)
        for name in PUBLIC if public_data() else ():
            yield f"{method}, {name}", partial(public, pb.NaiveBayes(method=method), name)


def main(only):
    warnings.simplefilter("ignore", pb.DataNote)
    heading(f"Three reasons for each of {N_ROWS:,} rows", "case", "predict_proba", "with reasons", "rows/s", "memory")
    for name, prepare in reason_cases():
        if only in f"reasons: {name}":
            model, X = prepare()
            explain = partial(predict_with_reasons, model.model_, X, 3)
            times = race({"plainbayes alone": partial(model.predict_proba, X), "plainbayes": explain}, rounds=1)
            speed = f"{round(N_ROWS / times['plainbayes'], -3):,.0f}"
            row(name, *map(duration, times.values()), speed, megabytes(peak_allocated(explain)))

    heading("profile, beside pandas' describe, nunique, isna and corr", "table", "plainbayes", "pandas", "speed-up")
    for n_rows, n_numbers, n_categories in (1000, 14, 6), (1_000_000, 14, 6), (5000, 900, 100):
        name = f"{n_rows:,} rows, {n_numbers + n_categories:,} columns"
        if only in f"profile: {name}":
            table = mixed_table(n_rows, n_numbers, n_categories)[0]
            calls = {"plainbayes": partial(pb.profile, table), "pandas": partial(with_pandas, table.to_pandas())}
            ours, theirs = race(calls, rounds=1).values()
            row(name, duration(ours), duration(theirs), ratio(theirs, ours))


def with_pandas(frame):
    return frame.describe(include="all"), frame.nunique(), frame.isna().sum(axis=1), frame.corr(numeric_only=True)
