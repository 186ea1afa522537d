"""Labels and sample weights."""

from typing import Any

import numpy as np

from plainbayes.errors import InputError, listed, quoted
from plainbayes.families.labels import Labels
from plainbayes.kernels.distinct import renumber, total_classes
from plainbayes.kernels.faults import LARGEST, NO_WEIGHTS
from plainbayes.kernels.threads import run_tasks, split_rows
from plainbayes.libraries import is_missing, is_series, is_sparse
from plainbayes.model.inputs.distinct import distinct
from plainbayes.records import Array, Floats

MOST_CLASSES = 100_000


def read_labels(y: Any, n_rows: int, sample_weight: Any = None) -> Labels:
    column = _label_column(y)
    if len(column) != n_rows:
        raise InputError(
            f"Found input variables with inconsistent numbers of samples: X has {n_rows:,} rows and y {len(column):,}."
        )
    codes, values = distinct(column)
    values = _checked(values, codes)
    if isinstance(y, list | tuple) and values.dtype == object:
        values = np.array(values.tolist())
    order = values.argsort()
    if (order[1:] < order[:-1]).any():
        renumber(codes, order.argsort().astype(np.uint32))
    weights = NO_WEIGHTS if sample_weight is None else _weights(sample_weight, n_rows)

    def total(block: tuple[int, int]) -> Floats:
        totals = np.zeros(len(values))
        if total_classes(codes[block[0] : block[1]], weights[block[0] : block[1]], totals):
            row = int(np.argmin((weights >= 0) & (weights <= LARGEST)))
            raise InputError(f"sample_weight must be finite and not negative, but row {row} has {weights[row]:g}.")
        return totals

    first, *rest = run_tasks(total, split_rows(n_rows, n_rows, most=8))
    return Labels(values[order], codes, weights, sum(rest, first))


def _label_column(y: Any) -> Any:
    if y is None:
        raise InputError("This model requires y to be passed, but the target y is None.")
    if is_series(y):
        return y
    if isinstance(y, str):
        name = quoted(y)
        raise InputError(
            f"For rows in memory, y is the labels themselves, such as table[{name}], and X the other columns."
        )
    if is_sparse(y):
        raise InputError("y is a sparse matrix, but it should be one label for each row.")
    column = np.asarray(y)
    if column.dtype.kind == "U" and isinstance(y, list | tuple):
        column = np.array(y, object)  # or a NaN among strings would become the class "nan"
    if np.ma.is_masked(y):
        column = np.where(y.mask, np.array(None), column)
    if column.ndim == 2 and column.shape[1] == 1:
        return column[:, 0]
    if column.ndim != 1:
        raise InputError(f"y should be a 1d array, got an array of shape {column.shape} instead.")
    return column


def _checked(values: Array, codes: Array) -> Array:
    """The distinct labels in their natural dtype, if they are fit to be classes."""
    if values.dtype.kind in "OfMm":
        labels = values.tolist()
        gaps = [place for place, label in enumerate(labels) if is_missing(label)]
        if gaps:
            row = np.isin(codes, gaps).argmax()
            raise InputError(f"Input y contains NaN or a missing label, first at row {row}. Drop such rows.")
        if values.dtype == object:
            n_strings = sum(isinstance(label, str) for label in labels)
            if 0 < n_strings < len(labels):
                raise InputError(f"Unknown label type: y mixes strings with other values: {listed(labels)}.")
            if not n_strings:
                values = np.array(labels)
    if values.dtype.kind == "f":
        if np.isinf(values).any():
            raise InputError("Input y contains infinity, which cannot be a class.")
        if (fractions := values[values != np.rint(values)]).size:
            raise InputError(
                f"Unknown label type: continuous. y has values such as {quoted(fractions[0])}, but a classifier "
                "needs classes: cut the numbers into bands."
            )
    if values.dtype.kind == "c" or values.ndim != 1:
        raise InputError(f"Unknown label type: {values.dtype} values cannot be classes. Complex data not supported.")
    if len(values) > MOST_CLASSES:
        raise InputError(f"y has {len(values):,} distinct labels, and the limit is {MOST_CLASSES:,}. Is it an ID?")
    return values


def _weights(sample_weight: Any, n_rows: int) -> Floats:
    try:
        weights = np.require(np.asarray(sample_weight), np.float64, ["C", "A", "W"])
    except (TypeError, ValueError) as error:
        raise InputError(f"sample_weight must hold numbers: {error}") from None
    if weights.ndim == 0:
        return np.full(n_rows, weights)
    if weights.shape != (n_rows,):
        raise InputError(f"sample_weight has the shape {weights.shape}, but X needs ({n_rows},).")
    return weights


def read_classes(classes: Any) -> Array:
    """A user's list of classes, sorted and checked like labels."""
    classes = sorted(classes) if isinstance(classes, set | frozenset) else classes
    if not len(classes):
        raise InputError("classes is empty.")
    return read_labels(classes, len(classes)).classes


def places_in(classes: Array, wanted: Array) -> Array:
    """The place of each wanted class, or -1."""
    places = dict(zip(classes.tolist(), range(len(classes)), strict=True))
    return np.array([places.get(label, -1) for label in wanted.tolist()], np.intp)


def united(classes: Array, others: Array) -> Array:
    """The sorted classes of both, and `classes` itself if there is none to add."""
    new = others[places_in(classes, others) < 0]
    if not len(new):
        return classes
    if not len(classes):
        return others
    if isinstance(classes[0], str) != isinstance(new[0], str):
        raise InputError(f"The labels {listed(new)} are of another type than the model's: {listed(classes)}.")
    if len(classes) + len(new) > MOST_CLASSES:
        raise InputError(f"The rows have over {MOST_CLASSES:,} distinct labels, which is the limit. Is y an ID?")
    return np.sort(np.concatenate([classes, new]))


def relabelled(labels: Labels, classes: Array) -> Labels:
    """The same rows, coded by their places among `classes`, which has all of theirs."""
    if len(classes) == len(labels.classes):
        return Labels(classes, *labels[1:])
    places, totals = places_in(classes, labels.classes), np.zeros(len(classes))
    totals[places] = labels.totals
    return Labels(classes, places.astype(np.uint32).take(labels.codes), labels.weights, totals)
