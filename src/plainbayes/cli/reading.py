"""From the shared options to the rows that they describe."""

from __future__ import annotations

import warnings
from argparse import Namespace
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from plainbayes.cli.console import Console
from plainbayes.cli.options import words
from plainbayes.display import shortened
from plainbayes.errors import DataNote, InputError, note, quoted, suggestion
from plainbayes.files.cells.habits import Habits
from plainbayes.files.formats.header import are_unnamed
from plainbayes.files.options import ReadArguments
from plainbayes.files.source import Source
from plainbayes.files.target import Target
from plainbayes.model.tables.kinds import KINDS, TEXT, n_words
from plainbayes.scale.sample import Batch, Sample

if TYPE_CHECKING:  # inspect has no model, and would wait for Numba
    from plainbayes.model.core import Model

REMEMBERED = ("missing", "day_first")  # what cells mean; the other options say only how one file was saved


def open_data(arguments: Namespace, console: Console, paths: Sequence[str], model: Model | None = None) -> Source:
    options = {name: getattr(arguments, name) for name in ReadArguments.__annotations__}
    if model:
        options |= {name: model.about.get(name) for name in REMEMBERED if options[name] is None}
        options["known_columns"] = _layouts(model, getattr(arguments, "target", None))
        options["habits"] = Habits.from_saved(model.about)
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


def refuse_misplaced_text(source: Source, model: Model) -> None:
    """Matched by position, documents that stand where the labels stood would be passed over for another column."""
    target, kinds = saved_target(model), getattr(model.schema, "kinds", {})
    texts = [name for name, kind in kinds.items() if kind == TEXT]
    if not target or len(texts) != 1 or not are_unnamed(texts) or not {target.column, *texts} <= set(source.columns):
        return
    with warnings.catch_warnings(action="ignore", category=DataNote):  # predicting gives the same notes
        head = next(iter(source.select({target.column: "text", texts[0]: "text"}))).head(200)
    labels, documents = (n_words(cells.drop_nulls().to_list()) for cells in head.get_columns())
    known = {*map(str, model.classes.tolist()), *target.relabel}
    if labels > max(documents, 2.5) and known.isdisjoint(head.to_series()):
        place, text_place = source.columns.index(target.column), source.columns.index(texts[0])
        raise InputError(
            f"The model has its labels in column {place} and its text in column {text_place}, but here the text seems "
            f"to be in column {place}. Give a file with the text alone, or with the columns in the model's order."
        )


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


def in_memory(sample: Sample) -> Batch:
    """For work that needs its rows at once."""
    if sample.is_whole:
        return sample.rows
    rows = sample.uniform
    note(f"Used a random sample of {len(rows.y):,} of the {sample.n_rows:,} rows")
    return rows


_LINE = 84


def how_read(source: Source, n_rows: int, role: str = "data") -> list[list[str]]:
    names = ["standard input" if str(path) == "-" else str(path) for path in source.paths]
    return [[role, on_a_line(names)], ["read as", f"{n_rows:,} row{'s' * (n_rows != 1)}; {source.description}"]]


def on_a_line(values: Iterable[object]) -> str:
    """As many as fit on a line."""
    names = [shortened(value, _LINE) for value in values]
    shown = names[:1]
    for name in names[1:]:
        if len(", ".join([*shown, name])) > _LINE - 14:
            return f"{', '.join(shown)} and {len(names) - len(shown):,} more"
        shown.append(name)
    return ", ".join(shown)
