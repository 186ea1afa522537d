"""The automatic model's two fitted steps: choosing its terms on a sample, and weighting them."""

from collections.abc import Callable
from dataclasses import replace
from functools import reduce

from plainbayes.families.base import Labels
from plainbayes.model.automatic.growing import grow
from plainbayes.model.automatic.held_out import Fingerprints, hold_out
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
    held = hold_out(reduce(Fingerprints.joined, (part.fingerprints(sample) for part in parts)), labels)
    # Text alone has no offsets, so that a row with no known word gets the prior.
    fit = WeightFit(held, model.class_count, labels.totals, any(isinstance(part, TablePart) for part in parts))
    offers: dict[WeightedPart, Callable[[], WeightedPart]] = {
        part: part.offer(sample, fit) for part in parts if not (growing and isinstance(part, TablePart))
    }
    # Last, so that its new terms are chosen for what the other parts leave unexplained.
    grown = {part: grow(part, sample, labels, fit) for part in parts if isinstance(part, TablePart) and growing}
    if not grown:
        fit.solve()
    fit.temper()
    offers.update(grown.items())
    return replace(model, parts=tuple(offers[part]() for part in parts), offsets=fit.offsets)
