"""A fitted cloverleaf, and the compiled steps that all ways of fitting one share."""

import numpy as np

from dihydro.kernels import inlined, kernel
from dihydro.sequences import A, Bases, C, N, U
from dihydro.trna.profile import BIT, Profile, Table
from dihydro.trna.shapes import D_ARM

FIT = np.dtype(
    [
        ("text", "i8"),
        ("scheme", "i8"),
        ("acceptor", "i8"),  # the shape of each part, or MISSING
        ("d_arm", "i8"),
        ("anticodon_arm", "i8"),
        ("variable", "i8"),
        ("t_arm", "i8"),
        ("start", "i8"),  # in the buffer. A fit may overhang its text
        ("end", "i8"),  # after base 73
        ("intron_start", "i8"),
        ("intron_length", "i8"),
        ("score", "i8"),
        ("merit", "i8"),  # the score less its bar
        ("fragment", "i8"),
    ]
)
MISSING = -1
HOPELESS = -1000 * BIT
NO_GAP = np.int64(0)  # a plain 0 would make Numba compile `score_shape` once more

OVERHANG = 4  # bases that a tRNA may lack at either end and still be whole
TAIL_BONUS = 5 * BIT  # for a record that ends in CCA just where the fit expects it: a chance of 1 in 64
_FREE_SKEW = 5  # bits. The composition of a random stretch is seldom more skewed than this


@inlined
def score_shape(bases: Bases, at: int, gap: int, shape: int, scheme: int, profile: Profile) -> int:
    """The score of a shape that starts `at`, with `gap` other bases inside it."""
    # Unsigned indices spare Numba's check for negative ones.
    about, own = profile.shapes[np.uint64(shape)], np.uint64(scheme)
    total = np.int64(profile.priors[own, np.uint64(shape)])
    for number in range(about["first_term"], about["end_term"]):
        term = profile.terms[number]
        first = bases[np.uint64(at + term["first"] + gap * (term["first"] >= about["before_gap"]))]
        second = bases[np.uint64(at + term["second"] + gap * (term["second"] >= about["before_gap"]))]
        total += profile.tables[own, term["table"], np.uint64(5 * first + second)]
    return int(total)


@inlined
def best_d_arm(bases: Bases, at: int, kind: int, profile: Profile) -> int:
    best = HOPELESS
    for d in range(profile.parts[kind, D_ARM], profile.parts[kind, D_ARM + 1]):
        best = max(best, score_shape(bases, at, NO_GAP, d, kind, profile))
    return best


@kernel
def skew(bases: Bases, start: int, end: int) -> int:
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
    return max(0, int(BIT * (bits * scored - _FREE_SKEW)))


@inlined
def has_u8_and_a14(bases: Bases, start: int) -> bool:
    """A quick sign that a standard cloverleaf starts here. Nearly all have it, and one random place in 16."""
    return bool((bases[np.uint64(start + 7)] == U) & (bases[np.uint64(start + 13)] == A))


@inlined
def has_tail(bases: Bases, text: Table, end: int) -> bool:
    """Whether the text ends in a CCA that starts at `end`."""
    return bool(end + 3 == text["end"] and bases[end] == C and bases[end + 1] == C and bases[end + 2] == A)


@inlined
def flank_of(text: Table, start: int, end: int, tail: bool, largest: int) -> int:
    """How many of its record's bases a fit leaves over, up to `largest`. The tail and base -1 are its own."""
    first, last = int(text["start"]), int(text["end"])
    covered = min(end, last) - max(start, first) + 3 * tail + (start == first + 1)
    return int(max(0, min(text["size"] - covered, largest)))


@inlined
def is_cut(text: Table, start: int, end: int) -> bool:
    return bool(start < text["start"] - OVERHANG or end > text["end"] + OVERHANG)
