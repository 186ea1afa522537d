"""Subtracting counts, and finding the results that rounding may have decided."""

from plainbayes.kernels.jit import kernel
from plainbayes.records import Array, Floats


@kernel
def subtract_counts(counts: Floats, removed: Floats, emptied: Array, left: Floats, doubtful: Array) -> None:
    """left = counts - removed, of (classes, features).

    What is left is `doubtful` if it is next to nothing, negative, or of a class that has been `emptied`.
    """
    for label in range(len(counts)):
        is_emptied = emptied[label]
        for feature in range(counts.shape[1]):
            had = counts[label, feature]
            left[label, feature] = rest = had - removed[label, feature]
            doubtful[label, feature] = (rest != 0) & ((rest <= 1e-3 * had) | is_emptied)
