"""`read_table` beside one plain parse by Polars and by pandas, and the memory that batches take."""

import gzip
import sys
import tempfile
import warnings
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl

import plainbayes
from benchmarks.harness import duration, heading, megabytes, race, ratio, row, run_process

# How each file is written, and what Polars and pandas must be told to read it rightly.
FORMS = {
    "clean": ({}, {}, {}),
    "quoted, CRLF": ({"quote_style": "non_numeric", "line_terminator": "\r\n"}, {}, {}),
    "gaps as ?": ({"null_value": "?"}, {"null_values": "?"}, {"na_values": "?"}),
    "decimal commas": (*[{"separator": ";", "decimal_comma": True}] * 2, {"sep": ";", "decimal": ","}),
    "gzipped": ({}, {}, {}),
}
TWO_PASSES = """
import sys
from plainbayes.files.source import Source
source = Source(sys.argv[1])
assert source.scan(lambda batches: sum(map(len, batches))) == sum(map(len, source))
"""
ONE_PARSE = """
import sys, polars
for batch in polars.scan_csv(sys.argv[1]).collect_batches(): pass
"""


@cache
def table(n_rows):
    """Ten columns of decimals, four of integers and six of categories."""
    random = np.random.default_rng(0)
    words = pl.Series(["red", "green", "blue", "self-employed person"])
    return pl.DataFrame(
        {f"x{at}": random.normal(size=n_rows).round(4) for at in range(10)}
        | {f"n{at}": random.integers(0, 1000, n_rows) for at in range(4)}
        | {f"c{at}": words.gather(random.integers(0, len(words), n_rows)) for at in range(6)}
    )


def time_form(folder, form, n_rows):
    written, for_polars, for_pandas = FORMS[form]
    frame = table(n_rows)
    if "null_value" in written:
        frame = frame.with_columns(pl.when(pl.int_range(n_rows) % 97 != 5).then(pl.all()))
    data = frame.write_csv(**written).encode()
    path = folder / ("table.csv.gz" if form == "gzipped" else "table.csv")
    path.write_bytes(gzip.compress(data, 1) if form == "gzipped" else data)
    assert plainbayes.read_table(path).equals(frame)
    return race(
        {
            "plainbayes": partial(plainbayes.read_table, path),
            "Polars": partial(pl.read_csv, path, **for_polars),
            "pandas": partial(pd.read_csv, path, **for_pandas),
        }
    )


def stream(folder, millions):
    path = folder / "long.csv"
    with path.open("wb") as file:
        for part in range(millions):
            table(1_000_000).write_csv(file, include_header=part == 0)
    ours, peak = run_process([sys.executable, "-c", TWO_PASSES, path])
    theirs, _ = run_process([sys.executable, "-c", ONE_PARSE, path])
    return megabytes(path.stat().st_size), duration(ours), duration(theirs), megabytes(peak)


def main(only):
    with tempfile.TemporaryDirectory() as name, warnings.catch_warnings(action="ignore", category=plainbayes.DataNote):
        folder = Path(name)
        heading("Reading a CSV of 20 columns", "file", "plainbayes", "Polars", "pandas", "vs Polars", "vs pandas")
        for form, n_rows in [("clean", 1000), *((form, 1_000_000) for form in FORMS)]:
            if only in (case := f"{n_rows:,} rows, {form}"):
                ours, *peers = time_form(folder, form, n_rows).values()
                row(case, *map(duration, [ours, *peers]), *(ratio(peer, ours) for peer in peers))
        heading("Reading in batches, as whole processes", "file", "size", "two passes", "one Polars parse", "peak")
        for millions in 2, 20:
            if only in (case := f"{millions}M rows in batches"):
                row(case, *stream(folder, millions))
