"""One model's predictions under many smoothing strengths."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from plainbayes.arrays import aligned_zeros
from plainbayes.families.bernoulli import Bernoulli
from plainbayes.families.complement import Complement
from plainbayes.families.linear import LinearTerms
from plainbayes.families.matrices import SparseRows
from plainbayes.families.multinomial import Multinomial
from plainbayes.families.smoothing import Smoothed
from plainbayes.kernels.sweep import STRENGTHS, best_under_each
from plainbayes.kernels.threads import run_tasks, split_rows
from plainbayes.model.core import Model
from plainbayes.model.inputs.distinct import distinct
from plainbayes.model.parts import FamilyPart, Part
from plainbayes.model.words.plain import Words
from plainbayes.records import Array, Floats


def is_smoothed(part: Part) -> bool:
    return isinstance(part, Words) or (isinstance(part, FamilyPart) and isinstance(part.family, Smoothed))


def predictions(model: Model, X: Any, alphas: Floats) -> Iterator[Array]:
    """The places of the predicted classes, as (rows, alphas), for one or more of the alphas at a time.

    The model, or the one it was subtracted from, has counted X, so its cells are sound.
    """
    inputs, n_rows = model.read(X)
    family, matrix = getattr(model.parts[0], "family", None), inputs[0]
    if len(inputs) == 1 and isinstance(matrix, SparseRows) and (shared := _SharedTerms.of(family)):
        for first in range(0, len(alphas), STRENGTHS):
            yield shared.predict(model, matrix, alphas[first : first + STRENGTHS])
        return
    for alpha in alphas.tolist():
        smoothed = replace(model, parts=tuple(_smoothed(part, alpha) for part in model.parts))
        yield smoothed.scorer.best(inputs, n_rows, np.arange(len(model.classes)))[:, None]


def _smoothed(part: Any, alpha: float) -> Any:
    if isinstance(part, Words):
        return replace(part, settings=replace(part.settings, alpha=alpha))
    return replace(part, family=replace(part.family, alpha=alpha)) if is_smoothed(part) else part


class _SharedTerms:
    """In one class, all the words with one count have one term, and a large vocabulary has few distinct counts.

    So only one word of each (class, count) is smoothed, and the terms for all the alphas fit in the cache.
    """

    def __init__(self, family: Multinomial | Bernoulli, deciding: Floats) -> None:
        self.family = family
        self.places = np.empty(deciding.shape, np.uint32)
        each = np.arange(deciding.shape[1])

        def one_of_each(label: int) -> Array:
            self.places[label], values = distinct(deciding[label])
            words = np.empty(len(values), np.intp)
            words[self.places[label]] = each
            return words

        words = run_tasks(one_of_each, range(len(deciding)))
        sizes = list(map(len, words))
        self.places += np.cumsum([0, *sizes[:-1]], dtype=np.uint32)[:, None]
        self.labels = np.repeat(np.arange(len(sizes)), sizes)
        self.words, self.word_places = np.unique(np.concatenate(words), return_inverse=True)

    @classmethod
    def of(cls, family: Any) -> "_SharedTerms | None":
        if not isinstance(family, Multinomial | Bernoulli) or not family.counts.size:
            return None
        if getattr(family, "norm", False) or getattr(family, "gaps", None) is not None:
            return None
        shared = cls(family, family.counts.sum(axis=0) - family.counts if type(family) is Complement else family.counts)
        return shared if len(shared.labels) <= 1 << 16 else None

    def predict(self, model: Model, X: SparseRows, alphas: Floats) -> Array:
        terms, base = self._terms(model.class_count, alphas)
        base += model.prior.term(model.class_count)[:, None]
        cut = getattr(self.family, "cut", None)
        amounts = np.asarray(X.cells if cut is None else X.cells > cut, np.float64)
        places = np.ascontiguousarray(self.places.T, np.uint16)
        best = np.zeros((X.shape[0], STRENGTHS), np.int32)

        def predict_block(block: tuple[int, int]) -> None:
            starts, columns, _ = X.rows(*block)
            best_under_each(starts, columns, amounts, places, terms, base, best[block[0] : block[1]])

        run_tasks(predict_block, split_rows(X.shape[0], X.n_cells * len(base)))
        return best[:, : len(alphas)]

    def _terms(self, class_count: Floats, alphas: Floats) -> tuple[Floats, Floats]:
        """From the family's own formula, over the chosen words and one more column that pools all the others."""
        counts, n_classes = self.family.counts, len(class_count)
        chosen = counts.take(self.words, axis=1)
        small = np.column_stack([chosen, np.maximum(counts.sum(axis=1) - chosen.sum(axis=1), 0)])
        n_words = np.append(np.ones(len(self.words)), counts.shape[1] - len(self.words))
        if not n_words[-1]:
            small, n_words = chosen, n_words[:-1]
        uses = np.bincount(self.places.ravel()) if isinstance(self.family, Bernoulli) else None
        terms, base = aligned_zeros(len(self.labels), STRENGTHS), np.zeros((n_classes, STRENGTHS))

        def fill(lane: int) -> None:
            family = replace(self.family, counts=small, alpha=alphas[lane] * n_words)
            terms[:, lane] = present = family.feature_log_prob(class_count)[self.labels, self.word_places]
            if uses is not None:  # the base has every word absent, and a term swaps one for its presence
                scored = family.terms(class_count, joint=False)
                assert isinstance(scored, LinearTerms)
                terms[:, lane] = log_odds = scored.table[self.word_places, self.labels]
                base[:, lane] = np.bincount(self.labels, uses * (present - log_odds))

        run_tasks(fill, range(len(alphas)))
        return terms, base
