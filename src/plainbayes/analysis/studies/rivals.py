"""scikit-learn's classifiers, each behind the preprocessing that it needs."""

from typing import Any, NamedTuple, Self

import numpy as np
import polars as pl
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.feature_selection import SelectKBest, chi2
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from plainbayes.kernels.threads import thread_count
from plainbayes.model.tables.kinds import CATEGORY, DATE, NUMBER, TEXT
from plainbayes.model.tables.table import Table
from plainbayes.text import Tokenizer, count_words, learn_words

_MOST_CATEGORIES = 200  # in one column; the rarer share a feature
_MOST_TERMS = 50_000
_MOST_DENSE_TERMS = 300
_CALIBRATION_FOLDS = 3


class Rival(NamedTuple):
    pipeline: Any
    growth: int = 1  # its time grows as this power of the number of rows


def plain_frame(table: Table, kinds: dict[str, str]) -> pl.DataFrame:
    """The columns that our models use, as numbers, category codes and strings."""
    columns: dict[str, Any] = {}
    for place, (name, kind) in enumerate(kinds.items()):
        column = table.column(name)
        if kind in (NUMBER, DATE):
            values: Any = column.numbers(kind == DATE).astype(np.float64)
        else:
            codes, found = column.named
            cells = pl.Series(found, dtype=pl.String).fill_null("")
            values = (cells if kind == TEXT else cells.rank("dense")).gather(codes)
        columns[f"x{place}"] = values  # users' names could be taken for patterns
    return pl.DataFrame(columns)


def make_rivals(kinds: list[str], fewest_of_a_class: float, n_rows: int) -> dict[str, Rival]:
    """For a `plain_frame` whose columns are of these kinds, and training folds of at least these sizes."""

    def columns(*wanted: str) -> list[int]:
        return [place for place, kind in enumerate(kinds) if kind in wanted]

    def prepared(classifier: Any, dense: bool = False) -> Any:
        filled = make_pipeline(SimpleImputer(add_indicator=True, keep_empty_features=True), StandardScaler())
        one_hot = OneHotEncoder(handle_unknown="infrequent_if_exist", max_categories=_MOST_CATEGORIES)
        fewer = SelectKBest(chi2, k=_MOST_DENSE_TERMS) if dense else "passthrough"
        words = make_pipeline(Words(), TfidfTransformer(sublinear_tf=True), fewer)
        texts = [(f"text {place}", words, place) for place in columns(TEXT)]
        steps = [("numbers", filled, columns(NUMBER, DATE)), ("categories", one_hot, columns(CATEGORY)), *texts]
        sparse_below = 0 if dense else 1 if TEXT in kinds else 0.1  # share of filled cells
        return make_pipeline(ColumnTransformer(steps, sparse_threshold=sparse_below), classifier)

    strength = 10 if TEXT in kinds else 1  # TF-IDF's features are small, so the default penalty is too strong for them
    svm = SVC(C=strength)
    if fewest_of_a_class >= _CALIBRATION_FOLDS:  # otherwise it gives no probabilities
        svm = CalibratedClassifierCV(svm, cv=_CALIBRATION_FOLDS, ensemble=False)
    boosting = HistGradientBoostingClassifier(l2_regularization=1, early_stopping=False, random_state=0)
    return {
        "neighbours": Rival(prepared(KNeighborsClassifier(min(5, n_rows))), growth=2),
        "logistic": Rival(prepared(LogisticRegression(C=strength, max_iter=1000))),
        "tree": Rival(prepared(DecisionTreeClassifier(random_state=0))),
        "forest": Rival(prepared(RandomForestClassifier(random_state=0, n_jobs=thread_count()))),
        "boosting": Rival(prepared(boosting, dense=True)),
        "svm": Rival(prepared(svm), growth=2),
    }


class Words(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Counts of the commonest words and pairs, split as our models split them, so that the rivals read Chinese too."""

    def fit(self, documents: Any, y: Any = None) -> Self:
        vocabulary, counts = learn_words(documents, Tokenizer())
        uses = np.bincount(counts.indices, minlength=len(vocabulary))
        self.vocabulary_ = vocabulary.take(np.sort(np.argsort(-uses, kind="stable")[:_MOST_TERMS]))
        return self

    def transform(self, documents: Any) -> Any:
        counts = count_words(documents, Tokenizer(), self.vocabulary_)
        shape = len(documents), max(len(self.vocabulary_), 1)
        return csr_array((counts.data, counts.indices, counts.indptr.astype(np.int32)), shape)
