"""Checks of the values that configure a model."""

from numbers import Real
from typing import Any

import numpy as np

from plainbayes.errors import InputError, quoted
from plainbayes.libraries import is_from
from plainbayes.records import Array, Floats


def non_negative(value: Any, name: str) -> float:
    if not (isinstance(value, float | Real) and 0 <= float(value) < np.inf):
        raise InputError(f"The {name!r} parameter must be a finite number, 0 or more. Got {quoted(value)} instead.")
    return float(value)


def flag(value: Any, name: str) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise InputError(f"The {name!r} parameter must be True or False. Got {quoted(value)} instead.")
    return bool(value)


def numbers(values: Any, name: str) -> Floats:
    try:
        array = np.array(values, np.float64)
        if array.ndim == 1 and np.isfinite(array).all():
            return array
    except (TypeError, ValueError):
        pass
    raise InputError(f"The {name!r} parameter must be a list of finite numbers. Got {quoted(values)} instead.")


def priors_by_label(priors: Any, classes: Array) -> Any:
    """A pandas series over the classes as a dict: `value_counts` puts them in another order."""
    is_labelled = is_from("pandas", "Series", priors) and set(priors.index) == set(classes.tolist())
    return priors.to_dict() if is_labelled else priors


def given_priors(values: Any, name: str, sum_to_one: bool) -> Floats | None:
    if values is None:
        return None
    priors = numbers(values, name)
    if sum_to_one and not np.isclose(priors.sum(), 1.0):
        raise InputError(f"The sum of the priors should be 1, but that of {name} is {priors.sum():g}.")
    if (priors < 0).any() or not priors.any():
        raise InputError(f"Priors must be non-negative and not all zero, but {name} is {quoted(values)}.")
    return priors
