"""Finding the rows and columns of delimited text."""

import gzip

import pytest

from plainbayes import InputError
from plainbayes.files import options
from plainbayes.files.formats.quoting import Quoting
from plainbayes.files.source import Source

CLEAN = "city,size,kind\nZürich,1.5,big\nMálaga,2.25,small\nSão Paulo,3.5,big\nBern,4.0,small\n"
TABLE = {
    "city": ["Zürich", "Málaga", "São Paulo", "Bern"],
    "size": [1.5, 2.25, 3.5, 4.0],
    "kind": ["big", "small", "big", "small"],
}
HEADER, BODY = CLEAN.split("\n", 1)
QUOTED = "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines())
# Each form of the same table, and a word from the note that it earns.
FORMS = {
    "clean": (CLEAN, None),
    "tabs": (CLEAN.replace(",", "\t"), None),
    "bars": (CLEAN.replace(",", "|"), None),
    "decimal commas": (CLEAN.replace(",", ";").replace(".", ","), None),
    "CRLF": (CLEAN.replace("\n", "\r\n"), None),
    "CR": (CLEAN.replace("\n", "\r"), None),
    "CR CR LF": (QUOTED.replace("\n", "\r\r\n"), None),
    "no last line end": (CLEAN.rstrip(), None),
    "quoted": (QUOTED.replace("\n", "\r\n"), None),
    "spaces around quotes": (QUOTED.replace(",", " , "), None),
    "BOM": (QUOTED.encode("utf-8-sig"), None),
    "UTF-16": (CLEAN.replace(",", "\t").encode("utf-16"), None),
    "UTF-16 big-endian": (("\ufeff" + CLEAN).encode("utf-16-be"), None),
    "Windows-1252": (CLEAN.encode("cp1252"), None),
    "gzip": (gzip.compress(CLEAN.encode("utf-16"), mtime=0), None),
    "spaces": (CLEAN.replace(",", " , "), "spaces"),
    "title": ("Cities, 2024\n\n" + CLEAN, "Cities"),
    "padded title": ("Cities,,\n,,\n" + CLEAN, "Cities"),
    "padded details": ("Exported,2024-01-31,\nBy,Admin,\n,,\n" + CLEAN, "Exported"),
    "title with a comma over semicolons": ("Cities, all\n" + CLEAN.replace(",", ";"), "Cities"),
    "groups": ("Place,Facts,Facts\n" + CLEAN, "Place"),
    "units": (f"{HEADER}\n,km2,\n{BODY}", "units"),
    "sep line": ("sep=;\n" + CLEAN.replace(",", ";"), "sep="),
    "fence": (f"```csv\n{CLEAN}```\n", "```"),
    "empty rows": (CLEAN.replace("Bern", "\n , ,\n  \nBern") + ",,\n\n", "Empty rows skipped: 5"),
    "empty columns": ("".join(f",{line},,\n" for line in CLEAN.splitlines()), "unnamed"),
    "a trailing separator on one row": (CLEAN.replace("4.0,small", "4.0,small,"), None),
    "trailing separators under the header": (HEADER + "\n" + BODY.replace("\n", ",\n"), "unnamed"),
    "totals": (CLEAN + "Total,11.25,\n", "Total"),
    "footnotes": (CLEAN + "Total,11.25,\n,,\nSource: census,,\nAll rights reserved\n\n", "census': 2"),
    "joined files": (CLEAN.replace("Bern", HEADER + "\nBern"), "header skipped: 1"),
}


@pytest.mark.parametrize(("content", "word"), FORMS.values(), ids=FORMS)
def test_every_form_gives_the_clean_table(read, content, word):
    reading = read(content)
    assert reading.columns == TABLE
    assert word in reading.notes if word else not reading.notes


