"""From the shared options to the rows that they describe."""

from argparse import Namespace
from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from plainbayes.analysis.evaluation import Evaluation, score_batches
from plainbayes.analysis.threshold import Goal
from plainbayes.cli.console import Console
from plainbayes.cli.options import words
from plainbayes.errors import InputError, listed, note, quoted, suggestion
from plainbayes.files.model_file import SavedModel, read_model
from plainbayes.files.options import ReadArguments
from plainbayes.files.results import refuse_overwrite
from plainbayes.files.source import Source
from plainbayes.files.target import Target, refuse_non_classes, refuse_other_labels
from plainbayes.model.core import Model
from plainbayes.model.inputs.labels import read_classes
from plainbayes.model.recipe import METHODS, Recipe
from plainbayes.model.tables.kinds import CATEGORY, KINDS, TEXT
from plainbayes.scale.examples import Examples
from plainbayes.scale.sample import Batch, Sample
from plainbayes.scale.spelling import OtherLabelTypeError

_REMEMBERED = ("missing", "day_first")  # what cells mean; the other options say only how one file was saved


class Training(NamedTuple):
    source: Source  # with every column
    target: Target
    kinds: dict[str, str]
    examples: Examples
    sample: Sample

    def about(self, arguments: Namespace) -> dict[str, Any]:
        """What a model keeps, so that later files are read the same way."""
        meanings = {name: getattr(arguments, name) for name in _REMEMBERED}
        return {"columns": self.source.columns, "target": asdict(self.target), **meanings}


def open_data(arguments: Namespace, console: Console, paths: Sequence[str], model: Model | None = None) -> Source:
    options = {name: getattr(arguments, name) for name in ReadArguments.__annotations__}
    if model:
        options |= {name: model.about.get(name) for name in _REMEMBERED if options[name] is None}
        options["known_columns"] = _layouts(model, getattr(arguments, "target", None))
        kinds = getattr(model.schema, "kinds", {})
        if list(kinds.values()) == [TEXT] and "target" not in arguments:  # rows to score or learn need their labels
            options["documents"] = *kinds, list(map(str, model.classes.tolist()))
    return Source(paths, progress=console.progress, **options)


def _layouts(model: Model, target: str | None) -> list[list[str]]:
    """The columns that a file without a header may have."""
    columns, names = list(model.about.get("columns", ())), list(model.schema.names or ())
    if saved := saved_target(model):
        used = getattr(model.schema, "kinds", ())
        return [columns, [name for name in columns if name != saved.column], names, list(used)]
    if names and target and target.removeprefix("-").isdecimal():
        place = int(target) % (len(names) + 1)
        return [[*names[:place], "(target)", *names[place:]]]
    return [names] if names else []


def load_model(path: str) -> SavedModel:
    if not Path(path).is_file():
        raise InputError(
            f"There is no model file {path}. Make one with plainbayes train DATA --target COLUMN -o {path}"
        )
    return read_model(path)


def saved_target(model: Model) -> Target | None:
    try:
        return Target(**model.about["target"]) if "target" in model.about else None
    except TypeError:
        raise InputError("The model file is damaged: it describes no target. Train it again.") from None


def named_columns(source: Source, given: Iterable[str]) -> list[str]:
    """Each option holds one name, which may have a comma in it, or several."""
    names = [name for text in given for name in ([text] if text in source.columns else words(text))]
    return list(dict.fromkeys(map(source.column, names)))


def chosen_columns(source: Source, arguments: Namespace, needed: Sequence[str | None] = ()) -> Source:
    """Under --drop and --only, which leave the `needed` columns alone."""
    drop, only = (named_columns(source, getattr(arguments, option, ())) for option in ("drop", "only"))
    if not drop and not only:
        return source
    wanted = {*(only or source.columns), *source.identifiers}.difference(drop).union(needed)
    return source.select(dict.fromkeys(name for name in source.columns if name in wanted))


