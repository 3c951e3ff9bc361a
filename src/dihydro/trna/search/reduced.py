"""Fit the reduced cloverleaves of animal mitochondria, whose D-arm and T-arm may be short or missing.

The fit starts from the anticodon arm, the one part that all of them keep. The anticodon names the isotype,
and so the scheme to score by. The best shapes of each length are found to its left and to its right, and
the acceptor then picks the two lengths that bring its strands together.
"""

from typing import NamedTuple

import numpy as np

from dihydro.kernels import inlined, kernel
from dihydro.sequences import Bases, Indices, N
from dihydro.trna.animals import ANY_CLADE, ISOTYPE_OF
from dihydro.trna.profile import BIT, TABLE, Profile, Table, reduced_scheme
from dihydro.trna.search.bars import LARGEST_FLANK, Bars
from dihydro.trna.search.fits import (
    FIT,
    HOPELESS,
    NO_GAP,
    OVERHANG,
    TAIL_BONUS,
    flank_of,
    has_tail,
    is_cut,
    score_shape,
    skew,
)
from dihydro.trna.search.strands import Strands, Words
from dihydro.trna.shapes import ACCEPTOR, ANTICODON_ARM, D_ARM, REDUCED, T_ARM, VARIABLE

# A place to try, and how hard.
TRIAL = np.dtype(
    [
        ("text", "i8"),
        ("at", "i8"),  # base 34
        ("scheme", "i8"),
        ("least_arm", "i8"),  # the least score of the anticodon arm
        ("least_score", "i8"),  # and of the fit
    ]
)

_PAIRS = 7  # in the acceptor
_LONGEST_SIDE = 32  # of the D-arm, or of the variable region and T-arm together
_REACH = 56  # the most bases of a fit on either side of base 34
# How many bases all but the oddest tRNAs have before base 34, and from there to the end of their CCA.
_FEWEST_BEFORE, _MOST_BEFORE, _FEWEST_AFTER, _MOST_AFTER = 19, 35, 26, 44
_MOST_FROM_ACCEPTOR = 22 * BIT  # about what the best one scores
# The arms vary so much in length that a whole tRNA with a poor acceptor could pass for a longer, cut one.
_CUT_COST = 10 * BIT
# Mitochondrial DNA is often 80% A and T, and its strands differ. So a fit is weighed against the composition
# of so many bases on either side of it, drawn towards an even one by so many more of each kind.
_SURROUNDINGS, _EVEN_BASES = 500, 25


class _Sides(NamedTuple):
    """Room to work in. By the length of each side of the anticodon arm: the best score and its shapes."""

    left: Indices
    d_arms: Indices
    right: Indices
    variables: Indices
    t_arms: Indices
    background: Indices  # what the surroundings' composition scores, summed from `_REACH` before base 34
    counts: Indices  # by base


class _Arm(NamedTuple):
    """An anticodon arm."""

    shape: int
    start: int
    end: int
    score: int


def anticodon_loop_words(profile: Profile) -> Words:
    """Bases 31 to 39: the anticodon loop and the pair that closes it. The anchor is base 34."""
    schemes = reduced_scheme(ANY_CLADE, ISOTYPE_OF[:N, :N, :N])  # by anticodon
    tables = profile.tables[schemes].reshape(*schemes.shape, -1, N + 1, N + 1)[..., :N, :N]
    base = dict(zip(range(31, 40), np.ogrid[(slice(N),) * 9], strict=True))
    anticodon = base[34], base[35], base[36]
    scores = profile.priors[schemes, profile.parts[REDUCED, ANTICODON_ARM]][anticodon]
    for label in range(32, 39):
        scores = scores + tables[*anticodon, TABLE[str(label)], base[label], base[label]]
    scores = scores + tables[*anticodon, TABLE["31:39"], base[31], base[39]]
    return Words(scores.ravel(), length=9, to_anchor=34 - 39)


def isotypes_at(strands: Strands, places: Indices) -> Indices:
    """The isotype of the anticodon that starts at each place."""
    return ISOTYPE_OF[strands.bases[places], strands.bases[places + 1], strands.bases[places + 2]]


def lowest_bars(strands: Strands, anchors: Table, bars: Bars) -> Indices:
    """About the lowest bar that a fit at each anchor can have, from how far that is from the text's ends."""
    before = anchors["at"] - strands.texts["start"][anchors["text"]]
    after = strands.texts["end"][anchors["text"]] - anchors["at"]
    flanks = np.maximum(0, before - _MOST_BEFORE) + np.maximum(0, after - _MOST_AFTER)
    flanks = np.minimum(flanks, LARGEST_FLANK)
    cut = (before < _FEWEST_BEFORE - OVERHANG) | (after < _FEWEST_AFTER - OVERHANG)
    return np.where(cut, bars.fragment[flanks] + _CUT_COST, bars.whole[flanks])


def fit_reduced(strands: Strands, trials: Table, profile: Profile, bars: Bars) -> tuple[Table, Table]:
    """The trials that succeed, and the best fit of each. That may still fall short of its bar."""
    fits = np.zeros(len(trials), FIT)
    if len(trials):
        sides = _Sides(*np.empty((len(_Sides._fields), 2 * _REACH + 1), np.int64))
        _fit_each(strands, trials, profile, bars, sides, fits)
    made = fits["end"] > 0
    return trials[made], fits[made]


