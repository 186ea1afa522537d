"""From the options to a model's settings."""

from argparse import Namespace
from typing import Any

from plainbayes.analysis.scoring.threshold import Goal
from plainbayes.errors import InputError, quoted, suggestion
from plainbayes.model.recipe import METHODS, Recipe


def chosen_goal(arguments: Namespace) -> Goal:
    if arguments.report_rows and not arguments.report:
        raise InputError("--report-rows adds to a report, so it needs --report FILE.html.")
    goal = Goal(arguments.precision, arguments.recall, arguments.label)
    if goal.label and not goal.is_set:
        raise InputError("--class names the class that a threshold flags, so it needs --precision or --recall.")
    return goal


def chosen_recipe(method: str | None, **settings: Any) -> Recipe:
    """A setting of None keeps its default."""
    if method not in (None, *METHODS):
        raise InputError(f"There is no model {quoted(method)}. {suggestion(str(method), METHODS)}")
    return Recipe(**{name: value for name, value in {"method": method, **settings}.items() if value is not None})
