"""The features of a sample: bin edges, common categories, and the columns that are not worth keeping."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from plainbayes.errors import InputError, quoted
from plainbayes.families.labels import Labels
from plainbayes.kernels.threads import run_tasks, split_rows
from plainbayes.model.automatic.bins import MOST_BINS, Bins, find_edges
from plainbayes.model.automatic.features import CYCLES, MOST_COMMON, Features
from plainbayes.model.tables.cells import as_days, as_number
from plainbayes.model.tables.kinds import CATEGORY, DATE, NUMBER
from plainbayes.model.tables.levels import Levels
from plainbayes.model.tables.table import Table
from plainbayes.records import Array, Floats

_MOST_BIN_COUNTS = 1 << 22  # classes times bins, over all columns


class _Number:
    """A numeric feature of the sample."""

    def __init__(self, values: Floats, weights: Floats, most_bins: int, edges: Floats | None = None) -> None:
        values = np.array(values, np.float64)
        self.edges = find_edges(values, weights, most_bins) if edges is None else edges
        self.codes = np.empty(len(values), np.int32)
        Bins.of([self.edges]).encode(values[:, None], self.codes[None])
        self.masses = np.bincount(self.codes, weights if len(weights) else None, len(self.edges) + 2)
        finite = values[np.isfinite(values)]
        self.range = (finite.min(), finite.max()) if len(finite) else (0.0, 0.0)
        self.is_whole = bool((finite == np.rint(finite)).all())


class _Category:
    """A categorical feature of the sample. Its codes here are 0 for a gap, and then follow the sorted levels."""

    def __init__(self, sample: Table, name: str, weights: Floats) -> None:
        codes, found = sample.column(name).named
        levels = Levels.of(found)
        self.codes = np.array([0 if name is None else levels.places[name] + 1 for name in found], np.int32).take(codes)
        self.masses = np.bincount(self.codes, weights if len(weights) else None, len(levels) + 1)
        self.common = levels.take(np.sort(np.argsort(-self.masses[1:], kind="stable")[:MOST_COMMON]))


def choose_features(
    sample: Table, labels: Labels, kinds: Mapping[str, str], edges: Mapping[str, Any]
) -> tuple[Features | None, dict[str, str]]:
    """Also the reason for each column that is left out. `edges` are the user's own."""
    fixed = {name: _read_edges(name, given, kinds.get(name)) for name, given in edges.items()}
    names = [name for name, kind in kinds.items() if kind in (NUMBER, DATE, CATEGORY)]
    most_bins = min(max(_MOST_BIN_COUNTS // (len(names) * len(labels.classes) + 1), 16), MOST_BINS)
    values = {name: sample.column(name).numbers(kinds[name] == DATE) for name in names if kinds[name] != CATEGORY}

    def survey(name: str) -> _Number | _Category:
        if name in values:
            return _Number(values[name], labels.weights, most_bins, fixed.get(name))
        return _Category(sample, name, labels.weights)

    blocks = split_rows(len(names), 4 * len(names) * sample.shape[0], most=4)
    surveyed = run_tasks(lambda block: [survey(name) for name in names[block[0] : block[1]]], blocks)
    numbers: dict[str, _Number] = {}
    categories: dict[str, _Category] = {}
    left_out: dict[str, str] = {}
    originals: dict[tuple[str, bytes], str] = {}
    for name, found in zip(names, (found for block in surveyed for found in block), strict=True):
        if name not in fixed and np.count_nonzero(found.masses) < 2:
            left_out[name] = "empty" if found.masses[0] else "constant"
        elif (
            name not in fixed and (original := originals.setdefault((kinds[name], found.codes.tobytes()), name)) != name
        ):
            left_out[name] = f"a copy of {quoted(original)}"
        elif isinstance(found, _Category):
            categories[name] = found
        else:
            numbers[name] = found
    if not numbers and not categories:
        return None, left_out

    cycles = {
        (name, cycle): found
        for name in numbers
        if kinds[name] == DATE and name not in fixed
        for cycle, of_days in CYCLES.items()
        if len((found := _Number(of_days(values[name]), labels.weights, MOST_BINS)).edges)
    }
    binned = [*numbers.values(), *cycles.values()]
    features = Features(
        numbers=tuple(numbers),
        cycles=tuple(cycles),
        bins=Bins.of([own.edges for own in binned], [own.masses / own.masses.sum() for own in binned]),
        categories=tuple(categories),
        common=tuple(own.common for own in categories.values()),
        rare=(Levels(()),) * len(categories),
        ranges=np.array([own.range for own in numbers.values()], np.float64).reshape(-1, 2),
        styles=tuple(
            "date" if kinds[name] == DATE else "whole" if own.is_whole else "real" for name, own in numbers.items()
        ),
        fixed=tuple(fixed),
    )
    return features, left_out


def _read_edges(name: str, given: Any, kind: str | None) -> Array:
    if kind not in (NUMBER, DATE):
        raise InputError(
            f"bins names {quoted(name)}, which is {kind or 'left out'}. Only numbers and dates have bins: "
            "set its kind too, or take it out of bins."
        )
    read = as_days if kind == DATE else as_number
    cells = list(given) if np.iterable(given) and not isinstance(given, str) else []
    edges = np.array([read(cell) for cell in cells], np.float64)
    edges = edges[~np.isinf(edges)]  # the outer bins are open already
    if not 0 < len(edges) < MOST_BINS or np.isnan(edges).any() or (edges[1:] <= edges[:-1]).any():
        raise InputError(
            f"The bins of {quoted(name)} must be a list of 1 to {MOST_BINS - 1} edges, each a {kind} above the "
            f"last. Got {quoted(given)}."
        )
    return edges
