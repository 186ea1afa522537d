"""The automatic model on twenty public tables, beside scikit-learn's classifiers, by five-fold cross-validation."""

import json
import time
import warnings

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from benchmarks.harness import duration, heading, public_data, ratio, row
from plainbayes import NaiveBayes

PEERS = {
    "logistic": lambda: LogisticRegression(max_iter=1000),
    "forest": lambda: RandomForestClassifier(random_state=0),
    "boosting": lambda: HistGradientBoostingClassifier(l2_regularization=1, early_stopping=False),
}
# Removed for the peers. plainbayes gets every column.
IDENTIFIERS = ["EmployeeNumber", "PassengerId", "Name", "Ticket", "Cabin", "customerID"]


def encoded(train, test):
    """The peers' input. The time that it takes is not charged to them."""
    kept = train.drop(columns=IDENTIFIERS, errors="ignore")
    encoder = make_column_transformer(
        (make_pipeline(SimpleImputer(), StandardScaler()), kept.select_dtypes("number").columns),
        (OneHotEncoder(handle_unknown="ignore", sparse_output=False), kept.select_dtypes(exclude="number").columns),
    )
    return encoder.fit_transform(train), encoder.transform(test)


def scores(model, train, y_train, test, y_test):
    """Accuracy, log loss and seconds to fit."""
    start = time.perf_counter()
    model.fit(train, y_train)
    seconds = time.perf_counter() - start
    probabilities = model.predict_proba(test)
    own = (probabilities * (model.classes_ == y_test[:, None])).sum(axis=1)
    return (model.classes_[probabilities.argmax(axis=1)] == y_test).mean(), -np.log(own.clip(1e-15)).mean(), seconds


def cross_validate(X, y):
    """(models, scores), with plainbayes first."""
    NaiveBayes().fit(X, y)  # compiles, or loads the compiled code
    folds = []
    for train, test in StratifiedKFold(5, shuffle=True, random_state=0).split(X, y):
        parts = X.iloc[train], X.iloc[test]
        matrices = encoded(*parts)
        time.sleep(0.15)  # the peers' idle threads spin for a while
        ours = scores(NaiveBayes(), parts[0], y[train], parts[1], y[test])
        folds.append([ours, *(scores(peer(), matrices[0], y[train], matrices[1], y[test]) for peer in PEERS.values())])
    return np.mean(folds, axis=0)


def show(name, results):
    cells = [f"{100 * accuracy:.1f} / {loss:.3f}" for accuracy, loss, _ in results]
    row(name, *cells, duration(results[0, 2]), ratio(results[2, 2], results[0, 2]))


def main(only):
    if not (folder := public_data()):
        print("\nSet PLAINBAYES_DATA to the folder of public data sets to score the tables.")
        return
    tables = {
        name: target
        for name, target in json.loads((folder / "index.json").read_text())["tables"].items()
        if only in name
    }
    if not tables:
        return
    heading("Tables: accuracy in percent / log loss", "data", "plainbayes", *PEERS, "our fit", "against the forest")
    results = []
    for name, target in tables.items():
        table = pd.read_csv(folder / name, na_values=["?"], skipinitialspace=True)
        with warnings.catch_warnings(action="ignore"):  # of rare classes and unseen categories
            results.append(cross_validate(table.drop(columns=target), table[target].to_numpy()))
        show(name.partition(".")[0], results[-1])
    show("**mean**", np.mean(results, axis=0))
