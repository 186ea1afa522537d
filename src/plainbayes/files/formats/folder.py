"""A folder of text files, with one subfolder for each class or none."""

import os
from pathlib import Path

import polars as pl

from plainbayes.errors import InputError
from plainbayes.files import options
from plainbayes.files.formats.decoding import find_encoding
from plainbayes.files.formats.reader import Batches, Notes, Reader


def visible_files(folder: Path) -> list[Path]:
    """Every file under the folder, in order, without hidden files and the system's own."""
    found = []
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        if entry.name.startswith(".") or entry.name in ("__MACOSX", "Thumbs.db", "desktop.ini", "_SUCCESS"):
            continue
        if entry.is_file():
            found.append(Path(entry))
        elif entry.is_dir() and not (entry.is_symlink() and folder.resolve().is_relative_to(Path(entry).resolve())):
            found += visible_files(Path(entry))
    return found


class Documents(Reader):
    """A row for each file: its `text`, its subfolder as `label`, and its name as `file`."""

    def __init__(self, folder: Path, files: list[Path], encoding: str | None) -> None:
        depth = len(folder.parts)
        filed = [path for path in files if len(path.parts) > depth + 1]
        self._files = filed or files
        super().__init__(str(folder), sum(path.stat().st_size for path in self._files))
        if not files:
            raise InputError(f"The folder {self.name} has no files.")
        if filed and len(filed) < len(files):
            self.remarks.append(f"Skipped {len(files) - len(filed):,} files outside the subfolders of {folder}")
        self._depth = depth
        self._encoding = encoding
        self.columns = ["text", "label", "file"] if filed else ["text", "file"]
        self.schema = dict.fromkeys(self.columns, pl.String())
        self.facts.append(f"{len(self._files):,} text files{' in a subfolder for each class' * bool(filed)}")

    def batches(self, positions: list[int], notes: Notes) -> Batches:
        rows, size = [], 0
        for done, path in enumerate(self._files, 1):
            text = self._text(path, notes)
            if text is None:
                notes["Files skipped because they are not text"] += 1
            else:
                rows.append({"text": text, "label": _name(path.parts[self._depth]), "file": _name(path.name)})
                size += len(text) + 100
            if size > options.BATCH_BYTES or done == len(self._files):
                names = [self.columns[position] for position in positions]
                yield (
                    [pl.Series([row[name] for row in rows], dtype=pl.String) for name in names],
                    done / len(self._files),
                )
                rows, size = [], 0

    def _text(self, path: Path, notes: Notes) -> str | None:
        options.check_cell(str(path), path.stat().st_size)
        data = path.read_bytes()
        # One odd file among thousands must not stop the rest.
        text = data.decode(self._encoding or find_encoding(data + b"\n") or "utf-8", errors="replace")
        if "\0" in text[:1000].rstrip("\0"):
            return None
        notes["Files with characters that could not be decoded (see --encoding)"] += "\ufffd" in text
        return text.removeprefix("\ufeff").replace("\r\n", "\n")


def _name(name: str) -> str:
    return os.fsencode(name).decode(errors="replace")
