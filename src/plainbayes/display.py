"""Results that read well in a terminal, in a notebook and as JSON. Users' text stays text in all three."""

import html
import math
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from textwrap import fill
from typing import Any, NamedTuple, TypeAlias

# Control characters, line separators, lone surrogates, and the marks that reorder the text around them.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_FIGURE = re.compile(r"[-+<>]? ?[\d.].*|-?")
_LINE = 100


class Grid(NamedTuple):
    """A table of cells, each shown by `str`. Columns of figures, but for the first, align to the right."""

    title: str
    header: Sequence[object]  # may be empty
    rows: Sequence[Sequence[object]]


class Caution(str):
    """A paragraph that the reader must not miss."""


Block: TypeAlias = str | Grid


class Result(ABC):
    """A subclass that is a dataclass needs `repr=False`."""

    @abstractmethod
    def blocks(self) -> list[Block]:
        """The paragraphs and tables to show, not yet escaped."""

    @abstractmethod
    def facts(self) -> Mapping[str, Any]:
        """The contents of `to_dict`, in any form that `json_ready` takes."""

    def to_dict(self) -> dict[str, Any]:
        """Everything in the result, ready for strict JSON."""
        return {name: json_ready(value) for name, value in self.facts().items()}

    def __repr__(self) -> str:
        return as_text(self.blocks())

    def _repr_html_(self) -> str:
        return as_html(self.blocks())


def printable(value: object) -> str:
    """`str(value)`, with anything that could steer a terminal written as an escape."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], str(value))


def shortened(value: object, most: int = 40) -> str:
    text = str(value)
    return text if len(text) <= most else text[: most - 3] + "..."


def percent(share: float, digits: int = 1) -> str:
    """Never rounds to all or nothing what is neither. NaN is a dash."""
    if math.isnan(share):
        return "-"
    step = 10.0 ** -(digits + 2)
    if 1e-12 < share < step / 2:
        return f"<{step:.{digits}%}"
    return f">{1 - step:.{digits}%}" if 1 - step / 2 <= share < 1 - 1e-12 else f"{share:.{digits}%}"


def decimal(value: float, digits: int = 3) -> str:
    return "-" if math.isnan(value) else f"{value:,.{digits}f}"


def amount(weight: float) -> str:
    """A number of rows, which weights may make fractional."""
    return f"{weight:,.0f}" if weight >= 100 or weight == round(weight) else f"{weight:.3g}"


def as_text(blocks: Iterable[Block]) -> str:
    return "\n\n".join(_grid_text(block) if isinstance(block, Grid) else _paragraph_text(block) for block in blocks)


def as_html(blocks: Iterable[Block]) -> str:
    return "\n".join(_grid_html(block) if isinstance(block, Grid) else _paragraph_html(block) for block in blocks)


def json_ready(value: Any) -> Any:
    """Results, named tuples, mappings, arrays and scalars as JSON's own types. NaN and infinity become null."""
    if isinstance(value, Result):
        return value.to_dict()
    if hasattr(value, "_asdict"):
        value = value._asdict()
    elif hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): json_ready(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(json_ready, value))
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if value is None or isinstance(value, int | str) else str(value)


def _paragraph_text(text: str) -> str:
    text = "Warning: " * isinstance(text, Caution) + printable(text)
    return fill(text, _LINE, break_long_words=False, break_on_hyphens=False)


def _paragraph_html(text: str) -> str:
    escaped = html.escape(printable(text))
    if isinstance(text, Caution):
        return f'<p class="caution tex2jax_ignore mathjax_ignore"><strong>Warning:</strong> {escaped}</p>'
    return f'<p class="tex2jax_ignore mathjax_ignore">{escaped}</p>'  # a notebook would read $...$ as mathematics


def _cells(grid: Grid) -> tuple[list[list[str]], list[bool]]:
    """The lines of cells, with the header if there is one, and which columns align to the right."""
    rows = [list(map(printable, row)) for row in grid.rows]
    lines = [list(map(printable, grid.header)), *rows] if grid.header else rows
    n_columns = len(lines[0]) if lines else 0
    return lines, [place > 0 and all(_FIGURE.fullmatch(row[place]) for row in rows) for place in range(n_columns)]


def _grid_text(grid: Grid) -> str:
    from rich.cells import cell_len

    lines, to_right = _cells(grid)
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]

    def padded(cell: str, width: int, right: bool) -> str:
        space = " " * (width - cell_len(cell))
        return space + cell if right else cell + space

    body = [("  " + "  ".join(map(padded, line, widths, to_right))).rstrip() for line in lines]
    return "\n".join([printable(grid.title), *body] if grid.title else body)


def _grid_html(grid: Grid) -> str:
    lines, to_right = _cells(grid)
    parts = ['<table class="tex2jax_ignore mathjax_ignore">']
    if grid.title:
        parts.append(f'<caption style="text-align:left">{html.escape(printable(grid.title))}</caption>')
    for number, line in enumerate(lines):
        tag = "th" if grid.header and not number else "td"
        cells = (
            f'<{tag} style="text-align:{"right" if right else "left"}">{html.escape(cell)}</{tag}>'
            for cell, right in zip(line, to_right, strict=True)
        )
        parts.append(f"<tr>{''.join(cells)}</tr>")
    return "\n".join([*parts, "</table>"])
