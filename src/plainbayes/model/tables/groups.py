"""Rows that are not independent: several of one person, or copies of one row.

A model that has counted one of them knows the others, so they are held out together. A `share` is the chance that a
row of the input is in the table, which may be a sample.
"""

from collections.abc import Collection
from typing import Any

import numpy as np

from plainbayes.families.labels import Labels
from plainbayes.model.sampling import row_keys, scramble
from plainbayes.model.tables.column import Column
from plainbayes.model.tables.kinds import GROUP, IGNORE, by_column, is_named_like_id, may_name_subjects
from plainbayes.model.tables.table import Table
from plainbayes.records import Array

_FEWEST_GROUPS, _FEWEST_COPIES = 20, 5
_MOST_ROWS = 20  # of one subject; a shop or a product with more is a category, which new rows will have too
_LEAST_REPEATED = 0.02  # of the rows; fewer move a score by under a point
_COMPARED_COLUMNS = 50
_UNLIKELY = np.log(0.05)  # twins that a row would have by chance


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
        if fixed.get(name, IGNORE) == IGNORE and table.column(name).storage in (
            "integer",
            "float",
            "object",
            "category",
        ):
            later, earlier = _pairs(groups_by(table.column(name)), share)
            if _agree(labels.codes, later, earlier, 0.5) and (is_named_like_id(name) or _alike(table, later, earlier)):
                found[name] = len(later)
    return fixed | {max(found, key=found.__getitem__): GROUP} if found else chosen


def _pairs(groups: Array, share: float) -> tuple[Array, Array]:
    """The later rows of each group beside its first, or none unless the groups are many and small."""
    sizes, later = np.bincount(groups), np.flatnonzero(groups != np.arange(len(groups)))
    usual_size = 1 + (sizes.take(groups).mean() - 1) / share
    are_subjects = np.count_nonzero(sizes > 1) >= _FEWEST_GROUPS and 1 + _LEAST_REPEATED <= usual_size <= _MOST_ROWS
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


def one_of_each(groups: Array, labels: Labels) -> tuple[Array, Labels]:
    """A random row for each group and class, which weighs as much as all of them."""
    order = labels.weighted_rows()
    order = order[np.argsort(row_keys(0, len(order)))]
    _, firsts, codes = np.unique((groups * len(labels.classes) + labels.codes)[order], True, True)
    rows, weights = order[firsts], np.bincount(codes, labels.weight_of_each()[order]).astype(np.float64)
    return rows, labels._replace(codes=labels.codes[rows], weights=weights)


def copied_rows(table: Table, names: Collection[str], share: float = 1.0) -> Array | None:
    """For each row the first that equals it, if the table repeats rows that are too unusual to recur by chance."""
    n_rows, keys = table.shape[0], np.zeros(table.shape[0], np.uint64)
    fewest = max(_LEAST_REPEATED * share * n_rows, _FEWEST_COPIES)
    for done, column in enumerate(map(table.column, names), 1):
        is_number = column.storage in ("integer", "float")
        keys = scramble(keys) + (column.numbers().astype(float).view(np.uint64) if is_number else column.distinct.codes)
        # A few columns of measurements tell all the rows apart, which spares the rest.
        is_due = (done > 2 and done.bit_count() == 1) or done == len(names)
        if is_due and np.count_nonzero(np.diff(np.sort(keys)) == 0) < fewest:
            return None
    each, firsts = np.arange(n_rows), firsts_of(keys)
    columns = [table.column(name).distinct.codes for name in names]
    log_twins = np.log(n_rows / share) + sum(np.log(np.bincount(codes).take(codes) / n_rows) for codes in columns)
    copies, leaders = np.where(log_twins < _UNLIKELY, firsts, each), np.flatnonzero(firsts == each)
    # Columns that go together make unlikely rows recur too, but then others nearly equal them.
    alone = leaders[_have_no_neighbour([codes[leaders] for codes in columns], len(leaders))]
    return copies if (np.bincount(copies)[alone] - 1).sum() >= fewest else None


def _have_no_neighbour(columns: list[Array], n_rows: int) -> Array:
    """Which of these different rows stay unique without a quarter of the columns, for all quarters but one."""
    quarters = np.zeros((4, n_rows), np.uint64)
    for place, codes in enumerate(columns):
        quarters[place % 4] = scramble(quarters[place % 4] + codes + np.uint64(place + 1))
    without = map(firsts_of, quarters.sum(axis=0) - quarters)
    alone: Array = np.sum([np.bincount(firsts).take(firsts) > 1 for firsts in without], axis=0) <= 1
    return alone
