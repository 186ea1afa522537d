"""Summing the parts' terms into predictions, a cache-sized run of rows at a time."""

from collections.abc import Callable, Sequence

import numpy as np

from plainbayes.errors import InputError
from plainbayes.families.base import Terms
from plainbayes.families.matrices import Matrix
from plainbayes.kernels.posterior import normalise, pick_best
from plainbayes.kernels.simd import TILE, padded
from plainbayes.kernels.threads import run_tasks, split_rows
from plainbayes.records import Array, Floats

_SCORES_AT_A_TIME = 1 << 16
_MOST_SCORES = 1 << 20  # at a time, where short runs are slow


class Scorer:
    """score = base + the terms of each part. `inputs` are the parts' matrices, in the same order."""

    def __init__(self, base: Floats, terms: Sequence[Terms], joint: bool) -> None:
        self.terms, self.joint = terms, joint
        self.base: Floats = sum((part.base for part in terms), base)
        self.width = padded(len(base))
        self.has_limits = any(part.orders for part in terms)
        if not (base > -np.inf).any():
            raise InputError("The model has no rows in any class that its prior allows, so it cannot predict.")

    def best(self, inputs: Sequence[Matrix], n_rows: int, classes: Array) -> Array:
        out = np.empty(n_rows, classes.dtype)

        def finish(scores: Floats, start: int, stop: int) -> int:
            if self.width < 32:
                best = np.empty(stop - start, np.intp)
                faults = pick_best(scores, self.base, best)
            else:  # NumPy searches a long row with vectors
                scores += np.concatenate([self.base, [-np.inf] * (self.width - len(self.base))])
                best = scores[: stop - start].argmax(axis=1)
                faults = not np.isfinite(scores[np.arange(len(best)), best]).all()
            classes.take(best, out=out[start:stop], mode="clip")  # the default mode copies twice
            return faults

        self.run(inputs, n_rows, finish)
        return out

    def probabilities(self, inputs: Sequence[Matrix], n_rows: int, as_log: bool) -> Floats:
        out = np.empty((n_rows, len(self.base)))
        self.run(inputs, n_rows, lambda scores, start, stop: normalise(scores, self.base, as_log, out[start:stop]))
        return out

    def totals(self, inputs: Sequence[Matrix], n_rows: int) -> Floats:
        """The scores themselves."""
        out = np.empty((n_rows, len(self.base)))

        def finish(scores: Floats, start: int, stop: int) -> int:
            np.add(scores[: stop - start, : len(self.base)], self.base, out=out[start:stop])
            return 0

        self.run(inputs, n_rows, finish)
        return out

    def run(self, inputs: Sequence[Matrix], n_rows: int, finish: Callable[[Floats, int, int], int]) -> None:
        """Call finish(scores without the base, start, stop) on each run of rows. It returns whether any overflowed."""

        def score(start: int, stop: int) -> None:
            scores = np.zeros((padded(stop - start, TILE), self.width))
            for terms, X in zip(self.terms, inputs, strict=True):
                terms.add(X, start, stop, scores)
            if self.has_limits:
                self._take_limit(inputs, start, stop, scores)
            if finish(scores, start, stop):
                raise InputError("Input X contains a value too large for this model: its score overflows.")

        if n_rows <= TILE:
            return score(0, n_rows)
        inputs = [terms.quickest_form(X) for terms, X in zip(self.terms, inputs, strict=True)]
        step = min([max(_SCORES_AT_A_TIME // self.width, 64), *(X.run_length for X in inputs)])
        least = min(max(X.least_run for X in inputs), _MOST_SCORES // self.width, -(-n_rows // 2)) if inputs else 0
        threaded = any(terms.threads_itself and not X.is_sparse for terms, X in zip(self.terms, inputs, strict=True))
        if threaded:
            least = _MOST_SCORES // max(self.width, *(X.shape[1] for X in inputs))
        step, most = max(step, least), 1 if threaded else min(64, n_rows // max(least - 1, TILE))

        def score_block(block: tuple[int, int]) -> None:
            for start in range(*block, step):
                score(start, min(start + step, block[1]))

        work = sum(X.n_cells for X in inputs) * (self.width + 4) // 12 + 4 * n_rows * self.width
        run_tasks(score_block, split_rows(n_rows, work, most))

    def _take_limit(self, inputs: Sequence[Matrix], start: int, stop: int, scores: Floats) -> None:
        """As alpha goes to 0, only the classes with the lowest power of alpha keep any probability."""
        all_orders = np.zeros(scores.shape)
        orders = all_orders[: stop - start, : len(self.base)]
        for terms, X in zip(self.terms, inputs, strict=True):
            if terms.orders:
                terms.orders.add(X, start, stop, all_orders)
                orders += terms.orders.base
        orders[:, self.base == -np.inf] = np.inf
        lowest = np.zeros(1) if self.joint else orders.min(axis=1, keepdims=True)
        scores = scores[: stop - start, : len(self.base)]
        scores[orders > lowest + 1e-12 * np.abs(lowest)] = -np.inf
        scores[orders < lowest] = np.inf
