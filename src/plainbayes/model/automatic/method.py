"""The automatic model's two fitted steps: choosing its terms on a sample, and weighting them."""

from collections.abc import Callable
from dataclasses import replace

from plainbayes.families.labels import Labels
from plainbayes.model.automatic.growing import grow
from plainbayes.model.automatic.held_out import hold_out_by_part
from plainbayes.model.automatic.table_part import TablePart
from plainbayes.model.automatic.weights import WeightedPart, WeightFit
from plainbayes.model.core import Model
from plainbayes.model.tables.table import Table


def fit_weights(model: Model, sample: Table, labels: Labels, growing: bool = False) -> Model:
    """The model with its weights and offsets fitted to the sample, whose rows it has counted.

    If it has counted no others, it may be `growing` new terms.
    """
    parts = [part for part in model.parts if isinstance(part, WeightedPart)]
    if not parts:
        return model
    is_text = [not isinstance(part, TablePart) for part in parts]
    held = hold_out_by_part([part.fingerprints(sample) for part in parts], is_text, labels)
    # Text alone has no offsets, so that a row with no known word gets the prior.
    fit = WeightFit(held[0], model.class_count, labels.totals, not all(is_text))
    offers: dict[WeightedPart, Callable[[], WeightedPart]] = {}
    grows = growing and not all(is_text)
    # A table grows last, so that its new terms are chosen for what the other parts leave unexplained.
    for part, own in sorted(zip(parts, held, strict=True), key=lambda pair: grows and isinstance(pair[0], TablePart)):
        fit.held = own
        offers[part] = (
            grow(part, sample, labels, fit) if grows and isinstance(part, TablePart) else part.offer(sample, fit)
        )
    if not grows:
        fit.solve()
    fit.temper()
    return replace(model, parts=tuple(offers[part]() for part in parts), offsets=fit.offsets)
