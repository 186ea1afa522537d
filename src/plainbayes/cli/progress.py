"""A line on the terminal that says what a long command is doing."""

from threading import Event, Thread
from typing import Self

from plainbayes.kernels import compiling

_PATIENCE = 0.7  # seconds; quicker work shows nothing, and does not import Rich
_COMPILING = "Compiling for this machine, which happens only once"


class ProgressLine:
    def __init__(self) -> None:
        self._step = "Reading"
        self._share: float | None = None
        self._done = Event()
        self._painter = Thread(target=self._paint, daemon=True)

    def __enter__(self) -> Self:
        self._painter.start()
        return self

    def __exit__(self, *error: object) -> None:
        self._done.set()
        self._painter.join()

    def doing(self, step: str) -> None:
        self._step, self._share = step, None

    def progress(self, share: float) -> None:
        self._share = share if share < 1 else None

    def _paint(self) -> None:
        if self._done.wait(_PATIENCE):
            return
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

        columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
        console = Console(stderr=True)
        with Progress(*columns, console=console, auto_refresh=False, transient=True, redirect_stdout=False) as bar:
            task = bar.add_task(self._step)
            while not self._done.wait(0.1):
                step, share = (_COMPILING, None) if compiling else (self._step, self._share)
                bar.tasks[task].total = None if share is None else 1
                bar.update(task, description=step, completed=share or 0, refresh=True)
