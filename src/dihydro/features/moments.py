"""DHU-Pred's raw, central and Hahn moments, of the k-mer matrix and of the incidence matrices.

Raw moments are sums of integers, and so exact. The other two kinds are polynomials in them.
"""

from functools import cache
from math import isqrt, prod, sqrt

import numpy as np

from dihydro.features.sums import Doubles, weighted_sums
from dihydro.features.windows import Block, Features, once_per_block
from dihydro.kernels import kernel

ORDERS = ((0, 0), (0, 1), (0, 2), (0, 3), (1, 0), (1, 1), (1, 2), (2, 0), (2, 1), (3, 0))
NAMES = [f"{kind}{i}{j}" for kind in ("raw", "central", "hahn") for i, j in ORDERS]

_ROW_ORDERS, _COLUMN_ORDERS = (np.array(orders) for orders in zip(*ORDERS, strict=True))


def sequence_moments(block: Block, k: int) -> Features:
    """Moments of the k-mer codes, 1 to 4^k, laid row by row in the smallest square that holds them."""
    kmers = block.kmers(k)
    codes = (kmers + 1) * (kmers < 4**k)
    side = isqrt(max(len(kmers) - 1, 0)) + 1
    return _all_moments(weighted_sums(_cell_powers(len(kmers), side), codes), side)


def incidence_moments(block: Block, k: int, reverse: bool) -> Features:
    """Moments of the PRIM, or of the RPRIM.

    The matrix is `outer(present, position sums) - outer(first position, counts)`, so its moments follow from
    those of the four vectors.
    """
    present, sums, counts = _vector_moments(block, k)
    if reverse:
        sums = counts * (len(block.kmers(k)) + 1) - sums
    first = weighted_sums(_powers(4**k), block.first_positions(k, reverse))
    raw = np.empty((len(ORDERS), block.size))
    _outer_difference(present, sums, first, counts, _ROW_ORDERS, _COLUMN_ORDERS, raw)
    return _all_moments(raw, 4**k)


@once_per_block
def _vector_moments(block: Block, k: int) -> list[Doubles]:
    vectors = np.minimum(block.counts(k), 1), block.position_sums(k), block.counts(k)
    return [weighted_sums(_powers(4**k), vector) for vector in vectors]


def hahn_polynomials(side: int) -> tuple[Doubles, Doubles]:
    """The discrete Chebyshev polynomials of degree 0 to 3 on the points 1 to `side`.

    Returns their whole-number coefficients, lowest power first, and the factors that make them orthonormal.
    There is no polynomial of degree `side` or more: its factor is 0.
    """
    m = side + 1
    coefficients = [
        [1, 0, 0, 0],
        [-m, 2, 0, 0],
        [m * (m + 1), -6 * m, 6, 0],
        [-m * (m + 1) * (m + 2), 12 * m * m + 6 * m + 4, -30 * m, 20],
    ]
    norms = [prod(range(side - degree, side + degree + 1)) / (2 * degree + 1) for degree in range(4)]
    return np.array(coefficients, np.float64), np.array([1 / sqrt(norm) if norm else 0 for norm in norms])


@cache
def _powers(side: int) -> Doubles:
    return np.vander(np.arange(1.0, side + 1), 4, increasing=True).T.copy()


@cache
def _cell_powers(cells: int, side: int) -> Doubles:
    rows, columns = np.divmod(np.arange(cells), side)
    return np.array([_powers(side)[i, rows] * _powers(side)[j, columns] for i, j in ORDERS])


@cache
def _hahn_of_raw(side: int) -> tuple[Doubles, Doubles]:
    coefficients, factors = hahn_polynomials(side)
    weights = [[coefficients[i, u] * coefficients[j, v] for u, v in ORDERS] for i, j in ORDERS]
    return np.array(weights), factors[_ROW_ORDERS] * factors[_COLUMN_ORDERS]


def _all_moments(raw: Doubles, side: int) -> Features:
    weights, factors = _hahn_of_raw(side)
    out = np.empty((len(NAMES), raw.shape[1]), np.float32)
    _gather(raw, weighted_sums(weights, raw), factors, out)
    return out


@kernel
def _outer_difference(
    a: Doubles, b: Doubles, c: Doubles, d: Doubles, rows: np.ndarray, columns: np.ndarray, out: Doubles
) -> None:
    for order in range(len(out)):
        i, j = rows[order], columns[order]
        for site in range(out.shape[1]):
            out[order, site] = a[i, site] * b[j, site] - c[i, site] * d[j, site]


@kernel
def _gather(raw: Doubles, hahn: Doubles, factors: Doubles, out: Features) -> None:
    """Fill `out` in the order of NAMES. Within each kind, the rows are in the order of ORDERS."""
    count = len(raw)
    raw_out, central, hahn_out = out[:count], out[count : 2 * count], out[2 * count :]
    for order in range(count):
        factor = factors[order]
        for site in range(out.shape[1]):
            raw_out[order, site] = raw[order, site]
            hahn_out[order, site] = hahn[order, site] * factor + 0.0  # adding 0 turns -0 into 0
    for site in range(out.shape[1]):
        r00, r01, r02, r03, r10 = raw[0, site], raw[1, site], raw[2, site], raw[3, site], raw[4, site]
        r11, r12, r20, r21, r30 = raw[5, site], raw[6, site], raw[7, site], raw[8, site], raw[9, site]
        x, y = (r10 / r00, r01 / r00) if r00 else (0.0, 0.0)
        central[0, site] = r00
        central[1, site] = 0.0 if r00 else r01  # exactly 0, or scaling would make a feature of rounding
        central[2, site] = r02 - y * r01
        central[3, site] = r03 - 3 * y * r02 + 2 * y * y * r01
        central[4, site] = 0.0 if r00 else r10
        central[5, site] = r11 - x * r01
        central[6, site] = r12 - 2 * y * r11 - x * r02 + 2 * y * y * r10
        central[7, site] = r20 - x * r10
        central[8, site] = r21 - 2 * x * r11 - y * r20 + 2 * x * x * r01
        central[9, site] = r30 - 3 * x * r20 + 2 * x * x * r10
