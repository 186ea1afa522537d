"""A table's columns as the matrices that the families read."""

from collections.abc import Sequence
from datetime import timedelta
from itertools import repeat
from typing import Any

import numpy as np

from plainbayes.families.matrices import Columns, Dense, Matrix, dense_matrix
from plainbayes.kernels.threads import run_tasks
from plainbayes.model.tables.cells import as_category, as_days, as_number
from plainbayes.model.tables.column import Column, note_unreadable
from plainbayes.model.tables.levels import UNSEEN, Levels, note_strangers
from plainbayes.model.tables.table import Table
from plainbayes.records import Array

_FEW_ROWS = 16  # which plain Python reads sooner than any library visits the columns
_THREADED_ROWS = 20_000


def numbers_of(table: Table, names: Sequence[str]) -> Matrix:
    """These columns as numbers, with NaN for gaps. The table's `dates` become days since 1970."""
    source = table.source
    if isinstance(source, np.ndarray) and source.dtype.kind in "fiub" and list(names) == list(table.names):
        matrix = dense_matrix(source)
    elif table.shape[0] <= _FEW_ROWS:
        matrix = Dense(np.array([_row_numbers(table, row, names) for row in table.rows], np.float64))
    else:
        matrix = Columns([table.column(name).numbers(name in table.dates) for name in names])
    matrix.names = names
    return matrix


def codes_of(table: Table, names: Sequence[str], levels: Sequence[Levels], gap: int = UNSEEN) -> Matrix:
    """Each cell's place among its column's levels, `gap` for a gap, or UNSEEN, which is noted."""
    if table.shape[0] <= _FEW_ROWS:
        return Dense(np.array([_row_codes(table, row, names, levels, gap) for row in table.rows], np.float64))

    def recode(pair: tuple[Column, Levels]) -> tuple[Array, int, int]:
        (codes, found), known = pair[0].named, pair[1]
        places = np.fromiter(map(known.places.get, found, repeat(UNSEEN)), np.int32, len(found))  # type: ignore[arg-type]
        strange = places < 0
        for place in np.flatnonzero(strange).tolist():
            name = found[place]
            places[place], strange[place] = (gap, False) if name is None else (known.nearest(name), True)
        uses = np.bincount(codes, minlength=len(found)) * strange if strange.any() else np.zeros(len(found), int)
        return places.take(codes), int(uses[places < 0].sum()), int(uses[places >= 0].sum())

    results = _each(table, recode, list(zip(map(table.column, names), levels, strict=True)))
    for name, (_, n_unseen, n_respelled) in zip(names, results, strict=True):
        note_strangers(name, n_unseen, n_respelled)
    return Columns([codes for codes, _, _ in results])


def levels_of(table: Table, names: Sequence[str]) -> tuple[Levels, ...]:
    """The categories that occur in each of these columns."""
    return tuple(_each(table, lambda column: Levels.of(column.named.names), list(map(table.column, names))))


def _each(table: Table, work: Any, tasks: list[Any]) -> list[Any]:
    return run_tasks(work, tasks) if table.shape[0] >= _THREADED_ROWS else list(map(work, tasks))


def _row_numbers(table: Table, row: Sequence[Any], names: Sequence[str]) -> list[float | None]:
    numbers, places = [], table.places
    for name in names:
        cell = row[places[name]]
        if name in table.dates or not isinstance(cell, float | int):
            cell = as_days(cell) if name in table.dates else as_number(cell)
            if cell is None:
                note_unreadable(name, name in table.dates, 1)
        numbers.append(cell)
    return numbers


def _row_codes(table: Table, row: Sequence[Any], names: Sequence[str], levels: Sequence[Levels], gap: int) -> list[int]:
    codes, places = [], table.places
    for name, known in zip(names, levels, strict=True):
        category = as_category(cell := row[places[name]])
        code = gap if category is None else known.places.get(category)
        if code is None and isinstance(cell, timedelta):  # a whole column gives Python's, which pandas words otherwise
            code = known.places.get(str(timedelta(cell.days, cell.seconds, cell.microseconds)))
        if code is None:
            code = known.nearest(category or "")
            note_strangers(name, int(code < 0), int(code >= 0))
        codes.append(code)
    return codes
