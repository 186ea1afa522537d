"""From UTF-8 documents to tokens, and from tokens to n-grams."""

from numba import uint64 as u

from plainbayes.kernels.jit import helper, kernel
from plainbayes.kernels.text import SPACE
from plainbayes.records import Array

# A character's entry is `its folded UTF-8 bytes, the first lowest << 16 | their number << 8 | flags | kind`.
SEPARATOR, LETTER, SOLO, MARK, IGNORED = range(5)
KIND = 7
KNOWN = 8  # the entry has been filled in
CONTEXTUAL = 16  # its folded form depends on its neighbours, or is not one character
CODE_POINTS = 0x110000


@helper
def _decode(lead: int, second: int, third: int, fourth: int) -> tuple[int, int]:
    """A UTF-8 character's code point and width. Broken bytes give some code point in range."""
    if lead < 0xC0:
        return lead & 0x7F, 1
    if lead < 0xE0:
        return (lead & 0x1F) << 6 | second & 0x3F, 2
    code = (lead & 0x0F) << 12 | (second & 0x3F) << 6 | third & 0x3F
    if lead < 0xF0:
        return code, 3
    return min(code << 6 | fourth & 0x3F, CODE_POINTS - 1), 4


@kernel
def scan_tokens(
    data: Array,
    lengths: Array,
    plain: Array,
    entries: Array,
    shortest: int,
    text: Array,
    bounds: Array,
    rows: Array,
    flags: Array,
) -> int:
    """Write the folded tokens of the documents that lie end to end in `data`, before its padding.

    A token is a run of at least `shortest` letters or one solo character, with the marks that follow it.
    `plain[byte]` is the folded byte of an ASCII letter, a space for an ASCII separator, and 0 for a character
    to look up in `entries`. Document i gets tokens `rows[i]` to `rows[i + 1]`. `flags[i]` gets KNOWN if it
    holds a character that is not, and CONTEXTUAL if it holds one that is. Returns the union of the flags.

    No character may fold to a longer one. Then each byte of data needs two in `text` and one in `bounds`.
    """
    n_tokens = start = end = stop = all_flags = 0
    bounds[0] = rows[0] = 0
    for row in range(len(lengths)):
        at, stop = stop, stop + lengths[row]
        run = seen = 0  # the characters in the open token; the flags so far
        after_solo = -1
        while at <= stop:
            while at < stop:
                byte = int(plain[data[u(at)]])
                if byte == 0:
                    break
                # No branches: a word's end cannot be predicted. The masks are all ones or all zeros.
                inside = (SPACE - byte) >> 63
                closes = (shortest - 1 - run) >> 63 & ~inside
                text[u(end)] = byte
                end += 1
                bounds[u(n_tokens + 1)] = end
                n_tokens -= closes
                start += (end - start) & closes
                end = start + ((end - start) & inside)
                run = (run + 1) & inside
                at += 1

            code, width = _decode(data[u(at)], data[u(at + 1)], data[u(at + 2)], data[u(at + 3)])
            entry = entries[u(code)] if at + width <= stop else SEPARATOR | KNOWN  # the end closes a token
            kind, follows_solo = entry & KIND, at == after_solo
            at, seen = at + width, seen | entry ^ KNOWN
            if kind == MARK and follows_solo:  # reopen that token
                n_tokens, end, kind = n_tokens - 1, end - 1, SOLO
            elif kind in (SEPARATOR, SOLO):
                if run >= shortest:
                    text[u(end)] = SPACE
                    n_tokens, start = n_tokens + 1, end + 1
                    bounds[u(n_tokens)] = start
                end, run = start, 0
            if kind in (LETTER, SOLO) or (kind == MARK and run > 0):
                for place in range(4):
                    text[u(end + place)] = entry >> 16 + 8 * place
                end, run = end + (entry >> 8 & 7), run + 1
            elif kind == IGNORED and follows_solo:
                after_solo = at
            if kind == SOLO:
                text[u(end)] = SPACE
                start = end = end + 1
                n_tokens, after_solo, run = n_tokens + 1, at, 0
                bounds[u(n_tokens)] = start
        rows[row + 1] = n_tokens
        flags[row] = seen & (KNOWN | CONTEXTUAL)
        all_flags |= seen & (KNOWN | CONTEXTUAL)
    return all_flags


@kernel
def span_ngrams(
    bounds: Array, rows: Array, fewest: int, most: int, starts: Array, stops: Array, term_rows: Array
) -> int:
    """Write the span of each run of `fewest` to `most` tokens in each document, and return their number."""
    n_terms = term_rows[0] = 0
    for row in range(len(rows) - 1):
        first, last = rows[row], rows[row + 1]
        for order in range(fewest, min(most, last - first) + 1):
            for token in range(first, last - order + 1):
                starts[u(n_terms)] = bounds[u(token)]
                stops[u(n_terms)] = bounds[u(token + order)]
                n_terms += 1
        term_rows[row + 1] = n_terms
    return n_terms
