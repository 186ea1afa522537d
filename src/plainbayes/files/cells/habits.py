"""How the training file wrote its cells, which settles what a later file leaves open."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import polars as pl

from plainbayes.errors import InputError

_LARGEST_FRACTION = 10  # 1,000%


class Scale(NamedTuple):
    """Of numbers that have a percent sign, or are from a workbook, which holds 86% as 0.86."""

    has_sign: bool
    largest: float  # roughly

    @classmethod
    def of(cls, values: pl.Series, has_sign: bool) -> Self:
        return cls(has_sign, float(f"{values.cast(pl.Float64).abs().max() or 0:.2g}"))  # type: ignore[str-bytes-safe]

    @property
    def may_be_percent(self) -> bool:
        return self.has_sign or self.largest <= _LARGEST_FRACTION

    def factor_for(self, later: "Scale") -> float:
        """What brings the later numbers to this scale. A workbook may also hold 86% as a plain 86."""
        if self.has_sign == later.has_sign or not self.may_be_percent:
            return 1
        if later.has_sign:
            return 0.01
        return 100 if later.largest <= max(2, self.largest / 50) else 1


@dataclass
class Habits:
    day_first: bool | None = None
    scales: dict[str, Scale] = field(default_factory=dict)  # of the columns that may hold percentages

    def saved(self) -> dict[str, Any]:
        """For a model's `about`."""
        scales = {name: tuple(scale) for name, scale in self.scales.items()}
        return {"habits": {"day_first": self.day_first, "scales": scales}} if self != Habits() else {}

    @classmethod
    def from_saved(cls, about: dict[str, Any]) -> Self:
        try:
            saved = about.get("habits", {"day_first": None, "scales": {}})
            scales = {name: Scale(bool(sign), float(largest)) for name, (sign, largest) in saved["scales"].items()}
            return cls(saved["day_first"] and bool(saved["day_first"]), scales)
        except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
            raise InputError("The model file is damaged: it does not say how to read cells. Train it again.") from None
