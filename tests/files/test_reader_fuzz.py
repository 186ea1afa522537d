"""Generated input. PLAINBAYES_FUZZ sets the number of seeds for a longer run."""

import csv
import gzip
import io
import os
from contextlib import suppress
from random import Random

import polars as pl
import pytest

from plainbayes import InputError, read_table
from plainbayes.files import options
from plainbayes.files.results import write_results
from plainbayes.files.source import Source

pytestmark = pytest.mark.filterwarnings("ignore::plainbayes.DataNote")
SEEDS = range(int(os.environ.get("PLAINBAYES_FUZZ", 150)))
CELLS = [
    *["", " ", "?", "NA", "-", "1", "007", "-2.5", "1,5", "1,234", "1.234,5", "1e999", "9" * 30, "１２", "٣", "²"],
    *["2024-01-31", "01/02/2024", "31/02/2024 25:61", "0000-00-00", "9999-12-31T23:59:60+99", "1 Foo 2024"],
    *["$5", "5 kg", "yes", "Yes", "好", "é", "Total", "*", "^.*$", "column_1", "x^", "{", '{"a":', "sep=;"],
    *['"', '""', '"a"', '\\"', "\r", "\n", "\r\n", "\0", "\x1f", "\ufeff", ",", ";", "\t", "|"],
]


def consume(path, random):
    """A table or an InputError; anything else fails the test."""
    arguments = {
        "sep": random.choice([",", " ", "\\", "]", "a", "\t"]),
        "encoding": random.choice(["utf-8", "utf-16", "latin-1", "gbk"]),
        "header": random.random() < 0.5,
        "missing": ["1"],
        "decimal": ",",
        "known_columns": [["a", "b"]],
    }
    with suppress(InputError):
        source = Source(path, **{name: value for name, value in arguments.items() if random.random() < 0.1})
        kinds = [None, None, None, "number", "date", "text", "label"]
        source = source.select({name: random.choice(kinds) for name in source.columns})
        table = source.read()
        assert table.columns == source.columns
        assert all(batch.schema == table.schema for batch in source)


def test_jumbled_text(save, monkeypatch):
    for seed in SEEDS:
        random = Random(seed)
        monkeypatch.setattr(options, "BATCH_BYTES", random.choice([40, 1 << 20]))
        pools = [random.sample(CELLS, random.randint(1, 4)) for _ in range(random.randint(1, 4))]
        rows = [[random.choice(pool if random.random() < 0.9 else CELLS) for pool in pools] for _ in range(12)]
        sep = random.choice(",;\t")
        text = "\n".join(sep.join(row) for row in rows[: random.randint(0, 12)])
        consume(save(text.encode(random.choice(["utf-8"] * 4 + ["utf-16", "gb18030"])), str(seed)), random)


@pytest.mark.parametrize("suffix", [".csv", ".gz", ".jsonl", ".parquet", ".xlsx"])
def test_damaged_file(tmp_path, save, suffix):
    frame = pl.DataFrame({"a": [1.5, None, 3] * 5, "b": ["x", "好, é", 'say "hi"'] * 5})
    path = tmp_path / f"whole{suffix.replace('.gz', '.csv')}"
    write_results([frame], path)
    whole = gzip.compress(path.read_bytes(), mtime=0) if suffix == ".gz" else path.read_bytes()
    for seed in SEEDS[: len(SEEDS) // 3]:
        random, data = Random(seed), bytearray(whole)
        for _ in range(random.randint(1, 3)):
            at = random.randrange(len(data))
            data[at : at + random.choice([1, 1, 1, 0, 9])] = random.randbytes(1)
        consume(save(bytes(data), str(seed)), random)


def test_what_the_csv_module_writes_comes_back_at_any_batch_size(save, monkeypatch):
    for seed in SEEDS[: len(SEEDS) // 3]:
        random = Random(seed)
        pieces = ["x", "好", " ", ",", ";", '"', '"', "\n", "\\"]
        rows = [
            (row, f"a{''.join(random.choices(pieces, k=random.randint(0, 5)))}z", random.random()) for row in range(30)
        ]
        text = io.StringIO()
        writer = csv.writer(text, delimiter=random.choice(",;\t"), quoting=random.choice([0, 1, 2]))
        writer.writerows([("id", "text", "x"), *rows])
        monkeypatch.setattr(options, "BATCH_BYTES", random.choice([37, 200, 1 << 20]))
        path = save(text.getvalue().encode(random.choice(["utf-8", "utf-16"])))
        assert read_table(path, types={"text": "text"}).rows() == rows, seed
