"""One offline page on a model, for a reader who is no statistician."""

import math
import os
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from importlib.resources import files
from typing import Any

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from plainbayes.analysis.reports import score_plots
from plainbayes.analysis.reports.charts import inline_svg
from plainbayes.analysis.reports.evidence_plots import (
    chances_by_value,
    explained,
    plot_columns,
    plot_evidence,
    plot_words,
)
from plainbayes.analysis.reports.report_data import FEWEST_ROWS, column_summary, suspect_rows
from plainbayes.analysis.scoring.evaluation import Evaluation
from plainbayes.display import Block, Caution, Grid, as_html, decimal, percent, printable, shortened
from plainbayes.errors import InputError
from plainbayes.files.atomic import writing
from plainbayes.model.explaining import ModelExplanation

_MOST_COLUMNS, _MOST_TEXTS = 60, 3


def write_report(
    path: str | os.PathLike[str],
    evaluation: Evaluation,
    model: Any = None,
    X: Any = None,
    y: Any = None,
    *,
    target: str | None = None,
    reading: Sequence[str] = (),
    command: str | None = None,
    show_rows: bool | Block = False,
) -> None:
    """Write the verdict, the scores and the evidence as one HTML file that needs no network.

    Parameters
    ----------
    path : str or path
        An existing file is replaced whole or not at all.
    evaluation : the result of `evaluate`
    model : a fitted plainbayes model, or its `explain()`, optional
        Adds the evidence of its columns and words.
    X, y : as `evaluate` was given them, optional
        Add a summary of the columns.
    target : str, optional
        The name of what is predicted. By default, y's name.
    reading : list of str, optional
        Lines on where the data came from and how it was read.
    command : str, optional
        The command or code that makes the report again.
    show_rows : bool or table, default=False
        List the rows of X that are most likely to be mislabelled, or show this table of them. Otherwise the page
        holds no individual row.
    """
    if not isinstance(evaluation, Evaluation):
        raise InputError("write_report takes the path and then the result of plainbayes.evaluate.")
    target = target or getattr(y, "name", None)
    schema = getattr(getattr(model, "model_", model), "schema", None)
    if show_rows is True:
        show_rows = suspect_rows(evaluation, X)
    has_chart = evaluation.confusion is not None and len(evaluation.classes) <= score_plots.MOST_IN_CHART
    contents = {
        "title": "How well the model predicts" + (f" “{shortened(target, 60)}”" if target else ""),
        "verdict": list(_verdict(evaluation)),
        "cautions": list(map(Caution, evaluation.warnings)),
        "doubtful": evaluation.may_be_seen,
        "scored": f"{evaluation.rows:,} {evaluation.how}",
        "score_tables": list(_score_tables(evaluation)),
        "confusion_chart": has_chart and score_plots.confusion_chart(evaluation),
        "mistakes": [] if has_chart else [evaluation.confusion_table()],
        "calibration_chart": evaluation.calibration and score_plots.calibration_chart(evaluation),
        "calibration": _calibration(evaluation),
        "roc_chart": not math.isnan(evaluation.auc) and score_plots.roc_chart(evaluation),
        "suspects": [show_rows] if show_rows else [],
        "reading": reading,
        "data_tables": [] if X is None else list(column_summary(X, schema)),
        "command": command,
        "version": version("plainbayes"),
        **_evidence(None if model is None else explained(model), target),
    }
    with writing(path) as file:
        file.write(_page(contents).encode())


def _page(contents: dict[str, Any]) -> str:
    def finalize(value: Any) -> Any:
        return value if isinstance(value, Markup) else "\n".join(map(printable, str(value).split("\n")))

    jinja = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, finalize=finalize)
    # Both escape the text that they are given.
    jinja.filters["as_html"] = lambda blocks: Markup(as_html(blocks))
    jinja.filters["inline_svg"] = lambda figure: Markup(inline_svg(figure))
    template = files("plainbayes.analysis.reports").joinpath("report.html.jinja").read_text("utf-8")
    return jinja.from_string(template).render(contents)


