"""Find the best smoothing, alpha, for a textbook model."""

from argparse import ArgumentParser, Namespace

from plainbayes.cli import options
from plainbayes.cli.console import Console

EXAMPLES = """
plainbayes sweep messages.tsv --target 0 --plot alpha.png
plainbayes sweep newsgroups --model complement --alphas 0.01,0.1,1,10
"""


def add_arguments(parser: ArgumentParser) -> None:
    options.add_data(parser)
    add = parser.add_argument
    add(
        "--model",
        metavar="NAME",
        default="textbook",
        help="textbook (the default), multinomial, complement, bernoulli or categorical",
    )
    add("--alphas", metavar="N,N", type=options.numbers, help="the values to try (default: 31, from 0.0001 to 100)")
    options.add_segmented(parser)
    options.add_study(parser)


def run(arguments: Namespace, console: Console) -> None:
    from dataclasses import replace

    from plainbayes.analysis.studies.sweep import sweep_alpha
    from plainbayes.cli.labelled import read_training
    from plainbayes.cli.paths import check_outputs
    from plainbayes.cli.reading import in_memory
    from plainbayes.cli.settings import chosen_recipe
    from plainbayes.cli.summary import show_study

    recipe = chosen_recipe(arguments.model, tokenizer=arguments.tokenizer)
    check_outputs([arguments.plot], arguments.data)
    data = read_training(arguments, console)
    console.doing("Sweeping")
    recipe, rows = replace(recipe, kinds=data.kinds), in_memory(data.sample)
    sweep = sweep_alpha(recipe, *rows, alphas=arguments.alphas, cv=arguments.folds, seed=arguments.seed)
    show_study(arguments, console, data, sweep)
