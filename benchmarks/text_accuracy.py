"""The automatic model on public corpora, beside scikit-learn's MultinomialNB and a linear SVM."""

import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.metrics import log_loss
from sklearn.model_selection import train_test_split
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import plainbayes as pb
from benchmarks.harness import duration, heading, megabytes, public_data, ratio, row, run_process

CORPORA = "20newsgroups", "reuters_r8", "trec_questions", "mr_polarity", "thucnews_titles", "waimai_10k"
WORDS_AND_CJK = r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+"


def split(name):
    """(training texts, labels), (test texts, labels): the corpus's own split, or else a quarter for testing."""
    frame = pl.read_parquet(public_data() / f"{name}.parquet")
    if "split" in frame.columns:
        parts = frame.filter(pl.col("split") != "test"), frame.filter(split="test")
    else:
        rows = train_test_split(np.arange(len(frame)), test_size=0.25, random_state=0, stratify=frame["label"])
        parts = (frame[part] for part in rows)
    return [(part["text"].to_list(), part["label"].to_numpy()) for part in parts]


def seconds_to_fit(model, texts, labels):
    start = time.perf_counter()
    model.fit(texts, labels)
    return time.perf_counter() - start


def calibration_error(probabilities, is_right):
    """The gap between confidence and accuracy, averaged over ten equal groups of rows by confidence."""
    confidence = probabilities.max(axis=1)
    return np.mean([abs((confidence - is_right)[rows].mean()) for rows in np.array_split(confidence.argsort(), 10)])


def measure(name):
    train, (texts, labels) = split(name)
    plain = make_pipeline(CountVectorizer(), MultinomialNB()).fit(*train)
    svm = make_pipeline(
        TfidfVectorizer(token_pattern=WORDS_AND_CJK, ngram_range=(1, 2), sublinear_tf=True), LinearSVC()
    )
    ours = pb.NaiveBayes().fit(*train)  # compiles
    times = seconds_to_fit(svm, *train), np.median([seconds_to_fit(ours, *train) for _ in range(3)])
    probabilities = ours.predict_proba(texts)
    accuracies = [100 * model.score(texts, labels) for model in (plain, svm, ours)]
    loss = log_loss(labels, probabilities, labels=ours.classes_)
    return *accuracies, loss, calibration_error(probabilities, ours.predict(texts) == labels), *times


def show(name, plain, svm, ours, loss, error, svm_time, our_time):
    accuracies = (f"{accuracy:.1f}" for accuracy in (plain, svm, ours))
    times = duration(svm_time), duration(our_time), ratio(svm_time, our_time)
    row(name, *accuracies, f"{loss:.3f}", f"{error:.3f}", *times)


def saved_model():
    heading("The saved 20 Newsgroups model", "file", "load and first prediction", "the same in a new process")
    train, (texts, _) = split("20newsgroups")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "news.pbm"
        pb.NaiveBayes().fit(*train).save(path)
        pb.load(path).predict(texts[:1])
        start = time.perf_counter()
        pb.load(path).predict(texts[:1])
        seconds = time.perf_counter() - start
        pl.DataFrame({"text": texts[:1]}).write_parquet(data := Path(folder) / "one.parquet")
        whole, _ = run_process([sys.executable, "-m", "plainbayes", "predict", path, data])
        row(megabytes(path.stat().st_size), duration(seconds), duration(whole))


def main(only):
    if not public_data():
        return print("Set PLAINBAYES_DATA to the folder of public data sets.")
    warnings.simplefilter("ignore", pb.DataNote)
    names = [name for name in CORPORA if only in name]
    columns = "MultinomialNB", "SVM", "plainbayes", "log loss", "calibration error", "SVM fit", "plainbayes fit"
    if names:
        heading("Accuracy on text, in percent", "corpus", *columns, "speed")
        results = []
        for name in names:
            results.append(measure(name))
            show(name, *results[-1])
        show("mean", *np.mean(results, axis=0))
    if only in "saved model":
        saved_model()
