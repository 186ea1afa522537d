"""Learn from a file, and score the model on held-out rows."""

from argparse import ArgumentParser, Namespace

from plainbayes.cli import options
from plainbayes.cli.console import Console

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
    add("--alpha", metavar="N", type=float, help="the smoothing that is added to each count (default: 1)")
    options.add_segmented(group)
    group = parser.add_argument_group("the held-out rows (by default, cross-validation)")
    add = group.add_mutually_exclusive_group().add_argument
    add("--test", metavar="DATA", action="append", help="score on this file; repeatable")
    add("--split", metavar="60,20,20", type=options.numbers, help="shares for training, validation (optional) and test")
    options.add_folds(group)
    options.add_scoring(parser)
    options.add_reading(parser)


def run(arguments: Namespace, console: Console) -> None:
    from dataclasses import replace

    from plainbayes.analysis.evaluation import score_batches
    from plainbayes.analysis.mislabelled import locate
    from plainbayes.analysis.threshold import Goal
    from plainbayes.analysis.training import Holdout, fit_and_score
    from plainbayes.cli.reading import check_outputs, chosen_recipe, labelled_for, read_training
    from plainbayes.cli.summary import how_read, left_out, show_scores, training_lines
    from plainbayes.files.model_file import SavedModel, write_model
    from plainbayes.scale.fitting import fit

    recipe = chosen_recipe(arguments.model, alpha=arguments.alpha, tokenizer=arguments.tokenizer)
    check_outputs([arguments.output, arguments.report], [*arguments.data, *(arguments.test or ())])
    data = read_training(arguments, console)
    recipe, sample = replace(recipe, kinds=data.kinds or None), data.sample
    goal = Goal(arguments.precision, arguments.recall, arguments.label)

    console.doing("Learning and scoring")
    if arguments.test and not any(goal):
        model = fit(recipe, data.examples, sample)
    else:  # a threshold is never chosen on the test file
        holdout = Holdout(arguments.folds, arguments.split, arguments.seed, goal)
        model, evaluation = fit_and_score(recipe, data.examples, sample, holdout)
    model = replace(model, about=data.about)
    lines, scored = training_lines(data, model), data.examples
    if arguments.test:
        scored = labelled_for(model, arguments, console, arguments.test)
        evaluation = scored.scan(lambda batches: score_batches(model, batches, training=sample.uniform))
        lines += how_read(scored.source, evaluation.rows, "test data")

    mislabelled = None
    if arguments.mislabelled:
        # Only a sample of a large file is held out, so there the model of all rows looks at every row.
        judged = evaluation if arguments.test or sample.is_whole else score_batches(model, scored)
        mislabelled = locate(judged.suspects[: arguments.mislabelled], scored)
    if arguments.output:
        write_model(arguments.output, SavedModel(vars(recipe), model))
    facts = {
        "rows": sample.n_rows,
        "scored_rows": evaluation.rows,
        "read_as": data.source.description,
        "model": recipe.method,
        "columns": getattr(model.schema, "kinds", {}),
        "left_out": left_out(data, model),
    }
    show_scores(
        arguments,
        console,
        model,
        evaluation,
        target=data.target.column,
        lines=lines,
        facts=facts,
        rows=sample.rows,
        mislabelled=mislabelled,
    )
