import numpy as np
import polars as pl
import pytest


@pytest.fixture(scope="session")
def people():
    """Every kind of column but text, with gaps, a joint effect and many rare categories."""
    random, n_rows = np.random.default_rng(0), 3000
    age, income = random.integers(18, 70, n_rows), random.lognormal(10, 1, n_rows)
    job, member = random.choice(["clerk", "cook", "nurse"], n_rows), random.random(n_rows) < 0.5
    town = random.zipf(1.3, n_rows) % 400
    joined = np.datetime64("2020-01-01") + random.integers(1000, size=n_rows)
    log_odds = (age - 44) / 15 + 3 * ((job == "cook") ^ member) + 2 * (town % 2) + 2 * ~np.is_busday(joined) - 3.3
    X = pl.DataFrame(
        {
            "age": age,
            "income": np.where(random.random(n_rows) < 0.1, np.nan, income),
            "job": job,
            "member": member,
            "town": [f"t{code}" for code in town],
            "joined": joined,
        }
    )
    return X, np.where(log_odds + random.logistic(size=n_rows) > 0, "yes", "no")
