"""From cells as written to numbers, dates and categories."""

from datetime import date, datetime

import polars as pl
import pytest

from plainbayes import InputError


@pytest.fixture
def column(read):
    """The values and notes of a column that holds these cells."""

    def column(cells, kind=None, sep=",", **options):
        content = f"x{sep}row\n" + "".join(f'"{cell}"{sep}r{row}\n' for row, cell in enumerate(cells))
        reading = read(content, types=kind and {"x": kind}, header=True, **options)
        return reading.columns["x"], reading.notes

    return column


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1", "?", "NA", "N/A", "null", "", " ", " 2 "], [1, None, None, None, None, None, None, 2]),
        (["1", "2.5", "1e3", "NaN"], [1.0, 2.5, 1000.0, None]),
        (["1", "-", "#DIV/0!", "inf", "2"], [1, None, None, None, 2]),
        (["1,234", "12", "1,234,567"], [1234, 12, 1234567]),
        (["1,234.5", "12,34,567"], [1234.5, 1234567.0]),
        (["1.234,5", "1.234", "2,5"], [1234.5, 1234.0, 2.5]),
        (["1\xa0234,5", "1'234,5"], [1234.5, 1234.5]),
        (["$1,200.50", "-$3.00"], [1200.5, -3.0]),
        (["12 kg", "3.5 kg", "7"], [12.0, 3.5, 7.0]),
        (["15%", "7%"], [15, 7]),
        (["１２", "−3"], [12, -3]),
        (["9007199254740993", "1"], [9007199254740993, 1]),
        (["1", "2", "3", "4", "about 5"], [1, 2, 3, 4, None]),
        (["absent"] * 30 + list(range(30)), [None] * 30 + list(range(30))),
    ],
)
def test_numbers(column, cells, values):
    found, _ = column(cells)
    assert found == values
    assert list(map(type, found)) == list(map(type, values))


@pytest.mark.parametrize(
    "cells",
    [
        ["007", "12", "0100"],
        ["12345678901234567890123", "1"],
        ["2", "3", "4", "5more", "5more"],
        ["2 years", "6 days", "3 years", "1 days"],
        ["3G", "4G", "5G"],
        ["1.2.3", "1.2.4"],
        ["None", "Some", "none at all"],
        ["Yes", "No", "TRUE"],
        ["+", "-", "+"],
        ["a"] * 20 + ["A"],
        ["AA"] * 20 + ["Aa", "aa"],
        ["mW", "MW", "mW", "MW"],
    ],
)
def test_text_stays_as_written(column, cells):
    assert column(cells) == (cells, "")


@pytest.mark.parametrize("cells", [["1/2/24", "1/13/65"], ["31-Jan-24", "1-Feb-24"], ["31.01.24 9:30", "01.02.24"]])
def test_dates_without_a_century_stay_text_with_a_note(column, cells):
    values, notes = column(cells)
    assert values == cells and "four digits" in notes


def test_ambiguous_comma_needs_evidence_or_an_option(column, read):
    with pytest.raises(InputError, match=r"'1,234'.*--decimal"):
        column(["1,234", "12"], sep="\t")
    assert column(["1,234", "12"], sep="\t", decimal=",")[0] == [1.234, 12]
    assert column(["1,234", "12"], sep="\t", decimal=".")[0] == [1234, 12]
    assert read("a;b;c\n1,234;1.234;0,5\n").table.row(0) == (1.234, 1234, 0.5)


def test_given_number_type_counts_what_is_unreadable(column):
    values, notes = column(["007", "many", "few", "1,234.5", "?"], "number")
    assert values == [7, None, None, 1234.5, None]
    assert "Unreadable numbers in 'x', such as 'few', 'many', read as gaps: 2" in notes
    assert "Cells written '?', read as gaps: 1" in notes


def test_given_text_type_keeps_numbers_and_spellings(column):
    assert column(["1.50", "Yes", "Yes", "yes"], "text")[0] == ["1.50", "Yes", "Yes", "yes"]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1", "-1", "10"], [1, -1, 10]),
        (["1", "1", "1.0", "0"], [1, 1, 1, 0]),
        (["+1", "-1"], ["+1", "-1"]),
        (["1.50", "2.10"], ["1.50", "2.10"]),
        (["EU", "NA", "AS"], ["EU", "NA", "AS"]),
        (["yes", "NA", "no"], ["yes", None, "no"]),
    ],
)
def test_labels_come_back_as_written(column, cells, values):
    assert column(cells, "label")[0] == values


def test_stray_spellings_become_the_usual_one(column):
    values, notes = column([" yes", "Yes", "Yes", "No", "NO.", "No", "Café", "Café", "Cafe\u0301"])
    assert values == ["Yes"] * 3 + ["No"] * 3 + ["Café"] * 3
    assert "Cells of 'x' written 'yes', read as 'Yes': 1" in notes


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-01-31", "2024-02-01"],
        ["2024/1/31", "2024-02-01"],
        ["2024年1月31日", "2024年2月1日"],
        ["31/01/2024", "01/02/2024"],
        ["1/31/2024", "2/1/2024"],
        ["31 Jan 2024", "1 February 2024"],
        ["Jan 31, 2024", "Feb 1, 2024"],
    ],
)
def test_dates(column, cells):
    assert column([*cells, "?"])[0] == [date(2024, 1, 31), date(2024, 2, 1), None]


def test_times(column):
    cells = ["2024-01-31T13:05:00", "2024-01-31 13:05", "2024-01-31T15:05:00.000+02:00", "2024-01-31T13:05:00Z"]
    assert column([*cells, "1/31/2024 1:05 PM"])[0] == [datetime(2024, 1, 31, 13, 5)] * 5


def test_ambiguous_dates_are_never_guessed(column):
    cells = ["01/02/2024", "03/04/2024"]
    values, notes = column(cells)
    assert values == cells
    assert "'01/02/2024'" in notes and "--day-first" in notes
    assert column(cells, day_first=True)[0][0] == date(2024, 2, 1)
    assert column(cells, day_first=False)[0][0] == date(2024, 1, 2)
    with pytest.raises(InputError, match="--day-first"):
        column(cells, "date")


def test_impossible_date_is_a_counted_gap(column):
    values, notes = column(["2024-02-30", "2024-02-29"], "date")
    assert values == [None, datetime(2024, 2, 29)]
    assert "Unreadable dates" in notes


def test_named_empty_column_is_kept(read):
    assert read("a,b\n1,\n2,?\n").table.schema == {"a": pl.Int64, "b": pl.String}
