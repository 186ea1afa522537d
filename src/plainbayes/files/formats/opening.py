"""Choosing the reader for a path, by the file's content rather than its name."""

import re
import shutil
import sys
import tempfile
import weakref
from collections.abc import Collection
from pathlib import Path

from plainbayes.errors import InputError, suggestion
from plainbayes.files.formats.decoding import TextFile
from plainbayes.files.formats.delimited import Delimited
from plainbayes.files.formats.folder import Documents, visible_files
from plainbayes.files.formats.frames import parquet
from plainbayes.files.formats.json_lines import JsonLines
from plainbayes.files.formats.reader import Reader, reading
from plainbayes.files.options import ReadOptions

TABLE_NAME = re.compile(r"(?i).*\.(csv|tsv|jsonl|ndjson|parquet|xlsx)(\.gz)?")
_JSON_START = re.compile(rb'\s*(?:(?:#|//|```).*\n\s*)?(?:\[\s*)?\{\s*(?:"[^"]*"\s*:|\})')  # even after a comment


def open_readers(path: Path, options: ReadOptions, known: Collection[str]) -> list[Reader]:
    """The readers for a file, a folder of documents or of tables, or "-" for standard input."""
    name = "standard input" if str(path) == "-" else str(path)
    with reading(name):
        if str(path) == "-" or (path.exists() and not path.is_file() and not path.is_dir()):
            return [_open_stream(path, name, options, known)]
        if path.is_dir():
            files = visible_files(path)
            if files and all(TABLE_NAME.fullmatch(file.name) for file in files):
                return [reader for file in files for reader in open_readers(file, options, known)]
            return [Documents(path, files, options.encoding)]
        if not path.exists():
            nearby = [entry.name for entry in path.parent.iterdir()] if path.parent.is_dir() else []
            hint = suggestion(path.name, nearby)
            raise InputError(f"There is no file {name}. {hint if hint.endswith('?') else ''}".rstrip())
        return [_open_file(path, name, options, known)]


def _open_file(path: Path, name: str, options: ReadOptions, known: Collection[str]) -> Reader:
    with path.open("rb") as file:
        magic = file.read(5)
    if magic.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        from plainbayes.files.formats.excel import Sheet

        return Sheet(path, name, options, known)
    if options.sheet is not None:
        raise InputError(f"--sheet is for workbooks, and {name} is not one.")
    if magic == b"PAR1\x15":
        return parquet(path, name)
    text = TextFile(path, name, options.encoding)
    if _JSON_START.match(text.start()):
        return JsonLines(text)
    return Delimited(text, options, known)


def _open_stream(path: Path, name: str, options: ReadOptions, known: Collection[str]) -> Reader:
    """A pipe can be read only once, so it is copied to a file that lives as long as its reader."""
    folder = tempfile.mkdtemp(prefix="plainbayes-")
    copy = Path(folder, "input")
    try:
        with copy.open("wb") as target:
            if str(path) == "-":
                shutil.copyfileobj(sys.stdin.buffer, target)
            else:
                with path.open("rb") as stream:
                    shutil.copyfileobj(stream, target)
        reader = _open_file(copy, name, options, known)
    except BaseException:
        shutil.rmtree(folder)
        raise
    weakref.finalize(reader, shutil.rmtree, folder, ignore_errors=True)
    return reader
