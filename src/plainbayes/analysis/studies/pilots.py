"""Telling from trials on a few rows whether a rival would take too long."""

import math
from contextlib import suppress
from time import perf_counter
from typing import TYPE_CHECKING, Any

import numpy as np

from plainbayes.analysis.scoring.tally import Tally
from plainbayes.analysis.studies.dataset import Dataset
from plainbayes.analysis.studies.folds import Fold
from plainbayes.analysis.studies.trials import run_folds
from plainbayes.arrays import grouped_order

if TYPE_CHECKING:
    from plainbayes.analysis.studies.rivals import Rival

FIRST_PILOT = 250  # rows


def expected_seconds(rival: "Rival", data: Dataset, folds: list[Fold], limit: float) -> float:
    """For all the folds, from pilots on ever more rows, until one shows the time to be within or past the limit."""
    n_rows, size, before, expected = len(folds[0].training), FIRST_PILOT, 0.0, 0.0
    while 2 * size <= n_rows:
        taken = pilot_seconds(rival.pipeline, data, folds[0], size)
        if len(folds) * taken * (n_rows / size) ** rival.growth <= limit and before:
            return 0.0
        # A small pilot's time is mostly overhead, so go by how fast the time has grown.
        growth = min(max(math.log(taken / before, 4), rival.growth / 2), rival.growth) if before else rival.growth / 2
        expected = len(folds) * taken * (n_rows / size) ** growth
        if expected > limit and taken > limit / (30 if before else len(folds)):
            break
        size, before = 4 * size, taken
    return expected


def pilot_seconds(model: Any, data: Dataset, fold: Fold, size: int) -> float:
    order = np.random.default_rng(0).permutation
    training = order(fold.training)
    # A few rows of each class, or a rival could refuse the pilot at once and seem quick.
    by_class = training[grouped_order(data.labels.codes[training])]
    codes = data.labels.codes[by_class]
    training = np.union1d(training[:size], by_class[np.arange(len(codes)) - np.searchsorted(codes, codes) < 3])
    held_out = order(fold.held_out)[: size * len(fold.held_out) // len(fold.training) + 1]
    tally, start = Tally(data.labels.classes, data.labels.totals), perf_counter()
    with suppress(ValueError):  # the folds themselves show whether the model applies
        next(run_folds(model, data, [Fold(training, held_out, held_out)], tally))
    return perf_counter() - start


def too_slow(expected: float, limit: float) -> str:
    if expected < 100:
        time = f"{expected:.2g} seconds"
    else:
        time = f"{expected / 60:.0f} minutes" if expected < 6000 else f"{expected / 3600:,.0f} hours"
    return f"It would take about {time} at this size, and the limit is {limit:g} seconds."
