"""Telling what each column is: a number, a category, a date, free text, or an identifier."""

import re
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from plainbayes.errors import InputError, listed, quoted, suggestion
from plainbayes.model.tables.cells import as_days, as_number
from plainbayes.model.tables.column import Column
from plainbayes.model.tables.table import Table
from plainbayes.records import Array

NUMBER, CATEGORY, DATE, TEXT, IGNORE, GROUP = KINDS = ("number", "category", "date", "text", "ignore", "group")
AS_ASKED, IDENTIFIER = "as asked", "an identifier"
GROUPING = "groups the rows; to learn from it, give it the kind category"

_SAMPLE = 2_000  # rows that decide a kind
_FEWEST_IDS = 30  # among fewer rows, real categories may all differ too
_FEWEST_ROW_NUMBERS, _FEWEST_SINGLE_STEPS = 50, 15
ID_NAME = re.compile(r"(?:^|[^a-z])(?:id|uuid|guid|unnamed: 0)$|^id[^a-z]|^$|[编序学工账帐单]号")
_MAYBE_ID_NAME = re.compile(r"id$|(?:^|[^a-z])(?:key|index|no|nr|number|row)$")  # also "paid" and "price index"
_ISO_DATE = re.compile(r"\s*\d{4}[-/]\d\d[-/]\d\d")
_LEADING_ZERO = re.compile(r"\s*0\d")
# Two characters of a script without spaces carry about one word.
_WORD = re.compile(r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]{1,2}|[^\W\d_]\S*")


def choose_kinds(
    table: Table, chosen: Mapping[Any, str] | None = None, binned: Collection[str] = ()
) -> tuple[dict[str, str], dict[str, str]]:
    """The kind of each column that is used, and the reason for each that is left out.

    `chosen` holds the user's own kinds, by name or by place. A column that the user has `binned` is no row counter.
    """
    fixed = by_column(table, chosen, "kinds")
    for name, kind in fixed.items():
        if kind not in KINDS:
            raise InputError(f"{quoted(kind)} is no kind for column {quoted(name)}. Choose from {listed(KINDS)}.")
    if len(groups := [name for name, kind in fixed.items() if kind == GROUP]) > 1:
        raise InputError(f"Only one column can name the groups of rows, not {listed(groups)}.")
    n_rows = table.shape[0]
    sample = table
    if n_rows > _SAMPLE:  # at random, because a stride could fall in step with the rows
        sample = table.take(np.sort(np.random.default_rng(0).choice(n_rows, _SAMPLE, replace=False)))
    found = {name: fixed.get(name) or kind_of(sample.column(name), table) for name in table.names}
    reasons = {IGNORE: AS_ASKED, IDENTIFIER: IDENTIFIER, GROUP: GROUPING}
    guessed = [name for name, kind in found.items() if kind == NUMBER and name not in fixed and name not in binned]
    counters = [name for name in guessed if _counts_rows(sample.column(name), table)]
    n_used = sum(kind not in reasons for kind in found.values())
    if len(counters) < n_used:  # or else they are what the user is asking about
        found |= dict.fromkeys(counters, IDENTIFIER)
    kinds = {name: kind for name, kind in found.items() if kind not in reasons}
    return kinds, {name: reasons[kind] for name, kind in found.items() if kind in reasons}


def by_column(table: Table, chosen: Any, parameter: str) -> dict[str, Any]:
    """A parameter that maps columns, given by name or by place, to values; keyed by name."""
    if chosen is not None and not isinstance(chosen, Mapping):
        raise InputError(f"The {parameter!r} parameter must be a dict with columns as keys. Got {quoted(chosen)}.")
    named = {}
    for key, value in (chosen or {}).items():
        name = str(key)
        if name not in table.places and isinstance(key, int | np.integer) and 0 <= key < table.shape[1]:
            name = table.names[int(key)]
        if name not in table.places:
            raise InputError(f"{parameter} names {quoted(key)}, which is no column. {suggestion(name, table.names)}")
        named[name] = value
    return named


