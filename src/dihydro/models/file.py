"""The model file: safetensors, with one JSON text in its header. docs/model-file.md is the specification."""

import hashlib
import json
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from dihydro.errors import ModelError
from dihydro.formats.output.files import atomic_file
from dihydro.models.arrays import Arrays, fetch

__all__ = [
    "FORMAT_VERSION",
    "Savable",
    "fetch",
    "model_bytes",
    "parse_model",
    "read_model_file",
    "save_model",
    "version_needed",
]

FORMAT_VERSION = 3  # the newest
MAX_FILE_BYTES = 1 << 30
MAX_HEADER_BYTES = 1 << 24
MAX_NESTING = 32

_KEY = "dihydro"  # the only key, since safetensors writes several in an order that varies
_BLANK = "0" * 64
_DTYPES = ("BOOL", "U8", "I8", "U16", "I16", "U32", "I32", "U64", "I64", "F16", "F32", "F64")
_DAMAGED = "the model file is damaged ({}): copy it again, or train it again"

Contents = tuple[str, dict[str, NDArray[Any]], dict[str, Any]]


class Savable(Protocol):
    @property
    def kind(self) -> str: ...

    @property
    def metadata(self) -> dict[str, Any]: ...

    def arrays(self) -> Arrays: ...


def save_model(model: Savable, path: str | Path, inputs: Iterable[str | Path] = ()) -> None:
    """Write the file whole or not at all, and never over one of `inputs`."""
    data = model_bytes(model.kind, model.arrays(), model.metadata)
    parse_model(data)  # never write a file that could not be read
    with atomic_file(path, inputs) as file:
        file.write(data)


def version_needed(kind: str, arrays: Arrays) -> int:
    """The oldest format that holds this model, so that earlier releases open all that they can."""
    if kind != "trna" or "whole.site_weights" in arrays:
        return 1
    return 3 if any(name.startswith("pooling.") for name in arrays) else 2


def model_bytes(kind: str, arrays: Arrays, metadata: dict[str, Any]) -> bytes:
    """The file's bytes, which depend on nothing but the arguments."""
    version = version_needed(kind, arrays)
    header = {"checksum": _BLANK, "format_version": version, "kind": kind, "metadata": metadata}
    text = json.dumps(json.loads(json.dumps(header, default=_plain), parse_constant=str))  # JSON has no NaN
    # safetensors copies an array's memory as it lies, whatever its strides.
    data = safetensors.numpy.save(
        {name: np.asarray(a, order="C") for name, a in arrays.items()}, {_KEY: text}
    )
    return data.replace(_BLANK.encode(), hashlib.sha256(data).hexdigest().encode(), 1)


def read_model_file(path: str | Path) -> Contents:
    """The kind, arrays and metadata in a model file. The model's class checks the arrays."""
    try:
        with Path(path).open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            _header_size(file.peek(9), size)  # refuse a foreign or huge file without reading it
            return parse_model(file.read(size or MAX_FILE_BYTES + 1))  # a pipe has no size
    except OSError as error:
        raise ModelError(f"{path}: cannot read the model file: {error.strerror}") from None
    except ModelError as error:
        raise ModelError(f"{path}: {error}") from None


def parse_model(data: bytes) -> Contents:
    """Like `read_model_file`, from the file's bytes."""
    tensors = _json_object(data[8 : 8 + _header_size(data, len(data))])
    texts = tensors.pop("__metadata__", None)
    if not isinstance(texts, dict) or not isinstance(texts.get(_KEY), str):
        raise ModelError("this safetensors file is not a dihydro model")
    header = _json_object(texts[_KEY])

    version, checksum = header.get("format_version"), header.get("checksum")
    if type(version) is int and version > FORMAT_VERSION:
        raise ModelError(
            f"the model file has format version {version}, but this release reads only up to "
            f"{FORMAT_VERSION}: upgrade dihydro"
        )
    if not isinstance(checksum, str) or not re.fullmatch("[0-9a-f]{64}", checksum):
        raise ModelError(_DAMAGED.format("it has no checksum"))
    if hashlib.sha256(data.replace(checksum.encode(), _BLANK.encode(), 1)).hexdigest() != checksum:
        raise ModelError(_DAMAGED.format("its checksum does not match"))

    kind, metadata = header.get("kind"), header.get("metadata")
    if (
        version not in range(1, FORMAT_VERSION + 1)
        or not isinstance(kind, str)
        or not isinstance(metadata, dict)
    ):
        raise ModelError(_DAMAGED.format("it lacks a version, a kind or metadata"))
    if not all(isinstance(tensor, dict) and tensor.get("dtype") in _DTYPES for tensor in tensors.values()):
        raise ModelError(_DAMAGED.format("an array is of an unknown type"))
    try:
        return kind, safetensors.numpy.load(data), metadata
    except (safetensors.SafetensorError, ValueError):
        raise ModelError(_DAMAGED.format("its arrays cannot be read")) from None


def _header_size(start: bytes, file_size: int) -> int:
    size = int.from_bytes(start[:8], "little")
    if start[8:9] == b"{" and size < 1 << 32:
        if size > MAX_HEADER_BYTES or file_size > MAX_FILE_BYTES:
            raise ModelError(
                f"the model is too large: a file may hold {MAX_FILE_BYTES >> 30} GiB, "
                f"and its metadata {MAX_HEADER_BYTES >> 20} MiB"
            )
        return size
    if re.match(rb"\x80[\x02-\x05]", start):
        raise ModelError(
            "this is a Python pickle, which dihydro never opens because a pickle can run any code: "
            "train a model with dihydro to get a model file"
        )
    raise ModelError(
        "this is not a dihydro model file, or its start is damaged: train a model with dihydro to get one"
    )


def _json_object(text: str | bytes) -> dict[str, Any]:
    try:
        parsed = json.loads(text)
    except (ValueError, RecursionError):
        parsed = None
    if not isinstance(parsed, dict):
        raise ModelError(_DAMAGED.format("its header cannot be read"))
    level: list[Any] = [parsed]
    for _ in range(MAX_NESTING):
        containers = (item for item in level if isinstance(item, dict | list))
        level = [
            inner for item in containers for inner in (item.values() if isinstance(item, dict) else item)
        ]
    if level:
        raise ModelError(_DAMAGED.format("its header is nested too deeply"))
    return parsed


def _plain(value: object) -> object:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    raise TypeError(f"metadata cannot hold a {type(value).__name__}")
