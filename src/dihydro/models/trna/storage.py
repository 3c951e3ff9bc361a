"""How the parts of a tRNA model are laid out as arrays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from dihydro.features.sums import Doubles
from dihydro.models.arrays import Arrays, as_text, fetch, fetch_text, require
from dihydro.sequences import Indices
from dihydro.trna.sprinzl import COLUMN, INTRON, LABELS

_LARGEST = 1e6  # far above any fitted weight, and low enough that no sum of products overflows


def labels_text(columns: Indices) -> NDArray[np.uint8]:
    """Columns are saved by label, so that a release may add labels."""
    return as_text(",".join((*LABELS, INTRON)[column] for column in columns))


def fetch_columns(arrays: Arrays, name: str) -> Indices:
    labels = list(filter(None, fetch_text(arrays, name).split(",")))
    require(all(label in COLUMN for label in labels), f"{name!r} holds an unknown Sprinzl position")
    return np.array([COLUMN[label] for label in labels], np.int64)


def fetch_positions(arrays: Arrays) -> Indices:
    positions = fetch_columns(arrays, "positions")
    require(0 < len(positions) == len(set(positions)), "it has no positions, or one twice")
    return positions


def singles(**weights: NDArray[Any]) -> dict[str, NDArray[Any]]:
    """Weights are saved in single precision."""
    return {name: values.astype(np.float32) for name, values in weights.items()}


def fetch_weights(arrays: Arrays, name: str, *shape: int | None) -> Doubles:
    values = fetch(arrays, name, np.float32, shape).astype(np.float64)
    require(np.all(np.abs(values) < _LARGEST), f"{name!r} holds a number that is too large")
    return values


def rate_arrays(rates: Doubles) -> dict[str, NDArray[Any]]:
    """`rates` has a row for each column of LABELS, and a last for any other uridine."""
    return {"rate_positions": labels_text(np.arange(len(LABELS))), "rates": rates}


def fetch_rates(arrays: Arrays, *more_axes: int) -> Doubles:
    columns = fetch_columns(arrays, "rate_positions")
    saved = fetch(arrays, "rates", np.float64, (len(columns) + 1, *more_axes))
    require(np.all((saved >= 0) & (saved <= 1)), "a rate is not a probability")
    rates = np.repeat(saved[-1:], len(LABELS) + 1, axis=0)
    rates[columns] = saved[:-1]
    return rates
