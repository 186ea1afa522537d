"""Items in the user's own terms: 'failures = 3', 'age is missing', 'free'."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import polars as pl

from plainbayes.arrays import grouped_order
from plainbayes.errors import InputError
from plainbayes.kernels.text.ends import MARKS
from plainbayes.model.core import Model
from plainbayes.model.explaining.items import ABSENT, Items
from plainbayes.model.matrix_model import MatrixSchema
from plainbayes.model.parts import Part
from plainbayes.model.tables.column import Column
from plainbayes.model.tables.strings import strings
from plainbayes.model.tables.table import Table
from plainbayes.model.words.part import WordPart
from plainbayes.records import Array

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_LONGEST_VALUE = 60


class Wording:
    """Names the features of a model's parts. A feature is a word, or a column of a table or a matrix."""

    def __init__(self, model: Model, feature_names: Any = None) -> None:
        self.schema, self.names = model.schema, feature_names
        if feature_names is None:
            self.names = self.schema.names
        elif not isinstance(self.schema, MatrixSchema):
            raise InputError("feature_names is for models of a matrix. NaiveBayes takes its names from the table.")
        elif isinstance(feature_names, str | dict) or np.ndim(feature_names[:1]) != 1:
            raise InputError("feature_names must be a list of names in column order, as get_feature_names_out() gives.")
        elif len(feature_names) != self.schema.n_columns:
            raise InputError(
                f"feature_names has {len(feature_names):,} names, but the model has {self.schema.n_columns:,} features."
            )
        elif not isinstance(feature_names, list | tuple):
            self.names = np.asarray(feature_names)
        self.is_one_column = len({name for part in model.parts for name in getattr(part, "columns", "")}) == 1

    def features(self, part: Part, features: Array) -> pl.Series:
        """The words, or else the names of the columns."""
        distinct, places = _distinct(features)
        if isinstance(part, WordPart):
            return _as_written(part, distinct).gather(places)
        names = getattr(part, "columns", self.names)
        return strings([f"x{n}" if names is None else str(names[n]) for n in distinct.tolist()]).gather(places)

    def items(self, part: Part, items: Items, data: Any) -> pl.DataFrame:
        """The `column` and `reason` of each item."""
        named = items.features != ABSENT
        frame = pl.DataFrame({"name": self.features(part, items.features * named), "named": named})
        name = pl.col("name")
        if isinstance(part, WordPart):
            column = pl.lit(part.columns[0])
            word = pl.when(pl.Series(items.cells == 0)).then("without " + name).otherwise(name)
            reason = pl.when("named").then(word).otherwise(pl.lit("the other words that it lacks"))
            reason = reason if self.is_one_column else column + ": " + reason
        else:
            columns, column = getattr(part, "columns", ()), pl.when("named").then(name)
            values = _table_cells(data, columns, items) if columns else numbers_as_text(pl.Series(items.cells))
            reason = pl.when("named").then(name + (" = " + pl.lit(values)).fill_null(" is missing"))
            reason = reason.otherwise(pl.lit("the other features that are 0"))
        return frame.select(column=column, reason=reason)


def _as_written(part: WordPart, features: Array) -> pl.Series:
    """Terms without the spaces that tokenising put in. Punctuation, and first and last words, are quoted."""
    words = pl.lit(strings(part.vocabulary.words(features)))
    if part.split is None:
        if part.tokenizer.rule == "any_script":
            for _ in range(2):  # matches cannot overlap
                words = words.str.replace_all(f"({_UNSPACED}) ({_UNSPACED})", "$1$2")
        words = words.str.replace_all(r" ([\p{P}&&[^\p{Ps}\p{Pi}]])|([\p{Ps}\p{Pi}]) ", "$1$2")
    start, end = f"{MARKS[0]} ", f" {MARKS[1]}"
    frame = pl.select(term=words).with_columns(word=pl.col("term").str.strip_prefix(start).str.strip_suffix(end))
    term, word = pl.col("term"), pl.col("word")
    in_quotes = '"' + word + '"'
    at_an_end = pl.when(term.str.starts_with(start)).then("starts " + in_quotes).otherwise("ends " + in_quotes)
    named = pl.when(term != word).then(at_an_end).when(word.str.contains(r"\p{P}")).then(in_quotes).otherwise(word)
    return frame.select(named).to_series()


def _table_cells(table: Table, columns: Sequence[str], items: Items) -> pl.Series:
    def of_column(feature: int, places: Array) -> pl.DataFrame:
        whole, rows = table.column(columns[feature]), items.rows.take(places)
        column = Column(whole.name, getattr(whole.values, "iloc", whole.values)[rows])
        if column.storage in ("float", "integer"):
            return numbers_as_text(pl.Series(column.numbers())).to_frame("value")
        codes, names = column.named
        return strings(names).str.head(_LONGEST_VALUE).gather(codes).to_frame("value")

    return by_group(items.features, of_column).to_series()


def numbers_as_text(numbers: pl.Series) -> pl.Series:
    """Six significant figures, but every digit before the point. A gap is null."""
    if numbers.dtype.is_integer():
        return numbers.cast(pl.String)
    number = pl.lit(numbers).cast(pl.Float64).fill_nan(None)
    rounded = pl.when(number.abs() < 1e5).then(number.round_sig_figs(6)).otherwise(number.round())
    return pl.select(rounded.cast(pl.String).str.strip_suffix(".0")).to_series()


def labels_of(classes: Array) -> pl.Series:
    return pl.Series(classes.tolist(), strict=False)


def by_group(groups: Array, describe: Callable[[int, Array], pl.DataFrame]) -> pl.DataFrame:
    """Call describe(group, its places) for each group, and put the rows of the results back in order."""
    sizes = np.bincount(groups)
    order = grouped_order(groups)
    pieces = np.split(order, sizes.cumsum()[:-1])
    back = np.empty_like(order)
    back[order] = np.arange(len(order))
    return pl.concat([describe(group, places) for group, places in enumerate(pieces) if len(places)])[back]


def _distinct(features: Array) -> tuple[Array, Array]:
    used = np.bincount(features) > 0
    return np.flatnonzero(used), (used.cumsum() - 1).take(features)
