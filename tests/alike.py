"""Whether two models hold the same statistics, to rounding."""

import numpy as np

from plainbayes.records import Record

# How a model came about, rather than what it holds.
_HISTORY = {"doubt", "residue", "peak", "declared", "allowed", "about"}


def assert_alike(one, other, rtol=1e-9, atol=1e-9, where="model"):
    one, other = (getattr(value, "model_", value) for value in (one, other))
    if isinstance(one, Record):
        assert type(one) is type(other), where
        one, other = one.__getstate__(), other.__getstate__()
    if isinstance(one, dict):
        assert one.keys() == other.keys(), where
        for key in one.keys() - _HISTORY:
            assert_alike(one[key], other[key], rtol, atol, f"{where}.{key}")
    elif isinstance(one, tuple):
        assert len(one) == len(other), where
        for place, pair in enumerate(zip(one, other, strict=True)):
            assert_alike(*pair, rtol, atol, f"{where}[{place}]")
    elif any(isinstance(value, np.ndarray) and value.dtype == float for value in (one, other)):
        one, other = (0.0 if value is None else value for value in (one, other))  # None stands for zeros
        np.testing.assert_allclose(one, other, rtol, atol, err_msg=where)
    elif isinstance(one, float):
        np.testing.assert_allclose(one, other, rtol, atol, err_msg=where)
    else:
        assert np.array_equal(one, other), f"{where}: {one!r} != {other!r}"
