"""Columns that cannot tell the classes apart, though their terms differ.

Smoothing gives a constant column a different probability in a small class and a large one, and in a multinomial
a column that is alike in all classes is a different share of each one's total. Such a term is the same for every
row, so it belongs to the base, and a cell contributes only as far as it departs from the column's usual value.
"""

import numpy as np

from plainbayes.families.base import Family
from plainbayes.families.bernoulli import Bernoulli
from plainbayes.families.categorical import Categorical
from plainbayes.families.multinomial import Multinomial
from plainbayes.records import Floats

_ALIKE = 0.1  # how far, as a share of the overall mean, a class's mean may lie from it


def usual_cells(family: Family, class_count: Floats) -> Floats:
    """The usual value of each such column, and NaN for the others."""
    usual = np.full(family.n_columns, np.nan)
    if isinstance(family, Categorical):
        used = np.flatnonzero(family.counts.any(axis=0))
        columns = family.offsets.searchsorted(used, "right") - 1
        alone = np.bincount(columns)[columns] == 1
        usual[columns[alone]] = (used - family.offsets[columns])[alone]
    elif isinstance(family, Bernoulli):
        present = family.counts.sum(axis=0)
        observed = class_count.sum() - (0 if family.gaps is None else family.gaps.sum(axis=0))
        usual[present >= observed * (1 - 1e-12)] = present_cell(family)
        usual[present == 0] = 0
    elif isinstance(family, Multinomial):
        mean, filled = family.counts.sum(axis=0) / class_count.sum(), class_count > 0
        # For a rare word, the usual count is none.
        common = np.flatnonzero((mean >= min(0.5, 0.01 * mean.sum())) & (mean > 0))
        means = family.counts[:, common][filled] / class_count[filled, None]
        alike = common[(np.abs(means - mean[common]) <= _ALIKE * mean[common]).all(axis=0)]
        usual[alike] = mean[alike]
    return usual


def present_cell(family: Family) -> float:
    """A cell that counts as one occurrence."""
    return 2 * family.cut + 1 if isinstance(family, Bernoulli) and family.cut is not None else 1.0
