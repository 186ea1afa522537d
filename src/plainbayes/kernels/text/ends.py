"""Terms for how a document starts and ends."""

from numba import uint64 as u

from plainbayes.kernels.jit import kernel
from plainbayes.kernels.text.words import copy_word
from plainbayes.records import Array

MARKS = "[start]", "[end]"
_START, _END = (len(mark) + 1 for mark in MARKS)
ROOM = _START + _END


@kernel
def span_with_ends(
    text: Array, bounds: Array, rows: Array, marks: Array, marked: Array, starts: Array, stops: Array, term_rows: Array
) -> int:
    """Copy each document between the two `marks`, write the spans of its terms there, and return their number.

    They are its tokens, their pairs, and each mark with the one and the two tokens beside it.
    """
    n_terms = at = term_rows[0] = 0
    for row in range(len(rows) - 1):
        first, last = rows[row], rows[row + 1]
        if last > first:
            shift = at + _START - bounds[first]
            end = bounds[last] + shift
            copy_word(marks, 0, _START, marked, at)
            copy_word(text, bounds[first], bounds[last], marked, at + _START)
            copy_word(marks, _START, ROOM, marked, end)
            for order in range(1, min(2, last - first) + 1):
                for token in range(first, last - order + 1):
                    starts[u(n_terms)], stops[u(n_terms)] = bounds[u(token)] + shift, bounds[u(token + order)] + shift
                    n_terms += 1
                starts[n_terms], stops[n_terms] = at, bounds[first + order] + shift
                starts[n_terms + 1], stops[n_terms + 1] = bounds[last - order] + shift, end + _END
                n_terms += 2
            at = end + _END
        term_rows[row + 1] = n_terms
    return n_terms
