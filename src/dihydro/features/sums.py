"""A matrix product whose result for one site never depends on the others.

BLAS picks its order of summation by shape and thread count, which changes the last bits of a score.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from dihydro.kernels import kernel

Doubles = NDArray[np.float64]

_TILE = 256


def weighted_sums(weights: Doubles, rows: NDArray[Any]) -> Doubles:
    """`weights @ rows` in double precision, each sum taken from first row to last."""
    if weights.shape[1] != len(rows):
        raise ValueError(f"{weights.shape[1]} weights for {len(rows)} rows")
    out = np.zeros((len(weights), rows.shape[1]))
    _add_products(np.ascontiguousarray(weights, np.float64), np.ascontiguousarray(rows), out)
    return out


@kernel
def _add_products(weights: Doubles, rows: NDArray[Any], out: Doubles) -> None:
    fours = len(rows) - len(rows) % 4
    for start in range(0, rows.shape[1], _TILE):
        first, last = np.uint64(start), np.uint64(min(start + _TILE, rows.shape[1]))
        for i in range(len(weights)):
            for j in range(0, fours, 4):  # four at a time keeps the sum in a register
                a, b, c, d = weights[i, j], weights[i, j + 1], weights[i, j + 2], weights[i, j + 3]
                for site in range(first, last):
                    total = out[i, site] + a * rows[j, site] + b * rows[j + 1, site]
                    out[i, site] = total + c * rows[j + 2, site] + d * rows[j + 3, site]
            for j in range(fours, len(rows)):
                a = weights[i, j]
                for site in range(first, last):
                    out[i, site] += a * rows[j, site]
