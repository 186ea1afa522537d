"""How the training file wrote its cells, which settles what a later file leaves open."""

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import polars as pl

_LARGEST_FRACTION = 2  # the usual size of numbers that may be a workbook's percentages


class Scale(NamedTuple):
    """A workbook holds 86% as 0.86, and text as 86 with a sign."""

    has_sign: bool
    size: float  # the usual one, zeros aside; 0 if unknown

    @classmethod
    def of(cls, values: pl.Series, has_sign: bool) -> Self:
        sizes = [abs(value) for value in values.filter(values != 0).head(50).to_list()]
        return cls(has_sign, float(f"{sorted(sizes)[len(sizes) // 2]:.1g}") if sizes else 0.0)

    @property
    def may_be_percent(self) -> bool:
        return self.has_sign or 0 < self.size <= _LARGEST_FRACTION

    def factor_for(self, later: "Scale") -> float:
        """100 or 0.01 if only one has the sign and that brings the later numbers nearer to these, or else 1."""
        if self.has_sign == later.has_sign or not self.may_be_percent or not self.size * later.size:
            return 1
        factor, gap = 100 if self.has_sign else 0.01, math.log(later.size) - math.log(self.size)
        return factor if abs(gap + math.log(factor)) < abs(gap) else 1


@dataclass
class Habits:
    day_first: bool | None = None
    scales: dict[str, Scale] = field(default_factory=dict)  # of the columns that may hold percentages

    def saved(self) -> dict[str, Any]:
        return {"day_first": self.day_first, "scales": {name: tuple(scale) for name, scale in self.scales.items()}}

    @classmethod
    def from_saved(cls, day_first: Any = None, scales: Any = ()) -> Self:
        scales = {name: Scale(bool(sign), abs(float(size))) for name, (sign, size) in dict(scales).items()}
        return cls(None if day_first is None else bool(day_first), scales)
