"""Score a saved model on labelled rows that it has not seen."""

from argparse import ArgumentParser, Namespace

from plainbayes.cli import options
from plainbayes.cli.console import Console
from plainbayes.errors import InputError

EXAMPLES = """
plainbayes evaluate students.pbm this_year.csv
plainbayes evaluate students.pbm this_year.csv --mislabelled 10 --report this_year.html
plainbayes evaluate spam.pbm validation.tsv --precision 0.99 -o strict.pbm
plainbayes evaluate students.pbm other_school.csv --relabel P pass --relabel F fail
"""


def add_arguments(parser: ArgumentParser) -> None:
    options.add_model(parser)
    options.add_data(parser)
    parser.add_argument("-o", "--output", metavar="MODEL", help="save the model with the chosen threshold")
    options.add_json(parser)
    options.add_target(parser, bands=False)
    options.add_columns(parser, choose=False)
    options.add_scoring(parser)
    options.add_reading(parser)


def run(arguments: Namespace, console: Console) -> None:
    from plainbayes.analysis.scoring.threshold import with_threshold
    from plainbayes.cli.labelled import labelled_for, score_examples
    from plainbayes.cli.paths import check_outputs, load_model
    from plainbayes.cli.reading import how_read
    from plainbayes.cli.settings import chosen_goal
    from plainbayes.cli.summary import Account, find_mislabelled, show_scores
    from plainbayes.files.model_file import write_model

    goal = chosen_goal(arguments)
    if arguments.output and not goal.is_set:
        raise InputError("-o saves the model with a threshold, so it needs --precision or --recall. See also --report.")
    check_outputs([arguments.output, arguments.report], arguments.data)
    check_outputs([arguments.report], [arguments.model])
    saved = load_model(arguments.model)
    examples = labelled_for(saved.model, arguments, console, arguments.data)
    console.doing("Scoring")
    evaluation = score_examples(saved.model, examples, goal=goal)
    model = with_threshold(saved.model, evaluation.threshold)
    mislabelled = find_mislabelled(arguments, examples, lambda: evaluation)
    if arguments.output:
        write_model(arguments.output, saved._replace(model=model))
    lines = [["model", arguments.model], *how_read(examples.source, evaluation.rows), ["target", examples.target]]
    account = Account(lines, {"target": examples.target, "read_as": examples.source.description})
    show_scores(arguments, console, account, model, evaluation, mislabelled)