def kind_of(sample: Column, table: Table) -> str:
    storage = sample.storage
    if storage == "object":
        return _kind_of_cells(sample, table)
    if storage in ("integer", "float") and _is_numbering(sample, table.shape[0]):
        return IDENTIFIER
    return {"boolean": CATEGORY, "category": CATEGORY, "date": DATE}.get(storage, NUMBER)


def _counts_rows(sample: Column, table: Table) -> bool:
    """Also if the table is a thin sample itself: a sorted measurement with many steps of 1 would have ties too."""
    if table.shape[0] < _FEWEST_ROW_NUMBERS:
        return False
    if sample.storage == "object" and None in map(as_number, sample.distinct.values.tolist()):
        return False  # choosing kinds gives no note on unreadable cells
    # The sample's steps are too wide to tell by, but it spares most columns the look at all their rows.
    if not _rises(sample.numbers()):
        return False
    values = table.column(sample.name).numbers()
    if not _rises(values) or (values != np.rint(values)).any():
        return False
    steps = np.diff(values)
    return bool(steps.mean() <= 2 or np.count_nonzero(steps == 1) >= _FEWEST_SINGLE_STEPS)


def _rises(values: Array) -> bool:
    return bool((values[1:] > values[:-1]).all() and np.isfinite(values).all())


def spaced(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower().rstrip(". ")


def group_column(left_out: Mapping[str, str]) -> str | None:
    return next((name for name, reason in left_out.items() if reason == GROUPING), None)


def _is_numbering(sample: Column, n_rows: int) -> bool:
    """Whether numbers only name the rows. The less the column's name says so, the more its values must."""
    name = spaced(sample.name)
    if not (ID_NAME.search(name) or _MAYBE_ID_NAME.search(name)):
        return False
    values = sample.numbers().astype(np.float64)
    values = values[~np.isnan(values)]
    if len(values) < 10 or (values != np.rint(values)).any():
        return False
    differ = len(np.unique(values)) >= 0.9 * len(values)  # some rows may be there twice
    return differ and bool(ID_NAME.search(name) or 0.8 * n_rows < np.ptp(values) < 3 * n_rows)


def n_words(cells: list[str]) -> float:
    """On average, in the start of each."""
    return float(np.mean([len(_WORD.findall(cell[:200])) for cell in cells] or 0))


def _kind_of_cells(sample: Column, table: Table) -> str:
    codes, values = sample.distinct
    numbers = list(map(as_number, values.tolist()))
    filled = [place for place, number in enumerate(numbers) if number == number]
    cells, n_rows = values[filled].tolist(), int(np.bincount(codes)[filled].sum())
    strings = [cell for cell in cells if isinstance(cell, str)]
    if table.is_one_column and strings:
        return TEXT
    if not cells or all(isinstance(cell, bool | np.bool_) for cell in cells):
        return CATEGORY
    if all(map(_ISO_DATE.match, strings)) and None not in map(as_days, cells):
        return DATE

    all_differ = len(cells) == n_rows
    if all_differ and n_rows >= 10 and ID_NAME.search(spaced(sample.name)):
        return IDENTIFIER
    # Numbers that were read as strings, perhaps for the sake of a few cells. A few digit strings are codes.
    readable = numbers.count(None) <= len(cells) // 20 and not any(map(_LEADING_ZERO.match, strings))
    if readable and (len(strings) < len(cells) or len(cells) > 20 or any("." in cell for cell in strings)):
        return NUMBER

    varied = len(cells) > min(100, n_rows / 2)
    if n_words(strings) >= (1.5 if table.shape[1] == 1 else 2.5 if varied else 6):
        return TEXT
    if all_differ and n_rows >= _FEWEST_IDS:
        # In a long table, a sample may differ throughout though each value recurs.
        whole = table.column(sample.name)
        if len(whole.distinct.values) > 0.9 * table.shape[0] * n_rows / len(codes):
            return IDENTIFIER
    return CATEGORY
