"""Score our models beside scikit-learn's other classifiers, on the same folds."""

from argparse import ArgumentParser, Namespace

from plainbayes.cli import options
from plainbayes.cli.console import Console

EXAMPLES = """
plainbayes compare students.csv --target result
plainbayes compare diabetes.csv --target 8 --models auto,gaussian,neighbours,svm --details
"""


def add_arguments(parser: ArgumentParser) -> None:
    options.add_data(parser)
    add = parser.add_argument
    add(
        "--models",
        metavar="NAME,NAME",
        type=options.words,
        help="some of auto, textbook, gaussian, multinomial, bernoulli, neighbours, logistic, tree, forest, boosting "
        "and svm",
    )
    add("--details", action="store_true", help="add each model's scores for each class, and its confusion matrix")
    add("--seconds", metavar="N", type=float, default=60, help="skip a rival that would take longer (default: 60)")
    options.add_study(parser)


def run(arguments: Namespace, console: Console) -> None:
    from plainbayes.analysis.studies.comparison import compare
    from plainbayes.cli.labelled import read_training
    from plainbayes.cli.paths import check_outputs
    from plainbayes.cli.reading import in_memory
    from plainbayes.cli.summary import show_study

    check_outputs([arguments.plot], arguments.data)
    data = read_training(arguments, console)
    console.doing("Comparing")
    comparison = compare(
        *in_memory(data.sample),
        models=arguments.models,
        kinds=data.kinds,
        cv=arguments.folds,
        seed=arguments.seed,
        seconds=arguments.seconds,
        progress=console.progress,
    )
    show_study(arguments, console, data, comparison, comparison.details().blocks() if arguments.details else [])
