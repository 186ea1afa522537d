"""Show what a model has learned, or why it gives one row its label."""

from argparse import ArgumentParser, Namespace

from plainbayes.cli import options
from plainbayes.cli.console import Console
from plainbayes.errors import InputError

EXAMPLES = """
plainbayes explain students.pbm
plainbayes explain students.pbm new_students.csv --row 3
plainbayes explain news.pbm headlines.csv --row 3 --class sport --against finance
"""


def add_arguments(parser: ArgumentParser) -> None:
    options.add_model(parser)
    options.add_data(parser, required=False)
    add = parser.add_argument
    add("--row", metavar="N", type=options.at_least(1), help="the row of DATA; the default, 1, follows any header")
    add("--class", dest="label", metavar="LABEL", help="explain the odds of this class (default: the prediction)")
    add("--against", metavar="LABEL", help="and against this one (default: its closest rival)")
    add("--top", metavar="N", type=options.at_least(1), help="how many reasons, or words and values for each class")
    options.add_json(parser)
    options.add_columns(parser, choose=False)
    options.add_reading(parser)


def run(arguments: Namespace, console: Console) -> None:
    from plainbayes.analysis.predictions import class_place, explain_row
    from plainbayes.cli.paths import load_model
    from plainbayes.cli.reading import chosen_columns, open_data
    from plainbayes.model.explaining import explain_model

    model = load_model(arguments.model).model
    labels = arguments.label, arguments.against
    if not arguments.data:
        if arguments.row or any(labels):
            raise InputError("--row, --class and --against are about a row, so name its file after the model.")
        return console.show(explain_model(model, arguments.top or 10))
    if arguments.label and arguments.label == arguments.against:
        raise InputError("--class and --against must be two different classes.")
    target, against = (label and model.classes[class_place(model, label)] for label in labels)
    source = chosen_columns(open_data(arguments, console, arguments.data, model), arguments)
    console.show(explain_row(model, source, arguments.row or 1, top=arguments.top, target=target, against=against))
