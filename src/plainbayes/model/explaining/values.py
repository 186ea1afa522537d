"""Each part's conditional probability tables: the values of its columns, and how often each class has them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from plainbayes.arrays import offsets_of, ratio
from plainbayes.families.bernoulli import Bernoulli
from plainbayes.families.categorical import Categorical
from plainbayes.families.gaussian import Gaussian
from plainbayes.model.automatic.features import FIRST_CATEGORY
from plainbayes.model.automatic.table_part import TablePart
from plainbayes.model.explaining.ranges import CYCLE_NAMES, real_ranges, whole_ranges
from plainbayes.model.parts import Part
from plainbayes.records import Array, Floats

MISSING = "missing"
_MOST_RANGES = 8  # of the automatic model's bins, which are joined to show them


class ValueTables(NamedTuple):
    """The values of several features, side by side."""

    offsets: Array  # where each feature's values start
    counts: Floats  # (classes, values)
    probabilities: Floats  # P(value | class), smoothed
    values: Callable[[int], list[str]]  # of a feature
    n_ranged: int = 0  # the first so many features have ranges for values
    expected: bool = False  # the counts are those that a curve implies
    names: list[str] | None = None  # of the features, if they are not the part's columns


def tables_of(part: Part, class_count: Floats, is_date: list[bool]) -> ValueTables | None:
    """None for counts of words or events, which have no values. `is_date` is empty for a matrix."""
    if isinstance(part, TablePart):
        return _of_bins(part, class_count)
    family = getattr(part, "family", None)
    if isinstance(family, Gaussian):
        return _of_curves(family, is_date or [False] * family.n_columns)
    if isinstance(family, Bernoulli):
        return _of_presence(family, class_count)
    if not isinstance(family, Categorical):
        return None
    levels = getattr(part, "levels", None)

    def values(column: int) -> list[str]:
        return list(levels[column].names if levels else map(str, range(family.sizes[column])))

    return ValueTables(family.offsets, family.counts, np.exp(family.feature_log_prob(class_count)), values)


def _of_presence(family: Bernoulli, class_count: Floats) -> ValueTables:
    present = np.exp(family.feature_log_prob(class_count))
    absent = (class_count[:, None] - family.counts - (0 if family.gaps is None else family.gaps)).clip(0)
    counts, probabilities = (
        np.stack(pair, axis=2).reshape(len(class_count), -1)
        for pair in [(absent, family.counts), (1 - present, present)]
    )
    values = ["0", "1"] if family.cut is None else [f"up to {family.cut:g}", f"over {family.cut:g}"]
    return ValueTables(np.arange(0, counts.shape[1] + 1, 2), counts, probabilities, lambda _: values, family.n_columns)


def _of_curves(family: Gaussian, is_date: list[bool]) -> ValueTables:
    from scipy.special import ndtr

    pooled, (mean, variance) = family.moments.pooled(), family.curves
    spread = np.sqrt(pooled.variance)
    step = 10 ** (np.floor(np.log10(np.where(spread > 0, spread, 1))) - 1)
    # Cut at the mean and a deviation to each side, but above zero for what may well be a count or an amount.
    low = np.where(pooled.mean > 0.2 * spread, np.minimum(spread, pooled.mean / 2), spread)
    edges = np.rint(np.array([pooled.mean - low, pooled.mean, pooled.mean + spread]) / step).T * step[:, None]

    def areas(variance: Floats) -> Floats:
        under = ndtr((edges - mean[:, :, None]) / np.sqrt(variance.clip(1e-300))[:, :, None])
        return np.diff(under, prepend=0, append=1).clip(1e-12)  # type: ignore[no-any-return]

    # A few outliers make the classes' variances differ wildly, so what ranks the columns trusts them by half.
    within = ratio(family.spread.sum(axis=0), pooled.count)
    counts = areas((variance + within) / 2) * (family.count * (spread > 0))[:, :, None]
    counts, probabilities = counts.reshape(len(mean), -1), areas(variance).reshape(len(mean), -1)
    offsets = np.arange(0, counts.shape[1] + 1, edges.shape[1] + 1)
    return ValueTables(
        offsets, counts, probabilities, lambda n: real_ranges(edges[n], is_date[n]), len(edges), expected=True
    )


def _of_bins(part: TablePart, class_count: Floats) -> ValueTables:
    features, tables, values = part.features, [], []
    for feature in range(len(features)):
        counts = part.counts[:, part.tables.span(feature)]
        if feature < len(features.bins):
            counts, names = _in_ranges(part, feature, counts)
        else:
            names = [MISSING] * FIRST_CATEGORY + list(features.levels[feature - len(features.bins)].names)
        # Those that rows have, in order, with the gaps last.
        order = sorted(range(1, len(names)), key=None if feature < len(features.bins) else names.__getitem__)
        kept = np.array([*order, 0])
        kept = kept[counts[:, kept].any(axis=0)]
        tables.append(counts[:, kept])
        values.append([names[code] for code in kept])
    # One observation for each class is shared out by their sizes, so that a rare value favours none.
    extra = (part.unit * len(class_count) * np.maximum(class_count / class_count.sum(), 1e-9))[:, None]
    probabilities = [(table + extra) / (table + extra).sum(axis=1, keepdims=True) for table in tables]
    names = [*features.numbers, *(f"{name} ({cycle})" for name, cycle in features.cycles), *features.categories]
    offsets = offsets_of(np.array(list(map(len, values))))
    return ValueTables(
        offsets, np.hstack(tables), np.hstack(probabilities), values.__getitem__, len(features.bins), False, names
    )


def _in_ranges(part: TablePart, feature: int, counts: Floats) -> tuple[Floats, list[str]]:
    """A number's bins, joined into a few unless the user chose them. The gaps come first."""
    features, edges = part.features, part.features.bins.edges_of(feature)
    is_cycle = feature >= len(features.numbers)
    if len(edges) >= _MOST_RANGES and not is_cycle and features.numbers[feature] not in features.fixed:
        firsts = np.flatnonzero(np.diff(features.bins.groups(feature, _MOST_RANGES), prepend=-1))
        counts, edges = np.add.reduceat(counts, firsts, axis=1), edges[firsts[2:] - 2]
    if is_cycle:
        names = CYCLE_NAMES[features.cycles[feature - len(features.numbers)][1]]
        ranges = whole_ranges(edges, 0, len(names) - 1, names)
    elif features.styles[feature] == "whole":
        ranges = whole_ranges(edges, *features.ranges[feature])
    else:
        ranges = real_ranges(edges, features.styles[feature] == "date")
    return counts, [MISSING, *ranges]
