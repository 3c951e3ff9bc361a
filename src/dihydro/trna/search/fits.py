"""The fields of a fitted cloverleaf, and the compiled steps that all ways of fitting one share."""

import numpy as np

from dihydro.kernels import inlined, kernel
from dihydro.sequences import A, Bases, C, N, U
from dihydro.trna.profile import BIT, Profile, StructuredArray
from dihydro.trna.search.thresholds import MAX_FLANK
from dihydro.trna.shapes import D_ARM, Parts

Fits = StructuredArray
FIT = np.dtype(
    [
        *((name, "i8") for name in ("target", "scheme", "fragment")),
        *((part, "i8") for part in Parts._fields),  # the shape of each part, or MISSING
        # In the buffer, from base 1 to after base 73. A fit may overhang its target.
        *((name, "i8") for name in ("start", "end", "intron_start", "intron_length")),
        ("score", "i8"),
        ("net_score", "i8"),  # the score less its threshold
    ]
)
MISSING = -1
IMPOSSIBLE = -1000 * BIT
NO_GAP = np.int64(0)  # a plain 0 would make Numba compile `score_shape` once more

OVERHANG = 4  # bases that a tRNA may lack at either end and still be whole
TAIL_BONUS = 5 * BIT  # for a record that ends in CCA just where the fit expects it: a chance of 1 in 64
_FREE_BIAS_BITS = 5  # the composition of a random stretch is seldom more biased than this


def joined(tables: list[StructuredArray]) -> StructuredArray:
    """Concatenate fits, or seeds. Naming their type spares NumPy a slow comparison of the fields."""
    return np.concatenate(tables, dtype=tables[0].dtype)


@inlined
def score_shape(bases: Bases, at: int, gap: int, shape: int, scheme: int, profile: Profile) -> int:
    """The score of a shape that starts `at`, with `gap` other bases inside it."""
    # Unsigned indices spare Numba's check for negative ones.
    layout, row = profile.shapes[np.uint64(shape)], np.uint64(scheme)
    total = np.int64(profile.priors[row, np.uint64(shape)])
    for number in range(layout["first_term"], layout["end_term"]):
        term = profile.terms[number]
        first = bases[np.uint64(at + term["first"] + gap * (term["first"] >= layout["before_gap"]))]
        second = bases[np.uint64(at + term["second"] + gap * (term["second"] >= layout["before_gap"]))]
        total += profile.tables[row, term["table"], np.uint64((N + 1) * first + second)]
    return int(total)


@inlined
def best_d_arm(bases: Bases, at: int, kind: int, profile: Profile) -> int:
    best = IMPOSSIBLE
    for d in range(profile.parts[kind, D_ARM], profile.parts[kind, D_ARM + 1]):
        best = max(best, score_shape(bases, at, NO_GAP, d, kind, profile))
    return best


@kernel
def composition_bias(bases: Bases, start: int, end: int) -> int:
    """The part of a score that uneven composition alone would earn: AU-rich sequence pairs by chance."""
    packed = 0  # the count of each base, in 12 bits apiece
    for i in range(start, end):
        packed += 1 << (12 * bases[i])
    known = end - start - (packed >> (12 * N))
    bits = 0.0
    for base in range(N):
        count = (packed >> (12 * base)) & 4095
        if count:
            bits += count * np.log2(4 * count / known)
    scored = min(1.0, 76 / (known + 1))  # an intron's bases are counted, but only a tRNA's worth is scored
    return max(0, int(BIT * (bits * scored - _FREE_BIAS_BITS)))


@inlined
def has_u8_and_a14(bases: Bases, start: int) -> bool:
    """A quick sign that a standard cloverleaf starts here. Nearly all have it, and one random place in 16."""
    return bool((bases[np.uint64(start + 7)] == U) & (bases[np.uint64(start + 13)] == A))


@inlined
def has_tail(bases: Bases, target: np.void, end: int) -> bool:
    """Whether the target ends in a CCA that starts at `end`."""
    return bool(end + 3 == target["end"] and bases[end] == C and bases[end + 1] == C and bases[end + 2] == A)


@inlined
def flank_of(target: np.void, start: int, end: int, tail: bool) -> int:
    """How many of the record's bases lie outside a fit, its tail and its base -1, up to `MAX_FLANK`."""
    first, last = int(target["start"]), int(target["end"])
    covered = min(end, last) - max(start, first) + 3 * tail + (start == first + 1)
    return int(max(0, min(target["size"] - covered, MAX_FLANK)))


@inlined
def is_cut(target: np.void, start: int, end: int) -> bool:
    return bool(start < target["start"] - OVERHANG or end > target["end"] + OVERHANG)
