"""How much a value or a column says about the class, taken alone."""

import numpy as np

from plainbayes.arrays import ratio
from plainbayes.records import Array, Floats


def evidence(terms: Floats, priors: Floats) -> Floats:
    """From the terms of (classes, values), how far each value moves the log-odds of a class against all others."""
    with np.errstate(divide="ignore", invalid="ignore"):
        log_priors = np.log(priors)[:, None]
        moved = terms - _of_the_others(terms + log_priors) + _of_the_others(log_priors)
    return np.where(np.isnan(moved), 0.0, moved)


def _of_the_others(logs: Floats) -> Floats:
    """For each class, the logarithm of the sum over every other."""
    padded = np.pad(logs, [(1, 1), (0, 0)], constant_values=-np.inf)
    before, after = np.logaddexp.accumulate(padded[:-2]), np.logaddexp.accumulate(padded[:1:-1])[::-1]
    return np.logaddexp(before, after)


def gains(counts: Floats, totals: Array, shares: Floats, unit: float) -> Floats:
    """The log loss that knowing each value saves on the rows of one class, beside that class's share of all.

    `counts` are the class's rows that have the value, and `totals` those of every class.
    Each row, which weighs `unit`, is judged by the others that have its value, so chance gains next to nothing.
    """
    others, extra = (counts - unit).clip(0), 2 * unit
    lift = ratio(others + extra * shares, (totals - counts + others + extra) * shares)
    return counts * np.log(lift, out=np.zeros(lift.shape), where=lift > 0)


def uncertainty(class_count: Floats) -> float:
    """The log loss of all rows, from the classes' shares alone."""
    filled = class_count[class_count > 0]
    return float(-(filled * np.log(filled / filled.sum())).sum()) or 1.0
