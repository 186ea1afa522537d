"""Telling copies of a row, which must be held out together, from rows that are equal by chance."""

from collections.abc import Collection

import numpy as np

from plainbayes.model.sampling import scramble
from plainbayes.model.tables.groups import LEAST_REPEATED, firsts_of
from plainbayes.model.tables.table import Table
from plainbayes.records import Array

UNLIKELY = np.log(0.05)  # twins that a row would have by chance
_FEWEST_COPIES = 5


def copied_rows(table: Table, names: Collection[str], share: float = 1.0) -> Array | None:
    """For each row the first that equals it, if the table repeats rows that are too unusual to recur by chance.

    The table holds this `share` of the input.
    """
    n_rows, keys = table.shape[0], np.zeros(table.shape[0], np.uint64)
    fewest = max(LEAST_REPEATED * share * n_rows, _FEWEST_COPIES)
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
    copies, leaders = np.where(log_twins < UNLIKELY, firsts, each), np.flatnonzero(firsts == each)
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
