"""Explaining rows: log P(class) / P(another class) = base + a contribution from each column or word."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from plainbayes.errors import InputError, listed, quoted
from plainbayes.kernels.posterior import normalise
from plainbayes.kernels.ranking import keep_strongest
from plainbayes.kernels.threads import run_tasks
from plainbayes.model.core import Model
from plainbayes.model.explaining.items import CellItemiser, Itemiser, Items, SharedTerms, ShareItemiser
from plainbayes.model.explaining.results import Explanation
from plainbayes.model.explaining.usual import usual_cells
from plainbayes.model.explaining.wording import Wording, by_group, labels_of
from plainbayes.model.parts import FamilyPart
from plainbayes.model.words.part import WordPart
from plainbayes.records import Array, Floats

MOST_REASONS = 1000
_SLIGHTEST = 0.05  # a contribution that moves the odds by under 5% is no reason
_ITEMS_AT_A_TIME = 1 << 17
_WORDED_AT_A_TIME = 1 << 17


def explain_rows(
    model: Model, X: Any, top: int | None = None, feature_names: Any = None, target: Any = None, against: Any = None
) -> Explanation:
    """Every contribution of each row, or the `top` largest and one for the rest. See `Classifier.explain`."""
    require_count(top, "top")
    rows = _Rows(model, X, Wording(model, feature_names), _place(model, target), _place(model, against))

    def choose(items: Items, n_rows: int) -> tuple[Items, Array]:
        if top is None:
            # The zeros of a count matrix are no more listed than the words that a document lacks.
            kept = np.flatnonzero((items.values != 0) | (items.cells != 0) | rows.lists_zeros)
            return items.take(kept[np.lexsort((-np.abs(items.values[kept]), items.rows[kept]))]), np.zeros(n_rows)
        kept = _strongest(items.rows, np.abs(items.values), np.zeros(n_rows), top)
        chosen, items.values[kept] = items.take(kept), 0
        return chosen, np.bincount(items.rows, items.values, n_rows)

    items, rests = zip(*rows.split(choose, 0, rows.n_rows), strict=True)
    chosen, rest = Items.joined(list(items)), np.concatenate(rests)
    contributions = rows.worded(chosen).select(
        row=pl.Series(chosen.rows), column="column", reason="reason", contribution=pl.Series(chosen.values)
    )
    if rest.any():
        remainder = pl.DataFrame({"row": np.flatnonzero(rest), "contribution": rest[rest != 0]})
        contributions = pl.concat([contributions, remainder.with_columns(reason=pl.lit("the rest"))], how="diagonal")
        contributions = contributions.sort("row", maintain_order=True)
    classes = labels_of(model.classes)
    columns = {"row": np.arange(rows.n_rows), "class": classes[rows.pairs[0]], "against": classes[rows.pairs[1]]}
    columns |= {"probability": rows.probability, "log_odds": rows.log_odds, "base": rows.base}
    return Explanation(pl.DataFrame(columns), contributions)


def predict_with_reasons(model: Model, X: Any, n_reasons: int) -> tuple[Floats, pl.DataFrame]:
    """The probabilities, and columns reason_1, reason_2... of what most favours each prediction over the runner-up.

    A row with fewer reasons has nulls. One with none is put down to the base rate, if that favours it.
    """
    require_count(n_reasons, "The number of reasons", MOST_REASONS)
    rows = _Rows(model, X, Wording(model), keep_probabilities=True)

    def choose(items: Items, n_rows: int) -> tuple[Items, None]:
        return items.take(_strongest(items.rows, items.values, np.full(n_rows, _SLIGHTEST), n_reasons)), None

    def reasons_of(start: int, stop: int) -> pl.DataFrame:
        items = Items.joined([chosen for chosen, _ in rows.split(choose, start, stop)])
        counts, base = np.bincount(items.rows - start, minlength=stop - start), rows.base[start:stop]
        by_base = np.flatnonzero((counts == 0) & (base > _SLIGHTEST))
        reasons = pl.concat([rows.worded(items)["reason"], pl.repeat("the base rate", len(by_base), eager=True)])
        texts = reasons + _in_brackets(np.append(items.values, base[by_base]))
        firsts = counts.cumsum() - counts
        firsts[by_base], counts[by_base] = len(items.rows) + np.arange(len(by_base)), 1
        texts = texts.extend_constant(None, 1).rechunk()
        places = (np.where(rank < counts, firsts + rank, len(texts) - 1) for rank in range(n_reasons))
        return pl.DataFrame({f"reason_{rank}": texts.gather(own) for rank, own in enumerate(places, 1)})

    step = _WORDED_AT_A_TIME // n_reasons
    frames = run_tasks(lambda start: reasons_of(start, min(start + step, rows.n_rows)), range(0, rows.n_rows, step))
    return rows.probabilities, pl.concat(frames)


def require_count(value: Any, what: str, most: float = np.inf) -> None:
    if value is not None and not (isinstance(value, int | np.integer) and 1 <= value <= most):
        limit = "or more" if most == np.inf else f"to {most:,}"
        raise InputError(f"{what} must be a whole number, 1 {limit}. Got {quoted(value)}.")


class _Rows:
    """X, read and scored once, with the pair of classes to compare in each row."""

    def __init__(
        self,
        model: Model,
        X: Any,
        wording: Wording,
        target: int | None = None,
        against: int | None = None,
        keep_probabilities: bool = False,
    ) -> None:
        if target is not None and target == against:
            raise InputError("target and against must be two different classes.")
        self.model, self.wording, self.data = model, wording, model.schema.accept(X)
        self.inputs, self.n_rows = [part.read(self.data) for part in model.parts], self.data.shape[0]
        self.pairs, self.probability = np.empty((2, self.n_rows), np.intp), np.empty(self.n_rows)
        self.log_odds = np.empty(self.n_rows)
        self.probabilities = np.empty((self.n_rows * keep_probabilities, len(model.classes)))
        model.scorer.run(self.inputs, self.n_rows, partial(self._choose_pairs, target, against))

        self.inputs = [matrix.without_repeats() for matrix in self.inputs]
        self.itemisers = _itemisers(model)
        self.lists_zeros = hasattr(self.data, "column")
        scorer = model.scorer
        base = scorer.base + sum(own.base - terms.base for own, terms in zip(self.itemisers, scorer.terms, strict=True))
        self.base = base[self.pairs[0]] - base[self.pairs[1]]

    def _choose_pairs(self, target: int | None, against: int | None, scores: Floats, start: int, stop: int) -> int:
        base, rows = self.model.scorer.base, np.arange(stop - start)
        totals = scores[: len(rows), : len(base)] + base
        probabilities = self.probabilities[start:stop] if len(self.probabilities) else np.empty(totals.shape)
        if faults := normalise(scores, base, False, probabilities):
            return faults
        # A class that only this row rules out still ranks above one that has no rows.
        ranks = np.where(base > -np.inf, np.maximum(totals, np.finfo(float).min), -np.inf)
        first = self.model.decide(probabilities) if target is None else np.full(len(rows), target)
        if against is None:
            ranks[rows, first] = -np.inf
            second = np.where(ranks.max(axis=1) > -np.inf, ranks.argmax(axis=1), first)
        else:
            ranks[:, against] = -np.inf
            first, second = np.where(first == against, ranks.argmax(axis=1), first), np.full(len(rows), against)
        self.pairs[:, start:stop], self.probability[start:stop] = (first, second), probabilities[rows, first]
        with np.errstate(invalid="ignore"):  # NaN if both are impossible, which `split` settles
            self.log_odds[start:stop] = totals[rows, first] - totals[rows, second]
        return 0

    def split(
        self, choose: Callable[[Items, int], tuple[Items, Any]], start: int, stop: int
    ) -> list[tuple[Items, Any]]:
        """choose(the items of all parts, the number of rows) for each short run of these rows.

        Feature f of part p is numbered (f + 1) * parts + p.
        """
        sources = list(zip(self.itemisers, self.inputs, strict=True))
        step = _ITEMS_AT_A_TIME // (sum(itemiser.width(X) for itemiser, X in sources) or 1) + 1

        def split_run(first: int) -> tuple[Items, Any]:
            run = slice(first, min(first + step, stop))
            pieces = [itemiser.items(X, first, run.stop, self.pairs[:, run]) for itemiser, X in sources]
            numbered = [own._replace(features=(own.features + 1) * len(pieces) + p) for p, own in enumerate(pieces)]
            items = Items.joined(numbered)
            if self.model.scorer.has_limits:
                self._take_limit(items, run)
            chosen, more = choose(items, run.stop - first)
            return chosen._replace(rows=chosen.rows + first), more

        return run_tasks(split_run, range(start, stop, step))

    def _take_limit(self, items: Items, run: slice) -> None:
        """Without smoothing, a value that one class never had is decisive, unless as many rule the other class out."""
        base, log_odds = self.base[run], self.log_odds[run]
        side = np.sign(np.bincount(items.rows, items.orders, len(base)).round(9)) * np.isfinite(base)
        decisive = items.orders * side[items.rows] > 1e-9
        items.values[decisive] = -np.inf * items.orders[decisive]
        np.copyto(log_odds, base + np.bincount(items.rows, items.values, len(base)), where=np.isnan(log_odds))

    def worded(self, items: Items) -> pl.DataFrame:
        if not len(items.rows):
            return pl.DataFrame(schema={"column": pl.String, "reason": pl.String})
        features, parts = np.divmod(items.features, len(self.itemisers))
        items = items._replace(features=features - 1)
        return by_group(parts, lambda p, own: self.wording.items(self.model.parts[p], items.take(own), self.data))


def _itemisers(model: Model) -> list[Itemiser]:
    if _itemisers not in model.attributes:
        itemisers: list[Itemiser] = []
        for part, terms in zip(model.parts, model.scorer.terms, strict=True):
            if isinstance(terms, SharedTerms):
                itemisers.append(ShareItemiser(terms))
            elif isinstance(part, WordPart):
                itemisers.append(CellItemiser(terms, np.full(len(part.vocabulary), np.nan)))
            else:
                assert isinstance(part, FamilyPart)
                itemisers.append(CellItemiser(terms, usual_cells(part.family, model.class_count)))
        model.attributes[_itemisers] = itemisers
    return model.attributes[_itemisers]  # type: ignore[no-any-return]


def _place(model: Model, label: Any) -> int | None:
    if label is None:
        return None
    classes = model.classes.tolist()
    if label not in classes:
        raise InputError(f"{quoted(label)} is no class of this model. Choose from {listed(classes)}.")
    if model.scorer.base[classes.index(label)] == -np.inf:
        raise InputError(f"The model never predicts {quoted(label)}: that class has no rows, or a prior of 0.")
    return classes.index(label)  # type: ignore[no-any-return]


def _strongest(rows: Array, strengths: Floats, bars: Floats, most: int) -> Array:
    """The places of each row's strongest items above its bar, row by row."""
    most = most if most <= 16 else min(most, int(np.bincount(rows).max(initial=1)))
    chosen = np.full((len(bars), most), -1)
    keep_strongest(rows, strengths, bars, chosen)
    return chosen[chosen >= 0]


def _in_brackets(values: Floats) -> pl.Series:
    """Positive values as ' (+1.20)'."""
    cents = pl.lit(pl.Series(np.rint(values.clip(0, 1e15) * 100).astype(np.int64)))
    figure = pl.format(" (+{}.{})", cents // 100, (cents % 100).cast(pl.String).str.zfill(2))
    return pl.select(pl.when(pl.Series(values < 1e15)).then(figure).otherwise(pl.lit(" (decisive)"))).to_series()
