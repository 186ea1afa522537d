"""Charts of scores: the confusion matrix, calibration, ROC curves, a comparison and a sweep."""

from itertools import cycle
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.ticker import FuncFormatter, NullFormatter

from plainbayes.analysis.reports.charts import (
    BLUE,
    COLOURS,
    GREY,
    INK,
    ORANGE,
    Chart,
    chart,
    in_percent,
    inches_for,
    named,
)
from plainbayes.analysis.scoring.scores import Scores
from plainbayes.display import amount, percent
from plainbayes.errors import InputError

if TYPE_CHECKING:
    from plainbayes.analysis.studies.comparison import Comparison
    from plainbayes.analysis.studies.sweep import Sweep

MOST_IN_CHART = 30  # classes
_FEW_IN_BAND = 15  # rows, below which a dot is mostly luck
_POINTS = 400  # on a curve
_DASHED: dict[str, Any] = {"color": GREY, "linestyle": "--", "linewidth": 1}


def confusion_chart(scores: Scores) -> Chart:
    if scores.confusion is None:
        raise InputError(f"{len(scores.classes):,} classes are too many to plot. See commonest_mistakes().")
    totals = scores.confusion.sum(axis=1)
    commonest = set(np.argsort(-totals, kind="stable")[:MOST_IN_CHART].tolist())
    shown = [place for place in scores.in_order() if place in commonest]
    counts, names = scores.confusion[np.ix_(shown, shown)], [named(scores.classes[place], 24) for place in shown]
    shares = counts / np.where(totals > 0, totals, 1)[shown, None]
    side, longest = min(1.4 + 0.45 * len(shown), 7.5), inches_for(names)
    slanted = longest > 1.1 * side / len(shown)
    with chart(1.1 * side + longest + 0.5, side + 0.6 + slanted * 0.7 * longest) as figure:
        axes, middles = figure.subplots(), np.arange(len(shown)) + 0.5
        axes.pcolormesh(shares, cmap="Blues", vmin=0, vmax=1.1, edgecolor="white", linewidth=1)
        for row, column in np.argwhere((counts > 0) | (len(shown) <= 6)):
            style: dict[str, Any] = {"color": "white" if shares[row, column] > 0.6 else INK, "ha": "center"}
            size = 11 if len(shown) <= 6 else 9 if len(shown) <= 12 else 7
            axes.text(middles[column], middles[row], amount(counts[row, column]), va="center", size=size, **style)
        slant: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if slanted else {}
        axes.set_xticks(middles, names, **slant)
        axes.set_yticks(middles, names)
        axes.set(xlabel="The model's answer", ylabel="The true answer", ylim=(len(shown), 0), frame_on=False)
        axes.tick_params(length=0)
        if len(shown) < len(totals):
            axes.set_title(f"The {len(shown)} commonest of {len(totals):,} classes")
    return figure


def calibration_chart(scores: Scores) -> Chart:
    if not scores.calibration:
        raise InputError("The model gives no probabilities, so there is no calibration to plot.")
    _, _, rows, stated, observed = np.array(scores.calibration).T
    with chart(4.5, 4.1) as figure:
        axes = _unit_square(figure, "perfect")
        shares = rows / rows.sum()
        sound = shares * scores.effective_rows >= _FEW_IN_BAND
        axes.plot(stated[sound], observed[sound], color=BLUE, linewidth=1)
        colours = np.where(sound, BLUE, "#b5cce3").tolist()
        axes.scatter(stated, observed, 12 + 200 * np.sqrt(shares), colours, clip_on=False, zorder=3)
        if scores.sought_class is None:
            axes.set(xlabel="How sure the model said it was", ylabel="How often it was right")
        else:
            label = named(scores.sought_class, 18)
            axes.set(xlabel=f"The chance it gave to “{label}”", ylabel=f"How often it was “{label}”")
        axes.legend(loc="upper left")
    return figure


