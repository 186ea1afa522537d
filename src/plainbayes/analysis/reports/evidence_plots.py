"""Charts of what a model has learned: its most telling columns, each one's values, and its words."""

from typing import Any

import numpy as np
import polars as pl

from plainbayes.analysis.reports.charts import BLUE, COLOURS, INK, Chart, chart, in_percent, inches_for, named
from plainbayes.display import percent
from plainbayes.errors import InputError, quoted, suggestion
from plainbayes.model.core import Model
from plainbayes.model.explaining import ModelExplanation, explain_model
from plainbayes.records import Floats

_MOST_BARS = 12
_MOST_PANELS = 24
_WORDS = 8  # for each class


def plot_columns(model: Any) -> Chart:
    """The columns that tell most about the class, each taken alone. `model` is fitted, or is its `explain()`."""
    columns = explained(model).columns.head(_MOST_BARS)
    columns = columns.head(max(int((columns["importance"] >= 0.0005).sum()), 1))
    with chart(6.5, 0.7 + 0.26 * len(columns)) as figure:
        axes = figure.subplots()
        bars = _bars(axes, columns["column"], columns["importance"], BLUE)
        axes.bar_label(bars, [percent(share) for share in columns["importance"]], padding=3)
        axes.set(xlabel="How much of the answer the column tells on its own", xticks=[])
        axes.margins(x=0.12)
    return figure


