"""Explaining a model: its priors, its probability tables, and the columns, values and words that say most."""

from collections import defaultdict
from typing import Any

import numpy as np
import polars as pl

from plainbayes.families.base import CellTerms, Terms
from plainbayes.families.bernoulli import Bernoulli
from plainbayes.families.complement import Complement
from plainbayes.families.gaussian import Gaussian
from plainbayes.families.moments import ratio
from plainbayes.model.core import Model
from plainbayes.model.explaining.information import evidence, gains, uncertainty
from plainbayes.model.explaining.results import ModelExplanation
from plainbayes.model.explaining.rows import require_count
from plainbayes.model.explaining.tallies import MISSING, Tally, tally_of
from plainbayes.model.explaining.usual import usual_cells
from plainbayes.model.explaining.wording import TextPart, Wording, labels_of, strings
from plainbayes.model.parts import Part
from plainbayes.model.tables.kinds import CATEGORY, DATE, NUMBER
from plainbayes.records import Array, Floats

_MOST_TABLES = 1000  # of a part's columns, the most informative


def explain_model(model: Model, top: int = 10, feature_names: Any = None) -> ModelExplanation:
    """`top` is the number of words, and of values, to name for each class."""
    require_count(top, "top")
    summary = _Summary(model, Wording(model, feature_names), top)
    for part, terms in zip(model.parts, model.scorer.terms, strict=True):
        summary.add(part, terms)
    return summary.result()


