"""Subtracting counts: telling what rounding leaves behind from rows that were never learned."""

from typing import NamedTuple

import numpy as np

from plainbayes.errors import InputError
from plainbayes.kernels.subtraction import subtract_counts
from plainbayes.records import Floats

NEVER_LEARNED = "Cannot forget these rows: the model's counts show that it never learned some of them."
_ROUNDING = 1e-10  # of a sum of millions of fractions
_LEAST_ROUNDING = 1e-15  # for each row
_MARGIN = 100  # where being generous cannot sweep a real count away


class Remaining(NamedTuple):
    """Each class's weight after some rows are forgotten, and what that implies for its counts."""

    count: Floats  # type: ignore[assignment]
    before: Floats
    peak: Floats  # the most that it ever weighed: its counts still carry the rounding of that time

    @staticmethod
    def of(before: Floats, removed: Floats, peak: Floats | None = None) -> "Remaining":
        peak = before if peak is None else np.maximum(peak, before)
        untouched = Remaining(before, before, peak)
        return untouched._replace(count=untouched.subtract(before[:, None], removed[:, None])[:, 0])

    def subtract(self, counts: Floats, removed: Floats) -> Floats:
        """counts - removed, of (classes, features), with dust swept to zero. Refuses to remove more than there is."""
        assert counts.shape == removed.shape and len(counts) == len(self.count)  # the kernel checks no bounds
        left, doubtful, emptied = np.empty(counts.shape), np.empty(counts.shape, bool), self.count == 0
        subtract_counts(np.ascontiguousarray(counts), np.ascontiguousarray(removed), emptied, left, doubtful)
        if not doubtful.any():
            return left
        places = np.nonzero(doubtful)
        classes, had, rest = places[0], counts[places], left[places]
        per_row = np.maximum(had / np.where(self.before > 0, self.before, np.inf)[classes], 1)
        peak = self.peak[classes]
        # Beside one huge cell, the usual allowance would cover real counts.
        rounding = peak * np.maximum(_ROUNDING, np.clip(_LEAST_ROUNDING * peak, _LEAST_ROUNDING, _ROUNDING) * per_row)
        impossible = (rest < 0) | emptied[classes]
        exact = (had == np.rint(had)) & (rest == np.rint(rest)) & (had < 2.0**53)
        dust = (np.abs(rest) <= np.where(impossible, _MARGIN * _ROUNDING * peak * per_row, rounding)) & ~exact
        if (impossible & ~dust).any():
            raise InputError(NEVER_LEARNED)
        left[places] = np.where(dust, 0, rest)
        return left

    def require_within(self, counts: Floats) -> None:
        """A feature cannot have been seen in more rows than its class has."""
        if (counts > (self.count + _MARGIN * _ROUNDING * self.peak)[:, None]).any():
            raise InputError(NEVER_LEARNED)
