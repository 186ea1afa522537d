"""CountVectorizer beside scikit-learn's and Polars on public corpora, and alone on extreme inputs."""

from functools import cache, partial

import pandas as pd
import polars as pl
from sklearn import naive_bayes
from sklearn.feature_extraction import text
from sklearn.pipeline import make_pipeline

import plainbayes
from benchmarks.harness import duration, heading, megabytes, peak_allocated, public_data, race, ratio, row

VECTORIZERS = {"plainbayes": plainbayes.CountVectorizer, "scikit-learn": text.CountVectorizer}
CLASSIFIERS = {"plainbayes": plainbayes.MultinomialNB, "scikit-learn": naive_bayes.MultinomialNB}
CORPORA = {
    "newsgroups": "20newsgroups",
    "short questions": "trec_questions",
    "short reviews": "mr_polarity",
    "Chinese headlines": "thucnews_titles",
    "Chinese reviews": "waimai_10k",
}


@cache
def corpus(name):
    return pl.read_parquet(public_data() / f"{CORPORA[name]}.parquet")


def count_with_polars(column):
    """Each (document, word) count. It builds no vocabulary or matrix, which favours it."""
    words = column.to_frame().lazy().with_row_index()
    words = words.select("index", pl.col("text").str.to_lowercase().str.extract_all(r"\w\w+"))
    return words.explode("text").group_by("index", "text").len().collect()


def fit_transform(name, collect=pl.Series.to_list, **parameters):
    column = corpus(name)["text"]
    documents = collect(column)
    calls = {who: partial(make(**parameters).fit_transform, documents) for who, make in VECTORIZERS.items()}
    return calls if parameters else calls | {"Polars": partial(count_with_polars, column)}


def transform(name, n_documents=None, **parameters):
    documents = corpus(name)["text"].to_list()
    fitted = {who: make(**parameters).fit(documents) for who, make in VECTORIZERS.items()}
    return {who: partial(vectorizer.transform, documents[:n_documents]) for who, vectorizer in fitted.items()}


def classify(name):
    documents, labels = corpus(name)["text"].to_list(), corpus(name)["label"].to_list()
    cut = len(documents) * 3 // 4

    def run(who):
        pipeline = make_pipeline(VECTORIZERS[who](), CLASSIFIERS[who]())
        return pipeline.fit(documents[:cut], labels[:cut]).predict(documents[cut:])

    return {who: partial(run, who) for who in VECTORIZERS}


# Each case's target speed-up over scikit-learn, if it has one, and what makes its contenders.
SPEED = {
    "newsgroups: fit_transform": (10, partial(fit_transform, "newsgroups")),
    "newsgroups: transform": (15, partial(transform, "newsgroups")),
    "newsgroups: vectorise, fit and predict": (10, partial(classify, "newsgroups")),
    "newsgroups, bigrams: fit_transform": (8, partial(fit_transform, "newsgroups", ngram_range=(1, 2))),
    "newsgroups, bigrams: transform": (8, partial(transform, "newsgroups", ngram_range=(1, 2))),
    "newsgroups, stop words and min_df": (None, partial(fit_transform, "newsgroups", stop_words="english", min_df=2)),
    "newsgroups, a pandas column": (10, partial(fit_transform, "newsgroups", pd.Series)),
    "newsgroups, a Polars column": (10, partial(fit_transform, "newsgroups", pl.Series)),
    **{
        f"{name}: {job.__name__}": (6, partial(job, name))
        for name in list(CORPORA)[1:]
        for job in (fit_transform, transform)
    },
    "one short question: transform": (None, partial(transform, "short questions", 1)),
    "short reviews, words of any length": (None, partial(fit_transform, "short reviews", token_pattern=r"\b\w+\b")),
    **{
        f"{name}, {analyzer} n-grams": (None, partial(fit_transform, name, analyzer=analyzer, ngram_range=(1, 3)))
        for name, analyzer in [("Chinese headlines", "char"), ("short reviews", "char_wb")]
    },
    "short reviews, a tokenizer in Python": (
        None,
        partial(fit_transform, "short reviews", tokenizer=str.split, token_pattern=None),
    ),
}
MEMORY = {
    "memory, newsgroups: fit_transform": partial(fit_transform, "newsgroups"),
    "memory, newsgroups: transform": partial(transform, "newsgroups"),
    "memory, Chinese headlines: fit_transform": partial(fit_transform, "Chinese headlines"),
}


def numbered_words(start, stop):
    return " ".join(f"w{number:08}" for number in range(start, stop)) + " "


# The documents at `tenths` of the full size.
EXTREMES = {
    "extreme: one 100 MB document": lambda tenths: [numbered_words(0, 100_000) * 10 * tenths],
    "extreme: one 100 MB word": lambda tenths: ["a" * 10_000_000 * tenths],
    "extreme: a million empty documents": lambda tenths: [""] * 100_000 * tenths + ["word"],
    "extreme: ten million distinct words": lambda tenths: [
        numbered_words(start, start + 100) for start in range(0, 1_000_000 * tenths, 100)
    ],
}


def speed(names):
    heading("CountVectorizer", "case", "plainbayes", "scikit-learn", "Polars", "speed-up", "target")
    for name in names:
        target, contenders = SPEED[name]
        times = race(contenders())
        shown = [duration(times[who]) if who in times else "" for who in (*VECTORIZERS, "Polars")]
        row(name, *shown, ratio(times["scikit-learn"], times["plainbayes"]), f"{target}x" if target else "")


def memory(names):
    heading("CountVectorizer's peak memory, the result included", "case", *VECTORIZERS)
    for name in names:
        calls = MEMORY[name]()
        calls["plainbayes"]()  # loads the kernels
        row(name, *(megabytes(peak_allocated(calls[who])) for who in VECTORIZERS))


def extremes(names):
    """Linear growth shows as about ten times the time and memory of a tenth of the input."""
    heading("fit_transform at the extremes", "case", "time", "at a tenth", "memory reserved", "at a tenth")
    for name in names:
        calls = [partial(plainbayes.CountVectorizer().fit_transform, EXTREMES[name](tenths)) for tenths in (10, 1)]
        times = [race({"plainbayes": call}, rounds=1)["plainbayes"] for call in calls]
        row(name, *map(duration, times), *(megabytes(peak_allocated(call)) for call in calls))


def main(only):
    for cases, measure in (SPEED, speed), (MEMORY, memory), (EXTREMES, extremes):
        names = [name for name in cases if only in name]
        if names and (public_data() or cases is EXTREMES):
            measure(names)
        elif names:
            print(f"\nSkipped {len(names)} text cases: set PLAINBAYES_DATA to the folder of public data sets.")
