"""A first look at a table: its columns, gaps, classes, correlations and suspicious zeros."""

import os
from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from plainbayes.analysis.profiling.columns import (
    Summary,
    commonest_first,
    of_categories,
    of_numbers,
    of_strings,
    value_counts,
)
from plainbayes.analysis.profiling.correlations import correlations
from plainbayes.analysis.profiling.result import FIGURES, STRONG, Profile
from plainbayes.errors import InputError, note
from plainbayes.files.source import read_table
from plainbayes.kernels.threads import run_tasks
from plainbayes.model.tables.cells import as_category
from plainbayes.model.tables.column import Column
from plainbayes.model.tables.kinds import AS_ASKED, CATEGORY, DATE, IGNORE, NUMBER, by_column, choose_kinds
from plainbayes.model.tables.strings import strings
from plainbayes.model.tables.table import Table

_FIRST_ROWS, _FEWEST_PAIRED = 5, 10
_MOST_CORRELATED, _MOST_PRODUCTS = 2000, 2e10  # columns; rows times columns squared
_SCHEMA = (
    dict.fromkeys(["column", "kind"], pl.String)
    | dict.fromkeys(["gaps", "distinct"], pl.Int64)
    | dict.fromkeys(FIGURES, pl.Float64)
    | {"zeros": pl.Int64, "suspicious_zeros": pl.Boolean, "commonest": pl.String, "commonest_rows": pl.Int64}
    | {"earliest": pl.String, "latest": pl.String, "length": pl.Float64}
)


def profile(table: Any, target: Any = None, kinds: Mapping[Any, str] | None = None) -> Profile:
    """Describe a pandas or Polars frame, a 2-D array, a list of documents or a file. Nothing in it is changed.

    Parameters
    ----------
    target : column name or place, optional
        The column whose classes to count.
    kinds : dict, optional
        As for `NaiveBayes`, which tells the kinds of the other columns in the same way.

    Examples
    --------
    >>> import polars as pl
    >>> table = pl.DataFrame({"age": [17, None, 19], "result": ["pass", "fail", "pass"]})
    >>> profile(table, target="result").columns.select("column", "kind", "gaps").rows()
    [('age', 'number', 1), ('result', 'target', 0)]
    """
    table = Table.of(read_table(table) if isinstance(table, str | os.PathLike | pl.LazyFrame) else table)
    if target.__hash__ is None:  # a series, an array or a list
        raise InputError("target is the name of one of the table's columns, not the labels themselves.")
    target = None if target is None else next(iter(by_column(table, {target: None}, "target")))
    used, left_out = choose_kinds(table, kinds)
    kind_of = used | {name: IGNORE if why == AS_ASKED else "identifier" for name, why in left_out.items()}
    columns, row_gaps = list(map(table.column, table.names)), np.zeros(table.shape[0], np.int32)
    facts, numbers = [], {}
    for start in range(0, len(columns), 16):  # so that few masks of gaps are held at a time
        group = columns[start : start + 16]
        for column, found in zip(group, run_tasks(lambda own: _summary(own, kind_of[own.name]), group), strict=True):
            n_gaps = 0 if found.gaps is None else np.count_nonzero(found.gaps)
            if n_gaps:
                row_gaps += found.gaps
            kind = "target" if column.name == target else kind_of[column.name]
            facts.append({"column": column.name, "kind": kind, "gaps": n_gaps, **found.facts})
            if (
                kind_of[column.name] == NUMBER
                and found.facts["distinct"] > 1
                and 0 < found.facts.get("std", 0) < np.inf
            ):
                numbers[column.name] = found

    classes = None if target is None else _classes(table.column(target))
    first_rows = zip(table.names, zip(*table.take(slice(_FIRST_ROWS)).rows, strict=True), strict=True)
    head = pl.DataFrame({name: strings(list(map(as_category, cells))) for name, cells in first_rows})
    return Profile(head, pl.from_dicts(facts, _SCHEMA), row_gaps, classes, *_correlated(numbers, table.shape[0]))


def _classes(column: Column) -> pl.DataFrame:
    counts = dict(sorted(value_counts(column)[0].items(), key=commonest_first))
    rows = np.fromiter(counts.values(), np.int64)
    return pl.DataFrame({"class": strings(list(counts)), "rows": rows, "share": rows / rows.sum()})


def _summary(column: Column, kind: str) -> Summary:
    if kind in (NUMBER, DATE):
        return of_numbers(column, kind == DATE)
    if kind != CATEGORY and column.storage == "object":
        return of_strings(column)
    if kind != CATEGORY and column.storage in ("integer", "float"):
        found = of_numbers(column)
        return Summary({"distinct": found.facts["distinct"]}, found.gaps)
    return of_categories(column)


def _correlated(numbers: dict[str, Summary], n_rows: int) -> tuple[pl.DataFrame, pl.DataFrame, int]:
    """The matrix, the strong pairs, and the number of rows that they are from."""
    names = list(numbers)[:_MOST_CORRELATED]
    note(f"Columns of numbers past the first {_MOST_CORRELATED:,}, not correlated", len(numbers) - len(names))
    columns: list[Any] = [numbers[name].numbers for name in names]
    if n_rows * len(names) ** 2 > _MOST_PRODUCTS:
        rows = np.sort(np.random.default_rng(0).choice(n_rows, int(_MOST_PRODUCTS / len(names) ** 2), replace=False))
        columns, n_rows = [column.take(rows) for column in columns], len(rows)
    means, scales = (np.array([numbers[name].facts[key] for name in names]) for key in ("mean", "std"))
    matrix, paired = correlations(columns, means, scales) if names else np.zeros((2, 0, 0))
    first, second = np.nonzero(np.triu((np.abs(matrix) >= STRONG) & (paired >= _FEWEST_PAIRED), 1))
    strongest = np.argsort(-np.abs(matrix[first, second]), kind="stable")
    labels, first, second = strings(names), first[strongest], second[strongest]
    pairs = pl.DataFrame({"first": labels[first], "second": labels[second], "correlation": matrix[first, second]})
    frame = pl.DataFrame([pl.Series(name, own, nan_to_null=True) for name, own in zip(names, matrix, strict=True)])
    return frame, pairs, n_rows
