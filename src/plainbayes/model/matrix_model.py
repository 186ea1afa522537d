"""The model behind scikit-learn's five classes: one family over a whole matrix, with columns matched by place."""

import warnings
from typing import Any

import numpy as np

from plainbayes.errors import InputError
from plainbayes.families.matrices import Matrix
from plainbayes.model.inputs.matrix import read_matrix
from plainbayes.model.inputs.shapes import column_names
from plainbayes.model.parts import FamilyPart, Part, Schema
from plainbayes.records import require


class MatrixSchema(Schema, tag="matrix schema"):
    float32: bool  # whether the training data was

    @classmethod
    def of(cls, X: Any, owner: str) -> tuple["MatrixSchema", Matrix]:
        matrix, names = read_matrix(X), column_names(X)
        matrix.names = names
        strings = names is not None and all(isinstance(name, str) for name in names)
        kept = None if names is None else tuple(map(str, names))
        return cls(matrix.shape[1], kept, strings, owner, matrix.dtype == np.float32), matrix

    def accept(self, X: Any) -> Matrix:
        names = None if type(X) is np.ndarray else column_names(X)
        if names is not None or self.named_by_strings:
            self._match(names)
        matrix = read_matrix(X)
        matrix.names = names
        if matrix.shape[1] != self.n_columns:
            raise InputError(
                f"X has {matrix.shape[1]} features, but {self.owner} is expecting {self.n_columns} features as input."
            )
        return matrix

    def _match(self, names: list[Any] | None) -> None:
        """scikit-learn's rules and wording, which programs filter on, and also for names that are no strings."""
        given = None if names is None else tuple(map(str, names))
        if given == self.names:
            return
        strings = names is not None and all(isinstance(name, str) for name in names)
        if given and self.names and ((strings and self.named_by_strings) or set(given) == set(self.names)):
            raise InputError(_mismatch(self.names, given))
        if self.named_by_strings:
            message = f"X does not have valid feature names, but {self.owner} was fitted with feature names"
            warnings.warn(message, stacklevel=5)
        elif strings:
            warnings.warn(f"X has feature names, but {self.owner} was fitted without feature names", stacklevel=5)

    def require_same(self, other: Schema) -> None:
        if not isinstance(other, MatrixSchema) or other.owner != self.owner:
            raise InputError(f"A {self.owner} can only merge with another {self.owner}.")
        if other.n_columns != self.n_columns:
            raise InputError(f"Cannot merge a model of {other.n_columns} features into one of {self.n_columns}.")
        if self.names and other.names and self.names != other.names:
            raise InputError(_mismatch(self.names, other.names))

    def check_part(self, part: Part) -> None:
        require(
            isinstance(part, WholeMatrix) and part.family.n_columns == self.n_columns > 0,
            "number of features",
        )


def _mismatch(fitted: tuple[str, ...], given: tuple[str, ...]) -> str:
    lines = ["The feature names should match those that were passed during fit."]
    for heading, names in [
        ("Feature names unseen at fit time:", sorted(set(given) - set(fitted))),
        ("Feature names seen at fit time, yet now missing:", sorted(set(fitted) - set(given))),
    ]:
        if names:
            lines += [heading, *(f"- {name}" for name in names[:5]), *["- ..."] * (len(names) > 5)]
    if len(lines) == 1:
        lines.append("Feature names must be in the same order as they were in fit.")
    return "\n".join(lines) + "\n"


class WholeMatrix(FamilyPart, tag="whole matrix"):
    def read(self, data: Matrix) -> Matrix:
        return self.family.prepare(data)
