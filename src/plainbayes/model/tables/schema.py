"""What a table model expects: which columns it uses, and as what."""

from functools import cached_property
from typing import Any

from plainbayes.errors import InputError, listed, quoted, suggestion
from plainbayes.libraries import is_frame
from plainbayes.model.inputs.shapes import column_names
from plainbayes.model.parts import Part, Schema
from plainbayes.model.tables.kinds import DATE, KINDS
from plainbayes.model.tables.table import Table
from plainbayes.records import require


class TableSchema(Schema, tag="table schema"):
    """A frame's columns are matched by name, in any order and among any others. Anything else goes by place."""

    names: tuple[str, ...]  # every training column, used or not
    method: str
    from_frame: bool
    kinds: dict[str, str]  # of the columns that are used
    left_out: dict[str, str]  # the other columns, each with the reason

    @classmethod
    def of(cls, table: Table, method: str, kinds: dict[str, str], left_out: dict[str, str]) -> "TableSchema":
        given = column_names(table.source)
        strings = given is not None and all(isinstance(name, str) for name in given)
        return cls(
            table.shape[1],
            tuple(table.names),
            strings,
            "NaiveBayes",
            method,
            given is not None,
            kinds,
            left_out,
        )

    def columns(self, *kinds: str) -> tuple[str, ...]:
        return tuple(name for name, kind in self.kinds.items() if kind in kinds)

    @cached_property
    def _dates(self) -> frozenset[str]:
        return frozenset(self.columns(DATE))

    def accept(self, X: Any) -> Table:
        table = Table.of(X)
        if self.from_frame and is_frame(table.source):
            if not table.places.keys() >= self.kinds.keys():
                missing = [name for name in self.kinds if name not in table.places]
                spare = [name for name in table.names if name not in self.names]
                hint = suggestion(missing[0], spare) if spare else ""
                hint = hint if hint.startswith("Did") else "Add it, with gaps where the values are unknown."
                raise InputError(f"The model needs the column {listed(missing)}, which the data lacks. {hint}")
            return table.under(table.names, self._dates)
        if table.shape[1] == self.n_columns:
            return table.under(self.names, self._dates)
        if table.is_one_column and len(self.kinds) == 1:
            return table.under(tuple(self.kinds), self._dates)
        raise InputError(
            f"X has {table.shape[1]} features, but NaiveBayes is expecting {self.n_columns} features as input."
        )

    def require_same(self, other: Schema) -> None:
        if not isinstance(other, TableSchema) or other.method != self.method:
            raise InputError(f"A model made by the {self.method} method can only merge with another.")
        for name in {**self.kinds, **other.kinds}:
            mine, theirs = self.kinds.get(name, "unused"), other.kinds.get(name, "unused")
            if mine != theirs:
                raise InputError(
                    f"Cannot merge different layouts: column {quoted(name)} is {mine} in one model and {theirs} in "
                    "the other. Start each shard from one model's empty_copy()."
                )

    def check(self) -> None:
        super().check()
        require(isinstance(self.method, str) and all(kind in KINDS for kind in self.kinds.values()), "kinds")
        require(
            {*self.kinds, *self.left_out} == set(self.names) and len(set(self.names)) == self.n_columns,
            "columns",
        )

    def check_part(self, part: Part) -> None:
        columns = getattr(part, "columns", None)
        require(isinstance(columns, tuple) and self.kinds.keys() >= set(columns), "columns")
