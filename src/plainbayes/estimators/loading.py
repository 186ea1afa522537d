"""From a model file back to an estimator."""

import os
from collections.abc import Callable, Iterable
from typing import Any

from plainbayes.errors import InputError, quoted
from plainbayes.estimators.discrete import BernoulliNB, CategoricalNB, ComplementNB, MultinomialNB
from plainbayes.estimators.gaussian import GaussianNB
from plainbayes.estimators.naive_bayes import NaiveBayes
from plainbayes.files.model_file import read_model

_BY_KIND = {
    estimator._kind: estimator
    for estimator in (NaiveBayes, GaussianNB, MultinomialNB, ComplementNB, BernoulliNB, CategoricalNB)
}


def load(path: str | os.PathLike[str], *, tokenizer: Callable[[str], Iterable[str]] | None = None) -> Any:
    """Read a model that `save` or `plainbayes train` wrote. Nothing in the file is run.

    A file cannot hold a function, so a model that was trained with its own `tokenizer` needs it again.
    """
    saved = read_model(path, tokenizer)
    kind = saved.model.schema.owner
    try:
        estimator = _BY_KIND[kind](**saved.parameters)
    except (KeyError, TypeError):
        raise InputError(f"The model file is damaged: it describes no known {quoted(kind)}.") from None
    estimator._model = saved.model
    return estimator
