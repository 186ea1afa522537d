"""The automatic model's two fitted steps: choosing its terms on a sample, and weighting them."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from plainbayes.families.labels import Labels
from plainbayes.model.automatic.growing import grow
from plainbayes.model.automatic.held_out import hold_out_by_part
from plainbayes.model.automatic.table_part import TablePart
from plainbayes.model.automatic.weights import WeightedPart, WeightFit
from plainbayes.model.core import Model
from plainbayes.model.tables.copies import copied_rows
from plainbayes.model.tables.groups import groups_by, usual_size, without_placeholders
from plainbayes.model.tables.kinds import group_column
from plainbayes.model.tables.schema import TableSchema
from plainbayes.model.tables.table import Table

_MANY_COPIES = 1.2  # of the usual row, itself included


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


def refit_weights(model: Model, sample: Table, labels: Labels) -> Model:
    """The weights for a model that has counted more rows than the sample that it was planned on.

    Where rows come in groups or copies, those counts hold a row's like, which the sample lacks and so cannot leave out.
    The planned weights then stay, and one observation weighs as much as a whole group.
    """
    schema, share = model.schema, min(float(labels.totals.sum() / model.class_count.sum()), 1.0)
    assert isinstance(schema, TableSchema)
    group = group_column(schema.left_out)
    groups = copied_rows(sample, schema.kinds, share) if group is None else groups_by(sample.column(group))
    if groups is None:
        return fit_weights(model, sample, labels)
    groups = without_placeholders(groups)
    if group is None and usual_size(groups, share) < _MANY_COPIES:
        return fit_weights(model, sample, labels)
    growth = np.clip(usual_size(groups, share) * len(np.unique(groups)) / len(groups), 1, 1 / share).item()
    parts = (replace(part, unit=part.unit * growth) if isinstance(part, TablePart) else part for part in model.parts)
    return replace(model, parts=tuple(parts))
