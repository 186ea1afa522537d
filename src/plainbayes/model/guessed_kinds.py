"""A textbook model's columns that have had only gaps, so that their kinds are guesses."""

from collections.abc import Collection
from itertools import compress

from plainbayes.errors import InputError, quoted
from plainbayes.model.core import Model
from plainbayes.model.tables.cells import as_number
from plainbayes.model.tables.kinds import CATEGORY, DATE, NUMBER, TEXT, kind_of
from plainbayes.model.tables.schema import TableSchema
from plainbayes.model.tables.table import Table
from plainbayes.model.textbook import Categories, Numbers


def guessed_kinds(model: Model, chosen: Collection[object]) -> dict[str, str]:
    """The kinds of the columns in which the model has counted only gaps, unless the user has `chosen` them."""
    schema, empty = model.schema, list[str]()
    if not isinstance(schema, TableSchema):
        return {}
    for part in model.parts if model.class_count.any() and schema.method != "categorical" else ():
        if isinstance(part, Categories):
            empty += compress(part.columns, part.family.sizes == 0)
        elif isinstance(part, Numbers):
            counts = getattr(part.family, part.family.statistics[0])
            empty += compress(part.columns, ~counts.any(axis=0))
    return {
        name: schema.kinds[name]
        for name in empty
        if schema.kinds[name] != DATE and name not in map(str, chosen) and schema.names.index(name) not in chosen
    }


def require_kinds(table: Table, guessed: dict[str, str]) -> None:
    """Refuse values that a guessed kind would misread."""
    for name, kind in guessed.items():
        column = table.column(name)
        numbers = list(map(as_number, column.distinct.values.tolist()))
        is_doubted = None in numbers if kind == NUMBER else any(number == number for number in numbers)
        if is_doubted and (found := kind_of(column, table)) in {NUMBER, CATEGORY, DATE, TEXT} - {kind}:
            raise InputError(
                f"Column {quoted(name)} had no values in the earlier rows, so it was taken for a {kind}, which does "
                f"not suit these. Start again with kinds={{{name!r}: {found!r}}}, or on the command line --kind."
            )
