"""Products and distances whose result for one site never depends on the others.

BLAS picks its order of summation by shape and thread count, which changes the last bits of a score.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from dihydro.kernels import kernel

Doubles = NDArray[np.float64]

_TILE, _GROUP = 256, 8  # sites and sums that stay in the first-level cache


def weighted_sums(weights: Doubles, rows: NDArray[Any]) -> Doubles:
    """`weights @ rows` in double precision, each sum taken from first row to last."""
    if weights.shape[1] != len(rows):
        raise ValueError(f"{weights.shape[1]} weights for {len(rows)} rows")
    out = np.zeros((len(weights), rows.shape[1]))
    _add_products(np.ascontiguousarray(weights, np.float64), np.ascontiguousarray(rows), out)
    return out


def distances_to(points: Doubles, rows: NDArray[Any], squared: bool) -> Doubles:
    """Squared Euclidean or else Manhattan distances from each column of `rows`, a row for each point."""
    if points.shape[1] != len(rows):
        raise ValueError(f"points of {points.shape[1]} coordinates for {len(rows)} rows")
    out = np.zeros((len(points), rows.shape[1]))
    _add_distances(
        np.ascontiguousarray(points, np.float64), np.ascontiguousarray(rows, np.float64), squared, out
    )
    return out


@kernel
def _add_products(weights: Doubles, rows: NDArray[Any], out: Doubles) -> None:
    fours = len(rows) - len(rows) % 4
    for start in range(0, rows.shape[1], _TILE):
        first, last = np.uint64(start), np.uint64(min(start + _TILE, rows.shape[1]))
        for group in range(0, len(out), _GROUP):
            for j in range(0, fours, 4):  # four at a time keeps the sum in a register
                for i in range(group, min(group + _GROUP, len(out))):
                    a, b, c, d = weights[i, j], weights[i, j + 1], weights[i, j + 2], weights[i, j + 3]
                    for site in range(first, last):
                        total = out[i, site] + a * rows[j, site] + b * rows[j + 1, site]
                        out[i, site] = total + c * rows[j + 2, site] + d * rows[j + 3, site]
        for i in range(len(out)):
            for j in range(fours, len(rows)):
                a = weights[i, j]
                for site in range(first, last):
                    out[i, site] += a * rows[j, site]


@kernel
def _add_distances(points: Doubles, rows: Doubles, squared: bool, out: Doubles) -> None:
    fours = len(rows) - len(rows) % 4
    for start in range(0, rows.shape[1], _TILE):
        first, last = np.uint64(start), np.uint64(min(start + _TILE, rows.shape[1]))
        for group in range(0, len(out), _GROUP):
            for j in range(0, fours, 4):
                for i in range(group, min(group + _GROUP, len(out))):
                    p, q, r, s = points[i, j], points[i, j + 1], points[i, j + 2], points[i, j + 3]
                    for site in range(first, last):
                        a, b = rows[j, site] - p, rows[j + 1, site] - q
                        c, d = rows[j + 2, site] - r, rows[j + 3, site] - s
                        if squared:
                            out[i, site] += a * a + b * b + c * c + d * d
                        else:
                            out[i, site] += abs(a) + abs(b) + abs(c) + abs(d)
        for i in range(len(out)):
            for j in range(fours, len(rows)):
                p = points[i, j]
                for site in range(first, last):
                    a = rows[j, site] - p
                    out[i, site] += a * a if squared else abs(a)
