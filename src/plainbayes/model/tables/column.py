"""One column, from NumPy, pandas or Polars, as numbers, categories or documents."""

from datetime import date
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from plainbayes.errors import InputError, note, quoted
from plainbayes.libraries import is_from, series_cells
from plainbayes.model.inputs.distinct import Distinct, distinct
from plainbayes.model.tables.cells import as_category, as_days, as_number
from plainbayes.records import Array

_NUMPY_STORAGE = {"f": "float", "i": "integer", "u": "integer", "b": "boolean", "M": "date", "m": "duration"}


class Named(NamedTuple):
    codes: Array  # each row's place in `names`
    names: list[str | None]  # None is a gap; a name may stand more than once

    @property
    def gaps(self) -> Array:
        """For each row, whether it is one."""
        return np.array([name is None for name in self.names]).take(self.codes)


class Column:
    def __init__(self, name: str, values: Any, is_noted: bool = False) -> None:
        self.name, self.values = name, values
        self._is_noted = is_noted  # whether its unreadable cells have been counted

    @cached_property
    def storage(self) -> str:
        """How it is held: float, integer, boolean, date, duration, category, or object for strings and all else."""
        dtype = self.values.dtype
        if is_from("polars", "Series", self.values):
            if dtype.is_nested() or getattr(dtype, "ext_storage", lambda: dtype)().is_nested():
                raise InputError(f"Column {quoted(self.name)} holds {dtype} values. Give each cell one value.")
            if dtype.is_numeric():
                return "integer" if dtype.is_integer() else "float"
            by_name = {"Boolean": "boolean", "Date": "date", "Datetime": "date", "Duration": "duration"}
            by_name |= {"Categorical": "category", "Enum": "category", "Null": "float"}
            return by_name.get(dtype.base_type().__name__, "object")
        if dtype.kind == "c":
            raise InputError(f"Complex data not supported, as in column {quoted(self.name)}.")
        if is_from("pandas", "PeriodDtype", dtype):
            return "date"
        return "category" if dtype.name == "category" else _NUMPY_STORAGE.get(dtype.kind, "object")

    @cached_property
    def distinct(self) -> Distinct:
        values = self.values
        if self.storage in ("date", "duration") and isinstance(values.dtype, np.dtype):
            values = np.asarray(values, f"{values.dtype.kind}8[us]")  # finer units turn into integers in Python
        try:
            return distinct(values)
        except TypeError as error:
            raise TypeError(
                f"In column {quoted(self.name)}, each argument must be a string, a number or a date ({error})."
            ) from None

    @cached_property
    def named(self) -> Named:
        codes, values = self.distinct
        cells = (values.astype(f"{values.dtype.kind}8[us]") if values.dtype.kind in "Mm" else values).tolist()
        return Named(codes, list(map(as_category, cells)))

    def numbers(self, dates: bool = False) -> Array:
        """A numeric array, in place if it can be, with NaN for gaps and for cells that are noted as unreadable."""
        if self.storage in (("date",) if dates else ("float", "integer", "duration")):
            array = self._array()
            if array.dtype.kind in "Mm":
                return (array - np.datetime64(0, "D") if dates else array) / np.timedelta64(1, "D")
            if array.dtype == np.longdouble:
                return array.astype(np.float64, copy=False)
            if array.dtype != object:
                return array
        codes, values = self.distinct
        numbers = list(map(as_days if dates else as_number, values.tolist()))
        if None in numbers and not self._is_noted:
            self._is_noted = True
            note_unreadable(self.name, dates, int(np.array([n is None for n in numbers]).take(codes).sum()))
        return np.array(numbers, np.float64).take(codes)

    def _array(self) -> Array:
        values = self.values
        if is_from("pandas", "PeriodDtype", values.dtype):
            values = values.dt.start_time
        if is_from("pandas", "Series", values) and not isinstance(values.dtype, np.dtype):
            if self.storage in ("float", "integer"):
                return values.to_numpy(np.float64, na_value=np.nan)  # type: ignore[no-any-return]
            if values.dtype.type is date:  # pandas cannot convert the gaps among Arrow's plain dates
                values = values.astype("timestamp[us][pyarrow]")
            return values.to_numpy("M8[us]" if self.storage == "date" else "m8[us]")  # type: ignore[no-any-return]
        return values if isinstance(values, np.ndarray) else series_cells(values)

    def documents(self) -> Any:
        """Strings and gaps, for the tokeniser. A number in a column of text is the text of that number."""
        if is_from("polars", "Series", self.values) and self.values.dtype.to_python() is str:
            return self.values
        if getattr(self.values.dtype, "type", None) in (str, np.str_):
            return self.values
        return [cell if type(cell) is str else as_category(cell) for cell in self.values]


def note_unreadable(name: str, dates: bool, count: int) -> None:
    note(f"Cells of {quoted(name)} that are not {'dates' if dates else 'numbers'}, read as gaps", count)
