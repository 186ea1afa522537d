"""Rows that are not independent, because several are of one person or thing.

A model that has counted one of them knows the others, so they are held out together. A `share` is the chance that a
row of the input is in the table, which may be a sample.
"""

from typing import Any

import numpy as np

from plainbayes.families.labels import Labels
from plainbayes.model.sampling import row_keys
from plainbayes.model.tables.column import Column
from plainbayes.model.tables.kinds import GROUP, IGNORE, by_column, is_named_like_id, may_name_subjects
from plainbayes.model.tables.table import Table
from plainbayes.records import Array

_FEWEST_GROUPS = 20  # to recognise them by
_ENOUGH_GROUPS = 100  # to fit weights to
_MOST_ROWS = 20  # of one subject; a shop or a product with more is a category, which new rows will have too
LEAST_REPEATED = 0.02  # of the rows; fewer move a score by under a point
_COMPARED_COLUMNS = 50
_ID_STORAGE = "integer", "float", "object", "category"


def firsts_of(keys: Array) -> Array:
    """For each row, the first one with its key."""
    _, firsts, codes = np.unique(keys, return_index=True, return_inverse=True)
    return firsts.take(codes)


def groups_by(column: Column) -> Array:
    """For each row, the first one with its value. A gap is a group of its own."""
    codes, values = column.distinct
    is_gap = np.isnan(values) if values.dtype.kind in "fiu" else np.array([name is None for name in column.named.names])
    return np.where(is_gap.take(codes), np.arange(len(codes)), firsts_of(codes))


def with_group_column(table: Table, chosen: Any, labels: Labels, share: float = 1.0) -> Any:
    """The user's kinds, and that of a group for a column whose values each name a few rows of one class."""
    fixed = by_column(table, chosen, "kinds")
    if GROUP in fixed.values():
        return chosen
    found = {}
    for name in filter(may_name_subjects, table.names):
        if fixed.get(name, IGNORE) == IGNORE and table.column(name).storage in _ID_STORAGE:
            later, earlier = _pairs(groups_by(table.column(name)), share)
            if _agree(labels.codes, later, earlier, 0.5) and (is_named_like_id(name) or _alike(table, later, earlier)):
                found[name] = len(later)
    return fixed | {max(found, key=found.__getitem__): GROUP} if found else chosen


def _pairs(groups: Array, share: float) -> tuple[Array, Array]:
    """The later rows of each group beside its first, or none unless the groups are many and small."""
    sizes, later = np.bincount(groups), np.flatnonzero(groups != np.arange(len(groups)))
    usual_size = 1 + (sizes.take(groups).mean() - 1) / share
    are_subjects = np.count_nonzero(sizes > 1) >= _FEWEST_GROUPS and 1 + LEAST_REPEATED <= usual_size <= _MOST_ROWS
    later = later if are_subjects else later[:0]
    return later, groups[later]


def _agree(codes: Array, later: Array, earlier: Array, least: float) -> bool:
    """Whether the pairs' codes agree beyond doubt, and close this much of the gap that chance would leave."""
    if not len(later):
        return False
    chance = np.square(np.bincount(codes) / len(codes)).sum()
    excess = (codes[later] == codes[earlier]).mean() - chance
    return bool(excess >= least * (1 - chance) and excess > 2.5 * np.sqrt(chance * (1 - chance) / len(later)))


def _alike(table: Table, later: Array, earlier: Array) -> bool:
    """Whether the pairs share many other cells, as a person's rows do and those of one body mass index do not."""
    names = table.names[:_COMPARED_COLUMNS]
    n_shared = sum(_agree(table.column(name).distinct.codes, later, earlier, 0.9) for name in names)
    return n_shared >= max(len(names) / 3, 3)


def independent_rows(sample: Table, labels: Labels, group: str | None) -> tuple[Table, Labels]:
    """A random row for each group and class, as heavy as all of them, unless a few large groups leave too little."""
    if group is None:
        return sample, labels
    order = labels.weighted_rows()
    order = order[np.argsort(row_keys(0, len(order)))]
    keys = groups_by(sample.column(group)) * len(labels.classes) + labels.codes
    _, firsts, codes = np.unique(keys[order], return_index=True, return_inverse=True)
    if len(firsts) < min(_ENOUGH_GROUPS, len(order) / _MOST_ROWS):
        return sample, labels
    rows, weights = order[firsts], np.bincount(codes, labels.weight_of_each()[order]).astype(np.float64)
    return sample.take(rows), labels._replace(codes=labels.codes[rows], weights=weights)
