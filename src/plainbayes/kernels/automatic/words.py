"""From a word's counts in each class to its evidence, for a new document or for one that is left out of them."""

from typing import NamedTuple

import numpy as np
from numba import uint64 as u

from plainbayes.kernels.automatic.evidence import fast_log
from plainbayes.kernels.jit import helper, kernel
from plainbayes.kernels.simd import prefetch
from plainbayes.kernels.text import SPACE
from plainbayes.records import Array, Floats

N_GROUPS, N_KNOTS, N_CURVES = 4, 5, 5
LOG_CURVE = 0
f = np.float32
_PER_KNOT = f(1 / np.log(7))  # the knots are at 1, 7, 49... rows
_DUST = f(1e-5)  # of a count, for what float32 leaves of one that is removed whole
_OPEN, _CLOSE = ord("["), ord("]")
_AHEAD = 8
_RATE, _DAMPING, _SLIGHT = f(0.1), f(0.03), f(0.01)
_COMMON = f(20)  # rows

# The columns of `Tallies.words` and `Tallies.entries`.
_ROWS, _TOTAL, _BALANCED, _GROUP = range(4)
_COUNT, TERM, CHANGE, _SQUARES = range(4)


class Tallies(NamedTuple):
    """A table's counts as the kernels read them: float32, in units of one word of one typical document."""

    starts: Array
    classes: Array
    balance: Array  # for each class, what would bring its total to the average of all
    words: Array  # (words, 4): rows, total count, total balanced count, group
    entries: Array  # (entries, 4): count, term, change of weight, summed squares of its slopes


class LeftOut(NamedTuple):
    """Documents, with word numbers of -1 where unknown, and how much of each chosen one to take out of the counts."""

    indptr: Array
    words: Array
    amounts: Array
    per_amount: float
    rows: Array
    labels: Array
    removed: Array


@kernel
def weigh_amounts(indptr: Array, counts: Array, scales: Floats) -> None:
    """In place: count -> scale of its row * 4 (1 + log count), the last factor rounded to a whole number."""
    for row in range(len(scales)):
        for at in range(indptr[row], indptr[row + 1]):
            counts[u(at)] = scales[row] * np.rint(4 + 4 * fast_log(counts[u(at)]))


@kernel
def hash_rows(indptr: Array, words: Array, keys: Array) -> None:
    for row in range(len(keys)):
        key = u(0)
        for at in range(indptr[row], indptr[row + 1]):
            key = (key ^ key >> u(29) ^ u(words[u(at)] + 1)) * u(0x9E3779B97F4A7C15)
        keys[row] = key


@kernel
def fill_tallies(text: Array, bounds: Array, sums: Floats, per_amount: float, per_row: float, out: Tallies) -> None:
    """A term's group is 0 for a token, 1 for a pair, 2 after "[start]" and 3 before "[end]"."""
    for word in range(len(out.words)):
        rows = total = balanced = 0.0
        for entry in range(out.starts[word], out.starts[word + 1]):
            count = sums[u(entry), 0] * per_amount
            out.entries[u(entry), _COUNT] = count
            rows, total = rows + sums[u(entry), 1], total + count
            balanced += count * out.balance[u(out.classes[u(entry)])]
        first, last, group = bounds[word], bounds[word + 1] - 1, 0
        for at in range(first, last):
            group |= text[u(at)] == SPACE
        if group and text[u(first)] == _OPEN and text[u(first + 1)] != SPACE:
            group = 2
        elif group and text[u(last - 1)] == _CLOSE and text[u(last - 2)] != SPACE:
            group = 3
        out.words[word, _ROWS], out.words[word, _TOTAL] = rows * per_row, total
        out.words[word, _BALANCED], out.words[word, _GROUP] = balanced, group


@helper
def _standing(words: Array, word: int, rows: f, count: f, balanced: f) -> tuple[int, f, tuple[f, f, f]]:
    """Without so much of the word: its knot, or -1 if none is left; its way to the next; its totals' reciprocals."""
    rows_left, total = words[u(word), _ROWS] - rows, words[u(word), _TOTAL] - count
    rest = max(words[u(word), _BALANCED] - balanced, _DUST * words[u(word), _BALANCED])
    position = min(fast_log(max(rows_left, f(1))) * _PER_KNOT, f(N_KNOTS - 1.001))
    knot = int(words[u(word), _GROUP]) * N_KNOTS + int(position)
    is_left = total > _DUST * words[u(word), _TOTAL]
    return (
        knot if is_left else -1,
        position - f(int(position)),
        (f(1) / total, f(1) / rest, f(1) / (rest + f(0.5))),
    )


@helper
def _curves(count: f, balance: f, reciprocals: tuple[f, f, f]) -> tuple[f, f, f, f, f]:
    """Five measures of how a word speaks for a class. All are 0 for a class that never had it."""
    balanced = count * balance
    purity = min(balanced * reciprocals[2], f(1))
    purity *= purity
    return (
        fast_log(f(1) + f(3) * balanced),
        f(2) * np.sqrt(balanced) * reciprocals[2],
        min(balanced * reciprocals[1], f(1)),
        min(count * reciprocals[0], f(1)),
        purity * purity,
    )


@helper
def _between(strengths: Array, knot: int, way: f) -> tuple[f, f, f, f, f]:
    low, high, s = u(knot), u(knot + 1), strengths
    return (
        s[low, 0] + way * (s[high, 0] - s[low, 0]),
        s[low, 1] + way * (s[high, 1] - s[low, 1]),
        s[low, 2] + way * (s[high, 2] - s[low, 2]),
        s[low, 3] + way * (s[high, 3] - s[low, 3]),
        s[low, 4] + way * (s[high, 4] - s[low, 4]),
    )


