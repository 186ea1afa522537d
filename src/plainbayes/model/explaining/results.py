"""What `explain` returns: Polars frames, which print as a short account."""

import math
from dataclasses import dataclass
from typing import Any

import polars as pl

from plainbayes.display import Block, Grid, Result, amount, percent, shortened

_ROWS_SHOWN, _LINES_SHOWN, _TABLES_SHOWN, _CLASSES_SHOWN, _CLASSES_ACROSS = 5, 12, 6, 30, 6


@dataclass(frozen=True, repr=False, eq=False)
class Explanation(Result):
    """For each row, log_odds = log P(class) / P(against) = base + the sum of its contributions."""

    rows: pl.DataFrame  # row, class, against, probability (of the class), log_odds, base
    contributions: pl.DataFrame  # row, column, reason, contribution; each row's largest first

    def facts(self) -> dict[str, Any]:
        rows: dict[int, dict[str, Any]] = {row["row"]: row | {"contributions": []} for row in self.rows.to_dicts()}
        for item in self.contributions.iter_rows(named=True):
            row = rows[item.pop("row")]
            # JSON has no infinity, so the side is also given by name.
            row["contributions"].append(item | {"favours": _favoured(item["contribution"], row, 0)})
        return {"rows": list(rows.values())}

    def blocks(self) -> list[Block]:
        blocks: list[Block] = [self._grid(row) for row in self.rows.head(_ROWS_SHOWN).iter_rows(named=True)]
        if len(self.rows) > _ROWS_SHOWN:
            blocks.append(f"These are the first {_ROWS_SHOWN} of {len(self.rows):,} rows; .contributions has all.")
        return [*blocks, "The figures are log-odds, and add up. A step of 0.7 doubles the odds."]

    def _grid(self, row: dict[str, Any]) -> Grid:
        items = self.contributions.filter(pl.col("row") == row["row"]).select("reason", "contribution").rows()
        if len(items) > _LINES_SHOWN + 1 and items[-1][0] != "the rest":
            rest = items[_LINES_SHOWN:]
            items[_LINES_SHOWN:] = [(f"{len(rest):,} others", sum(value for _, value in rest))]
        lines = [("the base rate", row["base"]), *items, ("total", row["log_odds"])]
        label, against = shortened(row["class"]), shortened(row["against"])
        title = f"Row {row['row']}: {label}, with probability {percent(row['probability'])}, against {against}"
        cells = [(shortened(reason, 60), _signed(value), _favoured(value, row, 0.005)) for reason, value in lines]
        return Grid(title, ["", "log-odds", "favours"], [(*line[:2], shortened(_or_blank(line[2]))) for line in cells])


@dataclass(frozen=True, repr=False, eq=False)
class ModelExplanation(Result):
    """What a model has learned. `evidence` is how far a value, taken alone, moves the log-odds of a class."""

    priors: pl.DataFrame  # class, rows, prior
    columns: pl.DataFrame  # column, kind, importance: the share of the doubt about the class that it removes alone
    values: pl.DataFrame  # column, value, class, rows, probability (of the value in the class), evidence
    curves: pl.DataFrame  # column, class, mean, deviation: of Gaussian columns
    words: pl.DataFrame  # column, word, class, count, probability, evidence: the best for each class
    strongest: pl.DataFrame  # reason, class, evidence: the best values for each class

    def facts(self) -> dict[str, Any]:
        return {name: frame.to_dicts() for name, frame in vars(self).items()}

    def blocks(self) -> list[Block]:
        classes = self.priors.head(_CLASSES_SHOWN)
        priors = [(shortened(label), amount(rows), percent(prior)) for label, rows, prior in classes.rows()]
        blocks: list[Block] = [Grid(_counted("Classes", classes, self.priors), ["class", "rows", "prior"], priors)]
        if len(self.columns) > 1:
            best = self.columns.head(_LINES_SHOWN)
            lines = [(shortened(name), kind, percent(importance)) for name, kind, importance in best.rows()]
            title = _counted("Columns, by the doubt about the class that each removes alone", best, self.columns)
            blocks.append(Grid(title, ["column", "kind", "importance"], lines))
        for label in classes["class"]:
            blocks += _signs(f"Signs of {shortened(label)}", self.strongest, "reason", label)
            for (column,), words in self.words.group_by(self._text_column, maintain_order=True):
                place = f" in {shortened(column)}" if column and len(self.columns) > 1 else ""
                blocks += _signs(f"Words for {shortened(label)}{place}", words, "word", label)
        if len(self.priors) <= _CLASSES_ACROSS:
            for column in self.columns["column"].head(_TABLES_SHOWN):
                blocks += self._table(column)
        closing = "The figures in brackets are evidence: how far each, taken alone, moves the log-odds of the class."
        return [*blocks, f"{closing} A step of 0.7 doubles the odds."]

    @property
    def _text_column(self) -> pl.Expr:
        return pl.when(pl.col("column").is_in(self.columns.filter(kind="text")["column"].implode())).then("column")

    def _table(self, column: str) -> list[Block]:
        header, n_classes = ["", *(shortened(label, 20) for label in self.priors["class"])], len(self.priors)
        curves = self.curves.filter(column=column)
        if len(curves) and self.columns.filter(column=column)["kind"][0] != "date":
            lines = [
                [name, *(f"{value:,.6g}" for value in curves[name].round_sig_figs(4))] for name in curves.columns[2:]
            ]
            return [Grid(f"The bell curves of {shortened(column)}", header, lines)]
        values = self.values.filter(column=column)
        names, table = values["value"][::n_classes], values["probability"].to_numpy().reshape(-1, n_classes)
        shown = sorted((-table.max(axis=1)).argsort(kind="stable")[:_LINES_SHOWN].tolist())
        lines = [[shortened(names[place]), *map(percent, table[place])] for place in shown]
        return [Grid(_counted(f"P({shortened(column)} | class)", shown, names), header, lines)] if shown else []


def _signs(title: str, frame: pl.DataFrame, key: str, label: Any) -> list[Block]:
    own = frame.filter(frame["class"] == label).select(key, "evidence").rows()
    return [f"{title}: " + ", ".join(f"{shortened(name, 60)} ({_signed(value)})" for name, value in own)] * bool(own)


def _counted(title: str, shown: Any, whole: Any) -> str:
    return title if len(shown) == len(whole) else f"{title} ({len(shown)} of {len(whole):,})"


def _signed(value: float) -> str:
    if math.isinf(value):
        return f"{value:+}"
    return "0.00" if abs(value) < 0.005 else f"{value:+,.2f}" if abs(value) < 1e9 else f"{value:+.2e}"


def _favoured(value: float, row: dict[str, Any], least: float) -> Any:
    return row["class"] if value > least else row["against"] if value < -least else None


def _or_blank(label: Any) -> Any:
    return "" if label is None else label
