"""The model that a command opens, and the files that it will write."""

from collections.abc import Iterable
from pathlib import Path

from plainbayes.errors import InputError
from plainbayes.files.formats.opening import TABLE_NAME
from plainbayes.files.model_file import SavedModel, read_model
from plainbayes.files.results import refuse_overwrite


def load_model(path: str) -> SavedModel:
    if not Path(path).is_file():
        raise InputError(
            f"There is no model file {path}. Make one with plainbayes train DATA --target COLUMN -o {path}"
        )
    return read_model(path)


def check_outputs(outputs: Iterable[str | None], inputs: Iterable[str]) -> None:
    """Refuse, before any work, to write where it cannot be done or would destroy something."""
    paths, inputs = [Path(output) for output in outputs if output is not None], list(inputs)
    for path in paths:
        refuse_overwrite(path, inputs)
        if str(path) == "-":
            raise InputError("Only predictions can go to standard output. Give a file's name in place of -.")
        if path.is_file() and TABLE_NAME.fullmatch(path.name):
            raise InputError(f"{path} is a table, and this output is not. Choose another name, so that it is kept.")
        if path.is_dir() or not path.parent.is_dir():
            cause = "it is a folder" if path.is_dir() else f"there is no folder {path.parent}"
            raise InputError(f"{path} cannot be written: {cause}.")
    if len({path.resolve() for path in paths}) < len(paths):
        raise InputError(f"Two outputs are both named {paths[-1]}. Choose another name for one.")
