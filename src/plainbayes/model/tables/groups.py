"""Rows that are not independent, because several are of one person or thing.

A model that has counted one of them knows the others, so they are held out together. A `share` is the chance that a
row of the input is in the table, which may be a sample.
"""

import re
from typing import Any

import numpy as np

from plainbayes.errors import InputError
from plainbayes.families.labels import Labels
from plainbayes.model.sampling import row_keys
from plainbayes.model.tables.column import Column
from plainbayes.model.tables.kinds import GROUP, ID_NAME, IGNORE, by_column, spaced
from plainbayes.model.tables.table import Table
from plainbayes.records import Array

_FEWEST_GROUPS = 20  # to recognise them by
_ENOUGH_GROUPS = 100  # to fit weights to
_MOST_ROWS = 20  # of one subject; a value with more is a category, which new rows will have too
LEAST_REPEATED = 0.02  # of the rows; fewer can flatter a score but little
_COMPARED_COLUMNS = 50
_MOST_PLACEHOLDERS = 3
_PERSON = "(?:person|patient|subject|participant|respondent|student|pupil|employee|customer|client|member|user)"
_SURE_NAME = re.compile(rf"^id$|{_PERSON}.?id$|[学工]号")
_VAGUE_NAME = re.compile(rf"(?:^|[^a-z])(?:name|no|nr|number|{_PERSON}(?:id)?)\W*$|姓名|[卡案历]号")
# New rows will name these again, so what the model remembers of each is worth having.
_LASTING_THING = re.compile(r"product|item|sku|article|shop|store|merchant|vendor|supplier|brand|categ|商品|产品|店")


def firsts_of(keys: Array) -> Array:
    """For each row, the first one with its key."""
    _, firsts, codes = np.unique(keys, return_index=True, return_inverse=True)
    return firsts.take(codes)


def groups_by(column: Column) -> Array:
    """For each row, the first one with its value. A gap is a group of its own."""
    codes, values = column.distinct
    is_gap = np.isnan(values).take(codes) if values.dtype.kind in "fiu" else column.named.gaps
    return np.where(is_gap, np.arange(len(codes)), firsts_of(codes))


def may_name_subjects(name: str) -> bool:
    name = spaced(name)
    return bool(ID_NAME.search(name) or _VAGUE_NAME.search(name)) and not _LASTING_THING.search(name)


def with_group_column(table: Table, chosen: Any, labels: Labels, share: float = 1.0) -> Any:
    """The user's kinds, and that of a group for a column whose values each name a few rows of one class."""
    fixed = by_column(table, chosen, "kinds")
    if GROUP in fixed.values():
        return chosen
    names = [name for name in table.names if may_name_subjects(name) and fixed.get(name, IGNORE) == IGNORE]
    found = {name: n_later for name in names if (n_later := _later_rows_of_subjects(table, name, labels, share))}
    return fixed | {max(found, key=found.__getitem__): GROUP} if found else chosen


def _later_rows_of_subjects(table: Table, name: str, labels: Labels, share: float) -> int:
    """How many rows repeat an earlier one's subject, or 0 if the column does not name subjects."""
    column = table.column(name)
    if _codes(column) is None or column.storage in ("boolean", "date", "duration"):
        return 0
    groups = without_placeholders(groups_by(column))
    later = np.flatnonzero(groups != np.arange(len(groups)))
    if (
        len(np.unique(groups[later])) < _FEWEST_GROUPS
        or not 1 + LEAST_REPEATED <= usual_size(groups, share) <= _MOST_ROWS
    ):
        return 0
    if not _agree(labels.codes, later, groups[later], 0.5):
        return 0
    if _SURE_NAME.search(spaced(name)):
        return len(later)
    if column.storage in ("integer", "float"):  # in a measurement, near values say the same too
        firsts = np.unique(groups[later])
        values = column.numbers()[firsts]
        firsts = firsts[np.argsort(values)]
        is_measured = (values != np.rint(values)).any() or _agree(labels.codes, firsts[1:], firsts[:-1], 0.1)
        if is_measured and not ID_NAME.search(spaced(name)):
            return 0
    return len(later) if _alike(table, later, groups[later]) else 0


def _codes(column: Column) -> Array | None:
    """None for lists and the like, which the user may have left out for that reason."""
    try:
        return column.distinct.codes
    except (InputError, TypeError):
        return None


def without_placeholders(groups: Array) -> Array:
    """With each row alone whose value is far commoner than the others, as "unknown" or 0 is."""
    sizes = np.bincount(groups)
    commonest = np.sort(sizes[sizes > 0])[-_MOST_PLACEHOLDERS - 1 :]
    is_placed = sizes.take(groups) > max(3 * commonest[0], _MOST_ROWS)
    return np.where(is_placed, np.arange(len(groups)), groups) if is_placed.mean() < 0.5 else groups


def usual_size(groups: Array, share: float) -> float:
    """Of the group that a row is in, in the whole input."""
    return float(1 + (np.bincount(groups).take(groups).mean() - 1) / share)


def _agree(codes: Array, later: Array, earlier: Array, least: float) -> bool:
    """Whether the pairs' codes agree beyond doubt, and close this much of the gap that chance would leave."""
    if not len(later):
        return False
    chance = np.square(np.bincount(codes) / len(codes)).sum()
    excess = (codes[later] == codes[earlier]).mean() - chance
    return bool(excess >= least * (1 - chance) and excess > 2.5 * np.sqrt(chance * (1 - chance) / len(later)))


def _alike(table: Table, later: Array, earlier: Array) -> bool:
    """Whether the pairs share many other cells, as a person's rows do."""
    columns = [_codes(table.column(name)) for name in table.names[:_COMPARED_COLUMNS]]
    n_shared = sum(codes is not None and _agree(codes, later, earlier, 0.9) for codes in columns)
    return n_shared >= max(len(columns) / 3, 3)


def independent_rows(sample: Table, labels: Labels, group: str | None) -> tuple[Table, Labels]:
    """A random row for each group and class, as heavy as all of them, unless a few large groups leave too little."""
    if group is None:
        return sample, labels
    order = labels.weighted_rows()
    order = order[np.argsort(row_keys(0, len(order)))]
    keys = without_placeholders(groups_by(sample.column(group))) * len(labels.classes) + labels.codes
    _, firsts, codes = np.unique(keys[order], return_index=True, return_inverse=True)
    if len(firsts) < min(_ENOUGH_GROUPS, len(order) / _MOST_ROWS):
        return sample, labels
    rows, weights = order[firsts], np.bincount(codes, labels.weight_of_each()[order]).astype(np.float64)
    return sample.take(rows), labels._replace(codes=labels.codes[rows], weights=weights)
