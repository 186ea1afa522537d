"""Non-negative weights for terms, and an offset for each class, by Newton's method on the held-out log loss."""

from abc import abstractmethod
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from plainbayes.kernels.automatic import newton
from plainbayes.kernels.automatic.products import fill_products
from plainbayes.model.automatic.held_out import Fingerprints, HeldOut
from plainbayes.model.parts import Part
from plainbayes.records import Array, Floats

_MOST_OFFSETS = 64  # for the most frequent classes; rarer ones have too few rows to fit one
_DRAWS = 2500  # pairs of classes that estimate the curvature


class Penalty(NamedTuple):
    """What a weight w adds to the summed loss: ridge * (w - centre)^2 / 2 + lasso * w."""

    ridge: float = 1.0
    lasso: float = 0.0
    centre: float = 0.0


class WeightFit:
    """`add` terms, `solve`, and read `weights`. Terms added later start from the solution so far."""

    def __init__(self, held: HeldOut, class_count: Floats, sample_count: Floats, with_offsets: bool = True) -> None:
        """The classes' weights in the model and in the sample, where rare classes may have more than their share."""
        self.held, self.class_count = held, class_count
        self.weights = np.zeros(0)
        self.offsets = np.zeros(len(class_count))
        self.luck = 4.0  # the nats that the fit would gain on shuffled labels; raised by whoever searches for terms
        self._penalties: list[Penalty] = []
        # Only differences matter, so the first class's terms are subtracted and not kept.
        self._terms = np.empty((0, len(class_count) - 1, len(held.rows)), np.float32)
        self._shifted = np.argsort(-class_count, kind="stable")[: _MOST_OFFSETS * with_offsets]
        self.log_prior = np.log(np.maximum(sample_count / sample_count.sum(), 1e-30))
        self._own = held.labels.astype(np.intp) * len(held.rows) + np.arange(len(held.rows))

    def add(self, terms: Array, penalty: Penalty) -> slice:
        """Take finite terms of (weights, classes, held-out rows). Returns their place in `weights`."""
        place = slice(len(self._penalties), len(self._penalties) + len(terms))
        if place.stop > len(self._terms):
            # Room that is never written costs no memory.
            room = max(2 * place.stop, min(512, (1 << 25) // (terms[0].size + 1)))
            kept, self._terms = self._terms[: place.start], np.empty((room, *self._terms.shape[1:]), np.float32)
            self._terms[: place.start] = kept
        np.subtract(terms[:, 1:], terms[:, :1], out=self._terms[place])
        self._penalties += [penalty] * len(terms)
        return place

    def solve(self, tolerance: float = 5e-4) -> None:
        """Stops when a step promises less than this share of the loss."""
        n_terms, n_offsets = len(self._penalties), len(self._shifted)
        ridge, lasso, centre = np.array(self._penalties + [Penalty()] * n_offsets).T
        lowest = np.append(np.zeros(n_terms), np.full(n_offsets, -np.inf))
        point = np.concatenate([self.weights, np.zeros(n_terms - len(self.weights)), self.offsets[self._shifted]])

        def loss_at(point: Floats) -> float:
            self.weights, self.offsets[self._shifted] = point[:n_terms], point[n_terms:]
            return self._log_loss() + float(ridge @ (point - centre) ** 2 / 2 + lasso @ point)

        loss = loss_at(point)
        for _ in range(40 if len(self.offsets) > 1 else 0):
            slope = self._slope() + ridge * (point - centre) + lasso
            free = np.flatnonzero((point > lowest) | (slope < 0))
            hessian = self._curvature(free[free < n_terms]) + np.diag(ridge[free])
            move, step = np.zeros(len(free)), np.zeros(len(point))
            newton.bounded_step(hessian, slope[free], (lowest - point)[free], move)
            step[free] = move
            promise = -float(slope @ step)
            for length in 0.5 ** np.arange(12):
                if (reached := loss_at(point + length * step)) <= loss - 0.1 * length * promise:
                    break
            point, loss = point + length * step, reached
            if promise / 2 < max(tolerance * loss, 0.1):
                break

    def temper(self) -> None:
        """Move the solution toward the penalties' centres by the share of its gain that luck would give.

        The weights are fitted to the rows that score them, so even shuffled labels show a gain of a few nats.
        """
        loss, centres = self._log_loss(), np.array([penalty.centre for penalty in self._penalties])
        blind = -float((self.held.weights * self.log_prior[self.held.labels]).sum())
        luck = self.luck + 0.75 * np.count_nonzero(self.weights)
        trust = 1 - luck / max(blind - loss, luck)
        trust *= 2 - trust  # a clear gain keeps nearly all
        self.weights, self.offsets = centres + trust * (self.weights - centres), trust * self.offsets
        self._log_loss()

    def residuals(self) -> Array:
        """(classes, rows): each row's class, as 0 or 1, less its probability."""
        residuals = -self.probabilities
        residuals.ravel()[self._own] += 1
        return residuals

    def _flat_terms(self) -> Array:
        return self._terms[: len(self.weights)].reshape(len(self.weights), self._terms.shape[1] * len(self._own))

    def _log_loss(self) -> float:
        """Also sets `probabilities`, of (classes, rows)."""
        scores = (self.log_prior + self.offsets).astype(np.float32)[:, None].repeat(len(self._own), axis=1)
        newton.add_weighted(self._flat_terms(), self.weights.astype(np.float32), scores[1:].ravel())
        scores -= scores.max(axis=0)
        own = scores.take(self._own)
        # The floor keeps clear of subnormal numbers, which are slow.
        self.probabilities: Array = np.exp(np.maximum(scores, -30, out=scores), out=scores)
        totals = scores.sum(axis=0)
        scores /= totals
        return float((self.held.weights * (np.log(totals) - own)).sum(dtype=np.float64))

    def _slope(self) -> Floats:
        errors, slope = self.residuals() * -self.held.weights, np.empty(len(self.weights))
        newton.correlate(self._flat_terms(), errors[1:].ravel(), slope)
        return np.append(slope, errors.sum(axis=1)[self._shifted])

    def _curvature(self, chosen: Array) -> Floats:
        """The Hessian, for the chosen terms and the offsets, from a sample of its summands.

        It is half the sum, over rows and pairs of classes a and b, of p(a) p(b) (t(a) - t(b)) (t(a) - t(b))'.
        Most rows are sure of their class and add next to nothing, so a draw by size finds the few that matter.
        """
        p, n_rows = self.probabilities, len(self._own)
        n_draws = min(_DRAWS, p.size)
        doubts = np.cumsum(p * (1 - p) * self.held.weights, dtype=np.float64)
        drawn = doubts.searchsorted((np.arange(n_draws) + 0.5) * (doubts[-1] / n_draws))
        first, rows = np.divmod(drawn, n_rows)
        rivals = p.take(rows, axis=1)
        rivals[first, np.arange(n_draws)] = 0
        rivals = rivals.cumsum(axis=0)
        second = (rivals < rivals[-1] * ((np.arange(1, n_draws + 1) * 0.6180339887) % 1)).sum(axis=0)
        pairs = np.array([first, second])
        contrasts = np.empty((len(chosen) + len(self._shifted), n_draws), np.float32)
        places = ((pairs - 1).clip(0) * n_rows + rows).astype(np.uint32)
        newton.contrast(self._flat_terms(), chosen, places, (pairs > 0).astype(np.float32), contrasts)
        shifted = self._shifted[:, None]
        np.subtract(shifted == first, shifted == second, out=contrasts[len(chosen) :], dtype=np.float32)
        return gram(contrasts) * (doubts[-1] / n_draws / 2)  # type: ignore[no-any-return]


def gram(rows: Array) -> Floats:
    """rows @ rows.T"""
    out = np.empty((len(rows), len(rows)))
    fill_products(rows, rows, 0, rows.shape[1], out)
    return out


class WeightedPart(Part):
    """A part of the automatic model: its terms have weights, which are fitted together with all others."""

    @abstractmethod
    def fingerprints(self, sample: Any) -> Fingerprints:
        """Of every row of the sample, which this part has counted."""

    @abstractmethod
    def offer(self, sample: Any, fit: WeightFit) -> Callable[[], "WeightedPart"]:
        """Add this part's terms for `fit.held` to the fit.

        Returns a function to call once it is solved, which gives the part with its new weights.
        """
