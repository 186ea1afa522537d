"""What a file's columns are read as, given their kinds."""

from collections.abc import Mapping, Sequence
from typing import Any

from plainbayes.errors import InputError, listed
from plainbayes.files.cells.columns import ColumnType
from plainbayes.files.source import Source
from plainbayes.model.tables.kinds import CATEGORY, DATE, NUMBER, TEXT

Types = dict[str, ColumnType | None]


_READ_AS: dict[Any, ColumnType] = {NUMBER: "number", DATE: "date", TEXT: "text", CATEGORY: "category"}


def training_types(source: Source, kinds: Mapping[Any, str] | None, without: Sequence[str]) -> Types:
    """Every column that may be a feature. Only those that the user gave a kind are not left to the reader."""
    names = [name for name in source.columns if name not in (*without, *source.identifiers)]
    if not names:
        raise InputError(f"There is no column to learn from besides {listed(without)}.")
    given = kinds if isinstance(kinds, Mapping) else {}  # the recipe refuses what is wrong with them
    return {name: type_for(given.get(name, given.get(place)), source) for place, name in enumerate(names)}


def type_for(kind: Any, source: Source) -> ColumnType | None:
    # A stored True or 1.5 is to name the same category as it does in a frame.
    return None if kind == CATEGORY and source.is_typed else _READ_AS.get(str(kind))