@kernel
def _fit_each(
    strands: Strands, trials: Table, profile: Profile, bars: Bars, sides: _Sides, fits: Table
) -> None:
    bases, parts = strands.bases, profile.parts[REDUCED]
    for number in range(len(trials)):
        trial, fit = trials[number], fits[number]
        text, least_arm = strands.texts[trial["text"]], trial["least_arm"]
        fit["merit"] = HOPELESS
        for arm in range(parts[ANTICODON_ARM], parts[ANTICODON_ARM + 1]):
            # `before_gap` counts up to base 37, so it shows whether the loop has an extra base before 34.
            arm_start = trial["at"] + 4 - profile.shapes[arm]["before_gap"]
            arm_score = score_shape(bases, arm_start, NO_GAP, arm, trial["scheme"], profile)
            if arm_score < least_arm:
                continue
            least_arm = arm_score  # the usual shape comes first, and an odd one must beat it
            _weigh_surroundings(bases, text, trial["at"], sides)
            placed = _Arm(arm, arm_start, arm_start + profile.shapes[arm]["length"], arm_score)
            _score_sides(bases, placed, trial["scheme"], profile, sides)
            _join_sides(strands, trial, placed, profile, bars, sides, fit)
        if fit["end"] > 0:
            # A stretch may be more skewed than its surroundings. Whichever explains more of the score counts.
            origin = trial["at"] - _REACH
            background = sides.background[fit["end"] - origin] - sides.background[fit["start"] - origin]
            more = max(0, skew(bases, fit["start"], fit["end"]) - background)
            fit["score"] -= more
            fit["merit"] -= more


@inlined
def _weigh_surroundings(bases: Bases, text: Table, at: int, sides: _Sides) -> None:
    counts = sides.counts
    for base in range(N + 1):
        counts[base] = _EVEN_BASES
    for i in range(max(int(text["start"]), at - _SURROUNDINGS), at - _REACH):
        counts[bases[np.uint64(i)]] += 1
    for i in range(at + _REACH, min(int(text["end"]), at + _SURROUNDINGS)):
        counts[bases[np.uint64(i)]] += 1
    known = counts[0] + counts[1] + counts[2] + counts[3]
    for base in range(N):
        counts[base] = int(BIT * np.log2(4 * counts[base] / known))  # from here on, its score
    counts[N] = sides.background[0] = 0
    for i in range(2 * _REACH):
        sides.background[i + 1] = sides.background[i] + counts[bases[at - _REACH + i]]


@inlined
def _score_sides(bases: Bases, arm: _Arm, scheme: int, profile: Profile, sides: _Sides) -> None:
    parts, shapes = profile.parts[REDUCED], profile.shapes
    for length in range(_LONGEST_SIDE):
        sides.left[length] = sides.right[length] = HOPELESS
    for d in range(parts[D_ARM], parts[D_ARM + 1]):
        length = shapes[d]["length"]
        score = score_shape(bases, arm.start - length, NO_GAP, d, scheme, profile)
        if score > sides.left[length]:
            sides.left[length], sides.d_arms[length] = score, d
    for variable in range(parts[VARIABLE], parts[VARIABLE + 1]):
        variable_score = score_shape(bases, arm.end, NO_GAP, variable, scheme, profile)
        t_start = arm.end + shapes[variable]["length"]
        for t in range(parts[T_ARM], parts[T_ARM + 1]):
            length = shapes[variable]["length"] + shapes[t]["length"]
            score = variable_score + score_shape(bases, t_start, NO_GAP, t, scheme, profile)
            if score > sides.right[length]:
                sides.right[length], sides.variables[length], sides.t_arms[length] = score, variable, t


@inlined
def _join_sides(
    strands: Strands, trial: Table, arm: _Arm, profile: Profile, bars: Bars, sides: _Sides, fit: Table
) -> None:
    """Close each left and right side with an acceptor, and write the best into `fit` if it has more merit."""
    bases, text, acceptor = strands.bases, strands.texts[trial["text"]], profile.parts[REDUCED, ACCEPTOR]
    origin, least = trial["at"] - _REACH, trial["least_score"]
    for left in range(_LONGEST_SIDE):
        if sides.left[left] == HOPELESS:
            continue
        for right in range(_LONGEST_SIDE):
            if sides.right[right] == HOPELESS:
                continue
            inside = left + arm.end - arm.start + right
            start, end = arm.start - left - _PAIRS, arm.end + right + _PAIRS + 1
            score = sides.left[left] + arm.score + sides.right[right]
            score -= sides.background[end - origin] - sides.background[start - origin]
            if score + _MOST_FROM_ACCEPTOR < least:
                continue
            score += score_shape(bases, start, inside, acceptor, trial["scheme"], profile)
            if score < least:
                continue
            tail, cut = has_tail(bases, text, end), is_cut(text, start, end)
            flank = flank_of(text, start, end, tail, LARGEST_FLANK)
            merit = (
                score + TAIL_BONUS * tail - (bars.fragment[flank] + _CUT_COST if cut else bars.whole[flank])
            )
            if merit > fit["merit"]:
                fit["text"], fit["scheme"], fit["acceptor"] = trial["text"], trial["scheme"], acceptor
                fit["d_arm"], fit["anticodon_arm"] = sides.d_arms[left], arm.shape
                fit["variable"], fit["t_arm"] = sides.variables[right], sides.t_arms[right]
                fit["start"], fit["end"], fit["fragment"] = start, end, cut
                fit["score"], fit["merit"] = score, merit
