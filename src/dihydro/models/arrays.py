"""Take arrays out of a model file, trusting nothing about them."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from dihydro.errors import ModelError

Arrays = Mapping[str, NDArray[Any]]


def require(condition: object, problem: str) -> None:
    """Refuse a model of which `condition` does not hold."""
    if not condition:
        raise ModelError(f"the model is not valid: {problem}")


def fetch(arrays: Arrays, name: str, dtype: DTypeLike, shape: tuple[int | None, ...]) -> NDArray[Any]:
    """The finite array `name`, ready for a kernel. None in `shape` stands for any length."""
    require(name in arrays, f"it has no array {name!r}")
    array = np.asarray(arrays[name])
    require(array.dtype == dtype, f"{name!r} holds {array.dtype}, not {np.dtype(dtype)}")
    fits = array.ndim == len(shape) and all(n in (None, m) for n, m in zip(shape, array.shape, strict=True))
    require(fits, f"{name!r} has the wrong shape, {array.shape}")
    require(np.isfinite(array).all(), f"{name!r} holds a number that is not finite")
    return np.require(array, requirements=["C", "A", "W"])


def fetch_number(arrays: Arrays, name: str, least: float, most: float) -> float:
    number = float(fetch(arrays, name, np.float64, ()))
    require(least <= number <= most, f"{name!r} is not between {least:g} and {most:g}")
    return number


def numbers(**values: float) -> dict[str, NDArray[Any]]:
    """Single numbers as arrays, for `fetch_number` to read."""
    return {name: np.array(value, np.float64) for name, value in values.items()}


def as_text(text: str) -> NDArray[np.uint8]:
    """A name as an array, since safetensors has no strings."""
    return np.array(list(text.encode("ascii")), np.uint8)


def fetch_text(arrays: Arrays, name: str, choices: Collection[str] | None = None) -> str:
    text = fetch(arrays, name, np.uint8, (None,)).tobytes().decode("ascii", "replace")
    if choices is not None and text not in choices:
        raise ModelError(f"the model's {name} {text[:40]!r} is unknown to this release: upgrade dihydro")
    return text


def nest(prefix: str, arrays: Arrays) -> dict[str, NDArray[Any]]:
    """Arrays under the names `prefix.name`."""
    return {f"{prefix}.{name}": array for name, array in arrays.items()}


def unnest(prefix: str, arrays: Arrays) -> dict[str, NDArray[Any]]:
    """The arrays that `nest` put under `prefix`."""
    return {name[len(prefix) + 1 :]: array for name, array in arrays.items() if name.startswith(f"{prefix}.")}
