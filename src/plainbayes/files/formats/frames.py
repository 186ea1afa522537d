"""Input that stores its own types: Parquet and Polars frames."""

from pathlib import Path

import polars as pl

from plainbayes.files import options
from plainbayes.files.formats.reader import Batches, Notes, Reader


class Frame(Reader):
    def __init__(self, frame: pl.LazyFrame, name: str, size: int = 1, rows: int | None = None) -> None:
        super().__init__(name, size)
        self._frame = frame
        self._rows = rows
        schema = frame.collect_schema()
        options.check_width(name, len(schema))
        self.columns = schema.names()
        self.schema = dict(schema)

    def batches(self, positions: list[int], notes: Notes) -> Batches:
        chosen = self._frame.select(pl.nth(positions))
        sample = chosen.head(1000).collect()
        row_bytes = max(int(sample.estimated_size()) // max(sample.height, 1), 8 * len(positions))
        step = max(options.batch_bytes(len(positions)) // row_bytes, 1)
        done = 0
        for batch in [sample] if sample.height < 1000 else chosen.collect_batches(chunk_size=step):
            done += batch.height
            yield batch.get_columns(), done / self._rows if self._rows else 0.0


def parquet(path: Path, name: str) -> Frame:
    frame = pl.scan_parquet(path.resolve(), glob=False, hive_partitioning=False)
    reader = Frame(frame, name, path.stat().st_size, frame.select(pl.len()).collect().item())
    reader.facts.append("Parquet")
    return reader
