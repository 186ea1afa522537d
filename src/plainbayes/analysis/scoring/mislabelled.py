"""The rows of a file that are most likely to have a wrong label, found again so that they can be shown."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import polars as pl

from plainbayes.analysis.scoring.evaluation import Suspect
from plainbayes.display import Grid, shortened
from plainbayes.model.tables.cells import as_category
from plainbayes.scale.examples import Examples

SHOWN_CELLS = 3


class Mislabelled(NamedTuple):
    row: int  # among the rows of the input, from 1
    label: Any
    predicted: Any
    probability: float  # of its label
    cells: dict[str, Any]  # the first few, by which to know the row


def locate(suspects: Sequence[Suspect], examples: Examples) -> list[Mislabelled]:
    """A suspect's place counts only the rows that have a label; the input may have others between them."""
    hidden = {examples.target, examples.weight, *examples.dropped}
    shown = [name for name in examples.source.columns if name not in hidden]

    def search(frames: Iterator[pl.DataFrame]) -> list[Mislabelled]:
        found, n_rows, n_labelled = {}, 0, 0
        for frame in frames:
            cells = frame.get_column(examples.target)
            labelled = (examples.prepare(cells) if examples.prepare else cells).is_not_null().arg_true()
            for rank, (place, *verdict) in enumerate(suspects):
                if 0 <= place - n_labelled < len(labelled):
                    row = labelled[place - n_labelled]
                    first_cells = {name: frame.get_column(name)[row] for name in shown[:SHOWN_CELLS]}
                    found[rank] = Mislabelled._make([n_rows + row + 1, *verdict, first_cells])
            n_rows, n_labelled = n_rows + frame.height, n_labelled + len(labelled)
        return [found[rank] for rank in sorted(found)]

    return examples.source.scan(search)


def mislabelled_table(rows: Sequence[Mislabelled]) -> Grid | str:
    if not rows:
        return "No row's label looks wrong."
    width = 60 // max(len(rows[0].cells), 1)
    lines = [
        [row.row, shortened(row.label), shortened(row.predicted), f"{row.probability:.2g}"]
        + [shortened(as_category(cell) or "", width) for cell in row.cells.values()]
        for row in rows
    ]
    header = ["row", "label", "predicted", "P(label)", *map(shortened, rows[0].cells)]
    return Grid("Rows most likely to be mislabelled (row 1 is the first after any header)", header, lines)