def plot_evidence(model: Any, column: str, *, target: str | None = None, fewest_rows: float = 0) -> Chart:
    """The chance of each class given one value of a column, for the values that have at least `fewest_rows`."""
    explanation = explained(model)
    names, chances = chances_by_value(explanation, column, fewest_rows)
    if not names:
        known = explanation.values["column"].unique(maintain_order=True)
        raise InputError(f"The model has no values to plot for {quoted(column)}. {suggestion(str(column), known)}")
    classes, priors = explanation.priors["class"].to_list(), explanation.priors["prior"].to_numpy()
    is_stacked = 2 < len(classes) <= len(COLOURS)
    above, bars, below = 0.52, 0.24 * len(names), 0.3 + 0.22 * is_stacked * -(-len(classes) // 3)
    height = above + bars + below
    # Fixed margins line the charts of a page up, and are drawn in half the time.
    with chart(4.5, height, layout=None) as figure:
        left = (0.2 + inches_for(map(named, names))) / 4.5
        axes = figure.add_axes((left, below / height, 0.95 - left, bars / height))
        if is_stacked:
            _every_class(axes, names, chances, classes)
            about = "The chance of each answer"
        elif len(classes) == 2:
            rarer = int(priors[1] <= priors[0])
            _one_class(axes, names, chances[:, rarer], priors[rarer])
            about = f"The chance {f'that {named(target, 20)} is' if target else 'of'} “{named(classes[rarer], 18)}”"
        else:
            _likeliest_class(axes, names, chances, classes)
            about = "The likeliest answer, and its chance"
        figure.text(0.01, 1 - 0.18 / height, named(column, 44), weight="bold", size=10.5)
        figure.text(0.01, 1 - 0.38 / height, about, size=9)
    return figure


def _one_class(axes: Any, names: list[str], chances: Floats, usual: float) -> None:
    bars = _bars(axes, names, chances, [BLUE if chance > usual else "#a9c4de" for chance in chances])
    digits, backing = int(chances.max() < 0.1), {"facecolor": "white", "linewidth": 0, "pad": 1.5}
    axes.bar_label(bars, [percent(chance, digits) for chance in chances], padding=3, bbox=backing)
    axes.axvline(usual, color=INK, linestyle="--", linewidth=0.8, zorder=1)
    axes.set_xticks([usual], [f"all rows: {percent(usual, digits)}"], size=8.5)
    axes.set_xlim(0, 1.15 * max(chances.max(), min(2.5 * usual, 1)))


def _every_class(axes: Any, names: list[str], chances: Floats, classes: list[Any]) -> None:
    starts = chances.cumsum(axis=1) - chances
    parts = [_bars(axes, names, chances[:, c], COLOURS[c], left=starts[:, c]) for c in range(len(classes))]
    labels = [named(label, 16) for label in classes]
    axes.figure.legend(parts, labels, loc="lower right", ncols=3, fontsize=8.5, handlelength=1, columnspacing=1)
    axes.set(xlim=(0, 1), xticks=[0, 0.5, 1])
    in_percent(axes.xaxis)


def _likeliest_class(axes: Any, names: list[str], chances: Floats, classes: list[Any]) -> None:
    labels = [f"{named(classes[row.argmax()], 12)}: {percent(row.max(), 0)}" for row in chances]
    axes.bar_label(_bars(axes, names, chances.max(axis=1), BLUE), labels, padding=3)
    axes.set(xticks=[], xlim=(0, 2 * chances.max()))


def chances_by_value(explanation: ModelExplanation, column: str, fewest_rows: float) -> tuple[list[str], Floats]:
    """The commonest values, and the chances of (values, classes). Ranges keep their order."""
    priors, values = explanation.priors["prior"].to_numpy(), explanation.values.filter(pl.col("column") == column)
    joint = values["probability"].fill_null(0).to_numpy().reshape(-1, len(priors)) * priors
    rows = values["rows"].fill_null(np.inf).to_numpy().reshape(-1, len(priors)).sum(axis=1)
    shares = joint.sum(axis=1) * ((rows >= fewest_rows) & (rows > 0))
    shown = np.sort(np.argsort(-shares, kind="stable")[: min(_MOST_BARS, np.count_nonzero(shares))])
    chances, names = joint[shown] / shares[shown, None], values["value"].gather(shown * len(priors))
    is_category = "category" in explanation.columns.filter(pl.col("column") == column)["kind"]
    if is_category and len(priors) == 2 and not names.str.contains(r"^-?\d").all():
        order = np.argsort(-chances[:, int(priors[1] <= priors[0])], kind="stable")
        chances, names = chances[order], names.gather(order)
    return names.to_list(), chances


def plot_words(model: Any, column: str | None = None) -> Chart:
    """For each class, the words that speak most for it, from every column of text or from one."""
    explanation = explained(model)
    words = explanation.words if column is None else explanation.words.filter(pl.col("column") == column)
    if words.is_empty():
        raise InputError("The model has no telling words" + ("." if column is None else f" in {quoted(column)}."))
    commonest = explanation.priors.sort("rows", descending=True, maintain_order=True)["class"].head(_MOST_PANELS)
    panels = [own for own in words.partition_by("class") if own["class"][0] in commonest.to_list()]
    across = min(len(panels), 3 if len(panels) in (3, 5, 6, 9) else 4)
    down = -(-len(panels) // across)
    with chart(min(9, 3.2 * across), 2.3 * down) as figure:
        for place, own in enumerate(panels):
            axes, best = figure.add_subplot(down, across, place + 1), own.head(_WORDS).sort("evidence", descending=True)
            lengths = best["evidence"].to_numpy()
            longest = lengths[np.isfinite(lengths)].max(initial=1e-9)  # without smoothing, evidence may be infinite
            bars = _bars(axes, [""] * len(best), np.minimum(lengths / longest, 1), "#c9dcee")
            for bar, word in zip(bars, best["word"], strict=True):
                axes.text(0.02, bar.get_center()[1], named(word, 24), va="center")
            axes.set(title=named(own["class"][0], 22), xlim=(0, 1.08), ylim=(_WORDS + 0.3, -0.5))
            axes.set_axis_off()
    return figure


def explained(model: Any) -> ModelExplanation:
    if isinstance(model, ModelExplanation):
        return model
    core = model if isinstance(model, Model) else getattr(model, "model_", None)
    if not isinstance(core, Model):
        raise InputError(
            "Give a fitted plainbayes model, or for a pipeline its last step's explain(feature_names=...)."
        )
    return explain_model(core)


def _bars(axes: Any, names: Any, lengths: Any, colour: Any, **style: Any) -> Any:
    bars = axes.barh(range(len(names)), lengths, 0.76, color=colour, **style)
    axes.set_yticks(range(len(names)), list(map(named, names)))
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    axes.spines["bottom"].set_visible(False)
    return bars