def roc_chart(scores: Scores) -> Chart:
    curves = scores.curves()
    if not curves:
        raise InputError("A ROC curve needs probabilities, and scored rows of more than one class.")
    with chart(4.5, 4.1) as figure:
        axes, many = _unit_square(figure, "guessing"), len(curves) > len(COLOURS)
        lines, names = [axes.lines[0]], ["guessing"]
        for (label, curve), colour in zip(curves.items(), cycle(COLOURS)):
            false, true = curve.rates()
            points = np.unique(np.searchsorted(false + true, np.linspace(0, 2, _POINTS)).clip(max=len(true) - 1))
            style = {"color": BLUE, "alpha": 0.4, "linewidth": 1} if many else {"color": colour}
            (line,) = axes.plot(false[points], true[points], clip_on=False, **style)
            if not many or len(lines) == 1:
                lines.append(line)
                names.append("one line for each class" if many else named(label, 18))
        if scores.sought_class is None:
            axes.set(xlabel="False alarms, among the other classes' rows", ylabel="Rows of the class that are found")
        else:
            label = named(scores.sought_class, 18)
            axes.set(xlabel="False alarms, among the other rows", ylabel=f"“{label}” rows that are found")
            other, own = sorted(scores.per_class[:2], key=lambda c: c.label == scores.sought_class)
            lines += axes.plot(1 - other.recall, own.recall, "o", color=ORANGE, clip_on=False)
            names[1:] = ["at every threshold", "as the model is set"]
        axes.legend(lines[1:] + lines[:1], names[1:] + names[:1], loc="lower right", fontsize=8.5)
    return figure


def _unit_square(figure: Chart, diagonal: str) -> Any:
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], label=diagonal, **_DASHED)
    axes.set(xlim=(0, 1), ylim=(0, 1))
    in_percent(axes.xaxis, axes.yaxis)
    return axes


def comparison_chart(comparison: "Comparison") -> Chart:
    entries = list(comparison.models.values())
    with chart(7, 1.2 + 0.3 * len(entries)) as figure:
        axes = figure.subplots()
        for row, entry in enumerate(entries):
            axes.errorbar(entry.accuracy, row, xerr=entry.accuracy_spread, fmt="o", color=BLUE if entry.ours else GREY)
        baseline = comparison.best.baseline_accuracy
        axes.axvline(baseline, label=f"always the commonest class: {percent(baseline)}", **_DASHED)
        axes.set_yticks(range(len(entries)), [f"{entry.title}  {percent(entry.accuracy)}" for entry in entries])
        axes.set(xlabel="Held-out accuracy, with its spread over the folds", ylim=(len(entries) - 0.5, -0.5))
        in_percent(axes.xaxis)
        figure.legend(loc="outside upper right")
    return figure


def sweep_chart(sweep: "Sweep") -> Chart:
    order = sweep.alphas.argsort()
    alphas, held_out, spread = sweep.alphas[order], sweep.held_out_accuracy[order], sweep.held_out_spread[order]
    with chart(6.4, 4) as figure:
        axes = figure.subplots()
        axes.plot(alphas, sweep.training_accuracy[order], color=GREY, label="training rows")
        axes.plot(alphas, held_out, ".-", color=BLUE, label="held-out rows")
        axes.fill_between(alphas, held_out - spread, np.minimum(held_out + spread, 1), color=BLUE, alpha=0.15, lw=0)
        best = f"best: {percent(sweep.best_accuracy)} at alpha = {sweep.best_alpha:.3g}"
        axes.plot(sweep.best_alpha, sweep.best_accuracy, "o", color=ORANGE, label=best)
        axes.set(xscale="log", xlabel="Smoothing strength (alpha)", ylabel="Accuracy")
        axes.xaxis.set_major_formatter(FuncFormatter(lambda alpha, _: f"{alpha:g}"))
        axes.xaxis.set_minor_formatter(NullFormatter())
        in_percent(axes.yaxis)
        axes.legend()
    return figure
