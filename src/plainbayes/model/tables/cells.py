"""What one cell means as a number, a date or a category, whatever type it arrived in."""

import math
from datetime import UTC, date, datetime, time, timedelta
from typing import Any
from unicodedata import normalize

import numpy as np

from plainbayes.libraries import is_from, is_missing

_GAP_WORDS = {"", "?", "na", "n/a", "nan", "null"}
_TRUTHS = {"true": "1", "false": "0", "1": "true", "0": "false"}
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_DAY = timedelta(days=1)


def as_number(cell: Any) -> float | None:
    """NaN for a gap, and None for what is no number."""
    if isinstance(cell, str):
        if cell.strip().lower() in _GAP_WORDS:
            return math.nan
        try:
            number = float(cell)
        except ValueError:
            return None
        return number if math.isfinite(number) and "_" not in cell else None
    if is_missing(cell):
        return math.nan
    if isinstance(cell, timedelta):
        return cell / _DAY
    if isinstance(cell, time):
        return cell.hour + cell.minute / 60 + cell.second / 3600
    try:
        return None if isinstance(cell, date) else float(cell)
    except (TypeError, ValueError, OverflowError):
        return None


def as_days(cell: Any) -> float | None:
    """Days since 1970 in UTC. NaN for a gap, and None for what is no date."""
    if isinstance(cell, str):
        if cell.strip().lower() in _GAP_WORDS:
            return math.nan
        try:
            cell = datetime.fromisoformat(cell.strip().replace("/", "-"))
        except ValueError:
            return None
    if is_missing(cell):
        return math.nan
    if isinstance(cell, np.datetime64):
        cell = cell.astype("M8[us]").item()
    if is_from("pandas", "Period", cell):
        cell = cell.start_time
    if isinstance(cell, datetime):
        return ((cell if cell.tzinfo else cell.replace(tzinfo=UTC)) - _EPOCH) / _DAY
    return float((cell - _EPOCH.date()).days) if isinstance(cell, date) else None


def as_category(cell: Any) -> str | None:
    """The cell's name, the same for 1, 1.0 and "1". None for a gap or a blank."""
    if isinstance(cell, str):
        return str(cell) if cell and not cell.isspace() else None
    if is_missing(cell):
        return None
    if isinstance(cell, float | np.floating):
        if float(cell).is_integer():
            return str(int(cell))
        single = np.float32(cell) if abs(float(cell)) < 1e38 else cell
        return str(single) if float(single) == float(cell) else str(float(cell))  # a widened float32 0.1 is still 0.1
    if isinstance(cell, datetime) and cell.time() == time():
        return str(cell.date())
    return cell.decode(errors="backslashreplace") if isinstance(cell, bytes) else str(cell)


def loosely(name: str) -> str:
    """What stray spellings of a name share. Single letters keep their case: a and A are often two codes."""
    name = " ".join(normalize("NFKC", name).split())
    if "." in name and (number := as_number(name)) is not None and number == number:
        return as_category(number) or name
    return name.casefold() if len(name) > 1 else name


def retyped(spelling: str) -> str | None:
    """A loose spelling as another type holds it: true as 1, 1 as true, and the code 007 as 7."""
    return _TRUTHS.get(spelling) or ((spelling.lstrip("0") or "0") if spelling.isdecimal() else None)
