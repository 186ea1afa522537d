"""Writing results."""

import csv
import errno
import os
import zipfile
from datetime import date

import polars as pl
import pytest

from plainbayes import InputError
from plainbayes.files.results import write_results

pytestmark = pytest.mark.filterwarnings("ignore::plainbayes.DataNote")
FRAME = pl.DataFrame({"好瓜": ["是", 'a, "b"'], "*": [0.25, None], "n": [1, -2], "day": [date(2024, 1, 31)] * 2})
FORMULAS = ["=1+1", "+A1", "-2+3+cmd|' /C calc'!A0", "@SUM(A1)", " =1", "\t=1", "＝1+1", "-1\n=1"]
HARMLESS = ["-1", "+", "-", "++", "+1.5", "-5%", "<=50K", "a=b", "{=1}", "<r><t>x</t></r>", "http://a.example"]
SUFFIXES = [".csv", ".tsv", ".parquet", ".jsonl", ".XLSX"]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_round_trip(tmp_path, read, suffix):
    path = tmp_path / f"out{suffix}"
    assert write_results([FRAME, FRAME.clear(), FRAME], path) == 4
    assert read(path).table.equals(pl.concat([FRAME, FRAME]))


def test_csv_has_a_mark_for_excel_only_where_needed(tmp_path, capsysbinary):
    write_results([FRAME], tmp_path / "a.csv")
    write_results([FRAME.select("n")], tmp_path / "b.csv")
    write_results([FRAME.select("好瓜").head(1)], None)
    assert (tmp_path / "a.csv").read_bytes().startswith("\ufeff好瓜,".encode())
    assert (tmp_path / "b.csv").read_bytes() == b"n\n1\n-2\n"
    assert capsysbinary.readouterr().out == "好瓜\n是\n".encode()


@pytest.mark.parametrize("dtype", [pl.String, pl.Categorical])
def test_csv_text_is_never_a_formula(tmp_path, noted, dtype):
    frame = pl.Series("=name", FORMULAS + HARMLESS, dtype).to_frame()
    notes = noted(lambda: write_results([frame], tmp_path / "out.csv")).notes
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        cells = [row[0] for row in csv.reader(file)]
    assert cells == ["'" + text for text in ["=name", *FORMULAS]] + HARMLESS
    assert notes.endswith(f": {len(FORMULAS) + 1}")


def test_excel_text_is_never_a_formula(tmp_path):
    frame = pl.DataFrame({"=name": FORMULAS + HARMLESS, "id": 2**53 + 1, "x": float("inf")})
    write_results([frame], tmp_path / "out.xlsx")
    sheet = zipfile.ZipFile(tmp_path / "out.xlsx").read("xl/worksheets/sheet1.xml")
    assert b"<f" not in sheet.replace(b"<family", b"") and b"hyperlink" not in sheet
    assert pl.read_excel(tmp_path / "out.xlsx").rows() == frame.cast(pl.String).rows()


@pytest.mark.parametrize(
    ("frame", "limit"),
    [
        (pl.select(x=pl.int_range(1 << 20)), "1,048,575 rows"),
        (pl.DataFrame({"x": ["😀" * 16_384]}), "32,767 characters"),
        (pl.DataFrame({str(name): [1] for name in range(16_385)}), "16,384 columns"),
    ],
)
def test_excel_limits(tmp_path, frame, limit):
    with pytest.raises(InputError, match=limit):
        write_results([frame], tmp_path / "out.xlsx")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_interruption_leaves_the_old_file(save, suffix):
    def batches():
        yield from [FRAME] * 3
        raise KeyboardInterrupt

    path = save("old", f"out{suffix}")
    with pytest.raises(KeyboardInterrupt):
        write_results(batches(), path)
    assert path.read_text() == "old" and list(path.parent.iterdir()) == [path]


def test_full_disk_is_named_and_leaves_nothing(tmp_path, monkeypatch):
    def fail(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(InputError, match=r"out\.csv cannot be written: No space"):
        write_results([FRAME], tmp_path / "out.csv")
    assert not list(tmp_path.iterdir())


def test_output_never_overwrites_an_input(save, tmp_path):
    path = save("a\n1\n", "in/data.csv")
    (tmp_path / "link.csv").hardlink_to(path)
    for output, given in [(path, path), (tmp_path / "link.csv", path), (path, path.parent)]:
        with pytest.raises(InputError, match="overwrite"):
            write_results([FRAME], output, [given])
    assert path.read_text() == "a\n1\n"


def test_unknown_format_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"\.xlsx"):
        write_results([FRAME], tmp_path / "out.xls")
