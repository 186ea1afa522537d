"""The report's account of the data: a summary of the columns and, only on request, some rows."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from plainbayes.analysis.profiling.profile import profile
from plainbayes.analysis.scoring.evaluation import Evaluation
from plainbayes.analysis.scoring.mislabelled import SHOWN_CELLS, Mislabelled, mislabelled_table
from plainbayes.display import Block, Caution, Grid, percent, shortened
from plainbayes.libraries import is_sparse
from plainbayes.model.tables.kinds import CATEGORY, NUMBER
from plainbayes.model.tables.schema import TableSchema
from plainbayes.model.tables.table import Table

FEWEST_ROWS = 5  # with a value, for it to be shown: a rarer one could point to a person
_MOST_COLUMNS, _MOST_PAIRS = 60, 8
_MOST_SUSPECTS = 20


def column_summary(X: Any, schema: Any) -> Iterator[Block]:
    """No figure here is one row's: there are no first rows, least or greatest values, or rare categories."""
    if is_sparse(X):
        return
    is_typed = isinstance(schema, TableSchema)
    table = schema.accept(X) if is_typed else Table.of(X)
    found, n_rows = profile(table, kinds=schema.kinds if is_typed else None), table.shape[0]
    lines = []
    for column in found.columns.head(_MOST_COLUMNS).iter_rows(named=True):
        kind = column["kind"] if not is_typed or column["column"] in schema.kinds else "not used"
        gaps = percent(column["gaps"] / n_rows) if column["gaps"] else "-"
        lines.append([shortened(column["column"]), kind, gaps, _usual(column, kind, n_rows)])
    shown = "" if len(lines) == len(found.columns) else f" (the first {len(lines)} of {len(found.columns):,})"
    yield Grid(f"The columns{shown}", ["column", "read as", "missing", "usual values"], lines)
    if len(found.pairs):
        pairs = [f"{shortened(one)} and {shortened(other)}" for one, other, _ in found.pairs.head(_MOST_PAIRS).rows()]
        yield f"Some columns move together, and so say much the same: {'; '.join(pairs)}."
    yield from (block for block in found.blocks() if isinstance(block, Caution))


def _usual(column: dict[str, Any], kind: str, n_rows: int) -> str:
    if kind == NUMBER and n_rows - column["gaps"] >= 4 * FEWEST_ROWS:
        low, high = (
            f"{value:,.0f}" if 1e3 <= abs(value) < 1e12 else f"{value:z.3g}" for value in (column["q1"], column["q3"])
        )
        return f"mostly {low}" if low == high else f"the middle half lie from {low} to {high}"
    if kind == CATEGORY and (column["commonest_rows"] or 0) >= FEWEST_ROWS:
        share = percent(column["commonest_rows"] / n_rows, 0)
        return f"“{shortened(column['commonest'])}” in {share} of rows; {column['distinct']:,} different values"
    return f"about {column['length']:,.0f} characters each" if column["length"] else ""


def suspect_rows(evaluation: Evaluation, X: Any) -> Block:
    """With the first few cells of each, if X holds the rows that were scored."""
    suspects = [Mislabelled._make([row + 1, *verdict, {}]) for row, *verdict in evaluation.suspects[:_MOST_SUSPECTS]]
    if suspects and X is not None and not is_sparse(X) and evaluation.n_given == (table := Table.of(X)).shape[0]:
        for suspect, cells in zip(suspects, table.take(np.array([s.row - 1 for s in suspects])).rows, strict=True):
            suspect.cells.update(zip(table.names[:SHOWN_CELLS], cells, strict=False))
    return mislabelled_table(suspects)
