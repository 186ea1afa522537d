"""Fitting and predicting from large generated files, beside the time that Polars takes to parse them.

Each measurement is a process of its own. The files go to the temporary folder, which needs 6 GB of room.
"""

import json
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.harness import duration, heading, megabytes, row, run_process

ROWS_AT_A_TIME = 250_000
MAX_WORDS = 1_000_000
SHOPS = pl.Series(["north", "south", "east", "west", "online", "wholesale", "airport kiosk", "mail order"])
WORDS = pl.Series(np.random.default_rng(0).integers(97, 123, (1 << 22, 6), np.uint8).view("S6").ravel()).cast(pl.String)


def mixed(rng, y):
    """Four whole numbers, four decimals and six categories, with a few gaps."""
    noise = rng.normal(0.3 * y, 1, (14, len(y))) + 0.5 * rng.normal(size=len(y))
    columns = {f"count{n}": pl.Series(np.exp(noise[n] + n).astype(int)) for n in range(4)}
    columns |= {f"measure{n}": pl.Series((10**n * noise[4 + n]).round(3)) for n in range(4)}
    columns |= {f"shop{n}": SHOPS.gather((2 * noise[8 + n]).astype(int) % len(SHOPS)) for n in range(6)}
    return {name: cells.scatter(rng.integers(0, len(y), len(y) // 100), None) for name, cells in columns.items()}


def numbers(rng, y):
    """Thirty decimals."""
    return {f"x{n}": rng.normal(0.1 * y, 1).round(6) for n in range(30)}


def documents(rng, y):
    """Forty words of Zipf's distribution, so that new words never stop coming."""
    places = (rng.zipf(1.2, (len(y), 40)) * np.where(rng.random((len(y), 40)) < 0.1, 1 + y[:, None], 1)) % len(WORDS)
    return {"text": WORDS.gather(places.ravel()).reshape((len(y), 40)).arr.join(" ")}


CASES = {
    "mixed table, 2M rows": (mixed, 2_000_000),
    "mixed table, 20M rows": (mixed, 20_000_000),
    "numbers, 5 GB": (numbers, 17_500_000),
    "text, 0.5M documents": (documents, 500_000),
    "text, 2M documents": (documents, 2_000_000),
}


def write(path, make, n_rows):
    with path.open("wb") as file:
        for start in range(0, n_rows, ROWS_AT_A_TIME):
            rng = np.random.default_rng(start)
            y = rng.choice(3, min(ROWS_AT_A_TIME, n_rows - start), p=[0.6, 0.3, 0.1])
            frame = pl.DataFrame({**make(rng, y), "label": pl.Series(["low", "middle", "high"]).gather(y)})
            frame.write_csv(file, include_header=not start)


def job(name, path):
    """The call to time, after the imports and a small first fit that loads the kernels."""
    if name == "parse":
        return lambda: sum(batch.height for batch in pl.scan_csv(path).collect_batches())
    import plainbayes as pb
    from plainbayes.scale.columns import features_of

    with path.open("rb") as file:
        head = pl.read_csv(b"".join(islice(file, 5000))).lazy()
    model = pb.NaiveBayes(max_words=MAX_WORDS).fit(head, "label")
    model.predict_proba(head)
    if name == "dask":
        return on_a_cluster(model, path.with_suffix(".parquet"))
    if name == "fit":
        return lambda: model.fit(path, "label").save(path.with_suffix(".pbm"))
    core = pb.load(path.with_suffix(".pbm")).model_
    return lambda: sum(len(core.probabilities(batch)) for batch in features_of(core, path))


def on_a_cluster(model, path):
    import dask.dataframe as dd
    from distributed import Client

    Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    frame = dd.read_parquet(path, split_row_groups=4)
    model.fit(frame.partitions[:2], "label")
    return lambda: model.fit(frame, "label")


def measure(name, path):
    """Seconds, and the peak resident bytes of the whole process."""
    _, peak = run_process([sys.executable, "-W", "ignore", "-m", "benchmarks.scale", name, path])
    return json.loads(path.with_suffix(".json").read_text()), peak


def main(only):
    columns = "Polars parse", "fit", "parses", "rows a second", "peak memory", "predict", "peak memory"
    heading("Streaming a CSV file", "case", "size", *columns)
    for name, (make, n_rows) in CASES.items():
        if only in name:
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder, "data.csv")
                write(path, make, n_rows)
                (parse, _), (fit, fit_peak), (predict, peak) = (measure(n, path) for n in ("parse", "fit", "predict"))
                fitting = duration(fit), f"{fit / parse:.1f}", f"{round(n_rows / fit, -3):,.0f}", megabytes(fit_peak)
                row(name, megabytes(path.stat().st_size), duration(parse), *fitting, duration(predict), megabytes(peak))
    if only in (name := "mixed table, 20M rows, Dask"):
        heading("Parquet on two local workers", "case", "fit", "rows a second", "the client's peak memory")
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "data.csv")
            write(path, mixed, 20_000_000)
            pl.scan_csv(path).sink_parquet(path.with_suffix(".parquet"))
            fit, peak = measure("dask", path)
            row(name, duration(fit), f"{round(20_000_000 / fit, -3):,.0f}", megabytes(peak))


if __name__ == "__main__":
    call = job(sys.argv[1], Path(sys.argv[2]))
    start = time.perf_counter()
    call()
    Path(sys.argv[2]).with_suffix(".json").write_text(json.dumps(time.perf_counter() - start))
