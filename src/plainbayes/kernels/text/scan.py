"""From UTF-8 documents to tokens, and from tokens to n-grams."""

from numba import uint64 as u

from plainbayes.kernels.jit import helper, kernel
from plainbayes.kernels.text import SPACE
from plainbayes.records import Array

# A character's entry is `folded code point << 8 | kind | flags`.
SEPARATOR, LETTER, SOLO, MARK, IGNORED = range(5)
KIND = 7
KNOWN = 8  # the entry has been filled in
CONTEXTUAL = 16  # its folded form depends on its neighbours, or is not one character
CODE_POINTS = 0x110000


@helper
def _read_character(data: Array, at: int, stop: int) -> tuple[int, int]:
    """The code point at `at` and where the next starts. Broken UTF-8 gives some code point in range."""
    lead = int(data[u(at)])
    if lead < 0xC0:
        return lead & 0x7F, at + 1
    width = 2 + (lead >= 0xE0) + (lead >= 0xF0)
    if at + width > stop:
        return SPACE, stop
    code = (lead & (0x7F >> width)) << 6 | data[u(at + 1)] & 0x3F
    if width > 2:
        code = code << 6 | data[u(at + 2)] & 0x3F
    if width > 3:
        code = code << 6 | data[u(at + 3)] & 0x3F
    return min(code, CODE_POINTS - 1), at + width


@helper
def _write_character(text: Array, at: int, code: int) -> int:
    if code < 0x80:
        text[u(at)] = code
        return at + 1
    width = 2 + (code >= 0x800) + (code >= 0x10000)
    text[u(at)] = 0xF00 >> width | code >> 6 * (width - 1)
    if width > 3:
        text[u(at + 1)] = 0x80 | code >> 12 & 0x3F
    if width > 2:
        text[u(at + width - 2)] = 0x80 | code >> 6 & 0x3F
    text[u(at + width - 1)] = 0x80 | code & 0x3F
    return at + width


@kernel
def scan_tokens(
    data: Array,
    offsets: Array,
    plain: Array,
    entries: Array,
    shortest: int,
    text: Array,
    bounds: Array,
    rows: Array,
    flags: Array,
) -> int:
    """Write the folded tokens of the documents `data[offsets[i] : offsets[i + 1]]`.

    A token is a run of at least `shortest` letters or one solo character, with the marks that follow it.
    `plain[byte]` is the folded byte of an ASCII letter, a space for an ASCII separator, and 0 for a character
    to look up in `entries`. Document i gets tokens `rows[i]` to `rows[i + 1]`. `flags[i]` gets KNOWN if it
    holds a character that is not, and CONTEXTUAL if it holds one that is. Returns the union of the flags.

    No character may fold to a longer one. Then `text` needs two bytes per byte read and `bounds` one entry,
    plus two each.
    """
    n_tokens = start = end = all_flags = 0
    bounds[0] = rows[0] = 0
    for row in range(len(offsets) - 1):
        at, stop = offsets[row], offsets[row + 1]
        run = seen = 0  # the characters in the open token; the flags so far
        after_solo = -1
        while True:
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

            here, kind, code = at, SEPARATOR, 0  # the document's end closes a token as a separator does
            if at < stop:
                code, at = _read_character(data, at, stop)
                entry = int(entries[u(code)])
                kind, code = entry & KIND, entry >> 8
                seen |= entry ^ KNOWN
            if kind == MARK and here == after_solo:  # reopen that token
                n_tokens, end, kind = n_tokens - 1, end - 1, SOLO
            elif kind in (SEPARATOR, SOLO):
                if run >= shortest:
                    text[u(end)] = SPACE
                    n_tokens, start = n_tokens + 1, end + 1
                    bounds[u(n_tokens)] = start
                end, run = start, 0
            elif kind == LETTER or (kind == MARK and run > 0):
                end, run = _write_character(text, end, code), run + 1
            elif here == after_solo:
                after_solo = at
            if kind == SOLO:
                end = _write_character(text, end, code)
                text[u(end)] = SPACE
                start = end = end + 1
                n_tokens, after_solo = n_tokens + 1, at
                bounds[u(n_tokens)] = start
            if here == stop:
                break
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
