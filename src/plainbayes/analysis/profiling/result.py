"""What `profile` returns, and how it prints."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from plainbayes.display import Block, Caution, Grid, Result, percent, shortened
from plainbayes.errors import listed, quoted
from plainbayes.records import Array

STRONG = 0.7  # a correlation
FIGURES = ("mean", "std", "min", "q1", "median", "q3", "max")
_LINES_SHOWN, _PAIRS_SHOWN, _COLUMNS_ACROSS = 60, 15, 10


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
            lines = [[*_basics(row), *(_figure(row[name]) for name in FIGURES)] for row in numbers.to_dicts()]
            blocks.append(Grid("Numbers", ["column", "kind", "gaps", "distinct", *FIGURES], lines))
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
