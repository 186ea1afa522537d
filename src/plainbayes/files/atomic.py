"""Writing a file so that it is either whole or as it was."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TypeAlias

from plainbayes.errors import InputError

PathLike: TypeAlias = str | os.PathLike[str]


@contextmanager
def replacing(path: PathLike) -> Iterator[BinaryIO]:
    """A temporary file beside `path` that takes its place only if the block ends without an error."""
    given = Path(path)
    if given.exists() and not given.is_file():  # a device or a pipe must not be renamed over
        with given.open("wb") as file:
            yield file
        return
    target = given.resolve()  # through a link, so that the link survives
    temporary = target.with_name(f".{target.name[:40]}.{os.urandom(4).hex()}.tmp")
    try:
        with temporary.open("xb") as file:
            if target.exists():
                shutil.copymode(target, temporary)
            yield file
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(target)
    except OSError as error:
        if error.filename in (None, str(temporary)):
            raise OSError(error.errno, error.strerror, str(given)) from None
        raise
    finally:
        temporary.unlink(missing_ok=True)


@contextmanager
def writing(path: PathLike) -> Iterator[BinaryIO]:
    """`replacing`, with a failure as the user's error."""
    try:
        with replacing(path) as file:
            yield file
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror or error}.") from error
