"""The rows that the weights are fitted to, and what each leaves out of the counts.

A row must not be scored by counts that hold it, nor by a copy of it: a file that repeats every row would
otherwise teach the weights that memory is enough. Rows that are equal by chance are different observations.
"""

from collections.abc import Sequence
from functools import reduce
from itertools import compress
from typing import NamedTuple

import numpy as np

from plainbayes.families.labels import Labels
from plainbayes.model.sampling import scramble
from plainbayes.model.tables.copies import UNLIKELY
from plainbayes.records import Array, Floats

N_FOLDS = 5
_MOST_SCORES = 50_000  # rows times classes
_MOST_COPIES = 20  # a row that comes more often than this is a common case, not an accident
_NEVER_COMMON = -50.0  # the log chance of a sentence


class Fingerprints(NamedTuple):
    """What tells the rows of a sample apart."""

    keys: Array  # uint64, equal for equal rows, whatever their order
    log_chance: Floats  # of drawing the row, if its columns were independent

    def joined(self, other: "Fingerprints") -> "Fingerprints":
        return Fingerprints(scramble(self.keys) + other.keys, self.log_chance + other.log_chance)


class HeldOut(NamedTuple):
    """Distinct rows of the sample in a fixed, random order. Some come `again` at the end, with a twin left in."""

    rows: Array  # places in the sample
    labels: Array  # uint32
    weights: Array  # float32: what each counts for in the loss
    removed: Array  # float32: the units to subtract from the counts before scoring it
    again: Array
    folds: Array  # for terms that leave out a whole fold: subtract its rows, except those that come again
    unit: float  # the weight of one independent observation
    n_observations: float  # in the whole sample
    others: tuple[Array, ...]  # the rows, labels, weights and removed of the distinct rows that there was no room for


def hold_out_by_part(prints: Sequence[Fingerprints], is_text: Sequence[bool], labels: Labels) -> list[HeldOut]:
    """The same rows for every part. One row stands for all that repeat its document, though other cells differ.

    Each part leaves out those of them that it cannot tell from that row.
    """
    whole = reduce(Fingerprints.joined, prints)
    leaders, is_led = np.arange(len(labels.codes)), np.zeros(len(labels.codes), bool)
    for documents in compress(prints, is_text if len(prints) > 1 else ()):
        order = np.lexsort((whole.keys, documents.keys))
        _, firsts, sizes = np.unique(documents.keys[order], return_index=True, return_counts=True)
        keys, codes = whole.keys[order], labels.codes[order]
        variants = np.add.reduceat(np.append(True, keys[1:] != keys[:-1]), firsts)
        copied = (variants > 1) & (variants <= _MOST_COPIES)
        copied &= documents.log_chance[order[firsts]] + np.log(len(firsts)) < UNLIKELY
        copied &= ~np.logical_or.reduceat(is_led[order] | (codes != codes[firsts].repeat(sizes)), firsts)
        rows = order[copied.repeat(sizes)]
        leaders[rows], is_led[rows] = order[firsts[copied]].repeat(sizes[copied]), True
    held = hold_out(Fingerprints(whole.keys[leaders], whole.log_chance[leaders]), labels)
    rows, others = leaders[held.rows], (leaders[held.others[0]], *held.others[1:3])

    def for_part(keys: Array) -> HeldOut:
        alike = (keys == keys[leaders]) * labels.weight_of_each()
        most = np.where(is_led, np.bincount(leaders, alike, len(leaders)) / held.unit, np.inf).astype(np.float32)
        rest = *others, np.minimum(held.others[3], most[others[0]])
        return held._replace(rows=rows, removed=np.minimum(held.removed, most[rows]), others=rest)

    return [for_part(own.keys) if is_led.any() else held for own in prints]


def hold_out(prints: Fingerprints, labels: Labels) -> HeldOut:
    """Depends on neither the order of the rows nor on whether repeats are given as rows or as weights."""
    n_classes = len(labels.classes)
    given = labels.weight_of_each()
    keys = scramble(prints.keys)
    order = np.flatnonzero(given)
    order = order[np.argsort((keys[order] << np.uint64(24)) | labels.codes[order])]
    keys, codes = keys[order], labels.codes[order]
    new_row = np.append(True, keys[1:] != keys[:-1])
    firsts = np.flatnonzero(new_row | np.append(True, codes[1:] != codes[:-1]))
    rows, keys, codes, new_row = order[firsts], keys[firsts], codes[firsts], new_row[firsts]
    mass, copies = np.add.reduceat(given[order], firsts), np.diff(firsts, append=len(order))

    unlikely = prints.log_chance[rows] + np.log(len(rows)) < UNLIKELY
    is_tally = unlikely.mean() < 0.5 and (given[order].min() <= _MOST_COPIES or len(rows) < 200)
    if (given == np.rint(given)).all() and (given.max() <= _MOST_COPIES or is_tally):
        copies = mass  # such weights are frequencies
    is_common = (copies > _MOST_COPIES) & (prints.log_chance[rows] > _NEVER_COMMON)
    copied = unlikely & new_row & np.append(new_row[1:], True) & ~is_common
    removed = np.where(copied, mass, mass / copies)
    n_observations = float((mass / removed).sum())
    unit = float(mass.sum()) / n_observations

    # Where most rows of a class are single, its repeats are real, and new rows will meet their twins too.
    single = np.bincount(codes, copied & (copies == 1), n_classes) / np.bincount(codes, copied, n_classes).clip(1)
    meeting = np.where(copied & (copies > 1), single[codes] ** 2, 0)

    most = max(_MOST_SCORES // n_classes, min(1000, (1 << 20) // n_classes), 100)
    kept, weights = _priority_sample(mass / unit, scramble(keys + codes), most)
    twice = np.flatnonzero(meeting[kept])
    share = meeting[kept]
    both = np.append(kept, kept[twice])
    return HeldOut(
        rows=rows[both],
        labels=codes[both],
        weights=np.append(weights * (1 - share), (weights * share)[twice]).astype(np.float32),
        removed=(np.append(removed[kept], (mass / copies)[kept[twice]]) / unit).astype(np.float32),
        again=np.arange(len(both)) >= len(kept),
        folds=np.append(np.arange(len(kept)), twice) % N_FOLDS,
        unit=unit,
        n_observations=n_observations,
        others=tuple(np.delete(a, kept) for a in (rows, codes, *np.array([mass / unit, removed / unit], np.float32))),
    )


def _priority_sample(weights: Floats, keys: Array, most: int) -> tuple[Array, Floats]:
    """At most so many places, heavy ones first, with weights that stand in for the rest (Duffield et al.)."""
    if len(weights) <= most:
        return np.arange(len(weights)), weights
    priority = weights / (keys + 1.0)
    bar = np.partition(priority, -most - 1)[-most - 1]
    kept = np.flatnonzero(priority > bar)
    raised = np.maximum(weights[kept], bar * 2.0**64)
    return kept, raised / raised.min()
