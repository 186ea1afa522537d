"""The model file: a zip archive of a JSON manifest and NumPy arrays, with no pickle."""

import json
import math
import os
import zipfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import plainbayes.model.matrix_model
import plainbayes.model.recipe  # noqa: F401  (importing a record's module makes its tag known)
from plainbayes.errors import InputError, quoted
from plainbayes.files.atomic import replacing
from plainbayes.model.core import Model
from plainbayes.records import Array, Floats, Record, require, require_array

FORMAT = "plainbayes model"
VERSION = 2
MOST_BYTES = 8 << 30  # unpacked
MOST_MANIFEST_BYTES = 256 << 20

_MANIFEST = "manifest.json"
_BITS = ".bits.npy"  # ends the name of an array with a bit for each float64 cell
_FEWEST_SPARSE = 1 << 12  # cells of an array that is worth storing without its zeros


class SavedModel(NamedTuple):
    parameters: dict[str, Any]  # of the estimator, whose class the model's schema names
    model: Model


def write_model(path: str | os.PathLike[str], saved: SavedModel) -> None:
    arrays: dict[str, Array] = {}
    contents = {name: _encode(value, arrays) for name, value in saved._asdict().items()}
    manifest = json.dumps({"format": FORMAT, "version": VERSION, **contents}).encode()
    _require_size(path, len(manifest), sum(_unpacked_size(name, array.nbytes + 128) for name, array in arrays.items()))
    with (
        replacing(path) as file,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        with archive.open(_MANIFEST, "w") as member:
            member.write(manifest)
        for name, array in arrays.items():
            with archive.open(name, "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)


def _encode(value: Any, arrays: dict[str, Array]) -> Any:
    """As JSON, in which every object has one key that says what it is."""
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, str | bool | int | float):
        return value
    if isinstance(value, Record):
        fields = {name: _encode(field, arrays) for name, field in value.__getstate__().items()}
        return {"record": [value.tag, fields]}
    if isinstance(value, Mapping):
        return {"dict": [[_encode(key, arrays), _encode(item, arrays)] for key, item in value.items()]}
    if isinstance(value, list | tuple | range):
        items = [_encode(item, arrays) for item in value]
        return {"tuple": items} if isinstance(value, tuple) else items
    if hasattr(value, "__array__"):
        array = np.asarray(value)
        if array.dtype.kind in "OT":
            return {"objects": _encode(array.tolist(), arrays)}
        if array.dtype == np.float64 and array.size >= _FEWEST_SPARSE and (sparse := _encode_sparse(array, arrays)):
            return sparse
        arrays[name := f"{len(arrays)}.npy"] = array
        return {"array": name}
    if callable(value):
        return {"function": getattr(value, "__name__", type(value).__name__)}
    raise InputError(f"A model file cannot hold {quoted(value)}. Use strings, numbers or booleans as labels.")


def _encode_sparse(array: Floats, arrays: dict[str, Array]) -> Any:
    """Fine counts are mostly zeros and small whole numbers, on which zlib would spend most of the time."""
    filled = array.ravel() != 0
    if 2 * np.count_nonzero(filled) > array.size:
        return None
    values: Array = array.ravel().compress(filled)
    if values.min(initial=0) >= 0 and (most := values.max(initial=0)) < 2**32:
        whole = values.astype(np.min_scalar_type(int(most)))
        values = whole if np.array_equal(whole, values) else values
    names = f"{len(arrays)}{_BITS}", f"{len(arrays) + 1}.npy"
    arrays.update(zip(names, (np.packbits(filled), values), strict=True))
    return {"sparse": [array.shape, *names]}


def _unpacked_size(member: str, size: int) -> int:
    return 64 * size if member.endswith(_BITS) else size


def read_model(path: str | os.PathLike[str], tokenizer: Callable[..., Any] | None = None) -> SavedModel:
    name = repr(os.fspath(path))
    with Path(path).open("rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                return _read_archive(archive, name, tokenizer)
        except InputError:
            raise
        except Exception as error:  # damage can surface as nearly any exception, from zlib to NumPy
            file.seek(0)
            if file.read(2) != b"PK":
                raise _foreign(name) from None
            raise InputError(f"The model file {name} is damaged ({quoted(str(error))}). Train it again.") from error


def _read_archive(archive: zipfile.ZipFile, name: str, tokenizer: Callable[..., Any] | None) -> SavedModel:
    sizes = {member.filename: _unpacked_size(member.filename, member.file_size) for member in archive.infolist()}
    if _MANIFEST not in sizes:
        raise _foreign(name)
    _require_size(archive.filename or name, sizes.pop(_MANIFEST), sum(sizes.values()))
    with archive.open(_MANIFEST) as member:
        manifest = json.loads(member.read(MOST_MANIFEST_BYTES))
    if not isinstance(manifest, dict) or manifest.get("format") != FORMAT:
        raise _foreign(name)
    require(type(manifest["version"]) is int and manifest["version"] > 0, "version")
    if manifest["version"] > VERSION:
        raise InputError(
            f"{name} was saved by a newer plainbayes, in format version {manifest['version']}; this one reads up to "
            f"{VERSION}. Upgrade plainbayes."
        )

    def decode(value: Any) -> Any:
        match value:
            case list():
                return [item if type(item) is str else decode(item) for item in value]
            case {"tuple": list(items)}:
                return tuple(decode(items))
            case {"dict": list(pairs)}:
                return dict(decode(pairs))
            case {"objects": list(items)}:
                return np.array(decode(items), object)
            case {"array": str(member)}:
                require(sizes.pop(member, None) is not None, "array name")  # each once, so that the limit holds
                with archive.open(member) as stream:
                    array = np.lib.format.read_array(stream, allow_pickle=False)
                    require(not stream.read(1), "array length")  # reaching the end checks the checksum
                return np.require(array, array.dtype.newbyteorder("="), "C")
            case {"sparse": [list(shape), str(bits), str(member)]} if bits.endswith(_BITS):
                require(len(shape) <= 8 and all(type(length) is int for length in shape), "sparse array")
                packed, values = decode({"array": bits}), decode({"array": member})
                require_array(packed, np.uint8, (-(-math.prod(shape) // 8),), "sparse array")
                array, places = np.zeros(shape), np.flatnonzero(np.unpackbits(packed).view(bool))
                require(values.shape == places.shape and values.dtype.kind in "uf", "sparse array")
                array.ravel()[places] = values
                return array
            case {"record": [str(tag), dict(fields)]}:
                record = Record.by_tag[tag](**{field: decode(item) for field, item in fields.items()})
                record.check()
                return record
            case {"function": str(function)}:
                if tokenizer is None:
                    raise InputError(
                        f"{name} was trained with the tokeniser {quoted(function)}, which a file cannot hold. "
                        "Load it from Python: plainbayes.load(path, tokenizer=...)."
                    )
                return tokenizer
        require(not isinstance(value, dict), "manifest")
        return value

    saved = SavedModel(*(decode(manifest[field]) for field in SavedModel._fields))
    require(isinstance(saved.model, Model) and isinstance(saved.parameters, dict), "manifest")
    return saved


def _foreign(name: str) -> InputError:
    return InputError(f"{name} is not a plainbayes model file. Make one with `plainbayes train` or model.save().")


def _require_size(path: str | os.PathLike[str], manifest_size: int, arrays_size: int) -> None:
    if manifest_size > MOST_MANIFEST_BYTES or manifest_size + arrays_size > MOST_BYTES:
        raise InputError(
            f"The model in {os.fspath(path)!r} unpacks to {manifest_size + arrays_size:,} bytes. The limit is "
            f"{MOST_BYTES >> 30} GiB, of which {MOST_MANIFEST_BYTES >> 20} MiB for names of columns and categories."
        )
