"""Runs the examples, the docstrings' examples, and the code in README.md and docs/.

A page runs from top to bottom in one namespace, in a folder that holds a copy of examples/. Its `python` blocks are
executed, as doctests if they have prompts. In `console` blocks, each `$ plainbayes` or `$ python` line must succeed.
A block is skipped after `<!-- not run -->`, or if it names PLAINBAYES_DATA and that is not set.
"""

import doctest
import importlib
import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from contextlib import redirect_stdout
from pathlib import Path
from textwrap import dedent

import numpy as np
import pytest

from plainbayes import cli

ROOT = Path(__file__).parent.parent
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
BLOCK = re.compile(r"(<!-- not run -->\s*)?^ *```(\w*)\n(.*?)^ *```", re.MULTILINE | re.DOTALL)
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
MODULES = [
    ".".join(path.relative_to(ROOT / "src").with_suffix("").parts)
    for path in sorted(ROOT.glob("src/**/*.py"))
    if ">>> " in path.read_text(encoding="utf-8")
]
# The public file that each example reads, and something that it must print.
EXAMPLES = {
    "alpha_curve.py": ("20newsgroups.parquet", r"(?i)best"),
    "chinese_headlines.py": ("thucnews_titles.parquet", r"(?s)Row 0: education.*Row 1: sports"),
    "make_students.py": (None, ""),
    "newsgroups.py": ("20newsgroups.parquet", r"Words: 150,725\nAccuracy: 0.83977"),
    "pima.py": ("pima_diabetes.csv", r"(?si)'Insulin' \(374\).*random forest"),
    "spam_filter.py": ("SMSSpamCollection", r"(?s)Row 0: spam.*Row 1: ham"),
    "staff_turnover.py": ("WA_Fn-UseC_-HR-Employee-Attrition.csv", r"(?si)validation.*OverTime = Yes"),
    "students.py": (None, r"(?s)Signs of fail: midterm.*failures = \d +\+"),
}

pytestmark = pytest.mark.filterwarnings("ignore::plainbayes.errors.DataNote")


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    if folder := os.environ.get("PLAINBAYES_DATA"):
        monkeypatch.setenv("PLAINBAYES_DATA", str(Path(folder).resolve()))
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    with np.printoptions():
        yield


@pytest.mark.parametrize("name", sorted(path.name for path in ROOT.glob("examples/*.py")))
def test_example(name, capsys):
    data, expected = EXAMPLES[name]
    if data and not Path(os.environ.get("PLAINBAYES_DATA", ""), data).exists():
        pytest.skip(f"needs {data} in the folder that PLAINBAYES_DATA names")
    runpy.run_path(f"examples/{name}", run_name="__main__")
    assert re.search(expected, capsys.readouterr().out)
    assert Path("examples/students.csv").read_text() == (ROOT / "examples/students.csv").read_text()


@pytest.mark.parametrize("module", MODULES)
def test_docstrings(module):
    failed, attempted = doctest.testmod(importlib.import_module(module), optionflags=FLAGS)
    assert attempted and not failed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page(page):
    text, namespace = page.read_text(encoding="utf-8"), {"__name__": "__main__"}
    for block in BLOCK.finditer(text):
        not_run, language, code = block.groups()
        line = text.count("\n", 0, block.start(3))
        if not_run or ("PLAINBAYES_DATA" in code and not os.environ.get("PLAINBAYES_DATA")):
            continue
        if language == "python":
            run_python(dedent(code), namespace, page, line)
        elif language == "console":
            for command in re.findall(r"^ *\$ ((?:plainbayes|python) .*)", code.replace("\\\n", " "), re.MULTILINE):
                run_command(command)


def run_python(code, namespace, page, line):
    if code.startswith(">>>"):
        test = doctest.DocTestParser().get_doctest(code, namespace, page.name, str(page), line)
        assert not doctest.DocTestRunner(optionflags=FLAGS).run(test, clear_globs=False).failed
        namespace.update(test.globs)
    else:
        exec(compile("\n" * line + code, str(page), "exec"), namespace)


def run_command(command):
    words, target = shlex.split(command, comments=True), None
    words = words[: words.index("|")] if "|" in words else words
    if ">" in words:
        *words, _, target = words
    with Path(target or os.devnull).open("w", encoding="utf-8") as output:
        if words[0] == "python":
            status = subprocess.run([sys.executable, *words[1:]], stdout=output, check=False).returncode
        else:
            with redirect_stdout(output):
                status = cli.run(words[1:])
    assert status == 0, command
