"""The automatic model's part for numbers, dates and categories."""

from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np

from plainbayes.arrays import take
from plainbayes.errors import InputError
from plainbayes.families.labels import Labels
from plainbayes.families.remaining import Remaining
from plainbayes.kernels.threads import run_tasks
from plainbayes.model.automatic.blocks import Block
from plainbayes.model.automatic.evidence import Evidence, Tables
from plainbayes.model.automatic.features import Codes, Features
from plainbayes.model.automatic.held_out import Fingerprints, HeldOut
from plainbayes.model.automatic.table_terms import TableTerms
from plainbayes.model.automatic.weights import Penalty, WeightedPart, WeightFit
from plainbayes.model.parts import OTHER_LAYOUT
from plainbayes.model.tables.levels import Levels
from plainbayes.model.tables.table import Table
from plainbayes.records import Array, Floats, require, require_array, same

N_LEVELS = 3  # of a number's bins
_CODES_AT_A_TIME = 1 << 22


class TablePart(WeightedPart, tag="automatic table"):
    """Each feature's own counts, and blocks of terms over several features."""

    features: Features
    counts: Floats  # (classes, codes of all features)
    weights: Floats  # (features, levels)
    leading: Array  # the features with weights of their own; the others share theirs
    blocks: tuple[Block, ...] = ()
    unit: float = 1.0  # the weight of one observation
    strength: float = 1.0  # of the features' smoothing

    @classmethod
    def empty(cls, features: Features) -> Self:
        weights = np.zeros((len(features), N_LEVELS))
        return cls(features, np.zeros((0, sum(features.sizes))), weights, np.zeros(0, np.int64))

    @cached_property
    def columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.features.columns))

    @property
    def n_classes(self) -> int:
        return len(self.counts)

    @cached_property
    def tables(self) -> Tables:
        return Tables.of(self.features.sizes, ())

    def read(self, data: Table) -> Codes:
        return self.features.read(data)

    def evidence(self, class_count: Floats) -> Evidence:
        return Evidence(self.tables, self.counts, class_count, self.unit, self.strength)

    def terms(self, class_count: Floats, joint: bool) -> TableTerms:
        return TableTerms(self, class_count)

    def counted(self, data: Table, labels: Labels) -> Self:
        part = replace(self, features=self.features.for_categories_of(data))
        part.features.require_room(self.n_classes)
        codes, step = part.read(data), max(_CODES_AT_A_TIME // len(part.features), 1024)
        total = None
        for start in range(0, data.shape[0], step):
            stop = min(start + step, data.shape[0])
            batch = part._counted_codes(codes.gather(start, stop), *labels.rows(start, stop))
            total = batch if total is None else total._plus_aligned(batch)
        assert total is not None
        return total._pruned() if len(labels.weights) else total

    def _counted_codes(self, codes: Array, labels: Array, weights: Floats) -> Self:
        blocks = run_tasks(lambda block: block.counted(codes, labels, weights), self.blocks)
        return replace(self, counts=self.tables.tally(codes, labels, weights, self.n_classes), blocks=tuple(blocks))

    def plus(self, other: Self) -> Self:
        if not same(self._layout(), other._layout()):
            raise InputError(OTHER_LAYOUT)
        mine, theirs = self._aligned(other)
        return mine._plus_aligned(theirs)

    def _plus_aligned(self, other: Self) -> Self:
        blocks = tuple(mine.plus(theirs) for mine, theirs in zip(self.blocks, other.blocks, strict=True))
        return replace(self, counts=self.counts + other.counts, blocks=blocks)

    def minus(self, other: Self, remaining: Remaining) -> Self:
        mine, theirs = self._aligned(other)
        counts = remaining.subtract(mine.counts, theirs.counts)
        blocks = tuple(block.minus(gone, remaining) for block, gone in zip(self.blocks, other.blocks, strict=True))
        return replace(mine, counts=counts, blocks=blocks)._pruned()

    def with_classes(self, places: Array) -> Self:
        blocks = tuple(block.with_classes(places) for block in self.blocks)
        return replace(self, counts=take(self.counts, places, axis=0), blocks=blocks)

    def emptied(self) -> Self:
        blocks = tuple(block.emptied() for block in self.blocks)
        return replace(self, counts=np.zeros(self.counts.shape), blocks=blocks)._pruned()

    def known_categories(self) -> dict[str, Levels]:
        return dict(zip(self.features.categories, self.features.levels, strict=True))

    def _layout(self) -> Self:
        features = replace(self.features, rare=(Levels(()),) * len(self.features.rare))
        blocks = tuple(block.with_classes(np.zeros(0, np.intp)).emptied() for block in self.blocks)
        return replace(self, features=features, counts=np.zeros(0), blocks=blocks)

    def _aligned(self, other: Self) -> tuple[Self, Self]:
        rare = tuple(map(Levels.union, self.features.rare, other.features.rare))
        return self._under(rare), other._under(rare)

    def _under(self, rare: tuple[Levels, ...]) -> Self:
        """With these rare categories, which add to the part's or are some of them."""
        if list(map(len, rare)) == list(map(len, self.features.rare)):
            return self
        features = replace(self.features, rare=rare)
        features.require_room(self.n_classes)
        return replace(self, features=features, counts=take(self.counts, features.places_in(self.features), axis=1))

    def _pruned(self) -> Self:
        """Without the rare categories that no row has."""
        used, ends = self.counts.sum(axis=0) > 0, self.tables.offsets[len(self.features.bins) + 1 :]
        pairs = zip(self.features.rare, ends, strict=True)
        return self._under(tuple(own.take(np.flatnonzero(used[end - len(own) : end])) for own, end in pairs))

    def fingerprints(self, sample: Table) -> Fingerprints:
        masses = self.counts.sum(axis=0)
        log_shares = np.log(np.maximum(masses / masses[self.tables.span(0)].sum(), 1e-300))
        keys, log_chance = np.zeros(sample.shape[0], np.uint64), np.zeros(sample.shape[0])
        for feature, codes in enumerate(self.read(sample).gather()):
            keys *= np.uint64(0x9E3779B97F4A7C15)
            keys += codes.view(np.uint32)
            log_chance += log_shares[self.tables.span(feature)].take(codes)
        return Fingerprints(keys, log_chance)

    def offer(self, sample: Table, fit: WeightFit) -> "Offer":
        return Offer(self, self.read(sample).gather().take(fit.held.rows, axis=1), fit)

    def check(self) -> None:
        require(isinstance(self.features, Features), "features")
        n_features = len(self.features)
        require_array(self.counts, np.float64, (None, sum(self.features.sizes)), "counts")
        require_array(self.weights, np.float64, (n_features, N_LEVELS), "weights")
        require_array(self.leading, np.int64, (None,), "leading features")
        require(self.counts.min(initial=0) >= 0 and self.counts.shape[1] < 1 << 31, "counts")
        require(all(isinstance(x, float) and 0 < x < np.inf for x in (self.unit, self.strength)), "smoothing")
        for block in self.blocks:
            require(isinstance(block, Block) and block.n_classes == self.n_classes, "terms")
            require(block.reads_within(n_features), "features of a term")


class Offer:
    """A table part's terms in a weight fit. More blocks may be added between solutions."""

    def __init__(self, part: TablePart, codes: Array, fit: WeightFit) -> None:
        self.part, self.codes, self.fit = replace(part, unit=fit.held.unit), codes, fit
        self.blocks: list[tuple[Block, slice]] = []
        self.own: dict[int, slice] = {}
        self._add_features(fit.held)
        self.add(*part.blocks)

    def _add_features(self, held: HeldOut) -> None:
        part, n_features = self.part, len(self.part.features)
        evidence, leading = part.evidence(self.fit.class_count), set(part.leading.tolist())
        shared = np.zeros((N_LEVELS, part.n_classes, len(held.rows)), np.float32)
        # The more terms there are, the better the best of the useless ones looks.
        penalty = Penalty(ridge=10.0, lasso=max(np.log(len(leading) / 10), 0.0))
        for feature in range(n_features):
            parents, n_levels = part.features.tree(feature)
            terms = np.zeros((n_levels, *shared.shape[1:]), np.float32)
            evidence.add_held_out(feature, parents, self.codes, held, terms)
            shared[:n_levels] += terms
            if feature in leading:
                self.own[feature] = self.fit.add(terms, penalty)
        # A few dozen rows are too few to fit weights, so the model then stays a cautious plain Naive Bayes.
        scarcity = min(max((50 - held.n_observations) / 30, 0.0), 1.0)
        first = self.fit.add(shared[:1], Penalty(ridge=1 + 50 * scarcity, centre=scarcity * n_features**-0.25))
        self.shared = slice(first.start, self.fit.add(shared[1:], Penalty(ridge=10.0)).stop)

    def add(self, *blocks: Block) -> None:
        fit = self.fit
        for block, terms in zip(
            blocks,
            run_tasks(lambda block: block.held_out_terms(self.codes, fit.held, fit.class_count), blocks),
            strict=True,
        ):
            self.blocks.append((block, fit.add(terms, Penalty())))

    def __call__(self) -> TablePart:
        """The part with the fit's weights, and without the blocks that got none."""
        fitted = self.fit.weights
        weights = np.tile(fitted[self.shared], (len(self.part.features), 1))
        for feature, place in self.own.items():
            weights[feature, : place.stop - place.start] += fitted[place]
        blocks = tuple(block.weighted(fitted[place]) for block, place in self.blocks if fitted[place].any())
        return replace(self.part, weights=weights, blocks=blocks)