@pytest.mark.parametrize(
    ("content", "headed"),
    [
        ("1,2.5,0\n3,4.5,1\n", False),
        ("1,2.5,0\n", False),
        ("?,2.5,a\n3,4.5,b\n4,1.5,a\n", False),
        ("1,,\n3,4.5,7\n4,1.5,8\n", False),
        ("x,s,p\nx,y,e\nb,s,e\nx,y,p\n", False),
        ("ham\tsee you there\nspam\twin now\nham\tok\n", False),
        ("oops,2,3,4,a\n1,2,3,4,a\n5,6,7,8,b\n1,3,5,7,b\n", False),
        ("Yes,No\nNo,Yes\nYes,Yes\n", False),
        ("a,,c\nx,y,z\nu,v,w\n", True),
        ("a,b\n", True),
        ("colour,kind\nred,x\nblue,y\n", True),
        ("0,1,2,3\n5,1,4,1\n9,2,6,5\n", True),
        ("country,2019,2020\nPeru,5,6\nChad,7,8\n", True),
        ("400,402,kind\n1,2,a\n3,4,b\n5,6,a\n7,8,b\n", True),
        ("text,spam\nthe quick brown fox jumps over it,spam\nand a lazy dog lies under the tree,ham\n", True),
        ("编号,好瓜\n1,是\n2,否\n", True),
    ],
)
def test_header_is_told_from_data(read, content, headed):
    table = read(content).table
    assert (table.columns[0] != "column_0") == headed
    assert table.height == content.count("\n") - headed


def test_first_row_with_a_word_or_gaps_is_data(read):
    assert read("a,b\nunknown,x\n1,x\n2,y\n3,y\n4,y\n").columns["a"] == [None, 1, 2, 3, 4]
    assert read("a,b,c,d\n7,,,\n1,2,3,4\n5,6,7,8\n").table.height == 3


def test_names_are_made_distinct(read):
    reading = read(",a, a ,a_2,*,^a.*$\n1,2,3,4,5,6\n")
    assert reading.table.columns == ["column_0", "a", "a_3", "a_2", "*", "^a.*$"]
    assert reading.table.row(0) == (1, 2, 3, 4, 5, 6)
    assert "'a_3'" in reading.notes


def test_header_without_a_corner_over_row_names(read):
    assert read('"a","b"\n"x",1,2\n"y",3,4\n').columns == {"column_0": ["x", "y"], "a": [1, 3], "b": [2, 4]}


def test_one_column_keeps_its_commas(read):
    lines = ["Well, hello there, you two", "No commas here at all", "One, two", "Nor here", '"Hi" he said']
    assert read("\n".join(["text", *lines])).columns == {"text": lines}
    assert read("\n".join(lines), header=False).columns == {"column_0": lines}
    assert read("size\n1,5\n2,25\n3,5\n").columns == {"size": [1.5, 2.25, 3.5]}


def test_runs_of_spaces_separate_numbers(read):
    assert read("a   b kind\n 1 2.5 x\n10  3  y \n").columns == {"a": [1, 10], "b": [2.5, 3], "kind": ["x", "y"]}


@pytest.mark.parametrize("sep", [",", "\t"])
@pytest.mark.parametrize(
    "texts",
    [
        ['a 5" pipe', "plain", 'a 6" pipe'],
        ['"never closed', "plain", "more"],
        ['"opened here', "plain", 'closed here"'],
        ['"Hi" she said', "plain", 'he said "bye"'],
    ],
)
def test_stray_quotes_neither_merge_rows_nor_vanish(read, sep, texts):
    content = f"label{sep}text\n" + "".join(f"ham{sep}{text}\n" for text in texts)
    assert read(content).columns["text"] == texts


def test_real_quoting_beside_a_stray_quote(read):
    content = 'id,text\n1,"a, b"\n2,5" pipe\n3,"two\r\nlines"\n4,"say ""hi"""\n5,"say \\"bye\\", now"\n'
    assert read(content).columns["text"] == ["a, b", '5" pipe', "two\nlines", 'say "hi"', 'say "bye", now']


def test_two_line_cell_with_a_comma_is_one_row(read):
    assert read('id,text\n1,"Dear Sir\nwell, no"\n2,fine\n').columns["text"] == ["Dear Sir\nwell, no", "fine"]


def test_row_with_too_many_cells_is_named(read, small_batches):
    with pytest.raises(InputError, match=r"Line 304 .* 3 cells"):
        read("Title\n" + "a,b\n" + "1,x\n" * 299 + '1,"x\ny"\n' + "2,x,y\n")


def test_row_with_too_few_cells_is_counted(read):
    reading = read("a,b,c\r\n1,2,3\r\n4,5\r\n\r\n6,7,\r\n8,9,1\r\n")
    assert reading.columns["c"] == [3, None, None, 1]
    assert "too few cells, filled with gaps: 1" in reading.notes


@pytest.mark.parametrize(("encoding", "word"), [("cp1252", "Málaga São Paulo"), ("gbk", "好瓜青绿蜷缩")])
def test_encoding_is_found_long_after_an_ascii_start(read, small_batches, encoding, word):
    content = "a,b\n" + ("1," + "x" * 500 + "\n") * 300 + f"2,{word}\n" * 9
    assert read(content.encode(encoding)).columns["b"][-1] == word