class _Summary:
    def __init__(self, model: Model, wording: Wording, top: int) -> None:
        self.model, self.wording, self.top, self.class_count = model, wording, top, model.class_count
        self.priors = model.prior.probabilities(model.class_count)
        self.rivals = self.priors * (model.scorer.base > -np.inf)
        self.kinds: dict[str, str] = getattr(model.schema, "kinds", {})
        self.uncertainty = uncertainty(self.class_count)
        # The weight of one row. Weights that are not counts may be on any scale.
        counted = (self.class_count == np.rint(self.class_count)).all()
        self.unit = 1.0 if counted and self.class_count.sum() > 1 else min(1.0, self.class_count.sum() / 1000)
        self.frames: dict[str, list[pl.DataFrame]] = defaultdict(list)

    def add(self, part: Part, terms: Terms) -> None:
        if isinstance(part, TextPart):
            saved = self._add_words(part, terms, np.ones(len(part.vocabulary), bool)).sum(keepdims=True)
            self._add_columns(strings(part.columns), -np.expm1(-saved.clip(0) / self.uncertainty), "text")
            return
        columns = getattr(part, "columns", ())
        tally = tally_of(part, self.class_count, lambda n: bool(columns) and self.kinds[columns[n]] == DATE)
        family: Any = getattr(part, "family", None)
        names = (
            strings(tally.names) if tally and tally.names else self.wording.features(part, np.arange(family.n_columns))
        )
        if tally:
            importance = self._add_values(tally, names, getattr(part, "unit", self.unit))
            self._add_columns(names, importance, NUMBER if tally.n_ranged else CATEGORY)
        if not tally or (isinstance(family, Bernoulli) and not columns):
            saved = self._add_words(part, terms, np.isnan(usual_cells(family, self.class_count)))
            if not tally:
                self._add_columns(names, -np.expm1(-saved.clip(0) / self.uncertainty), NUMBER)
        if isinstance(family, Gaussian):
            mean, variance = family.curves
            self.frames["curves"].append(self._by_class({"column": names}, mean=mean, deviation=np.sqrt(variance)))

    def _add_columns(self, names: pl.Series, importance: Floats, kind: str) -> None:
        kinds = names.replace_strict(self.kinds, default=DATE) if self.kinds else pl.lit(kind)  # a date has cycles
        self.frames["columns"].append(pl.select(column=names, kind=kinds, importance=pl.Series(importance)))

    def _add_values(self, tally: Tally, names: pl.Series, unit: float) -> Floats:
        """Returns the importance of each feature."""
        n_features = len(tally.offsets) - 1
        owners = np.arange(n_features).repeat(np.diff(tally.offsets))
        observed = np.array([np.bincount(owners, counts, n_features) for counts in tally.counts], np.float64)
        saved = gains(tally.counts, ratio(observed, observed.sum(axis=0))[:, owners], unit)
        importance = (np.bincount(owners, saved.sum(axis=0), n_features) / self.uncertainty).clip(0, 1).round(12)

        shown = np.flatnonzero(observed.any(axis=0))
        shown = np.sort(shown[np.argsort(-importance[shown], kind="stable")[:_MOST_TABLES]])
        places = np.flatnonzero(np.isin(owners, shown))
        owners, counts, probabilities = owners[places], tally.counts[:, places], tally.probabilities[:, places]
        with np.errstate(divide="ignore"):
            moved = evidence(np.log(probabilities), self.rivals)
        moved[:, np.bincount(owners, counts.any(axis=0))[owners] < 2] = 0  # a constant column
        values = strings([value for feature in shown.tolist() for value in tally.values(feature)])
        frame = self._by_class(
            {"column": names.gather(owners), "value": values, "ranged": pl.Series(owners < tally.n_ranged)},
            rows=np.full(counts.shape, np.nan) if tally.expected else counts,
            probability=probabilities,
            evidence=moved,
            strength=saved[:, places] * (importance[owners] > 0),
        )
        self.frames["values"].append(frame)
        return importance

    def _add_words(self, part: Any, terms: Terms, telling: Array) -> Floats:
        """Lists the best of the `telling` features. Returns the log loss that each saves."""
        family = getattr(part, "family", None)
        counts: Floats = part.counts if family is None else family.counts
        shares = ratio(counts.sum(axis=1, keepdims=True), counts.sum(keepdims=True))
        saved, n_tried = np.zeros(counts.shape[1]), 50 * max(self.top, 10)
        best, best_gains = np.zeros((len(counts), 0), np.intp), np.zeros((len(counts), 0))
        step = max((1 << 19) // len(counts), n_tried)
        for start in range(0, counts.shape[1], step):
            run = slice(start, start + step)
            own = gains(counts[:, run], shares, self.unit) * telling[run]
            saved[run] = own.sum(axis=0)
            best = np.hstack([best, np.broadcast_to(np.arange(start, start + own.shape[1]), own.shape)])
            best_gains = np.hstack([best_gains, own])
            kept = np.argpartition(-best_gains, min(n_tried, best.shape[1] - 1), axis=1)[:, :n_tried]
            best, best_gains = np.take_along_axis(best, kept, 1), np.take_along_axis(best_gains, kept, 1)

        words = np.unique(best[telling[best]])
        present = 1.0 if getattr(family, "cut", None) is None else 2 * family.cut + 1  # type: ignore[union-attr]
        own = _terms_of(terms, words, present)
        moved = evidence(own, self.rivals)
        names = self.wording.features(part, words)
        frame = self._by_class(
            {"column": pl.lit(part.columns[0]) if isinstance(part, TextPart) else names, "word": names},
            count=counts[:, words],
            probability=np.full(own.shape, np.nan) if family is None or isinstance(family, Complement) else np.exp(own),
            evidence=moved,
            strength=moved.clip(0, 10) * np.log1p(counts[:, words] / self.unit),  # a word seen once must not lead
        )
        self.frames["words"].append(self._top_of_each_class(frame))
        return saved

    def _by_class(self, keys: dict[str, Any], **tables: Floats) -> pl.DataFrame:
        """A row for each key and class, from tables of (classes, keys). NaN becomes null."""
        n_classes, n_keys = next(iter(tables.values())).shape
        frame: pl.DataFrame = pl.select(**keys)[np.arange(n_keys).repeat(n_classes)]
        figures = [pl.Series(name, table.T.ravel(), nan_to_null=True) for name, table in tables.items()]
        return frame.with_columns(pl.Series("class", np.tile(np.arange(n_classes), n_keys)), *figures)

    def _top_of_each_class(self, frame: pl.DataFrame) -> pl.DataFrame:
        favouring = frame.filter(pl.col("strength") > 0, pl.col("evidence") > 1e-9)
        ranked = favouring.sort("class", "strength", descending=[False, True], maintain_order=True)
        return ranked.filter(pl.int_range(pl.len()).over("class") < self.top)

    def result(self) -> ModelExplanation:
        classes = labels_of(self.model.classes)

        def joined(name: str, keys: list[str], *figures: str) -> pl.DataFrame:
            schema = dict.fromkeys(keys, pl.String) | {"class": pl.Int64} | dict.fromkeys(figures, pl.Float64)
            frames = self.frames[name] or [pl.DataFrame(schema=schema)]
            frame = pl.concat(frames).select(*schema)
            return frame.with_columns(classes.gather(frame["class"]).alias("class"))

        column, value = pl.col("column"), pl.col("value")
        is_range = pl.col("ranged") & value.str.contains(" ")
        joint = pl.when(value == MISSING).then(pl.lit(" is ")).when(is_range).then(pl.lit(" ")).otherwise(pl.lit(" = "))
        if self.frames["values"]:
            is_best = pl.col("strength").rank("ordinal", descending=True).over("column", "class") == 1
            strongest = self._top_of_each_class(pl.concat(self.frames["values"]).filter(is_best))
            self.frames["strongest"].append(strongest.with_columns(reason=column + joint + value))
        return ModelExplanation(
            priors=pl.DataFrame({"class": classes, "rows": self.class_count, "prior": self.priors}),
            columns=pl.concat(self.frames["columns"]).sort("importance", descending=True, maintain_order=True),
            values=joined("values", ["column", "value"], "rows", "probability", "evidence"),
            curves=joined("curves", ["column"], "mean", "deviation"),
            words=joined("words", ["column", "word"], "count", "probability", "evidence"),
            strongest=joined("strongest", ["reason"], "evidence"),
        )


def _terms_of(terms: Terms, features: Array, cell: float) -> Floats:
    """(classes, features): the term of this cell beside that of a gap. Infinite where nothing is smoothed."""
    assert isinstance(terms, CellTerms)
    classes = np.arange(len(terms.base))[:, None]
    present, gap = (terms.of_cells(features, np.full(len(features), value), classes) for value in (cell, np.nan))
    if not terms.orders:
        return present - gap
    orders = _terms_of(terms.orders, features, cell)
    return np.where(orders > orders.min(axis=0), -np.inf, present - gap)
