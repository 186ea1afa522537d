"""Finding a column that alone nearly tells the class, as one that is filled in afterwards does."""

import warnings
from typing import Any, NamedTuple

import numpy as np

from plainbayes.errors import DataNote, InputError
from plainbayes.families.labels import Labels
from plainbayes.model.parts import Schema
from plainbayes.model.tables.column import Column
from plainbayes.model.tables.groups import with_group_column
from plainbayes.model.tables.kinds import CATEGORY, DATE, TEXT, choose_kinds
from plainbayes.model.tables.schema import TableSchema
from plainbayes.model.tables.table import Table
from plainbayes.records import Array

_FEWEST_ROWS, _MOST_ROWS, _MOST_CELLS = 30, 8_000, 250_000
_EXPLAINED = 0.55  # of the uncertainty about the class
_MENDED = 2 / 3  # of the baseline's mistakes


class Giveaway(NamedTuple):
    column: str
    accuracy: float  # of guessing each row's class from the other rows' values in this column alone


def typed_columns(X: Any, labels: Labels, kinds: Any = None) -> tuple[Table, dict[str, str], dict[str, str]] | None:
    """X as a table with what `choose_kinds` makes of it, or None for input such as a sparse matrix."""
    try:
        table = Table.of(X)
        return table, *choose_kinds(table, with_group_column(table, kinds, labels))
    except (InputError, TypeError):  # the model itself reports input that it cannot take
        return None


def giveaways_for(schema: Schema | None, X: Any, labels: Labels) -> list[Giveaway]:
    """Among the columns that a model uses. Another library's model has no schema."""
    typed = (schema.accept(X), schema.kinds) if isinstance(schema, TableSchema) else typed_columns(X, labels)
    return find_giveaways(*typed[:2], labels) if typed else []


def find_giveaways(table: Table, kinds: dict[str, str], labels: Labels) -> list[Giveaway]:
    """The strongest, and then any that are about as strong."""
    if len(kinds) < 2:
        return []
    rows = labels.weighted_rows()
    if len(rows) > (size := min(_MOST_ROWS, _MOST_CELLS // len(kinds))):
        rows = np.sort(np.random.default_rng(0).choice(rows, size, replace=False))
    actual = np.unique(labels.codes[rows], return_inverse=True)[1]
    if len(rows) < _FEWEST_ROWS or not actual.any():
        return []
    sample, shares = table.take(rows), np.bincount(actual) / len(rows)
    entropy = -(shares * np.log(shares)).sum()
    found = []
    with warnings.catch_warnings(action="ignore", category=DataNote):
        for name in kinds:
            accuracy, loss = _left_out_scores(_cells(sample.column(name), kinds[name]), actual, shares)
            mended = (accuracy - shares.max()) / (1 - shares.max())
            if mended >= _MENDED or (mended >= 0.5 and loss <= (1 - _EXPLAINED) * entropy):
                found.append(Giveaway(name, accuracy))
    found.sort(key=lambda giveaway: -giveaway.accuracy)
    return [giveaway for giveaway in found if giveaway.accuracy > min(found[0].accuracy - 0.03, 0.95)]


def _cells(column: Column, kind: str) -> Array:
    """A code for each category, or for each range of numbers. Gaps have their own, and all text shares one."""
    if kind == TEXT:
        return column.named.gaps.astype(np.intp)
    if kind == CATEGORY:
        return column.named.codes.astype(np.intp)
    numbers = column.numbers(kind == DATE)
    ordered = np.sort(numbers[~np.isnan(numbers)])
    edges = np.unique(ordered)
    if len(edges) > (most := int(2 * len(numbers) ** 0.5)):
        edges = ordered[:: 2 * len(ordered) // most]
    return np.where(np.isnan(numbers), 0, np.searchsorted(edges, numbers, side="right"))


def _left_out_scores(cells: Array, actual: Array, shares: Array) -> tuple[float, float]:
    """The accuracy and log loss of predicting each row from the others in its cell."""
    pairs, counts = np.unique(cells * len(shares) + actual, return_counts=True)
    cell, label = np.divmod(pairs, len(shares))
    votes = counts + shares[label]  # the shares smooth, and break ties
    loss = -(counts * np.log((votes - 1) / np.bincount(cell, counts)[cell])).sum()
    order = np.lexsort((-votes, cell))
    cell, votes, counts = cell[order], votes[order], counts[order]
    leads = np.diff(cell, prepend=-1) != 0
    runner_up = np.where(np.diff(cell, append=-1) == 0, np.roll(votes, -1), 0)
    right = leads & (votes - 1 >= np.maximum(runner_up, shares.max() - 1e-9))
    return float(counts[right].sum() / len(actual)), float(loss / len(actual))
