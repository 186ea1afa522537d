"""Choosing the splits of grids: at random, and where the model's residuals show a pattern."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from plainbayes.kernels.automatic.search import rate_splits
from plainbayes.model.automatic.features import FEWEST_ROWS, FIRST_CATEGORY, Features
from plainbayes.model.automatic.weights import WeightFit, gram
from plainbayes.records import Array, Floats

_N_CODES = 64  # for a number; a category needs FIRST_CATEGORY + MOST_COMMON + 1 at most
_GRIDS_A_ROUND, _DEEPEST = 4, 8
_FEWEST_ROOTS, _MOST_ROOTS, _PAIR_WORK = 6, 32, 1 << 22


class Split(NamedTuple):
    feature: int  # a place among the leading features
    code: int  # a coarse one: a number splits after it, and a category sets it apart
    surprise: float = 0.0  # minus the log of the chance that noise alone parts the residuals so well


class Splitter:
    """The leading features of the held-out rows, in coarse codes."""

    def __init__(self, features: Features, leading: Array, codes: Array) -> None:
        self.leading, self.random = leading, np.random.default_rng(0)
        self.ordered = leading < len(features.bins)
        self.codes = np.empty((len(leading), codes.shape[1]), np.uint8)
        self.ranges = np.zeros((len(leading), _N_CODES, 2), np.int32)  # of the fine codes that answer yes
        self.usable = np.zeros((len(leading), _N_CODES), bool)
        self.sizes = np.zeros(len(leading), np.int64)
        self.passed = np.zeros((len(leading), _N_CODES))  # the share of rows up to each code
        for place, feature in enumerate(leading):
            self._prepare(place, features, feature, codes[feature])

    def _prepare(self, place: int, features: Features, feature: int, codes: Array) -> None:
        if self.ordered[place]:
            coarse = features.bins.groups(feature, _N_CODES - 1)
        else:
            n_common = len(features.common[feature - len(features.bins)])
            coarse = np.arange(FIRST_CATEGORY + n_common + 1)
        self.codes[place] = coarse.astype(np.uint8).take(codes, mode="clip")
        self.sizes[place] = size = coarse[-1] + 1
        counts = np.bincount(self.codes[place], minlength=_N_CODES)
        self.passed[place] = passed = counts.cumsum() / len(codes)
        usable, ranges = self.usable[place], self.ranges[place]
        if self.ordered[place]:
            usable[:] = (counts > 0) & (passed < 1)
            ranges[:, 1] = coarse.searchsorted(np.arange(_N_CODES), "right") - 1
            if counts[0] < FEWEST_ROWS:  # nothing is known of gaps, so they go with the majority
                ranges[1:, 0] = passed[1:] < 0.5
        else:
            usable[: size - 1] = (counts > 0)[: size - 1] & (counts < len(codes))[: size - 1]
            ranges[:] = np.arange(_N_CODES).clip(0, size - 2)[:, None]  # a rare category's code may change

    def as_grid(self, splits: list[Split]) -> Array:
        return np.array([(self.leading[own.feature], *self.ranges[own.feature, own.code]) for own in splits])

    def _draw_codes(self, features: Array) -> Array:
        """For numbers a cut near the middle, and for categories the code of a random row."""
        draws = self.random.random((3, *features.shape))
        share = np.where(self.ordered[features], np.sort(draws, axis=0)[1], draws[0])
        codes = (self.passed[features] <= share[..., None]).sum(axis=-1)
        last = _N_CODES - 1 - self.usable[:, ::-1].argmax(axis=1)
        two_valued = ~self.ordered & (self.usable.sum(axis=1) == 2)  # where either code makes the same split
        drawn: Array = np.where(two_valued[features], last[features], np.minimum(codes, last[features]))
        return drawn

    def random_grids(self, importance: Floats, n_grids: int, depth: int) -> Array:
        """(grids, depth, 3). A feature is drawn by its importance, and less often once the grid has it."""
        fading = np.where(self.usable.sum(axis=1) > 2, 0.3, 0.01)[:, None] ** np.arange(8)
        waits = self.random.exponential(size=(n_grids, *fading.shape)) / (importance[:, None] * fading)
        features = waits.cumsum(axis=2).reshape(n_grids, -1).argsort(axis=1)[:, : 3 * depth] // fading.shape[1]
        drawn = features * _N_CODES + self._draw_codes(features)
        grids = [list(dict.fromkeys(splits)) for splits in drawn.tolist()]
        depth = min(depth, max(map(len, grids)))
        features, codes = np.divmod([(splits * depth)[:depth] for splits in grids], _N_CODES)
        return np.concatenate([self.leading[features, None], self.ranges[features, codes]], axis=2)

    def residual_grids(self, fit: WeightFit) -> Iterator[Array]:
        """(depth, 3) for each of a few grids that part the residuals far better than chance would.

        The bar allows for the number of splits tried, as the same rows go on to fit the weights.
        """
        search = _Search(self, fit)
        bar = np.log(self.usable.sum() + 1) - 1  # the bound understates a surprise by about 2
        surprises, codes = search.rate(np.zeros(self.codes.shape[1], np.uint32), 0)
        n_roots = np.clip(_PAIR_WORK // (len(self.codes) * search.packed.size), _FEWEST_ROOTS, _MOST_ROOTS)
        roots = np.argsort(-surprises, kind="stable")[:n_roots]
        # A split that says nothing alone may still matter in a pair.
        cuts = np.where(surprises[roots] > bar, codes[roots], self._draw_codes(roots))
        seeds = []
        for root, cut in zip(roots, cuts, strict=True):
            first = Split(root, cut, surprises[root] * (cut == codes[root]))
            second = search.best(self.answers(first).astype(np.uint32), 1)
            seeds.append((surprises[root] + second.surprise, first, second))
        for _, first, second in sorted(seeds, reverse=True)[:_GRIDS_A_ROUND]:
            if first.surprise > bar:
                yield from self._grow(search, first, bar)
            elif second.surprise > bar:
                yield from self._grow(search, second._replace(surprise=0.0), bar)

    def _grow(self, search: "_Search", first: Split, bar: float) -> Iterator[Array]:
        splits, cells = [first], [self.answers(first).astype(np.uint32)]
        while len(splits) < _DEEPEST and 8 << len(splits) <= len(cells[0]):
            best = search.best(cells[-1], len(splits))
            if len(splits) == 1:  # the best of many pairs
                best = best._replace(surprise=best.surprise - np.log(len(self.leading)))
            elif max(best.surprise, splits[-1].surprise) < bar:
                break
            splits.append(best)
            cells.append(2 * cells[-1] + self.answers(best))
        while splits and splits[-1].surprise < bar + 2 * (len(splits) > 1 and splits[-2].surprise < bar):
            splits.pop()
        if splits:
            search.explain_away(cells[len(splits) - 1])
            yield self.as_grid(splits)

    def answers(self, split: Split) -> Array:
        codes = self.codes[split.feature]
        return codes <= int(split.code) if self.ordered[split.feature] else codes == int(split.code)  # type: ignore[no-any-return]


class _Search:
    """The residuals of a fit, which each chosen grid takes its part of."""

    def __init__(self, splitter: Splitter, fit: WeightFit) -> None:
        self.splitter = splitter
        # With two classes, one residual is minus the other.
        classes = slice(int(len(fit.class_count) == 2), None)
        # A row that comes twice would pass for two that agree.
        weights = fit.held.weights * ~fit.held.again
        self.residuals = (fit.residuals() * weights)[classes]
        self.doubts = (fit.probabilities * (1 - fit.probabilities) * weights)[classes]
        self.variances = self.doubts.sum(axis=0) * weights
        self._pack()
        lengths = self.packed[:, -1].astype(np.float64)
        self.damping = float((lengths**2).sum() / (lengths.sum() + 1e-30))
        # Either way round has the same sum of squares.
        spread = gram(min(self.residuals, self.residuals.T, key=len).copy())
        self.n_dimensions = max(1.0, lengths.sum() ** 2 / ((spread**2).sum() + 1e-30))

    def _pack(self) -> None:
        # Squares alone would make far too much of a cell that happens to hold no row of a rare class.
        lengths = ((self.residuals**2).sum(axis=0) + self.variances) / 2
        self.packed = np.vstack([self.residuals, lengths]).T.copy()

    def rate(self, cells: Array, depth: int) -> tuple[Floats, Array]:
        """Each feature's greatest surprise, by Chernoff's bound on a chi-square, and the code that has it."""
        splitter = self.splitter
        sums = np.empty((_N_CODES + 2) * self.packed.shape[1] << depth, np.float32)
        out = np.zeros((2, *splitter.usable.shape))
        features = splitter.codes, splitter.sizes, splitter.ordered
        rate_splits(cells, 1 << depth, *features, self.packed, self.damping, sums, out)
        freedom = out[1] + 0.3
        excess = np.maximum(out[0], 0) / freedom
        surprises = self.n_dimensions * freedom / 2 * (excess - np.log1p(excess)) * splitter.usable
        return surprises.max(axis=1), surprises.argmax(axis=1)

    def best(self, cells: Array, depth: int) -> Split:
        surprises, codes = self.rate(cells, depth)
        feature = int(surprises.argmax())
        return Split(feature, codes[feature], surprises[feature])

    def explain_away(self, cells: Array) -> None:
        """Take off most of what a Newton step in each cell would, so that the next grid finds something else."""
        places = cells.astype(np.intp)
        for residuals, doubts in zip(self.residuals, self.doubts, strict=True):
            residuals -= doubts * (0.7 * np.bincount(places, residuals) / (np.bincount(places, doubts) + 1))[places]
        self._pack()
