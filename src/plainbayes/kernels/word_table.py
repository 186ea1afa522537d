"""Loops over a table that lists, for word w, its `classes[starts[w] : starts[w + 1]]` in order."""

from numba import uint64 as u

from plainbayes.kernels.jit import helper, kernel
from plainbayes.records import Array, Floats


@helper
def _first_from(values: Array, low: int, high: int, least: int) -> int:
    """The first place from `low` to `high` whose value is at least this, in sorted values."""
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if values[u(middle)] < least else (low, middle)
    return low


@helper
def _within(indptr: Array, words: Array, row: int, block: tuple[int, int]) -> tuple[int, int]:
    first = _first_from(words, indptr[row], indptr[row + 1], block[0])
    return first, _first_from(words, first, indptr[row + 1], block[1])


@kernel
def count_classes(
    indptr: Array, words: Array, rows: Array, labels: Array, block: tuple[int, int], marks: Array
) -> None:
    """marks[word] = (its classes, the last of them + 1) for a block of words. The `rows` are in order of class."""
    for row in rows:
        mark = labels[row] + 1
        first, last = _within(indptr, words, row, block)
        for at in range(first, last):
            word = u(words[u(at)])
            marks[word, 0] += marks[word, 1] != mark
            marks[word, 1] = mark


@kernel
def sum_by_word(
    indptr: Array,
    words: Array,
    amounts: Array,
    rows: Array,
    labels: Array,
    weights: Floats,
    block: tuple[int, int],
    marks: Array,
    classes: Array,
    sums: Floats,
) -> None:
    """Add (amount, 1) to the entry of each word and class. marks[word] starts as (its first entry - 1, 0)."""
    for row in rows:
        mark, weight = labels[row] + 1, weights[row] if len(weights) else 1.0
        first, last = _within(indptr, words, row, block)
        for at in range(first, last):
            word = u(words[u(at)])
            entry = marks[word, 0] + (marks[word, 1] != mark)
            marks[word, 0], marks[word, 1] = entry, mark
            classes[u(entry)] = mark - 1
            sums[u(entry), 0] += weight * amounts[u(at)]
            sums[u(entry), 1] += weight


@kernel
def find_entries(starts: Array, classes: Array, words: Array, wanted: Array, entries: Array) -> None:
    """The entry of each word and wanted class, or -1, which is also what the word -1 gets."""
    for place in range(len(words)):
        entries[place] = -1
        if words[place] >= 0:
            entry = _first_from(classes, starts[words[place]], starts[words[place] + 1] - 1, wanted[place])
            if classes[entry] == wanted[place]:
                entries[place] = entry


@kernel
def score_words(
    indptr: Array, words: Array, amounts: Array, starts: Array, classes: Array, terms: Floats, bias: Floats, out: Floats
) -> None:
    """out[row, class] += the sum over the row's words of amount * (the term of word and class + bias[class])."""
    for row in range(len(indptr) - 1):
        scores, total = out[row], 0.0
        for at in range(indptr[row], indptr[row + 1]):
            word, amount = words[u(at)], amounts[u(at)]
            total += amount
            for entry in range(starts[u(word)], starts[u(word + 1)]):
                scores[u(classes[u(entry)])] += amount * terms[u(entry)]
        for label in range(len(bias)):
            scores[label] += total * bias[label]
