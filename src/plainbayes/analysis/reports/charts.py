"""The look that all charts share, and turning one into a file or into SVG whose text stays text."""

import io
import os
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

import matplotlib as mpl
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.ticker import PercentFormatter
from rich.cells import cell_len, set_cell_size

from plainbayes.display import printable
from plainbayes.errors import InputError, listed
from plainbayes.files.atomic import writing

BLUE, ORANGE, GREY, INK = "#2166ac", "#d95f02", "#8a939c", "#1f2933"
COLOURS = (BLUE, ORANGE, "#1b9e77", "#e6ab02", "#7570b3", "#e7298a", "#66c2e0", "#8c510a", "#a6d854", GREY)

_SUFFIXES = (".png", ".svg", ".pdf")
_CJK_FONTS = (
    *("Microsoft YaHei", "PingFang SC", "Hiragino Sans GB", "Noto Sans CJK SC", "Noto Sans CJK JP"),
    *("Source Han Sans SC", "WenQuanYi Zen Hei", "SimHei", "Arial Unicode MS"),
)
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # users' $ is a dollar
    "text.usetex": False,
    "font.size": 9.5,
    "text.color": INK,
    "axes.edgecolor": GREY,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "axes.titleweight": "bold",
    "axes.titlesize": 10.5,
    "legend.frameon": False,
    "svg.fonttype": "none",  # the reader's own fonts draw the text, in any script
    "svg.hashsalt": "plainbayes",
}


class Chart(Figure):
    """A matplotlib figure that a notebook shows without pyplot."""

    def _repr_svg_(self) -> str:
        return _drawn(self, "svg").decode()


@contextmanager
def chart(width: float, height: float, layout: Literal["constrained"] | None = "constrained") -> Iterator[Chart]:
    """A figure of this many inches, to be filled within the block. No global setting outlasts it."""
    installed = set(fontManager.get_font_names())
    fonts = ["DejaVu Sans", *(font for font in _CJK_FONTS if font in installed), "sans-serif"]
    with mpl.rc_context(_STYLE | {"font.family": fonts}):
        yield Chart((width, height), layout=layout)


def named(value: object, most: int = 26) -> str:
    """A user's text, fit to be a label of about `most` Latin letters."""
    text = printable(value)
    return text if cell_len(text) <= most else set_cell_size(text, most - 1).rstrip() + "…"


def inches_for(labels: Iterable[str]) -> float:
    """About the width of the longest."""
    return 0.085 * max(map(cell_len, labels))


def in_percent(*axes: Any) -> None:
    for axis in axes:
        axis.set_major_formatter(PercentFormatter(1))


def inline_svg(figure: Figure) -> str:
    """For an HTML page: no prologue, no namespaces, and no ids that would clash between charts."""
    svg = _drawn(figure, "svg").decode()
    opening, rest = svg[svg.index("<svg") :].split(">", 1)
    return re.sub(r' xmlns\S*="[^"]*"', "", opening) + ">" + re.sub(r'<g id="[^"]*"', "<g", rest)


def save_plot(figure: Figure, path: str | os.PathLike[str]) -> None:
    """Write a .png, .svg or .pdf file, whole or not at all."""
    kind = plot_format(path)
    with writing(path) as file:
        file.write(_drawn(figure, kind))


def plot_format(path: str | os.PathLike[str]) -> str:
    suffix = Path(path).suffix.lower()
    if suffix not in _SUFFIXES:
        raise InputError(f"{path} cannot hold a plot. End its name with one of {listed(_SUFFIXES)}.")
    return suffix[1:]


def _drawn(figure: Figure, kind: str) -> bytes:
    file, metadata = io.BytesIO(), None
    with mpl.rc_context(_STYLE), warnings.catch_warnings():
        if kind == "svg":
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
            metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
        figure.savefig(file, format=kind, dpi=150, metadata=metadata)
    return file.getvalue()
