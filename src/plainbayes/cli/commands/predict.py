"""Give each row of a file a label and its probability.

The rows come in the order of the input: as a table on a terminal, as CSV in a pipe, or to a file.
"""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from plainbayes.cli import options
from plainbayes.cli.console import Console
from plainbayes.display import Block, Grid, percent, shortened
from plainbayes.errors import InputError, listed

if TYPE_CHECKING:
    import polars as pl

_MOST_SHOWN = 100  # rows, on a terminal

EXAMPLES = """
plainbayes predict students.pbm new_students.csv --keep student_id --why 3
plainbayes predict students.pbm new_students.csv --keep-all --probabilities -o predictions.xlsx
plainbayes predict students.pbm new_students.csv --top 20 --class fail
cat messages.tsv | plainbayes predict spam.pbm - > predictions.csv
"""


def add_arguments(parser: ArgumentParser) -> None:
    options.add_model(parser)
    options.add_data(parser)
    parser.add_argument("-o", "--output", metavar="FILE", help="a .csv, .tsv, .xlsx, .parquet or .jsonl file to write")
    parser.add_argument("--json", action="store_true", help="print one JSON object, with the rows unless -o takes them")
    add = parser.add_argument_group("what to write").add_argument
    add("--keep", metavar="COLUMNS", action="append", default=[], help="copy these input columns, such as an ID")
    add("--keep-all", action="store_true", help="copy every input column")
    add("--probabilities", action="store_true", help="add every class's probability")
    add("--class", dest="label", metavar="LABEL", help="add this class's probability")
    add("--top", metavar="N", type=options.at_least(1), help="only the N rows most likely to be of that class")
    add("--why", metavar="N", type=options.at_least(1), default=0, help="add the N main reasons for each prediction")
    options.add_columns(parser, choose=False)
    options.add_reading(parser)


def run(arguments: Namespace, console: Console) -> None:
    from plainbayes.analysis.predictions import class_place, predictions, probability_column, top_rows, with_numbers
    from plainbayes.cli.paths import load_model
    from plainbayes.cli.reading import chosen_columns, named_columns, open_data, refuse_misplaced_text
    from plainbayes.files.results import write_results

    model = load_model(arguments.model).model
    if arguments.top and arguments.label is None:
        raise InputError(f"--top needs --class, the class to rank by: one of {listed(model.classes)}.")
    source = open_data(arguments, console, arguments.data, model)
    refuse_misplaced_text(source, model)
    keep = source.columns if arguments.keep_all else named_columns(source, [*source.identifiers, *arguments.keep])
    asked = [] if arguments.label is None else [class_place(model, arguments.label)]
    classes = range(len(model.classes)) if arguments.probabilities else asked
    counts = Counter[object]()

    def answers() -> Iterator[pl.DataFrame]:
        console.doing("Predicting")
        batches: Iterable[pl.DataFrame]
        batches = predictions(model, chosen_columns(source, arguments), keep, classes, arguments.why)
        if arguments.top:
            batches = [top_rows(batches, probability_column(model, asked[0]), arguments.top)]
        for batch in batches:
            counts.update(dict(batch["prediction"].value_counts().iter_rows()))
            yield with_numbers(batch) if str(arguments.output).lower().endswith(".xlsx") else batch

    output = arguments.output
    if output in (None, "-") and arguments.json:
        rows = [row for batch in answers() for row in batch.to_dicts()]
        console.finish(facts={"rows": len(rows), "predicted": counts, "predictions": rows})
    elif output is None and sys.stdout.isatty():
        console.finish(_preview(answers(), arguments.top or _MOST_SHOWN))
    else:
        n_rows = write_results(answers(), output, [*source.paths, arguments.model])
        if output in (None, "-"):
            return console.finish()
        lines = [[shortened(label), f"{count:,}"] for label, count in counts.most_common(20)]
        blocks: list[Block] = [Grid("", ["prediction", "rows"], lines), f"Wrote {n_rows:,} rows to {output}."]
        console.finish(blocks, {"rows": n_rows, "predicted": counts, "saved_as": output})


def _preview(batches: Iterable[pl.DataFrame], most: int) -> list[Block]:
    def shown(name: str, cell: object) -> str:
        if name.startswith("probability") and isinstance(cell, float):
            return percent(cell)
        return "" if cell is None else shortened(cell)

    rows: list[list[str]] = []
    n_rows = 0
    for batch in batches:
        rows += [list(map(shown, batch.columns, row)) for row in batch.head(most - len(rows)).rows()]
        n_rows += batch.height
    table = Grid("", list(map(shortened, batch.columns)), rows)
    return (
        [table] if n_rows <= most else [table, f"These are the first {most} of {n_rows:,} rows. For all, add -o FILE."]
    )
