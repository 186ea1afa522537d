"""Explaining a model: its priors, its probability tables, and the columns, values and words that say most."""

from collections import defaultdict
from typing import Any

import numpy as np
import polars as pl

from plainbayes.arrays import ratio
from plainbayes.families.base import Family, Terms
from plainbayes.families.bernoulli import Bernoulli
from plainbayes.families.gaussian import Gaussian
from plainbayes.families.multinomial import Multinomial
from plainbayes.model.core import Model
from plainbayes.model.explaining.information import evidence, gains, uncertainty
from plainbayes.model.explaining.results import ModelExplanation
from plainbayes.model.explaining.rows import require_count
from plainbayes.model.explaining.usual import usual_cells
from plainbayes.model.explaining.values import MISSING, ValueTables, tables_of
from plainbayes.model.explaining.wording import Wording, labels_of
from plainbayes.model.explaining.words import search_words
from plainbayes.model.matrix_model import WholeMatrix
from plainbayes.model.parts import Part
from plainbayes.model.tables.kinds import CATEGORY, DATE, NUMBER, TEXT
from plainbayes.model.tables.strings import strings
from plainbayes.model.words.part import WordPart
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
    """Collects each part's rows of the result's frames. Until the end, `class` is a place among the classes."""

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
        family: Any = getattr(part, "family", None)
        if isinstance(part, WordPart):
            saved = self._add_words(part, terms, family, np.ones(len(part.vocabulary), bool))
            saved = saved[part.vocabulary.orders() == 1].sum(keepdims=True)  # longer terms tell the same story again
            return self._add_columns(strings(part.columns), self._share(saved), TEXT)

        is_date = [self.kinds[name] == DATE for name in getattr(part, "columns", ())]
        tables = tables_of(part, self.class_count, is_date)
        names = (
            strings(tables.names)
            if tables and tables.names
            else self.wording.features(part, np.arange(family.n_columns))
        )
        if tables:
            importance = self._add_values(tables, names, getattr(part, "unit", self.unit))
            self._add_columns(names, importance, NUMBER if tables.n_ranged else CATEGORY)
        if isinstance(family, Multinomial) or (isinstance(family, Bernoulli) and isinstance(part, WholeMatrix)):
            saved = self._add_words(part, terms, family, np.isnan(usual_cells(family, self.class_count)))
            if not tables:
                self._add_columns(names, self._share(saved), NUMBER)
        if isinstance(family, Gaussian):
            mean, variance = family.curves
            self.frames["curves"].append(_by_class({"column": names}, mean=mean, deviation=np.sqrt(variance)))

    def _share(self, saved: Floats) -> Floats:
        """A row has many words, so what they save has no limit. This keeps small shares, and bends the rest under 1."""
        return -np.expm1(-saved.clip(0) / self.uncertainty)  # type: ignore[no-any-return]

    def _add_columns(self, names: pl.Series, importance: Floats, kind: str) -> None:
        kinds = names.replace_strict(self.kinds, default=DATE) if self.kinds else pl.lit(kind)  # a date has cycles
        self.frames["columns"].append(pl.select(column=names, kind=kinds, importance=pl.Series(importance)))

    def _add_values(self, tables: ValueTables, names: pl.Series, unit: float) -> Floats:
        """Returns the importance of each feature."""
        n_features = len(tables.offsets) - 1
        owners = np.arange(n_features).repeat(np.diff(tables.offsets))
        observed = np.array([np.bincount(owners, counts, n_features) for counts in tables.counts], np.float64)
        saved = gains(tables.counts, tables.counts.sum(axis=0), ratio(observed, observed.sum(axis=0))[:, owners], unit)
        importance = (np.bincount(owners, saved.sum(axis=0), n_features) / self.uncertainty).clip(0, 1).round(12)

        shown = np.flatnonzero(observed.any(axis=0))
        shown = np.sort(shown[np.argsort(-importance[shown], kind="stable")[:_MOST_TABLES]])
        places = np.flatnonzero(np.isin(owners, shown))
        owners, counts, probabilities = owners[places], tables.counts[:, places], tables.probabilities[:, places]
        with np.errstate(divide="ignore"):
            moved = evidence(np.log(probabilities), self.rivals)
        moved[:, np.bincount(owners, counts.any(axis=0))[owners] < 2] = 0  # a constant column
        values = strings([value for feature in shown.tolist() for value in tables.values(feature)])
        frame = _by_class(
            {"column": names.gather(owners), "value": values, "ranged": pl.Series(owners < tables.n_ranged)},
            rows=np.full(counts.shape, np.nan) if tables.expected else counts,
            probability=probabilities,
            evidence=moved,
            strength=saved[:, places] * (importance[owners] > 0),
        )
        self.frames["values"].append(frame)
        return importance

    def _add_words(self, part: Part, terms: Terms, family: Family | None, telling: Array) -> Floats:
        """Lists the best of the `telling` features. Returns the log loss that each saves."""
        saved, words, counts, own = search_words(part, terms, telling, self.unit, 50 * max(self.top, 10))
        moved, names = evidence(own, self.rivals), self.wording.features(part, words)
        # Neither a word that few rows have nor a mere quoted mark should lead.
        trust = np.log1p(counts / self.unit) ** 2 / (1 + names.str.ends_with('"').to_numpy())
        frame = _by_class(
            {"column": pl.lit(part.columns[0]) if isinstance(part, WordPart) else names, "word": names},
            count=counts,
            probability=np.exp(own) if type(family) in (Multinomial, Bernoulli) else np.full(own.shape, np.nan),
            evidence=moved,
            strength=moved.clip(0, 10) * trust,
        )
        self.frames["words"].append(self._top_of_each_class(frame))
        return saved

    def _top_of_each_class(self, frame: pl.DataFrame) -> pl.DataFrame:
        favouring = frame.filter(pl.col("strength") > 0, pl.col("evidence") > 1e-9)
        ranked = favouring.sort("class", "strength", descending=[False, True], maintain_order=True)
        return ranked.filter(pl.int_range(pl.len()).over("class") < self.top)

    def _strongest(self) -> pl.DataFrame:
        """Each class's best values, one for a column, in words."""
        is_best = pl.col("strength").rank("ordinal", descending=True).over("column", "class") == 1
        best, value = self._top_of_each_class(pl.concat(self.frames["values"]).filter(is_best)), pl.col("value")
        is_range = pl.col("ranged") & value.str.contains(" ")
        joint = pl.when(value == MISSING).then(pl.lit(" is ")).when(is_range).then(pl.lit(" ")).otherwise(pl.lit(" = "))
        return best.with_columns(reason=pl.col("column") + joint + value)

    def result(self) -> ModelExplanation:
        classes = labels_of(self.model.classes)

        def joined(frames: list[pl.DataFrame], keys: list[str], *figures: str) -> pl.DataFrame:
            schema = dict.fromkeys(keys, pl.String) | {"class": pl.Int64} | dict.fromkeys(figures, pl.Float64)
            frame = pl.concat(frames or [pl.DataFrame(schema=schema)]).select(*schema)
            return frame.with_columns(classes.gather(frame["class"]).alias("class"))

        columns = self.frames["columns"] or [pl.DataFrame(schema={"column": str, "kind": str, "importance": float})]
        return ModelExplanation(
            priors=pl.DataFrame({"class": classes, "rows": self.class_count, "prior": self.priors}),
            columns=pl.concat(columns).sort("importance", descending=True, maintain_order=True),
            values=joined(self.frames["values"], ["column", "value"], "rows", "probability", "evidence"),
            curves=joined(self.frames["curves"], ["column"], "mean", "deviation"),
            words=joined(self.frames["words"], ["column", "word"], "count", "probability", "evidence"),
            strongest=joined([self._strongest()] if self.frames["values"] else [], ["reason"], "evidence"),
        )


def _by_class(keys: dict[str, Any], **tables: Floats) -> pl.DataFrame:
    """A row for each key and class, from tables of (classes, keys). NaN becomes null."""
    n_classes, n_keys = next(iter(tables.values())).shape
    frame: pl.DataFrame = pl.select(**keys)[np.arange(n_keys).repeat(n_classes)]
    figures = [pl.Series(name, table.T.ravel(), nan_to_null=True) for name, table in tables.items()]
    return frame.with_columns(pl.Series("class", np.tile(np.arange(n_classes), n_keys)), *figures)
