"""Matching the columns that are wanted to those that a file has."""

from collections import Counter
from collections.abc import Mapping, Sequence

from plainbayes.errors import InputError, listed, suggestion
from plainbayes.files.cells.categories import name_key
from plainbayes.files.cells.columns import ColumnType
from plainbayes.files.formats.folder import Documents
from plainbayes.files.formats.header import are_unnamed
from plainbayes.files.formats.reader import Reader


def find_columns(names: Sequence[str], columns: Sequence[str]) -> list[int | None]:
    """Where each name is: written the same, or else as the one spare column that differs only in form."""
    exact = {column: position for position, column in enumerate(columns)}
    spare = {} if exact.keys() >= set(names) else exact.keys() - set(names)
    forms = Counter(map(name_key, spare))
    alike = {name_key(column): exact[column] for column in spare if forms[name_key(column)] == 1}
    return [exact[name] if name in exact else alike.get(name_key(name)) for name in names]


def require_columns(reader: Reader, types: Mapping[str, ColumnType | None]) -> list[int]:
    names = list(types)
    if not names:
        raise InputError(f"No column of {reader.name} is left to read.")
    found = find_columns(names, reader.columns)
    if isinstance(reader, Documents):
        # A folder's columns have fixed names, so they answer to whatever a model calls its text and label.
        for role in {"text", "label"}.intersection(reader.columns).difference(names):
            takers = [at for at, name in enumerate(names) if found[at] is None and types[name] == role]
            if len(takers) == 1:
                found[takers[0]] = reader.columns.index(role)
    if missing := [name for name, position in zip(names, found, strict=True) if position is None]:
        spare = [column for column in reader.columns if column not in types]
        hint = suggestion(missing[0], spare) if spare else ""
        if not reader.headed:
            hint = f"It has {len(reader.columns):,} columns and seems to have no header (see --header)."
        elif not hint.endswith("?"):
            hint = f"Its columns are {listed(reader.columns, 20)}."
            hint += " If that row is data, say --no-header." * (len(missing) == len(names) and reader.schema is None)
        raise InputError(f"{reader.name} has no column {listed(missing)}. {hint}")
    positions = [position for position in found if position is not None]
    if others := [reader.columns[at] for at, name in zip(positions, names, strict=True) if reader.columns[at] != name]:
        reader.remarks.append(f"Matched columns of {reader.name} that are named a little differently: {listed(others)}")
    return positions


def borrow_names(reader: Reader, known_columns: Sequence[Sequence[str]]) -> None:
    """Match columns by position where the file, or the one that it has to fit, has no header."""
    for names in known_columns:
        unnamed = are_unnamed(names)
        by_position = not reader.headed or (unnamed and not set(names) & set(reader.columns))
        if by_position and len(names) == len(reader.columns):
            if reader.headed or not unnamed:
                reader.remarks.append(f"Took the columns of {reader.name} by position as {listed(names)}")
            reader.columns = list(names)
            return
