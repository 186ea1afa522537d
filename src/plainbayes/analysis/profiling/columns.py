"""One column's summary."""

from collections import Counter
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from plainbayes.model.tables.column import Column
from plainbayes.model.tables.strings import strings
from plainbayes.records import Array


class Summary(NamedTuple):
    facts: dict[str, Any]
    gaps: Array | None  # which rows, if any
    numbers: Array | None = None


@np.errstate(over="ignore")
def of_numbers(column: Column, dates: bool = False) -> Summary:
    numbers = column.numbers(dates)
    # NumPy's own sort is several times slower on some processors with AVX-512.
    values = pl.Series(numbers if numbers.dtype.itemsize in (4, 8) else numbers.astype(np.float64)).sort().to_numpy()
    if values.dtype.kind == "f":
        values = values[: values.searchsorted(values.dtype.type(np.nan))]
    gaps = np.isnan(numbers) if len(values) < len(numbers) else None
    if not len(values):
        return Summary({"distinct": 0}, gaps)
    facts: dict[str, Any] = {"distinct": np.count_nonzero(values[1:] != values[:-1]) + 1}
    if dates:
        ends = np.rint(values[[0, -1]] * 86_400).astype("M8[s]").astype(str).tolist()
        return Summary(
            facts | {"earliest": ends[0].removesuffix("T00:00:00"), "latest": ends[1].removesuffix("T00:00:00")}, gaps
        )
    finite = values if np.isfinite(values[[0, -1]]).all() else values[np.isfinite(values)]
    facts |= {"min": float(values[0]), "max": float(values[-1]), "zeros": _between(values, 0, 0)}
    if len(finite):
        mean = finite.mean(dtype=np.float64)
        facts |= {"mean": mean, "q1": _quantile(finite, 0.25), "median": _quantile(finite, 0.5)}
        facts |= {"q3": _quantile(finite, 0.75), "suspicious_zeros": _zeros_stand_apart(finite, facts["zeros"])}
        if len(finite) > 1:
            runs = (finite[start : start + (1 << 15)] - mean for start in range(0, len(finite), 1 << 15))
            facts["std"] = np.sqrt(sum(np.square(run).sum() for run in runs) / (len(finite) - 1))
    return Summary(facts, gaps, numbers if len(finite) == len(values) else np.where(np.isinf(numbers), np.nan, numbers))


def _quantile(ordered: Array, share: float) -> float:
    place, rest = divmod(share * (len(ordered) - 1), 1)
    low, high = float(ordered[int(place)]), float(ordered[int(place) + (rest > 0)])
    return low + rest * (high - low)


def _between(ordered: Array, low: float, high: float) -> int:
    as_cell = ordered.dtype.type  # a key of another type would have the whole array converted
    return int(ordered.searchsorted(as_cell(high), "right") - ordered.searchsorted(as_cell(low)))


def _zeros_stand_apart(ordered: Array, n_zeros: int) -> bool:
    """Whether zero looks like a stand-in for "not measured": common, yet cut off from a spread of positive values.

    In a count the values run down to zero, and where most cells are zero it is the ordinary case.
    """
    positive = ordered[n_zeros:]
    if ordered[0] != 0 or len(positive) < 30 or n_zeros > 0.6 * len(ordered):
        return False
    steps = np.diff(positive[:: len(positive) // 10_000 + 1])
    steps, low, median = steps[steps > 0], _quantile(positive, 0.002), _quantile(positive, 0.5)
    if len(steps) < 10 or low < max(3 * float(np.median(steps)), median / 15):
        return False
    return _between(positive, 0, median / 4) < min(n_zeros, len(positive) / 20)


def value_counts(column: Column) -> tuple[Counter[str], Array | None]:
    """The rows that have each value, and the gaps."""
    codes, names = column.named
    counts = Counter[Any]()
    for name, n_rows in zip(names, np.bincount(codes, minlength=len(names)).tolist(), strict=True):
        counts[name] += n_rows
    return counts, column.named.gaps if counts.pop(None, 0) else None


def commonest_first(count: tuple[str, int]) -> tuple[int, str]:
    return -count[1], count[0]


def of_categories(column: Column) -> Summary:
    counts, gaps = value_counts(column)
    facts: dict[str, Any] = {"distinct": len(counts)}
    if counts:
        name, facts["commonest_rows"] = min(counts.items(), key=commonest_first)
        facts["commonest"] = strings([name])[0]
    return Summary(facts, gaps)


def of_strings(column: Column) -> Summary:
    """For text and identifiers, which have too many values to visit in Python."""
    documents = column.documents()
    cells = strings(documents) if isinstance(documents, list) else pl.Series(documents).cast(pl.String)
    gaps = (cells.str.strip_chars_start().str.len_bytes().fill_null(0) == 0).to_numpy()
    cells = cells.filter(~gaps) if gaps.any() else cells
    return Summary({"distinct": cells.n_unique(), "length": cells.str.len_chars().mean()}, gaps)
