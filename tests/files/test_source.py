"""Batches, several files, and the formats other than delimited text."""

import gzip
import io
import subprocess
import sys
import zipfile
from datetime import date

import polars as pl
import pytest
import xlsxwriter

from plainbayes import InputError, read_table
from plainbayes.files import source as source_module
from plainbayes.files.cells.habits import Habits
from plainbayes.files.source import Source

pytestmark = pytest.mark.filterwarnings("ignore::plainbayes.DataNote")
NUMBERS = [str(number) for number in range(1, 400)]


def table_of(cells):
    return "x,row\n" + "".join(f"{cell},r\n" for cell in cells)


@pytest.mark.parametrize("kept_bytes", [0, 1 << 28])
@pytest.mark.parametrize(
    ("cells", "dtype", "first", "last"),
    [
        ([*NUMBERS, "2.5"], pl.Float64, 1, 2.5),
        ([*NUMBERS, "?"], pl.Int64, 1, None),
        ([*NUMBERS, "oops"], pl.Int64, 1, None),
        ([*NUMBERS, "007"], pl.String, "1", "007"),
        (NUMBERS + [f"w{number}" for number in range(99)], pl.String, "1", "w98"),
        (["9007199254740993", *NUMBERS, "2.5"], pl.String, "9007199254740993", "2.5"),
        ([""] * 400 + ["5"], pl.Int64, None, 5),
        (["yes"] * 99 + ["Yes"] * 300, pl.String, "Yes", "Yes"),
    ],
)
def test_late_cell_gives_one_schema(save, small_batches, monkeypatch, kept_bytes, cells, dtype, first, last):
    monkeypatch.setattr(source_module, "_KEPT_BYTES", kept_bytes)
    path = save(table_of(cells))
    for batches in list(Source(path)), Source(path).scan(list):
        assert len(batches) > 3
        assert {batch["x"].dtype for batch in batches} == {dtype}
        assert (batches[0]["x"][0], batches[-1]["x"][-1]) == (first, last)
        assert sum(map(len, batches)) == len(cells)


def test_notes_add_up_over_batches_and_come_once(save, noted, small_batches, monkeypatch):
    monkeypatch.setattr(source_module, "_KEPT_BYTES", 0)
    source = Source(save(table_of(["1", "?"] * 300 + ["2.5"])))
    assert noted(lambda: [source.read(), list(source)]).notes == "Cells written '?', read as gaps: 300"


def test_progress_rises_to_one(save, small_batches):
    shares = []
    paths = [save(table_of(NUMBERS), name) for name in ("a.csv", "b.csv")]
    list(Source(paths, progress=shares.append).select({"x": "number"}))
    assert shares == sorted(shares) and len(set(shares)) > 10 and shares[-1] == 1


def test_standard_input_can_be_read_twice(monkeypatch):
    data = gzip.compress("色泽,好瓜\n青绿,是\n乌黑,否\n".encode("gbk"))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
    source = Source("-").select({"好瓜": "text"})
    assert [source.read()["好瓜"].to_list() for _ in range(2)] == [["是", "否"]] * 2


def test_columns_by_name_or_position(save):
    source = Source(save("Age,2,Income\n1,2,3\n"))
    assert [source.column(name) for name in ("Age", "income ", "2", 2, "0", "-1")] == [
        *("Age", "Income", "2", "Income", "Age", "Income")
    ]
    with pytest.raises(InputError, match="Did you mean 'Income'"):
        source.column("Incme")
    with pytest.raises(InputError, match="0 to 2"):
        source.column(3)


def test_select_matches_names_in_any_order(save):
    source = Source(save("extra,Bus Stop ,a\nx,01,2\n"))
    assert source.select({"a": "number", "bus_stop": "text"}).read().rows() == [(2.0, "01")]
    with pytest.raises(InputError, match="no column 'height', 'weight'"):
        source.select({"a": "number", "height": "number", "weight": "number"})


@pytest.mark.parametrize(
    ("content", "names"),
    [
        ("red,x,1\n", ["colour", "y", "size"]),
        ("red,1\n", ["colour", "size"]),
        ("size,colour\n1,red\n", ["colour", "size"]),
        ("colour,size\nred,1\n", ["column_0", "column_2"]),
        ("red,1\n", ["column_0", "column_2"]),
    ],
)
def test_file_without_a_header_fits_a_model(save, content, names):
    colour, size = names[0], names[-1]
    source = Source(save(content), known_columns=[[colour, "y", size], [colour, size]])
    assert source.select({colour: "text", size: "number"}).read().rows() == [("red", 1.0)]


