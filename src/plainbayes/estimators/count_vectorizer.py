"""The drop-in for scikit-learn's `CountVectorizer`."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from copy import copy
from functools import lru_cache
from numbers import Integral, Number
from typing import Any

import numpy as np
from scipy import sparse
from sklearn import get_config
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer as Original

from plainbayes.errors import InputError
from plainbayes.libraries import is_missing
from plainbayes.records import Array
from plainbayes.text import Counts, Tokenizer, Vocabulary, count_words, learn_words
from plainbayes.text.characters import CharacterGrams
from plainbayes.text.documents import iterate, not_text
from plainbayes.text.lookup import TermColumns, count_terms, learn_terms

# The token patterns that mean a run of word characters, and the engine's rule for each.
_RULES = {
    flag + edge + run + edge: rule
    for run, rule in {
        r"\w\w+": "sklearn",
        r"\w{2,}": "sklearn",
        r"\w+": "sklearn_short",
        r"\w{1,}": "sklearn_short",
    }.items()
    for flag in ("", "(?u)")
    for edge in ("", r"\b")
}
# A subclass that replaces one of these, as stemming recipes do, has tokens of its own.
_HOOKS = (
    "build_analyzer",
    "build_preprocessor",
    "build_tokenizer",
    "decode",
    "_word_ngrams",
    "_char_ngrams",
    "_char_wb_ngrams",
)
_FEW_DOCUMENTS = 64
_WHOLE = int, np.integer


class CountVectorizer(Original):
    """Count the words of documents, with the parameters and results of scikit-learn's class of this name.

    Runs of word characters, as under the default `token_pattern`, and character n-grams are found and counted by
    compiled code, on all cores. Any other pattern, `tokenizer` or `analyzer` runs through scikit-learn's
    `build_analyzer`. Where `max_features` cuts between equally frequent terms, those first in alphabetical order stay.

    Examples
    --------
    >>> vectorizer = CountVectorizer()
    >>> vectorizer.fit_transform(["Spam, spam and eggs", "and ham"]).toarray()
    array([[1, 1, 0, 2],
           [1, 0, 1, 0]])
    >>> vectorizer.vocabulary_
    {'and': 0, 'eggs': 1, 'ham': 2, 'spam': 3}
    """

    _terms: Vocabulary | TermColumns  # stays in arrays until someone reads `vocabulary_`

    @property
    def vocabulary_(self) -> TermColumns:
        """A dict from each term to its column."""
        if not hasattr(self, "_terms"):
            raise AttributeError(f"{type(self).__name__!r} object has no attribute 'vocabulary_'")
        if isinstance(self._terms, Vocabulary):
            self._terms = TermColumns.of(self._terms)
        return self._terms

    @vocabulary_.setter
    def vocabulary_(self, columns: Mapping[Any, int]) -> None:
        self._terms = TermColumns(columns)

    @vocabulary_.deleter
    def vocabulary_(self) -> None:
        del self._terms

    def fit_transform(self, raw_documents: Any, y: Any = None) -> Any:
        """Learn the vocabulary and return the counts, a CSR matrix of shape (n_documents, n_terms)."""
        documents, terms = iterate(raw_documents), self._check_parameters()
        matrix, terms = self._learn(documents) if terms is None else (self._count(documents, terms), terms)
        self._terms, self.fixed_vocabulary_ = terms, self.vocabulary is not None
        return matrix

    def transform(self, raw_documents: Any) -> Any:
        """The counts of the known terms, a CSR matrix of shape (n_documents, n_terms)."""
        return self._count(iterate(raw_documents), self._fitted_terms())

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """The term of each column, as an array of objects."""
        terms = self._fitted_terms()
        names = terms.words() if isinstance(terms, Vocabulary) else terms.terms
        return np.asarray(names, dtype=object)

    def _check_parameters(self) -> Vocabulary | TermColumns | None:
        """Raise and warn as scikit-learn does, by fitting a copy to nothing. Returns any fixed terms."""
        trial = copy(self)
        if self.vocabulary is None:
            trial.vocabulary = ["any"]
        Original.fit_transform(trial, [])
        return None if self.vocabulary is None else trial._terms

    def _fitted_terms(self) -> Vocabulary | TermColumns:
        if not hasattr(self, "_terms"):
            if self.vocabulary is None:
                raise NotFittedError("Vocabulary not fitted or provided")
            self.fit([])
        if not len(self._terms):
            raise InputError("Vocabulary is empty")
        return self._terms

    def _count(self, documents: Iterable[Any], terms: Vocabulary | TermColumns) -> Any:
        tokenizer = self._compiled_tokenizer()
        vocabulary = terms.vocabulary if tokenizer and isinstance(terms, TermColumns) else terms
        if tokenizer and isinstance(vocabulary, Vocabulary):
            counts = count_words(self._strings(documents), tokenizer, vocabulary, dtype=self.dtype, decode=self.decode)
        else:
            columns = terms if isinstance(terms, TermColumns) else self.vocabulary_
            counts = count_terms(_apply(self.build_analyzer(), documents), columns, self.dtype)
        return self._matrix(counts, len(terms))

    def _learn(self, documents: Iterable[Any]) -> tuple[Any, Vocabulary | TermColumns]:
        terms: Vocabulary | list[Any]
        if tokenizer := self._compiled_tokenizer():
            terms, counts = learn_words(self._strings(documents), tokenizer, dtype=self.dtype, decode=self.decode)
        else:
            terms, counts = learn_terms(_apply(self.build_analyzer(), documents), self.dtype)
        if not len(terms):
            raise InputError("empty vocabulary; perhaps the documents only contain stop words")
        matrix = self._matrix(counts, len(terms))
        kept = self._kept_columns(matrix)
        if len(kept) < len(terms):
            matrix = matrix[:, kept]
            terms = terms.take(kept) if isinstance(terms, Vocabulary) else [terms[column] for column in kept]
        if isinstance(terms, Vocabulary):
            return matrix, terms
        return matrix, TermColumns(zip(terms, range(len(terms)), strict=True))

    def _kept_columns(self, matrix: Any) -> Array:
        """The columns that `min_df`, `max_df` and `max_features` leave, in order."""
        n_documents, n_terms = matrix.shape
        fewest, most = (df * (1 if isinstance(df, Integral) else n_documents) for df in (self.min_df, self.max_df))
        if most < fewest:
            raise InputError("max_df corresponds to < documents than min_df")
        kept = np.arange(n_terms)
        if fewest > 1 or most < n_documents:
            documents_with = np.bincount(matrix.indices, minlength=n_terms)
            kept = np.flatnonzero((documents_with >= fewest) & (documents_with <= most))
        if not len(kept):
            raise InputError("After pruning, no terms remain. Try a lower min_df or a higher max_df.")
        if self.max_features is not None and len(kept) > self.max_features:
            frequencies = (np.ones(n_documents) @ matrix)[kept]
            kept = np.sort(kept[np.argsort(-frequencies, kind="stable")[: self.max_features]])
        return kept

    def _matrix(self, counts: Counts, n_terms: int) -> Any:
        data, indices, indptr, _ = counts
        if self.binary:
            data.fill(1)
        if len(data) < 2**31:
            indptr = indptr.astype(np.int32)
        layout = sparse.csr_array if get_config().get("sparse_interface") == "sparray" else sparse.csr_matrix
        shape = len(indptr) - 1, n_terms
        if shape[0] > _FEW_DOCUMENTS or indptr.itemsize != 4:
            return layout((data, indices, indptr), shape=shape)
        matrix = layout.__new__(layout)  # the constructor's checks take longer than counting a few sentences
        vars(matrix).update(_empty_state(layout, shape))
        matrix.data, matrix.indices, matrix.indptr = data, indices, indptr
        return matrix

    def _compiled_tokenizer(self) -> Tokenizer | CharacterGrams | None:
        """The engine's form of these parameters, if it has one."""
        if _replaces_hooks(type(self)) or not vars(self).keys().isdisjoint(_HOOKS) or callable(self.analyzer):
            return None
        fewest, most = self.ngram_range
        if not (isinstance(most + fewest, _WHOLE) and 1 <= fewest <= most < 2**31):
            return None
        ngrams, lowercase = (int(fewest), int(most)), self.lowercase and not self._preprocesses()
        if self.analyzer in ("char", "char_wb"):
            return CharacterGrams(ngrams, self.analyzer == "char_wb", lowercase)
        if self.analyzer != "word" or self.tokenizer is not None or self.token_pattern not in _RULES:
            return None
        rule, stop_words = _RULES[self.token_pattern] + "_cased" * (not lowercase), self.get_stop_words()
        return Tokenizer(rule, ngrams, _stop_vocabulary(frozenset(stop_words)) if stop_words else None)

    def _preprocesses(self) -> bool:
        return self.preprocessor is not None or bool(self.strip_accents)

    def _strings(self, documents: Iterable[Any]) -> Iterable[Any]:
        """The documents after the steps that come before the engine: reading files and preprocessing."""
        if self._preprocesses():
            preprocess = self.build_preprocessor()
            return _apply(lambda document: preprocess(self.decode(document)), documents)
        return documents if self.input == "content" else _apply(self.decode, documents)


def _replaces_hooks(kind: type) -> bool:
    if kind is CountVectorizer:
        return False
    return any(getattr(kind, hook, None) is not getattr(Original, hook, None) for hook in _HOOKS)


@lru_cache(maxsize=256)
def _empty_state(layout: Any, shape: tuple[int, int]) -> dict[str, Any]:
    return dict(vars(layout(shape)))


@lru_cache(maxsize=8)
def _stop_vocabulary(stop_words: frozenset[Any]) -> Vocabulary:
    return Vocabulary.of(word for word in stop_words if isinstance(word, str))


def _apply(step: Callable[[Any], Any], documents: Iterable[Any]) -> Iterator[Any]:
    """`step` on each document. A user's own may accept a gap or a number; where it fails, name the row."""
    for row, document in enumerate(documents):
        try:
            result = step(document)
        except Exception as error:
            if is_missing(document) or isinstance(document, Number | np.ndarray):
                raise not_text(document, row) from error
            raise
        yield result
