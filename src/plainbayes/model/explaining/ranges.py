"""Ranges of numbers in words: 'under 2.5', '18 to 19', '2024-03-01 and later'."""

import calendar
import math
from itertools import pairwise

import numpy as np

from plainbayes.records import Floats

CYCLE_NAMES = {
    "weekday": list(calendar.day_name),
    "month": list(calendar.month_name)[1:],
    "hour": [f"{hour}h" for hour in range(24)],
}


def real_ranges(edges: Floats, dates: bool = False) -> list[str]:
    """The ranges that these edges part. Each holds its lower edge."""
    names = _dates(edges) if dates else _figures(edges)
    if not names:
        return ["with any value"]
    under, over = ("before {}", "{} and later") if dates else ("under {}", "{} and over")
    return [under.format(names[0]), *(f"{low} to {high}" for low, high in pairwise(names)), over.format(names[-1])]


def whole_ranges(edges: Floats, lowest: float, highest: float, names: list[str] | None = None) -> list[str]:
    """The same for whole numbers, with both ends included. Those from 0 up may have names."""
    firsts = [math.ceil(edge) for edge in edges]
    lows, highs = [min([int(lowest), *firsts[:1]]), *firsts], [*(n - 1 for n in firsts), max([int(highest), *firsts])]
    name = names.__getitem__ if names else str
    ranges = [
        name(low) if low == high else f"{name(low)} to {name(high)}" for low, high in zip(lows, highs, strict=True)
    ]
    # The outer ranges also take whatever lies beyond the values that chose the edges.
    if firsts and not names and lows[0] != highs[0]:
        ranges[0] = f"up to {highs[0]}"
    if firsts and not names and lows[-1] != highs[-1]:
        ranges[-1] = f"{lows[-1]} and over"
    return ranges


def _figures(edges: Floats) -> list[str]:
    """With three significant figures, or as many more as place each edge well apart from its neighbours."""
    room = np.diff(edges).min(initial=np.inf) / 10
    for digits in range(3, 18):
        rounded = np.array([float(f"{edge:.{digits}g}") for edge in edges])
        if (np.abs(rounded - edges) <= room).all():
            break
    return [str(edge + 0.0).removesuffix(".0") for edge in rounded.tolist()]


def _dates(days: Floats) -> list[str]:
    unit, in_a_day = ("D", 1) if np.diff(days).min(initial=1) >= 1 else ("m", 24 * 60)
    return np.ceil(days.clip(-1e9, 1e9) * in_a_day).astype(f"M8[{unit}]").astype(str).tolist()  # type: ignore[no-any-return]
