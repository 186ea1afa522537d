"""What the commands that score a model print: how the data was read, the scores, and what was written."""

from argparse import Namespace
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from plainbayes.analysis.scoring.evaluation import Evaluation
from plainbayes.analysis.scoring.mislabelled import Mislabelled, locate, mislabelled_table
from plainbayes.cli.console import Console
from plainbayes.cli.labelled import Training
from plainbayes.cli.reading import how_read, on_a_line, saved_target
from plainbayes.display import Block, Grid
from plainbayes.model.core import Model
from plainbayes.model.tables.kinds import AS_ASKED
from plainbayes.model.tables.schema import TableSchema
from plainbayes.scale.examples import Examples
from plainbayes.scale.sample import Batch

if TYPE_CHECKING:
    from plainbayes.analysis.studies.comparison import Comparison
    from plainbayes.analysis.studies.sweep import Sweep

_MOST_REASONS = 6
_ROWS_IN_REPORT = 10


class Account(NamedTuple):
    """How the data was read: for people, as lines of a label and a text, and for --json."""

    lines: list[list[str]]
    facts: dict[str, Any]


def training_account(data: Training, model: Model | None = None) -> Account:
    """Given a model, also what that made of each column."""
    target, n_rows = data.target, data.sample.n_rows
    bands = [f"{band} ({covered})" for band, covered in zip(target.bands, target.ranges, strict=False)]
    classes = bands or target.ranges or data.sample.rows.y.unique().sort().to_list()
    lines = [*how_read(data.source, n_rows), ["target", f"{target.column}: {on_a_line(classes)}"]]
    facts: dict[str, Any] = {"rows": n_rows, "target": target.column, "read_as": data.source.description}
    if target.weight:
        lines.append(["weights", target.weight])
    if model and isinstance(schema := model.schema, TableSchema):
        read = {*schema.names, data.examples.target, data.examples.weight, *data.source.identifiers}
        left_out = {name: AS_ASKED for name in data.source.columns if name not in read} | schema.left_out
        lines.append(["model", schema.method])
        lines += [[kind, on_a_line(names)] for kind, names in _grouped(schema.kinds).items()]
        reasons = list(_grouped(left_out).items())
        lines += [["left out", f"{on_a_line(names)} ({reason})"] for reason, names in reasons[:_MOST_REASONS]]
        if rest := [name for _, names in reasons[_MOST_REASONS:] for name in names]:
            lines.append(["left out", f"{on_a_line(rest)} (see --json)"])
        facts |= {"model": schema.method, "columns": schema.kinds, "left_out": left_out}
    return Account(lines, facts)


def _grouped(values: dict[str, str]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for name, value in values.items():
        groups.setdefault(value, []).append(name)
    return groups


def find_mislabelled(arguments: Namespace, scored: Examples, judge: Callable[[], Evaluation]) -> list[Mislabelled]:
    most = arguments.mislabelled or _ROWS_IN_REPORT * arguments.report_rows
    return locate(judge().suspects[:most], scored) if most else []


def show_scores(
    arguments: Namespace,
    console: Console,
    account: Account,
    model: Model,
    evaluation: Evaluation,
    mislabelled: list[Mislabelled],
    training: Batch | None = None,
) -> None:
    """Write any report, then print."""
    if target := saved_target(model):
        evaluation.order = [target.relabel.get(band, band) for band in target.names]
    blocks: list[Block] = [Grid("", [], account.lines), *evaluation.blocks()]
    facts = {**evaluation.facts(), "scored_rows": evaluation.rows, **account.facts}
    facts |= {"saved_as": arguments.output, "report": arguments.report}
    del facts["suspects"]  # whose places are not the file's rows
    if arguments.mislabelled:
        blocks.append(mislabelled_table(mislabelled))
        facts["mislabelled"] = mislabelled
    if arguments.report:
        from plainbayes.analysis.reports.report import write_report

        console.doing("Writing the report")
        write_report(
            arguments.report,
            evaluation,
            model,
            *(training or ())[:2],
            target=facts["target"],
            reading=[*(f"{label}: {text}" for label, text in account.lines), *console.notes],
            command=arguments.command_line,
            show_rows=arguments.report_rows and mislabelled_table(mislabelled),
        )
        blocks.append(f"Wrote the report to {arguments.report}.")
    if arguments.output:
        blocks.append(f"Saved the model to {arguments.output}.")
    elif training or arguments.precision or arguments.recall:
        blocks.append("The model was not saved. To keep it, add -o MODEL.pbm.")
    console.finish(blocks, facts)


def show_study(
    arguments: Namespace, console: Console, data: Training, result: "Comparison | Sweep", more: Sequence[Block] = ()
) -> None:
    """Draw any plot, then print."""
    account = training_account(data)
    blocks = [Grid("", [], account.lines), *result.blocks(), *more]
    if arguments.plot:
        from plainbayes.analysis.reports.charts import save_plot

        save_plot(result.plot(), arguments.plot)
        blocks.append(f"Drew the plot in {arguments.plot}.")
    console.finish(blocks, {**result.facts(), "scored_rows": result.facts()["rows"], **account.facts})
