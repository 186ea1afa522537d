"""Learn from a file, and score the model on held-out rows."""

from argparse import ArgumentParser, Namespace

from plainbayes.cli import options
from plainbayes.cli.console import Console
from plainbayes.errors import InputError

EXAMPLES = """
plainbayes train students.csv --target result -o students.pbm
plainbayes train grades.csv --target G3 --cuts 10 --bands fail,pass --drop G1,G2
plainbayes train staff.xlsx --target left --split 60,20,20 --report staff.html
plainbayes train messages.tsv --target 0 --precision 0.99 -o spam.pbm
plainbayes train newsgroups/train --test newsgroups/test
"""


def add_arguments(parser: ArgumentParser) -> None:
    options.add_data(parser)
    parser.add_argument("-o", "--output", metavar="MODEL", help="save the model, such as to students.pbm")
    options.add_json(parser)
    options.add_target(parser)
    options.add_columns(parser)
    group = parser.add_argument_group("the model")
    add = group.add_argument
    add(
        "--model",
        metavar="NAME",
        help="auto (the default), textbook, gaussian, multinomial, complement, bernoulli or categorical",
    )
    add("--alpha", metavar="N", type=float, help="the smoothing that is added to each count (default: 1); not for auto")
    add(
        "--bins",
        metavar="COLUMN=N,N",
        type=options.assignment(options.numbers),
        action="append",
        default=[],
        help="your own bin edges for a column, for auto; repeatable",
    )
    options.add_segmented(group)
    add(
        "--max-words",
        metavar="N",
        type=options.at_least(1),
        help="cap a text column's vocabulary (default: 10 million)",
    )
    group = parser.add_argument_group("the held-out rows (by default, cross-validation)")
    add = group.add_mutually_exclusive_group().add_argument
    add("--test", metavar="DATA", action="append", help="score on this file; repeatable")
    add("--split", metavar="60,20,20", type=options.numbers, help="shares for training, validation (optional) and test")
    options.add_folds(group)
    options.add_scoring(parser)
    options.add_reading(parser)


def run(arguments: Namespace, console: Console) -> None:
    from dataclasses import replace

    from plainbayes.analysis.scoring.evaluation import score_batches
    from plainbayes.analysis.studies.training import Holdout, fit_and_score
    from plainbayes.cli.labelled import labelled_for, read_training, score_examples
    from plainbayes.cli.paths import check_outputs
    from plainbayes.cli.reading import by_column, how_read
    from plainbayes.cli.settings import chosen_goal, chosen_recipe
    from plainbayes.cli.summary import find_mislabelled, show_scores, training_account
    from plainbayes.files.model_file import SavedModel, write_model
    from plainbayes.scale.fitting import fit

    settings = {name: getattr(arguments, name) for name in ("alpha", "tokenizer", "max_words")}
    recipe, goal = chosen_recipe(arguments.model, **settings), chosen_goal(arguments)
    if arguments.alpha is not None and recipe.method == "auto":
        raise InputError("The auto model finds its own smoothing. Use --alpha with another, such as --model textbook.")
    check_outputs([arguments.output, arguments.report], [*arguments.data, *(arguments.test or ())])
    data = read_training(arguments, console)
    sample = data.sample
    recipe = replace(recipe, kinds=data.kinds or None, bins=by_column(data.source, arguments.bins) or None)

    console.doing("Learning and scoring")
    if arguments.test and not goal.is_set:
        model = fit(recipe, data.examples, sample)
    else:  # a threshold is never chosen on the test file
        holdout = Holdout(arguments.folds, arguments.split, arguments.seed, goal)
        model, evaluation = fit_and_score(recipe, data.examples, sample, holdout)
    if not model.parts:
        raise InputError("There is no column to learn from: each is constant, empty or an identifier.")
    model, scored = replace(model, about=data.about(arguments)), data.examples
    account = training_account(data, model)
    if arguments.test:
        scored = labelled_for(model, arguments, console, arguments.test)
        evaluation = score_examples(model, scored, training=sample.uniform)
        account.lines.extend(how_read(scored.source, evaluation.rows, "test data"))

    # Only a sample of a large file is held out, so there the model of all rows judges every row.
    is_complete = arguments.test or sample.is_whole
    mislabelled = find_mislabelled(
        arguments, scored, lambda: evaluation if is_complete else score_batches(model, scored)
    )
    if arguments.output:
        write_model(arguments.output, SavedModel(vars(recipe), model))
    show_scores(arguments, console, account, model, evaluation, mislabelled, sample.uniform)