@helper
def _dot(a: tuple[f, f, f, f, f], b: tuple[f, f, f, f, f]) -> f:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3] + a[4] * b[4]


@helper
def _left(count: f, removed: f) -> f:
    return count - removed if count - removed > _DUST * count else f(0)


@helper
def _fetch(words: Array, at: int, starts: Array, totals: Array, classes: Array, entries: Array) -> None:
    """Rare words lie far apart in memory, so ask for those ahead in two steps."""
    last = len(words) - 1
    far, near = words[u(min(at + 2 * _AHEAD, last))], starts[u(max(words[u(min(at + _AHEAD, last))], 0))]
    prefetch(starts, far)
    prefetch(totals, 4 * far)
    prefetch(classes, near)
    prefetch(entries, 4 * near)


@kernel
def fold_terms(tallies: Tallies, strengths: Array, first: int, last: int) -> None:
    """Fill in the term of each entry of these words. `strengths` is (groups * knots, curves)."""
    starts, classes, balance, totals, entries = tallies
    for word in range(first, last):
        knot, way, reciprocals = _standing(totals, word, f(0), f(0), f(0))
        own = _between(strengths, max(knot, 0), way)
        for entry in range(starts[word], starts[word + 1]):
            curves = _curves(entries[u(entry), _COUNT], balance[u(classes[u(entry)])], reciprocals)
            entries[u(entry), TERM] = _dot(own, curves) if knot >= 0 else 0


@kernel
def sum_curves(tallies: Tallies, documents: LeftOut, first: int, last: int, out: Array, known: Array) -> None:
    """out[row, group and knot, class, curve] += amount * curve, and known[row] += amount, over the rows' words."""
    starts, classes, balance, totals, entries = tallies
    indptr, words, amounts, per_amount, rows, labels, removed = documents
    for place in range(first, last):
        row, label, sums = rows[place], labels[place], out[place]
        for at in range(indptr[row], indptr[row + 1]):
            _fetch(words, at, starts, totals, classes, entries)
            word, amount = words[u(at)], amounts[u(at)] * f(per_amount)
            if word < 0:
                continue
            less = amount * removed[place]
            knot, way, reciprocals = _standing(totals, word, removed[place], less, less * balance[label])
            if knot < 0:
                continue
            known[place] += amount
            for entry in range(starts[u(word)], starts[u(word + 1)]):
                own = u(classes[u(entry)])
                count = _left(entries[u(entry), _COUNT], less if own == label else f(0))
                curves = _curves(count, balance[own], reciprocals)
                for curve in range(N_CURVES):
                    sums[u(knot), own, curve] += amount * (f(1) - way) * curves[curve]
                    sums[u(knot + 1), own, curve] += amount * way * curves[curve]


@kernel
def refine_weights(
    tallies: Tallies, documents: LeftOut, strengths: Array, bias: Array, prior: Array, rates: Array, out: Array
) -> None:
    """One pass of AdaGrad on the log loss, over a weight of 1 + change for each entry.

    For the last rows, out[0] and out[1] get the scores without and with the changes, before the row has moved them.
    """
    starts, classes, balance, totals, entries = tallies
    indptr, words, amounts, per_amount, rows, labels, removed = documents
    met, terms = np.empty(len(classes), np.int64), np.empty(len(classes), np.float32)
    errors = np.empty(len(prior), np.float32)
    for place in range(len(rows)):
        row, label, slot = rows[place], labels[place], max(place - len(rows) + out.shape[1], 0)
        plain, changed = out[0, slot], out[1, slot]
        for own in range(len(prior)):
            plain[own] = changed[own] = 0
        n_met, known = 0, f(0)
        for at in range(indptr[row], indptr[row + 1]):
            _fetch(words, at, starts, totals, classes, entries)
            word, amount = words[u(at)], amounts[u(at)] * f(per_amount)
            if word < 0:
                continue
            less = amount * removed[place]
            # One row hardly moves a common word's totals, so there only the term of its own class is made anew.
            moves = f(totals[u(word), _ROWS] < _COMMON * removed[place])
            knot, way, reciprocals = _standing(
                totals, word, moves * removed[place], moves * less, moves * less * balance[label]
            )
            if knot < 0:
                continue
            known += amount
            mix = _between(strengths, knot, way)
            for entry in range(starts[u(word)], starts[u(word + 1)]):
                own, term = u(classes[u(entry)]), amount * entries[u(entry), TERM]
                if moves or own == label:
                    count = _left(entries[u(entry), _COUNT], less if own == label else f(0))
                    term = amount * _dot(mix, _curves(count, balance[own], reciprocals))
                plain[own] += term
                changed[own] += term * entries[u(entry), CHANGE]
                met[u(n_met)], terms[u(n_met)] = entry, term
                n_met += 1

        highest, total = f(-np.inf), f(0)
        for own in range(len(prior)):
            plain[own] += known * bias[own]
            changed[own] += plain[own]
            highest = max(highest, changed[own] + prior[own])
        for own in range(len(prior)):
            errors[own] = np.exp(changed[own] + prior[own] - highest)
            total += errors[own]
        for own in range(len(prior)):
            errors[own] = rates[place] * (errors[own] / total - f(own == label))
        if errors[label] > -_SLIGHT:  # most rows are sure of their class, and teach nothing
            continue
        for step in range(n_met):
            entry = u(met[step])
            error = errors[u(classes[entry])]
            if abs(error) > _SLIGHT:
                slope = error * terms[step]
                entries[entry, _SQUARES] += slope * slope
                move = _RATE * slope / np.sqrt(entries[entry, _SQUARES] + _DAMPING)
                entries[entry, CHANGE] = max(entries[entry, CHANGE] - move, f(-1))
