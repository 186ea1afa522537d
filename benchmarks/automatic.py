"""The automatic model's speed on long, wide and many-class tables, beside gradient boosting."""

import numpy as np
import polars as pl
from sklearn.ensemble import HistGradientBoostingClassifier

from benchmarks.harness import duration, heading, megabytes, peak_allocated, race, ratio, row
from plainbayes import NaiveBayes


def mixed_table(n_rows):
    """Twenty numbers and ten string columns, with straight, curved and joint effects on two classes."""
    random = np.random.default_rng(0)
    numbers, codes = random.normal(size=(20, n_rows)), random.integers(8, size=(10, n_rows))
    log_odds = numbers[0] + numbers[1] * numbers[2] + np.sin(2 * numbers[3]) + 0.2 * numbers[4:12].sum(axis=0)
    log_odds += (codes[0] == codes[1]) + 0.3 * codes[2] - 1
    columns = {f"x{place}": own for place, own in enumerate(numbers)}
    columns |= {f"c{place}": pl.Series(list("abcdefgh")).gather(own) for place, own in enumerate(codes)}
    return pl.DataFrame(columns), (log_odds + random.logistic(size=n_rows) > 0).astype(int)


def blobs(n_rows, n_columns, n_classes):
    random = np.random.default_rng(0)
    y = random.integers(n_classes, size=n_rows)
    return random.normal(size=(n_rows, n_columns)) + random.normal(size=(n_classes, n_columns))[
        y
    ] * 3 / n_columns**0.5, y


def against_boosting():
    heading("A million rows by 30 mixed columns", "job", "plainbayes", "boosting", "ratio")
    X, y = mixed_table(1_000_000)
    ready = X.with_columns(pl.col(pl.String).cast(pl.Enum(list("abcdefgh"))))
    ours, theirs = NaiveBayes(), HistGradientBoostingClassifier(l2_regularization=1, early_stopping=False)
    one, one_ready, one_pandas = X[:1], ready[:1], X[:1].to_pandas()
    for job, mine, rival in [
        ("fit", lambda: ours.fit(X, y), lambda: theirs.fit(ready, y)),
        ("predict_proba", lambda: ours.predict_proba(X), lambda: theirs.predict_proba(ready)),
        ("one Polars row", lambda: ours.predict_proba(one), lambda: theirs.predict_proba(one_ready)),
        ("one pandas row", lambda: ours.predict_proba(one_pandas), lambda: theirs.predict_proba(one_ready)),
    ]:
        times = race({"plainbayes": mine, "boosting": rival})
        row(job, *map(duration, times.values()), ratio(times["boosting"], times["plainbayes"]))


def growth(name, X, y):
    model = NaiveBayes()
    fit = race({"plainbayes": lambda: model.fit(X, y)}, rounds=1)["plainbayes"]
    predict = race({"plainbayes": lambda: model.predict(X)}, rounds=1)["plainbayes"]
    row(name, duration(fit), megabytes(peak_allocated(lambda: model.fit(X, y))), f"{len(y) / predict:,.0f}")


SHAPES = {
    "250,000 mixed rows": lambda: mixed_table(250_000),
    "1,000,000 mixed rows": lambda: mixed_table(1_000_000),
    "4,000,000 mixed rows": lambda: mixed_table(4_000_000),
    "20,000 rows of 100 columns": lambda: blobs(20_000, 100, 2),
    "20,000 rows of 1,000 columns": lambda: blobs(20_000, 1000, 2),
    "20,000 rows of 30 columns in 500 classes": lambda: blobs(20_000, 30, 500),
}


def main(only):
    if only in "automatic model against boosting":
        against_boosting()
    if names := [name for name in SHAPES if only in name]:
        heading("The automatic model as the data grows", "data", "fit", "memory to fit", "rows predicted a second")
        for name in names:
            growth(name, *SHAPES[name]())
