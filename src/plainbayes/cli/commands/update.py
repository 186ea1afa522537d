"""Add rows to a saved model, or take rows out, without its training data.

To correct rows, forget them as they were learned and add them as they should be.
The file is replaced whole or not at all.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from plainbayes.cli import options
from plainbayes.cli.console import Console
from plainbayes.display import Grid, amount, shortened
from plainbayes.errors import InputError, note, quoted

EXAMPLES = """
plainbayes update students.pbm --add this_term.csv
plainbayes update spam.pbm --forget as_learned.csv --add corrected.csv
plainbayes update spam.pbm --add monday.csv tuesday.csv -o wednesday.pbm
"""


def add_arguments(parser: ArgumentParser) -> None:
    options.add_model(parser)
    for flag, what in ("--add", "to learn"), ("--forget", "that the model has learned, to take out"):
        parser.add_argument(flag, metavar="DATA", nargs="+", action="extend", default=[], help=f"labelled rows {what}")
    parser.add_argument("-o", "--output", metavar="MODEL", help="save here, and leave MODEL as it is")
    options.add_json(parser)
    options.add_target(parser, bands=False)
    options.add_columns(parser, choose=False)
    options.add_reading(parser)


def run(arguments: Namespace, console: Console) -> None:
    from plainbayes.cli.labelled import labelled_for, require_guessed_kinds
    from plainbayes.cli.paths import check_outputs, load_model
    from plainbayes.files.model_file import write_model
    from plainbayes.model.core import Model
    from plainbayes.scale.fitting import forget, learn

    def rows_by_class(model: Model) -> dict[object, float]:
        return dict(zip(model.classes.tolist(), model.class_count.tolist(), strict=True))

    if not arguments.add and not arguments.forget:
        raise InputError("Say what to change, with --add DATA or --forget DATA.")
    output = arguments.output or arguments.model
    saved = load_model(arguments.model)
    check_outputs([output], [*arguments.add, *arguments.forget])
    model, loaded = saved.model, Path(arguments.model).stat().st_mtime_ns
    if arguments.forget:  # first, or the added rows could hide that these were never learned
        console.doing("Forgetting")
        model = forget(model, labelled_for(model, arguments, console, arguments.forget))
    between = model.class_count.sum()
    if arguments.add:
        console.doing("Learning")
        examples = labelled_for(saved.model, arguments, console, arguments.add, to_add=True)
        require_guessed_kinds(saved, examples)
        model = learn(model, examples)
    if not model.class_count.any():
        raise InputError(f"Forgetting these rows would leave {arguments.model} with none, so it was not changed.")
    if Path(arguments.model).stat().st_mtime_ns != loaded and not arguments.output:
        raise InputError(f"Something else changed {output} meanwhile, and that change was kept. Run this again.")
    write_model(output, saved._replace(model=model))

    before, after = rows_by_class(saved.model), rows_by_class(model)
    for label in after:
        if label not in before:
            note(f"The class {quoted(label)} is new to the model")
    added, forgotten = model.class_count.sum() - between, saved.model.class_count.sum() - between
    lines = [[shortened(label), *(amount(rows.get(label, 0)) for rows in (before, after))] for label in before | after]
    console.finish(
        [
            Grid("Rows in the model", ["class", "before", "after"], lines),
            f"Rows added: {amount(added)}. Rows forgotten: {amount(forgotten)}. Saved the model to {output}.",
        ],
        {
            "rows": sum(after.values()),
            "added": added,
            "forgotten": forgotten,
            "before": before,
            "after": after,
            "saved_as": output,
        },
    )
