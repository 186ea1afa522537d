"""Cells of which the model knows nothing: an unseen category, or a gap in a column that hardly had any.

Weights are fitted to rows that have the column, so merely dropping its terms leaves the others far too sure.
The row's probabilities are averaged over values that the cell might have had instead.
"""

from collections.abc import Iterator

import numpy as np

from plainbayes.model.automatic.features import FEWEST_ROWS, Features
from plainbayes.records import Array, Floats

N_STAND_INS = 12


class Blanks:
    def __init__(self, features: Features, observations: list[Floats]) -> None:
        """Takes each feature's observations by code."""
        # A feature's blank codes run from `first` up to `stop`. Among rare categories, an unseen one is one more.
        self.first = np.array([[own[0] >= min(FEWEST_ROWS, own.sum() / 20)] for own in observations], np.int32)
        self.stop = np.array([[1]] * len(features.bins) + [[1 if len(own) else 2] for own in features.rare], np.int32)
        shares = np.tile((np.arange(N_STAND_INS) + 0.5) / N_STAND_INS, (len(observations), 1))
        shares = np.random.default_rng(0).permuted(shares, axis=1)  # so that two features' do not rise together
        quantiles = [own.cumsum().searchsorted(at * own.sum()) for own, at in zip(observations, shares, strict=True)]
        self.stand_ins = np.array(quantiles, np.int32).T[:, :, None]

    def find(self, codes: Array) -> Array:
        return (codes < self.stop) & (codes >= self.first)

    def filled(self, codes: Array) -> Iterator[Array]:
        """The codes with each set of stand-ins in turn."""
        blank = self.find(codes)
        return (np.where(blank, own, codes) for own in self.stand_ins)
