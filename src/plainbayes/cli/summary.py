"""What the commands that score a model print: how the data was read, the scores, and what was written."""

from argparse import Namespace
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from plainbayes.analysis.evaluation import Evaluation
from plainbayes.analysis.mislabelled import Mislabelled, mislabelled_table
from plainbayes.cli.console import Console
from plainbayes.cli.reading import Training
from plainbayes.display import Block, Grid, shortened
from plainbayes.files.source import Source
from plainbayes.model.core import Model
from plainbayes.model.tables.schema import TableSchema
from plainbayes.scale.sample import Batch

if TYPE_CHECKING:
    from plainbayes.analysis.comparison import Comparison
    from plainbayes.analysis.sweep import Sweep

_LINE = 84


def how_read(source: Source, n_rows: int, role: str = "data") -> list[list[str]]:
    """Lines of a label and a text."""
    names = ["standard input" if str(path) == "-" else str(path) for path in source.paths]
    return [[role, _joined(names)], ["read as", f"{n_rows:,} rows; {source.description}"]]


def training_lines(data: Training, model: Model | None = None) -> list[list[str]]:
    """How the data was read and, given a model, what that made of each column."""
    target, classes = data.target, data.sample.rows.y.unique().sort().to_list()
    bands = [f"{band} ({covered})" for band, covered in zip(target.bands, target.ranges, strict=False)]
    lines = [
        *how_read(data.source, data.sample.n_rows),
        ["target", f"{target.column}: {_joined(bands or target.ranges or classes)}"],
    ]
    if target.weight:
        lines.append(["weights", target.weight])
    if model and isinstance(schema := model.schema, TableSchema):
        lines.append(["model", schema.method])
        lines += [[kind, _joined(schema.columns(kind))] for kind in dict.fromkeys(schema.kinds.values())]
        for reason, names in _grouped(left_out(data, model)).items():
            lines.append(["left out", f"{_joined(names)} ({reason})"])
    return lines


def left_out(data: Training, model: Model) -> dict[str, str]:
    read = {*data.examples.source.columns, *data.source.identifiers}
    dropped = {name: "as asked" for name in data.source.columns if name not in read}
    return dropped | getattr(model.schema, "left_out", {})


def _grouped(reasons: dict[str, str]) -> dict[str, list[str]]:
    return {reason: [name for name in reasons if reasons[name] == reason] for reason in dict.fromkeys(reasons.values())}


def _joined(values: Iterable[object]) -> str:
    """As many as fit on a line."""
    names = [shortened(value, _LINE) for value in values]
    shown = names[:1]
    for name in names[1:]:
        if len(", ".join([*shown, name])) > _LINE - 14:
            return f"{', '.join(shown)} and {len(names) - len(shown):,} more"
        shown.append(name)
    return ", ".join(shown)


def show_scores(
    arguments: Namespace,
    console: Console,
    model: Model,
    evaluation: Evaluation,
    *,
    target: str,
    lines: list[list[str]],
    facts: dict[str, Any],
    rows: Batch | None,
    mislabelled: list[Mislabelled] | None,
) -> None:
    """Write any report, then print. `rows` are those for the report, and `lines` say how the data was read."""
    blocks: list[Block] = [Grid("", [], lines), *evaluation.blocks()]
    scores = {name: value for name, value in evaluation.facts().items() if name != "suspects"}
    facts = {**scores, "target": target, **facts, "saved_as": arguments.output, "report": arguments.report}
    if mislabelled is not None:
        blocks.append(mislabelled_table(mislabelled))
        facts["mislabelled"] = mislabelled
    if arguments.report:
        from plainbayes.analysis.report import write_report

        console.doing("Writing the report")
        X, y, _ = rows or (None, None, None)
        reading = [*(f"{label}: {text}" for label, text in lines), *console.notes]
        command, show_rows = arguments.command_line, arguments.report_rows
        write_report(
            arguments.report,
            evaluation,
            model,
            X,
            y,
            target=target,
            reading=reading,
            command=command,
            show_rows=show_rows,
        )
        blocks.append(f"Wrote the report to {arguments.report}.")
    if arguments.output:
        blocks.append(f"Saved the model to {arguments.output}.")
    elif arguments.command == "train" or arguments.precision or arguments.recall:
        blocks.append("Nothing was saved. To keep the model, add -o MODEL.pbm.")
    console.finish(blocks, facts)


def show_study(
    arguments: Namespace, console: Console, data: Training, result: "Comparison | Sweep", more: Sequence[Block] = ()
) -> None:
    """Draw any plot, then print."""
    blocks = [Grid("", [], training_lines(data)), *result.blocks(), *more]
    if arguments.plot:
        from plainbayes.analysis.charts import save_plot

        save_plot(result.plot(), arguments.plot)
        blocks.append(f"Drew the plot in {arguments.plot}.")
    console.finish(blocks, {**result.facts(), "target": data.target.column, "read_as": data.source.description})
