import numpy as np
import polars as pl
import pytest


@pytest.fixture(scope="session")
def orders():
    """A mixed table that is sorted by its label, and whose last few rows have a class of their own."""
    rng, n = np.random.default_rng(0), 6000
    code = np.sort(np.append(rng.integers(0, 2, n - 12), [2] * 12))
    words = np.array(["late", "broken", "fine", "great", "small", "blue", "parcel", "again", "thanks", "refund"])
    frame = pl.DataFrame(
        {
            "price": (rng.normal(20, 4, n) + 5 * code).round(2),
            "items": rng.poisson(2 + code),
            "shop": np.array(["north", "south", "east", "west"])[(rng.integers(0, 3, n) + code) % 4],
            "remark": [" ".join(words[(rng.integers(0, 7, 6) + 2 * c) % 10]) for c in code],
            "outcome": np.array(["kept", "returned", "stolen"])[code],
        }
    )
    return frame.with_columns(pl.when(pl.Series(rng.random(n) > 0.05)).then(pl.col("price", "shop")))


@pytest.fixture
def small_memory(monkeypatch):
    """Limits under which a few thousand rows are a large input."""
    monkeypatch.setattr("plainbayes.files.options.BATCH_BYTES", 1 << 15)
    monkeypatch.setattr("plainbayes.files.source._KEPT_BYTES", 0)
    monkeypatch.setattr("plainbayes.model.sampling.SAMPLE_ROWS", 1000)
