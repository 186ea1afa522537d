"""Try or check a checkout with nothing but Python. The first use makes a virtual environment in .venv.

python run.py example    train on examples/students.csv, and predict
python run.py test       run the tests; further arguments go to pytest
python run.py lint       ruff, mypy and the layer check
python run.py wheel      build a wheel, install it elsewhere, and train and predict there
"""

import os
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
HOME = ROOT / ".venv"
STUDENTS = ROOT / "examples" / "students.csv"


def run(home, program, *arguments, cwd=ROOT):
    scripts = home / ("Scripts" if os.name == "nt" else "bin")
    environment = os.environ | {"PATH": f"{scripts}{os.pathsep}{os.environ.get('PATH', '')}"}
    if status := subprocess.call([scripts / program, *arguments], cwd=cwd, env=environment):
        sys.exit(status)


def install(extra):
    """Install the checkout with this extra, unless that was done since its requirements last changed."""
    stamp, requirements = HOME / f"installed-{extra or 'package'}", (ROOT / "pyproject.toml").read_bytes()
    if stamp.exists() and stamp.read_bytes() == requirements:
        return
    print(f"Installing into {HOME} ...", file=sys.stderr, flush=True)
    if not (HOME / "pyvenv.cfg").exists():
        venv.create(HOME, with_pip=True)
    run(HOME, "python", "-m", "pip", "install", "--quiet", "--editable", f".[{extra}]" if extra else ".")
    stamp.write_bytes(requirements)


def train_and_predict(home, folder):
    run(home, "plainbayes", "train", STUDENTS, "--target", "result", "-o", "students.pbm", cwd=folder)
    top = ["--keep", "student_id", "--top", "5", "--class", "fail", "--why", "2"]
    run(home, "plainbayes", "predict", "students.pbm", STUDENTS, *top, cwd=folder)


def example():
    install("")
    train_and_predict(HOME, ROOT)


def test(*arguments):
    install("test")
    run(HOME, "python", "-m", "pytest", "--numprocesses=auto", "--dist=loadfile", *arguments)


def lint():
    install("test,lint")
    for command in "ruff check", "ruff format --check", "mypy", "lint-imports":
        run(HOME, *command.split())


def wheel():
    install("lint")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        run(HOME, "python", "-m", "build", "--outdir", folder)  # the wheel is built from the source archive
        venv.create(folder / "venv", with_pip=True)
        run(folder / "venv", "python", "-m", "pip", "install", "--quiet", *folder.glob("*.whl"), cwd=folder)
        train_and_predict(folder / "venv", folder)


if __name__ == "__main__":
    tasks = {task.__name__: task for task in (example, test, lint, wheel)}
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("plainbayes needs Python 3.11 or later.")
    if len(sys.argv) < 2 or sys.argv[1] not in tasks or (sys.argv[2:] and sys.argv[1] != "test"):
        sys.exit(__doc__)
    tasks[sys.argv[1]](*sys.argv[2:])