def test_options_override(read):
    content = "1:Привет мир\n-9:NA\n".encode("cp1251")
    with pytest.raises(InputError, match="--encoding"):
        read(content)
    reading = read(content, sep=":", encoding="cp1251", header=False, missing="-9")
    assert reading.columns == {"column_0": [1, None], "column_1": ["Привет мир", "NA"]}
    assert read("1,2\n3,4\n", header=True).columns == {"1": [3], "2": [4]}


@pytest.mark.parametrize("option", [{"sep": "::"}, {"encoding": "hex"}, {"decimal": ";"}, {"sheet": "a"}])
def test_bad_option_is_refused(read, option):
    with pytest.raises(InputError, match=next(iter(option))):
        read(CLEAN, **option)


def test_text_that_starts_like_a_compressed_stream(read):
    assert read("x^2,1\nx^2,2\n").table.height == 2


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        (" \n,,\n", "empty"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-9], "cannot be read"),
        (bytes(500), "--encoding"),
        (CLEAN.encode("utf-16-le"), "--encoding"),
    ],
    ids=["no bytes", "only blanks", "cut gzip", "zero bytes", "UTF-16 without its mark"],
)
def test_unreadable_file_names_the_cause(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


def test_limits(read, small_batches, monkeypatch):
    with pytest.raises(InputError, match="100,000 columns"):
        read("a," * 100_001)
    monkeypatch.setattr(options, "LARGEST_CELL", 10_000)
    with pytest.raises(InputError, match="row or cell of more than"):
        read("a,b\n1," + "x" * 50_000 + "\n")
    assert read('a,b\n1,"open\n' + "2,x\n3,\n4\n" * 5000).table.height == 15_001


@pytest.mark.parametrize("row", ["1,%s\n", '1,"%s"\n', '{"a": 1, "b": "%s"}\n'])
def test_a_row_just_past_the_limit_is_refused(read, small_batches, monkeypatch, row):
    monkeypatch.setattr(options, "LARGEST_CELL", 10_000)
    start = "a,b\n" * (row[0] != "{") + row % "x" * 200
    assert read(start + row % ("x" * 9_900)).table.height == 201
    with pytest.raises(InputError, match="row or cell of more than"):
        read(start + row % ("x" * 10_001))


def test_short_rows_do_not_swell_a_wide_table(read):
    wide = ",".join(f"c{place}" for place in range(500)) + "\n" + ("1," * 499 + "1\n") * 100
    assert read(wide + "\n" * 100_000).notes == "Empty rows skipped: 100,000"
    with pytest.raises(InputError, match="far fewer cells"):
        read(wide + "1\n" * 100_000)


def test_description(save):
    content = "标题;;\n\n色泽;密度;好瓜\n青绿;0,697;是\n乌黑;0,774;否\n".encode("gbk")
    assert Source(save(content)).description == (
        "semicolon-separated, GBK, 2 rows skipped at the top, with a header, decimal comma"
    )


def test_quotes_are_judged_alike_at_every_offset():
    quoting = Quoting(",")
    for length in [*range(130), *range((1 << 17) - 20, (1 << 17) + 2)]:
        start = b'"' + b"x" * length + b'",'
        tidy = start + b'"a""b"\r\n'
        assert quoting.split(tidy, final=True) == (tidy, b"")
        assert quoting.split(start + b'a"b"\n', final=True) == (start + b'"a""b"""\n', b"")
        assert quoting.split(start + b'"a"b\n', final=True) == (start + b'"""a""b"\n', b"")


@pytest.mark.parametrize(
    ("row", "is_data"),
    [
        ("S9001,Ann Lee,-,-", True),
        (",,-,-", False),
        ("id,name,-,-", False),
        ("S9001,,unknown,absent", True),
        (",Ann Lee,absent,absent", True),
        (",,points,points", False),
        ("code,text,hours,points", False),
        ("id,name,points,points", False),
    ],
)
def test_a_first_row_without_numbers_may_be_an_absent_pupil(read, row, is_data):
    others = "".join(f"S{n},Bo Wu{'u' * n},{n},{n * 2}\n" for n in range(1, 9))
    assert read(f"id,name,hours,score\n{row}\n{others}").table.height == 8 + is_data
