"""An honest score for input that is too large to cross-validate, from the same two passes as a plain fit."""

from typing import NamedTuple

import numpy as np
import polars as pl

from plainbayes.model.core import Model
from plainbayes.model.inputs.labels import read_classes
from plainbayes.model.recipe import Recipe
from plainbayes.model.sampling import row_keys
from plainbayes.model.tables.copies import copied_rows
from plainbayes.model.tables.kinds import TEXT, choose_kinds, group_column
from plainbayes.model.tables.table import Table
from plainbayes.records import Array
from plainbayes.scale.examples import Examples
from plainbayes.scale.fitting import learn_rows, planned
from plainbayes.scale.sample import Batch, Sample

_HELD_SHARE = 0.25  # of the sample
_FEWEST_DOCUMENTS = 100  # fewer different texts are categories in all but name, and new rows will have them too


class HeldOutFit(NamedTuple):
    model: Model  # of all rows
    tested: Model  # in whose layout, counts and weights no held row, nor any of its group, had a part
    held: Batch


def fit_holding_out(recipe: Recipe, examples: Examples, sample: Sample) -> HeldOutFit:
    table, share = Table.of(sample.rows.X), len(sample.keys) / sample.n_rows
    shared = _grouping_columns(recipe, table, share)
    groups, uniform = _groups(sample.rows.X, shared, sample.keys), sample.keys <= sample.bar
    candidates = np.unique(groups[uniform])
    held_groups = candidates[: max(int(_HELD_SHARE * len(candidates)), 1)]
    is_held = _among(groups, held_groups)
    classes = read_classes(sample.rows.y.unique())
    empty, calibrate = planned(recipe, sample.rows.where(~is_held), sample.keys[~is_held], found=classes)

    def count(batch: Batch, first: int) -> tuple[Model, Model]:
        held = _among(_groups(batch.X, shared, row_keys(first, first + len(batch.y))), held_groups)
        return learn_rows(empty, batch.where(~held)), learn_rows(empty, batch.where(held))

    kept, aside = examples.fold_numbered(count, lambda one, other: (one[0].merge(other[0]), one[1].merge(other[1])))
    return HeldOutFit(calibrate(kept.merge(aside)), calibrate(kept), sample.rows.where(is_held & uniform))


def _grouping_columns(recipe: Recipe, table: Table, share: float) -> list[int]:
    """Rows that are equal in these stay together: a column of groups, else documents, else all if rows are copied."""
    kinds, left_out = choose_kinds(table, recipe.kinds)
    if (group := group_column(left_out)) is not None:
        return [table.places[group]]
    texts = [table.places[name] for name, kind in kinds.items() if kind == TEXT]
    texts = [place for place in texts if table.source.to_series(place).alias("").n_unique() >= _FEWEST_DOCUMENTS]
    return texts if texts or copied_rows(table, kinds, share) is None else [table.places[name] for name in kinds]


def _groups(X: pl.DataFrame, shared: list[int], keys: Array) -> Array:
    """A random number for each row, the same where the `shared` cells are. A row with only gaps there keeps its key."""
    if not shared:
        return keys
    cells = pl.DataFrame({str(place): X.to_series(place) for place in shared})
    cells = cells.with_columns((~pl.selectors.numeric()).cast(pl.String).str.strip_chars().str.to_lowercase())
    blank = cells.select(pl.all_horizontal(pl.all().is_null())).to_series().to_numpy()
    # The keys in a sample are all small, so they are hashed again to be held out as often as groups.
    return np.where(blank, pl.Series(keys).hash().to_numpy(), cells.hash_rows().to_numpy())


def _among(groups: Array, chosen: Array) -> Array:
    """`np.isin` for sorted `chosen`, most of which are smaller than most `groups`."""
    found: Array = groups <= chosen[-1]
    found[found] = chosen[chosen.searchsorted(groups[found])] == groups[found]
    return found
