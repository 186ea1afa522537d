"""The strongest few entries of each row."""

from plainbayes.kernels.jit import kernel
from plainbayes.records import Array, Floats


@kernel
def keep_strongest(rows: Array, strengths: Floats, bars: Floats, chosen: Array) -> None:
    """Fill `chosen` of (rows, places), which starts at -1, with each row's entries, strongest and then first.

    An entry must be stronger than its row's bar, which rises once the row's places are full.
    """
    last = chosen.shape[1] - 1
    for entry in range(len(rows)):
        row, strength = rows[entry], strengths[entry]
        if strength > bars[row]:
            place = last
            while place and (chosen[row, place - 1] < 0 or strengths[chosen[row, place - 1]] < strength):
                chosen[row, place] = chosen[row, place - 1]
                place -= 1
            chosen[row, place] = entry
            if chosen[row, last] >= 0:
                bars[row] = strengths[chosen[row, last]]