def _verdict(scores: Evaluation) -> Iterator[str]:
    margin = min(scores.accuracy - scores.accuracy_interval.low, abs(scores.accuracy - scores.baseline_accuracy))
    digits = int(margin < 0.015)

    def share(value: float) -> str:
        return percent(value, digits)

    low, high = map(share, scores.accuracy_interval)
    rows = "these rows" if scores.may_be_seen else "rows that it has not seen"
    yield f"The model gives the right answer for {share(scores.accuracy)} of {rows}."
    expected = "" if scores.may_be_seen else f"On more rows like these, expect between {low} and {high}. "
    baseline = f"answering “{shortened(scores.baseline_class)}” would be right for {share(scores.baseline_accuracy)}"
    yield f"{expected}Always {baseline}" + (", so the model is clearly better." if scores.beats_baseline else ".")
    if threshold := scores.threshold:
        yield f"It is set to answer “{shortened(threshold.label)}” from a chance of {percent(threshold.probability)}."
    scored = [c for c in scores.per_class if c.rows]
    if scores.sought_class is not None:
        for c in (c for c in scored if c.label == scores.sought_class):
            found = f"It finds {percent(c.recall, 0)} of the rows that are really “{shortened(c.label)}”."
            yield found + f" When it gives that answer, it is right {percent(c.precision, 0)} of the time." * bool(
                c.predicted
            )
    elif len(scored) > 1:
        worst, *_, best = sorted(scored, key=lambda c: c.recall)
        if worst.recall < best.recall:
            yield (
                f"It is best at finding “{shortened(best.label)}” ({percent(best.recall, 0)} of those rows), "
                f"and worst at “{shortened(worst.label)}” ({percent(worst.recall, 0)})."
            )


def _score_tables(scores: Evaluation) -> Iterator[Block]:
    rows = [
        [
            "Accuracy",
            percent(scores.accuracy),
            f"Rows answered rightly. The 95% interval is {scores.accuracy_interval}.",
        ],
        ["Baseline", percent(scores.baseline_accuracy), "The accuracy of always giving the commonest answer."],
        ["AUC", decimal(scores.auc), "How well its chances tell the answers apart: 0.5 is guessing and 1 is perfect."],
        ["Log loss", decimal(scores.log_loss), "For comparing models: lower is better. Confident mistakes cost most."],
    ]
    yield Grid("", [], [row for row in rows if row[1] != "-"])
    if scores.training:
        yield scores.split_table()
    if threshold := scores.threshold:
        yield (
            f"These scores are under the model's threshold, {threshold.origin}. On more rows, expect it to find "
            f"{threshold.recall_interval} of “{shortened(threshold.label)}” (recall), and to be right "
            f"{threshold.precision_interval} of the times that it gives that answer (precision)."
        )
    header = ["answer", "rows", "right when given (precision)", "found (recall)", "both in one (F1)"]
    yield scores.class_table()._replace(header=header)


def _calibration(scores: Evaluation) -> str:
    error = scores.calibration_error
    # Even true chances miss by about this much, in so few rows.
    total = sum(band.rows for band in scores.calibration)
    noise = sum(
        math.sqrt(b.stated * (1 - b.stated) * b.rows / total / scores.effective_rows) for b in scores.calibration
    )
    gap = f"Here they are off by {100 * error:.1f} points on average"
    if error <= 0.03:
        return f"{gap}, so they can be taken as they are."
    if error <= 1.5 * noise:
        return f"{gap}, which with so few rows may be luck."
    return f"{gap}, so use them to rank rows, and not as true chances."


def _evidence(explanation: ModelExplanation | None, target: str | None) -> dict[str, Any]:
    charts: dict[str, Any] = {"columns_chart": None, "value_charts": [], "word_charts": [], "fewest_rows": FEWEST_ROWS}
    if explanation is None or len(explanation.priors) < 2:
        return charts
    columns, charts["has_curves"] = explanation.columns, len(explanation.curves) > 0
    if len(columns) > 1 and columns["importance"][0] > 0:
        charts["columns_chart"] = plot_columns(explanation)
    for name in columns["column"].head(_MOST_COLUMNS):
        if len(chances_by_value(explanation, name, FEWEST_ROWS)[0]) > 1:
            charts["value_charts"].append(
                (name, plot_evidence(explanation, name, target=target, fewest_rows=FEWEST_ROWS))
            )
    texts = [name for name in columns.filter(kind="text")["column"] if name in explanation.words["column"]]
    charts["word_charts"] = [(name * (len(columns) > 1), plot_words(explanation, name)) for name in texts[:_MOST_TEXTS]]
    if not texts and len(explanation.words) and not charts["value_charts"]:  # counts that were made elsewhere
        charts["word_charts"] = [("", plot_words(explanation))]
    return charts
