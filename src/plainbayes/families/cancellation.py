"""Subtracting moments. A spread is then the difference of two larger ones, and may be nothing but their rounding."""

import numpy as np

from plainbayes.arrays import ratio
from plainbayes.errors import InputError
from plainbayes.families.moments import Moments
from plainbayes.families.remaining import NEVER_LEARNED, Remaining
from plainbayes.records import Floats

_STEP = np.finfo(float).eps  # the rounding of one operation
_MARGIN = 100.0  # for sums that round worse than usual: very long ones, and those that began at a far value
_DESTROYED = (
    "Cannot forget these rows: their values lie so far from the rest that rounding has destroyed the variance "
    "that would remain. Fit again without them."
)


def subtract_moments(
    whole: Moments, part: Moments, doubt: Floats | None, remaining: Remaining
) -> tuple[Moments, Floats]:
    """The moments of the rest, and the new `doubt`: the rounding error that each spread may have."""
    count = remaining.subtract(whole.count, part.count)
    remaining.require_within(count)
    kept = count > 0
    left = whole.plus(part._replace(count=-part.count * kept, spread=-part.spread))

    # An error in the mean reaches the spread through the distance that the mean moves.
    moved = np.abs((left.mean - whole.mean) + (left.residue - whole.residue))
    size = (whole.spread + moved * np.sqrt(whole.spread) * np.sqrt(whole.count)) * (part.count > 0)
    doubt = np.hypot(np.maximum(_rounding(remaining) * size, 0 if doubt is None else doubt), _STEP * size)

    # Where no row is left, both must have described the same rows.
    mismatch = np.abs(left.spread) + whole.count * (whole.mean - part.mean) ** 2
    slack = 1e5 * doubt + whole.count * (100 * _STEP * whole.mean) ** 2
    drift = _mean_error(whole, doubt, remaining, _MARGIN)
    if np.where(kept, -left.spread > slack, mismatch > slack + whole.count * drift**2).any():
        raise InputError(NEVER_LEARNED)

    left = Moments(count, *(values * kept for values in left[1:]))
    return _settled(left, doubt * kept, remaining), doubt * kept


def _rounding(remaining: Remaining) -> Floats:
    """The relative error of a sum over each class's rows, which grows with their number."""
    return np.clip(1e-17 * remaining.peak, 1e-14, 1e-11)[:, None]


def _mean_error(moments: Moments, doubt: Floats, remaining: Remaining, margin: Floats | float) -> Floats:
    """The rounding in a sum of the values, shared among the rows that there are now."""
    of_sum = np.sqrt(_rounding(remaining) * doubt) * np.sqrt(remaining.peak[:, None])
    return margin * ratio(of_sum, moments.count) + 4 * _STEP * np.abs(moments.mean)


def _settled(left: Moments, doubt: Floats, remaining: Remaining) -> Moments:
    """With the spreads that are mere rounding set to 0. Refuses where one of those could have mattered."""
    kept = left.count > 0
    # After a few far rows in every class, the means are the only sign of variation left, so they must agree closely.
    close = ratio(remaining.peak, remaining.count).clip(1, _MARGIN)[:, None]
    error = _mean_error(left, doubt, remaining, np.where((kept & (doubt == 0)).any(axis=0), _MARGIN, close))
    # Zeros look like any values beside ones that are large enough, so here alone the units matter.
    is_zero = (np.abs(left.mean) <= np.minimum(error, 1e-5)) & (error < 1)
    unsure, noise = left.spread < 1e3 * doubt, ratio(doubt, left.count)
    left = Moments(left.count, left.mean * ~is_zero, left.spread * (left.spread > 10 * doubt), left.residue * ~is_zero)

    # A column is constant if no spread shows and the means agree, unless the noise would hide values of that size.
    value = left.mean[np.where(kept, error, np.inf).argmin(axis=0), np.arange(len(kept.T))]
    agrees = (np.abs(left.mean - value) <= 2 * error) & (is_zero | (noise <= 1e-4 * value**2))
    flat = (left.spread == 0) | (unsure & (kept.sum(axis=0) > 1))  # classes that agree are evidence too
    constant = (agrees & flat | ~kept).all(axis=0)
    scale = left.pooled().variance
    dwarfed = (
        doubt > 1e6 * _rounding(remaining) * scale * remaining.peak[:, None]
    )  # by the variance that the class once had
    if (unsure & dwarfed & (noise > 1e-6 * scale) & ~constant).any():
        raise InputError(_DESTROYED)
    varied = ~constant
    return Moments(left.count, np.where(varied, left.mean, value * kept), left.spread * varied, left.residue * varied)
