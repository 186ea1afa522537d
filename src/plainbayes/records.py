"""The base of everything that a model is made of."""

from dataclasses import dataclass, fields
from typing import Any, ClassVar, TypeAlias, dataclass_transform

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.float64]


@dataclass_transform(eq_default=False)
class Record:
    """A dataclass that is never changed once made, and that the model file can hold.

    A change makes a new record (`dataclasses.replace`), so a failed call leaves the model as it was, threads
    can share one, and whatever is derived from it can be a `cached_property`.

    Fields hold None, booleans, numbers, strings, numeric arrays, other records, and tuples or string-keyed
    dicts of those. `tag` and the field names are part of the file format. A base class has no tag.
    """

    by_tag: ClassVar[dict[str, type["Record"]]] = {}
    tag: ClassVar[str]

    def __init_subclass__(cls, tag: str | None = None) -> None:
        dataclass(cls, eq=False, repr=False)
        if tag is not None:
            cls.tag = tag
            Record.by_tag[tag] = cls

    def check(self) -> None:
        """Raise ValueError unless the fields fit together.

        Runs on every record read from a file. Kernels check no bounds, so this must cover each shape, dtype
        and index that one relies on.
        """

    def __getstate__(self) -> dict[str, Any]:
        """The fields alone, without cached values."""
        return {field.name: getattr(self, field.name) for field in fields(self)}  # type: ignore[arg-type]


def require(condition: object, what: str) -> None:
    """For `Record.check`: raise ValueError naming `what` unless the condition holds."""
    if not condition:
        raise ValueError(f"invalid {what}")


def require_array(array: object, dtype: type, shape: tuple[int | None, ...], what: str) -> None:
    """For `Record.check`: a finite array of this dtype and shape, where None stands for any length."""
    require(
        isinstance(array, np.ndarray)
        and array.dtype == dtype
        and array.ndim == len(shape)
        and all(wanted in (None, length) for wanted, length in zip(shape, array.shape, strict=True))
        and (array.dtype.kind != "f" or np.isfinite(array).all()),
        what,
    )


def same(one: object, other: object) -> bool:
    """Whether two records, or two values that a record can hold, are equal throughout."""
    if one is other:
        return True
    if isinstance(one, Record) and isinstance(other, Record):
        return type(one) is type(other) and same(one.__getstate__(), other.__getstate__())
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(same(one[key], other[key]) for key in one)
    if isinstance(one, tuple) and isinstance(other, tuple):
        return len(one) == len(other) and all(map(same, one, other))
    if isinstance(one, np.ndarray) or isinstance(other, np.ndarray):
        return np.array_equal(one, other)  # type: ignore[arg-type]
    return one == other
