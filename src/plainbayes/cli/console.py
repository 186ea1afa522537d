"""Results on standard output; notes and progress on standard error."""

import io
import json
import sys
import warnings
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from threading import Lock
from typing import TYPE_CHECKING, Any, Self, TextIO

from plainbayes.display import Block, Result, as_text, json_ready, printable
from plainbayes.errors import DataNote

if TYPE_CHECKING:
    from plainbayes.cli.progress import ProgressLine

_MOST_NOTES = 25


def say(text: str, stream: TextIO | None = None) -> None:
    """Print, on standard error by default, such that nothing in the text can steer a terminal."""
    stream = stream or sys.stderr
    if isinstance(stream, io.TextIOWrapper):
        stream.reconfigure(errors="backslashreplace")
    print(*map(printable, text.split("\n")), sep="\n", file=stream, flush=True)


class Console:
    """Gathers a command's warnings as notes, and shows its progress until there is something to print."""

    def __init__(self, as_json: bool) -> None:
        self._as_json = as_json
        self._notes: dict[str, int | None] = {}
        self._lock = Lock()
        self._line: ProgressLine | None = None
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        self._cleanup.enter_context(warnings.catch_warnings(action="always", category=DataNote))
        warnings.showwarning = self._gather
        if sys.stderr.isatty():
            from plainbayes.cli.progress import ProgressLine

            self._line = self._cleanup.enter_context(ProgressLine())
        return self

    def __exit__(self, *error: object) -> None:
        self._cleanup.close()

    def _gather(self, message: Warning | str, *where: Any, **more: Any) -> None:
        note = message if isinstance(message, DataNote) else DataNote(str(message))
        with self._lock:
            self._notes[note.text] = note.count and note.count + (self._notes.get(note.text) or 0)

    @property
    def notes(self) -> list[str]:
        return [str(DataNote(text, count)) for text, count in self._notes.items()]

    def doing(self, step: str) -> None:
        if self._line:
            self._line.doing(step)

    def progress(self, share: float) -> None:
        if self._line:
            self._line.progress(share)

    def show(self, result: Result) -> None:
        self.finish(result.blocks(), result.facts())

    def finish(self, blocks: Sequence[Block] = (), facts: Mapping[str, Any] | None = None) -> None:
        """Print the notes, then the blocks, or under --json the facts."""
        self._cleanup.close()
        notes = self.notes
        for note in notes[:_MOST_NOTES]:
            say(f"note: {printable(note)}")
        if len(notes) > _MOST_NOTES:
            say(f"note: and {len(notes) - _MOST_NOTES:,} more, which --json lists")
        if self._as_json:
            print(json.dumps(json_ready({**(facts or {}), "notes": notes}), indent=2))
        elif blocks:
            say(as_text(blocks), sys.stdout)