def test_several_files_of_any_format(save, read, tmp_path):
    pl.DataFrame({"b": ["z"], "a": [3.5]}).write_parquet(tmp_path / "c[1].parquet")
    paths = [save("a,b\n1,x\n", "a.csv"), save("B;a;c\ny;2,5;1\n", "b.csv"), tmp_path / "c[1].parquet"]
    reading = read(paths)
    assert reading.columns == {"a": [1, 2.5, 3.5], "b": ["x", "y", "z"]}
    assert "'c'" in reading.notes
    assert read(tmp_path).columns == reading.columns
    with pytest.raises(InputError, match=r"d\.csv has no column 'b'"):
        read([*paths, save("a,other\n1,2\n", "d.csv")])


def test_missing_file_suggests_a_neighbour(save, tmp_path):
    save("a\n1\n", "students.csv")
    with pytest.raises(InputError, match=r"Did you mean 'students\.csv'"):
        Source(tmp_path / "student.csv")


def test_stored_types_are_kept(read, tmp_path, small_batches):
    frame = pl.DataFrame({"code": ["1", "2"], "on": [True, False], "day": [date(2024, 1, 31)] * 2})
    frame = pl.concat([frame.with_columns(prose=pl.lit(" word" * 20))] * 1000)
    frame.write_parquet(tmp_path / "data")
    for data in tmp_path / "data", frame.lazy():
        assert read(data).table.equals(frame)
        assert len(list(Source(data))) > 10
    assert read(frame, types={"code": "number", "on": "text"}).table.row(0)[:2] == (1.0, "true")


def test_json_lines(read, small_batches):
    content = '{"a": 1, "b": "007", "c": [1]}\n\n' * 30 + '{"a": "?", "c": {}}\n{"late": "好", "a": 2.5}'
    table = read(content).table
    assert table.columns == ["a", "b", "c", "late"]
    assert (table.row(0), table.row(-1)) == ((1, "007", "[1]", None), (2.5, None, None, "好"))
    assert read('{"a": NaN, "b": "x NaN"}\n{"a": -Infinity}\n{"a": 1}').table.row(0) == (None, "x NaN")
    with pytest.raises(InputError, match="Line 1 "):
        read('# exported\n{"a": 1}\n')
    with pytest.raises(InputError, match="Line 2 "):
        read('{"a": 1}\n{"a": \n')


def test_excel(read, tmp_path):
    path = tmp_path / "book.xlsx"
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet("Cover").write(0, 0, "Exported today")
        sheet = book.add_worksheet("成绩")
        rows = [["Results"], [], ["code", "size", "n", "day"], ["007", 1.23456789012e-7, 1], ["012", "?", 2]]
        for number, row in enumerate(rows):
            sheet.write_row(number, 1, row)
        sheet.write_datetime(3, 4, date(2024, 1, 31), book.add_format({"num_format": "dd/mm/yyyy"}))
        book.add_worksheet("Other").write_column(0, 0, ["a", 1, 2])
    reading = read(path)
    assert reading.table.rows() == [("007", 1.23456789012e-7, 1, date(2024, 1, 31)), ("012", None, 2, None)]
    assert "'成绩'" in reading.notes and "Results" in reading.notes
    assert read(path, sheet="Other").columns == read(path, sheet=2).columns == {"a": [1, 2]}
    with pytest.raises(InputError, match="Did you mean 'Other'"):
        read(path, sheet="Othr")


