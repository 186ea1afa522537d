"""Look at a file before learning from it: its columns, gaps, classes and correlations."""

from argparse import ArgumentParser, Namespace

from plainbayes.cli import options
from plainbayes.cli.console import Console
from plainbayes.display import Grid
from plainbayes.errors import InputError, listed

EXAMPLES = """
plainbayes inspect students.csv
plainbayes inspect students.csv --target result --drop student_id
"""


def add_arguments(parser: ArgumentParser) -> None:
    options.add_data(parser)
    parser.add_argument("-t", "--target", metavar="COLUMN", help="also show the balance of this column's classes")
    options.add_json(parser)
    options.add_columns(parser)
    options.add_reading(parser)


def run(arguments: Namespace, console: Console) -> None:
    from plainbayes.analysis.profiling.profile import profile
    from plainbayes.cli.reading import chosen_columns, chosen_kinds, how_read, in_memory, open_data
    from plainbayes.scale.column_types import training_types
    from plainbayes.scale.sample import unlabelled_sample

    source = open_data(arguments, console, arguments.data)
    target = arguments.target or ("label" if source.identifiers and "label" in source.columns else None)
    target = target and source.column(target)
    chosen = chosen_columns(source, arguments, [target])
    kinds = {name: kind for name, kind in chosen_kinds(source, arguments).items() if name in chosen.columns}
    sample = chosen.select(training_types(chosen, kinds, ())).scan(unlabelled_sample)
    if not sample.n_rows:
        raise InputError(f"The data has no rows. Its columns are {listed(source.columns, 20)}.")
    result = profile(in_memory(sample).X, target, kinds)
    facts = {**result.facts(), "input_rows": sample.n_rows, "read_as": source.description}
    console.finish([Grid("", [], how_read(source, sample.n_rows)), *result.blocks()], facts)
