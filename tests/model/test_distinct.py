"""Numbering a column's values, whatever holds them."""

import multiprocessing
import sys

import numpy as np
import polars as pl
import pytest

from plainbayes.model.inputs.distinct import distinct

NUMBERS = pl.Series(np.random.default_rng(0).integers(0, 40, 30_000))
WORDS = NUMBERS.cast(pl.String).replace({"0": "", "1": "一个很长的名字，不止十二个字节"})
COLUMNS = {
    "strings": WORDS,
    "categories": WORDS.cast(pl.Categorical),
    "enum": WORDS.cast(pl.Enum([*WORDS.unique(), "unused"])),
    "integers": NUMBERS,
    "integers that floats would join": NUMBERS + 2**60,
    "wide integers": NUMBERS.cast(pl.Int128),
    "floats": NUMBERS / 8,
    "booleans": NUMBERS > 9,
    "dates": NUMBERS.cast(pl.Date),
    "times": (NUMBERS + 2**60).cast(pl.Datetime("ns")).dt.cast_time_unit("us"),
    "decimals": NUMBERS.cast(pl.Decimal(9, 2)),
}


def in_pieces_with_gaps(column):
    return pl.concat([column[:9_000], column.clear(50), column[9_000:]], rechunk=False)


def check(column):
    codes, values = distinct(column)
    assert values.take(codes).tolist() == column.to_list()
    assert np.bincount(codes).all() and len(values) == len(set(column.to_list())) and codes.flags.writeable


@pytest.mark.parametrize("name", COLUMNS)
def test_a_polars_column(name):
    for column in COLUMNS[name], COLUMNS[name][:20], COLUMNS[name].clear(2_000), in_pieces_with_gaps(COLUMNS[name]):
        check(column)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks safely")
@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("name", COLUMNS)
def test_a_forked_child_needs_none_of_polars_threads(name):
    child = multiprocessing.get_context("fork").Process(target=check, args=[in_pieces_with_gaps(COLUMNS[name])])
    child.start()
    child.join(20)
    child.kill()
    assert child.exitcode == 0
