"""Choosing a table part's terms over several features, from the sample that it has counted."""

from dataclasses import replace

import numpy as np

from plainbayes.families.labels import Labels
from plainbayes.kernels.threads import run_tasks
from plainbayes.model.automatic.blocks import Block
from plainbayes.model.automatic.features import FEWEST_ROWS, FIRST_CATEGORY
from plainbayes.model.automatic.grids import MOST_SPLITS, Grids
from plainbayes.model.automatic.joint import OwnShapes, SharedShape
from plainbayes.model.automatic.splits import Splitter
from plainbayes.model.automatic.table_part import N_LEVELS, Offer, TablePart
from plainbayes.model.automatic.weights import WeightFit
from plainbayes.model.tables.table import Table
from plainbayes.records import Array, Floats

_N_RANDOM_GRIDS = 32
_N_ROUNDS = 3
# Limits that keep a thousand columns, or a thousand classes, cheap.
_MOST_LEADING = 100
_MOST_HELD_OUT_TERMS = 1 << 24  # terms times classes times rows
_MOST_GRID_COUNTS = 1 << 22
_MOST_LINEAR = 96  # variables; LAPACK would start threads for more
_MOST_LINEAR_BLOCKS = 16
_MOST_CURVED = 60
_MOST_CURVED_PRODUCTS = 1 << 16


def grow(part: TablePart, sample: Table, labels: Labels, fit: WeightFit) -> Offer:
    """Add the part's terms to the fit, with new ones where they help, and solve it."""
    held, n_classes = fit.held, part.n_classes
    n_leading = np.clip(_MOST_HELD_OUT_TERMS // (N_LEVELS * n_classes * len(held.rows)), 8, _MOST_LEADING)
    ranked, importance = _ranked_features(part, held.unit)
    leading, importance = ranked[:n_leading], importance[:n_leading]
    codes = part.read(sample).gather()
    held_codes = codes.take(held.rows, axis=1)
    splitter = Splitter(part.features, leading, held_codes)

    def counted(block: Block) -> Block:
        return block.with_classes(np.full(n_classes, -1)).counted(codes, labels.codes, labels.weights)

    blocks = _joint_blocks(part, ranked[: _MOST_LINEAR_BLOCKS * _MOST_LINEAR], FEWEST_ROWS * held.unit)
    depth = min(np.log2(held.n_observations) + 3, np.log2(_MOST_GRID_COUNTS / _N_RANDOM_GRIDS / n_classes), MOST_SPLITS)
    if len(leading) > 1 and depth >= 2:
        blocks.insert(
            0, Grids.empty(splitter.random_grids(importance, _N_RANDOM_GRIDS, int(depth)), stride=4, strength=0.5)
        )
    strength = min(0.7 * held.n_observations**0.5, 20.0)
    part = replace(part, leading=leading, strength=strength, blocks=tuple(run_tasks(counted, blocks)))
    offer = Offer(part, held_codes, fit)
    fit.solve()
    for _ in range(_N_ROUNDS if n_classes > 1 else 0):
        if not (found := list(splitter.residual_grids(fit))):
            break
        fit.luck += len(found) * np.log(splitter.usable.sum() * len(leading))  # the best of so many pairs
        offer.add(*(counted(Grids.empty(splits[None], stride=1, strength=4.0)) for splits in found))
        fit.solve()
    return offer


def _ranked_features(part: TablePart, unit: float) -> tuple[Array, Floats]:
    """Those that clearly tell the classes apart, strongest first, then others; and the importance of each.

    The others keep their order: picked by strength, the luckiest of many useless columns would look useful.
    """
    features, tables = part.features, part.tables
    starts = [
        np.flatnonzero(np.diff(features.bins.groups(feature), prepend=-1))
        if feature < len(features.bins)
        else np.arange(size)
        for feature, size in enumerate(features.sizes)
    ]
    firsts = np.cumsum([0, *map(len, starts[:-1])])
    counts = np.add.reduceat(part.counts, np.concatenate(list(map(np.add, starts, tables.offsets))), axis=1) / unit
    totals, sizes = counts[:, : len(starts[0])].sum(axis=1), counts.sum(axis=0)
    expected = np.outer(totals / totals.sum(), sizes)
    chi_square = np.add.reduceat(((counts - expected) ** 2 / (expected + 1e-9)).sum(axis=0), firsts)
    n_rivals = max(np.count_nonzero(totals) - 1, 1)
    freedom = (np.add.reduceat(sizes > 0, firsts, dtype=int) - 1).clip(0) * n_rivals
    excess, log_tries = chi_square - freedom, np.log(len(features))
    clear = excess > 2 * np.sqrt(freedom * log_tries) + 2 * log_tries
    ranked = np.argsort(-excess * clear, kind="stable")
    return ranked, np.maximum((excess - np.sqrt(2 * freedom)) / n_rivals, 1)[ranked] ** 0.75


def _joint_blocks(part: TablePart, ranked: Array, least_mass: float) -> list[Block]:
    """The shared covariance takes every kind of variable, and the classes' own take the measurements alone."""
    features, all_masses = part.features, part.counts.sum(axis=0)
    linear, curved = [], []
    for feature in ranked.tolist():
        masses = all_masses[part.tables.span(feature)]
        marked = [0] if masses[0] >= least_mass else []
        if feature < len(features.bins):
            n_codes, unknown = len(masses), [] if marked else [0]
            if np.count_nonzero(masses[1:]) > 1:
                linear.append((feature, _standardised(features.bins.normal_scores(feature), masses, unknown)))
                curved += linear[-1:] if n_codes > 3 else []
        else:
            n_fixed = FIRST_CATEGORY + len(features.common[feature - len(features.bins)])
            masses = np.append(masses[:n_fixed], masses[n_fixed:].sum())
            n_codes, unknown = len(masses), [1] if marked else [0, 1]
            marked = [code for code in np.argsort(-masses[:-1], kind="stable")[:16] if masses[code] >= least_mass]
            marked = marked[:1] if np.count_nonzero(masses) == 2 else marked
        linear += [(feature, _standardised(np.arange(n_codes) == code, masses, unknown)) for code in marked]
    curved = curved[: min(_MOST_CURVED, int((_MOST_CURVED_PRODUCTS / part.n_classes) ** 0.5))]
    firsts = range(0, len(linear), _MOST_LINEAR)
    blocks: list[Block] = [
        SharedShape.empty(linear[first : first + _MOST_LINEAR]) for first in firsts[:_MOST_LINEAR_BLOCKS]
    ]
    return [*blocks, OwnShapes.empty(curved)] if curved else blocks


def _standardised(values: Array, masses: Floats, unknown: list[int]) -> Floats:
    """To mean 0 and variance 1. The codes of which nothing is known stand at the mean."""
    shares = masses / masses.sum()
    centred = values - shares @ values
    centred[unknown] = 0
    scaled: Floats = centred / np.sqrt(shares @ centred**2 + 1e-12)
    return scaled