def test_excel_time_of_day_has_no_date(read, tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "book.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write(0, 0, "start")
        sheet.write_column(1, 0, [9.5 / 24, 0, 0.75], book.add_format({"num_format": "hh:mm"}))
    assert read(path).columns == {"start": ["09:30:00", "00:00:00", "18:00:00"]}


def test_far_cell_is_refused_but_a_far_format_is_not(read, tmp_path):
    for name, value in ("format.xlsx", None), ("cell.xlsx", "x"):
        with xlsxwriter.Workbook(tmp_path / name) as book:
            sheet = book.add_worksheet()
            sheet.write_column(0, 0, ["a", 1])
            sheet.write("XFD1048576", value, book.add_format({"bold": True}))
    assert read(tmp_path / "format.xlsx").columns == {"a": [1]}
    with pytest.raises(InputError, match="XFD1048576"):
        read(tmp_path / "cell.xlsx")


def test_zip_archive_is_no_workbook(read, tmp_path):
    with zipfile.ZipFile(tmp_path / "data.zip", "w") as archive:
        archive.writestr("data.csv", "a\n1\n")
    with pytest.raises(InputError, match="Unpack"):
        read(tmp_path / "data.zip")


def test_folder_of_text_files(save, read, tmp_path, small_batches):
    long = "We went to the café in Málaga and had a very nice time there. " * 5
    for name, content in {
        "news/1/10": long.encode("cp1252"),
        "news/1/deep/11.txt": "这是一个很好的中文句子，今天天气不错".encode("gbk"),
        "news/2/12.txt": "hello".encode("utf-16"),
        "news/2/.DS_Store": b"\0",
        "news/2/picture.png": b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR",
        "news/README": "about",
    }.items():
        save(content, name)
    reading = read(tmp_path / "news")
    assert reading.columns == {
        "text": [long, "这是一个很好的中文句子，今天天气不错", "hello"],
        "label": ["1", "1", "2"],
        "file": ["10", "11.txt", "12.txt"],
    }
    assert "not text: 1" in reading.notes and "outside the subfolders" in reading.notes
    flat = Source(tmp_path / "news/2")
    assert flat.select({"message": "text", "file": "text"}).read().rows() == [("hello", "12.txt")]


def test_reading_imports_nothing_heavy(save):
    heavy = {"numba", "pandas", "pyarrow", "sklearn", "scipy"}
    code = f"import sys, plainbayes; plainbayes.read_table(sys.argv[1]); print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code, save("a,b\n1,x\n")]).strip() == b"set()"


@pytest.mark.parametrize(("top", "left"), [(0, 0), (150, 2)])
def test_a_merged_cell_counts_for_each_of_its_rows(read, tmp_path, top, left):
    with xlsxwriter.Workbook(path := tmp_path / "book.xlsx") as book:
        book.add_worksheet("Cover").merge_range(0, 0, 9, 0, "Exported today")
        sheet = book.add_worksheet("A & B")
        sheet.write_row(top, left, ["class", "score"])
        sheet.merge_range(top + 1, left, top + 2, left, "red")
        sheet.merge_range(top + 3, left, top + 4, left, "")
        sheet.merge_range(top + 5, left, top + 7, left, "blue")
        sheet.write_column(top + 1, left + 1, [1, 2, 3, 4, 5, 6, None, 8])
    reading = read(path)
    assert reading.columns == {
        "class": ["red", "red", None, None, "blue", "blue", None],
        "score": [1, 2, 3, 4, 5, 6, 8],
    }
    assert "merged" in reading.notes


def test_a_header_of_two_rows_with_merged_cells(read, tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "book.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.merge_range("A1:A2", "姓名")
        sheet.merge_range("B1:C1", "成绩")
        sheet.write_row("B2", ["语文", "数学"])
        for number, row in enumerate([["甲", 80, 70], ["乙", 60, 90], ["平均分", 70, 80]], 2):
            sheet.write_row(number, 0, row)
    assert read(path).columns == {"姓名": ["甲", "乙"], "语文": [80, 60], "数学": [70, 90]}


def test_percentages_of_a_workbook_and_of_text_are_joined_on_one_scale(read, tmp_path):
    pl.DataFrame({"share": [0.86, 0.07], "n": [1, 2]}).write_excel(book := tmp_path / "a.xlsx")
    (text := tmp_path / "b.csv").write_text("share,n\n55%,100\n90%,200\n")
    assert read_table([book, text]).rows() == [(0.86, 1), (0.07, 2), (0.55, 100), (0.9, 200)]
    assert read_table([text, book]).rows() == [(55, 100), (90, 200), (86, 1), (7, 2)]


@pytest.mark.parametrize("cells", ["D2:D30", "D2:F30"])
def test_a_merged_note_beside_the_table_is_no_column(read, tmp_path, cells):
    with xlsxwriter.Workbook(path := tmp_path / "book.xlsx") as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([["a", "b"], *([n, n + 1] for n in range(40))]):
            sheet.write_row(number, 0, row)
        sheet.merge_range(cells, "Checked in March")
    assert list(read(path).columns) == ["a", "b"]


def test_dates_read_in_the_usual_order_are_not_contradicted_silently(tmp_path, small_batches):
    (path := tmp_path / "d.csv").write_text("day\n" + "01/02/2024\n" * 2000 + "13/02/2024\n")
    with pytest.raises(InputError, match="--day-first"):
        Source(path, habits=Habits(day_first=False)).select({"day": "date"}).read()
