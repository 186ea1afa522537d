import json
import shutil
from pathlib import Path
from typing import NamedTuple

import polars as pl
import pytest

from plainbayes.cli import run

STUDENTS = Path(__file__).parents[2] / "examples" / "students.csv"


class Printed(NamedTuple):
    out: str
    err: str


class Terminal:
    """Runs commands in this process. The first argument is split at spaces, and any others are taken whole."""

    def __init__(self, capsys):
        self._capsys = capsys

    def __call__(self, line, *more, status=0):
        found = run([*line.split(), *map(str, more)])
        printed = Printed(*self._capsys.readouterr())
        assert found == status, printed.err
        return printed

    def json(self, line, *more):
        return json.loads(self(line, *more, "--json").out, parse_constant=pytest.fail)

    def table(self, line, *more, **options):
        return pl.read_csv(self(line, *more).out.encode(), **options)

    def refusal(self, line, *more):
        out, err = self(line, *more, status=2)
        assert not out and err.startswith("error: ") and err.count("\n") == 1
        return err


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """In a folder of its own, with students.csv."""
    monkeypatch.chdir(tmp_path)
    shutil.copy(STUDENTS, tmp_path)
    return Terminal(capsys)


@pytest.fixture
def students():
    return pl.read_csv(STUDENTS)


@pytest.fixture
def trained(cli):
    """With a textbook model of the students in m.pbm."""
    cli("train students.csv -t result --model textbook -o m.pbm")
    return cli


@pytest.fixture
def documents(tmp_path):
    words = {"sport": "goal match team coach", "food": "soup bread salt oven"}
    for label, text in words.items():
        (tmp_path / "docs" / label).mkdir(parents=True)
        for number in range(12):
            (tmp_path / "docs" / label / f"{label}{number}.txt").write_text(f"the {text} of day {number}")
