"""An honest score for input that is too large to cross-validate, from the same two passes as a plain fit."""

from typing import NamedTuple

import numpy as np
import polars as pl

from plainbayes.model.core import Model
from plainbayes.model.inputs.labels import read_classes
from plainbayes.model.recipe import Recipe
from plainbayes.model.sampling import row_keys
from plainbayes.model.tables.kinds import TEXT, choose_kinds
from plainbayes.model.tables.table import Table
from plainbayes.records import Array
from plainbayes.scale.examples import Examples
from plainbayes.scale.fitting import learn_rows, planned
from plainbayes.scale.sample import Batch, Sample

_HELD_SHARE = 0.25  # of the sample
_FEWEST_DOCUMENTS = 100  # fewer different texts are categories in all but name, and new rows will have them too


class HeldOutFit(NamedTuple):
    model: Model  # of all rows
    tested: Model  # in whose layout, counts and weights no held row, nor any copy of its document, had a part
    held: Batch


def fit_holding_out(recipe: Recipe, examples: Examples, sample: Sample) -> HeldOutFit:
    texts = _document_columns(recipe, sample.rows.X)
    groups, uniform = _groups(sample.rows.X, texts, sample.keys), sample.keys <= sample.bar
    candidates = np.unique(groups[uniform])
    held_groups = candidates[: max(int(_HELD_SHARE * len(candidates)), 1)]
    is_held = _among(groups, held_groups)
    classes = read_classes(sample.rows.y.unique())
    empty, calibrate = planned(recipe, sample.rows.where(~is_held), sample.keys[~is_held], found=classes)

    def count(batch: Batch, first: int) -> tuple[Model, Model]:
        held = _among(_groups(batch.X, texts, row_keys(first, first + len(batch.y))), held_groups)
        return learn_rows(empty, batch.where(~held)), learn_rows(empty, batch.where(held))

    kept, aside = examples.fold_numbered(count, lambda one, other: (one[0].merge(other[0]), one[1].merge(other[1])))
    return HeldOutFit(calibrate(kept.merge(aside)), calibrate(kept), sample.rows.where(is_held & uniform))


def _document_columns(recipe: Recipe, X: pl.DataFrame) -> list[int]:
    kinds, _ = choose_kinds(Table.of(X), recipe.kinds)
    texts = [place for place, name in enumerate(X.columns) if kinds.get(name) == TEXT]
    return [place for place in texts if X.to_series(place).alias("").n_unique() >= _FEWEST_DOCUMENTS]


def _groups(X: pl.DataFrame, texts: list[int], keys: Array) -> Array:
    """A random number for each row, which rows with the same documents share. A row with none keeps its key."""
    if not texts:
        return keys
    documents = pl.DataFrame({str(place): X.to_series(place) for place in texts})
    documents = documents.select(pl.all().cast(pl.String).str.strip_chars().str.to_lowercase())
    blank = documents.select(pl.all_horizontal(pl.all().is_null())).to_series().to_numpy()
    # The keys in a sample are all small, so they are hashed again to be held out as often as documents.
    return np.where(blank, pl.Series(keys).hash().to_numpy(), documents.hash_rows().to_numpy())


def _among(groups: Array, chosen: Array) -> Array:
    """`np.isin` for sorted `chosen`, most of which are smaller than most `groups`."""
    found: Array = groups <= chosen[-1]
    found[found] = chosen[chosen.searchsorted(groups[found])] == groups[found]
    return found
