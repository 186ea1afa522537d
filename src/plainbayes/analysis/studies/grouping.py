"""Which rows belong together, and so are held out together."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from plainbayes.analysis.scoring.giveaways import typed_columns
from plainbayes.analysis.studies.dataset import Dataset
from plainbayes.analysis.studies.models import final_step
from plainbayes.errors import InputError
from plainbayes.model.inputs.distinct import distinct
from plainbayes.model.inputs.shapes import column_names
from plainbayes.model.tables.copies import copied_rows
from plainbayes.model.tables.groups import firsts_of, groups_by
from plainbayes.model.tables.kinds import TEXT, group_column
from plainbayes.records import Array

_MOST_STOCK_PHRASES = 100


def find_groups(data: Dataset, groups: Any, model: Any) -> Array:
    """For each row, the first of the rows that must stay on its side: its group, or copies of it or its document."""
    each = np.arange(data.n_rows)
    if groups is not None:
        if np.shape(groups) != each.shape:
            raise InputError(f"groups has the shape {np.shape(groups)}, but X needs ({data.n_rows},).")
        return firsts_of(distinct(np.asarray(groups)).codes)
    route, last = final_step(model)
    kinds = getattr(last, "kinds", None)
    if route:  # a pipeline's earlier steps may make other columns than X has
        names = column_names(data.X) or ()
        kinds = {name: kind for name, kind in kinds.items() if name in names} if isinstance(kinds, Mapping) else None
    if not (typed := typed_columns(data.X, data.labels, kinds)):
        return each
    table, kinds, left_out = typed
    if (group := group_column(left_out)) is not None:
        return groups_by(table.column(group))
    texts = [name for name, kind in kinds.items() if kind == TEXT]
    firsts, has_text = np.zeros_like(each), np.zeros(data.n_rows, bool)
    for name in texts:
        codes, documents = table.column(name).named
        # Beside other columns, a few stock phrases are values that rows share, and no documents.
        if len(texts) == len(kinds) or len(documents) > min(_MOST_STOCK_PHRASES, data.n_rows / 2):
            read = np.array([text and text.strip().lower() for text in documents], object)  # as a model sees them
            firsts = firsts_of(firsts * data.n_rows + distinct(read).codes.take(codes))
            has_text |= np.array(list(map(bool, documents))).take(codes)
    copies = None if has_text.all() else copied_rows(table, kinds)
    return np.where(has_text, firsts, each if copies is None else copies)
