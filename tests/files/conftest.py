import warnings
from typing import NamedTuple

import polars as pl
import pytest

import plainbayes as pb
from plainbayes.files import options


class Reading(NamedTuple):
    table: pl.DataFrame
    notes: str

    @property
    def columns(self):
        return self.table.to_dict(as_series=False)


@pytest.fixture
def save(tmp_path):
    """Write text or bytes to a file, and return its path."""

    def save(content, name="data.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def noted():
    """Call a function that returns a table, and collect its notes, one on each line."""

    def noted(call):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("error")
            warnings.simplefilter("always", pb.DataNote)
            table = call()
        return Reading(table, "\n".join(str(warning.message) for warning in caught))

    return noted


@pytest.fixture
def read(save, noted):
    """`read_table` on a path, or on a file that has this content."""

    def read(data, **arguments):
        return noted(lambda: pb.read_table(save(data) if isinstance(data, str | bytes) else data, **arguments))

    return read


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(options, "BATCH_BYTES", 256)
