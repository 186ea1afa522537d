"""From a table model's settings to a fitted model, in three steps that also serve files and clusters.

1. `plan` chooses the layout from a sample. 2. `Model.learn` counts every row. 3. `calibrate` fits the weights.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from plainbayes.errors import InputError, listed, quoted
from plainbayes.families.base import Labels
from plainbayes.families.prior import Prior
from plainbayes.model.core import Model
from plainbayes.model.inputs.labels import read_labels, relabelled, united
from plainbayes.model.inputs.parameters import given_priors, non_negative
from plainbayes.model.tables.kinds import CATEGORY, DATE, NUMBER, TEXT, choose_kinds
from plainbayes.model.tables.schema import TableSchema
from plainbayes.model.tables.table import Table
from plainbayes.model.textbook import textbook_parts
from plainbayes.records import Array
from plainbayes.text import Tokenizer

METHODS = ("textbook", "gaussian", "multinomial", "complement", "bernoulli", "categorical")


@dataclass(frozen=True)
class Recipe:
    """The parameters of `NaiveBayes`, which documents them."""

    method: str = "textbook"
    kinds: Mapping[Any, str] | None = None
    priors: Any = None
    alpha: float = 1.0
    tokenizer: str | Callable[[str], Iterable[str]] | None = None

    def fit(self, X: Any, y: Any, sample_weight: Any = None, classes: Array | None = None) -> Model:
        table = Table.of(X)
        labels = read_labels(y, table.shape[0], sample_weight).with_weight()
        model = self.plan(table, labels, classes)
        table = model.schema.accept(table)
        return self.calibrate(model.learn(table, labels), table, labels)

    def plan(self, sample: Table, labels: Labels, classes: Array | None = None) -> Model:
        """A model with a layout and no rows. `classes` may declare more than the sample has."""
        if self.method not in METHODS:
            raise InputError(f"{quoted(self.method)} is no method. Choose from {listed(METHODS)}.")
        if classes is not None:
            labels = relabelled(labels, united(classes, labels.classes))
        schema = self._schema(sample)
        parts = textbook_parts(schema, non_negative(self.alpha, "alpha"), *self._tokenizer())
        declared = classes is not None
        return Model.empty(
            schema, labels.classes, self._prior(labels.classes), parts, declared=declared, allowed=classes
        )

    def calibrate(self, model: Model, sample: Table, labels: Labels) -> Model:
        """The model with its weights fitted to the sample, whose rows it has counted."""
        return model

    def _schema(self, sample: Table) -> TableSchema:
        kinds, left_out = choose_kinds(sample, self.kinds)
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
        priors = self.priors
        if isinstance(priors, Mapping):
            if set(priors) != set(classes.tolist()):
                raise InputError(f"priors names {listed(priors)}, but the classes are {listed(classes)}.")
            priors = [priors[label] for label in classes.tolist()]
        return Prior(given_priors(priors, "priors", sum_to_one=True), scored=self.method != "complement")

    def _tokenizer(self) -> tuple[Tokenizer, Any]:
        if callable(self.tokenizer):
            return Tokenizer(), self.tokenizer
        if self.tokenizer not in (None, "segmented"):
            raise InputError(f"tokenizer must be None, 'segmented' or a function. Got {quoted(self.tokenizer)}.")
        return Tokenizer(self.tokenizer or "any_script"), None