def by_column(source: Source, assignments: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    return {name: value for columns, value in assignments for name in named_columns(source, [columns])}


def chosen_kinds(source: Source, arguments: Namespace) -> dict[str, str]:
    for _, kind in arguments.kind:
        if kind not in KINDS:
            raise InputError(f"{quoted(kind)} is no kind of column. {suggestion(kind, KINDS)}")
    return by_column(source, arguments.kind)


def chosen_target(source: Source, arguments: Namespace, saved: Target | None = None) -> Target:
    """The options, over what a model remembers."""
    column = arguments.target or ("label" if source.identifiers else saved and saved.column)
    if not column:
        last = quoted(source.columns[-1])
        raise InputError(f"Name the column to predict with --target, such as {last}: {listed(source.columns, 20)}.")
    target = saved or Target(column, getattr(arguments, "cuts", ()), getattr(arguments, "bands", ()))
    weight = arguments.weight or target.weight
    if weight and not arguments.weight and weight not in source.columns:
        note(f"Each row counts once, since the data lacks the model's column of weights, {quoted(weight)}")
        weight = None
    relabel = {**target.relabel, **dict(arguments.relabel)}
    return replace(target, column=source.column(column), relabel=relabel, weight=weight and source.column(weight))


def chosen_goal(arguments: Namespace) -> Goal:
    if arguments.report_rows and not arguments.report:
        raise InputError("--report-rows adds to a report, so it needs --report FILE.html.")
    goal = Goal(arguments.precision, arguments.recall, arguments.label)
    if goal.label and not goal.is_set:
        raise InputError("--class names the class that a threshold flags, so it needs --precision or --recall.")
    return goal


def chosen_recipe(method: str | None, **settings: Any) -> Recipe:
    """A setting of None keeps its default."""
    if method not in (None, *METHODS):
        raise InputError(f"There is no model {quoted(method)}. {suggestion(str(method), METHODS)}")
    return Recipe(**{name: value for name, value in {"method": method, **settings}.items() if value is not None})


def read_training(arguments: Namespace, console: Console) -> Training:
    """Make the first pass over the rows to learn from."""
    source = open_data(arguments, console, arguments.data)
    target, kinds = chosen_target(source, arguments), chosen_kinds(source, arguments)
    is_doubted = kinds.pop(target.column, None) != CATEGORY and not target.cuts
    is_checked, found = not is_doubted, set[str]()

    def prepare(cells: pl.Series) -> pl.Series:
        nonlocal is_checked
        labels = target.labels(cells)
        if target.relabel:
            found.update(replace(target, relabel={}).labels(cells).drop_nulls().unique().cast(pl.String))
        if not is_checked:
            refuse_non_classes(labels.drop_nulls().alias(target.column))
            is_checked = True
        return labels

    chosen = chosen_columns(source, arguments, [target.column, target.weight])
    kinds = {name: kind for name, kind in kinds.items() if name in chosen.columns and name != target.weight}
    examples = Examples.to_train(chosen, target.column, target.weight, kinds, prepare, target.read_as)
    sample = examples.sample()
    classes = read_classes(sample.rows.y.unique())  # refuses too many
    if len(classes) == 1:
        remedy = "Move the --cuts" if target.cuts else "Choose a --target with two classes or more"
        raise InputError(f"Every row of {quoted(target.column)} is {quoted(sample.rows.y[0])}. {remedy}.")
    if sample.rows.y.dtype.is_integer() and len(classes) > 10 and is_doubted:
        note(f"Each of the {len(classes):,} numbers in {quoted(target.column)} is a class. For bands, see --cuts")
    if not getattr(arguments, "test", None):  # whose labels may be the ones meant
        for label in sorted(target.relabel.keys() - found):
            note(f"--relabel names {quoted(label)}, which no row has. {suggestion(label, sorted(found))}")
    return Training(source, target, kinds, examples, sample)


def in_memory(sample: Sample) -> Batch:
    """For work that needs its rows at once."""
    if sample.is_whole:
        return sample.rows
    rows = sample.uniform
    note(f"Used a random sample of {len(rows.y):,} of the {sample.n_rows:,} rows")
    return rows


def labelled_for(
    model: Model, arguments: Namespace, console: Console, paths: Sequence[str], to_add: bool = False
) -> Examples:
    """Rows with their labels, read as the model's training rows were."""
    source = open_data(arguments, console, paths, model)
    target = chosen_target(source, arguments, saved_target(model))

    def prepare(cells: pl.Series) -> pl.Series:
        labels = target.labels(cells)
        refuse_other_labels(
            labels.alias(target.column), model.classes, [*target.relabel.values(), *target.names], to_add
        )
        return labels

    chosen = chosen_columns(source, arguments, [target.column, target.weight])
    return Examples.for_model(model, chosen, target.column, target.weight, prepare, target.read_as)


def score_examples(model: Model, examples: Examples, **options: Any) -> Evaluation:
    """If a word is among the labels of a model of numbers, all are read as words, so that it counts as a mistake."""
    try:
        return examples.scan(lambda batches: score_batches(model, batches, **options))
    except OtherLabelTypeError:
        rule = model.threshold and (str(model.threshold[0]), model.threshold[1])
        examples.model = replace(model, classes=model.classes.astype(str), threshold=rule)
        return score_examples(examples.model, examples, **options)


def check_outputs(outputs: Iterable[str | None], inputs: Iterable[str]) -> None:
    """Refuse, before any work, to write where it cannot be done or would destroy something."""
    paths, inputs = [Path(output) for output in outputs if output is not None], list(inputs)
    for path in paths:
        refuse_overwrite(path, inputs)
        if str(path) == "-":
            raise InputError("Only predictions can go to standard output. Give a file's name in place of -.")
        if path.is_dir() or not path.parent.is_dir():
            cause = "it is a folder" if path.is_dir() else f"there is no folder {path.parent}"
            raise InputError(f"{path} cannot be written: {cause}.")
    if len({path.resolve() for path in paths}) < len(paths):
        raise InputError(f"Two outputs are both named {paths[-1]}. Choose another name for one.")
