"""Spelling a file's labels and categories as a fitted model does, so that the same value meets the same count."""

from typing import Any

import polars as pl

from plainbayes.errors import InputError, listed, quoted
from plainbayes.model.core import Model
from plainbayes.model.tables.cells import as_category, as_number
from plainbayes.model.tables.levels import Levels, note_strangers
from plainbayes.records import Array


class OtherLabelTypeError(InputError):
    """A label that classes of numbers or booleans cannot hold."""


def labels_like(classes: Array, labels: pl.Series) -> pl.Series:
    """The labels as these classes are written: a file's "1.0" or "TRUE" may be the model's 1 or True."""
    known = {str(as_category(label)): label for label in classes.tolist()}
    levels = Levels.of(known)

    def spell(label: Any) -> Any:
        name = str(as_category(label))
        if (place := levels.nearest(name)) >= 0:
            return known[levels.names[place]]
        if classes.dtype.kind in "OUT":
            return name
        number = as_number(label)
        if number is None or not number.is_integer() or (classes.dtype == bool and number not in (0, 1)):
            raise OtherLabelTypeError(
                f"The label {quoted(label)} is of another type than the model's: {listed(classes)}. Rename it to "
                "that type (on the command line, with --relabel), or train again on all the rows."
            )
        return (bool if classes.dtype == bool else float if classes.dtype.kind == "f" else int)(number)

    written = labels.drop_nulls().unique()
    if written.is_empty() or not len(classes):
        return labels
    meant = pl.Series(list(map(spell, written.to_list())))
    return labels if meant.equals(written, check_dtypes=True) else labels.replace_strict(written, meant, default=None)


def categories_like(model: Model, frame: pl.DataFrame) -> pl.DataFrame:
    known = {name: levels for part in model.parts for name, levels in part.known_categories().items()}
    columns = frame.get_columns()
    return pl.DataFrame([_respelled(cells, known[cells.name]) if cells.name in known else cells for cells in columns])


def _respelled(cells: pl.Series, levels: Levels) -> pl.Series:
    if cells.dtype != pl.String:
        return cells
    written, name = cells.alias(""), cells.name  # Polars takes some names for patterns
    nearest = {cell: levels.nearest(cell) for cell in written.drop_nulls().unique() if cell not in levels.places}
    strays = {cell: levels.names[place] for cell, place in nearest.items() if place >= 0}
    if not strays:
        return cells
    note_strangers(name, 0, int(written.is_in(list(strays)).sum()))
    return written.replace(strays).alias(name)
