"""NaiveBayes: one classifier for a table of any mix of columns."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any, Self

from plainbayes.errors import note
from plainbayes.estimators.base import Classifier, flat, learned, require_same_classes
from plainbayes.model.core import Model
from plainbayes.model.guessed_kinds import guessed_kinds, require_kinds
from plainbayes.model.inputs.labels import read_classes
from plainbayes.model.inputs.parameters import priors_by_label
from plainbayes.model.recipe import Recipe
from plainbayes.model.tables.schema import TableSchema
from plainbayes.model.words.part import MAX_WORDS
from plainbayes.scale import fitting
from plainbayes.scale.stream import is_streamed, stream_of

_SMALL_FIRST_BATCH = 100


class NaiveBayes(Classifier):
    """Naive Bayes for numbers, categories, dates, text and gaps, with no preprocessing.

    X is a pandas or Polars frame, a 2-D array or a list of strings.

    Parameters
    ----------
    method : str, default="auto"
        "auto" bins the numbers, finds columns that act together, and weights all evidence on held-out rows.
        "textbook" is plain Naive Bayes: numbers are Gaussian, categories categorical and words multinomial.
        "multinomial", "complement" and "bernoulli" score numbers and words by that model instead,
        "categorical" takes numbers as categories, and "gaussian" uses the numbers alone.
    kinds : dict, optional
        From a column's name or place to "number", "category", "date", "text", "ignore" or "group". A group
        column, such as a patient's ID beside several visits, is no evidence but names rows to hold out together.
    bins : dict, optional
        From a number or date column's name or place to its bin edges, in rising order. A bin holds its lower edge.
    priors : dict, pandas series or array of shape (n_classes,), optional
        The classes' probabilities, in place of their shares of the data.
    alpha : float, default=1.0
        Added to the count of every category and word. The auto method finds its own smoothing.
    tokenizer : "segmented" or callable, optional
        "segmented" keeps the words of Chinese or Japanese text that already has spaces. A function turns a
        document into its tokens.
    max_words : int, default=10_000_000
        The most words and word pairs kept for a text column. Past it the rarest are dropped, with a note.

    Examples
    --------
    >>> from plainbayes import NaiveBayes
    >>> X = [["sunny", 30.0], ["sunny", 27.0], ["rain", 12.0], ["rain", None], ["rain", 14.0]]
    >>> NaiveBayes(method="textbook").fit(X, ["out", "out", "in", "in", "in"]).predict([["sunny", None]])
    array(['out'], dtype='<U3')
    """

    _kind = "NaiveBayes"

    def __init__(
        self,
        *,
        method: str = "auto",
        kinds: Mapping[Any, str] | None = None,
        bins: Mapping[Any, Any] | None = None,
        priors: Any = None,
        alpha: float = 1.0,
        tokenizer: str | Callable[[str], Iterable[str]] | None = None,
        max_words: int = MAX_WORDS,
    ) -> None:
        self.method = method
        self.kinds = kinds
        self.bins = bins
        self.priors = priors
        self.alpha = alpha
        self.tokenizer = tokenizer
        self.max_words = max_words

    @property
    def _recipe(self) -> Recipe:
        return Recipe(**self.get_params(deep=False))

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Choose a layout and count the rows, in place of anything learned before.

        X may also be a path, a list of paths, a Polars LazyFrame or a Dask collection, of any size. `y` and
        `sample_weight` then name its columns; with Dask they may be collections instead.
        """
        self._model = self._first_model(X, flat(y), None, sample_weight)
        return self

    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
        """Add the rows under the first call's layout. New categories and words are added.

        So are new classes, unless the first call listed the `classes`.
        """
        if self._model is None:
            declared = None if classes is None else read_classes(classes)
            self._model = model = self._first_model(X, flat(y), declared, sample_weight)
            if 0 < model.weighed_on < _SMALL_FIRST_BATCH:
                note("This small first batch fixed the bins and weights. A refit is due once there are more rows")
        else:
            require_same_classes(self._model, classes)
            if guessed := guessed_kinds(self._model, self.kinds or ()):
                rows = stream_of(X, y, sample_weight, kinds=self.kinds).sample().rows[0] if is_streamed(X, y) else X
                require_kinds(self._schema.accept(rows), guessed)
            self._model = learned(self._model, X, flat(y), sample_weight)
        return self

    def _first_model(self, X: Any, y: Any, classes: Any, sample_weight: Any) -> Model:
        if is_streamed(X, y):
            stream = stream_of(X, y, sample_weight, kinds=self.kinds)
            model = fitting.fit(self._recipe, stream, classes=classes)
            return replace(model, about=stream.source.habits.saved()) if hasattr(stream, "source") else model
        return self._recipe.fit(X, y, sample_weight, classes)

    def _saved_parameters(self) -> dict[str, Any]:
        return super()._saved_parameters() | {"priors": priors_by_label(self.priors, self.model_.classes)}

    @property
    def _schema(self) -> TableSchema:
        return self.model_.schema  # type: ignore[return-value]

    @property
    def kinds_(self) -> dict[str, str]:
        """The kind of each column that the model uses."""
        return dict(self._schema.kinds)

    @property
    def left_out_(self) -> dict[str, str]:
        """The other columns, each with the reason."""
        return dict(self._schema.left_out)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags
