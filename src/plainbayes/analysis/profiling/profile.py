"""A first look at a table: its columns, gaps, classes, correlations and suspicious zeros."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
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
from plainbayes.display import Block, Caution, Grid, Result, percent, shortened
from plainbayes.errors import InputError, listed, note, quoted
from plainbayes.files.source import read_table
from plainbayes.kernels.threads import run_tasks
from plainbayes.model.tables.cells import as_category, strings
from plainbayes.model.tables.column import Column
from plainbayes.model.tables.kinds import CATEGORY, DATE, IDENTIFIER, IGNORE, NUMBER, by_column, choose_kinds
from plainbayes.model.tables.table import Table
from plainbayes.records import Array

STRONG = 0.7  # a correlation
_FIRST_ROWS, _FEWEST_PAIRED = 5, 10
_MOST_CORRELATED, _MOST_PRODUCTS = 2000, 2e10  # columns; rows times columns squared
_LINES_SHOWN, _PAIRS_SHOWN, _COLUMNS_ACROSS = 60, 15, 10
_FIGURES = ("mean", "std", "min", "q1", "median", "q3", "max")
_SCHEMA = (
    dict.fromkeys(["column", "kind"], pl.String)
    | dict.fromkeys(["gaps", "distinct"], pl.Int64)
    | dict.fromkeys(_FIGURES, pl.Float64)
    | {"zeros": pl.Int64, "suspicious_zeros": pl.Boolean, "commonest": pl.String, "commonest_rows": pl.Int64}
    | {"earliest": pl.String, "latest": pl.String, "length": pl.Float64}
)


def profile(table: Any, target: Any = None, kinds: Mapping[Any, str] | None = None) -> "Profile":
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
    kind_of = used | {name: "identifier" if why == IDENTIFIER else IGNORE for name, why in left_out.items()}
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


@dataclass(frozen=True, repr=False, eq=False)
class Profile(Result):
    head: pl.DataFrame  # the first rows, as text
    columns: pl.DataFrame  # a row for each; a statistic that does not apply is null
    row_gaps: Array  # the number of gaps in each row
    classes: pl.DataFrame | None  # class, rows, share
    correlations: pl.DataFrame  # square: its rows are in the order of its columns
    pairs: pl.DataFrame  # first, second, correlation: the strong ones
    correlated_rows: int  # fewer than all only for a table that is both long and wide

    @property
    def suspicious_zeros(self) -> pl.DataFrame:
        """The columns in which 0 may stand for a missing value, with their number of `zeros`."""
        return self.columns.filter("suspicious_zeros", pl.col("kind") != "target").select("column", "zeros")

    def facts(self) -> dict[str, Any]:
        columns = [{key: value for key, value in row.items() if value is not None} for row in self.columns.to_dicts()]
        return {
            "rows": len(self.row_gaps),
            "head": self.head.to_dicts(),
            "columns": columns,
            "rows_by_gaps": self._rows_by_gaps(),
            "classes": None if self.classes is None else self.classes.to_dicts(),
            "correlations": {"columns": self.correlations.columns, "matrix": self.correlations.rows()},
            "correlated_rows": self.correlated_rows,
            "pairs": self.pairs.to_dicts(),
            "suspicious_zeros": self.suspicious_zeros.to_dicts(),
        }

    def _rows_by_gaps(self) -> dict[int, int]:
        return {n_gaps: n_rows for n_gaps, n_rows in enumerate(np.bincount(self.row_gaps).tolist()) if n_rows}

    def blocks(self) -> list[Block]:
        n_rows, shown = len(self.row_gaps), self.columns.head(_LINES_SHOWN)
        more = f" The first {len(shown)} columns are shown." * (len(shown) < len(self.columns))
        blocks: list[Block] = [f"Rows: {n_rows:,}. Columns: {len(self.columns):,}.{more}", self._first_rows()]
        numbers, others = shown.filter(pl.col("min").is_not_null()), shown.filter(pl.col("min").is_null())
        if len(numbers):
            lines = [[*_basics(row), *(_figure(row[name]) for name in _FIGURES)] for row in numbers.to_dicts()]
            blocks.append(Grid("Numbers", ["column", "kind", "gaps", "distinct", *_FIGURES], lines))
        if len(others):
            lines = [[*_basics(row), _remark(row, n_rows)] for row in others.to_dicts()]
            blocks.append(Grid("Other columns" if len(numbers) else "Columns", [*others.columns[:4], ""], lines))
        return [*blocks, self._gaps(), *self._balance(), *self._correlations(), *self._cautions()]

    def _first_rows(self) -> Grid:
        names = self.head.columns[:_LINES_SHOWN]
        lines = [[shortened(name, 24), *(shortened(cell or "", 40) for cell in self.head[name])] for name in names]
        if sum(max(map(len, line)) + 2 for line in lines) > 110:
            lines = [[line[0], *(shortened(cell, 16) for cell in line[1:])] for line in lines]
            return Grid("The first rows, turned on their side", [], lines)
        header, *rows = zip(*lines, strict=True)
        return Grid("The first rows", header, rows)

    def _gaps(self) -> str:
        by_gaps = {n_gaps: n_rows for n_gaps, n_rows in self._rows_by_gaps().items() if n_gaps}
        if not by_gaps:
            return "No cell is missing."
        n_rows, worst = sum(by_gaps.values()), max(by_gaps)
        spread = ", ".join(f"{rows:,} with {gaps:,}" for gaps, rows in list(by_gaps.items())[:6])
        most = f", and some with up to {worst:,}" * (len(by_gaps) > 6)
        return f"Rows with gaps: {n_rows:,} ({percent(n_rows / len(self.row_gaps))}): {spread}{most}."

    def _balance(self) -> list[Block]:
        if self.classes is None or not len(self.classes):
            return []
        lines = [(shortened(label), f"{rows:,}", percent(share)) for label, rows, share in self.classes[:25].rows()]
        title = "Classes" if len(lines) == len(self.classes) else f"The commonest of {len(self.classes):,} classes"
        return [Grid(title, self.classes.columns, lines)]

    def _correlations(self) -> list[Block]:
        names, blocks = self.correlations.columns, []
        if len(names) < 2:
            return []
        sample = f", in a random {self.correlated_rows:,} rows" * (self.correlated_rows < len(self.row_gaps))
        if len(names) <= _COLUMNS_ACROSS + 2:
            lines = [
                [f"({place}) {shortened(name, 24)}", *("-" if r is None else f"{r:z.2f}" for r in row)]
                for place, (name, row) in enumerate(zip(names, self.correlations.rows(), strict=True), 1)
            ]
            blocks.append(Grid("Correlations", ["", *(f"({n + 1})" for n in range(len(names)))], lines))
        if not len(self.pairs):
            return [*blocks, f"No two columns of numbers are strongly correlated ({STRONG} or more){sample}."]
        lines = [[shortened(one), shortened(other), f"{r:+.2f}"] for one, other, r in self.pairs[:_PAIRS_SHOWN].rows()]
        title = f"Strongly correlated pairs{sample}" + f" ({len(lines)} of {len(self.pairs):,})" * (
            len(lines) < len(self.pairs)
        )
        return [*blocks, Grid(title, [], lines)]

    def _cautions(self) -> list[Block]:
        cautions: list[Block] = []
        if zeros := self.suspicious_zeros.rows():
            found = ", ".join(f"{quoted(name)} ({n_zeros:,})" for name, n_zeros in zeros[:12]) + ", ..." * (
                len(zeros) > 12
            )
            advice = 'If they mean "not measured", make them gaps. Nothing has been changed.'
            cautions.append(Caution(f"Zeros lie far from the other values in {found}. {advice}"))
        if idle := self.columns.filter(pl.col("distinct") < 2)["column"].to_list() * (len(self.row_gaps) > 1):
            cautions.append(Caution(f"These columns have one value or none: {listed(idle)}."))
        return cautions


def _basics(row: dict[str, Any]) -> list[str]:
    return [shortened(row["column"], 24), row["kind"], f"{row['gaps']:,}", f"{row['distinct']:,}"]


def _figure(value: float | None) -> str:
    return "-" if value is None else f"{value:,.0f}" if 1000 <= abs(value) < 1e12 else f"{value:z.4g}"


def _remark(row: dict[str, Any], n_rows: int) -> str:
    if row["commonest"] is not None:
        return f"commonest: {shortened(row['commonest'])} ({percent(row['commonest_rows'] / n_rows, 0)})"
    if row["earliest"]:
        return f"from {row['earliest']} to {row['latest']}"
    return f"about {row['length']:,.0f} characters each" if row["length"] else ""
