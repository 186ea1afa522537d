"""What only a real process shows: imports, pipes, signals and terminals."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import polars as pl
import pytest

import plainbayes as pb
from plainbayes.cli.parsing import COMMANDS, parse

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and terminals")


def command(line, setup=""):
    return [sys.executable, "-c", f"{setup}\nfrom plainbayes.cli import main\nmain()", *line.split()]


def imported(line, setup=""):
    setup += "\nimport atexit, sys\natexit.register(lambda: print(*sys.modules, file=sys.stderr))"
    return set(subprocess.run(command(line, setup), capture_output=True, text=True, check=True).stderr.split())


def test_help_imports_no_library():
    modules = imported("train --help")
    assert "plainbayes.cli.commands.train" in modules and not modules & {"numpy", "polars", "numba", "rich"}


def test_predict_and_large_training_import_neither_scikit_learn_nor_pandas(cli, students):
    pl.concat([students.drop("student_id")] * 400).write_csv("large.csv")
    for line in "train large.csv -t result --model textbook -o m.pbm", "predict m.pbm large.csv --why 1 -o out.csv":
        assert not imported(line) & {"sklearn", "pandas", "matplotlib"}


@pytest.mark.parametrize("line", ["train", "train --split 60,20,20 --recall 0.9", "sweep", "compare --models auto"])
def test_studying_a_small_file_imports_no_scikit_learn(cli, line):
    assert not imported(f"{line} students.csv -t result") & {"sklearn", "pandas", "pyarrow"}


def test_inspect_imports_no_numba(cli):
    assert not imported("inspect students.csv -t result") & {"numba", "sklearn", "pandas"}


@pytest.mark.parametrize("name", COMMANDS)
def test_the_examples_in_the_help_parse(name, capsys):
    with pytest.raises(SystemExit):
        parse([name, "--help"])
    examples = capsys.readouterr().out.partition("examples:\n")[2].splitlines()
    assert examples
    for example in examples:
        assert parse(example.partition("plainbayes ")[2].partition(" > ")[0].split()).run.__module__.endswith(name)


def test_a_mistyped_command(cli):
    assert "Did you mean 'train'?" in cli.refusal("trian students.csv")


@posix
def test_a_closed_pipe_is_no_error_message(trained):
    line = "predict m.pbm --keep-all" + " students.csv" * 20
    with subprocess.Popen(command(line), stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


@posix
@pytest.mark.parametrize("stop", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_an_update_that_is_stopped_as_it_writes_leaves_the_old_model(trained, stop):
    setup = f"import os, numpy\nnumpy.save = lambda *a, **k: os.kill(os.getpid(), {getattr(signal, stop).value})"
    ended = subprocess.run(command("update m.pbm --add students.csv", setup), capture_output=True)
    assert ended.returncode and not ended.stderr
    assert pb.load("m.pbm").class_count_.sum() == 600
    assert stop == "SIGKILL" or sorted(os.listdir()) == ["m.pbm", "students.csv"]  # noqa: PTH208


@posix
@pytest.mark.parametrize("line", ["predict m.pbm students.csv -o old.csv", "update m.pbm --add students.csv"])
def test_a_full_disk_leaves_every_file_as_it_was(trained, line):
    Path("old.csv").write_text("old")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    trained(line.replace("old.csv", "warm.csv") + " -o warm.csv")  # the limit would also stop kernels being cached
    Path("warm.csv").unlink()
    setup = (
        "import resource, sys\nsys.dont_write_bytecode = True\nresource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))"
    )
    ended = subprocess.run([*command(line, setup)], capture_output=True, text=True)
    assert ended.returncode == 2 and ("old.csv" if "old" in line else "m.pbm") in ended.stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@posix
def test_a_terminal_is_told_of_compiling_and_gets_a_table(trained, tmp_path):
    import pty

    ours, theirs = pty.openpty()
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache"), "TERM": "xterm", "COLUMNS": "120"}
    setup = "import plainbayes.cli.progress as p\np._PATIENCE = 0"
    with subprocess.Popen(command("predict m.pbm students.csv", setup), stdout=theirs, stderr=theirs, env=environment):
        os.close(theirs)
        shown = b""
        with suppress(OSError):  # how Linux says that the other side has closed
            while piece := os.read(ours, 1 << 16):
                shown += piece
    os.close(ours)
    assert b"Compiling" in shown and b"prediction  probability" in shown and b"first 100 of 600 rows" in shown
