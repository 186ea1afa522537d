"""Telling a table's first row from the titles above it, and a header or a row of units from data."""

import re
from collections import Counter
from collections.abc import Collection
from itertools import groupby
from statistics import median_high

from plainbayes.files.cells.categories import name_key
from plainbayes.files.cells.reader import GAPS

_DASHES = "-–—./"
_NO_NAME = re.compile(r"column_\d+")
NUMBER = re.compile(r"[$€£¥]?[-+]?[.,]?\d[\d.,:/\s-]*(?:[eE][-+]?\d+|T[\d:.+Z-]+)?[%€]?")  # or a date


def are_unnamed(columns: Collection[str]) -> bool:
    """Whether these are the names that a file without a header gets."""
    return all(map(_NO_NAME.fullmatch, columns))


def n_filled(row: list[str]) -> int:
    return len(row) - row.count("")


def is_word(cell: str) -> bool:
    return cell not in GAPS and not NUMBER.fullmatch(cell)


def is_more_than_caption(row: list[str]) -> bool:
    return n_filled(row) > 1 or any(map(NUMBER.fullmatch, row))


def are_numbers(cells: tuple[str, ...]) -> bool:
    values = [cell for cell in cells[-30:] if cell not in GAPS]
    return 3 * sum(map(is_word, values)) < len(values)


def find_top(rows: list[list[str]], numeric: list[int], usual: int) -> int:
    """The table's first row: the one with the most different cells before the data is under way."""
    above: list[int] = []
    for at, row in enumerate(rows):
        if not any(row):
            continue
        words = sum(is_word(row[place]) for place in numeric)
        numbers = sum(row[place] not in GAPS for place in numeric) - words
        full = n_filled(row) >= usual or (2 * n_filled(row) > usual and (n_filled(row) > 2 or row[-1] != ""))
        if not numeric or numbers <= words or not full:
            above.append(at)
        if (full and (numbers > words or not numeric)) or len(above) > 20:
            break

    def fullness(at: int) -> tuple[int, bool]:
        # Names over groups of columns repeat or leave gaps. A blank row ends a block of details.
        row = rows[at]
        distinct = len(set(row) - {""}) + (not row[0])  # the corner over row names is often blank
        return min(distinct, usual) + min(n_filled(row) + (not row[0]), usual), at > 0 and not any(rows[at - 1])

    best = max(above or [at], key=fullness)
    return best if fullness(best)[0] > usual else at


def is_header(top: list[str], body: list[list[str]], numeric: list[int], known: Collection[str]) -> bool:
    """Whether the top row differs from the rows under it."""
    if 2 * len(set(map(name_key, top)) & set(map(name_key, known))) > n_filled(top):
        return True
    if not body:
        return not known and not any(map(NUMBER.fullmatch, top))
    like_data = like_names = 0
    numbers = [top[place] for place in numeric]
    words = sum(map(is_word, numbers))
    if words and 2 * words >= len(numbers):
        return True
    values = {cell.lower() for row in body for cell in row}
    for place in set(range(len(top))).difference(numeric):
        cell, seen = top[place], Counter(row[place] for row in body if row[place])
        if not seen or cell in GAPS:
            continue
        is_prose = median_high(map(len, seen)) > 20 or (not all(map(str.isascii, seen)) and len(seen) > 20)
        is_closed = 10 * list(seen.values()).count(1) <= seen.total()
        if cell in seen or (is_prose and (len(cell) > 30 or cell[-1] in ".!。！")):
            like_data += 1
        elif (is_closed and cell.lower() not in values) or (is_prose and len(cell) <= 15):
            like_names += 1
    if words:  # one word among many numbers may be a slip in a first row of data
        return like_data <= like_names
    if like_data or like_names:
        return like_names >= like_data
    if not any(numbers):  # no sign either way: a model's files are most likely all alike
        return not known or not are_unnamed(known)
    return _counts_up(numbers, [body[0][place] for place in numeric])


def _counts_up(cells: list[str], next_cells: list[str]) -> bool:
    """Whether the cells are 0, 1, 2, ... or successive years, and the next row is nothing of the kind."""

    def is_run(row: list[str], least: int) -> bool:
        steps = {int(cell) - at if cell.isdecimal() and len(cell) < 5 else -1 for at, cell in enumerate(row)}
        if len(steps) == 1 and min(steps) > 1900:
            return len(row) > 1
        return steps == {0} and len(row) >= least

    return is_run(list(filter(None, cells)), 4) and not is_run(next_cells, 1)


def is_units(row: list[str], header: list[str], body: list[list[str]], numeric: list[int]) -> bool:
    """Whether a row has words over the numbers, and nothing that occurs further down."""
    words = [row[place] for place in numeric if is_word(row[place])]
    says_more = any(cell.strip(_DASHES) and cell != name for cell, name in zip(row, header, strict=True))
    if says_more and not any(word.strip(_DASHES) for word in words):  # data whose numbers are all missing
        return False
    for place in set(range(len(row))).difference(numeric):
        # A pupil who was absent from every test has an ID or a name like those of the others.
        cell, others = row[place], [other[place] for other in body]
        is_name = cell not in ("", header[place]) and len(set(others)) > 0.8 * len(others)
        is_like_others = is_name and 2 * list(map(_shape, others)).count(_shape(cell)) >= len(others)
        if is_like_others and (len(set(words)) == 1 or "9" in _shape(cell)):
            return False
    return (
        len(words) >= min(2, max(n_filled(row), 1))
        and not any(NUMBER.fullmatch(cell) for cell in row)
        and not any(cell and cell == other[place] for other in body for place, cell in enumerate(row))
    )


def _shape(cell: str) -> str:
    """A9 for S1024, Aa Aa for a name of two words, and x for a script without case."""
    kinds = (
        "9" if c.isdigit() else "A" if c.isupper() else "a" if c.islower() else "x" if c.isalpha() else c
        for c in cell[:40]
    )
    return "".join(kind for kind, _ in groupby(kinds))
