"""Fitting a text column's weights to its leave-one-out terms: a few that all words share, then each word's own."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from plainbayes.kernels.automatic import words as kernels
from plainbayes.kernels.automatic.words import LeftOut, Tallies
from plainbayes.kernels.threads import run_tasks, split_rows
from plainbayes.model.automatic.held_out import HeldOut
from plainbayes.model.automatic.text_terms import STRENGTHS, WordWeights, fold, tally_up
from plainbayes.model.automatic.weights import Penalty, WeightFit
from plainbayes.model.words.table import AMOUNT, ROWS, WordTable
from plainbayes.records import Array, Floats
from plainbayes.text import Counts

_MOST_BIASES = 64  # for the most frequent classes
_MOST_SCORES = 1 << 17  # rows times classes, for the shared weights
_RIDGE = 10.0
_LUCK = 0.5  # nats
_MOST_VISITS = 1 << 26  # to entries, by the rows that only train the words' own weights
_LEAST_SPREAD = 0.05
_TOLERANCE = 2e-3
_FEW_DOCUMENTS = 20  # too few to show what words are worth, so they are taken at face value
_HEAVIEST = 4.0  # a row's weight in one step
_STEPS = 64  # of a word's own weight from 0 to 1; changes that round to nothing are not kept


def offer_words(table: WordTable, documents: Counts, fit: WeightFit) -> Callable[[], WordWeights]:
    """Add two terms to the fit: the words' scores without and with their own weights. See `WeightedPart.offer`."""
    held = fit.held
    typical = float(table.values[:, AMOUNT].sum() / table.values[:, ROWS].sum())
    tallies = tally_up(table, typical, held.unit)
    matrix = documents.indptr, documents.indices, documents.data, 1 / typical
    n_terms = table.values[:, ROWS].sum() / fit.class_count.sum()
    judged = LeftOut(*matrix, held.rows, held.labels, held.removed)
    strengths, bias, n_free = _shared_weights(tallies, judged, n_terms, fit)

    # The rows that the fit will judge come last, when the words' own weights are nearly final.
    sizes = np.diff(table.starts)
    visits = (table.values[:, ROWS] * sizes.repeat(sizes)).sum() / fit.class_count.sum()
    others = (values[: int(_MOST_VISITS / visits)] for values in held.others)
    rows, labels, weights, removed = (np.append(*pair) for pair in zip(others, held[:4], strict=True))
    scores = np.zeros((2, len(held.rows), table.n_classes), np.float32)
    left_out, rates = LeftOut(*matrix, rows, labels, removed), np.minimum(weights, _HEAVIEST)
    shared, biases, prior = (values.astype(np.float32) for values in (strengths, bias, fit.log_prior))
    fold(tallies, shared)
    kernels.refine_weights(tallies, left_out, shared, biases, prior, rates, scores)
    changes = tallies.entries[:, kernels.CHANGE]
    trust = min(1, _FEW_DOCUMENTS / held.n_observations) ** 2
    # The shared weights were fitted to these same rows, which flatters them by about a nat for each (Akaike).
    flattery = _LUCK * n_free * len(held.rows) / (len(held.rows) + 10 * _RIDGE)
    place = fit.add(scores.transpose(0, 2, 1), Penalty(1 + _RIDGE * trust, flattery, centre=trust / 2))

    def weighted() -> WordWeights:
        plain, changed = fit.weights[place]
        both = plain + changed
        steps = np.rint(changes * np.float32(_STEPS * changed / both if both else 0))
        own = replace(table, values=steps[:, None], is_capped=False).only(steps != 0)
        own = replace(own, values=own.values.astype(np.float64) / _STEPS)
        return WordWeights(both * strengths, both * bias, own, typical, held.unit)

    return weighted


def _shared_weights(
    tallies: Tallies, documents: LeftOut, n_terms: float, outer: WeightFit
) -> tuple[Floats, Floats, int]:
    """The strength of each curve by group and frequency, each class's bias, and how many of those the data set.

    A document has about `n_terms` terms.
    """
    n_classes = len(outer.class_count)
    held = _first(outer.held, max(_MOST_SCORES // n_classes, 100))
    n_rows = len(held.rows)
    sums, known = np.zeros((n_rows, STRENGTHS[0], n_classes, STRENGTHS[1]), np.float32), np.zeros(n_rows, np.float32)
    blocks = split_rows(n_rows, int(32 * n_rows * n_terms))
    run_tasks(lambda block: kernels.sum_curves(tallies, documents, *block, sums, known), blocks)

    biased, n_curves = np.argsort(-outer.class_count, kind="stable")[:_MOST_BIASES], int(np.prod(STRENGTHS))
    terms = np.zeros((n_curves + len(biased), n_classes, n_rows), np.float32)
    terms[:n_curves].reshape(*STRENGTHS, n_classes, n_rows)[:] = sums.transpose(1, 3, 2, 0)
    terms[n_curves + np.arange(len(biased)), biased] = known
    # Each term is scaled to the same spread, so that one penalty suits all.
    present = outer.class_count > 0
    terms -= terms.sum(axis=1, keepdims=True) / present.sum(dtype=np.float32)
    terms[:, ~present] = 0
    spreads = np.sqrt(np.einsum("tcr,tcr->t", terms, terms) / (n_rows * present.sum())) + _LEAST_SPREAD
    terms /= spreads[:, None, None]

    # With little to go on, the weights stay near those of a multinomial model.
    usual = np.zeros(len(terms))
    usual[kernels.LOG_CURVE : n_curves : STRENGTHS[1]] = 1.5 / max(n_terms, 1) ** (2 / 3)
    fit = WeightFit(held, outer.class_count, np.exp(outer.log_prior), with_offsets=False)
    for term, centre in zip(terms, usual * spreads, strict=True):
        fit.add(term[None], Penalty(_RIDGE, centre=centre))
    fit.solve(_TOLERANCE)
    weights, bias = fit.weights / spreads, np.zeros(n_classes)
    bias[biased] = weights[n_curves:]
    bias[present] -= bias[present].mean()  # a class that comes later starts at 0, among the others
    return (
        weights[:n_curves].reshape(STRENGTHS),
        bias,
        int(np.count_nonzero(fit.weights * (spreads > 2 * _LEAST_SPREAD))),
    )


def _first(held: HeldOut, n_rows: int) -> HeldOut:
    arrays: dict[str, Array] = {name: getattr(held, name)[:n_rows] for name in ("rows", "labels", "weights")}
    return held._replace(**arrays)  # type: ignore[arg-type]
