"""From a table model's settings to a fitted model, in three steps that also serve files and clusters.

1. `plan` chooses the layout from a sample. 2. `Model.learn` counts every row. 3. `calibrate` fits the weights.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from plainbayes.errors import InputError, listed, note, quoted
from plainbayes.families.labels import Labels
from plainbayes.families.prior import Prior
from plainbayes.model.automatic.choosing import choose_features
from plainbayes.model.automatic.method import fit_weights, refit_weights
from plainbayes.model.automatic.table_part import TablePart
from plainbayes.model.automatic.text import WeightedWords
from plainbayes.model.core import Model
from plainbayes.model.inputs.labels import read_labels, relabelled, united
from plainbayes.model.inputs.parameters import given_priors, non_negative, priors_by_label
from plainbayes.model.parts import Part
from plainbayes.model.sampling import row_keys, sampled_rows
from plainbayes.model.tables.groups import independent_rows, with_group_column
from plainbayes.model.tables.kinds import CATEGORY, DATE, NUMBER, TEXT, by_column, choose_kinds, group_column
from plainbayes.model.tables.schema import TableSchema
from plainbayes.model.tables.table import Table
from plainbayes.model.textbook import textbook_parts
from plainbayes.model.words.part import MAX_WORDS, WordReading
from plainbayes.records import Array
from plainbayes.text import Tokenizer

METHODS = ("auto", "textbook", "gaussian", "multinomial", "complement", "bernoulli", "categorical")
_SAMPLE_ROWS, _SAMPLE_CELLS, _FEWEST_SAMPLE_ROWS = 50_000, 1 << 22, 5_000


@dataclass(frozen=True)
class Recipe:
    """The parameters of `NaiveBayes`, which documents them."""

    method: str = "auto"
    kinds: Mapping[Any, str] | None = None
    bins: Mapping[Any, Any] | None = None
    priors: Any = None
    alpha: float = 1.0
    tokenizer: str | Callable[[str], Iterable[str]] | None = None
    max_words: int = MAX_WORDS

    def fit(self, X: Any, y: Any, sample_weight: Any = None, classes: Array | None = None) -> Model:
        table = Table.of(X)
        labels = read_labels(y, table.shape[0], sample_weight).with_weight()
        sample, sample_labels = self.thinned(table, labels)
        model, sample = self.grouped(table, labels)._fit_sample(sample, sample_labels, classes)
        if sample.shape == table.shape or sample.shape[0] == np.count_nonzero(labels.weights):
            return model
        model = model.counted(model.schema.accept(table), labels)
        return self.calibrate(model, sample, sample_labels)

    def grouped(self, table: Table, labels: Labels, share: float = 1.0) -> "Recipe":
        """With the kind of any column that names groups of rows. The table holds this `share` of the input."""
        return replace(self, kinds=with_group_column(table, self.kinds, labels, share))

    def plan(self, sample: Table, labels: Labels, classes: Array | None = None) -> Model:
        """A model with a layout and no rows. `classes` may declare more than the sample has."""
        model, _ = self._fit_sample(*self.thinned(sample, labels), classes)
        return replace(model.emptied(), weighed_on=0.0)

    def calibrate(self, model: Model, sample: Table, labels: Labels) -> Model:
        """The model with its weights fitted to the `thinned` sample, whose rows it has counted."""
        if self.method != "auto":
            return model
        model = refit_weights(model, sample, relabelled(labels, model.classes))
        return replace(model, weighed_on=float(model.class_count.sum()))

    def thinned(self, table: Table, labels: Labels, keys: Array | None = None) -> tuple[Table, Labels]:
        """For the automatic method, no rows of weight zero, and a random sample if there are more than it needs."""
        n_rows, n_columns = table.shape
        size = min(max(_SAMPLE_CELLS // n_columns, _FEWEST_SAMPLE_ROWS), _SAMPLE_ROWS)
        if self.method != "auto":
            return table, labels
        rows = labels.weighted_rows()
        if is_thinned := len(rows) > 1.2 * size:
            rows = rows[sampled_rows(row_keys(0, len(rows)) if keys is None else keys[rows], labels.codes[rows], size)]
        if len(rows) == n_rows:
            return table, labels
        sample = table.take(rows)
        sample.is_sample = is_thinned or table.is_sample  # or else these are all the rows that will be counted
        return sample, labels.take(rows)

    def _fit_sample(self, sample: Table, labels: Labels, classes: Array | None) -> tuple[Model, Table]:
        """A whole model of these rows, and the rows as it accepts them."""
        if self.method not in METHODS:
            raise InputError(f"{quoted(self.method)} is no method. Choose from {listed(METHODS)}.")
        known = labels.classes if classes is None else united(classes, labels.classes)
        schema, parts = self._layout(sample, labels)
        model = Model.empty(schema, known, self._prior(known), parts, declared=classes is not None, allowed=classes)
        sample = schema.accept(sample)
        if self.method != "auto":
            return model.learn(sample, labels), sample
        rows, own = independent_rows(sample, labels, group_column(schema.left_out))
        model = fit_weights(model.learn(rows, own), rows, relabelled(own, known), growing=True)
        model = model if rows is sample else model.counted(sample, labels)
        return replace(model, weighed_on=float(model.class_count.sum())), sample

    def _layout(self, sample: Table, labels: Labels) -> tuple[TableSchema, tuple[Part, ...]]:
        edges, reading = by_column(sample, self.bins, "bins"), self._word_reading()
        schema, alpha = self._schema(sample), non_negative(self.alpha, "alpha")
        if self.method != "auto":
            if edges:
                raise InputError(f"Only the auto method has bins, and this is the {self.method} method.")
            return schema, textbook_parts(schema, alpha, reading)
        features, useless = choose_features(sample, labels, schema.kinds, edges)
        kinds = {name: kind for name, kind in schema.kinds.items() if name not in useless}
        schema = replace(schema, kinds=kinds, left_out=schema.left_out | useless)
        if not kinds:
            note("No column varies between the rows, so the model knows only the classes' shares")
        texts = tuple(WeightedWords.empty(name, *reading) for name in sorted(schema.columns(TEXT)))
        return schema, (TablePart.empty(features), *texts) if features else texts

    def columns_of(self, table: Table) -> tuple[dict[str, str], dict[str, str]]:
        """`choose_kinds` under these settings."""
        kinds, left_out = choose_kinds(table, self.kinds, by_column(table, self.bins, "bins"))
        if self.method == "gaussian" and {NUMBER, DATE}.isdisjoint(kinds.values()):  # so a counter is all that it has
            return choose_kinds(table, self.kinds, table.names)
        return kinds, left_out

    def _schema(self, sample: Table) -> TableSchema:
        kinds, left_out = self.columns_of(sample)
        for name, kind in list(kinds.items()):
            if self.method == "categorical" and kind != TEXT:
                kinds[name] = CATEGORY
            elif self.method == "gaussian" and kind not in (NUMBER, DATE):
                left_out[name] = f"{kind}, and the Gaussian model takes only numbers"
                del kinds[name]
        if not kinds:
            reasons = "; ".join(f"{quoted(name)}: {reason}" for name, reason in list(left_out.items())[:5])
            raise InputError(f"No column is left to learn from ({reasons}).")
        return TableSchema.of(sample, self.method, kinds, left_out)

    def _prior(self, classes: Array) -> Prior:
        priors = priors_by_label(self.priors, classes)
        if isinstance(priors, Mapping):
            if set(priors) != set(classes.tolist()):
                raise InputError(f"priors names {listed(priors)}, but the classes are {listed(classes)}.")
            priors = [priors[label] for label in classes.tolist()]
        return Prior(given_priors(priors, "priors", sum_to_one=True), scored=self.method != "complement")

    def _word_reading(self) -> WordReading:
        most = self.max_words
        if not isinstance(most, int | np.integer) or isinstance(most, bool) or most < 1:
            raise InputError(f"max_words must be a whole number, 1 or more. Got {quoted(most)}.")
        if callable(self.tokenizer):
            return Tokenizer(), self.tokenizer, int(most)
        if self.tokenizer not in (None, "segmented"):
            raise InputError(f"tokenizer must be None, 'segmented' or a function. Got {quoted(self.tokenizer)}.")
        return Tokenizer(self.tokenizer or "any_script"), None, int(most)
