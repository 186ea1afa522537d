"""From the options to rows with their labels, to learn from or to score."""

import warnings
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any, NamedTuple

import polars as pl

from plainbayes.analysis.scoring.evaluation import Evaluation, score_batches
from plainbayes.cli.console import Console
from plainbayes.cli.reading import (
    REMEMBERED,
    chosen_columns,
    chosen_kinds,
    open_data,
    saved_target,
)
from plainbayes.errors import DataNote, InputError, listed, note, quoted, suggestion
from plainbayes.files.model_file import SavedModel
from plainbayes.files.source import Source
from plainbayes.files.target import Target, refuse_non_classes, refuse_other_labels
from plainbayes.model.core import Model
from plainbayes.model.guessed_kinds import guessed_kinds, require_kinds
from plainbayes.model.inputs.labels import read_classes, read_labels
from plainbayes.model.tables.groups import may_name_subjects, with_group_column
from plainbayes.model.tables.kinds import CATEGORY, GROUP
from plainbayes.model.tables.table import Table
from plainbayes.scale.examples import Examples
from plainbayes.scale.sample import Sample, unlabelled_sample
from plainbayes.scale.spelling import OtherLabelTypeError


class Training(NamedTuple):
    source: Source  # with every column
    target: Target
    kinds: dict[str, str]
    examples: Examples
    sample: Sample

    def about(self, arguments: Namespace) -> dict[str, Any]:
        """What a model keeps, so that later files are read the same way."""
        meanings = {name: getattr(arguments, name) for name in REMEMBERED}
        meanings |= self.examples.source.habits.saved()
        return {"columns": self.source.columns, "target": asdict(self.target), **meanings}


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

    roles = [target.column, target.weight]
    dropped = set(source.columns).difference(chosen_columns(source, arguments, roles).columns)
    kinds = {name: kind for name, kind in kinds.items() if (name not in dropped or kind == GROUP) and name not in roles}
    # A dropped ID is read all the same, since it may show which rows are of one person.
    spare = [name for name in source.plain_columns if name in dropped and name not in kinds and may_name_subjects(name)]
    chosen = chosen_columns(source, arguments, [*roles, *kinds, *spare])
    if set(chosen.columns) <= {*roles, *spare, *source.identifiers}:
        raise InputError(f"There is no column to learn from besides {listed(filter(None, roles))}.")
    examples = Examples.to_train(chosen, target.column, target.weight, kinds, prepare, target.read_as)
    sample = examples.sample()
    kinds = _with_group_column(sample, kinds)
    examples.dropped, examples.unread = dropped, set(spare) - kinds.keys()
    kept = [cells for cells in sample.rows.X.get_columns() if cells.name not in examples.unread]
    sample = sample._replace(rows=sample.rows._replace(X=pl.DataFrame(kept)))
    classes = read_classes(sample.rows.y.unique())  # refuses too many
    if len(classes) == 1:
        remedy = "Move the --cuts" if target.cuts else "Choose a --target with two classes or more"
        found_label, others = quoted(sample.rows.y[0]), ""
        if examples.n_unlabelled:
            others = f", except {examples.n_unlabelled:,} that have no label"
            remedy += "" if target.cuts else ", or if a blank is a class too, write a word for it in the file"
        raise InputError(f"Every row of {quoted(target.column)} is {found_label}{others}. {remedy}.")
    if sample.rows.y.dtype.is_integer() and len(classes) > 10 and is_doubted:
        note(f"Each of the {len(classes):,} numbers in {quoted(target.column)} is a class. For bands, see --cuts")
    if not getattr(arguments, "test", None):  # whose labels may be the ones meant
        for label in sorted(target.relabel.keys() - found):
            note(f"--relabel names {quoted(label)}, which no row has. {suggestion(label, sorted(found))}")
    return Training(source, target, kinds, examples, sample)


def _with_group_column(sample: Sample, kinds: dict[str, str]) -> dict[str, str]:
    table = Table.of(sample.rows.X)
    labels = read_labels(sample.rows.y, table.shape[0], None)
    return dict(with_group_column(table, kinds, labels, len(sample.keys) / sample.n_rows))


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


def require_guessed_kinds(saved: SavedModel, examples: Examples) -> None:
    guessed = guessed_kinds(saved.model, saved.parameters.get("kinds") or ())
    if guessed := {name: kind for name, kind in guessed.items() if name in examples.source.columns}:
        with warnings.catch_warnings(action="ignore", category=DataNote):  # learning the rows gives the same notes
            rows = examples.source.select(dict.fromkeys(guessed)).scan(unlabelled_sample).rows.X
        if len(rows):
            require_kinds(Table.of(rows), guessed)


def score_examples(model: Model, examples: Examples, **options: Any) -> Evaluation:
    """If a word is among the labels of a model of numbers, all are read as words, so that it counts as a mistake."""
    try:
        return examples.scan(lambda batches: score_batches(model, batches, **options))
    except OtherLabelTypeError:
        rule = model.threshold and (str(model.threshold[0]), model.threshold[1])
        examples.model = replace(model, classes=model.classes.astype(str), threshold=rule)
        return score_examples(examples.model, examples, **options)
