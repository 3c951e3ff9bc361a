"""DHU-Pred's 522 features against a slow, literal transcription of their definitions, in exact arithmetic."""

from fractions import Fraction
from functools import cache
from itertools import count, product
from math import comb, sqrt

import numpy as np
import pytest

from dihydro.features.moments import hahn_polynomials

ORDERS = [(i, j) for i in range(4) for j in range(4) if i + j <= 3]


@cache
def hahn(degree, side):
    """The discrete Chebyshev polynomial at 0 to side - 1, by its sum formula, and its norming factor."""
    if degree >= side:
        return [0] * side, 0
    values = [
        sum(
            (-1) ** (degree - k) * comb(side - 1 - k, degree - k) * comb(degree + k, k) * comb(x, k)
            for k in range(degree + 1)
        )
        for x in range(side)
    ]
    return values, 1 / sqrt(sum(value**2 for value in values))


def moments(matrix):
    side = len(matrix)
    cells = [(a, b, value) for a, row in enumerate(matrix, 1) for b, value in enumerate(row, 1) if value]
    raw = {(i, j): sum(a**i * b**j * value for a, b, value in cells) for i, j in ORDERS}
    # The centre is (x, y) / total, kept as whole numbers.
    x, y, total = (raw[1, 0], raw[0, 1], raw[0, 0]) if raw[0, 0] else (0, 0, 1)
    named = {f"raw{i}{j}": raw[i, j] for i, j in ORDERS}
    for i, j in ORDERS:
        scaled = sum((a * total - x) ** i * (b * total - y) ** j * value for a, b, value in cells)
        named[f"central{i}{j}"] = Fraction(scaled, total ** (i + j))
    for i, j in ORDERS:
        (down, down_norm), (across, across_norm) = hahn(i, side), hahn(j, side)
        named[f"hahn{i}{j}"] = (
            sum(down[a - 1] * across[b - 1] * v for a, b, v in cells) * down_norm * across_norm
        )
    return named


def literal_features(text):
    blocks = {name: {} for name in ("moments", "frequency", "prim", "aapiv", "rprim", "raapiv")}
    for k in (1, 2, 3):
        kmers = ["".join(letters) for letters in product("ACGU", repeat=k)]
        found = [text[i : i + k] for i in range(len(text) - k + 1)]
        side = next(side for side in count(1) if side * side >= len(found))
        codes = [kmers.index(kmer) + 1 if kmer in kmers else 0 for kmer in found] + [0] * side**2
        square = [codes[row * side : (row + 1) * side] for row in range(side)]
        blocks["moments"] |= {f"k{k}_{name}": value for name, value in moments(square).items()}
        blocks["frequency"] |= {kmer: found.count(kmer) for kmer in kmers}
        for prefix, listed in (("", found), ("r", found[::-1])):
            at = {kmer: [p for p, other in enumerate(listed, 1) if other == kmer] for kmer in kmers}
            prim = [[sum(p - at[a][0] for p in at[b]) if at[a] else 0 for b in kmers] for a in kmers]
            blocks[prefix + "prim"] |= {f"k{k}_{name}": value for name, value in moments(prim).items()}
            blocks[prefix + "aapiv"] |= {kmer: sum(at[kmer]) for kmer in kmers}
    return {
        f"{block}_{name}": float(value) for block, named in blocks.items() for name, value in named.items()
    }


@pytest.mark.parametrize("length", [1, 3, 5, 17, 41, 1001])
def test_the_522_follow_their_definitions(length, awkward_windows, named_features):
    for text in awkward_windows(length):
        ours, expected = named_features(text, "dhu-pred"), literal_features(text)
        assert list(ours) == list(expected)
        np.testing.assert_allclose(list(ours.values()), list(expected.values()), rtol=1e-6, atol=1e-6)


def test_central_moments_are_about_the_origin_when_the_entries_cancel(named_features):
    features = named_features("ACA", "prim")  # the rows for A and C are (2, 1) and (0, 0)
    assert [features[f"prim_k1_raw{order}"] for order in ("00", "01", "10")] == [3, 4, 3]
    features = named_features("ANC", "prim")  # they are (0, 2) and (-2, 0)
    assert [features[f"prim_k1_central{order}"] for order in ("00", "01", "10")] == [0, 2, -2]


@pytest.mark.parametrize("side", [1, 2, 3, 4, 7, 16, 32, 64])
def test_the_hahn_basis_is_orthonormal(side):
    coefficients, factors = hahn_polynomials(side)
    basis = factors[:, None] * np.polynomial.polynomial.polyval(np.arange(1, side + 1), coefficients.T)
    np.testing.assert_allclose(basis @ basis.T, np.diag(np.arange(4) < side), atol=1e-12)
